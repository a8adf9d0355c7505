"""A mistake's title and `say:` are shown before the answers are out, so they must not hold one."""

import re
from collections.abc import Iterator
from math import isclose

from grader.bank import Bank
from grader.bank.variants import fill
from grader.questions import AnyQuestion
from grader.questions.options import OptionsQuestion
from grader.questions.tolerance import Tolerance
from grader.questions.typed import Number, number_or_none, visible
from grader.records import Key, Value

_POWER = r"[eE]-?\d+|\s*(?:[*x×]|\\times|\\cdot)\s*10\^\{?-?\d+\}?"
_NUMBER = re.compile(rf"(?<![\w.])-?(?:\d+(?:[.,]\d+)*|\.\d+)(?:{_POWER})?(?:\s?%)?(?!\w|\.\d)")
_POINTER = re.compile(r"(?i)\b(step|question|part|section|chapter|week|lecture|figure|table|line|page)s? \d+")
#: Shorter words, and 0 and 1, turn up in any sentence. They count only where they are announced.
_SHORTEST_WORD = 4
_ANNOUNCED = r"(?:answer is|should get|should be|comes to)\W+"


def answers_held(text: str, bank: Bank, key: Key) -> Iterator[tuple[str, str]]:
    """Each graded question that a text answers, with the words that do."""
    text = _POINTER.sub("", visible(fill(text, key.variant)))
    for question in (each for each in bank.questions if each.points and each.id in key.accepted):
        if found := next(_answers_in(text, question, bank, key), None):
            yield question.id, found


def follows_simply(mistaken: Value, right: Value) -> bool:
    """Whether a hint such as "check the sign" would turn the one number into the other, with no further work."""
    if not isinstance(mistaken, int | float) or not isinstance(right, int | float):
        return False
    simple = [right * factor for factor in (-1, 2, 1 / 2, *(10.0**power for power in range(-9, 10) if power))]
    return any(isclose(mistaken, each, rel_tol=1e-6) for each in (*simple, 1 - right, right * right, abs(right) ** 0.5))


def _numbers(text: str) -> dict[str, Number]:
    read = ((token, number_or_none(token) or number_or_none(token.replace(",", ""))) for token in _NUMBER.findall(text))
    return {token: number for token, number in read if number}


def _answers_in(text: str, question: AnyQuestion, bank: Bank, key: Key) -> Iterator[str]:
    def says(word: str) -> bool:
        is_distinctive = len(word) >= _SHORTEST_WORD or (word.isdigit() and int(word) > 1)
        before = "(?<![a-z0-9_.])" if is_distinctive else _ANNOUNCED
        pattern = rf"{before}{re.escape(word)}(?!\w|\.\d)"
        return bool(re.search(pattern, text.replace("`", ""), re.IGNORECASE))

    solution = question.solve(key.accepted[question.id])
    if isinstance(question, Tolerance):
        # A number that the task itself states is no secret, even if it happens to be an answer too.
        stated = {each.value for each in _numbers(fill(f"{bank.instructions} {question.prompt}", key.variant)).values()}
        parts = [each.number for each in question.outcomes(question.plain(key.accepted[question.id][0]))]
        for token, number in _numbers(text).items():
            if number.value not in stated and (number.value not in (0, 1) or says(token)):
                in_percent = token.endswith("%") and getattr(question, "unit", "") == "%"
                value = number.value * 100 if in_percent else number.value
                if any(question.interval(part).holds(value) for part in parts):
                    yield token
    elif isinstance(question, OptionsQuestion):
        by_number = {i for each in _numbers(text).values() if each.value not in (0, 1) for i in _equal(question, each)}
        named = [o.text for i, o in enumerate(question.choices) if i in by_number or says(o.text.replace("`", ""))]
        typed = question.typed(key.accepted[question.id][0])
        right = {typed} if isinstance(typed, str) else set(map(str, typed))
        if len(named) < len(question.choices) and right <= set(named):
            yield ", ".join(sorted(right))
    else:
        yield from filter(says, solution.values())


def _equal(question: OptionsQuestion[object, object], number: Number) -> list[int]:
    return [index for index, option in question.numbers.items() if option.value == number.value]

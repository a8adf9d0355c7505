"""Whether a text names a value, and a prompt without the answers that it would give away."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from grader.authoring.draft.candidates import is_number
from grader.authoring.draft.prose import asks
from grader.notebooks.terms import NUMBER
from grader.questions.typed import number_or_none
from grader.records import Value

#: A number with fewer digits is in a text by chance as often as not.
_TELLING_DIGITS = 2


class Secret(NamedTuple):
    """An answer that no prompt may give."""

    value: Value
    #: What it is one of, if it is a choice.
    rivals: tuple[Value, ...] = ()


def mentions(text: str, value: Value, least_digits: int = 1) -> list[re.Match[str]]:
    """Where a text has a word, or a number that the value rounds to."""
    if isinstance(value, list):
        return [match for each in value for match in mentions(text, each, max(least_digits, 3))]
    if is_number(value):
        return [match for match in NUMBER.finditer(text.replace("_", " ")) if _is(match[0], value, least_digits)]
    words = str(value).split(" and ")
    found = [list(re.finditer(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE)) for word in words]
    return [match for matches in found for match in matches] if all(found) else []


def _is(written: str, value: float, least_digits: int) -> bool:
    # The solution may work in fractions and write percentages, or the other way round.
    for spelling in {written, written.rstrip("%")}:
        number = number_or_none(spelling)
        if number and len(number.value.as_tuple().digits) >= least_digits:
            gap = abs(number.value - Decimal(repr(value)))
            is_precise = len(number.value.as_tuple().digits) >= _TELLING_DIGITS or (number.value and number.step < 1)
            # A number may have been cut off, and not rounded.
            if gap == 0 or (
                is_precise and gap < number.step * (1 if abs(number.value) > 99 * number.step else Decimal("0.5"))
            ):
                return True
    return False


def safe_prompt(text: list[list[str]], own: Sequence[Secret], others: Sequence[Secret]) -> str:
    """The text without the sentences that hold an answer. In one that asks, only the answer is blanked."""
    lines = []
    for paragraph in text:
        kept = [safe for sentence in paragraph if (safe := _safe(sentence, own, others))]
        if kept or not any(paragraph):
            lines.append(" ".join(kept))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _safe(sentence: str, own: Sequence[Secret], others: Sequence[Secret]) -> str:
    found = list(_giveaways(sentence, own, others))
    if found and not asks(sentence):
        return ""
    for start, end in sorted({match.span() for match in found if not _is_small_count(match[0])}, reverse=True):
        sentence = f"{sentence[:start]}…{sentence[end:]}"
    if any(each.rivals for each in own):
        sentence = sentence.replace("**", "")
    return sentence


def _is_small_count(written: str) -> bool:
    return written.isdigit() and len(written) == 1


def _giveaways(sentence: str, own: Sequence[Secret], others: Sequence[Secret]) -> Iterator[re.Match[str]]:
    for answer in own:
        # A sentence that lists the rivals too sets the task.
        is_among_rivals = any(mentions(sentence, rival) for rival in answer.rivals if rival != answer.value)
        is_verdict = not asks(sentence) and re.search(r"(?i)\b(?:than|best|wins|highest|lowest|most)\b", sentence)
        if isinstance(answer.value, bool):
            yield from re.finditer(r"(?i)^\W*(?:yes|no|true|false)\b", sentence)
        elif (not is_among_rivals or is_verdict) and not (
            isinstance(answer.value, str) and " or " in sentence and asks(sentence)
        ):
            yield from (each for each in mentions(sentence, answer.value) if not _is_setting(each))
    for answer in others:
        if isinstance(answer.value, float) and not answer.rivals:
            found = mentions(sentence, answer.value, _TELLING_DIGITS)
            yield from (each for each in found if "." in each[0] and not _is_setting(each))


def _is_setting(match: re.Match[str]) -> bool:
    """Such as the 1 in `fit(C=1)` or in `[0.1, 1, 10]`, the number of a list's item, or the 2 in "2 decimals"."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_argument = re.search(r"\w\([^()]*\w=$", before)
    is_bullet = not before.strip() and re.match(r"[.)] ", after)
    is_listed = (
        re.search(r"\[[-\d.e, ]*$", before) and re.match(r"[-\d.e, ]*\]", after) and (before + after).count(",") > 1
    )
    return bool(is_argument or is_listed or is_bullet or re.match(r" (?:decimal|significant|digit)", after))

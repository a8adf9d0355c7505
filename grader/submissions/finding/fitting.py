"""Which of the numbers that a notebook shows is the one that a question asks for."""

from decimal import Decimal

from grader.notebooks.terms import DERIVED, METRICS, SUPERLATIVES, Terms, is_number
from grader.questions.options import OptionsQuestion
from grader.questions.typed import number_or_none
from grader.records import Certainty
from grader.submissions.finding.asked import Asked
from grader.submissions.finding.reading import Candidate, Number, Reading

#: A number's fit is the sum of these signs.
UNDER_ITS_HEADING, SAME_MEASURE, HAS_ITS_KEYS, SHARED_TERM, TOLD_FROM_SIBLINGS = 2.0, 2.0, 1.5, 0.5, 1.5
ONE_OF_A_SERIES, OTHER_ROWS = -2.0, -1.0
#: Below the first of these fits a number is no candidate, and below the second it is a guess.
LEAST_FIT, SURE_FIT = 2.0, 3.0
#: Numbers whose fits differ by less than this are rivals.
CLOSE = 0.9
_MEASURES = METRICS | DERIVED


def fitting_numbers(asked: Asked, reading: Reading) -> list[Candidate]:
    if not asked.takes_a_number:
        return []
    fits = [(fit, number) for number in reading.numbers if (fit := _fit(asked, number, reading)) >= LEAST_FIT]
    if not fits:
        return []
    best = max(fit for fit, _ in fits)
    # Of equals the last is taken, as a student's final word.
    rivals = [number for fit, number in sorted(fits, key=lambda each: each[0])[::-1] if fit > best - CLOSE]
    # A number that stands alone under the heading needs no label.
    under_heading = {each.printed.text for each in reading.numbers if reading.is_under(asked, each.line)}
    certainty = Certainty.SHOWN if best >= SURE_FIT or len(under_heading) == 1 else Certainty.UNSURE
    texts = _with_most_digits([each.printed.text for each in rivals[:50]])
    return [
        Candidate(_as_answer(asked, text), number.line.place, certainty)
        for text, number in zip(texts, rivals, strict=False)
    ]


def _fit(asked: Asked, number: Number, reading: Reading) -> float:
    """0 for a number that cannot be it."""
    is_under = reading.is_under(asked, number.line)
    around = number.label | number.row | number.code
    if is_under is False or not _has_keys(asked, number, around):
        return 0
    measure = _measure(asked, number)
    if _is_other_measure(asked, measure) or _is_of_training(asked, number) or _is_a_key(asked, number):
        return 0
    side = _side(asked, number)
    if side < 0:
        return 0
    fit = side * TOLD_FROM_SIBLINGS + min(2, len((asked.terms - asked.keys - _MEASURES) & around)) * SHARED_TERM
    if is_under:
        fit += UNDER_ITS_HEADING
    if measure & asked.terms:
        fit += SAME_MEASURE
    if asked.keys:
        fit += HAS_ITS_KEYS
    elif not side and _is_in_a_series(number):
        fit += ONE_OF_A_SERIES
    if "test" in around and "test" not in asked.terms:
        fit += OTHER_ROWS
    return fit


def _has_keys(asked: Asked, number: Number, around: Terms) -> bool:
    if number.printed.item is not None:
        return asked.keys == {"0"} and number.printed.item == 0
    return asked.keys <= around


def _measure(asked: Asked, number: Number) -> Terms:
    """What the number measures, by the closest words that say so."""
    for words in (number.label, number.code, number.assigned):
        if found := (words - asked.keys) & (_MEASURES if words is number.label else _MEASURES - {"count"}):
            return found
    return (number.label | number.code | number.assigned) & {"mean"}


def _is_other_measure(asked: Asked, measure: Terms) -> bool:
    if not measure & _MEASURES:
        return False
    if measure & DERIVED or asked.derived:
        return not measure & asked.derived
    return not measure & asked.metrics and bool(asked.metrics or "mean" in asked.terms)


def _is_of_training(asked: Asked, number: Number) -> bool:
    words = number.label if number.label & {"train", "validation", "test"} else number.code | number.assigned
    is_a_score = asked.metrics - {"mi", "correlation"} and not asked.derived
    return bool(is_a_score) and "train" in words - asked.terms and not words & {"validation", "test"}


def _is_a_key(asked: Asked, number: Number) -> bool:
    """The 0.01 in "C=0.01: 0.73" says which value follows."""
    printed = number.printed
    is_first_of_several = printed.followed_by and not (number.label & _MEASURES)
    return bool(is_first_of_several and (printed.label.rstrip().endswith("=") or len(printed.text) < 3))


def _side(asked: Asked, number: Number) -> int:
    """1 if the closest words that tell the question from its siblings speak for it, and -1 if for one of them."""
    siblings = [each for each in asked.siblings if not asked.keys or each.keys]
    for words in (number.label | number.row, number.code, number.assigned, *number.above):
        rivals = [each for each in siblings if each.keys <= words]
        theirs = max((len(words & _telling(each, asked)) for each in rivals), default=0)
        ours = min((len(words & _telling(asked, each)) for each in rivals), default=0)
        if ours != theirs:
            return 1 if ours > theirs else -1
    return 0


def _telling(one: Asked, other: Asked) -> Terms:
    return one.terms - other.terms


def _is_in_a_series(number: Number) -> bool:
    return any(map(is_number, number.row)) and not (number.row | number.label) & SUPERLATIVES


def _with_most_digits(texts: list[str]) -> list[str]:
    """Each number as the longest of them that rounds to it, since a value is often shown both ways."""
    numbers = {text: number for text in texts if (number := number_or_none(text))}
    finest_first = sorted(numbers, key=lambda text: numbers[text].step)

    def longest(text: str) -> str:
        if (own := numbers.get(text)) is None:
            return text
        # Python prints 0.70 as 0.7, but a whole number is not taken for a rounded one.
        reach = own.step / 2 if "." in text else Decimal(0)
        return next(each for each in finest_first if abs(numbers[each].value - own.value) <= reach)

    return list(map(longest, texts))


def _as_answer(asked: Asked, text: str) -> str:
    question, number = asked.question, number_or_none(text)
    if isinstance(question, OptionsQuestion) and number and len(nearest := question.nearest(number.value)) == 1:
        return question.choices[nearest[0]].text
    return text

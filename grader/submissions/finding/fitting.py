"""Which of the numbers that a notebook shows is the one that a question asks for."""

from decimal import Decimal

from grader.notebooks.terms import DERIVED, METRICS, SUPERLATIVES, Terms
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
    is_sure = (
        best >= SURE_FIT or len(under_heading) == 1 or (len(rivals) == len(fits) and _is_plainly_it(asked, rivals[0]))
    )
    # Where a notebook lacks the question's heading, its value stands under another's, and may well be that one's.
    is_elsewhere = (
        asked.label
        and not (asked.keys or asked.derived)
        and rivals[0].line.label
        and not reading.is_under(asked, rivals[0].line)
    )
    certainty = Certainty.SHOWN if is_sure and not is_elsewhere else Certainty.UNSURE
    texts = _with_most_digits([each.printed.text for each in rivals[:50]])
    return [
        Candidate(_as_answer(asked, text), number.line.place, certainty)
        for text, number in zip(texts, rivals, strict=False)
    ]


def _is_plainly_it(asked: Asked, only: Number) -> bool:
    """For the only number that fits at all: whether it is the metric that no other question asks for in this way."""
    has_rivals = any(not each.keys for each in asked.siblings)
    return (
        bool(_measure(asked, only) & (asked.metrics | asked.derived & {"std"}))
        and not has_rivals
        and not only.is_in_a_series
    )


def _fit(asked: Asked, number: Number, reading: Reading) -> float:
    """0 for a number that cannot be it."""
    is_under = reading.is_under(asked, number.line)
    around = number.label | number.row | number.code
    # A metric is hardly ever a whole number, as a count or a setting is.
    if (asked.metrics or asked.derived & {"std"}) and "." not in number.printed.text:
        return 0
    if is_under is False or not _has_keys(asked, number):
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
    elif _is_in_a_series(number):
        fit += ONE_OF_A_SERIES
    if "test" in around and "test" not in asked.terms:
        fit += OTHER_ROWS
    return fit


def _has_keys(asked: Asked, number: Number) -> bool:
    keys, on_its_line = asked.keys, number.label | number.row
    if number.printed.item is not None:
        return keys == {"0"} and number.printed.item == 0
    if keys <= number.code or keys <= number.title | on_its_line:
        return True
    if number.origin.is_in_a_loop or number.is_in_a_series or keys <= {"0", "1"}:
        return False
    return any(keys <= each | on_its_line for each in number.origin.upstream)


def _measure(asked: Asked, number: Number) -> Terms:
    """What the number measures, by the closest words that say so."""
    origin = number.origin.measure
    # Of several numbers on a line, the last may be what the line's first words announce.
    for words in (number.label, number.code, number.row if not number.printed.followed_by else frozenset()):
        if found := (words - asked.keys) & _MEASURES:
            # "Accuracy without it" may head a column of differences.
            return origin if origin == {"difference"} else found
    return origin or (number.label | number.code) & {"mean"}


def _is_other_measure(asked: Asked, measure: Terms) -> bool:
    if not measure:
        return False
    if measure & DERIVED or asked.derived:
        return not measure & asked.derived
    if asked.metrics:
        return not measure & asked.metrics
    return "mean" in asked.terms and measure != {"mean"}


def _is_of_training(asked: Asked, number: Number) -> bool:
    words = number.label | number.code | number.origin.computed_from
    if number.label & {"validation", "test"}:
        return False
    is_a_score = asked.metrics - {"mi", "correlation"} and not asked.derived
    is_held_out = words & {"validation", "test"}
    return bool(is_a_score) and "train" in words - asked.terms and not is_held_out


def _is_a_key(asked: Asked, number: Number) -> bool:
    """The 0.01 in "C=0.01: 0.73" says which value follows."""
    printed = number.printed
    is_first_of_several = printed.followed_by and not (number.label & _MEASURES)
    return bool(is_first_of_several and (printed.label.rstrip().endswith("=") or len(printed.text) < 3))


def _side(asked: Asked, number: Number) -> int:
    """1 if the closest words that tell the question from its siblings speak for it, and -1 if for one of them."""
    beside = [number.label | number.row] if asked.keys else [number.label | number.row, number.code, number.title]
    further = [] if asked.keys else [*number.origin.upstream, number.origin.names, *number.above]
    for count, words in enumerate([*beside, *further]):
        # Further off, a sibling's key may be mentioned for any number of reasons.
        rivals = [
            each
            for each in asked.siblings
            if (each.keys <= words and count < len(beside) if each.keys else not asked.keys)
        ]
        theirs = max((len(words & _telling(each, asked)) for each in rivals), default=0)
        ours = min((len(words & _telling(asked, each)) for each in rivals), default=0)
        if ours != theirs:
            return 1 if ours > theirs else -1
    return 0


def _telling(one: Asked, other: Asked) -> Terms:
    return one.terms - other.terms


def _is_in_a_series(number: Number) -> bool:
    return (number.origin.is_in_a_loop or number.is_in_a_series) and not (number.row | number.label) & SUPERLATIVES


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

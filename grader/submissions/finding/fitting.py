"""Which of the numbers that a notebook shows is the one that a question asks for."""

from decimal import Decimal
from typing import NamedTuple

from grader.notebooks.terms import EVERYWHERE, SUPERLATIVES, Terms
from grader.questions.options import OptionsQuestion
from grader.questions.typed import number_or_none
from grader.records import Certainty
from grader.submissions.finding.asked import Asked
from grader.submissions.finding.meaning import (
    MEASURES,
    has_keys,
    is_a_key,
    is_of_training,
    is_other_measure,
    measure_of,
    side,
    side_by,
)
from grader.submissions.finding.reading import Candidate, Number, Reading

#: A number's fit is the sum of the signs for it and against it.
UNDER_ITS_HEADING, SAME_MEASURE, HAS_ITS_KEYS, TOLD_FROM_SIBLINGS = 2.0, 2.0, 1.5, 1.5
STANDS_ALONE, LABELLED_SO, ALSO_A_COUNT, SHARED_TERM = 1.0, 1.0, 1.0, 0.5
ONE_OF_A_SERIES, ON_TRAINING_ROWS, ON_TEST_ROWS = -2.0, -1.5, -1.0
#: Below the first of these fits a number is no candidate, and below the second it is a guess.
LEAST_FIT, SURE_FIT = 2.0, 3.0
#: Numbers whose fits differ by less than this are rivals.
CLOSE = 0.9
_MOST_RIVALS = 50


class Fit(NamedTuple):
    fit: float
    number: Number


def fitting_numbers(asked: Asked, reading: Reading) -> list[Candidate]:
    if not asked.takes_a_number:
        return []
    fits = [Fit(fit, number) for number in reading.numbers if (fit := _fit(asked, number, reading)) >= LEAST_FIT]
    # Of equals the last is taken, as a student's final word.
    fits = sorted(fits, key=lambda each: each.fit)[::-1]
    rivals = [each.number for each in fits[:_MOST_RIVALS] if each.fit > fits[0].fit - CLOSE]
    is_sure = bool(fits) and fits[0].fit >= SURE_FIT and not _may_be_anothers(asked, rivals[0], reading)
    texts = _with_most_digits([each.printed.text for each in rivals])
    return [
        Candidate(_as_answer(asked, text), number.line.place, Certainty.SHOWN if is_sure else Certainty.UNSURE)
        for text, number in zip(texts, rivals, strict=True)
    ]


def _may_be_anothers(asked: Asked, number: Number, reading: Reading) -> bool:
    """Away from its heading, only its own words can make a number this question's and not a sibling's."""
    if asked.keys or reading.is_under(asked, number.line):
        return False
    rivals = [each for each in asked.siblings if reading.is_under(each, number.line) is not False and not each.keys]
    if rivals and number.printed.is_in_a_table and number.is_in_a_series:
        # The code behind a table is that of all of its rows.
        return side_by(number.label | number.row, asked, rivals) <= 0
    # The plainest of several questions has no words of its own, and takes what the others' words leave.
    is_the_plainest = all(len(asked.context - EVERYWHERE) < len(each.context - EVERYWHERE) for each in rivals)
    return side(asked, number, rivals) <= 0 and not is_the_plainest


def _fit(asked: Asked, number: Number, reading: Reading) -> float:
    """0 for a number that cannot be it."""
    is_under = reading.is_under(asked, number.line)
    if is_under is False or not has_keys(asked, number) or is_a_key(number):
        return 0
    measure = measure_of(asked, number)
    if is_other_measure(asked, measure) or _has_the_wrong_form(asked, number.printed.text):
        return 0
    rivals = [each for each in asked.siblings if _may_claim(each, asked, number, reading)]
    if (its_side := side(asked, number, rivals)) < 0:
        return 0
    return _signs(asked, number, measure, bool(is_under)) + its_side * TOLD_FROM_SIBLINGS


def _signs(asked: Asked, number: Number, measure: Terms, is_under_its_heading: bool) -> float:
    around = number.label | number.row | number.code
    same_measure = measure & asked.terms
    shared = len((asked.terms - asked.keys - MEASURES) & around)
    if number.printed.is_in_a_table and not (same_measure or shared or asked.keys):
        return 0
    signs = [
        (UNDER_ITS_HEADING, is_under_its_heading),
        # Notebooks are full of counts, so being one says less.
        (ALSO_A_COUNT if same_measure == {"count"} else SAME_MEASURE, same_measure),
        (SHARED_TERM * min(2, shared), True),
        (ON_TRAINING_ROWS, is_of_training(asked, number)),
        (ON_TEST_ROWS, "test" in around and "validation" in asked.terms),
    ]
    if asked.keys:
        signs.append((HAS_ITS_KEYS, True))
    elif (number.origin.is_in_a_loop or number.is_in_a_series) and not around & SUPERLATIVES:
        is_named = len(asked.terms & (number.label | number.row)) >= min(2, len(asked.terms))
        signs.append((ONE_OF_A_SERIES, number.origin.is_in_a_loop or not is_named))
    elif not number.stands_alone:
        signs.append((LABELLED_SO, number.label & same_measure & MEASURES and not number.printed.is_in_a_table))
    if number.stands_alone and not asked.keys:
        signs.append((STANDS_ALONE, is_under_its_heading or same_measure or shared > 1))
    return sum(weight for weight, holds in signs if holds)


def _has_the_wrong_form(asked: Asked, text: str) -> bool:
    """A count is a whole number, and a metric hardly ever is."""
    if "count" in asked.derived:
        return bool(text.partition(".")[2].strip("0"))
    return bool(asked.metrics or "std" in asked.derived) and "." not in text


def _may_claim(sibling: Asked, asked: Asked, number: Number, reading: Reading) -> bool:
    """Whether the heading above a number leaves it open that it is a sibling's."""
    is_under_theirs = reading.is_under(sibling, number.line)
    if reading.is_under(asked, number.line) and not is_under_theirs:
        return bool(sibling.keys) and is_under_theirs is None
    return is_under_theirs is not False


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

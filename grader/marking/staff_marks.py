"""The marks that staff gave to single answers, laid over those of the key."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from grader.bank import Bank
from grader.bank.decisions import Decisions, Override
from grader.marking.marker import FAULTY, UNSETTLED
from grader.questions.base import as_text
from grader.records import Adjustment, AdjustmentKind, Answer, Hold, HoldKind, Mark, Points, Result, Status, exact


class Decided(NamedTuple):
    marks: Mapping[str, Mark]
    adjustments: list[Adjustment]
    holds: list[Hold]


def same_answer(one: Answer, other: Answer) -> bool:
    """But for what a trip through a table changes: spacing and separators."""
    return _words(one) == _words(other)


def _words(answer: Answer) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,;]+", as_text(answer)))


def credit_for_mistakes(result: Result, shares: Mapping[str, Decimal]) -> dict[str, Fraction]:
    """By question, the share of its points: the least that staff give for any likely mistake that touched it."""
    credit: dict[str, Fraction] = {}
    for blame in (
        each for diagnosis in result.diagnoses if diagnosis.confidence == "likely" for each in diagnosis.blames
    ):
        share = Fraction(shares.get(blame.deviation.id, 0))
        credit.update({name: min(share, credit.get(name, share)) for name in blame.questions})
    return credit


def with_staff_marks(result: Result, bank: Bank, decisions: Decisions, overrides: Sequence[Override]) -> Decided:
    """`overrides` are this student's own. Of two for the same answer, the later one counts."""
    decided = Decided(marks := dict(result.marks), [], [])

    def award(name: str, points: Points, comment: str) -> None:
        worth = bank.by_id[name].worth
        points = exact(min(points, worth))
        status: Status = "partial"
        if not points:
            status = "wrong"
        elif points == worth:
            status = "correct"
        marks[name] = replace(marks[name], points=points, status=status, comment=comment)

    if decisions.unreadable is not None:
        for question in bank.questions:
            if question.points and marks[question.id].status == "unreadable":
                points = Fraction(decisions.unreadable) * question.worth
                award(question.id, points, "Staff gave every unreadable answer this mark.")

    for name, share in credit_for_mistakes(result, decisions.mistakes).items():
        points = share * bank.by_id[name].worth
        if marks[name].status in FAULTY and points > marks[name].points:
            award(name, points, "Staff gave credit for answers that follow from this mistake.")

    marked = dict.fromkeys(each.question for each in overrides if each.question)
    for name in filter(marks.__contains__, marked):
        by_key = result.marks[name]
        override = _override_for(name, by_key.text, overrides)
        if override is None:
            # When the best sheet counts, the mark still stands on the sheet that it was given for.
            if bank.keep != "best":
                text = f"A staff mark on '{name}' lapsed, because the answer has changed."
                decided.adjustments.append(Adjustment(AdjustmentKind.LAPSED_MARK, text))
            continue
        key_gives_more = by_key.points > Fraction(override.points)
        if key_gives_more and override.lowers is False:
            text = f"A staff mark on '{name}' lapsed, because the key now gives the answer more."
            decided.adjustments.append(Adjustment(AdjustmentKind.LAPSED_MARK, text))
            continue
        # Part credit below the key's may date from a wrong key. A 0 can only be meant to take points away.
        if key_gives_more and override.lowers is None and override.points:
            reason = f"has a staff mark on '{name}' below what the key gives; remove it, or add 'lowers: true'"
            decided.holds.append(Hold(HoldKind.STAFF_MARK, reason))
        award(name, Fraction(override.points), override.reason or "Marked by staff.")

    lost = [name for name in marked if name not in marks]
    if lost and any(each.points and marks[each.id].status == "blank" for each in bank.questions):
        reason = f"has a staff mark on '{lost[0]}', which is no longer a question, and a graded one is blank"
        decided.holds.append(Hold(HoldKind.STAFF_MARK, reason))
    return decided


def _override_for(question: str, answer: Answer, overrides: Sequence[Override]) -> Override | None:
    for each in reversed(overrides):
        if each.question == question and (each.answer is None or same_answer(each.answer, answer)):
            return each
    return None


def unclear_marks(results: Sequence[Result], overrides: Sequence[Override]) -> Iterator[Hold]:
    """When several sheets may count, a mark that does not say which answer was read leaves the others unread."""
    for name in dict.fromkeys(each.question for each in overrides if each.question and each.answer is None):
        marks = [result.marks[name] for result in results if name in result.marks]
        for_staff = {_words(mark.text): mark.text for mark in marks if mark.status in UNSETTLED}
        unnamed = [
            text
            for text in for_staff.values()
            if (found := _override_for(name, text, overrides)) and found.answer is None
        ]
        if len(unnamed) > 1:
            reason = f"gave {len(unnamed)} answers to '{name}'; give each a mark, with its text under 'answer:'"
            yield Hold(HoldKind.STAFF_MARK, reason)

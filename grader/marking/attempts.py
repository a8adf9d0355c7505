"""Which of a student's several sheets may count."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from grader.marking.deadlines import Deadlines
from grader.records import Sheet


class Candidates(NamedTuple):
    #: Oldest first. There are several only under `keep: best`.
    sheets: list[Sheet]
    #: For the student: how they were chosen.
    note: str


def candidates(sheets: Sequence[Sheet], deadlines: Deadlines, backwards: bool = False) -> Candidates:
    """`backwards` takes the sheets whose order is unknown in the opposite order."""
    bank = deadlines.bank
    # Sending the same answers again uses no attempt.
    in_order = _in_order(sheets, deadlines, backwards)
    attempts = [next(repeats) for _, repeats in groupby(in_order, lambda sheet: sheet.answers)]
    allowed = attempts[: bank.attempts]
    unaided = [sheet for sheet in allowed if not deadlines.follows_answers(sheet)] or allowed
    on_time = [sheet for sheet in unaided if not deadlines.days_late(sheet) and not sheet.flagged_late]
    eligible = on_time or [sheet for sheet in unaided if not deadlines.is_too_late(sheet)] or unaided

    note = f"Of {len(sheets)} submissions, the {bank.keep}"
    if 0 < len(on_time) < len(unaided):
        note += " on time"
    if len(allowed) < len(attempts):
        note += f" of the {len(allowed)} allowed"
    if len(unaided) < len(allowed):
        note += " before the answers were shown"
    kept = {"last": eligible[-1:], "first": eligible[:1], "best": eligible}[bank.keep]
    return Candidates(kept, f"{note} counts.")


def order_matters(sheets: Sequence[Sheet], deadlines: Deadlines) -> bool:
    """Whether other work would count, if the sheets whose order is unknown came the other way round."""

    def counted(backwards: bool) -> list[object]:
        kept = candidates(sheets, deadlines, backwards).sheets
        return [(sheet.answers, deadlines.days_late(sheet)) for sheet in kept]

    other_way = counted(backwards=True)
    return any(each not in other_way for each in counted(backwards=False))


def _in_order(sheets: Sequence[Sheet], deadlines: Deadlines, backwards: bool) -> list[Sheet]:
    """Oldest first. Rows of one table that have no time stay in the table's order."""
    untimed = [sheet for sheet in sheets if not sheet.submitted]
    untimed.sort(key=lambda sheet: sheet.source.file, reverse=backwards)
    timed = [sheet for sheet in sheets if sheet.submitted]
    # Sheets with the same time go by their answers, so that the order of the input changes nothing.
    timed.sort(key=lambda sheet: (repr(sorted(sheet.answers.items())), sheet.source.file), reverse=backwards)
    timed.sort(key=lambda sheet: deadlines.time_of(sheet) or 0)
    return timed + untimed if backwards else untimed + timed

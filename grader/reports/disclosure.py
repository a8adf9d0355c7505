"""The one rule for how much students may see: answers show only when nobody can still earn points with them."""

from datetime import datetime

from grader.bank.times import spelled_time
from grader.marking.deadlines import Deadlines
from grader.records import Level


def level_at(deadlines: Deadlines, now: datetime, *, by_staff: bool) -> Level:
    """`by_staff` is for reports that staff write and hand out, and not for pages that students open themselves.

    Where a bank has no deadline, only staff can know that it is over, and writing the reports says so.
    """
    bank = deadlines.bank
    if not bank.is_open(now):
        return "receipt"
    if deadlines.is_released(now):
        return "full"
    if bank.practice:
        return "full" if by_staff else bank.disclosure
    closed = deadlines.has_closed_for_all(now)
    if by_staff:
        return "full" if closed or bank.due is None else "receipt"
    if bank.disclosure == "full" and not closed:
        return "marks"
    return bank.disclosure


def why_not_yet(deadlines: Deadlines, now: datetime) -> str:
    """What promised time has still to pass before the answers may be released. Empty if there is none."""
    bank = deadlines.bank
    if bank.practice or deadlines.is_released(now):
        return ""
    if bank.opens and not bank.is_open(now):
        return f"The bank opens on {spelled_time(bank.opens, bank.zone)}."
    student = deadlines.last_to_close()
    due = deadlines.due(student)
    # Late work that costs nothing has no end but the release itself.
    end = deadlines.closes(student) or due
    if end is None or now > end:
        return ""
    if end != due:
        what = "Late work" if student is None else f"Late work after {student}'s extension"
    else:
        what = "The deadline" if student is None else f"{student}'s extension"
    return f"{what} runs until {spelled_time(end, bank.zone)}."

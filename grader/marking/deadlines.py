"""When each student's work is due, how late a sheet is, and when no more work can earn points."""

import math
from collections.abc import Mapping
from datetime import datetime, timedelta
from fractions import Fraction

from grader.bank import Bank
from grader.bank.times import LAST_YEAR, with_offset
from grader.records import Points, Sheet

#: A penalty that would take more days than this to reach the whole score never does.
_LONGEST_PENALTY = 36_500


class Deadlines:
    def __init__(
        self, bank: Bank, extensions: Mapping[str, datetime], released: datetime | None, shown: Mapping[str, datetime]
    ) -> None:
        """`released` is when everyone was given the answers, and `shown` is when single students were."""
        self.bank, self.extensions, self.released, self._shown = bank, extensions, released, shown

    def due(self, student: str | None) -> datetime | None:
        """A student's deadline. For None, that of everyone without an extension."""
        if self.bank.due and student and student in self.extensions:
            return max(self.bank.due, self.extensions[student])
        return self.bank.due

    def closes(self, student: str | None) -> datetime | None:
        """When this student's work stops earning points, late work included. None if it never does."""
        due, late = self.due(student), self.bank.late
        if due is None or late is None:
            return due
        if late.until:
            return max(due, late.until)
        if late.per_day * _LONGEST_PENALTY < 1 or due.year >= LAST_YEAR:
            return None
        days_with_points = math.ceil(1 / Fraction(late.per_day)) - 1
        return self._days_after(due, days_with_points)

    def last_to_close(self) -> str | None:
        """The student whose extension runs longest. None if nobody has longer than the class."""
        return max([None, *self.extensions], key=lambda each: self.closes(each) or self.due(each) or 0)

    def is_released(self, now: datetime) -> bool:
        return self.released is not None and now >= self.released

    def has_closed(self, student: str | None, now: datetime) -> bool:
        if self.is_released(now) and not self.bank.practice:
            return True
        closes = self.closes(student)
        return closes is not None and now > closes

    def has_closed_for_all(self, now: datetime) -> bool:
        return self.has_closed(self.last_to_close(), now)

    def time_of(self, sheet: Sheet) -> datetime | None:
        return with_offset(sheet.submitted, self.bank.zone) if sheet.submitted else None

    def days_late(self, sheet: Sheet) -> int:
        """Days and parts of days, by the course's calendar: a day on which the clocks change is still one."""
        due, time = self.due(sheet.student), self.time_of(sheet)
        if due is None or time is None or time <= due:
            return 0
        days = max(1, (time - due).days)
        while time > self._days_after(due, days):
            days += 1
        return days

    def penalty(self, sheet: Sheet) -> Points:
        """The share of the score that is lost."""
        days = self.days_late(sheet)
        if self.bank.late is None or not days:
            return 0
        return min(Fraction(self.bank.late.per_day) * days, Fraction(1))

    def is_too_late(self, sheet: Sheet) -> bool:
        closes, time = self.closes(sheet.student), self.time_of(sheet)
        return closes is not None and time is not None and time > closes

    def follows_answers(self, sheet: Sheet) -> bool:
        """Whether the student could have copied this sheet from their own feedback."""
        if self.bank.practice or not (self.released or self._shown):
            return False
        time = self.time_of(sheet)
        return time is not None and any(time > each for each in (self.released, self._shown.get(sheet.student)) if each)

    def _days_after(self, time: datetime, days: int) -> datetime:
        local = time.astimezone(self.bank.zone) + timedelta(days=days)
        return max(time, with_offset(local, None))

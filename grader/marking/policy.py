"""Course policy: deadlines, repeat submissions, and what staff decided."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from functools import cached_property
from itertools import groupby

from grader.bank import Bank
from grader.bank.decisions import Decisions, Override
from grader.bank.variants import Lottery, in_words
from grader.errors import did_you_mean
from grader.marking.marker import FAULTY, total
from grader.questions.base import as_text
from grader.records import Key, Level, Mark, Points, Result, Sheet, Status, exact, rounded

SAY_WHO = "say who it is under 'ids:'"
UNSETTLED = {"unreadable": "is unreadable", "needs_review": "needs review"}
_WHICH = {"last": "the last", "first": "the first", "best": "the best"}


def without_dropped(bank: Bank, decisions: Decisions) -> Bank:
    if not decisions.drop:
        return bank
    return replace(bank, questions=[replace(q, points=q.points * (q.id not in decisions.drop)) for q in bank.questions])


def with_accepted(key: Key, decisions: Decisions) -> Key:
    accepted = dict(key.accepted)
    for each in decisions.accept:
        if each.question in accepted:
            accepted[each.question] = [*accepted[each.question], each.answer]
    return replace(key, accepted=accepted) if decisions.accept else key


class Policy:
    """`resolve` turns an id that staff wrote into the student's own."""

    def __init__(self, bank: Bank, decisions: Decisions, resolve: Callable[[str], str] = str) -> None:
        self.bank, self.decisions = bank, decisions
        self.extensions = {resolve(student): time for student, time in decisions.extensions.items()}
        self.overrides: dict[str, list[Override]] = {}
        for override in decisions.marks:
            self.overrides.setdefault(resolve(override.student), []).append(override)
        self._graded = [question.id for question in bank.questions if question.points]
        self._dropped = tuple(f"The question '{name}' was dropped for everyone." for name in decisions.drop)

    @cached_property
    def _lottery(self) -> Lottery:
        return Lottery(self.bank)

    def deadline(self, student: str) -> datetime | None:
        return self.bank.due and max(self.bank.due, self.extensions.get(student, self.bank.due))

    def closes(self, student: str) -> datetime | None:
        """When this student's work is no longer accepted, if ever."""
        deadline, late = self.deadline(student), self.bank.late
        if deadline is None or late is None:
            return deadline
        return late.until and max(deadline, late.until)

    def last_deadline(self) -> datetime | None:
        times = (self.bank.due, self.bank.late.until if self.bank.late else None, *self.extensions.values())
        return max(filter(None, times), default=None)

    def level(self, now: datetime) -> Level:
        last = self.last_deadline()
        return "receipt" if last and now <= last and not self.bank.practice else "full"

    def time(self, sheet: Sheet) -> datetime | None:
        time = sheet.submitted
        if time is None or time.tzinfo:
            return time
        return time.replace(tzinfo=self.bank.due.tzinfo if self.bank.due else UTC)

    def days_late(self, sheet: Sheet) -> int:
        deadline = self.deadline(sheet.student)
        if deadline is None or (time := self.time(sheet)) is None:
            return 0
        return max(0, math.ceil((time - deadline) / timedelta(days=1)))

    def result(self, sheets: Sequence[Sheet], mark: Callable[[Sheet], Result], doubt: str = "") -> Result:
        """One student's result, from all of their sheets."""
        if len(sheets) == 1:
            return self._settle(mark(sheets[0]), [], [doubt] if doubt else [])
        held = [doubt] if doubt else []
        pool, note = self._eligible(sheets, backwards=False)
        # Where the order of some sheets is unknown, it matters only if the other order ends differently.
        ends = [
            [(sheet.answers, self.days_late(sheet)) for sheet in self._kept(each)]
            for each in (pool, self._eligible(sheets, backwards=True)[0])
        ]
        if any(end not in ends[1] for end in ends[0]):
            held.append("has different sheets, and no times to order them by; remove all but one, or set the score")
        results = [self._settle(mark(sheet), [note], [*held]) for sheet in self._kept(pool)]
        best = max(reversed(results), key=lambda each: each.score)
        return best._replace(latest=results[-1]) if len(results) > 1 else best

    def _kept(self, pool: list[Sheet]) -> list[Sheet]:
        return {"last": pool[-1:], "first": pool[:1], "best": pool}[self.bank.keep]

    def _eligible(self, sheets: Sequence[Sheet], backwards: bool) -> tuple[list[Sheet], str]:
        """The sheets that may count, oldest first, and a note on them. Untimed rows of one table stay in order."""
        ordered = sorted(
            sheets, key=lambda s: (repr(sorted(s.answers.items())) if s.submitted else "", _file(s)), reverse=backwards
        )
        ordered.sort(key=lambda sheet: (bool(sheet.submitted) != backwards, self.time(sheet) or 0))
        # Sending the same answers again uses no attempt.
        attempts = [next(repeats) for _, repeats in groupby(ordered, lambda sheet: sheet.answers)]
        allowed = attempts[: self.bank.attempts]
        on_time = [sheet for sheet in allowed if not self.days_late(sheet) and not sheet.flagged_late]
        note = f"Of {len(sheets)} submissions, {_WHICH[self.bank.keep]}"
        note += " on time" * (0 < len(on_time) < len(allowed))
        note += f" of the {len(allowed)} allowed" * (len(allowed) < len(attempts))
        return on_time or [sheet for sheet in allowed if not self._too_late(sheet)] or allowed, f"{note} counts."

    def notes(self, sheets: Mapping[str, Sequence[Sheet]]) -> Iterator[str]:
        """What staff should know about how the policy was applied to each student's sheets."""
        if repeated := [student for student, own in sheets.items() if len(own) > 1]:
            which = f"{_WHICH[self.bank.keep]}{' on time' if self.bank.due else ''}"
            yield f"{len(repeated)} student(s) submitted more than once, and {which} counts: {_some(repeated)}."
        if absent := sorted((self.overrides.keys() | self.extensions.keys()) - sheets.keys()):
            yield f"Staff decisions name {len(absent)} student(s) with no submission here: {_some(absent)}."
        if extended := [student for student in self.extensions if self.deadline(student) != self.bank.due]:
            yield f"{len(extended)} student(s) have an extension: {_some(extended)}."
        if self.bank.due:
            times = [sheet.submitted for own in sheets.values() for sheet in own]
            if untimed := times.count(None):
                yield f"{untimed} submission(s) carry no time, and count as on time unless an LMS calls them late."
            if any(time and not time.tzinfo for time in times):
                yield f"Times without a zone were read in that of the deadline, UTC{self.bank.due:%z}."

    def _too_late(self, sheet: Sheet) -> bool:
        closes, time = self.closes(sheet.student), self.time(sheet)
        return bool(closes and time and time > closes)

    def _settle(self, result: Result, notes: list[str], held: list[str]) -> Result:
        sheet, marks, score = result.sheet, result.marks, result.score
        overrides = self.overrides.get(result.student, [])
        if overrides or self.decisions.mistakes or self.decisions.unreadable is not None:
            marks = self._decided(result, overrides)
            score = total(marks.values())
        # Doubt about who it is outlasts a final score; the reasons below do not.
        open_points = [
            f"'{name}' {UNSETTLED[mark.status]}"
            for name in self._graded
            if (mark := marks[name]).status in UNSETTLED and not mark.comment
        ]
        if not sheet.answers.keys() <= marks.keys():
            self._stray_answers(sheet, marks, notes, open_points)
        claimed = sheet.variant
        if claimed is None and sheet.typed_id and any(mark.status in FAULTY for mark in marks.values()):
            claimed = self._lottery(sheet.typed_id)  # The quiz page goes by the id as it was typed.
        if claimed is not None and claimed != result.key.variant:
            theirs, assigned = (in_words(each) or "none" for each in (claimed, result.key.variant))
            open_points.append(f"needs review: answered the variant {theirs}, but was assigned {assigned}")
        adjustments = self._dropped
        if self.bank.due and (share := self._lateness(sheet, notes, open_points)):
            adjustments += (f"Late penalty: {rounded(share * 100)}% of {rounded(score)} points.",)
            score = exact(score * (1 - share))
        for override in overrides:
            if _lapsed(override, marks):
                adjustments += (f"A staff mark on '{override.question}' lapsed, because the answer has changed.",)
            elif override.question is None:
                score, open_points = exact(Fraction(override.points)), []
                held = [reason for reason in held if reason.endswith(SAY_WHO)]
                adjustments = (f"Staff set the score: {override.reason}",)
        if marks is result.marks and not (notes or adjustments or held or open_points):
            return result
        return result._replace(
            marks=marks, score=score, notes=tuple(notes), adjustments=adjustments, held=(*held, *open_points)
        )

    def _stray_answers(self, sheet: Sheet, marks: Mapping[str, Mark], notes: list[str], held: list[str]) -> None:
        stray = [name for name in sheet.answers if name not in marks][:5]
        notes += [f"There is no question '{name:.60}'. {did_you_mean(name[:60], marks)}" for name in stray]
        if any(marks[name].status == "blank" and not marks[name].comment for name in self._graded):
            held.append(f"answers '{stray[0]:.60}', which is not a question, and leaves a graded one blank")

    def _lateness(self, sheet: Sheet, notes: list[str], held: list[str]) -> Points:
        """The share of the score that is lost."""
        if days := self.days_late(sheet):
            notes.append(f"Submitted late, by {'up to a day' if days == 1 else f'{days} days'}.")
            if self._too_late(sheet):
                held.append("came after late work closed; give an extension or set the score")
            if self.bank.late:
                return min(Fraction(self.bank.late.per_day) * days, Fraction(1))
        elif sheet.flagged_late and not sheet.submitted and sheet.student not in self.extensions:
            held.append("is late by an unknown time; give an extension or set the score")
        return 0

    def _decided(self, result: Result, overrides: list[Override]) -> dict[str, Mark]:
        marks, decisions = dict(result.marks), self.decisions

        def award(name: str, points: Points, comment: str) -> None:
            worth, mark = self.bank.by_id[name].worth, marks[name]
            points = exact(min(points, worth))
            status: Status = "correct" if points == worth and worth else "partial" if points else "wrong"
            marks[name] = replace(mark, points=points, status=status, comment=comment)

        for name in self._graded:
            if decisions.unreadable is not None and marks[name].status == "unreadable":
                points = Fraction(decisions.unreadable) * self.bank.by_id[name].worth
                award(name, points, "Staff gave every unreadable answer this mark.")
        for mistakes, confidence, questions in result.diagnoses:
            share = Fraction(min(decisions.mistakes.get(name, 0) for name in mistakes))
            for name in questions if confidence == "likely" else ():
                points = share * self.bank.by_id[name].worth
                if marks[name].status in FAULTY and points > marks[name].points:
                    award(name, points, "Staff gave credit for answers that follow from this mistake.")
        for each in overrides:
            if each.question and not _lapsed(each, marks):
                award(each.question, Fraction(each.points), each.reason or "Marked by staff.")
        return marks


def _lapsed(override: Override, marks: Mapping[str, Mark]) -> bool:
    """Whether the answer has changed since it was marked, by more than a trip through a table changes it."""
    if override.question is None or override.answer is None:
        return False
    then, now = (re.findall(r"[^\s,;]+", as_text(each)) for each in (override.answer, marks[override.question].text))
    return then != now


def _file(sheet: Sheet) -> str:
    return sheet.source.partition(", row ")[0]


def _some(students: list[str]) -> str:
    return ", ".join(sorted(students)[:10]) + ", …" * (len(students) > 10)

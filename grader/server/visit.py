"""One request from a student's link: who they are, what they have done, and what they may see."""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

from grader.records import Level, Person, Result, Sheet, rounded
from grader.server.served import Edition
from grader.server.store import Link, Progress, Revoked
from grader.server.web import Services, marked

#: A student waits no more seconds than this for the key: they get a receipt, and marks later.
PATIENCE = 2.0


class Outcome(NamedTuple):
    result: Result
    #: How much of it the student is shown.
    level: Level


def admitted(link: Link, edition: Edition, now: datetime) -> Person:
    """The link's owner, if they may see the bank at all."""
    person = edition.roster.people.get(link.student)
    if person is None:
        raise Revoked
    if person.dropped:
        raise HTTPException(403, "You are no longer on this course's roster. Your work is kept: ask the staff.")
    if edition.bank.opens and not edition.bank.is_open(now):
        raise HTTPException(403, f"This homework opens on {edition.time(edition.bank.opens)}.")
    return person


@dataclass
class Visit:
    app: Services
    link: Link
    edition: Edition
    person: Person
    progress: Progress
    now: datetime

    @cached_property
    def level(self) -> Level:
        return self.edition.level(self.now)

    @property
    def attempts_left(self) -> int | None:
        allowed = self.edition.bank.attempts
        return max(0, allowed - len(self.progress.sheets)) if allowed else None

    def handouts(self) -> dict[str, Path]:
        markers = self.edition.grading.markers
        return markers.handouts([markers.variant(self.person.student)])[0]

    def standing(self) -> list[str]:
        """What the student has handed in, and what they still can."""
        edition, student, sheets = self.edition, self.person.student, self.progress.sheets
        bank, deadlines = edition.bank, edition.grading.deadlines
        notes = []
        if sheets and sheets[-1].submitted:
            notes.append(f"You last submitted on {edition.time(sheets[-1].submitted)}.")
        if due := deadlines.due(student):
            notes.append(f"Due {edition.time(due)}.")
        if bank.late:
            note = "Late work is taken"
            if closes := deadlines.closes(student):
                note += f" until {edition.time(closes)}"
            if bank.late.per_day:
                note += f", loses {rounded(Fraction(bank.late.per_day) * 100)}% for each day or part of one,"
            notes.append(f"{note} and counts only if you submitted nothing on time.")
        if refusal := edition.refusal(student, self.progress, self.now):
            return [*notes, refusal]
        if bank.attempts:
            notes.append(f"Attempts left: {self.attempts_left} of {bank.attempts}.")
        if bank.attempts != 1:
            notes.append(f"If you submit more than once, the {bank.keep} counts.")
        return notes

    async def counted(self) -> Outcome:
        """The submission that counts."""
        sheets = self.progress.sheets
        if other_ids := set(self.edition.grading.ids_of(self.person.student)) - {self.person.student}:
            sheets = sheets + await run_in_threadpool(self.app.store.sheets, self.link.bank, other_ids)
        return await self._outcome(sheets)

    async def by_itself(self, sheet: Sheet) -> Outcome:
        """One submission, saying so if another counts instead."""
        result, level = await self._outcome([sheet])
        if len(self.progress.sheets) == 1:
            return Outcome(result, level)
        counted, counted_level = await self.counted()
        # Which sheet is best is not known without marks, nor while staff have one to look at.
        undecided = self.edition.bank.keep == "best" and (counted_level == "receipt" or counted.held)
        if counted.sheet.answers != sheet.answers and not undecided:
            note = f"This submission does not count. The one with {counted.sheet.source} does."
            result = result._replace(notes=(note, *result.notes), held=())
        return Outcome(result, level)

    async def _outcome(self, sheets: list[Sheet]) -> Outcome:
        """As much as this student may see, and as the key allows at the moment."""
        edition, grading = self.edition, self.edition.grading
        result = None
        if self.level != "receipt" and not edition.opened.building:
            result = await marked(edition, lambda: grading.one(self.person, sheets, self.now), PATIENCE)
        if result is None:
            unmarked = await run_in_threadpool(grading.unmarked, self.person, sheets, edition.opened.reader)
            return Outcome(unmarked, "receipt")
        if result.diagnoses.await_search:
            edition.start_search(self.app.store, asker=self.person.student)
        if self.level == "full" and not edition.bank.practice and not self.progress.shown:
            # On record before the answers leave, in case staff open the bank again.
            await self.app.write(lambda: self.app.store.note_shown(self.link, self.now))
        return Outcome(result, self.level)

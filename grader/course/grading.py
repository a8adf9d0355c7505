"""The one path from sheets to grades. The command, the server, Gradescope and the API all take it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

from grader.bank import Bank
from grader.bank.decisions import Decisions, Override
from grader.course.markers import Markers
from grader.course.notes import staff_notes
from grader.course.owners import Owners, as_from
from grader.course.roster import Roster
from grader.marking.marker import Marker, Reader
from grader.marking.policy import Policy
from grader.questions.base import as_text
from grader.records import Batch, Failure, Grade, Graded, Hold, HoldKind, Key, Person, Result, Sheet, Standing, rounded
from grader.reports.disclosure import level_at


class Grading:
    """A bank, its key, the staff's decisions and the roster: all that a grade depends on, but for the sheets."""

    def __init__(self, bank: Bank, markers: Markers, decisions: Decisions, roster: Roster | None) -> None:
        self.bank, self.decisions, self.roster, self.markers = bank, decisions, roster, markers
        self._people = roster.people if roster else {}
        self._resolve = roster.student if roster else str
        self.policy = Policy(bank, decisions, self._resolve)
        self.deadlines = self.policy.deadlines
        #: A diagnosis bears on a score only where staff give credit for a mistake.
        self.scores_need_search = bool(decisions.mistakes)

    def everyone(self, batch: Batch, now: datetime, figures: bool = True, search: bool = True) -> Graded:
        """Without `search`, diagnosis goes by the bank's own mistakes and by whatever an earlier search found."""
        owners = Owners(_once_each(batch.sheets), self.roster, self.decisions.ids)
        sheets, holds = owners.sheets, {student: [doubt] for student, doubt in owners.doubts.items()}
        failures = [each._replace(student=self.student_with(each.student)) for each in batch.failures]
        for failure in failures:
            unread = Hold(HoldKind.UNREADABLE_FILE, f"handed in {failure.source}, which cannot be read")
            holds.setdefault(failure.student, [unread])
        # Staff may have marked work that is on paper, or in a file that cannot be read.
        for student in self.policy.overrides.keys() - sheets.keys():
            if student in self._people or student in holds:
                sheets[student] = [_blank(self._people.get(student, Person(student)))]

        markers = self.markers.for_students(sheets, figures)
        if search:
            self.markers.search(sheets, markers)
        results = [self._result(sheets[each], markers[each], holds.get(each, ())) for each in sorted(sheets)]
        absent = [each for each in self._people.values() if each.student not in sheets and each.student not in holds]
        grades = [
            *map(self._grade, results),
            *self._unread(failures, sheets),
            *(self.for_absent(each, now) for each in absent if not each.dropped),
        ]
        notes = [*batch.notes, *staff_notes(self.policy, sheets, grades)]
        keys = dict.fromkeys(result.key for result in results)
        notes += dict.fromkeys(note for key in keys for note in key.failed_mistakes)
        faults = self.markers.searcher.faults
        notes += dict.fromkeys(faults[each] for each in dict.fromkeys(markers.values()) if each in faults)
        if results and self.markers.keys.fault:
            notes.append(self.markers.keys.fault)
        return Graded(
            results=[grade.result for grade in grades if grade.result and grade.standing != "dropped"],
            failures=failures,
            missing=[grade.person for grade in grades if grade.standing == "missing"],
            notes=notes,
            level=level_at(self.deadlines, now, by_staff=True),
            grades=grades,
        )

    def search(self, batch: Batch) -> None:
        """Only the search that `everyone` would make, for a server to do in the background."""
        sheets = Owners(_once_each(batch.sheets), self.roster, self.decisions.ids).sheets
        self.markers.search(sheets, self.markers.for_students(sheets, figures=False))

    def one(self, person: Person, sheets: Sequence[Sheet], now: datetime) -> Result:
        """The result that `everyone` gives a student, from sheets that are known to be theirs."""
        own = _own_or_blank(person, sheets)
        marker = self.markers.for_students({person.student: own}, figures=True)[person.student]
        result = self._result(own, marker)
        if sheets or person.student in self.policy.overrides:
            return result
        return self.policy.for_nothing(result, now)

    def unmarked(self, person: Person, sheets: Sequence[Sheet], reader: Reader) -> Result:
        """Which sheet counts and how it was read, for a receipt that does not wait for the key."""
        result = self.policy.result(_own_or_blank(person, sheets), reader)
        return (result.latest or result)._replace(key=Key({}, self.markers.variant(person.student)))

    def staff_mark(self, person: Person, sheets: Sequence[Sheet], given: Override, now: datetime) -> Override:
        """A mark that staff give now, with a record of what it replaces. By that it can lapse later."""
        result = self.one(person, sheets, now)
        marker = self.markers.for_key(result.key)
        if given.question:
            by_key = marker(result.sheet).marks[given.question]
            return replace(given, answer=as_text(by_key.text), lowers=Fraction(given.points) < by_key.points)
        key_gave = max((marker(sheet).score for sheet in sheets), default=0)
        return replace(given, key_gave=Decimal(str(rounded(key_gave))))

    def for_absent(self, person: Person, now: datetime) -> Grade:
        """The standing of a student who handed in nothing."""
        if person.student in self.policy.excused:
            return Grade(person, "excused")
        return Grade(person, "missing", self.policy.score_for_nothing(person.student, now))

    def student_with(self, given_id: str) -> str:
        """The student whom an id on a sheet stands for."""
        return self._resolve(self.decisions.ids.get(given_id, given_id))

    def ids_of(self, student: str) -> list[str]:
        """The ids under which the server may hold a student's work: their own, and those that `ids:` gives them."""
        return [each for each in dict.fromkeys([student, *self.decisions.ids]) if self.student_with(each) == student]

    def _result(self, sheets: Sequence[Sheet], marker: Marker, holds: Sequence[Hold] = ()) -> Result:
        if len(self.bank.variants) > 1:
            person = self._people.get(sheets[0].student)
            sheets = [self.markers.with_variant_answered(sheet, person, marker) for sheet in sheets]
        return self.policy.result(sheets, marker, holds)

    def _grade(self, result: Result) -> Grade:
        sheet = result.sheet
        person = Person(result.student, sheet.name, sheet.email, sheet.canvas_id)
        if listed := self._people.get(result.student):
            person = listed._replace(name=sheet.name, email=sheet.email, canvas_id=sheet.canvas_id)
        elif self.roster and result.student in self.policy.excused:
            # With no server to remember them, this is how staff say that someone has left.
            person = person._replace(dropped=True)
        standing: Standing = "graded"
        if person.dropped:
            standing = "dropped"
        elif result.held:
            standing = "held"
        elif result.student in self.policy.excused:
            standing = "excused"
        note = "; ".join([*map(str, result.held), *result.remarks])
        return Grade(person, standing, result.score, note, result)

    def _unread(self, failures: Sequence[Failure], sheets: Mapping[str, object]) -> Iterator[Grade]:
        """The students who handed in nothing that can be read."""
        for failure in failures:
            person = self._people.get(failure.student, Person(failure.student))
            if failure.student and failure.student not in sheets and not person.dropped:
                standing: Standing = "excused" if person.student in self.policy.excused else "failed"
                yield Grade(person, standing, note=f"{failure.source}: {failure.reason}")


def _blank(person: Person) -> Sheet:
    return as_from(person, Sheet(person.student, {}))


def _own_or_blank(person: Person, sheets: Sequence[Sheet]) -> list[Sheet]:
    return [as_from(person, sheet) for sheet in sheets] or [_blank(person)]


def _once_each(sheets: Sequence[Sheet]) -> list[Sheet]:
    """A submission may come both from the server's database and from an export of it. The later copy counts."""
    from_files = [sheet for sheet in sheets if not sheet.source.receipt]
    by_receipt = {sheet.source.receipt: sheet for sheet in sheets if sheet.source.receipt}
    return [*from_files, *by_receipt.values()]

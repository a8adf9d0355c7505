"""Whose sheet is whose."""

from collections.abc import Mapping, Sequence

from grader.course.roster import Match, Roster
from grader.records import Hold, HoldKind, Person, Sheet
from grader.submissions.people import loose_name


class Owners:
    def __init__(self, sheets: Sequence[Sheet], roster: Roster | None, ids: Mapping[str, str]) -> None:
        """`ids` says who staff have decided that an id is."""
        #: By student. Sheets whose owner is in doubt stand under an id of their own.
        self.sheets: dict[str, list[Sheet]] = {}
        self.doubts: dict[str, Hold] = {}
        self._roster, self._ids = roster, ids
        self._by_name_alone: dict[Person, list[Sheet]] = {}

        by_given_id: dict[str, list[Sheet]] = {}
        for sheet in sheets:
            by_given_id.setdefault(sheet.student, []).append(sheet)
        if roster is None and not ids and len(by_given_id) == len(sheets):
            self.sheets = by_given_id
            return
        shared_ids = {student for student, own in by_given_id.items() if _may_be_several_people(own)}
        for sheet in sheets:
            self._place(sheet, sheet.student in shared_ids and not sheet.source.receipt)
        self._place_those_with_only_a_name()

    def _place(self, sheet: Sheet, id_is_shared: bool) -> None:
        given = sheet.student
        if self._ids and (decided := self._decided(sheet, id_is_shared)):
            sheet = sheet._replace(student=decided, name="", email="", canvas_id="", typed_id=given)
            id_is_shared = False
        found, by_name_alone = self._find(sheet)
        if not found:
            self._doubt(sheet, "not on the roster", apart=id_is_shared)
        elif len(found) > 1:
            reason = f"could be {' or '.join(each.student for each in found)}"
            self._doubt(sheet, reason, apart=id_is_shared or any(each.student == given for each in found))
        elif id_is_shared and not (self._roster and self._roster.confirms(sheet, found[0])):
            self._doubt(sheet, f"may not be the only person who gave the id '{given}'", apart=True)
        elif by_name_alone:
            self._by_name_alone.setdefault(found[0], []).append(sheet)
        else:
            self._file(sheet, found[0])

    def _decided(self, sheet: Sheet, id_is_shared: bool) -> str | None:
        """Where one id may stand for several people, staff must name each sheet by its label."""
        return self._ids.get(_label(sheet)) or (None if id_is_shared else self._ids.get(sheet.student))

    def _find(self, sheet: Sheet) -> Match:
        if self._roster is None:
            return Match([Person(sheet.student)])
        if sheet.source.receipt and sheet.student in self._roster.people:
            return Match([self._roster.people[sheet.student]])
        return self._roster.find(sheet)

    def _place_those_with_only_a_name(self) -> None:
        for person, sheets in self._by_name_alone.items():
            contested = person.student in self.sheets or len({loose_name(each.student) for each in sheets}) > 1
            for sheet in sheets:
                if contested:
                    reason = f"has only its name in common with {person.student}, who has another sheet"
                    self._doubt(sheet, reason, apart=False)
                else:
                    self._file(sheet, person)

    def _file(self, sheet: Sheet, person: Person) -> None:
        self.sheets.setdefault(person.student, []).append(as_from(person, sheet))

    def _doubt(self, sheet: Sheet, reason: str, *, apart: bool) -> None:
        """`apart` keeps the sheet from others that give the same id."""
        student = _label(sheet) if apart else sheet.student
        self.sheets.setdefault(student, []).append(sheet._replace(student=student))
        self.doubts[student] = Hold(HoldKind.IDENTITY, f"{reason}; say who it is under 'ids:'")


def as_from(person: Person, sheet: Sheet) -> Sheet:
    """The sheet, with the roster's details of its owner."""
    return sheet._replace(
        student=person.student,
        name=person.name or sheet.name,
        email=person.email or sheet.email,
        canvas_id=person.canvas_id or sheet.canvas_id,
        typed_id=sheet.typed_id or (sheet.student if sheet.student != person.student else ""),
    )


def _label(sheet: Sheet) -> str:
    """Tells a sheet from others that give the same id."""
    name = sheet.name if sheet.name != sheet.student else ""
    place = sheet.source if sheet.source.row is None else f"row {sheet.source.row}"
    return f"{sheet.student} ({sheet.email or name or sheet.submitted or place})"


def _may_be_several_people(sheets: list[Sheet]) -> bool:
    """Whether sheets that give one id may not be from one person."""
    if len(sheets) == 1:
        return False
    if sheets[0].student == sheets[0].name:
        return True
    names = [set(loose_name(each.name).split()) for each in sheets if each.name]
    if len(names) == len(sheets):
        return not set.intersection(*names)
    return len({each.email.casefold() for each in sheets} - {""}) > 1

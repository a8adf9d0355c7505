"""Whose sheet is whose."""

import re
from collections.abc import Iterable, Mapping

from grader.marking.policy import SAY_WHO
from grader.questions.typed import visible
from grader.records import Person, Sheet


def _loose(text: str) -> str:
    """Without case, or the leading zeros that a spreadsheet drops."""
    text = visible(text).casefold()
    return (text.lstrip("0") or text) if text.isdigit() else text


def _name(text: str) -> str:
    """'Lee, Sam' and 'Sam Lee' are one name."""
    return " ".join(sorted(re.findall(r"\w+", visible(text).casefold())))


def _as_canvas_files_it(name: str) -> str:
    """A bulk download has 'leesam' for both 'Lee, Sam' and 'Sam Lee'."""
    words = name.casefold().split()
    return re.sub(r"\W", "", "".join(words if "," in name else words[-1:] + words[:-1]))


class Roster:
    def __init__(self, people: Iterable[Person]) -> None:
        self.people = {person.student: person for person in people}
        self._index: dict[tuple[str, str], set[str]] = {}
        for person in self.people.values():
            ids = (person.student, person.email, *person.aliases)
            entries = [
                ("canvas", person.canvas_id),
                ("name", _name(person.name)),
                ("name", _as_canvas_files_it(person.name)),
            ]
            for entry in (*entries, *(("id", _loose(each)) for each in ids)):
                if entry[1]:
                    self._index.setdefault(entry, set()).add(person.student)

    def _named(self, kind: str, text: str) -> list[Person]:
        return [self.people[each] for each in sorted(self._index.get((kind, text), ()))]

    def find(self, sheet: Sheet) -> tuple[list[Person], bool]:
        """Everyone whom the sheet could be from, and whether only a name says so."""
        if found := self._named("canvas", sheet.canvas_id):
            return found, False
        by_id = (
            [self.people[sheet.student]] if sheet.student in self.people else self._named("id", _loose(sheet.student))
        )
        by_email = self._named("id", _loose(sheet.email)) if sheet.email else []
        by_name = self._named("name", _name(sheet.name or sheet.student)) if sheet.name or not by_id else []
        if not by_id:
            return by_email or by_name, not by_email
        # A mistyped id can be a classmate's. Then the email, or the name, points elsewhere.
        others = by_email or by_name
        agreed = [person for person in by_id if person in others]
        return (agreed or by_id + others) if others else by_id, False

    def confirms(self, sheet: Sheet, person: Person) -> bool:
        """Whether more than the id says that the sheet is this person's."""
        clues = (("canvas", sheet.canvas_id), ("id", _loose(sheet.email)), ("name", _name(sheet.name)))
        return any(person in self._named(*clue) for clue in clues) or sheet.name == person.student

    def student(self, text: str) -> str:
        """The roster's id for one that staff or an LMS wrote."""
        found = self.find(Sheet(text, {}))[0] or self._named("canvas", text)
        return found[0].student if len(found) == 1 else text


def _label(sheet: Sheet) -> str:
    """Tells a sheet from others that give the same id."""
    detail = sheet.email or (sheet.name if sheet.name != sheet.student else "") or sheet.submitted
    return f"{sheet.student} ({detail or sheet.source.rpartition(', ')[2]})"


def _may_be_several_people(sheets: list[Sheet]) -> bool:
    """Whether sheets that give one id may not be from one person."""
    if sheets[0].student == sheets[0].name:
        return True
    names = [set(_name(each.name).split()) for each in sheets if each.name]
    if len(names) == len(sheets):
        return not set.intersection(*names)
    return len({each.email.casefold() for each in sheets} - {""}) > 1


def identify(
    sheets: list[Sheet], roster: Roster | None, ids: Mapping[str, str]
) -> tuple[dict[str, list[Sheet]], dict[str, str]]:
    """Each student's sheets, and a reason for each student whose identity is in doubt."""
    given: dict[str, list[Sheet]] = {}
    for sheet in sheets:
        given.setdefault(sheet.student, []).append(sheet)
    if roster is None and not ids and all(len(own) == 1 for own in given.values()):
        return given, {}
    by_student: dict[str, list[Sheet]] = {}
    doubts: dict[str, str] = {}
    claims: dict[Person, list[Sheet]] = {}

    def file(sheet: Sheet, person: Person) -> None:
        name, email, canvas_id = (
            person.name or sheet.name,
            person.email or sheet.email,
            person.canvas_id or sheet.canvas_id,
        )
        own = sheet._replace(student=person.student, name=name, email=email, canvas_id=canvas_id)
        if sheet.student != person.student and _loose(sheet.student) == _loose(person.student):
            own = own._replace(typed_id=sheet.student)
        by_student.setdefault(person.student, []).append(own)

    def doubt(sheet: Sheet, reason: str, apart: bool) -> None:
        student = _label(sheet) if apart else sheet.student
        by_student.setdefault(student, []).append(sheet._replace(student=student))
        doubts[student] = f"{reason}; {SAY_WHO}"

    shared = {student for student, own in given.items() if len(own) > 1 and _may_be_several_people(own)}
    for sheet in sheets:
        student, several = sheet.student, sheet.student in shared
        # Where one id may stand for several people, staff must name each sheet by its label.
        if decided := ids and (ids.get(_label(sheet)) or (not several and ids.get(student))):
            sheet, several = sheet._replace(student=decided, name="", email="", canvas_id=""), False
        found, by_name = roster.find(sheet) if roster else ([Person(sheet.student)], False)
        if len(found) != 1:
            reason = f"could be {' or '.join(each.student for each in found)}" if found else "not on the roster"
            doubt(sheet, reason, several or any(each.student == student for each in found))
        elif several and not (roster and roster.confirms(sheet, found[0])):
            doubt(sheet, f"may not be the only person who gave the id '{student}'", True)
        elif by_name:
            claims.setdefault(found[0], []).append(sheet)
        else:
            file(sheet, found[0])
    for person, named in claims.items():
        contested = person.student in by_student or len({_name(sheet.student) for sheet in named}) > 1
        for sheet in named:
            if contested:
                doubt(sheet, f"has only its name in common with {person.student}, who has another sheet", False)
            else:
                file(sheet, person)
    return by_student, doubts

"""Whose sheet is whose."""

import re
from collections.abc import Iterable, Mapping

from grader.questions.typed import visible
from grader.records import Person, Sheet


def _loose(text: str) -> str:
    """Without case, or the leading zeros that a spreadsheet drops."""
    text = visible(text).casefold()
    return (text.lstrip("0") or text) if text.isdigit() else text


def _name(text: str) -> str:
    """'Lee, Sam' and 'Sam Lee' are one name."""
    return " ".join(sorted(re.findall(r"\w+", visible(text).casefold())))


class Roster:
    def __init__(self, people: Iterable[Person]) -> None:
        self.people = {person.student: person for person in people}
        self._index: dict[tuple[str, str], set[str]] = {}
        for person in self.people.values():
            ids = (person.student, person.email, *person.aliases)
            entries = [("canvas", person.canvas_id), ("name", _name(person.name))]
            for entry in (*entries, *(("id", _loose(each)) for each in ids)):
                if entry[1]:
                    self._index.setdefault(entry, set()).add(person.student)

    def find(self, sheet: Sheet) -> tuple[list[Person], bool]:
        """Everyone whom the sheet could be from, and whether only a name says so."""
        if found := self._index.get(("canvas", sheet.canvas_id)):
            return [self.people[each] for each in sorted(found)], False
        if sheet.student in self.people:
            return [self.people[sheet.student]], False
        clues = [("id", _loose(sheet.student)), ("id", _loose(sheet.email))]
        for kind, text in (*clues, ("name", _name(sheet.name or sheet.student))):
            if found := self._index.get((kind, text)):
                return [self.people[each] for each in sorted(found)], kind == "name"
        return [], False

    def student(self, text: str) -> str:
        """The roster's id for one that staff wrote."""
        found, _ = self.find(Sheet(text, {}))
        return found[0].student if len(found) == 1 else text


def identify(
    sheets: Iterable[Sheet], roster: Roster | None, ids: Mapping[str, str]
) -> tuple[dict[str, list[Sheet]], dict[str, str]]:
    """Each student's sheets, and a reason for each student whose identity is in doubt."""
    by_student: dict[str, list[Sheet]] = {}
    doubts: dict[str, str] = {}
    claims: dict[Person, list[Sheet]] = {}

    def file(sheet: Sheet, person: Person) -> None:
        by_student.setdefault(person.student, []).append(
            sheet._replace(
                student=person.student,
                name=person.name or sheet.name,
                email=person.email or sheet.email,
                canvas_id=person.canvas_id or sheet.canvas_id,
            )
        )

    def doubt(sheet: Sheet, reason: str) -> None:
        by_student.setdefault(sheet.student, []).append(sheet)
        doubts[sheet.student] = f"{reason}; say who it is under 'ids:'"

    for sheet in sheets:
        if sheet.student in ids:
            sheet = sheet._replace(student=ids[sheet.student], name="", email="", canvas_id="")
        if roster is None:
            by_student.setdefault(sheet.student, []).append(sheet)
            continue
        found, by_name = roster.find(sheet)
        if len(found) != 1:
            doubt(sheet, f"could be {' or '.join(p.student for p in found)}" if found else "not on the roster")
        elif by_name:
            claims.setdefault(found[0], []).append(sheet)
        else:
            file(sheet, found[0])
    for person, named in claims.items():
        contested = person.student in by_student or len({sheet.student for sheet in named}) > 1
        for sheet in named:
            if contested:
                doubt(sheet, f"has only its name in common with {person.student}, who has another sheet")
            else:
                file(sheet, person)
    return by_student, doubts

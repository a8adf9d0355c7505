"""The people of a course, and finding one of them by an id, an email address or a name."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from grader.records import Person, Sheet
from grader.submissions.people import loose_id, loose_name


def _as_canvas_files_it(name: str) -> str:
    """A bulk download has 'leesam' for both 'Lee, Sam' and 'Sam Lee'."""
    words = name.casefold().split()
    if "," not in name:
        words = words[-1:] + words[:-1]
    return re.sub(r"\W", "", "".join(words))


class Match(NamedTuple):
    #: Everyone whom a sheet could be from.
    people: list[Person]
    by_name_alone: bool = False


class Roster:
    def __init__(self, people: Iterable[Person]) -> None:
        self.people = {person.student: person for person in people}
        self._by_id: dict[str, list[Person]] = {}
        self._by_name: dict[str, list[Person]] = {}
        self._by_canvas_id: dict[str, list[Person]] = {}
        for person in sorted(self.people.values()):
            _index(self._by_id, person, map(loose_id, (person.student, person.email, *person.aliases)))
            _index(self._by_name, person, (loose_name(person.name), _as_canvas_files_it(person.name)))
            _index(self._by_canvas_id, person, [person.canvas_id])

    def with_id(self, text: str) -> list[Person]:
        """Those whose id, alias or email address this is, however loosely it is spelt."""
        return self._by_id.get(loose_id(text), [])

    def with_canvas_id(self, text: str) -> list[Person]:
        return self._by_canvas_id.get(text, [])

    def with_name(self, text: str) -> list[Person]:
        return self._by_name.get(loose_name(text), [])

    def find(self, sheet: Sheet) -> Match:
        if found := self.with_canvas_id(sheet.canvas_id):
            return Match(found)
        by_id = [self.people[sheet.student]] if sheet.student in self.people else self.with_id(sheet.student)
        by_email = self.with_id(sheet.email)
        if not by_id:
            return Match(by_email) if by_email else Match(self.with_name(sheet.name or sheet.student), True)
        # A mistyped id can be a classmate's. Then the email, or the name, points elsewhere.
        others = by_email or self.with_name(sheet.name)
        agreed = [person for person in by_id if person in others]
        return Match(agreed or by_id + others)

    def confirms(self, sheet: Sheet, person: Person) -> bool:
        """Whether more than the id says that the sheet is this person's."""
        named = [*self.with_canvas_id(sheet.canvas_id), *self.with_id(sheet.email), *self.with_name(sheet.name)]
        return person in named or sheet.name == person.student

    def student(self, text: str) -> str:
        """The roster's id for one that staff or an LMS wrote."""
        return self.listed(text) or text

    def listed(self, text: str) -> str:
        """The id of the one person whom a text names. Empty if there is none."""
        if text in self.people:
            return text
        found = self.with_id(text) or self.with_name(text) or self.with_canvas_id(text)
        return found[0].student if len(found) == 1 else ""


def _index(index: dict[str, list[Person]], person: Person, spellings: Iterable[str]) -> None:
    for spelling in set(spellings) - {""}:
        index.setdefault(spelling, []).append(person)

"""The columns that say who a row is from, in a table of answers or a roster."""

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from grader.errors import GraderError
from grader.files import shown
from grader.questions.typed import visible
from grader.records import Person
from grader.submissions.grid import Grid, read_grids

#: For each role, the headers that mean it, best first.
ROLES = {
    "student": "student studentid studentnumber studentno sisuserid sisid idnumber userid",
    "login": "username sisloginid login loginid user",
    "email": "email emailaddress studentemail mail",
    "id": "id",
    "name": "name fullname studentname yourname",
    "first": "firstname givenname",
    "last": "lastname surname familyname",
    "submitted": "submitted submittedat timestamp completiontime completed submissiontime submittedon date time",
    "state": "status state",
    "variant": "variant variantdealt",
    "receipt": "receipt receiptnumber",
}
_ROLE_OF = {header: role for role, headers in ROLES.items() for header in headers.split()}
#: Rows of an LMS export that are not students.
_NOT_PEOPLE = {
    "pointspossible",
    "manualposting",
    "muted",
    "overallaverage",
    "groupaverage",
    "studenttest",
    "total",
    "average",
}
#: A form asks for these in words of its own.
_ASKED = {
    "student": r"\b(student|matriculation) ?(id|number)\b",
    "email": r"\be-?mail\b",
    "name": r"\b(your|full) name\b",
}
EMAIL = re.compile(r"[^@\s]{1,64}@[\w-]+\.[\w.-]+")
TIME = re.compile(r"(\d{1,4}[./-]\d\d?[./-]\d{2,4}|\d\d?\.? \w+\.? \d{4})[ ,T]+\d\d?:\d\d.{0,25}")
#: Columns that forms and LMSs add beside each answer.
COMPANION = re.compile(r"(?is).*\[(score|feedback)\]\s*|\s*(points|feedback) - .*|\s*(question|right answer) \d+\s*")
CANVAS_QUESTION = re.compile(r"\s*\d{1,20}: ")
_POINTS = re.compile(r"\s*\d[\d.,]{0,20}\s*")


def simplified(header: str) -> str:
    return re.sub(r"[\W_]+", "", visible(header).casefold())


def count_roles(row: list[str]) -> int:
    return sum(simplified(cell[:40]) in _ROLE_OF for cell in row[:100])


class IdentityColumns:
    def __init__(self, grid: Grid, taken: set[int], chosen: Mapping[str, int]) -> None:
        """`taken` are the columns that hold answers, and `chosen` those that the user named for a role."""
        self._grid = grid
        self._free = [i for i, text in enumerate(grid.header) if i not in taken and not COMPANION.fullmatch(text)]
        self._headers: dict[str, int] = {}
        for index in self._free:
            self._headers.setdefault(simplified(grid.header[index]), index)
        #: The column of each role that the table has.
        self.columns: dict[str, int] = {}
        self._find_by_header()
        times = self._holding(TIME)
        self._find_by_content(times)
        self._mend_for_known_exports(times)
        self.columns |= chosen
        self._id_roles = [role for role in ("student", "login", "email", "canvas", "id") if role in self.columns]
        self.found = bool(self._id_roles or self.columns.keys() & {"name", "last"})
        self._has_only_ids = self.columns.keys() - {"submitted", "variant", "receipt"} == {"student"}

    def _find_by_header(self) -> None:
        for role, spellings in ROLES.items():
            if found := [self._headers[each] for each in spellings.split() if each in self._headers]:
                self.columns[role] = found[0]
        for role, pattern in _ASKED.items():
            asking = [index for index in self._free if re.search(pattern, self._grid.header[index][:200], re.I)]
            if len(asking) == 1:
                self.columns.setdefault(role, asking[0])

    def _holding(self, pattern: re.Pattern[str]) -> list[int]:
        """The columns in which most cells look like this."""
        rows = [row for _, row in self._grid.rows[:50]]

        def matches(index: int) -> int:
            return sum(bool(pattern.fullmatch(row[index])) for row in rows if index < len(row))

        return [index for index in self._free if 2 * matches(index) > len(rows)]

    def _find_by_content(self, times: list[int]) -> None:
        """Exports translate their headers, so go by what stands under them."""
        if "email" not in self.columns and len(emails := self._holding(EMAIL)) == 1:
            self.columns["email"] = emails[0]
        if times:
            # Of two or more, the first is when the attempt began.
            self.columns.setdefault("submitted", times[1] if len(times) > 1 else times[0])

    def _mend_for_known_exports(self, times: list[int]) -> None:
        columns, headers, header = self.columns, self._headers, self._grid.header
        if times[:2] == [1, 2] and columns.get("id") == 0:
            del columns["id"]  # Microsoft Forms numbers its rows.
        elif "section" in headers and "id" in columns:
            columns["canvas"] = columns.pop("id")
            if "student" in headers:  # A Canvas gradebook, where that is the name.
                columns["name"] = columns.pop("student")
                if "sisuserid" in headers:
                    columns["student"] = headers["sisuserid"]
        elif is_canvas_quiz(header) and not any(map(CANVAS_QUESTION.match, header[:7])):
            # Its headers may be translated. An anonymous report has fewer of them, and no name or id.
            columns.pop("id", None)
            columns |= {"name": 0, "canvas": 1, "student": 2}

    def person(self, row: list[str]) -> Person | None:
        """None for a row that is not a student's, such as a row of averages. An id may come back empty."""
        if self._has_only_ids:
            student = visible(row[self.columns["student"]])
            return None if student.casefold() in _NOT_PEOPLE else Person(student)
        cells = {role: row[index].strip() for role, index in self.columns.items()}
        if cells.get("email", "").casefold() == "anonymous":
            cells["email"] = ""
        name = cells.get("name") or f"{cells.get('first', '')} {cells.get('last', '')}".strip()
        ids = [each for role in self._id_roles if (each := visible(cells[role]))]
        student = ids[0] if ids else name
        if simplified(name or student) in _NOT_PEOPLE:
            return None
        email = cells.get("email") or next((each for each in ids if "@" in each), "")
        return Person(student, name, email, cells.get("canvas", ""), aliases=tuple(ids[1:]))


def is_canvas_quiz(header: list[str]) -> bool:
    """A form may number its questions too, but only Canvas heads the next column with the points."""
    return any(CANVAS_QUESTION.match(text) and _POINTS.fullmatch(after) for text, after in pairwise(header))


def read_roster(path: str | Path, encoding: str | None = None) -> list[Person]:
    """A table with a row for each student. A Canvas gradebook or a Moodle participants list will do."""
    name = shown(Path(path))
    try:
        grid = read_grids(name, Path(path).read_bytes(), count_roles, encoding)[0]
    except OSError as error:
        raise GraderError(f"Cannot read the roster: {error.strerror}.", name) from None
    identity = IdentityColumns(grid, set(), {})
    if not identity.found:
        raise GraderError("The roster needs a column headed 'student', 'email' or 'name'.", name)
    people: dict[str, Person] = {}
    for number, row in grid.rows:
        person = identity.person(row + [""] * len(grid.header))
        if not person or not person.student:
            continue
        namesake = person.student == person.name and person.student in people
        if people.setdefault(person.student, person) != person or namesake:
            message = f"'{person.student}' stands for two people. Give each an id of their own."
            raise GraderError(message, f"{name}, row {number}")
    if not people:
        raise GraderError("The roster lists nobody.", name)
    return list(people.values())


def loose_id(text: str) -> str:
    """Without case, or the leading zeros that a spreadsheet drops."""
    text = visible(text).casefold()
    return (text.lstrip("0") or text) if text.isdigit() else text


def loose_name(text: str) -> str:
    """'Lee, Sam' and 'Sam Lee' are one name."""
    return " ".join(sorted(re.findall(r"\w+", visible(text).casefold())))

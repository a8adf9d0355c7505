"""Whose a notebook is, where no LMS says: by its folder, by its name, or by the sheet beside it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath

from grader.records import Sheet
from grader.submissions.people import loose_id, loose_name
from grader.submissions.sources import SubmittedFile

#: A folder that holds more pieces of work than this is not one student's.
_MOST_FROM_ONE_STUDENT = 3
_GENERIC_WORD = (
    r"(?:notebook|ipynb|script|code|src|submission|upload|late|class|section|solution|untitled|main|answer|sheet"
    r"|work|hw|homework|assignment|lab|week|copy|final|my)s?(?![a-z])"
)
#: Names of folders and files that are no student's name.
_NOBODY = re.compile(rf"(?i)(?:{_GENERIC_WORD}[\W_\d]*)+")
#: What is around the student's name in `hw3_ada (1)`.
_AROUND_A_NAME = re.compile(
    rf"(?i)^(?:{_GENERIC_WORD}[ _-]?\d{{0,2}}[ _.-]+)+|(?:[ _.-]+{_GENERIC_WORD}[ _-]?\d{{0,2}})*(?: ?\(\d+\))?$"
)


class Ownership:
    def __init__(
        self, bank_id: str, sheets: Sequence[Sheet], works: Iterable[SubmittedFile], on_roster: Callable[[str], str]
    ) -> None:
        """`works` are the notebooks, and the scripts that have answers. `on_roster` gives whom a text names."""
        self._bank_id, self._on_roster = bank_id, on_roster
        self._in_folder = Counter(folder for each in works for folder in PurePosixPath(each.name).parents)
        #: The students that each id, address and name on a sheet could stand for.
        self._named: dict[str, set[str]] = {}
        #: By folder, the students whose sheets lie in it, each with the name of the sheet's file.
        self._sheets_in: dict[PurePosixPath, dict[str, set[str]]] = {}
        for sheet in sheets:
            student, path = self.student(sheet), PurePosixPath(sheet.source.file)
            for spelling in filter(None, (loose_id(sheet.student), loose_id(sheet.email), _as_words(sheet.name))):
                self._named.setdefault(spelling, set()).add(student)
            self._sheets_in.setdefault(path.parent, {}).setdefault(path.stem, set()).add(student)

    def student(self, sheet: Sheet) -> str:
        """The same for all that one student handed in, however they spelt their id."""
        listed = filter(None, map(self._on_roster, filter(None, (sheet.student, sheet.email, sheet.name))))
        return next(listed, None) or loose_id(sheet.student)

    def known_owner(self, file: SubmittedFile) -> str:
        """The student on the roster or on a sheet whom it belongs to. Empty if there is none."""
        path = PurePosixPath(file.name)
        for name in (*(folder.name for folder in self._folders(file)), path.stem, self.bare_name(file)):
            spellings = (self._named.get(each, set()) for each in (loose_id(name), _as_words(name)))
            if student := self._on_roster(name) or self._on_roster(_as_words(name)) or _the_only(*spellings):
                return student
        beside = self._sheets_in.get(path.parent, {})
        # A sheet and a notebook that are both named after someone need not be one person's, though they share a folder.
        is_unnamed = _NOBODY.fullmatch(path.stem) or (self.own_folders(file) and all(map(_NOBODY.fullmatch, beside)))
        return _the_only(
            beside.get(path.stem, set()), set().union(*beside.values()) if is_unnamed and len(beside) == 1 else set()
        )

    def guessed_owner(self, file: SubmittedFile) -> str:
        """Its folder's name, or else its own. Empty if neither can be a student's."""
        path = PurePosixPath(file.name)
        folders = [each for each in self.own_folders(file) if each not in self._sheets_in]
        # A name such as hw3-07 has a number of its own after the homework's.
        is_nobodys = _NOBODY.fullmatch(path.stem) and len(re.findall(r"\d+", path.stem.partition("(")[0])) < 2
        return folders[0].name if folders else "" if is_nobodys else path.stem

    def bare_name(self, file: SubmittedFile) -> str:
        """`ada`, for `hw3_ada (1).ipynb`."""
        stem = PurePosixPath(file.name).stem[:200]
        bare = _AROUND_A_NAME.sub("", re.sub(re.escape(self._bank_id), "hw", stem, flags=re.IGNORECASE))
        # A small number is a homework's or a copy's, though some class may have it as an id.
        return stem if bare.isdigit() and len(bare) < 3 else bare or stem

    def own_folders(self, file: SubmittedFile) -> list[PurePosixPath]:
        """Those around a file that may be one student's, the outermost first."""
        return [each for each in self._folders(file) if self._in_folder[each] <= _MOST_FROM_ONE_STUDENT]

    def _folders(self, file: SubmittedFile) -> list[PurePosixPath]:
        around = reversed(PurePosixPath(file.name).parents[: file.depth])
        return [each for each in around if not _NOBODY.fullmatch(each.name) and each.name != self._bank_id]


def _the_only(*groups: set[str]) -> str:
    return next((next(iter(each)) for each in groups if len(each) == 1), "")


def _as_words(name: str) -> str:
    return loose_name(name.replace("_", " "))

"""Whose each notebook is, and what becomes of it: evidence beside their sheet, or the sheet itself."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.bank import Bank
from grader.errors import GraderError
from grader.records import Attachment, Batch, Failure, Notebook, Sheet, Source
from grader.submissions.finding import Finder
from grader.submissions.notebook import beside, by_itself, remarks_on
from grader.submissions.people import loose_id, loose_name
from grader.submissions.sources import SubmittedFile

#: A folder that holds more notebooks than this, is not one student's.
_MOST_FROM_ONE_STUDENT = 3
#: Names of folders and files that are no student's name.
_NOBODY = re.compile(
    r"(?i)(notebook|ipynb|script|code|src|submission|upload|late|class|section|solution|untitled|main|answer"
    r"|work|hw|homework|assignment|lab|week)s?[\W_\d]*"
)


class HandedIn(NamedTuple):
    file: SubmittedFile
    #: What was read from it, or why nothing could be.
    notebook: Notebook | GraderError


class Joiner:
    def __init__(self, bank: Bank, batch: Batch, on_roster: Callable[[str], str]) -> None:
        """`batch` has the sheets that were read. `on_roster` gives the id of whoever a text names, or nothing."""
        self._bank, self._batch, self._on_roster, self._finder = bank, batch, on_roster, Finder(bank)
        #: By student, the indexes of their sheets in the batch.
        self._sheets: dict[str, list[int]] = {}
        #: The students that each id, address, name, sheet's file and sheet's folder could stand for.
        self._named: dict[str, set[str]] = {}
        for index, sheet in enumerate(batch.sheets):
            student = self._student(sheet)
            self._sheets.setdefault(student, []).append(index)
            spellings = [loose_id(sheet.student), loose_id(sheet.email), _as_words(sheet.name)]
            path = PurePosixPath(sheet.source.file)
            for spelling in filter(None, (*spellings, f"file {path.with_suffix('')}", f"folder {path.parent}")):
                self._named.setdefault(spelling, set()).add(student)

    def join(self, handed_in: Sequence[HandedIn]) -> dict[PurePosixPath, str]:
        """Change the batch: add each notebook to its owner's sheets, or as a sheet of its own.

        Returns the folders that are one student's, each with the id on that student's sheet.
        """
        notebooks = (each.file for each in handed_in if each.file.name.lower().endswith(".ipynb"))
        counted = list(notebooks) or [each.file for each in handed_in]
        in_folder = Counter(folder for each in counted for folder in PurePosixPath(each.name).parents)
        by_student: dict[str, tuple[Sheet, list[HandedIn]]] = {}
        for each in handed_in:
            owner = each.file.owner or Sheet(self._owner(each.file, in_folder), {})
            by_student.setdefault(self._student(owner), (owner, []))[1].append(each)
        for student, (owner, files) in by_student.items():
            try:
                self._use(_the_one(files), owner, self._sheets.get(student, []))
            except GraderError as error:
                self._refuse(error, owner, self._sheets.get(student, []))
        return {
            folder: self._batch.sheets[self._sheets[student][0]].student if student in self._sheets else owner.student
            for student, (owner, files) in by_student.items()
            for folder in self._own_folders(files[0].file, in_folder)
        }

    def _student(self, sheet: Sheet) -> str:
        """The same for all that one student handed in, however they spelt their id."""
        listed = filter(None, map(self._on_roster, filter(None, (sheet.student, sheet.email, sheet.name))))
        return next(listed, None) or loose_id(sheet.student)

    def _own_folders(self, file: SubmittedFile, in_folder: Counter[PurePosixPath]) -> list[PurePosixPath]:
        """Those around a notebook that may be one student's, the outermost first."""
        return [
            folder
            for folder in reversed(PurePosixPath(file.name).parents[: file.depth])
            if in_folder[folder] <= _MOST_FROM_ONE_STUDENT
            if not _NOBODY.fullmatch(folder.name) and folder.name != self._bank.id
        ]

    def _owner(self, file: SubmittedFile, in_folder: Counter[PurePosixPath]) -> str:
        path, folders = PurePosixPath(file.name), self._own_folders(file, in_folder)
        names = [*(folder.name for folder in folders), path.stem]
        for name in (*names, *_parts_of(path.stem)):
            if (
                student := self._on_roster(name)
                or self._on_roster(_as_words(name))
                or self._the_only(loose_id(name), _as_words(name))
            ):
                return student
        beside_it = [f"file {path.with_suffix('')}", *(f"folder {folder}" for folder in folders)]
        if _NOBODY.fullmatch(path.stem):
            beside_it.append(f"folder {path.parent}")
        return self._the_only(*beside_it) or names[0]

    def _the_only(self, *spellings: str) -> str:
        students = (self._named.get(each, set()) for each in spellings)
        return next((next(iter(each)) for each in students if len(each) == 1), "")

    def _use(self, handed_in: tuple[str, Notebook], owner: Sheet, indexes: list[int]) -> None:
        name, notebook = handed_in
        found, sheets = self._finder(notebook), self._batch.sheets
        for index in indexes:
            sheets[index] = beside(sheets[index], notebook, found, self._bank)
        if indexes:
            self._batch.notes.extend(f"{name}: {remark}" for remark in remarks_on(notebook))
        elif found:
            sheets.append(by_itself(owner._replace(source=Source(name)), notebook, found, self._bank))
        else:
            advice = 'Under a heading such as "Question 1", write "Answer:" and the answer.'
            raise GraderError(" ".join(["No answer was found in it.", *(remarks_on(notebook) or [advice])]), name)

    def _refuse(self, error: GraderError, owner: Sheet, indexes: list[int]) -> None:
        """The sheet beside it is graded all the same."""
        if not indexes:
            self._batch.failures.append(Failure(error.where, error.message, owner.student))
            return
        self._batch.notes.append(f"{error} The student's sheet was graded without it.")
        remark = f"{PurePosixPath(error.where).name} was not used. {error.message}"
        for index in indexes:
            self._batch.sheets[index] = self._batch.sheets[index]._replace(attachment=Attachment(None, {}, (remark,)))


def _the_one(files: list[HandedIn]) -> tuple[str, Notebook]:
    """A student's notebook, with its path. A script beside a notebook is taken for a helper, and a copy for nothing."""
    files = [each for each in files if each.file.name.lower().endswith(".ipynb")] or files
    distinct = {each.notebook: each.file.name for each in reversed(files)}
    if len(distinct) > 1:
        names = sorted(f"{PurePosixPath(each).name:.60}" for each in distinct.values())
        raise GraderError(
            f"It is one of {len(names)} from this student ({', '.join(names[:4])}), and nothing says which counts. "
            "Keep one.",
            files[0].file.name,
        )
    if isinstance(files[0].notebook, GraderError):
        raise files[0].notebook
    return files[0].file.name, files[0].notebook


def _as_words(name: str) -> str:
    return loose_name(name.replace("_", " "))


def _parts_of(stem: str) -> Iterator[str]:
    """What may be an id in a name such as `hw3_ada (1)`: each run of its words, the longest first."""
    words = list(re.finditer(r"[^\W_]+", stem))[:12]
    for length in range(len(words) - 1, 0, -1):
        for first, last in zip(words, words[length - 1 :], strict=False):
            part = stem[first.start() : last.end()]
            # A small number is a homework's or a copy's, though some class may have it as an id.
            if len(part) > 2:
                yield part

"""What becomes of each notebook: evidence beside its owner's sheet, or the sheet itself."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.bank import Bank
from grader.errors import GraderError
from grader.records import Attachment, Batch, Failure, Found, Notebook, Sheet, Source
from grader.submissions.finding import Finder
from grader.submissions.grid import TABLES
from grader.submissions.notebook import beside, by_itself, remarks_on
from grader.submissions.ownership import Ownership
from grader.submissions.sources import SubmittedFile

_WHOSE = "Nothing says whose it is. Name it after the student, or put it in a folder that is."
_HOW_TO_STATE = 'Under a heading such as "Question 1", write "Answer:" and the answer.'


class HandedIn(NamedTuple):
    file: SubmittedFile
    #: What was read from it, or why nothing could be.
    notebook: Notebook | GraderError
    found: Mapping[str, Found]

    @property
    def is_work(self) -> bool:
        """A script without answers may be no more than a helper."""
        return bool(self.found) or self.file.name.lower().endswith(".ipynb")


class Joiner:
    def __init__(
        self,
        bank: Bank,
        batch: Batch,
        notebooks: Sequence[tuple[SubmittedFile, Notebook | GraderError]],
        on_roster: Callable[[str], str],
    ) -> None:
        """`batch` has the sheets that were read. `on_roster` gives the id of whoever a text names, or nothing."""
        self._bank, self._batch, finder = bank, batch, Finder(bank)
        self._handed_in = [
            HandedIn(file, each, finder(each) if isinstance(each, Notebook) else {}) for file, each in notebooks
        ]
        works = [each.file for each in self._handed_in if each.is_work]
        self._ownership = Ownership(bank.id, batch.sheets, works, on_roster)
        #: By student, the indexes of their sheets in the batch.
        self._sheets: dict[str, list[int]] = {}
        for index, sheet in enumerate(batch.sheets):
            self._sheets.setdefault(self._ownership.student(sheet), []).append(index)
        #: The notebooks that were used, by the folders that are their owners'.
        self._used_in: dict[PurePosixPath, Notebook] = {}

    def join(self) -> None:
        """Change the batch: add each notebook to its owner's sheets, or as a sheet of its own."""
        by_student: dict[str, tuple[Sheet, list[HandedIn]]] = {}
        for each in self._handed_in:
            if owner := each.file.owner or self._owner(each):
                by_student.setdefault(self._ownership.student(owner), (owner, []))[1].append(each)
            else:
                self._batch.failures.append(Failure(each.file.name, _WHOSE))
        for student, (owner, files) in by_student.items():
            try:
                self._use(_the_one(files), owner, self._sheets.get(student, []))
            except GraderError as error:
                self._refuse(error, owner, self._sheets.get(student, []))

    def is_a_notebooks_own(self, name: str) -> bool:
        """Whether a file that could not be read lies in a student's folder, and is no table of answers gone wrong."""
        path = PurePosixPath(name)
        notebook = next(filter(None, map(self._used_in.get, path.parents)), None)
        if notebook is None or not name.lower().endswith((*TABLES, ".txt")):
            return notebook is not None
        return any(path.name in cell.source for cell in notebook.cells)

    def _owner(self, handed_in: HandedIn) -> Sheet | None:
        file, ownership = handed_in.file, self._ownership
        if student := ownership.known_owner(file):
            return Sheet(student, {})
        if student := ownership.guessed_owner(file) if handed_in.is_work or ownership.own_folders(file) else "":
            # If the name within `hw3_ada` deals a variant that fits better, the sheet is held.
            bare = ownership.bare_name(file)
            return Sheet(student, {}, typed_id=bare if bare != student == PurePosixPath(file.name).stem else "")
        is_all_there_is = len(self._handed_in) == 1 and not self._batch.sheets
        return Sheet(PurePosixPath(file.name).stem, {}) if is_all_there_is else None

    def _use(self, handed_in: HandedIn, owner: Sheet, indexes: list[int]) -> None:
        (file, notebook, found), sheets = handed_in, self._batch.sheets
        if isinstance(notebook, GraderError):
            raise notebook
        self._used_in |= dict.fromkeys(self._ownership.own_folders(file), notebook)
        for index in indexes:
            sheets[index] = beside(sheets[index], notebook, found, self._bank)
        if indexes:
            self._batch.notes.extend(f"{file.name}: {remark}" for remark in remarks_on(notebook))
        elif found:
            sheets.append(by_itself(owner._replace(source=Source(file.name)), notebook, found, self._bank))
        else:
            raise GraderError(
                " ".join(["No answer was found in it.", *(remarks_on(notebook) or [_HOW_TO_STATE])]), file.name
            )

    def _refuse(self, error: GraderError, owner: Sheet, indexes: list[int]) -> None:
        """The sheet beside it is graded all the same."""
        if not indexes:
            self._batch.failures.append(Failure(error.where, error.message, owner.student))
            return
        self._batch.notes.append(f"{error} The student's sheet was graded without it.")
        remark = f"{PurePosixPath(error.where).name} was not used. {error.message}"
        for index in indexes:
            self._batch.sheets[index] = self._batch.sheets[index]._replace(attachment=Attachment(None, {}, (remark,)))


def _the_one(files: list[HandedIn]) -> HandedIn:
    """Of one student's files. A helper counts for nothing, and nor does a copy or a script exported from a notebook."""
    notebooks = {PurePosixPath(each.file.name).stem for each in files if each.file.name.lower().endswith(".ipynb")}
    works = [each for each in files if each.is_work and not _is_an_export(each, notebooks)] or files
    distinct = {each.notebook: each for each in reversed(works)}
    if len(distinct) > 1:
        names = sorted(f"{PurePosixPath(each.file.name).name:.60}" for each in distinct.values())
        message = (
            f"It is one of {len(names)} from this student ({', '.join(names[:4])}), and nothing says which counts."
        )
        raise GraderError(f"{message} Keep one.", works[0].file.name)
    return works[0]


def _is_an_export(handed_in: HandedIn, notebooks: set[str]) -> bool:
    path = PurePosixPath(handed_in.file.name)
    return path.suffix.lower() == ".py" and path.stem in notebooks

"""Files to sheets."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path

from grader.bank import Bank
from grader.errors import GraderError
from grader.files import decode
from grader.records import Batch, Failure, Notebook, Sheet
from grader.submissions.columns import ColumnMatcher
from grader.submissions.grid import TABLES, read_grids
from grader.submissions.limits import MAX_NOTEBOOK_BYTES, MAX_SHEET_BYTES, MAX_TABLE_BYTES, ZIP_ERRORS, check_size
from grader.submissions.people import read_roster
from grader.submissions.sheets import parse_sheet, to_sheet
from grader.submissions.sources import SubmittedFile, find_files
from grader.submissions.tables import read_table

__all__ = ["SubmissionReader", "read_roster"]

SHEETS = (".yaml", ".yml", ".json")
#: Such a failure is of a student's answers, whatever lies beside them.
_IN_A_SHEET_OR_A_ROW = re.compile(r"(?i)\.(ya?ml|json)(:\d+)?$|, row \d+$")
NOTEBOOKS = (".ipynb", ".py")


class SubmissionReader:
    def __init__(
        self,
        bank: Bank,
        *,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        day_first: bool | None = None,
        on_roster: Callable[[str], str] = lambda _: "",
    ) -> None:
        """`on_roster` gives the id of the student whom a text names, or nothing. By it, notebooks find their owners."""
        self._on_roster = on_roster
        self._bank, self._encoding, self._columns, self._day_first = bank, encoding, columns or {}, day_first

    @cached_property
    def _matcher(self) -> ColumnMatcher:
        return ColumnMatcher(self._bank, self._columns)

    def read(self, paths: Iterable[str | Path], owner: Sheet | None = None) -> Batch:
        """Every sheet in these files, folders and zips. A bad file is listed and never stops the rest.

        `owner` says whose they all are, where that is known for certain.
        """
        batch = Batch([], [], [])
        attachments: list[Failure] = []
        notebooks: list[tuple[SubmittedFile, Notebook | GraderError]] = []
        # For each student whom an LMS names: who it says they are, beside each sheet in their files.
        owned: dict[str, list[tuple[Sheet, Sheet]]] = {}
        for path in dict.fromkeys(Path(each).absolute() for each in paths):
            for source in find_files(path):
                if isinstance(source, Failure):
                    batch.failures.append(source)
                    continue
                source = source._replace(owner=owner or source.owner)
                if source.name.lower().endswith(NOTEBOOKS):
                    notebooks.append((source, self._notebook(source)))
                    continue
                try:
                    found = self._read(source)
                except GraderError as error:
                    failure = Failure(error.where, error.message, source.owner.student if source.owner else "")
                    is_attachment = source.owner and not source.name.lower().endswith(SHEETS)
                    if is_attachment:
                        attachments.append(failure)
                    else:
                        batch.failures.append(failure)
                    continue
                if source.owner:
                    owned.setdefault(source.owner.student, []).extend((source.owner, each) for each in found.sheets)
                    batch.failures.extend(each._replace(student=source.owner.student) for each in found.failures)
                else:
                    _extend(batch, found)
        for student, pairs in owned.items():
            if len({sheet.student for _, sheet in pairs} - {student}) > 1:
                reason = f"By its name an LMS took it from {student}, but the sheets name several students. Rename it."
                batch.failures.extend(Failure(str(sheet.source), reason, student) for _, sheet in pairs)
            else:
                batch.sheets.extend(_owned(sheet, lms) for lms, sheet in pairs)
        if notebooks:
            self._join(notebooks, batch)
        # A report or a data file beside a student's sheet is no fault. Alone, it is their whole submission.
        answered = {sheet.student for sheet in batch.sheets} if attachments else set()
        batch.failures.extend(each for each in attachments if each.student not in answered)
        if ignored := sum(each.student in answered for each in attachments):
            batch.notes.append(f"{ignored} file(s) that students attached beside their answers were not read.")
        return batch

    def _join(self, notebooks: list[tuple[SubmittedFile, Notebook | GraderError]], batch: Batch) -> None:
        from grader.submissions.joining import Joiner

        joiner = Joiner(self._bank, batch, notebooks, self._on_roster)
        others = [each for each in batch.failures if not _IN_A_SHEET_OR_A_ROW.search(each.source)]
        joiner.join()
        # The data that a notebook reads, and the pictures that it writes, often lie in the student's folder with it.
        if own := {each for each in others if joiner.is_a_notebooks_own(each.source)}:
            batch.failures[:] = [each for each in batch.failures if each not in own]
            batch.notes.append(f"{len(own)} file(s) that lie beside students' notebooks were not read.")

    def _notebook(self, source: SubmittedFile) -> Notebook | GraderError:
        from grader.submissions.notebook import read_notebook

        try:
            check_size(source.name, source.size, MAX_NOTEBOOK_BYTES)
            return read_notebook(source.name, _content(source))
        except GraderError as error:
            # Its traceback would keep the file's content in memory.
            return GraderError(error.message, error.where)

    def _read(self, source: SubmittedFile) -> Batch:
        name, owner = source.name, source.owner
        if not name.lower().endswith((*SHEETS, *TABLES, ".txt")):
            raise GraderError(
                "Answers are read from YAML, JSON, CSV, TSV, spreadsheets, notebooks and scripts only.", name
            )
        is_sheet = name.lower().endswith(SHEETS)
        check_size(name, source.size, MAX_SHEET_BYTES if is_sheet or owner else MAX_TABLE_BYTES)
        content = _content(source)
        student = owner.student if owner else ""
        if name.lower().endswith(".txt") and source.size <= MAX_SHEET_BYTES:
            is_sheet = bool(re.search(r'(?i)\banswers"?\s*:', decode(content, self._encoding)))
        if is_sheet:
            data = parse_sheet(name, decode(content, self._encoding))
            return Batch([to_sheet(name, data, self._bank, student)], [], [])
        found = Batch([], [], [])
        for grid in read_grids(name, content, self._matcher.fit, self._encoding):
            _extend(found, read_table(grid, self._bank, self._matcher, self._day_first, student))
        return found


def _content(source: SubmittedFile) -> bytes:
    try:
        return source.read()
    except ZIP_ERRORS as error:
        raise GraderError(f"It cannot be opened: {getattr(error, 'strerror', None) or error}.", source.name) from None


def _extend(batch: Batch, more: Batch) -> None:
    batch.sheets.extend(more.sheets)
    batch.failures.extend(more.failures)
    batch.notes.extend(more.notes)


def _owned(sheet: Sheet, owner: Sheet) -> Sheet:
    """The LMS knows who handed a file in. What the file says about that is not trusted."""
    return owner._replace(
        answers=sheet.answers, source=sheet.source, decimal_comma=sheet.decimal_comma, variant=sheet.variant
    )

"""CSV, TSV and spreadsheet files as rows of text."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from grader.errors import GraderError
from grader.files import decode, without_fence
from grader.submissions.limits import MAX_CELLS, MAX_TABLE_BYTES, ZIP_ERRORS, check_unpacked_size

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".tab", *WORKBOOKS)
#: A title, notes and empty rows may stand above the header.
ROWS_ABOVE_HEADER = 30
#: How a spreadsheet is told that a cell is text: ="007", or an apostrophe before a formula's first sign.
_KEPT_AS_TEXT = re.compile(r"""^(?:="(.*)"$|'(?=[=+\-@\t\r']))""")


class Grid(NamedTuple):
    name: str
    header: list[str]
    #: Each with its number, as a spreadsheet would show it.
    rows: list[tuple[int, list[str]]]
    semicolons: bool = False


def read_grids(name: str, content: bytes, fit: Callable[[list[str]], int], encoding: str | None) -> list[Grid]:
    """The file's tables. `fit` counts the cells of a row that it knows as headers."""
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        grids = [_grid(f"{name} [{tab}]", rows, fit) for tab, rows in _tabs(name, content)]
        best = max((fit(grid.header) for grid in grids), default=0)
        return [grid for grid in grids if fit(grid.header) == best] or [Grid(name, [], [])]
    text = without_fence(decode(content, name, encoding))
    csv.field_size_limit(MAX_TABLE_BYTES)

    def best_header(delimiter: str) -> int:
        top = csv.reader(io.StringIO(text[:1_000_000], newline=""), delimiter=delimiter, skipinitialspace=True)
        return max(map(fit, islice(top, ROWS_ABOVE_HEADER)), default=0)

    delimiter = max(",;\t|", key=best_header)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error:
        message = "A quotation mark is not closed, or has text after it. Correct it in a text editor."
        raise GraderError(message, f"{name}, row {len(rows) + 1}") from None
    if "'" in text or '="' in text:
        rows = [[_KEPT_AS_TEXT.sub(r"\1", cell) if cell[:1] in "'=" else cell for cell in row] for row in rows]
    return [_grid(name, rows, fit)._replace(semicolons=delimiter == ";")]


def _grid(name: str, rows: list[list[str]], fit: Callable[[list[str]], int]) -> Grid:
    top = max(range(min(len(rows), ROWS_ABOVE_HEADER)), key=lambda index: fit(rows[index]), default=0)
    header = rows[top] if rows else []
    body = enumerate(rows[top + 1 :], top + 2)
    return Grid(name, header, [(number, row) for number, row in body if "".join(row).strip() and row != header])


def _tabs(name: str, content: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        content = _vetted(name, content) if content.startswith(b"PK") else content
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for tab in workbook.sheets_metadata:
            if tab.visible == SheetVisibleEnum.Visible:
                rows = workbook.get_sheet_by_name(tab.name, load_merged_cells=False).to_python(skip_empty_area=False)
                yield tab.name, [list(map(_text, row)) for row in rows]
    except (CalamineError, *ZIP_ERRORS) as error:
        raise GraderError(f"This workbook cannot be opened ({error}). Save it again, with no password.", name) from None


def _vetted(name: str, content: bytes) -> bytes:
    """The workbook, if it is of a size to open, with its error cells as text: the reader would give them as empty."""
    archive, copy = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    check_unpacked_size(name, archive)
    with zipfile.ZipFile(copy, "w") as vetted:
        for member in dict.fromkeys(archive.namelist()):
            part = archive.read(member)
            if "worksheets/" in member and member.endswith(".xml"):
                _check_extent(name, part)
                part = part.replace(b' t="e"', b' t="str"')
            vetted.writestr(member, part)
    return copy.getvalue()


def _check_extent(name: str, xml: bytes) -> None:
    """The reader allocates the whole rectangle, so one stray cell far out could take all memory."""
    cells = re.findall(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,9})([0-9]{1,20})"[^>/]*>', xml)
    letters = max({column for column, _ in cells}, key=lambda column: (len(column), column), default=b"")
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    if width * max((int(row) for _, row in cells), default=0) > MAX_CELLS:
        raise GraderError(f"A sheet spans more than {MAX_CELLS:,} cells. Delete the stray ones.", name)


def _text(cell: object) -> str:
    # A spreadsheet shows 15 digits, and holds the id 812 as 812.0.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)

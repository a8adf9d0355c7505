"""CSV, TSV and spreadsheet files as rows of text."""

import csv
import io
import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from grader.errors import GraderError
from grader.files import decode, without_fence
from grader.submissions.limits import MAX_CELLS, MAX_TABLE_BYTES

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".tab", *WORKBOOKS)
#: A title, notes and empty rows may stand above the header.
ROWS_ABOVE_HEADER = 30
#: How a spreadsheet is told that a cell is text: ="007", or an apostrophe before a formula's first sign.
_KEPT_AS_TEXT = re.compile(r"""^(?:="(.*)"$|'(?=[=+\-@\t\r']))""")
#: How a zip (xlsx, ods) and an old Excel file begin.
_WORKBOOK_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")

#: Counts the cells of a row that are known as headers.
HeaderFit = Callable[[list[str]], int]


class Row(NamedTuple):
    #: Counted from 1, as a spreadsheet would show it.
    number: int
    cells: list[str]


class Grid(NamedTuple):
    """One table of a file: its header, and the rows below that are not empty."""

    name: str
    header: list[str]
    rows: list[Row]
    #: The cells were separated by semicolons, as they are where a comma is the decimal mark.
    semicolons: bool = False


def read_grids(name: str, content: bytes, fit: HeaderFit, encoding: str | None) -> list[Grid]:
    """The file's tables. The header, the separator and a workbook's tabs are those that `fit` best."""
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _read_workbook(name, content, fit)
    return [_read_text(name, without_fence(decode(content, encoding)), fit)]


def _read_workbook(name: str, content: bytes, fit: HeaderFit) -> list[Grid]:
    from grader.submissions.workbook import tabs

    grids = [_grid(f"{name} [{tab}]", rows, fit) for tab, rows in tabs(name, content)]
    if not grids:
        return [Grid(name, header=[], rows=[])]
    best = max(fit(grid.header) for grid in grids)
    return [grid for grid in grids if fit(grid.header) == best]


def _read_text(name: str, text: str, fit: HeaderFit) -> Grid:
    csv.field_size_limit(MAX_TABLE_BYTES)

    def best_fit(delimiter: str) -> int:
        top = csv.reader(io.StringIO(text[:1_000_000], newline=""), delimiter=delimiter, skipinitialspace=True)
        return max(map(fit, islice(top, ROWS_ABOVE_HEADER)), default=0)

    delimiter = max(",;\t|", key=best_fit)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    try:
        # `extend` keeps the rows before a fault, which tells where it is.
        rows.extend(reader)
    except csv.Error:
        message = "A quotation mark is not closed, or has text after it. Correct it in a text editor."
        raise GraderError(message, f"{name}, row {len(rows) + 1}") from None
    # The two quick tests spare most files, and most cells, the regular expression.
    if "'" in text or '="' in text:
        rows = [[_KEPT_AS_TEXT.sub(r"\1", cell) if cell[:1] in "'=" else cell for cell in row] for row in rows]
    return _grid(name, rows, fit)._replace(semicolons=delimiter == ";")


def _grid(name: str, rows: list[list[str]], fit: HeaderFit) -> Grid:
    if not rows:
        return Grid(name, header=[], rows=[])
    header = max(rows[:ROWS_ABOVE_HEADER], key=fit)
    if len(header) * len(rows) > MAX_CELLS:
        raise GraderError(f"The table spans more than {MAX_CELLS:,} cells. Split it.", name)
    start = rows.index(header) + 1
    # Files that were joined end to end repeat their header.
    body = [
        Row(number, cells)
        for number, cells in enumerate(rows[start:], start + 1)
        if "".join(cells).strip() and cells != header
    ]
    return Grid(name, header, body)

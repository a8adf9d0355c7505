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


class Grid(NamedTuple):
    name: str
    header: list[str]
    #: Each with its number, as a spreadsheet would show it.
    rows: list[tuple[int, list[str]]]
    semicolons: bool = False


def read_grids(name: str, content: bytes, fit: Callable[[list[str]], int], encoding: str | None) -> list[Grid]:
    """The file's tables. `fit` counts the cells of a row that it knows as headers."""
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from grader.submissions.workbook import tabs

        grids = [_grid(f"{name} [{tab}]", rows, fit) for tab, rows in tabs(name, content)]
        best = max((fit(grid.header) for grid in grids), default=0)
        return [grid for grid in grids if fit(grid.header) == best] or [Grid(name, [], [])]
    text = without_fence(decode(content, encoding))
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
    if len(header) * len(rows) > MAX_CELLS:
        raise GraderError(f"The table spans more than {MAX_CELLS:,} cells. Split it.", name)
    body = enumerate(rows[top + 1 :], top + 2)
    return Grid(name, header, [(number, row) for number, row in body if "".join(row).strip() and row != header])

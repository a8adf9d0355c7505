"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"(?![-+]?[0-9]*\.?[0-9]+$)(?:[=+\-@\t\r]|'[=+\-@\t\r'])")


def cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. Our own reader takes the apostrophe off again."""
    return "'" + text if text[:1] in "=+-@\t\r'" and _FORMULA.match(text) else text


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def for_excel(table: str) -> str:
    """Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark."""
    return table if table.isascii() else "\ufeff" + table

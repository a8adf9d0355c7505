"""A table that was printed as text, by pandas or by hand."""

import re
from typing import NamedTuple

from grader.notebooks.terms import NUMBER

_NO_VALUE = ("NaN", "None", "-", "N/A", "NA")


class TableCell(NamedTuple):
    text: str
    column: str
    #: The words that name its row.
    row: str


class Table:
    """It is given an output's lines in order, and knows the header that was last among them."""

    def __init__(self) -> None:
        self._header = ""
        #: By their indexes, the names of the rows so far. pandas wraps a wide table, and repeats only the index.
        self._names: dict[str, list[str]] = {}

    def note(self, line: str) -> None:
        """For a line without numbers, which may be a header or end the table."""
        if not line.strip():
            self._header = ""
        elif any(map(str.isalpha, line)) and (len(_columns(line)) > 1 or line.startswith("  ")):
            self._header = line.removesuffix("\\")

    def cells(self, line: str) -> list[TableCell] | None:
        """The numbers in a row. None if the line is no row."""
        fields = list(re.finditer(r"[^\s|]+", line.removesuffix("\\")))
        if not self._header or ":" in line or "=" in line:
            return None
        columns = self._aligned(fields) or _columns(self._header)
        texts = [each[0] for each in fields]
        if len(texts) < len(columns) or (len(texts) > len(columns) + 1 and not _is_a_value(texts[-1])):
            return None
        # Cells go with headers from the right, since a row's name may be several words.
        names, cells = texts[: len(texts) - len(columns)], texts[len(texts) - len(columns) :]
        index = names.pop(0) if names and names[0].isdigit() and (len(cells) > 1 or len(names) > 1) else ""
        words = [each for each in cells if not _is_a_value(each)]
        names = names + words or self._names.get(index, [])
        if index:
            self._names[index] = names
        return [
            TableCell(cell, column, " ".join(names) or (f"{columns[0]} {cells[0]}" if place else ""))
            for place, (column, cell) in enumerate(zip(columns, cells, strict=True))
            if NUMBER.fullmatch(cell)
        ]

    def _aligned(self, fields: list[re.Match[str]]) -> list[str]:
        """The headers of the values that end a row, if each ends where its value does, as pandas has it."""
        word_ends = {each.end() for each in re.finditer(r"\S+", self._header)}
        columns: list[str] = []
        for before, field in zip(fields[-2::-1], fields[::-1], strict=False):
            if not _is_a_value(field[0]):
                break
            if field.end() not in word_ends:
                return []
            columns.insert(0, _columns(self._header[before.end() : field.end()])[-1])
        return columns


def _columns(header: str) -> list[str]:
    return re.split(r"\s{2,}|\s*[|\t]\s*", header.strip(" |\\"))


def _is_a_value(text: str) -> bool:
    return bool(NUMBER.fullmatch(text)) or text in _NO_VALUE

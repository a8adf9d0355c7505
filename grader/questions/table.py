"""A grid of numbers, with credit for each cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, TypeVar

from grader.errors import FieldError, Unreadable
from grader.questions.base import Cell, Clue, Outcome, Question
from grader.questions.number import as_plain, number_clue, number_outcome
from grader.questions.tolerance import Interval, Tolerance, as_decimal
from grader.questions.typed import Number, fold, read_number, visible
from grader.records import Answer, Points, Value, exact

T = TypeVar("T")
#: The typed numbers in row order, with None for a blank cell.
Cells = tuple[Number | None, ...]
#: What each cell accepts, in row order.
RightCells = list[Interval]

#: What comes along when a matrix is pasted: `cm =`, `np.array`, `dtype=int64`, and the marks of code and formulas.
_NOISE = re.compile(r"^[^\W\d][\w ]{0,60}=|(?:np\.)?(?:array|tensor|float\d+|int\d+)(?=\()|dtype=\w+|[`$]")
#: What separates cells. A comma before a digit may be a decimal mark, so it does not count at first.
_BETWEEN = re.compile(r"±|\+/?-|\\pm|,(?![0-9])|[\s\[\]();|]")
_ROW_END = re.compile(r"\]|\n")


@dataclass(kw_only=True)
class TableQuestion(Tolerance, Question[Cells, list[RightCells]]):
    type: Literal["table"]
    rows: list[str] = field(default_factory=list)
    """Row labels. Leave them out for a single row."""
    columns: list[str] = field(default_factory=list)
    """Column labels. Leave them out for a single column."""
    answer: list[list[str]] | list[str] | None = None
    """The right numbers, row by row."""

    @property
    def height(self) -> int:
        return len(self.rows) or 1

    @property
    def width(self) -> int:
        return len(self.columns) or 1

    def _headings(self) -> list[list[list[str]]]:
        """Row by row, each cell's row label and column label, of those that the table has."""
        rows, columns = self.rows or [""], self.columns or [""]
        return [[[label for label in (row, column) if label] for column in columns] for row in rows]

    def cell_names(self) -> list[list[str]]:
        """Each cell's name after the question's id, as in the header `id.row.column`."""
        return [[".".join(labels) for labels in row] for row in self._headings()]

    def cell_labels(self) -> list[str]:
        """Each cell's name for people to read, in row order."""
        return [", ".join(labels) for row in self._headings() for labels in row]

    def check(self) -> None:
        super().check()
        self.check_tolerance()
        if not self.rows and not self.columns:
            raise FieldError("type", "A table needs labels. Add 'rows:', 'columns:' or both.")
        for name, labels in (("rows", self.rows), ("columns", self.columns)):
            if len(set(labels)) < len(labels) or not all(labels):
                raise FieldError(name, f"A label under '{name}' is empty or repeated. Give each its own.")

    def literal(self) -> Value:
        return self.answer

    def plain(self, value: Value) -> Value:
        cells = [as_plain(cell.key) for cell in self.solve([value])[0]]
        return list(map(list, self._rows(cells))) if self.rows and self.columns else cells

    def read(self, answer: Answer, decimal_comma: bool = False) -> Cells:
        texts = self.cell_texts(answer)
        names = [name for row in self.cell_names() for name in row]
        cells: list[Number | None] = []
        for name, text in zip(names, texts, strict=True):
            try:
                cells.append(read_number(text, decimal_comma=decimal_comma) if visible(text) else None)
            except Unreadable as error:
                raise Unreadable(f"Cell {name}: {error}") from None
        return tuple(cells)

    def cell_texts(self, answer: Answer) -> list[str]:
        return self._split(answer, self.height, self.width)

    def _split(self, answer: Answer, height: int, width: int) -> list[str]:
        """The texts of `height` rows of `width` cells, however they were entered."""
        size = height * width
        if isinstance(answer, str):
            if cells := _cells_in_text(answer, height, width):
                return cells
        elif len(answer) == size and all(isinstance(cell, str) for cell in answer):
            return list(map(str, answer))
        elif len(answer) == 1:
            return self._split(answer[0], height, width)
        elif len(answer) == height or (height == 1 and len(answer) == width):
            # Each part of the answer is one row, or one cell of a single row.
            per_part = size // len(answer)
            parts = (self._split(part, 1, per_part) if part else [""] * per_part for part in answer)
            return [cell for part in parts for cell in part]
        shape = f"{self.height} rows of {self.width}" if self.rows and self.columns else self.height * self.width
        raise Unreadable(f"It should be {shape} numbers.")

    def _rows(self, cells: Sequence[T]) -> tuple[tuple[T, ...], ...]:
        return tuple(tuple(cells[start : start + self.width]) for start in range(0, len(cells), self.width))

    def _line(self, cells: Sequence[str]) -> str:
        return "; ".join(", ".join(row) for row in self._rows(cells))

    def show(self, reading: Cells) -> str:
        return self._line([str(cell) if cell else "(blank)" for cell in reading])

    def _flat(self, value: Value) -> list[Value] | None:
        """A computed value's cells in row order, if it has this table's shape."""
        rows = _in_order(value, self.rows or self.columns)
        has_both_labels = bool(self.rows and self.columns)
        if has_both_labels and len(rows) == self.height:
            nested = [_in_order(row, self.columns) for row in rows]
            if any(len(row) != self.width for row in nested):
                return None
        elif has_both_labels and any(isinstance(row, list | dict) for row in rows):
            # The wrong number of rows. Only a flat list of all the cells may have another length.
            return None
        else:
            nested = [_in_order(row, self.rows or self.columns) for row in rows]
        cells = [cell for row in nested for cell in row]
        return cells if len(cells) == self.height * self.width else None

    def solve(self, values: Sequence[Value]) -> list[RightCells]:
        grids = []
        for value in values:
            cells = self._flat(value)
            if cells is None:
                raise FieldError(
                    "value",
                    f"The table has {self.height} row(s) and {self.width} column(s), but the right answer is "
                    f"{value!r:.80}. Change the labels or the value so that they agree, in number and in order.",
                )
            grids.append(list(map(self.interval, cells)))
        return grids

    def _right_cells(self, reading: Cells, solution: list[RightCells]) -> list[bool]:
        """Whether each cell is right, in the accepted table that suits the student best."""
        verdicts = (
            [cell is not None and right.holds(cell.value) for cell, right in zip(reading, grid, strict=True)]
            for grid in solution
        )
        return max(verdicts, key=sum)

    def credit(self, reading: Cells, solution: list[RightCells]) -> Points:
        return exact(Fraction(sum(self._right_cells(reading, solution)), len(reading)))

    def cells(self, reading: Cells, solution: list[RightCells]) -> list[Cell]:
        parts = zip(self.cell_labels(), reading, self._right_cells(reading, solution), solution[0], strict=True)
        return [
            Cell(name=name, typed=str(number or ""), right=right, accepted=self.written(interval.key))
            for name, number, right, interval in parts
        ]

    def accepts(self, solution: list[RightCells]) -> str:
        lines = dict.fromkeys(self._line([self.written(cell.key) for cell in grid]) for grid in solution)
        return f"{' or '.join(lines)} ({self.rule})"

    def typed(self, value: Value) -> tuple[tuple[str, ...], ...]:
        numbers = map(as_decimal, self._flat(value) or [None] * (self.height * self.width))
        return self._rows(["" if number is None else self.written(number) for number in numbers])

    def clues(self, reading: Cells, solution: list[RightCells]) -> list[Clue | None]:
        return [
            number_clue(cell, self.resolution(cell.value), wrong=not right) if cell else None
            for cell, right in zip(reading, self._right_cells(reading, solution), strict=True)
        ]

    def outcomes(self, value: Value) -> list[Outcome]:
        return list(map(number_outcome, self._flat(value) or []))

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "rows": self.rows, "columns": self.columns, "rule": self.rule}

    def reveal(self, solution: list[RightCells]) -> dict[str, Any]:
        """`grids` holds each right table as its cells' intervals, in row order."""
        return {
            "answer": self._rows([self.written(cell.key) for cell in solution[0]]),
            "grids": [[cell.bounds() for cell in grid] for grid in solution],
        }


def _cells_in_text(answer: str, height: int, width: int) -> list[str] | None:
    """The cells of a table that was typed or pasted as one text, if it has the right shape."""
    text = _NOISE.sub("", visible(answer))
    pieces = [piece for piece in _BETWEEN.split(text) if piece]
    if len(pieces) != height * width:
        # The commas before digits were separators after all.
        pieces = [part for piece in pieces for part in piece.split(",") if part]
    typed_rows = sum(1 for line in _ROW_END.split(text) if re.search("[0-9]", line))
    rows_fit = height == 1 or width == 1 or typed_rows in (1, height)
    return pieces if len(pieces) == height * width and rows_fit else None


def _in_order(value: Value, labels: list[str]) -> list[Value]:
    """A computed value's entries, one for each label. Empty if a mapping's keys contradict the labels' order."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    entries = {_comparable(key): entry for key, entry in value.items()}
    if entries.keys() == set(map(_comparable, labels)):
        return [entries[_comparable(label)] for label in labels]

    # A label may name its key among other words, as "55 °C" names 55.
    keys_named = [entries.keys() & _words(label) for label in labels]
    each_names_one = all(len(keys) == 1 for keys in keys_named)
    if each_names_one and len(set().union(*keys_named)) == len(entries) == len(labels):
        return [entries[keys.pop()] for keys in keys_named]

    # Otherwise the mapping's own order holds, unless a label names a key that stands elsewhere in it.
    keys_are_positions = list(entries) == list(range(len(entries)))
    contradicted = any(keys and key not in keys for key, keys in zip(entries, keys_named, strict=False))
    return [] if contradicted and not keys_are_positions else list(value.values())


def _words(label: str) -> set[object]:
    """The whole label and each word in it, in the form in which they are compared with keys."""
    return {_comparable(text) for text in (label, *re.findall(r"[^\s=,:()°%]+", label))}


def _comparable(text: str) -> object:
    number = as_decimal(text)
    return fold(text) if number is None else number

"""The instructor's script or notebook, as one text that edits can be made to."""

import ast
import json
import re
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from grader.bank import Bank
from grader.errors import FieldError, GraderError
from grader.files import read_text, shown
from grader.runs.edits import apply, locate

CELL_BREAK = "# %% next cell"
#: Cell magics that only watch their cell, whose body is plain Python.
_TRANSPARENT = ("time", "capture", "prun")
_MAGIC = re.compile(r"(\s*)(?:%time\s+(.*)|(?:[\w, ]+=\s*)?[!%].*|\?.*|[\w.]+\?\??|(?:pip|ls|cd|pwd)\b.*)")


class Reference(NamedTuple):
    path: Path
    #: With the bank's own `edits:` made.
    source: str
    #: As saved, to find a line again.
    original: str
    #: For a notebook: the line on which each code cell starts, and the cell's number.
    cells: list[tuple[int, int]]
    #: Shell lines and magics that were left out.
    skipped: list[str]

    def where(self, line: int | None) -> str:
        if line is None:
            return shown(self.path)
        if self.source != self.original:
            from difflib import SequenceMatcher

            matcher = SequenceMatcher(None, self.source.split("\n"), self.original.split("\n"), autojunk=False)
            for _, start, end, old_start, old_end in matcher.get_opcodes():
                if start < line <= end:
                    line = max(1, min(old_start + line - start, old_end))
                    break
        for start, number in reversed(self.cells):
            if start <= line:
                return f"{shown(self.path)}, cell {number}, line {line - start + 1}"
        return f"{shown(self.path)}:{line}"


def load_reference(bank: Bank, path: Path) -> Reference:
    text = read_text(path, bank.where("reference"))
    reference = _notebook(path, text) if path.suffix.lower() == ".ipynb" else Reference(path, text, text, [], [])
    try:
        source = apply([reference.source], locate(bank.edits, [reference.source]))[0]
    except FieldError as error:
        raise GraderError(str(error), bank.where("edits")) from None
    reference = reference._replace(source=source)
    if reference.cells and (magic := re.search(rf"(?:\A|{CELL_BREAK}\n)\s*(%%\w+)", source)):
        raise GraderError(
            f"The cell magic {magic[1]} cannot be run outside Jupyter. Remove the cell with 'edits:' in the bank.",
            reference.where(source.count("\n", 0, magic.end()) + 1),
        )
    return reference


def _notebook(path: Path, text: str) -> Reference:
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, KeyError, TypeError):
        raise GraderError("This is not a notebook of format 4. Save it again from Jupyter.", shown(path)) from None
    lines: list[str] = []
    starts: list[tuple[int, int]] = []
    skipped: list[str] = []
    for number, (kind, source) in enumerate(cells, 1):
        if kind == "code":
            starts.append((len(lines) + 1, number))
            not_python: list[str] = []
            lines += [*_as_python(dedent(source.replace("\r\n", "\n")).split("\n"), not_python), CELL_BREAK]
            skipped += [f"cell {number}: {line.strip()}" for line in not_python]
    source = "\n".join(lines) + "\n"
    return Reference(path, source, source, starts, skipped)


def _as_python(lines: list[str], skipped: list[str]) -> list[str]:
    """A cell without IPython's own syntax, line for line.

    The parser says which lines those are, since `% 2` may also continue an expression or stand in a string.
    """
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if magic := re.match(r"\s*%%(\w+)", lines[first]):
        if magic[1] not in _TRANSPARENT:
            return lines
        lines[first] = ""
    while any(map(_MAGIC.fullmatch, lines)):
        try:
            ast.parse("\n".join(lines))
            break
        except (RecursionError, MemoryError, ValueError):
            break  # The run reports it.
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            if not (match := _MAGIC.fullmatch(lines[index])):
                break
            if not match[2]:
                skipped.append(lines[index])
            continued = lines[index].endswith("\\")
            lines[index] = match[1] + (match[2] or "pass")
            if continued and not match[2] and index + 1 < len(lines):
                lines[index + 1] = f"{match[1]}!{lines[index + 1].strip()}"
    return lines

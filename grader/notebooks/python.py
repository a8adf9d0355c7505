"""A code cell as plain Python.

IPython's own transformer turns magics into calls of a running IPython, joins lines and takes long to import. Here each
line keeps its number and its text, which errors and edits rely on.
"""

import ast
import re
from functools import lru_cache
from textwrap import dedent
from typing import NamedTuple

from grader.records import Notebook, NotebookCell
from grader.syntax import parse

#: Cell magics that only watch their cell, whose body is plain Python.
_TRANSPARENT = ("time", "capture", "prun")
_MAGIC = re.compile(r"(\s*)(?:%time\s+(.*)|(?:[\w, ]+=\s*)?[!%].*|\?.*|[\w.]+\?\??|(?:pip|ls|cd|pwd)\b.*)")
#: Each magic costs another parse of its cell, so a cell that is only read may have no more than this.
_MOST_MAGICS = 30


class Parsed(NamedTuple):
    cell: NotebookCell
    #: Empty if the cell is not Python.
    statements: list[ast.stmt]
    #: What the parser had against it.
    fault: str = ""


@lru_cache(maxsize=4)
def parsed(notebook: Notebook) -> list[Parsed]:
    """Each code cell, by itself, so that one that does not parse hides no other."""
    return [_parse_cell(cell) for cell in notebook.cells if cell.is_code]


def _parse_cell(cell: NotebookCell) -> Parsed:
    lines = as_python(dedent(cell.source).split("\n"), [], most=_MOST_MAGICS)
    source = "\n".join(lines)
    if source.lstrip().startswith("%%"):
        return Parsed(cell, [])
    try:
        return Parsed(cell, parse(source).body)
    except SyntaxError as error:
        return Parsed(cell, [], f"line {error.lineno or 1}: {error.msg}")
    except (RecursionError, MemoryError, ValueError):
        return Parsed(cell, [], "it is nested too deeply")


def as_python(lines: list[str], skipped: list[str], capture: str = "None", most: int = 10_000) -> list[str]:
    """A cell without IPython's own syntax, line for line.

    The parser says which lines those are, since `% 2` may also continue an expression or stand in a string.

    :param skipped: The lines that are left out are added to it.
    :param capture: Code for the value that `%%capture name` assigns.
    :param most: It stops after this many magics.
    """
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if magic := re.match(r"\s*%%(\w+)", lines[first]):
        if magic[1] not in _TRANSPARENT:
            return lines
        captured = re.fullmatch(r"\s*%%capture(?:\s+--[\w-]+)*\s+(\w+)(?:\s+--[\w-]+)*\s*", lines[first])
        lines[first] = f"{captured[1]} = {capture}" if captured else ""
    for _ in range(most):
        if not any(map(_MAGIC.fullmatch, lines)):
            break
        try:
            parse("\n".join(lines))
            break
        except (RecursionError, MemoryError, ValueError):
            break  # The run reports it.
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            if not (match := _MAGIC.fullmatch(lines[index])):
                break
            indent, timed_code = match.groups()
            if not timed_code:
                skipped.append(lines[index])
                if lines[index].endswith("\\") and index + 1 < len(lines):
                    lines[index + 1] = f"{indent}!{lines[index + 1].strip()}"
            lines[index] = indent + (timed_code or "pass")
    return lines

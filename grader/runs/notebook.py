"""A notebook as a script that does what Jupyter would.

IPython's own transformer turns magics into calls of a running IPython, joins lines and takes long to import. Here each
line keeps its number and its text, which errors and edits rely on.
"""

import ast
import json
import re
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from grader.errors import GraderError
from grader.files import shown
from grader.runs.syntax import HOOKS, Offsets, hook_call, parse, statement_at

CELL_BREAK = "# %% next cell"
#: Cell magics that only watch their cell, whose body is plain Python.
_TRANSPARENT = ("time", "capture", "prun")
_MAGIC = re.compile(r"(\s*)(?:%time\s+(.*)|(?:[\w, ]+=\s*)?[!%].*|\?.*|[\w.]+\?\??|(?:pip|ls|cd|pwd)\b.*)")


class Cell(NamedTuple):
    #: The line of the script on which it starts.
    first_line: int
    #: Its place among all the notebook's cells, from 1.
    number: int


class Notebook(NamedTuple):
    source: str
    cells: list[Cell]
    #: Shell lines and magics that were left out.
    skipped: list[str]


def read_notebook(path: Path, text: str) -> Notebook:
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except (ValueError, KeyError, TypeError):
        raise GraderError("This is not a notebook of format 4. Save it again from Jupyter.", shown(path)) from None
    lines: list[str] = []
    starts: list[Cell] = []
    skipped: list[str] = []
    for number, (kind, source) in enumerate(cells, 1):
        if kind == "code":
            starts.append(Cell(len(lines) + 1, number))
            not_python: list[str] = []
            lines += [*as_python(dedent(source.replace("\r\n", "\n")).split("\n"), not_python), CELL_BREAK]
            skipped += [f"cell {number}: {line.strip()}" for line in not_python]
    return Notebook("\n".join(lines) + "\n", starts, skipped)


def as_python(lines: list[str], skipped: list[str]) -> list[str]:
    """A cell without IPython's own syntax, line for line.

    The parser says which lines those are, since `% 2` may also continue an expression or stand in a string.
    """
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if magic := re.match(r"\s*%%(\w+)", lines[first]):
        if magic[1] not in _TRANSPARENT:
            return lines
        captured = re.fullmatch(r"\s*%%capture(?:\s+--[\w-]+)*\s+(\w+)(?:\s+--[\w-]+)*\s*", lines[first])
        lines[first] = f"{captured[1]} = {HOOKS}.capture()" if captured else ""
    while any(map(_MAGIC.fullmatch, lines)):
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


def act_like_jupyter(tree: ast.Module, texts: list[str]) -> None:
    """Mark where each cell ends, and keep its result in `_`. `texts` are the script, then the expressions."""
    source = texts[0]
    breaks = [number for number, line in enumerate(source.split("\n"), 1) if line == CELL_BREAK]
    read = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
    uses_results = any(re.search(r"\b_{1,3}\b", text) for text in (*read, *texts[1:]))
    span = Offsets(source)
    body: list[ast.stmt] = []
    for node, following in zip(tree.body, [*tree.body[1:], None], strict=False):
        body.append(node)
        if following and not any(node.lineno < line < following.lineno for line in breaks):
            continue
        # As in Jupyter, a semicolon keeps the last expression from being the cell's result.
        if uses_results and isinstance(node, ast.Expr) and not source[span(node)[1] :].lstrip(" ").startswith(";"):
            node.value = hook_call("cell_result", node.value)
        body.append(statement_at(f"{HOOKS}.end_of_cell()", node))
    # Each cell may start with these, but a script only once.
    tree.body = sorted(body, key=lambda node: getattr(node, "module", "") != "__future__")

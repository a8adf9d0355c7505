"""A notebook as a script that does what Jupyter would."""

import ast
import re
from textwrap import dedent
from typing import NamedTuple

from grader.notebooks.python import as_python
from grader.records import Notebook
from grader.runs.syntax import HOOKS, hook_call, statement_at
from grader.syntax import Offsets

CELL_BREAK = "# %% next cell"


class Cell(NamedTuple):
    #: The line of the script on which it starts.
    first_line: int
    #: Its place among all the notebook's cells, from 1.
    number: int


class NotebookScript(NamedTuple):
    source: str
    cells: list[Cell]
    #: Shell lines and magics that were left out.
    skipped: list[str]


def as_script(notebook: Notebook) -> NotebookScript:
    lines: list[str] = []
    starts: list[Cell] = []
    skipped: list[str] = []
    for cell in notebook.cells:
        if cell.is_code:
            starts.append(Cell(len(lines) + 1, cell.number))
            not_python: list[str] = []
            lines += [*as_python(dedent(cell.source).split("\n"), not_python, f"{HOOKS}.capture()"), CELL_BREAK]
            skipped += [f"cell {cell.number}: {line.strip()}" for line in not_python]
    return NotebookScript("\n".join(lines) + "\n", starts, skipped)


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

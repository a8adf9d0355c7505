"""The instructor's solution: its cells, the script that a run makes of them, and the way from one to the other."""

import ast
import platform
import re
from pathlib import Path

from grader.errors import GraderError
from grader.files import read_text, shown
from grader.notebooks.cells import read_cells
from grader.notebooks.outline import Place
from grader.runs.notebook import CELL_BREAK, as_script
from grader.runs.reference import Reference
from grader.syntax import parse

_FOREIGN_CELL = re.compile(rf"(?:\A|{CELL_BREAK}\n)\s*(%%\w+.*?)\s*\n(?={CELL_BREAK})", re.DOTALL)


class Solution:
    def __init__(self, path: Path) -> None:
        """Raises GraderError unless it is a Python script or notebook that parses."""
        self.path = path
        text = read_text(path)
        if path.suffix.lower() not in (".py", ".ipynb"):
            raise GraderError("A solution is a Python script (.py) or a Jupyter notebook (.ipynb).", shown(path))
        self.notebook = read_cells(shown(path), text)
        if not self.notebook.language.lower().startswith(("python", "ipython")):
            raise GraderError(f"This notebook is in {self.notebook.language}. Only Python can be run.", shown(path))
        #: The cells that only Jupyter can run, such as `%%bash`. The bank's `edits:` remove them.
        self.foreign_cells: list[str] = []
        self.reference = Reference(path, source=text, original=text, cells=[], skipped=[])
        if not self.notebook.is_script:
            script = as_script(self.notebook)
            source = _FOREIGN_CELL.sub(self._blanked, script.source)
            self.reference = Reference(path, source, original=source, cells=script.cells, skipped=script.skipped)
        self.source = self.reference.source
        try:
            self.tree = parse(self.source)
        except SyntaxError as error:
            message = f"Python {platform.python_version()} cannot read this: {error.msg}."
            raise GraderError(message, self.reference.where(error.lineno)) from None
        except (RecursionError, MemoryError, ValueError):
            raise GraderError("The code is nested too deeply, or is not text.", shown(path)) from None
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def _blanked(self, cell: re.Match[str]) -> str:
        """Its lines stay, so that later ones keep their numbers."""
        self.foreign_cells.append(cell[1])
        return cell[0].replace(cell[1], "\n" * cell[1].count("\n"))

    def place(self, line: int) -> Place:
        """Where a line of the script is in the notebook."""
        for cell in reversed(self.reference.cells):
            if cell.first_line <= line:
                return Place(cell.number, line - cell.first_line + 1)
        return Place(1, line)

    def in_words(self, place: Place) -> str:
        return f"line {place.line}" if self.notebook.is_script else f"cell {place.cell}"

    def ancestors(self, node: ast.AST) -> list[ast.AST]:
        """From the innermost."""
        found = []
        while node in self.parents:
            node = self.parents[node]
            found.append(node)
        return found

"""The instructor's script or notebook, as one text that edits can be made to."""

import re
from pathlib import Path
from typing import NamedTuple

from grader.bank import Bank
from grader.errors import FieldError, GraderError
from grader.files import read_text, shown
from grader.notebooks.cells import read_cells
from grader.runs.edits import apply, locate
from grader.runs.notebook import CELL_BREAK, Cell, as_script


class Reference(NamedTuple):
    path: Path
    #: With the bank's own `edits:` made.
    source: str
    #: As saved, to find a line again.
    original: str
    #: A notebook's code cells. A script has none.
    cells: list[Cell]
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
        for cell in reversed(self.cells):
            if cell.first_line <= line:
                return f"{shown(self.path)}, cell {cell.number}, line {line - cell.first_line + 1}"
        return f"{shown(self.path)}:{line}"


def load_reference(bank: Bank, path: Path) -> Reference:
    text = read_text(path, bank.where("reference"))
    reference = Reference(path, source=text, original=text, cells=[], skipped=[])
    if path.suffix.lower() == ".ipynb":
        notebook = as_script(read_cells(shown(path), text))
        reference = Reference(path, notebook.source, notebook.source, notebook.cells, notebook.skipped)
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

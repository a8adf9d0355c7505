"""Small helpers for Python's syntax trees."""

import ast
import threading
import warnings
from itertools import accumulate

_parsing = threading.Lock()


def parse(source: str, filename: str = "<unknown>") -> ast.Module:
    """`ast.parse`, which in some releases of Python 3.11 and 3.12 fails when two threads are in it at once."""
    # A warning about someone else's code, such as a stray backslash, would only litter the terminal.
    with _parsing, warnings.catch_warnings(action="ignore"):
        return ast.parse(source, filename)


class Offsets:
    """From the parser's lines and byte columns to places in the text."""

    def __init__(self, source: str) -> None:
        self.lines = source.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def _at(self, line: int, column: int) -> int:
        return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode(errors="ignore"))

    def __call__(self, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
        return self._at(node.lineno, node.col_offset), self._at(node.end_lineno or 1, node.end_col_offset or 0)


def assigned(node: ast.AST) -> list[str]:
    """The names that a statement binds."""
    targets: list[ast.expr] = []
    if isinstance(node, ast.Assign):
        targets = node.targets
    elif isinstance(node, ast.AugAssign | ast.For) or (isinstance(node, ast.AnnAssign) and node.value):
        targets = [node.target]
    names = (name for target in targets for name in ast.walk(target) if isinstance(name, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def called_name(call: ast.Call) -> str:
    """`fit` for both `fit(...)` and `model.fit(...)`."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))

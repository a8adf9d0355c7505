"""The expressions whose values a solution shows, each with the words and the rounding that it is shown with."""

import ast
import re
from collections.abc import Iterator
from itertools import groupby
from string import Formatter
from typing import NamedTuple

from grader.authoring.draft.rounding import Rounding, rounding_of_format
from grader.authoring.draft.solution import Solution
from grader.notebooks.shown import Display, displays
from grader.syntax import Offsets, assigned, called_name, names_in, parse

_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?([-+ #0-9.]*[a-zA-Z])")
_ONLY_CONVERTS = ("str", "repr", "float", "Markdown", "Latex")
_PLOTTING = {"plt", "sns", "pyplot"}


class Site(NamedTuple):
    node: ast.expr
    #: Its code, on one line.
    text: str
    #: The words that are printed just before it.
    label: str
    rounding: Rounding | None
    #: The sites of one `print` share this number.
    display: int
    #: The code of the pair that it is shown in, as in `"%s %f" % (name, score)`, if `seen` can tell that from all else.
    pair: str


def all_displays(solution: Solution) -> list[Display]:
    """A script may have been a notebook, so each of its statements counts as a cell."""
    is_script = solution.notebook.is_script
    cells = groupby(solution.tree.body, lambda node: node if is_script else solution.place(node.lineno).cell)
    return [display for _, statements in cells for display in displays(list(statements))]


def find_sites(solution: Solution) -> list[Site]:
    offsets, sites = Offsets(solution.source), {}
    for number, display in enumerate(all_displays(solution)):
        for expression in display.expressions:
            for piece in _pieces(expression):
                label, rounding = _presentation(piece, solution)
                node, rounded = _bare(piece)
                if isinstance(node, ast.Constant | ast.Starred | ast.GeneratorExp) or names_in(node) & _PLOTTING:
                    continue
                if text := _text(node, solution.source[slice(*offsets(node))]):
                    rounding = rounded or rounding or _rounded_earlier(node, solution)
                    sites[node] = Site(node, text, label, rounding, number, _pair(node, solution))
    return list(sites.values())


def _pair(node: ast.expr, solution: Solution) -> str:
    parent = solution.parents[node]
    in_function = any(isinstance(each, ast.FunctionDef) for each in solution.ancestors(node))
    if in_function or not isinstance(parent, ast.Tuple) or len(parent.elts) != 2:
        return ""
    alike = [each for each in solution.parents if isinstance(each, ast.Tuple) and ast.dump(each) == ast.dump(parent)]
    return ast.unparse(parent) if len(alike) == 1 else ""


def _text(node: ast.expr, segment: str) -> str:
    """Empty if the parser misplaces the node, as Python 3.11 does in some f-strings."""
    try:
        is_in_place = ast.unparse(parse(f"({segment})")) == ast.unparse(ast.Expr(node))
    except SyntaxError:
        return ""
    if not is_in_place:
        return ""
    return ast.unparse(node) if "\n" in segment else segment


def _is_text(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _is_text(node.left) or _is_text(node.right)
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _pieces(node: ast.expr) -> Iterator[ast.expr]:
    """The values in a text that is put together with `+`, and those in a tuple."""
    if isinstance(node, ast.BinOp) and _is_text(node):
        yield from (*_pieces(node.left), *_pieces(node.right))
    elif isinstance(node, ast.JoinedStr):
        yield from (each.value for each in node.values if isinstance(each, ast.FormattedValue))
    elif isinstance(node, ast.Tuple):
        yield from node.elts
    else:
        yield node


def _bare(node: ast.expr) -> tuple[ast.expr, Rounding | None]:
    """Without the calls that round or convert it. The key keeps all its digits, which diagnosis needs."""
    if not isinstance(node, ast.Call):
        return node, None
    name, arguments = called_name(node), [*node.args, *(each.value for each in node.keywords)]
    if isinstance(node.func, ast.Attribute) and ast.unparse(node.func.value) not in ("np", "numpy"):
        arguments.insert(0, node.func.value)
    if name in _ONLY_CONVERTS and len(arguments) == 1:
        return _bare(arguments[0])
    setting = getattr(arguments[1], "value", None) if len(arguments) == 2 else None
    if name in ("round", "around") and (len(arguments) == 1 or isinstance(setting, int)):
        return _bare(arguments[0])[0], Rounding("decimals", setting or 0)
    if name == "format" and isinstance(setting, str) and isinstance(node.func, ast.Name):
        return _bare(arguments[0])[0], rounding_of_format(setting)
    return node, None


def _rounded_earlier(node: ast.expr, solution: Solution) -> Rounding | None:
    """That of a variable which was assigned `round(...)`."""
    if not isinstance(node, ast.Name):
        return None
    earlier = [each for each in solution.parents if isinstance(each, ast.Assign) and each.lineno <= node.lineno]
    latest = max((each for each in earlier if node.id in assigned(each)), key=lambda each: each.lineno, default=None)
    return _bare(latest.value)[1] if latest else None


def _presentation(node: ast.expr, solution: Solution) -> tuple[str, Rounding | None]:
    """The words before a value, and the rounding in its format."""
    parent = solution.parents[node]
    if isinstance(parent, ast.FormattedValue):
        spec = "".join(str(getattr(each, "value", "")) for each in getattr(parent.format_spec, "values", ()))
        return _words_before(parent, solution), rounding_of_format(spec)
    holder = solution.parents[parent] if isinstance(parent, ast.Tuple | ast.keyword) else parent
    if isinstance(holder, ast.BinOp) and isinstance(holder.op, ast.Mod) and isinstance(holder.left, ast.Constant):
        pieces = _PERCENT_FIELD.split(str(holder.left.value).replace("%%", ""))
        position = parent.elts.index(node) if isinstance(parent, ast.Tuple) else 0
        for words, spec in list(zip(pieces[::2], pieces[1::2], strict=False))[position : position + 1]:
            return _tidy(words), rounding_of_format(spec)
    if isinstance(holder, ast.Call) and isinstance(holder.func, ast.Attribute) and holder.func.attr == "format":
        name = (
            parent.arg
            if isinstance(parent, ast.keyword)
            else str(holder.args.index(node) if node in holder.args else "")
        )
        for position, (words, field, spec) in enumerate(_fields(str(getattr(holder.func.value, "value", "")))):
            if (field or str(position)) == name:
                return _tidy(words), rounding_of_format(spec)
    return _words_before(node, solution), None


def _fields(template: str) -> list[tuple[str, str, str]]:
    try:
        return [(words, name, spec or "") for words, name, spec, _ in Formatter().parse(template) if name is not None]
    except ValueError:
        return []


def _words_before(node: ast.expr, solution: Solution) -> str:
    siblings = list(ast.iter_child_nodes(solution.parents[node]))
    earlier = [each for each in siblings[: siblings.index(node)] if isinstance(each, ast.expr)]
    before = earlier[-1] if earlier else None
    if isinstance(before, ast.BinOp):
        before = before.right
    return _tidy(before.value) if isinstance(before, ast.Constant) and isinstance(before.value, str) else ""


def _tidy(words: str) -> str:
    """From ", the mean is: " to "the mean"."""
    words = re.sub(r"(?:\s+(?:is|are|was|of|at|equals)|[\s:=\[($~≈>-])+$", "", " ".join(words.split()))
    return words.lstrip(",.;:|)] ") if any(map(str.isalpha, words)) else ""

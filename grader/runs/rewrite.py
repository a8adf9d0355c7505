"""The reference's syntax tree, made ready to run: parameters set, `seen()` wired in, plotting dropped."""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate

from grader.errors import did_you_mean
from grader.runs.edits import follow
from grader.runs.job import Job
from grader.runs.reference import CELL_BREAK

RECORD, END_OF_CELL = "__seen__", "__end_of_cell__"


class Misfit(Exception):
    """The bank asks for something that the reference does not have."""

    def __init__(self, message: str, *key: str) -> None:
        super().__init__(message)
        self.key = key


class Offsets:
    """From the parser's lines and byte columns to places in the text."""

    def __init__(self, source: str) -> None:
        self.lines = source.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def _at(self, line: int, column: int) -> int:
        return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode(errors="ignore"))

    def __call__(self, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
        return self._at(node.lineno, node.col_offset), self._at(node.end_lineno or 1, node.end_col_offset or 0)


def watched(expression: str) -> list[str]:
    """The texts inside an expression's calls of seen()."""
    try:
        nodes = ast.walk(ast.parse(expression.strip(), mode="eval"))
    except SyntaxError:
        return []
    calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "seen"]
    return [str(call.args[0].value) for call in calls if call.args and isinstance(call.args[0], ast.Constant)]


def assigned(node: ast.AST) -> list[str]:
    """The names that a statement binds."""
    targets: list[ast.expr] = []
    if isinstance(node, ast.Assign):
        targets = node.targets
    elif isinstance(node, ast.AugAssign | ast.For) or (isinstance(node, ast.AnnAssign) and node.value):
        targets = [node.target]
    names = (name for target in targets for name in ast.walk(target) if isinstance(name, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def rewrite(job: Job, edited: list[str]) -> tuple[ast.Module, list[str]]:
    """The tree to run, and the watched texts that it records."""
    tree = ast.parse(edited[0], job.path)
    found = _watch(tree, job, edited)
    # A mistake that edits the assignment itself is a student who ignored their own value.
    ignored = _reassigned(ast.parse(job.texts[0]), tree) if job.changes else set()
    for name in job.variant.keys() - ignored:
        _set_parameter(tree, name, repr(job.variant[name]), "vary", job)
    for name, (path, literal) in job.data.items():
        if literal is None and name not in ignored:
            _set_parameter(tree, name, repr(path), "data", job)
        elif literal is not None and not _replace_literal(tree, literal, path) and not job.changes:
            message = f"The reference has no string '{literal}'. Copy what stands between its quotes."
            raise Misfit(message, "data", name, "replaces")
    if not job.draw:
        _drop_plotting(tree)
    if job.path.endswith(".ipynb"):
        _mark_cells(tree, edited[0])
    return ast.fix_missing_locations(tree), found


def _statement(code: str, at: ast.stmt) -> ast.stmt:
    statement = ast.parse(code).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, at)
    return statement


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _first_assignments(tree: ast.Module) -> dict[str, str]:
    plain = (node for node in reversed(tree.body) if isinstance(node, ast.Assign) and len(assigned(node)) == 1)
    return {assigned(node)[0]: ast.dump(node.value) for node in plain}


def _reassigned(original: ast.Module, edited: ast.Module) -> set[str]:
    before = _first_assignments(original)
    return {name for name, text in _first_assignments(edited).items() if before.get(name, text) != text}


def _set_parameter(tree: ast.Module, name: str, code: str, section: str, job: Job) -> None:
    body = tree.body
    plain = [node for node in body if isinstance(node, ast.Assign | ast.AnnAssign)]
    places = [node for node in plain if name in assigned(node)]
    if not places:
        hint = did_you_mean(name, dict.fromkeys(each for node in plain for each in assigned(node)))
        if section == "data":
            hint += " For a path written inside a call, use {path: ..., replaces: the string}."
        raise Misfit(f"The reference does not assign '{name}' at its top level. {hint}", section, name)
    if section == "data" and re.search(r"\bPath\b| / ", ast.unparse(places[0])):
        code = f"__import__('pathlib').Path({code})"
    # A notebook may repeat its first assignment. One that derives something from the name stays as it is.
    repeats = [node for node in places if ast.dump(node) == ast.dump(places[0])]
    for node in places if not job.changes else ():
        # Once the data has been read, its name is free for another path.
        spent = section == "data" and any(
            name in names_in(each) for each in body[body.index(places[0]) + 1 : body.index(node)]
        )
        if node not in repeats and node.value and not names_in(node.value) and not spent:
            message = f"The reference later sets '{ast.unparse(node):.60}', which would undo this."
            raise Misfit(f"{message} Remove or rename one of the assignments with 'edits:'.", section, name)
    for node in repeats:
        index = body.index(node)
        others = [node] if len(assigned(node)) > 1 else []
        body[index : index + 1] = [*others, _statement(f"{name} = {code}", node)]


def _replace_literal(tree: ast.Module, literal: str, path: str) -> bool:
    found = [node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node.value == literal]
    for node in found:
        node.value = path
    return bool(found)


def _drop_plotting(tree: ast.Module) -> None:
    """Skip each `plt.something(...)` whose result is unused. Its arguments still run: they may draw numbers."""
    nodes = list(ast.walk(tree))
    aliases = {
        alias.asname or "pyplot"
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") == "matplotlib.pyplot"
    }
    uses = {node for node in nodes if isinstance(node, ast.Name) and node.id in aliases}
    statements = {node.value: node for node in nodes if isinstance(node, ast.Expr)}
    calls = [call for call in statements if isinstance(call, ast.Call) and getattr(call.func, "value", None) in uses]
    # Any other use, such as `bar = plt.colorbar()`, may need what the skipped calls would have drawn.
    for call in calls if len(calls) == len(uses) else ():
        statements[call].value = ast.Tuple([*call.args, *(keyword.value for keyword in call.keywords)], ast.Load())


def _mark_cells(tree: ast.Module, source: str) -> None:
    """Jupyter closes the figures at the end of each cell."""
    breaks = [number for number, line in enumerate(source.split("\n"), 1) if line == CELL_BREAK]
    body: list[ast.stmt] = []
    for node in tree.body:
        if body and not isinstance(node, ast.ImportFrom) and any(body[-1].lineno < n < node.lineno for n in breaks):
            body.append(_statement(f"{END_OF_CELL}()", node))
        body.append(node)
    # Each cell may start with these, but a script only once.
    tree.body = sorted(body, key=lambda node: getattr(node, "module", "") != "__future__")


def _watch(tree: ast.Module, job: Job, edited: list[str]) -> list[str]:
    texts = dict.fromkeys(text for expression in edited[1:] for text in watched(expression))
    if not texts:
        return []
    original = ast.parse(job.texts[0])
    before, after = Offsets(job.texts[0]), Offsets(edited[0])
    bound = {name for node in ast.walk(original) for name in assigned(node)}
    recorder = _Recorder({text.strip(): text for text in texts if text.strip() in bound})
    found = list(recorder.names.values())
    for text in (text for text in texts if text not in found):
        for site in list(_occurrences(original, text)):
            start, end = follow(*before(site), job.texts[0], job.changes)
            # An edit may change the expression itself, so go by its place, and by its text only after that.
            same_place = [
                node
                for node in _readable(tree)
                if start <= (span := after(node))[0]
                and span[1] <= end
                and not (edited[0][start : span[0]] + edited[0][span[1] : end]).strip("() ")
            ][:1]
            inside = [node for node in _occurrences(tree, text) if start <= after(node)[0] < end]
            for node in same_place or inside:
                recorder.sites.setdefault(node, []).append(text)
                found.append(text)
    recorder.visit(tree)
    return found


def _readable(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            yield node


def _occurrences(tree: ast.AST, text: str) -> Iterator[ast.expr]:
    try:
        wanted = ast.parse(text.strip(), mode="eval").body
    except SyntaxError:
        return
    shape = ast.dump(wanted)
    yield from (node for node in _readable(tree) if type(node) is type(wanted) and ast.dump(node) == shape)


class _Recorder(ast.NodeTransformer):
    """Records an expression each time that it is evaluated, and a variable each time that it is assigned."""

    def __init__(self, names: dict[str, str]) -> None:
        self.names = names
        self.sites: dict[ast.AST, list[str]] = {}

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        texts = dict.fromkeys(self.sites.get(node, ()))
        self.generic_visit(node)
        if isinstance(node, ast.expr):
            for text in texts:
                call = ast.Call(ast.Name(RECORD, ast.Load()), [ast.Constant(text), node], [])
                node = ast.copy_location(call, node)
        elif isinstance(node, ast.stmt):
            names = [name for name in assigned(node) if name in self.names]
            records = [_statement(f"{RECORD}({self.names[name]!r}, {name})", node) for name in names]
            if not isinstance(node, ast.For):
                return [node, *records]
            node.body[:0] = records
        return node

"""`seen("...")` in a `value:`: have the script record each value that an expression or a variable takes."""

import ast
from collections.abc import Iterator

from grader.runs.edits import follow
from grader.runs.job import Job
from grader.runs.syntax import HOOKS, hook_call, statement_at
from grader.syntax import Offsets, assigned, parse


def watched(expression: str) -> list[str]:
    """The texts inside an expression's calls of seen()."""
    try:
        nodes = ast.walk(parse(expression.strip()))
    except SyntaxError:
        return []
    calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "seen"]
    return [str(call.args[0].value) for call in calls if call.args and isinstance(call.args[0], ast.Constant)]


def record_watched(tree: ast.Module, job: Job, edited: list[str]) -> list[str]:
    """Wire the recording into the edited script's tree. Returns the watched texts that the script has."""
    texts = dict.fromkeys(text for index in job.wanted for text in watched(edited[index]))
    if not texts:
        return []
    original = parse(job.texts[0])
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
                node = hook_call("record", ast.Constant(text), node)
        elif isinstance(node, ast.stmt):
            names = [name for name in assigned(node) if name in self.names]
            records = [statement_at(f"{HOOKS}.record({self.names[name]!r}, {name})", node) for name in names]
            if not isinstance(node, ast.For):
                return [node, *records]
            node.body[:0] = records
        return node

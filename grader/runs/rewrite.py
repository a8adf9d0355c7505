"""The reference's syntax tree, made ready to run: parameters set, paths made private, plotting dropped."""

import ast
import os
import re
from collections.abc import Callable

from grader.errors import did_you_mean
from grader.runs.job import Job, Misfit
from grader.runs.mentions import with_slashes
from grader.runs.notebook import act_like_jupyter
from grader.runs.seen import record_watched
from grader.runs.syntax import HOOKS, statement_at
from grader.syntax import assigned, names_in, parse


def rewrite(job: Job, edited: list[str], private: Callable[[str], str]) -> tuple[ast.Module, list[str]]:
    """The tree to run, and the watched texts that it records. `private` gives the run's own copy of a path."""
    tree = parse(edited[0], private(job.path))
    recorded = record_watched(tree, job, edited)
    # A mistake that edits the assignment itself is a student who ignored their own value.
    ignored = _reassigned(parse(job.texts[0]), tree) if job.changes else set()
    for name in job.variant.keys() - ignored:
        _set_parameter(tree, name, repr(job.variant[name]), "vary", job)
    for name, data in job.data.items():
        if data.replaces is None:
            if name not in ignored:
                _set_parameter(tree, name, repr(private(data.path)), "data", job)
        elif not _replace_literal(tree, data.replaces, private(data.path)) and not job.changes:
            message = f"The reference has no string '{data.replaces}'. Copy what stands between its quotes."
            raise Misfit(message, "data", name, "replaces")
    if job.view.redirects:
        _redirect_paths(tree, job.view.redirects, private)
    if not job.draws:
        _drop_plotting(tree)
    if job.path.endswith(".ipynb"):
        act_like_jupyter(tree, edited)
    if recorded or job.path.endswith(".ipynb"):
        _import_hooks(tree)
    return ast.fix_missing_locations(tree), recorded


def _import_hooks(tree: ast.Module) -> None:
    """In the script itself, since a process that it spawns imports it afresh."""
    for index, node in enumerate(tree.body):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_docstring and getattr(node, "module", "") != "__future__":
            tree.body.insert(index, statement_at(f"import grader.runs.hooks as {HOOKS}", node))
            return


def _redirect_paths(tree: ast.Module, redirects: dict[str, str], private: Callable[[str], str]) -> None:
    """Point absolute paths at the run's own copy, where relative ones lead anyway."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            fixed_start = re.split("[*{%]", node.value)[0]
            if target := redirects.get(with_slashes(fixed_start)):
                separator = os.sep if fixed_start.endswith(("/", os.sep)) else ""
                node.value = private(target) + separator + node.value.removeprefix(fixed_start)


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
    if not job.changes:
        for node in places:
            # Once the data has been read, its name is free for another path.
            between = body[body.index(places[0]) + 1 : body.index(node)]
            spent = section == "data" and any(name in names_in(each) for each in between)
            if node not in repeats and node.value and not names_in(node.value) and not spent:
                message = f"The reference later sets '{ast.unparse(node):.60}', which would undo this."
                raise Misfit(f"{message} Remove or rename one of the assignments with 'edits:'.", section, name)
    for node in repeats:
        index = body.index(node)
        others = [node] if len(assigned(node)) > 1 else []
        body[index : index + 1] = [*others, statement_at(f"{name} = {code}", node)]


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
    if len(calls) != len(uses):
        return
    for call in calls:
        statements[call].value = ast.Tuple([*call.args, *(keyword.value for keyword in call.keywords)], ast.Load())

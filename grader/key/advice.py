"""What an author should know about a reference that runs without a fault."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.key.build import KeyBuilder
from grader.syntax import assigned, parse


class _Assignment(NamedTuple):
    line: int
    in_loop: bool


def advice(builder: KeyBuilder | None) -> Iterator[str]:
    if builder is None:
        return
    reference, bank = builder.reference, builder.bank
    for line in reference.skipped:
        yield f"{reference.where(None)}: skipped {line}"
    script = parse(reference.source).body
    for question in (each for each in bank.questions if each.value):
        for name in _script_names(str(question.value)):
            found = _assignments(name, script, in_loop=False)
            if len(found) > 1 or any(each.in_loop for each in found):
                lines = dict.fromkeys(each.line for each in found)
                places = [reference.where(line).removeprefix(reference.where(None)) for line in lines]
                listed = "; ".join(place.replace(":", "line ").lstrip(", ") for place in places[:6])
                how = "in several places" if len(places) > 1 else "in a loop"
                yield (
                    f"{bank.where('questions', question.id, 'value')}: '{question.id}' takes the last value of "
                    f"'{name}', which the reference assigns {how} ({listed}). "
                    f'If you mean an earlier one, use seen("{name}")[0], [1] and so on.'
                )


def _script_names(expression: str) -> list[str]:
    """The names that an expression takes from the script: not a lambda's parameters or a comprehension's variables."""
    nodes = list(ast.walk(parse(expression.strip())))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    own.update(node.arg for node in nodes if isinstance(node, ast.arg))
    return list(dict.fromkeys(node.id for node in names if node.id not in own))


def _assignments(name: str, statements: Sequence[ast.AST], in_loop: bool) -> list[_Assignment]:
    """The most assignments of a name that one run can pass, in the script's own namespace."""
    found: list[_Assignment] = []
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            continue
        repeats = in_loop or isinstance(node, ast.For | ast.While)
        if isinstance(node, ast.stmt) and name in assigned(node) and (repeats or not _refines(node, name)):
            found.append(_Assignment(node.lineno, repeats))
        by_branch = [_assignments(name, branch, repeats) for branch in _branches(node)]
        found.extend(sorted(by_branch, key=len)[-1])
    return found


def _branches(node: ast.AST) -> list[Sequence[ast.AST]]:
    """The parts of a statement of which a run takes one."""
    if isinstance(node, ast.If):
        return [node.body, node.orelse]
    if isinstance(node, ast.Match):
        return [case.body for case in node.cases]
    if isinstance(node, ast.Try):
        ways = [node.body + node.orelse, *(handler.body for handler in node.handlers)]
        return [way + node.finalbody for way in ways]
    return [list(ast.iter_child_nodes(node))]


def _refines(statement: ast.stmt, name: str) -> bool:
    """`df = df.dropna()` refines a value, and nobody means the earlier one."""
    return isinstance(statement, ast.Assign) and any(
        isinstance(node, ast.Name) and node.id == name for node in ast.walk(statement.value)
    )

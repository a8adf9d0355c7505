"""The order in which a reference works its answers out, which may not be the order in which the bank asks."""

import ast
from collections.abc import Sequence

from grader.runs.seen import watched
from grader.syntax import names_in, parse


def places_in_script(script: str, expressions: Sequence[str]) -> list[int]:
    """For each expression, the number of the last top-level statement that it waits for."""
    statements = parse(script).body
    last_set: dict[str, int] = {}
    for number, statement in enumerate(statements):
        if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
            last_set.update(dict.fromkeys(_names_set(statement), number))
    codes = list(map(ast.unparse, statements))
    places = []
    for expression in expressions:
        tree = parse(expression.strip())
        waits_for = [last_set.get(name, 0) for name in names_in(tree)]
        for node in ast.walk(tree):
            if isinstance(node, ast.Subscript | ast.Call) and (texts := watched(ast.unparse(node)))[:1]:
                waits_for.append(_place_of_seen(texts[0], node, codes))
        places.append(max(waits_for, default=0))
    return places


def _names_set(statement: ast.stmt) -> set[str]:
    """Those that it assigns, or fills by an index or by `append`."""
    names = set()
    for node in ast.walk(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store):
            names |= names_in(node.value if isinstance(node, ast.Subscript | ast.Attribute) else node)
        elif isinstance(node, ast.Attribute) and node.attr in ("append", "fit"):
            names |= names_in(node.value)
    return names


def _place_of_seen(text: str, node: ast.expr, codes: list[str]) -> int:
    """Take `seen(text)[n]` to come from the nth statement that has the text, and any other use from the first."""
    numbers = [number for number, code in enumerate(codes) if text.strip().replace('"', "'") in code] or [0]
    index = ast.unparse(node.slice) if isinstance(node, ast.Subscript) else "0"
    return numbers[min(int(index), len(numbers) - 1)] if index.isdigit() else numbers[-1]

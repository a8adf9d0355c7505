"""New code for a script that is being rewritten."""

import ast

from grader.syntax import parse

#: The name under which a rewritten script reaches grader.runs.hooks.
HOOKS = "__grader__"


def statement_at(code: str, place: ast.stmt) -> ast.stmt:
    """A new statement, whose errors are reported at the line of another."""
    statement = parse(code).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def hook_call(name: str, *arguments: ast.expr) -> ast.expr:
    """A call of a function in grader.runs.hooks, placed where its last argument is."""
    function = ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load())
    return ast.copy_location(ast.Call(function, list(arguments), []), arguments[-1])

"""Searches for a maximum or a minimum, made to go backwards. It needs no traced run."""

import ast
from collections.abc import Iterator, Sequence

from grader.runs.edits import Splice
from grader.syntax import Offsets, assigned, parse

_OTHER_WAY_ON_TIES = {ast.Gt: ">=", ast.GtE: ">", ast.Lt: "<=", ast.LtE: "<"}


def last_among_equals(texts: Sequence[str]) -> list[Splice]:
    """For each search in the reference and the bank's expressions, the change that breaks its ties the other way."""
    return [splice for index, text in enumerate(texts) for splice in _backwards(index, text)]


def _backwards(index: int, text: str) -> Iterator[Splice]:
    try:
        tree = parse(text)
    except SyntaxError:
        return
    span = Offsets(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and isinstance(test := node.test, ast.Compare) and len(test.ops) == 1:
            # if score > best: best = score
            kept = {name for statement in node.body for name in assigned(statement)}
            sides = [ast.unparse(test.left), ast.unparse(test.comparators[0])]
            if (sign := _OTHER_WAY_ON_TIES.get(type(test.ops[0]))) and kept.intersection(sides):
                yield Splice(index, *span(test), f"({sides[0]}) {sign} ({sides[1]})")
        elif isinstance(node, ast.Call):
            name, code = ast.unparse(node.func).rpartition(".")[2], list(map(ast.unparse, node.args))
            keywords = [ast.unparse(each) for each in node.keywords]
            receiver = ast.unparse(node.func).rpartition(".")[0]
            if name in ("max", "min", "sorted") and len(code) == 1 and any(k.startswith("key=") for k in keywords):
                yield Splice(index, *span(node), f"{name}(list({code[0]})[::-1], {', '.join(keywords)})")
            elif name in ("argmax", "argmin") and len(code) <= 1 and not keywords:
                search = f"lambda a: len(a) - 1 - __import__('numpy').{name}(list(a)[::-1])"
                yield Splice(index, *span(node), f"({search})({code[0] if code else receiver})")
            elif name in ("idxmax", "idxmin") and not code and not keywords:
                yield Splice(index, *span(node), f"{receiver}.iloc[::-1].{name}()")

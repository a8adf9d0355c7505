"""What an author should know about a reference that runs without a fault."""

import ast
from collections.abc import Iterator

from grader.key.build import KeyBuilder
from grader.runs.rewrite import assigned


def advice(builder: KeyBuilder | None) -> Iterator[str]:
    if builder is None:
        return
    reference, bank = builder.reference, builder.bank
    for line in reference.skipped:
        yield f"{reference.where(None)}: skipped {line}"
    lines: dict[str, list[int]] = {}
    for statement, repeats in _statements(ast.parse(reference.source), False):
        # `df = df.dropna()` refines a value, and nobody means the earlier one.
        reads = {
            node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        }
        for name in set(assigned(statement)) - (reads if isinstance(statement, ast.Assign) and not repeats else set()):
            lines.setdefault(name, []).extend([statement.lineno] * (1 + repeats))
    for question in (each for each in bank.questions if each.value):
        nodes = list(ast.walk(ast.parse(str(question.value).strip())))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        for name in dict.fromkeys(node.id for node in names if node.id not in own):
            if len(lines.get(name, ())) > 1:
                places = [
                    reference.where(line).removeprefix(reference.where(None)) for line in dict.fromkeys(lines[name])
                ]
                listed = "; ".join(place.replace(":", "line ").lstrip(", ") for place in places[:6])
                how = "in several places" if len(places) > 1 else "in a loop"
                yield (
                    f"{bank.where('questions', question.id, 'value')}: '{question.id}' takes the last value of "
                    f"'{name}', which the reference assigns {how} ({listed}). "
                    f'If you mean an earlier one, use seen("{name}")[0], [1] and so on.'
                )


def _statements(node: ast.AST, in_loop: bool) -> Iterator[tuple[ast.stmt, bool]]:
    """The statements that run in the script's own namespace, and whether each runs repeatedly."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            repeats = in_loop or isinstance(child, ast.For | ast.While)
            if isinstance(child, ast.stmt):
                yield child, repeats
            yield from _statements(child, repeats)

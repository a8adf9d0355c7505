"""Leave out the top-level statements that the wanted values cannot depend on."""

import ast
import re
from collections.abc import Sequence

from grader.runs.effects import Analysis, recording
from grader.runs.seen import watched
from grader.syntax import parse

#: With these, a script reaches its variables, or what it has printed, without naming them.
_INTROSPECTION = {
    *("eval", "exec", "globals", "locals", "vars", "dir", "query", "modules", "_getframe", "currentframe", "__main__"),
    *("stdout", "redirect_stdout", "capture", "cell_result", "from_formula", "ols", "glm", "logit", "*"),
}


def keep_needed(tree: ast.Module, expressions: Sequence[str], edited_lines: set[int]) -> None:
    """Cut the script down to what the expressions need. An edited statement stays, so that a broken edit fails."""
    try:
        wanted = [statement for expression in expressions for statement in parse(expression.strip()).body]
    except SyntaxError:
        return
    if any(_introspects(node) for statement in (*tree.body, *wanted) for node in ast.walk(statement)):
        return
    analysis = Analysis([*tree.body, *wanted])
    escaped = analysis.sharing(analysis.escaped)
    # Going backwards: the names whose present values a later, kept statement may read.
    needed = {recording(text) for expression in expressions for text in watched(expression)}
    # Unknown code may look a variable up by its name, as DuckDB does for a table in a query, which may lie in a file.
    every_name = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    kept = []
    for statement in reversed([*tree.body, *wanted]):
        effects = analysis.effects(statement)
        is_edited = any(statement.lineno <= line <= (statement.end_lineno or 0) for line in edited_lines)
        changes_needed = effects.changes & (escaped | analysis.sharing(needed))
        if statement in wanted or is_edited or effects.is_unknown or effects.binds & needed or changes_needed:
            kept.append(statement)
            needed -= _surely_bound(statement)
            needed |= effects.reads
            if effects.is_unknown:
                needed |= analysis.read_later
                if any(isinstance(node, ast.Call) for node in ast.walk(statement)):
                    needed |= every_name if analysis.imports_unknown else _words_in_strings(statement)
    tree.body = [statement for statement in reversed(kept) if statement not in wanted]


def _words_in_strings(statement: ast.stmt) -> set[str]:
    constants = (node.value for node in ast.walk(statement) if isinstance(node, ast.Constant))
    return {word for text in constants if isinstance(text, str) for word in re.findall(r"\w+", text)}


def _introspects(node: ast.AST) -> bool:
    if isinstance(node, ast.alias):
        return not _INTROSPECTION.isdisjoint(node.name.split("."))
    return (getattr(node, "id", None) or getattr(node, "attr", None)) in _INTROSPECTION


def _surely_bound(statement: ast.stmt) -> set[str]:
    """The names whose earlier values nothing after this statement can read."""
    if not isinstance(statement, ast.Assign):
        return set()
    targets = [part for target in statement.targets for part in getattr(target, "elts", [target])]
    return {target.id for target in targets if isinstance(target, ast.Name)}

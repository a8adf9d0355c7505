"""The edits that operators are made of. Each touches as little text as it can, so that two of them combine."""

import ast
import re
from collections.abc import Iterable

from grader.diagnosis.library.script import Node, Script, keyword
from grader.runs.edits import Splice

_MODULE = re.compile(r"(?<![\w.])(kit|numpy|pandas|scipy\.stats|sklearn\.\w+|statistics)(?=\.)")


def replace(script: Script, node: Node, code: str) -> Splice:
    return script.span(node)._replace(new=code)


def wrap(script: Script, node: Node, pattern: str) -> Splice:
    """`pattern` has `{}` wherever the node's own code goes."""
    return replace(script, node, pattern.replace("{}", script.code(node)))


def rename(script: Script, node: ast.Call | ast.Attribute, name: str) -> Splice:
    """Another function, method or attribute. A name with dots replaces the module's too."""
    named = node.func if isinstance(node, ast.Call) else node
    span = script.span(named)
    if isinstance(named, ast.Attribute) and "." not in name:
        return span._replace(start=span.end - len(named.attr), new=name)
    return span._replace(new=name)


def set_keyword(script: Script, call: ast.Call, name: str, code: str) -> Splice:
    if given := keyword(call, name):
        return replace(script, given.value, code)
    if call.keywords:
        first = script.span(call.keywords[0])
        return first._replace(end=first.start, new=f"{name}={code}, ")
    span = script.span(call)
    comma = "" if span.new[:-1].rstrip().endswith(("(", ",")) else ", "
    return span._replace(start=span.end - 1, end=span.end - 1, new=f"{comma}{name}={code}")


def drop_keywords(script: Script, call: ast.Call, *names: str) -> list[Splice]:
    """Those of them that the call has."""
    starts = [*(script.span(each).start for each in call.keywords), script.span(call).end - 1]
    return [
        script.span(each)._replace(end=end, new="")
        for each, end in zip(call.keywords, starts[1:], strict=True)
        if each.arg in names
    ]


def skip_call(script: Script, call: ast.Call) -> Splice:
    """`x`, in place of `x.step()` or `step(x)`."""
    return replace(script, call, script.code(script.subject(call) or call))


def before(script: Script, statement: ast.stmt, code: str) -> Splice:
    span = script.span(statement)
    return span._replace(end=span.start, new=f"{code}\n{_indentation(script, statement)}")


def after(script: Script, statement: ast.stmt, code: str) -> Splice:
    span = script.span(statement)
    return span._replace(start=span.end, new=f"\n{_indentation(script, statement)}{code}")


def _indentation(script: Script, statement: ast.stmt) -> str:
    start = script.span(statement).start
    line = script.texts[0][script.texts[0].rfind("\n", 0, start) + 1 : start]
    return line[: len(line) - len(line.lstrip())]


def modules_named(splices: Iterable[Splice]) -> list[str]:
    """Edits spell modules out, such as `numpy.log`, since a reference may import them under any name or not at all."""
    names = {name for splice in splices for name in _MODULE.findall(splice.new)}
    return sorted("grader.kit" if name == "kit" else name for name in names)


def completed(script: Script, splices: Iterable[Splice]) -> tuple[Splice, ...]:
    """With the imports that they need, and less any that lies inside another."""
    outermost: list[Splice] = []
    for splice in sorted(
        set(splices), key=lambda each: (each.text_index, each.start, each.start < each.end, -each.end)
    ):
        if not outermost or (splice.text_index, splice.start) >= (outermost[-1].text_index, outermost[-1].end):
            outermost.append(splice)
    start = _place_for_imports(script)
    lines = [
        "from grader import kit" if name == "grader.kit" else f"import {name}" for name in modules_named(outermost)
    ]
    return (*(Splice(0, start, start, f"{line}\n") for line in lines), *outermost)


def _place_for_imports(script: Script) -> int:
    """The start of the script, or of the line after those that must come first."""
    futures = [each for each in script.tree.body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
    return script.texts[0].index("\n", script.span(futures[-1]).end) + 1 if futures else 0

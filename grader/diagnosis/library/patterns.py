"""The three commonest shapes of operator: another name, another keyword, and a step left out."""

import ast
from collections.abc import Iterator, Mapping, Sequence

from grader.diagnosis.library.editing import drop_keywords, rename, set_keyword, skip_call
from grader.diagnosis.library.operator import Change, everywhere_and_alone
from grader.diagnosis.library.script import Script, keyword


def other_names(script: Script, others: Mapping[str, Sequence[str]]) -> Iterator[Change]:
    """For each function, method or attribute that is a key, each of its values in its place. The first is likeliest."""
    for name, replacements in others.items():
        attributes = [
            node
            for node in script.find(ast.Attribute)
            if node.attr == name and getattr(script.parent[node], "func", None) is not node
            if name not in script.fact(node.value).columns
        ]
        sites: list[ast.Call | ast.Attribute] = [*script.calls(name), *attributes]
        for rank, other in enumerate(replacements, 1):
            detail = f"`{other.rpartition('.')[2]}` in place of `{name}`"
            # A method keeps its object, so only a function can take a module's name.
            fitting = [each for each in sites if "." not in other or not _is_method(script, each)]
            yield from everywhere_and_alone([[rename(script, each, other)] for each in fitting], detail, 1 / rank)


def _is_method(script: Script, site: ast.Call | ast.Attribute) -> bool:
    return isinstance(site, ast.Call) and script.receiver(site) is not None


def other_keywords(script: Script, calls: Sequence[ast.Call], name: str, *values: str | None) -> Iterator[Change]:
    """The calls with each of these values for one keyword, where None leaves it out. The first is likeliest."""
    for rank, value in enumerate(values, 1):
        if value is None:
            sites = [drop_keywords(script, call, name) for call in calls]
        else:
            others = [call for call in calls if not (given := keyword(call, name)) or ast.unparse(given.value) != value]
            sites = [[set_keyword(script, call, name, value)] for call in others]
        yield from everywhere_and_alone(sites, f"`{name}={value}`" if value else f"without `{name}=`", 1 / rank)


def skipped_calls(script: Script, *names: str) -> Iterator[Change]:
    """Each of these steps left out."""
    for name in names:
        sites = [[skip_call(script, call)] for call in script.calls(name) if script.subject(call)]
        yield from everywhere_and_alone(sites, f"without `{name}`")

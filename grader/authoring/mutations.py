"""Small changes to a script, of the kinds that people make by accident."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from grader.bank.model import Edit
from grader.runs.syntax import Offsets, assigned, names_in

_FAMILIES = (
    "mean median",
    "mean sum",
    "std var",
    "min max",
    "argmin argmax",
    "idxmin idxmax",
    "log log1p log10 log2",
    "exp expm1",
    "floor ceil",
    "sin cos tan",
    "any all",
    "count nunique",
    "transform fit_transform",
    "head tail",
)
OTHER_WAY_ON_TIES = {ast.Gt: ">=", ast.GtE: ">", ast.Lt: "<=", ast.LtE: "<"}
#: Statements that only show things change no answer, and those that touch the system are not to be mutated.
_LEFT_ALONE = re.compile(r"(print|display|plt|sns|ax\w*|fig\w*|os|shutil|subprocess|warnings)\b|.*\.(unlink|rmdir)\(")


class Mutant(NamedTuple):
    title: str
    edits: list[Edit]


class _Site(NamedTuple):
    title: str
    start: int
    end: int
    new: str


def mutants(source: str) -> list[Mutant]:
    """The likeliest first. A change that fits several places is tried in all of them, and last in each alone."""
    groups: dict[tuple[str, str, str], list[int]] = {}
    for title, start, end, new in _Mutator(source).sites():
        groups.setdefault((title, source[start:end], new), []).append(start)
    everywhere, alone = [], []
    for (title, old, new), starts in groups.items():
        found = [match.start() for match in re.finditer(re.escape(old), source)]
        edits = [Edit(replace=old, with_=new, occurrence=found.index(s) + 1) for s in sorted(set(starts)) if s in found]
        if edits and old != new:
            everywhere.append(Mutant(title, [Edit(replace=old, with_=new)] if len(edits) == len(found) else edits))
            alone += [Mutant(f"{title}, in one place", [edit]) for edit in edits if len(edits) > 1]
    # The same argument may be dropped from calls that are written differently.
    merged: dict[str, list[Mutant]] = {}
    for mutant in everywhere:
        merged.setdefault(mutant.title, []).append(mutant)
    together = [
        Mutant(title, [edit for each in group for edit in each.edits])
        for title, group in merged.items()
        if len(group) > 1 and title.startswith(("Drop `", "`"))
    ]
    return together + everywhere + alone


class _Mutator:
    def __init__(self, source: str) -> None:
        self._source, self._span = source, Offsets(source)
        self._nodes = list(self._walk(ast.parse(source), None))

    def _walk(self, node: ast.AST, parent: ast.AST | None) -> Iterator[tuple[ast.AST, ast.AST | None]]:
        if isinstance(node, ast.Expr) and (
            isinstance(node.value, ast.Constant) or _LEFT_ALONE.match(ast.unparse(node))
        ):
            # What is printed may still be an answer, by way of seen().
            if ast.unparse(node).startswith("print(") and isinstance(node.value, ast.Call):
                for argument in node.value.args:
                    yield from self._walk(argument, node.value)
            return
        yield node, parent
        for child in ast.iter_child_nodes(node):
            if not isinstance(node, ast.FormattedValue) or child is node.value:
                yield from self._walk(child, node)

    def _text(self, node: ast.expr | ast.stmt | ast.keyword) -> str:
        return self._source[slice(*self._span(node))]

    def _alone(self, node: ast.expr) -> str:
        """Its text, fit to stand where its parent stood."""
        bare = isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript)
        return self._text(node) if bare else f"({self._text(node)})"

    def _swap(self, title: str, node: ast.expr, context: ast.AST | None, new: str) -> _Site:
        """Quote what surrounds the node too, so that the edit reads well and `1` does not match every 1."""
        start, end = self._span(node)
        quotable = isinstance(context, ast.expr | ast.keyword | ast.Assign | ast.Return)
        left, right = self._span(context) if quotable else (start, end)  # type: ignore[arg-type]
        if not left <= start <= end <= right or "\n" in self._source[left:right]:
            left, right = start, end
        return _Site(title, left, right, self._source[left:start] + new + self._source[end:right])

    def sites(self) -> Iterator[_Site]:
        for operator in (self._keywords, self._constants, self._functions, self._steps, self._variables):
            yield from operator()

    def _calls(self) -> Iterator[ast.Call]:
        return (node for node, _ in self._nodes if isinstance(node, ast.Call))

    def _keywords(self) -> Iterator[_Site]:
        for call in self._calls():
            for keyword in (each for each in call.keywords if each.arg):
                start, end = self._span(keyword)
                if after := re.match(r"\s*,\s*", self._source[end : end + 200]):
                    end += after.end()
                elif before := re.search(r",\s*$", self._source[max(0, start - 200) : start]):
                    start -= len(before[0])
                yield _Site(f"Drop `{keyword.arg}=`", start, end, "")

    def _constants(self) -> Iterator[_Site]:
        for node, parent in self._nodes:
            named = (
                parent.arg or "" if isinstance(parent, ast.keyword) else " ".join(assigned(parent)) if parent else ""
            )
            called = ast.unparse(parent.func) if isinstance(parent, ast.Call) else ""
            is_seed = bool(re.search("(?i)seed|random_?state|default_rng", f"{named} {called}"))
            if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
                for other in _other_values(node.value, is_seed):
                    title = f"`{named}={other}`" if named else f"{other} for {self._text(node)}"
                    yield self._swap(title, node, parent, str(other))
            elif is_seed and isinstance(node, ast.Name) and isinstance(parent, ast.keyword):
                yield from (self._swap(f"`{named}={other}`", node, parent, str(other)) for other in (42, 0))
            elif isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in OTHER_WAY_ON_TIES:
                sign = OTHER_WAY_ON_TIES[type(node.ops[0])]
                new = f"{self._text(node.left)} {sign} {self._text(node.comparators[0])}"
                yield _Site(f"Compare with {sign}", *self._span(node), new)

    def _functions(self) -> Iterator[_Site]:
        imports = (node for node, _ in self._nodes if isinstance(node, ast.ImportFrom))
        families = [
            *map(str.split, _FAMILIES),
            *([each.asname or each.name for each in node.names] for node in imports),
        ]
        for call in self._calls():
            function = self._text(call.func)
            name = function.rpartition(".")[2]
            for other in dict.fromkeys(o for family in families if name in family for o in family if o != name):
                yield self._swap(f"`{other}` for `{name}`", call.func, call, function.removesuffix(name) + other)
            if name in ("std", "var") and not call.keywords:
                # NumPy divides by n and pandas by n - 1, so which one is the default depends on the library.
                opened = self._text(call)[:-1] + (", " if call.args else "")
                yield from (_Site(f"`ddof={n}`", *self._span(call), f"{opened}ddof={n})") for n in (1, 0))

    def _steps(self) -> Iterator[_Site]:
        modules = {each.asname or each.name for n, _ in self._nodes if isinstance(n, ast.Import) for each in n.names}
        for node, _ in self._nodes:
            if isinstance(node, ast.Call):
                name = ast.unparse(node.func).rpartition(".")[2]
                inner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
                inner = [each for each in inner if ast.unparse(each) not in modules]
                inner += node.args[:1] if len(node.args) == 1 and not isinstance(node.args[0], ast.Constant) else []
                yield from (_Site(f"Skip `{name}`", *self._span(node), self._alone(kept)) for kept in inner)
            elif isinstance(node, ast.BinOp):
                for kept, dropped in ((node.left, node.right), (node.right, node.left)):
                    if isinstance(dropped, ast.Constant) and not isinstance(kept, ast.Constant):
                        yield _Site(f"Leave out the {self._text(dropped):.30}", *self._span(node), self._alone(kept))
            elif isinstance(node, ast.Expr | ast.AugAssign) or (isinstance(node, ast.Assign) and _updates(node)):
                yield _Site(f"Skip the step `{self._text(node).splitlines()[0]:.50}`", *self._span(node), "pass")

    def _variables(self) -> Iterator[_Site]:
        """Siblings are assigned together, or differ in one word: X_val and X_test."""
        groups = [assigned(node) for node, _ in self._nodes if isinstance(node, ast.Assign)]
        names = list(dict.fromkeys(name for group in groups for name in group))
        pairs = [pair for group in groups if len(group) == 2 for pair in combinations(group, 2)]
        for one, other in combinations(names, 2):
            words = one.split("_"), other.split("_")
            if len(words[0]) == len(words[1]) > 1 and words[0][:-1] == words[1][:-1]:
                pairs.append((one, other))
        siblings: dict[str, dict[str, None]] = {}
        for one, other in pairs:
            siblings.setdefault(one, {})[other] = siblings.setdefault(other, {})[one] = None
        for node, parent in self._nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                for other in siblings.get(node.id, ()):
                    yield self._swap(f"`{other}` for `{node.id}`", node, parent, other)


def _updates(node: ast.Assign) -> bool:
    """Whether the script still runs without it: `x = f(x)`, or `x[i] = ...`."""
    target = node.targets[0]
    return not isinstance(target, ast.Name | ast.Tuple) or bool(names_in(node.value).intersection(assigned(node)))


def _other_values(value: float, is_seed: bool) -> list[object]:
    if isinstance(value, bool):
        return [not value]
    if is_seed:
        others: list[float] = [42, 0, 1]
    elif isinstance(value, int):
        others = [value + 1, value - 1, value * 2]
    else:
        others = [
            round(value, 0) or value,
            round(value, 2) or value,
            value * 10,
            value / 10,
            *([value + 0.05, value - 0.05, value + 0.1] if 0.1 <= value < 1 else []),
        ]
    return list(
        dict.fromkeys(
            type(value)(f"{each:.10g}") if isinstance(value, float) else each for each in others if each != value
        )
    )

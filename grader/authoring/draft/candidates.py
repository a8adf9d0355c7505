"""All that could be an answer in what was shown: a value, an item of it, or a small table."""

import ast
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from grader.authoring.draft.observing import Shown
from grader.authoring.draft.probe import Content
from grader.notebooks.outline import Place
from grader.notebooks.terms import Terms, terms
from grader.records import Value
from grader.syntax import parse

#: So few numbers together, such as the ends of an interval, are each an answer.
_MOST_SEPARATE = 2
_MOST_CELLS = 12


class Kind(Enum):
    #: Shown by itself.
    VALUE = auto()
    #: One among many, which is an answer only if the task names it.
    ITEM = auto()
    #: A constant of the solution, or the size of a table: most often shown only as a check.
    ASIDE = auto()
    TABLE = auto()
    #: The name or the setting that has the highest or the lowest value.
    WINNER = auto()
    #: That value.
    EXTREME = auto()


class Candidate(NamedTuple):
    kind: Kind
    expression: str
    value: Value
    shown: Shown
    #: Which item or column of what was shown it is.
    detail: str = ""
    #: Of a winner or an extreme: `max` or `min`.
    direction: str = ""
    #: All that a winner was chosen from.
    rivals: tuple[Value, ...] = ()
    #: A table's labels.
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    @property
    def place(self) -> Place:
        return self.shown.place

    @property
    def terms(self) -> Terms:
        return terms(f"{self.shown.site.label} {self.shown.site.text} {self.detail}")


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def values_in(all_shown: list[Shown]) -> Iterator[Candidate]:
    for shown in all_shown:
        if len(shown.contents) == 1:
            yield from _in_content(shown, shown.expressions[0], shown.contents[0])
        elif not shown.is_given:
            yield from _in_loop(shown, settings_beside(shown, all_shown))


def _in_content(shown: Shown, expression: str, content: Content) -> Iterator[Candidate]:
    is_size = bool(re.search(r"\.shape$|^type\(", shown.site.text))
    if content.kind == "single":
        yield Candidate(Kind.ASIDE if shown.is_given else Kind.VALUE, expression, content.values[0], shown)
        return
    items = list(_items(content))
    are_few = len(items) <= _MOST_SEPARATE and (content.kind != "sequence" or all(map(is_number, content.values)))
    kind = Kind.ASIDE if is_size else Kind.VALUE if are_few or content.kind == "fields" else Kind.ITEM
    for position, (accessor, name, value) in enumerate(items):
        if value is not None:
            detail = ("rows", "columns")[position] if is_size and position < 2 else name if len(items) > 1 else ""
            yield Candidate(kind, bracketed(expression) + accessor, value, shown, detail)
    if kind is Kind.ITEM and len(items) <= _MOST_CELLS and all(is_number(value) for _, _, value in items):
        is_grid = content.kind in ("frame", "matrix")
        rows = _labels(content.keys, len(content.values))
        columns = _labels(content.columns, len(content.values[0])) if is_grid else ()
        yield Candidate(Kind.TABLE, expression, content.values, shown, rows=rows, columns=columns)


def _items(content: Content) -> Iterator[tuple[str, str, Value]]:
    """For each: the code that takes it out, its name and its value."""
    for position, value in enumerate(content.values):
        key = content.keys[position] if content.keys else None
        code = repr(tuple(key) if isinstance(key, list) else key)
        # The place of a lone row says more than its index, which a mistake would change.
        by_key = key is not None and len(content.values) > 1 and content.keys.count(key) == 1
        if content.kind == "frame":
            for name, cell in zip(content.columns, value, strict=True):
                if name is not None and not isinstance(name, list):
                    accessor = f".loc[{code}, {name!r}]" if by_key else f"[{name!r}].iloc[{position}]"
                    yield accessor, f"{key} {name}" if by_key else str(name), cell
        elif content.kind == "matrix":
            yield from ((f"[{position}][{index}]", "", cell) for index, cell in enumerate(value))
        elif content.kind == "series":
            yield f".loc[{code}]" if by_key else f".iloc[{position}]", str(key), value
        elif content.kind == "sequence":
            yield f"[{position}]", f"number {position + 1}", value
        elif key is not None:
            yield f".{key}" if content.kind == "fields" else f"[{code}]", str(key), value


def _labels(keys: list[Any], count: int) -> tuple[str, ...]:
    names = [str(key) for key in keys if key is not None]
    return tuple(names if len(set(names)) == count else map(str, range(1, count + 1)))


def bracketed(expression: str) -> str:
    """In brackets, if `.name` or `[0]` would otherwise bind to only a part of it."""
    node = parse(expression).body[0].value  # type: ignore[attr-defined]
    return expression if isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript) else f"({expression})"


def singles(shown: Shown) -> list[Value]:
    """The value of each turn of a loop, or None where that is a collection."""
    return [content.values[0] if content.kind == "single" else None for content in shown.contents]


def settings_beside(shown: Shown, all_shown: list[Shown]) -> Shown | None:
    """What a loop shows beside a value to say which turn it is."""
    for other in sorted(all_shown, key=lambda each: each.site.display != shown.site.display):
        is_beside = other.place.cell == shown.place.cell and len(other.contents) == len(shown.contents)
        values = singles(other)
        names_turns = other.is_given or all(isinstance(value, str) for value in values)
        if is_beside and other is not shown and names_turns and None not in values and len(set(values)) == len(values):
            return other
    return None


def _in_loop(shown: Shown, settings: Shown | None) -> Iterator[Candidate]:
    count, values = len(shown.contents), singles(shown)
    names = _labels(singles(settings) if settings else [], count)
    for name, expression, content in zip(names, shown.expressions, shown.contents, strict=True):
        for each in _in_content(shown, expression, content):
            if is_number(each.value):
                kind = each.kind if count <= _MOST_SEPARATE + 1 else Kind.ITEM
                yield each._replace(kind=kind, detail=f"{name} {each.detail}".strip())
    if _MOST_SEPARATE + 1 < count <= _MOST_CELLS and all(map(is_number, values)):
        yield Candidate(Kind.TABLE, shown.all_of_them, values, shown, rows=names)

"""A run that notes what each expression of the reference gives, so that the library of mistakes can find its sites."""

import ast
import numbers
from collections import Counter
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from grader.records import Value

#: `frame` and `column` are pandas'. `matrix` and `vector` are other arrays, of two dimensions and of one.
Kind = Literal["frame", "column", "matrix", "vector", "real", "whole", "sequence", "estimator", "other"]
_NOTE = "__note__"
_TRACED = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.List, ast.Tuple)
_MOST_ITEMS = 12
_MOST_COLUMNS = 100


class Fact(NamedTuple):
    """What an expression gave when it was first evaluated."""

    kind: Kind
    #: The length of an array, a table or a sequence.
    rows: int = 0
    width: int = 0
    #: A column's name, or an estimator's class.
    name: str = ""
    #: A frame's columns, or the texts in a list.
    columns: tuple[str, ...] = ()
    #: Those of a frame's columns that hold no numbers.
    text_columns: tuple[str, ...] = ()
    #: Those of a frame's columns that have missing values.
    gap_columns: tuple[str, ...] = ()
    #: Whether it is or holds floating-point numbers.
    is_real: bool = False
    number: float | None = None
    #: The items of a short list or tuple.
    items: "tuple[Fact, ...]" = ()
    #: How often the expression was evaluated. With 0 it never was.
    times: int = 0

    @property
    def is_table(self) -> bool:
        return self.kind in ("frame", "matrix")

    @property
    def is_series(self) -> bool:
        return self.kind in ("column", "vector")

    @property
    def has_rows(self) -> bool:
        return self.is_table or self.is_series


class Trace(NamedTuple):
    #: By `place_of` the expression.
    facts: dict[str, Fact]
    #: The first lines of the top-level statements that the answers can depend on.
    needed_lines: list[int]
    seconds: float


def place_of(text_index: int, node: ast.expr) -> str:
    return f"{text_index} {node.lineno}:{node.col_offset}-{node.end_lineno}:{node.end_col_offset}"


def read_trace(sent: Value) -> Trace:
    """From JSON, in which each record has become a list."""

    def fact(fields: list[Any]) -> Fact:
        read = Fact(*fields)
        items = tuple(map(fact, fields[Fact._fields.index("items")]))
        names: dict[str, Any] = {name: tuple(getattr(read, name)) for name in Fact._fields if name.endswith("columns")}
        return read._replace(items=items, **names)

    facts, needed_lines, seconds = sent
    return Trace({place: fact(fields) for place, fields in facts.items()}, needed_lines, seconds)


class Tracer(ast.NodeTransformer):
    """Passes each expression's value through `note`."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._first: dict[str, Fact] = {}
        self._times: Counter[str] = Counter()
        self._text_index = 0
        namespace[_NOTE] = self._note

    def instrument(self, tree: ast.AST, text_index: int) -> None:
        self._text_index = text_index
        ast.fix_missing_locations(self.visit(tree))

    def facts(self) -> dict[str, Fact]:
        return {place: fact._replace(times=self._times[place]) for place, fact in self._first.items()}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.pattern | ast.arg):
            return node  # No call may stand in a pattern, and an annotation has no bearing on an answer.
        self.generic_visit(node)
        if not isinstance(node, _TRACED) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return node
        is_index = isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts)
        if is_index:
            return node
        place = ast.Constant(place_of(self._text_index, node))
        return ast.copy_location(ast.Call(ast.Name(_NOTE, ast.Load()), [place, node], []), node)

    def _note(self, place: str, value: Any) -> Any:
        if place not in self._first:
            self._first[place] = Fact("other")
            with suppress(Exception):
                self._first[place] = _describe(value)
        self._times[place] += 1
        return value


def _describe(value: Any, with_items: bool = True) -> Fact:
    if isinstance(value, bool | type | str):
        return Fact("other")
    if isinstance(value, numbers.Real):
        is_real = not isinstance(value, numbers.Integral)
        return Fact("real" if is_real else "whole", is_real=is_real, number=float(value))
    if isinstance(value, list | tuple):
        is_short = with_items and len(value) <= _MOST_ITEMS
        are_names = len(value) <= _MOST_COLUMNS and all(isinstance(each, str) for each in value)
        return Fact(
            "sequence",
            rows=len(value),
            columns=tuple(value) if are_names else (),
            is_real=bool(value) and isinstance(value[0], float),
            items=tuple(_describe(each, with_items=False) for each in value) if is_short else (),
        )
    if hasattr(type(value), "get_params"):
        return Fact("estimator", name=type(value).__name__)
    if hasattr(type(value), "select_dtypes"):
        names = [name for name in value.columns[:_MOST_COLUMNS] if isinstance(name, str)]
        numeric = set(value.select_dtypes(["number", "bool"]).columns)
        texts = tuple(name for name in names if name not in numeric)
        gaps = tuple(name for name in value.columns[value.isna().any().to_numpy()] if name in names)
        return Fact("frame", len(value), len(value.columns), columns=tuple(names), text_columns=texts, gap_columns=gaps)
    shape: Any = getattr(value, "shape", ())
    is_real = getattr(getattr(value, "dtype", None), "kind", "") == "f"
    if len(shape) == 2:
        return Fact("matrix", int(shape[0]), int(shape[1]), is_real=is_real)
    if len(shape) == 1 and hasattr(type(value), "iloc"):
        return Fact("column", len(value), name=value.name if isinstance(value.name, str) else "", is_real=is_real)
    return Fact("vector", int(shape[0]), is_real=is_real) if len(shape) == 1 else Fact("other")

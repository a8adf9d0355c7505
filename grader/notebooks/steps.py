"""Code as a graph of steps, each of which points at the steps that gave it its inputs."""

import ast
from dataclasses import dataclass, field
from enum import Enum

from grader.notebooks.outline import Place

Literal = bool | int | float | str | None
#: The names of the operators that order two values, and of all that compare them.
ORDERINGS = ("Lt", "LtE", "Gt", "GtE")
COMPARISONS = (*ORDERINGS, "Eq", "NotEq")
#: No search goes further upstream than this many steps.
_MOST_UPSTREAM = 1500


class Kind(Enum):
    LITERAL = "a number, a text, True, False or None"
    CALL = "a call of a library's function or method; a method's object is its first input"
    OWN_CALL = "a call of the code's own function, with each argument under its parameter's name"
    ATTRIBUTE = "`x.name`"
    LOOKUP = "`x[key]`"
    SLICE = "`start:stop`"
    OPERATOR = "arithmetic or a comparison, named as the `ast` module does, such as Sub or Lt"
    LIST = "a list, a tuple, a set or a comprehension"
    MAPPING = "a dict, with the values of its literal keys as keywords"
    ITEM = "one of the names that a result is unpacked into; its `literal` is which"
    EACH = "a loop's variable"
    STORE = "`x[key] = value`, with the inputs x, value and key"
    MODULE = "something imported"
    UNKNOWN = "anything else"


@dataclass(eq=False, slots=True)
class Step:
    kind: Kind
    #: That of the function, the attribute or the operator, whatever it was imported as.
    name: str
    inputs: list["Step"]
    #: Where it is written.
    place: Place
    node: ast.AST
    #: The top-level statement that led to it, which for a function's body is the caller.
    run_from: Place
    #: The loops that were under way, outermost first, each with its round: 0 or 1.
    loops: tuple[tuple[ast.AST, int], ...]
    keywords: dict[str, "Step"] = field(default_factory=dict)
    is_method: bool = False
    #: The call, at the top level, of the notebook's own function in which it happens.
    caller: "Step | None" = None
    #: Arithmetic on numbers that are written out has a value too.
    has_literal: bool = False
    literal: Literal = None
    #: The variables that it was assigned to, and the functions that returned it.
    names: list[str] = field(default_factory=list)
    _upstream: "list[Step] | None" = None

    @property
    def sources(self) -> list["Step"]:
        return [*self.inputs, *self.keywords.values()] if self.keywords else self.inputs

    @property
    def arguments(self) -> list["Step"]:
        """Those given by position."""
        return self.inputs[1:] if self.is_method else self.inputs

    @property
    def number(self) -> float | None:
        is_number = self.has_literal and isinstance(self.literal, int | float) and not isinstance(self.literal, bool)
        return float(self.literal or 0) if is_number else None

    def argument(self, name: str, position: int | None = None) -> "Step | None":
        by_position = self.arguments[position : position + 1] if position is not None else []
        return self.keywords.get(name) or next(iter(by_position), None)

    def is_call(self, *names: str) -> bool:
        return self.kind is Kind.CALL and self.name in names

    def upstream(self) -> list["Step"]:
        """Itself and all that it was made from, the closest first."""
        if self._upstream is None:
            found, seen = [self], {self}
            for step in found:
                for source in step.sources:
                    if source not in seen and len(found) < _MOST_UPSTREAM:
                        seen.add(source)
                        found.append(source)
            # Without itself, since `grade` turns off the collector that would free such a cycle.
            self._upstream = found[1:]
        return [self, *self._upstream]

    def made_by(self, *names: str) -> "Step | None":
        """The closest call upstream that has one of these names."""
        return next((step for step in self.upstream() if step.name in names and step.kind is Kind.CALL), None)

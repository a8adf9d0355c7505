"""Expressions as steps. Nothing is called: only arithmetic on numbers that are written out is worked out."""

import ast
import math
import operator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from grader.notebooks.outline import Place
from grader.notebooks.steps import Kind, Literal, Step

#: Code that takes more steps than this is followed no further. A homework takes a few thousand.
MOST_STEPS = 30_000
_ARITHMETIC = {"Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "Div": operator.truediv}
_COMPARISONS = {"Eq": operator.eq, "NotEq": operator.ne, "Is": operator.eq, "IsNot": operator.ne}
_CHANGE_THEIR_OBJECT = ("fit", "append", "extend", "sort", "remove", "update")


class TooLong(Exception):
    pass


class Function(NamedTuple):
    node: ast.FunctionDef
    cell: int


@dataclass
class Variable:
    value: Step
    function: Function | None = None


class Evaluator:
    """The half of a `Flow` that knows expressions. The other half follows statements."""

    def __init__(self) -> None:
        #: In the order in which they would happen.
        self.steps: list[Step] = []
        #: What each expression gave when it was last met.
        self.values: dict[ast.expr, Step] = {}
        self.top_level: dict[str, Variable] = {}
        self.scope = self.top_level
        self.cell, self.run_from = 0, Place(0, 0)
        self.loops: tuple[tuple[ast.AST, int], ...] = ()
        self.caller: Step | None = None
        self._visited = 0

    def enter(self, function: Function, given: dict[str, Variable]) -> Step | None:
        """Follow a function's body, and give what it returns."""
        raise NotImplementedError

    def note_read(self, name: ast.Name, value: Step) -> None:
        raise NotImplementedError

    def note_write(self, name: str) -> None:
        raise NotImplementedError

    def add(self, kind: Kind, name: str, inputs: list[Step], node: ast.AST) -> Step:
        if len(self.steps) >= MOST_STEPS:
            raise TooLong
        step = Step(kind, name, inputs, Place(self.cell, getattr(node, "lineno", 1)), node, self.run_from, self.loops)
        step.caller = self.caller
        self.steps.append(step)
        return step

    def variable(self, name: str) -> Variable | None:
        return self.scope.get(name) or self.top_level.get(name)

    def bind(self, target: ast.expr, value: Step) -> None:
        if isinstance(target, ast.Name):
            self.scope[target.id] = Variable(value)
            value.names.append(target.id)
            self.note_write(target.id)
        elif isinstance(target, ast.Tuple | ast.List):
            is_written_out = value.name == "tuple" and len(value.inputs) == len(target.elts)
            for index, each in enumerate(target.elts):
                item = value.inputs[index] if is_written_out else self.add(Kind.ITEM, "item", [value], value.node)
                if not is_written_out:
                    item.literal = index
                self.bind(each, item)
        elif isinstance(target, ast.Subscript | ast.Attribute):
            is_lookup = isinstance(target, ast.Subscript)
            key = self.value(target.slice) if isinstance(target, ast.Subscript) else self._literal(target, target.attr)
            holder = _root(target) if is_lookup else target.value
            self.change(holder, self.add(Kind.STORE, "store", [self.value(holder), value, key], target))

    def change(self, holder: ast.expr, changed: Step) -> None:
        """What a variable holds is changed in place, for every name that it goes by."""
        root = _root(holder)
        if (
            isinstance(root, ast.Name)
            and (variable := self.variable(root.id))
            and variable.value.kind is not Kind.MODULE
        ):
            if root is not holder:
                changed = self.add(Kind.STORE, "store", [variable.value, changed], holder)
            variable.value = changed
            changed.names.append(root.id)
            self.note_write(root.id)

    def value(self, node: ast.expr) -> Step:
        self._visited += 1
        if self._visited > 3 * MOST_STEPS:
            raise TooLong
        step = self.values[node] = self._step(node)
        return step

    def _step(self, node: ast.expr) -> Step:
        match node:
            case ast.Name():
                return self._name(node)
            case ast.Constant(str() | int() | float() | None as literal):
                return self._literal(node, literal)
            case ast.Call():
                return self._call(node)
            case ast.Attribute(holder, name):
                owner = self.value(holder)
                return self.add(Kind.MODULE if owner.kind is Kind.MODULE else Kind.ATTRIBUTE, name, [owner], node)
            case ast.Subscript(holder, key):
                return self._look_up(node, self.value(holder), self.value(key))
            case ast.Slice(start, stop):
                ends = {name: self.value(end) for name, end in (("start", start), ("stop", stop)) if end}
                step = self.add(Kind.SLICE, "slice", [], node)
                step.keywords = ends
                return step
            case ast.BinOp(left, symbol, right):
                return self.operate(node, symbol, [self.value(left), self.value(right)])
            case ast.Compare(left, [comparison], [right]):
                return self.operate(node, comparison, [self.value(left), self.value(right)])
            case ast.UnaryOp(sign, operand):
                return self.operate(node, sign, [self.value(operand)])
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return self.add(Kind.LIST, type(node).__name__.lower(), list(map(self.value, items)), node)
            case ast.Dict(keys, values):
                step = self.add(Kind.MAPPING, "dict", list(map(self.value, values)), node)
                pairs = zip(keys, step.inputs, strict=True)
                step.keywords = {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}
                return step
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda(parameters, body):
                outside = self.scope
                self.scope = outside | {each.arg: self._unknown(node) for each in parameters.args}
                result, self.scope = self.value(body), outside
                return result
        inside = [self.value(each) for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        return self.add(Kind.UNKNOWN, "", inside, node)

    def _unknown(self, node: ast.AST) -> Variable:
        return Variable(self.add(Kind.UNKNOWN, "", [], node))

    def _literal(self, node: ast.AST, literal: Literal) -> Step:
        step = self.add(Kind.LITERAL, "", [], node)
        step.has_literal = not isinstance(literal, int | float) or abs(literal) < 1e100
        step.literal = literal if step.has_literal else None
        return step

    def _name(self, node: ast.Name) -> Step:
        variable = self.variable(node.id)
        if variable is None:
            return self.add(Kind.MODULE, node.id, [], node)  # A built-in, or from an import with a star.
        if variable.function:
            # It is handed to something that will call it, such as `apply`.
            given = {each.arg: self._unknown(node) for each in variable.function.node.args.args}
            return self.enter(variable.function, given) or variable.value
        self.note_read(node, variable.value)
        return variable.value

    def _look_up(self, node: ast.expr, holder: Step, key: Step) -> Step:
        if holder.kind is Kind.MAPPING and key.has_literal and str(key.literal) in holder.keywords:
            return holder.keywords[str(key.literal)]
        return self.add(Kind.LOOKUP, "lookup", [holder, key], node)

    def operate(self, node: ast.AST, symbol: ast.AST, operands: list[Step]) -> Step:
        step = self.add(Kind.OPERATOR, type(symbol).__name__, operands, node)
        numbers = [each.number for each in operands if each.number is not None]
        if step.name in _COMPARISONS and all(each.has_literal for each in operands):
            step.has_literal, step.literal = True, _COMPARISONS[step.name](*(each.literal for each in operands))
        elif step.name == "USub" and isinstance(operands[0].literal, int | float) and numbers:
            step.has_literal, step.literal = True, -operands[0].literal
        elif step.name in _ARITHMETIC and len(numbers) == 2:
            with suppress(ZeroDivisionError):
                step.literal = float(f"{_ARITHMETIC[step.name](*numbers):.12g}")
                step.has_literal = math.isfinite(step.literal)
        return step

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Step:
        outside, loops = self.scope, self.loops
        self.scope, self.loops = dict(outside), (*loops, (node, 0))
        tests: list[Step] = []
        for each in node.generators:
            self.bind(each.target, self.add(Kind.EACH, "each", [self.value(each.iter)], node))
            tests += map(self.value, each.ifs)
        made = self.value(node.value if isinstance(node, ast.DictComp) else node.elt)
        self.scope, self.loops = outside, loops
        return self.add(Kind.LIST, "comprehension", [made, *tests], node)

    def _call(self, node: ast.Call) -> Step:
        variable = self.variable(node.func.id) if isinstance(node.func, ast.Name) else None
        if variable and variable.function:
            return self._own_call(node, variable.function)
        called = self.value(node.func)
        is_method = called.kind is Kind.ATTRIBUTE
        inputs = [*(called.inputs if is_method else ()), *map(self.value, node.args)]
        keywords = self._keywords(node)
        step = self.add(Kind.CALL, called.name.rpartition(".")[2], inputs, node)
        step.keywords, step.is_method = keywords, is_method
        in_place = keywords.get("inplace")
        if (
            is_method
            and isinstance(node.func, ast.Attribute)
            and (step.name in _CHANGE_THEIR_OBJECT or (in_place and in_place.literal))
        ):
            self.change(node.func.value, step)
        elif step.name == "shuffle" and len(node.args) == 1 and not keywords:
            self.change(node.args[0], step)
        return step

    def _keywords(self, node: ast.Call) -> dict[str, Step]:
        keywords: dict[str, Step] = {}
        for each in node.keywords:
            value = self.value(each.value)
            keywords |= {each.arg: value} if each.arg else value.keywords or {"**": value}
        return keywords

    def _own_call(self, node: ast.Call, function: Function) -> Step:
        parameters = function.node.args
        names = [each.arg for each in (*parameters.posonlyargs, *parameters.args)]
        written = dict(zip(reversed(names), reversed(parameters.defaults), strict=False))
        written |= dict(zip(names, node.args, strict=False))
        given = {name: Variable(self.value(each)) for name, each in written.items()}
        given |= {name: Variable(value) for name, value in self._keywords(node).items()}
        for name, each in written.items():
            # The function can change the caller's table in place.
            if isinstance(each, ast.Name) and (same := self.variable(each.id)):
                given[name] = same
        call = self.add(Kind.OWN_CALL, function.node.name, [], node)
        call.keywords = {name: variable.value for name, variable in given.items()}
        outermost = self.caller
        self.caller = outermost or call
        result = self.enter(function, given) or call
        self.caller = outermost
        result.names.append(function.node.name)
        return result


def _root(node: ast.expr) -> ast.expr:
    """`frame`, for `frame.loc[rows, "name"]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node

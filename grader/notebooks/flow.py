"""How values flow through a notebook, worked out from its syntax trees alone.

The cells are followed from top to bottom, into the notebook's own functions. A loop is followed twice, which shows
what one round leaves to the next. Where an `if` cannot be decided, both branches are followed.
"""

import ast
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from grader.notebooks.expressions import Evaluator, Function, TooLong, Variable
from grader.notebooks.outline import Place
from grader.notebooks.python import parsed
from grader.notebooks.steps import Kind, Step
from grader.records import Notebook

_DEEPEST_CALL = 6


class Read(NamedTuple):
    """A use of a top-level variable."""

    name: str
    value: Step
    place: Place
    node: ast.AST
    loops: tuple[tuple[ast.AST, int], ...]


class Flow(Evaluator):
    def __init__(self, notebook: Notebook) -> None:
        super().__init__()
        self.reads: list[Read] = []
        #: For each top-level variable, the cells that assign or change it.
        self.writers: dict[str, set[int]] = {}
        #: The values that are printed, that end a cell, or that decide an `if`.
        self.shown: list[Step] = []
        self._returns: list[list[Step]] = []
        with suppress(TooLong):
            for cell in parsed(notebook):
                for statement in cell.statements:
                    self._follow_from_the_top(cell.cell.number, statement)
                last = cell.statements[-1] if cell.statements else None
                if isinstance(last, ast.Expr) and last.value in self.values:
                    self.shown.append(self.values[last.value])
        self.shown += [step for step in self.steps if step.is_call("print", "pprint", "display")]

    def _follow_from_the_top(self, cell: int, statement: ast.stmt) -> None:
        self.cell, self.run_from, self.loops = cell, Place(cell, statement.lineno), ()
        self.scope, self._returns, self.caller = self.top_level, [], None
        with suppress(RecursionError):
            self._follow([statement])

    def _follow(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            match statement:
                case ast.Assign(targets, value):
                    for target in targets:
                        self._assign(target, value)
                case ast.AnnAssign(target, _, value) if value:
                    self._assign(target, value)
                case ast.AugAssign(target, operator, value):
                    self.bind(target, self.operate(statement, operator, [self.value(target), self.value(value)]))
                case ast.Expr(value):
                    self.value(value)
                case ast.Return(value) if value and self._returns:
                    self._returns[-1].append(self.value(value))
                case ast.For(target, items, body):
                    self._loop(statement, body, target, self.value(items))
                case ast.While(_, body):
                    self._loop(statement, body)
                case ast.If(test, body, otherwise):
                    decided = self.value(test)
                    self.shown.append(decided)
                    self._follow((body if decided.literal else otherwise) if decided.has_literal else otherwise + body)
                case ast.With(body=body) | ast.Try(body=body):
                    self._follow(body)
                case ast.FunctionDef(name):
                    self.scope[name] = Variable(
                        self.add(Kind.UNKNOWN, name, [], statement), Function(statement, self.cell)
                    )
                case ast.Import() | ast.ImportFrom():
                    self._import(statement)
                case ast.Delete(targets):
                    self._delete(targets)

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name) and isinstance(value, ast.Name) and (same := self.variable(value.id)):
            # Two names for one table: a change through either shows in both.
            self.value(value).names.append(target.id)
            self.scope[target.id] = same
            self.note_write(target.id)
        else:
            self.bind(target, self.value(value))

    def _loop(
        self, loop: ast.stmt, body: list[ast.stmt], target: ast.expr | None = None, items: Step | None = None
    ) -> None:
        around = self.loops
        for round_ in (0, 1):
            self.loops = (*around, (loop, round_))
            if target and items:
                self.bind(target, self.add(Kind.EACH, "each", [items], loop))
            self._follow(body)
        self.loops = around

    def _import(self, statement: ast.Import | ast.ImportFrom) -> None:
        for alias in statement.names:
            name = alias.asname or alias.name.partition(".")[0]
            self.scope[name] = Variable(self.add(Kind.MODULE, alias.name if alias.asname else name, [], statement))

    def _delete(self, targets: list[ast.expr]) -> None:
        for target in targets:
            if isinstance(target, ast.Subscript):
                dropped = self.add(Kind.CALL, "drop", [self.value(target.value), self.value(target.slice)], target)
                dropped.is_method = True
                self.change(target.value, dropped)

    def note_read(self, name: ast.Name, value: Step) -> None:
        if self.variable(name.id) is self.top_level.get(name.id):
            self.reads.append(Read(name.id, value, Place(self.cell, name.lineno), name, self.loops))

    def note_write(self, name: str) -> None:
        if self.scope is self.top_level:
            self.writers.setdefault(name, set()).add(self.cell)

    def enter(self, function: Function, given: dict[str, Variable]) -> Step | None:
        if len(self._returns) >= _DEEPEST_CALL:
            return None
        outside = self.scope, self.cell
        self.scope, self.cell = given, function.cell
        self._returns.append([])
        self._follow(function.node.body)
        self.scope, self.cell = outside
        return next(reversed(self._returns.pop()), None)


@lru_cache(maxsize=2)
def flow_of(notebook: Notebook) -> Flow:
    return Flow(notebook)

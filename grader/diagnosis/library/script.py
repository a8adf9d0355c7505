"""The reference as operators read it: its syntax trees, and what each expression gave in the traced run."""

import ast
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TypeVar

from grader.runs.edits import Splice
from grader.runs.trace import Fact, Trace, place_of
from grader.syntax import Offsets, assigned, called_name, parse

Node = ast.expr | ast.stmt | ast.keyword
T = TypeVar("T", bound=ast.AST)
_NEVER_EVALUATED = Fact("other")
#: For what many operators ask of the same script.
per_script = lru_cache(maxsize=1)


class Script:
    def __init__(self, texts: Sequence[str], trace: Trace) -> None:
        """`texts` are the reference's code, and then the bank's expressions."""
        self.texts, self._facts, self.seconds = texts, trace.facts, trace.seconds
        self.tree = parse(texts[0])
        self._offsets = list(map(Offsets, texts))
        self._text_index: dict[ast.AST, int] = {}
        self.parent: dict[ast.AST, ast.AST] = {}
        #: In the order of the text, all nodes that an answer can depend on.
        self.nodes: list[Node] = []
        needed_lines = set(trace.needed_lines)
        for statement in self.tree.body:
            self._add(statement, self.tree, 0, is_needed=statement.lineno in needed_lines)
        for index, text in enumerate(texts[1:], 1):
            # The trace places an expression's nodes as if it had no leading space.
            if text == text.lstrip():
                tree = parse(text)
                self._add(tree.body[0], tree, index, is_needed=True)

    def _add(self, node: ast.AST, parent: ast.AST, text_index: int, is_needed: bool) -> None:
        self.parent[node], self._text_index[node] = parent, text_index
        if is_needed and isinstance(node, Node):
            self.nodes.append(node)
        # Python 3.11 gives no true places inside an f-string.
        if not isinstance(node, ast.JoinedStr):
            for child in ast.iter_child_nodes(node):
                self._add(child, node, text_index, is_needed)

    def fact(self, node: ast.AST | None) -> Fact:
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            is_real = isinstance(node.value, float)
            return Fact("real" if is_real else "whole", number=node.value, is_real=is_real, times=1)  # type: ignore[arg-type]
        if not isinstance(node, ast.expr) or node not in self._text_index:
            return _NEVER_EVALUATED
        return self._facts.get(place_of(self._text_index[node], node), _NEVER_EVALUATED)

    def span(self, node: Node) -> Splice:
        """The node's place, with its text as it stands."""
        index = self._text_index[node]
        start, end = self._offsets[index](node)
        return Splice(index, start, end, self.texts[index][start:end])

    def code(self, node: Node) -> str:
        """The node's text, in brackets unless it is safe to put anywhere."""
        text = self.span(node).new
        is_atom = isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.Constant | ast.List)
        return text if is_atom and "\n" not in text else f"({text})"

    def find(self, kind: type[T]) -> list[T]:
        """The nodes of one type, less the expressions that never ran."""
        found: list[T] = [node for node in self.nodes if isinstance(node, kind)]
        is_traced = issubclass(kind, ast.Call | ast.BinOp | ast.Compare | ast.Attribute | ast.Subscript | ast.Name)
        return [node for node in found if not is_traced or self.fact(node).times]

    def calls(self, *names: str) -> list[ast.Call]:
        """The calls of libraries' functions or methods with these names, whatever they were imported as."""
        return [call for call in self._calls if self.name(call) in names and not self.is_own(call)]

    def own_calls(self, name: str = "") -> list[ast.Call]:
        """The calls of one of the reference's own functions, or of them all."""
        return [call for call in self._calls if self.is_own(call) and name in ("", self.name(call))]

    def is_own(self, call: ast.Call) -> bool:
        return isinstance(call.func, ast.Name) and call.func.id in self.functions

    def name(self, call: ast.Call) -> str:
        name = called_name(call)
        return self._aliases.get(name, name) if isinstance(call.func, ast.Name) else name

    def receiver(self, call: ast.Call) -> ast.expr | None:
        """The object whose method is called. None for a function, be it spelt `np.mean`."""
        if not isinstance(call.func, ast.Attribute):
            return None
        root = call.func.value
        while isinstance(root, ast.Attribute):
            root = root.value
        return None if isinstance(root, ast.Name) and root.id in self._aliases else call.func.value

    def subject(self, call: ast.Call) -> ast.expr | None:
        """`x`, for both `x.mean()` and `np.mean(x)`."""
        return self.receiver(call) or (call.args[0] if call.args else None)

    def within(self, node: ast.AST, *kinds: type[ast.AST]) -> ast.AST | None:
        """The closest node of one of these types around this one."""
        around = self.parent.get(node)
        while around and not isinstance(around, kinds):
            around = self.parent.get(around)
        return around

    def scope(self, node: ast.AST) -> ast.AST:
        return self.within(node, ast.FunctionDef) or self.tree

    def top_statement(self, node: ast.AST) -> ast.stmt | None:
        """None for a node of the bank's expressions."""
        while isinstance(node, ast.AST) and not isinstance(self.parent[node], ast.Module):
            node = self.parent[node]
        return node if self.parent[node] is self.tree and isinstance(node, ast.stmt) else None

    def blocks(self) -> Iterator[list[ast.stmt]]:
        """Each list of statements that run one after another."""
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Module | ast.FunctionDef | ast.For | ast.While | ast.With | ast.If):
                yield node.body

    def bindings(self, name: str, scope: ast.AST) -> list[ast.stmt]:
        """The statements that assign a name in a scope, in order."""
        return self._bindings.get((name, scope), [])

    def sources(self, name: ast.Name) -> list[ast.expr]:
        """The expressions that a name may have its value from: an assignment's, a loop's, or a caller's arguments."""
        for scope in dict.fromkeys([self.scope(name), self.tree]):
            bindings = self.bindings(name.id, scope)
            # A function, or one of the bank's expressions, runs later than its place in the text says.
            if scope is self.scope(name) and self.top_statement(name):
                bindings = [each for each in bindings if _is_bound_before(each, name)]
            if bindings:
                return [_value_bound(bindings[-1], name.id)]
            if isinstance(scope, ast.FunctionDef) and name.id in parameters(scope):
                given = [self.argument(call, name.id) for call in self.own_calls(scope.name)]
                return [each for each in (*given, _default(scope, name.id)) if each]
        return []

    def variables_before(self, node: ast.expr) -> dict[str, Fact]:
        """The top-level names that a node could have used, each with what it holds: the latest first."""
        statement, found = self.top_statement(node), {}
        for each in self.tree.body[: self.tree.body.index(statement) if statement else None]:
            if isinstance(each, ast.Assign) and isinstance(each.targets[0], ast.Name):
                found[each.targets[0].id] = self.fact(each.value)
        return dict(reversed(found.items()))

    def literals(self, node: ast.expr, depth: int = 6) -> list[ast.Constant]:
        """The constants that reach an expression unchanged, through names and parameters."""
        if isinstance(node, ast.Constant):
            return [node]
        if not isinstance(node, ast.Name) or not depth:
            return []
        return [constant for source in self.sources(node) for constant in self.literals(source, depth - 1)]

    def argument(self, call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
        """What a call passes for a parameter. For the reference's own functions, the position is known."""
        if self.is_own(call) and name in parameters(function := self.functions[self.name(call)]):
            position = parameters(function).index(name)
        if given := keyword(call, name):
            return given.value
        return call.args[position] if position is not None and position < len(call.args) else None

    @cached_property
    def functions(self) -> dict[str, ast.FunctionDef]:
        """The reference's own."""
        return {node.name: node for node in self.find(ast.FunctionDef)}

    @cached_property
    def _calls(self) -> list[ast.Call]:
        return self.find(ast.Call)

    @cached_property
    def _aliases(self) -> dict[str, str]:
        """Each imported name, with the name that it has in its library."""
        imported = (node for node in ast.walk(self.tree) if isinstance(node, ast.alias))
        return {each.asname or each.name.partition(".")[0]: each.name for each in imported}

    @cached_property
    def _bindings(self) -> dict[tuple[str, ast.AST], list[ast.stmt]]:
        found: dict[tuple[str, ast.AST], list[ast.stmt]] = {}
        for node in self.parent:
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.For):
                for name in assigned(node):
                    found.setdefault((name, self.scope(node)), []).append(node)
        return found


def keyword(call: ast.Call, name: str) -> ast.keyword | None:
    return next((each for each in call.keywords if each.arg == name), None)


def parameters(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs)]


def _default(function: ast.FunctionDef, name: str) -> ast.expr | None:
    positional = [each.arg for each in function.args.args]
    return dict(zip(reversed(positional), reversed(function.args.defaults), strict=False)).get(name)


def _is_bound_before(binding: ast.stmt, use: ast.Name) -> bool:
    last_line = binding.lineno if isinstance(binding, ast.For) else binding.end_lineno or 0
    return last_line < use.lineno


def _value_bound(binding: ast.stmt, name: str) -> ast.expr:
    if isinstance(binding, ast.For):
        return binding.iter
    assert isinstance(binding, ast.Assign | ast.AnnAssign) and binding.value
    if isinstance(binding.value, ast.Tuple) and len(binding.value.elts) == len(assigned(binding)) > 1:
        return binding.value.elts[assigned(binding).index(name)]
    return binding.value

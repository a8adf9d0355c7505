"""What each statement of a script may read, bind and change, and which names may share an object.

Every doubt is settled the safe way: a statement that does something unknown is marked as such, and always runs.
"""

import ast
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

from grader.runs import known_calls as known
from grader.runs.syntax import HOOKS
from grader.syntax import assigned, called_name, names_in

#: Stands for any object of which nothing is known, such as an iterator or a file. Even reading one may change it.
UNKNOWN = "<unknown>"
_DEFERRED = (ast.Lambda, ast.GeneratorExp)
_UNKNOWN_NODES = (
    *(ast.AsyncFor, ast.AsyncFunctionDef, ast.AsyncWith, ast.Await, ast.ClassDef, ast.Global, ast.Match, ast.Nonlocal),
    *(ast.Import, ast.ImportFrom, ast.Raise, ast.Try, ast.TryStar, ast.While, ast.With, ast.Yield, ast.YieldFrom),
)


@dataclass
class Effects:
    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    #: Names whose objects it may change in place.
    changes: set[str] = field(default_factory=set)
    is_unknown: bool = False


def recording(text: object) -> str:
    """The made-up name of the list in which `seen(text)` is recorded."""
    return f"<seen {text}>"


class Analysis:
    """Names are not told apart by scope or by time, which only makes more of them seem to share an object."""

    def __init__(self, statements: list[ast.stmt]) -> None:
        nodes = [node for statement in statements for node in ast.walk(statement)]
        #: The full name of what each imported name stands for.
        self._imported: dict[str, str] = {}
        bindings: list[str] = []
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    name = alias.asname or alias.name.partition(".")[0]
                    origin = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                    if self._imported.setdefault(name, origin) != origin:
                        bindings.append(name)
            elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                bindings.append(node.id)
            elif isinstance(node, ast.arg):
                bindings.append(node.arg)
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                bindings.append(node.name)
        self._own_names = set(bindings)
        self._functions = {
            node.name: node
            for node in statements
            if isinstance(node, ast.FunctionDef) and bindings.count(node.name) == 1 and not node.decorator_list
        }
        foreign = {name for name, origin in self._imported.items() if origin.split(".")[0] not in known.KNOWN_PACKAGES}
        # Which statements have drawn random numbers matters only once something has set or made a generator.
        reached = [*self._imported.values(), *(node.attr for node in nodes if isinstance(node, ast.Attribute))]
        #: Whether it imports a package or a module of which nothing is known.
        self.imports_unknown = any(
            self._imported[name].split(".")[0] not in sys.stdlib_module_names for name in foreign
        )
        self._draws_matter = self.imports_unknown or any("random" in name for name in reached)

        self._returns: dict[str, set[str]] = {}
        self._groups: dict[str, set[str]] = {}
        self._join([UNKNOWN, *foreign, *(self._own_names & self._imported.keys())])
        #: Names whose objects unknown code may have kept, and may look at later.
        self.escaped: set[str] = set()
        for node in nodes:
            self._note_sharing(node)
        #: The names that functions, lambdas and generators read whenever they come to run.
        self.read_later: set[str] = set()
        for node in nodes:
            if isinstance(node, (*_DEFERRED, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                self.read_later |= names_in(node)

    def sharing(self, names: Iterable[str]) -> set[str]:
        """These names, and all that may share an object with one of them."""
        return {other for name in names for other in self._groups.get(name, [name])}

    def effects(self, statement: ast.stmt) -> Effects:
        effects = Effects()
        if isinstance(statement, ast.FunctionDef) and statement.name in self._functions:
            # Its body runs where it is used.
            effects.binds.add(statement.name)
            for part in filter(None, (statement.args, statement.returns)):
                self._add_effects(part, effects, set())
        else:
            self._add_effects(statement, effects, set())
        effects.is_unknown |= UNKNOWN in self.sharing(effects.reads | effects.changes)
        return effects

    def _add_effects(self, root: ast.AST, effects: Effects, entered: set[str]) -> None:
        for node in ast.walk(root):
            if isinstance(node, _UNKNOWN_NODES) or (isinstance(node, ast.FunctionDef) and node.name not in entered):
                effects.is_unknown = True
            elif isinstance(node, ast.Name):
                if not isinstance(node.ctx, ast.Load):
                    effects.binds.add(node.id)
                if not isinstance(node.ctx, ast.Store):
                    effects.reads.add(node.id)
                if node.id in self._functions and node.id not in entered:
                    self._add_body(self._functions[node.id], effects, entered | {node.id})
            elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
                effects.changes |= self._sources(node.value)
                effects.is_unknown |= bool(names_in(node.value) & self._imported.keys())
            elif isinstance(node, ast.AugAssign):
                effects.reads |= names_in(node.target)
                effects.changes |= self._sources(node.target)
            elif isinstance(node, ast.Call):
                self._add_call(node, effects)
            elif isinstance(node, ast.Attribute) and node.attr in known.CHANGE_OWNER:
                effects.changes |= self._sources(node.value)

    def _add_body(self, function: ast.FunctionDef, effects: Effects, entered: set[str]) -> None:
        body = Effects()
        self._add_effects(function, body, entered)
        own = {name for node in ast.walk(function) for name in assigned(node)}
        own.update(each.arg for each in function.args.args)
        effects.reads |= body.reads - own
        effects.changes |= body.changes
        effects.is_unknown |= body.is_unknown

    def _add_call(self, call: ast.Call, effects: Effects) -> None:
        name = self._known_name(call)
        if name is None or (self._draws_matter and name in known.MAY_DRAW):
            effects.is_unknown = True
        elif name == "<record>":
            effects.changes.add(recording(ast.literal_eval(call.args[0])))

    def _known_name(self, call: ast.Call) -> str | None:
        """The name under which `known_calls` lists it, or a kind in angle brackets. None if it may do anything."""
        name, root = called_name(call), call.func
        while isinstance(root, ast.Attribute):
            root = root.value
        root_name = root.id if isinstance(root, ast.Name) else ""
        if root_name == HOOKS:
            return {"record": "<record>", "end_of_cell": "print"}.get(name)
        if root is call.func and name in self._functions and all(each.arg for each in call.keywords):
            return "<own function>"
        if any(each.arg is None or each.arg in known.WRITING_KEYWORDS for each in call.keywords):
            return None
        if root is call.func and name in self._own_names:
            return None
        if origin := self._imported.get(root_name):
            if origin.split(".")[0] not in known.KNOWN_PACKAGES or ".random" in origin + ast.unparse(call.func):
                return None
            if root is call.func:
                name = origin.rpartition(".")[2]
            may_write = origin.startswith("numpy") and len(call.args) > known.MOST_ARGUMENTS.get(name, inf)
            if may_write or name in known.CHANGE_OWNER:
                return None
            if origin.startswith("sklearn") and (name[:1].isupper() or name == "make_pipeline"):
                return "<estimator>"
            if origin.startswith("sklearn") and known.METRICS.fullmatch(name):
                return "score" if "silhouette" in name else "auc"  # That one samples at random.
        elif root is not call.func and name in known.CHANGE_OWNER:
            return name
        is_listed = any(name in each for each in (known.GIVE_NEW, known.MAY_SHARE, known.LAZY, known.MAY_DRAW))
        return name if is_listed else None

    def _join(self, names: Iterable[str]) -> None:
        group = self.sharing(names)
        for name in group:
            self._groups[name] = group

    def _note_sharing(self, node: ast.AST) -> None:
        if isinstance(node, ast.Assign):
            self._flow(node.targets, self._sources(node.value))
        elif isinstance(node, ast.AugAssign | ast.AnnAssign | ast.NamedExpr) and node.value:
            self._flow([node.target], self._sources(node.value))
        elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
            self._flow([node.target], self._items(node.iter))
        elif isinstance(node, ast.withitem) and node.optional_vars:
            self._flow([node.optional_vars], {UNKNOWN, *self._sources(node.context_expr)})
        elif isinstance(node, ast.FunctionDef) and self._functions.get(node.name) is node:
            defaults = [each for each in (*node.args.defaults, *node.args.kw_defaults) if each]
            if not all(isinstance(each, ast.Constant) for each in defaults):
                # A default lives on from one call to the next.
                self.escaped.update(_parameters(node))
                self._join([*_parameters(node), *self._all_sources(defaults)])
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            self._join([UNKNOWN, node.name, *names_in(node) - self._imported.keys()])
        elif isinstance(node, ast.Call):
            self._note_call(node)

    def _note_call(self, call: ast.Call) -> None:
        name = self._known_name(call)
        arguments = [*call.args, *(each.value for each in call.keywords)]
        owner = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        passed = self._all_sources([*owner, *arguments])
        if name is None:
            self.escaped |= passed
        elif name in known.FITTING or name == "<estimator>":
            self.escaped |= self._all_sources(arguments)
        elif name in known.CHANGE_OWNER:
            self._join(passed)
        elif name == "<record>":
            self._join([recording(ast.literal_eval(call.args[0])), *passed])
        if name == "<own function>":
            function = self._functions[called_name(call)]
            by_position = [each.arg for each in function.args.args]
            is_plain = len(by_position) == len(_parameters(function))
            if is_plain and not any(isinstance(each, ast.Starred) for each in call.args):
                given = dict(zip(by_position, call.args, strict=False)) | {k.arg or "": k.value for k in call.keywords}
                for parameter, argument in given.items():
                    self._join([parameter, *self._sources(argument)])
                return
        # A function that is called here, or handed to this call, may be given any of the arguments.
        for part in (call.func, *arguments):
            callee = self._functions.get(part.id) if isinstance(part, ast.Name) else part
            if isinstance(callee, ast.FunctionDef | ast.Lambda) and _parameters(callee):
                others = self._all_sources([each for each in (*owner, *arguments) if each is not part])
                self._join([*_parameters(callee), *others])

    def _flow(self, targets: list[ast.expr], sources: set[str]) -> None:
        if sources or len(targets) > 1:
            self._join(sources | self._all_sources(targets))

    def _all_sources(self, nodes: Iterable[ast.AST]) -> set[str]:
        return {name for node in nodes for name in self._sources(node)}

    def _returned(self, function: str) -> set[str]:
        """As `_sources`, for what one of the script's own functions returns."""
        if function not in self._returns:
            self._returns[function] = {UNKNOWN}  # This stays for a generator, and answers a recursive call.
            nodes = list(ast.walk(self._functions[function]))
            if not any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes):
                self._returns[function] = self._all_sources(node for node in nodes if isinstance(node, ast.Return))
        return set(self._returns[function])

    def _items(self, node: ast.expr) -> set[str]:
        """As `_sources`, for an expression that is read to its end on the spot, so that being lazy does no harm."""
        if isinstance(node, ast.Call) and self._known_name(node) in known.LAZY:
            owner = self._sources(node.func.value) if isinstance(node.func, ast.Attribute) else set()
            return owner | {name for each in node.args for name in self._items(each)}
        if isinstance(node, ast.GeneratorExp):
            return self._sources(node.elt)
        if isinstance(node, ast.Lambda):
            return self._sources(node.body)
        if isinstance(node, ast.Name) and node.id in self._functions:
            return self._returned(node.id)
        return self._sources(node)

    def _sources(self, node: ast.AST) -> set[str]:
        """The names whose objects the value of an expression may be, hold or be a part of."""
        if isinstance(node, ast.Name):
            if node.id in self._imported and UNKNOWN not in self.sharing([node.id]):
                return set()
            return {UNKNOWN if node.id in self._functions else node.id}
        if isinstance(node, ast.Compare | ast.JoinedStr):
            return set()
        if isinstance(node, (*_DEFERRED, ast.Await, ast.Yield, ast.YieldFrom)):
            return {UNKNOWN}
        if isinstance(node, ast.Attribute) and node.attr in known.CHANGE_OWNER | known.LAZY | {"flat"}:
            return {UNKNOWN, *self._sources(node.value)}
        if isinstance(node, ast.Attribute | ast.Subscript):
            return self._sources(node.value)
        if isinstance(node, ast.ListComp | ast.SetComp):
            return self._sources(node.elt)
        if not isinstance(node, ast.Call):
            return self._all_sources(ast.iter_child_nodes(node))
        name = self._known_name(node)
        if name is None:
            return {UNKNOWN}
        if name in known.GIVE_NEW:
            return set()
        if name == "<own function>":
            return self._returned(called_name(node))
        if name in known.LAZY:
            return {UNKNOWN, *self._items(node)}
        if name == "<estimator>":
            inner = [each.value for each in node.keywords if known.INNER_ESTIMATORS.fullmatch(each.arg or "")]
            return self._all_sources([*node.args, *inner])
        sources = self._sources(node.func.value) if isinstance(node.func, ast.Attribute) else set()
        if name == "fit":
            return sources
        if name in ("fit_transform", "transform") and node.args:
            return self._all_sources(node.args)
        for argument in (*node.args, *(each.value for each in node.keywords)):
            sources |= self._items(argument) if name in known.USE_AT_ONCE else self._sources(argument)
        return sources


def _parameters(function: ast.FunctionDef | ast.Lambda) -> list[str]:
    return [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]

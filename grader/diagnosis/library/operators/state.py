"""Something is left over from an earlier step, as happens in a notebook."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.diagnosis.library.editing import after, before, drop_keywords, replace, wrap
from grader.diagnosis.library.learning import (
    arguments,
    feature_frames,
    fits,
    target_column,
)
from grader.diagnosis.library.operator import Change, Rate, operator
from grader.diagnosis.library.parts import (
    seed_arguments,
    shuffles,
)
from grader.diagnosis.library.script import Script, parameters
from grader.runs.edits import Splice
from grader.syntax import assigned, names_in


def _is_empty(node: ast.expr) -> bool:
    return ast.unparse(node) in ("[]", "{}", "list()", "dict()", "0", "0.0")


def _repeated_assignments(script: Script) -> list[ast.Assign]:
    """Those in a loop or a function that ran more than once."""
    return [
        node
        for node in script.find(ast.Assign)
        if script.within(node, ast.For, ast.FunctionDef)
        and (script.fact(node.value).times > 1 or _is_empty(node.value))
    ]


def _made_once(script: Script, statement: ast.Assign) -> Splice:
    return wrap(script, statement.value, f"kit.first('line {statement.lineno}', {{}})")


def _made_once_in_each_loop(script: Script, statement: ast.Assign) -> list[Splice]:
    """As if a function's line stood just above each loop that calls it."""
    forget = f"kit.forget('line {statement.lineno}')"
    loops = [each for each in script.find(ast.For) if script.parent[each] is script.tree]
    around = [splice for loop in loops for splice in (before(script, loop, forget), after(script, loop, forget))]
    return [_made_once(script, statement), *around] if around and script.scope(statement) is not script.tree else []


@operator(
    "state.not_emptied",
    "A list or a total is not emptied between rounds",
    "The results of earlier rounds are still in it, so each summary covers them too. Start it afresh inside the outer "
    "loop, just before the inner one.",
    Rate.COMMON,
)
def not_emptied(script: Script) -> Iterator[Change]:
    for statement in _repeated_assignments(script):
        if _is_empty(statement.value) and isinstance(statement.value, ast.Constant):
            if (loop := script.within(statement, ast.For)) and isinstance(loop, ast.For):
                yield Change([before(script, loop, ast.unparse(statement)), replace(script, statement, "pass")])
        elif _is_empty(statement.value):
            yield Change([_made_once(script, statement)])
            yield Change(_made_once_in_each_loop(script, statement))
    for statement in script.find(ast.Assign):
        earlier = [each for name in assigned(statement) for each in script.bindings(name, script.tree)][:1]
        if _is_empty(statement.value) and script.scope(statement) is script.tree and earlier not in ([], [statement]):
            yield Change([replace(script, statement, "pass")], "it holds an earlier question's results too", 0.5)


@operator(
    "state.index_not_reset",
    "Each shuffle starts from the one before",
    "A shuffle changes its array in place. Unless the index is made afresh before each one, a seed is applied to the "
    "order that the last shuffle left, and the result depends on what ran earlier.",
    Rate.COMMON,
)
def index_not_reset(script: Script) -> Iterator[Change]:
    shuffled = {each.name for each in shuffles(script) if isinstance(each.statement, ast.Expr)}
    fresh = [each for each in script.find(ast.Assign) if shuffled.intersection(assigned(each))]
    for statement in fresh:
        if script.fact(statement.value).times > 1:
            yield Change([_made_once(script, statement)])
            yield Change(_made_once_in_each_loop(script, statement))
    if len(fresh) > 1:
        yield Change([replace(script, statement, "pass") for statement in fresh[1:]])


@operator(
    "state.rows_already_shuffled",
    "The table had been shuffled already",
    "The table was replaced by its shuffled self, so this shuffle started from another order than the file's. Give "
    "the shuffled rows a new name, and run the notebook again from the top.",
    Rate.COMMON,
)
def rows_already_shuffled(script: Script) -> Iterator[Change]:
    orders = [each for each in shuffles(script) if script.name(each.call) != "sample"]
    for pattern, detail, share in (
        ("kit.on_top_of_earlier('order', {}, False)", "by the first shuffle", 1),
        ("kit.on_top_of_earlier('order', {}, True)", "by every earlier shuffle", 0.5),
        ("{}[{}]", "by the same shuffle", 0.5),
    ):
        splices = [
            after(script, each.statement, f"{each.name} = {pattern.replace('{}', each.name)}") for each in orders
        ]
        yield Change(splices, detail, share)


@operator(
    "state.not_rebuilt",
    "Something is not computed again in each round",
    "A value from the first round was used in all the others. Everything that depends on the loop's variable, the "
    "target as much as the features, has to be computed inside the loop.",
)
def not_rebuilt(script: Script) -> Iterator[Change]:
    statements = [
        each
        for each in _repeated_assignments(script)
        if script.fact(each.value).has_rows or script.fact(each.value).kind in ("sequence", "estimator")
        if not _is_empty(each.value) and not names_in(each.value).intersection(assigned(each))
    ]
    targets = [each for each in statements if script.fact(each.value).is_series and _reads_target(script, each)]
    yield Change([_made_once(script, each) for each in targets], "the target", share=3)
    for statement in statements:
        yield Change([_made_once(script, statement)], share=0.5)


def _reads_target(script: Script, statement: ast.Assign) -> bool:
    target = target_column(script)
    return bool(target) and any(script.fact(node).name == target for node in ast.walk(statement.value))


@operator(
    "state.loop_variable_unused",
    "The loop does not use its variable",
    "Every round ran with the same setting, because the loop's variable never reached the call that needs it. When "
    "all rounds give the same result, look for a fixed value or a misspelt name.",
    Rate.COMMON,
)
def loop_variable_unused(script: Script) -> Iterator[Change]:
    loops: list[ast.For | ast.comprehension] = [*script.find(ast.For)]
    loops += [node for node in script.parent if isinstance(node, ast.comprehension)]
    for loop in loops:
        name, values = ast.unparse(loop.target), script.code(loop.iter)
        around = loop if isinstance(loop, ast.For) else script.parent[loop]
        passed = [
            node
            for call in script.find(ast.Call)
            if script.name(call) not in ("append", "print", "round", "str", "format") and call in ast.walk(around)
            for node in arguments(call)
            if isinstance(node, ast.Name) and node.id == name and script.fact(node).number is not None
        ]
        yield Change([replace(script, node, f"list({values})[-1]") for node in passed], "always the last value", 0.5)
        yield Change([replace(script, node, f"list({values})[0]") for node in passed], "always the first value", 0.3)
        yield Change([each for node in passed for each in _left_out(script, node)], "always the default")
        seeds = seed_arguments(script)
        fixed = [constant for seed in seeds for constant in script.literals(seed)]
        if fixed and any(_is_seed(script, node, seeds) for node in passed):
            yield Change([replace(script, node, ast.unparse(fixed[0])) for node in passed], "always the earlier seed")


def _is_seed(script: Script, argument: ast.expr, seeds: list[ast.expr]) -> bool:
    return argument in seeds or any(isinstance(each, ast.Name) and argument in script.sources(each) for each in seeds)


def _left_out(script: Script, argument: ast.expr) -> list[Splice]:
    """The call without this argument, unless that would leave it unseeded."""
    call, holder = script.within(argument, ast.Call), script.parent[argument]
    assert isinstance(call, ast.Call)
    if _is_seed(script, argument, seed_arguments(script)):
        return []
    if isinstance(holder, ast.keyword):
        return drop_keywords(script, call, holder.arg or "")
    is_last = argument is call.args[-1] and not call.keywords
    return [replace(script, argument, "")] if is_last and script.is_own(call) else []


@operator(
    "state.left_over",
    "A variable is left over from an earlier step",
    "This step used a variable that still held what an earlier question, or the last round of a loop, had put in it. "
    "Give each step's data and model their own names, and run the notebook again from the top.",
    Rate.COMMON,
)
def left_over(script: Script) -> Iterator[Change]:
    yield from _earlier_arguments(script)
    yield from _earlier_assignments(script)
    yield from _later_assignments(script)
    yield from _earlier_models(script)


def _earlier_arguments(script: Script) -> Iterator[Change]:
    """A call of the reference's own function gets, for one parameter, what the call before it got."""
    for name, function in script.functions.items():
        calls = [call for call in script.own_calls(name) if script.scope(call) is script.tree]
        for earlier, later in pairwise(calls):
            for parameter in parameters(function):
                old, new = script.argument(earlier, parameter), script.argument(later, parameter)
                varied = old and (script.within(old, ast.For) or ast.unparse(old) != ast.unparse(new or old))
                if old and new and varied and script.fact(new).number is None:
                    yield Change(
                        [wrap(script, old, "kit.keep('argument', {})"), replace(script, new, "kit.kept('argument')")]
                    )


def _earlier_assignments(script: Script) -> Iterator[Change]:
    """A name keeps its first value, or its last but one, where the reference assigns it anew."""
    for statement in script.find(ast.Assign):
        if script.parent[statement] is not script.tree or _is_empty(statement.value):
            continue
        for name in assigned(statement):
            earlier = [each for each in script.bindings(name, script.tree) if each.lineno < statement.lineno]
            if not earlier or name in names_in(statement.value):
                continue
            restore = after(script, statement, f"{name} = kit.kept('earlier')")
            yield Change([before(script, statement, f"kit.keep('earlier', {name})"), restore], share=0.3)
            if len(earlier) > 1 and isinstance(earlier[0], ast.Assign):
                yield Change([after(script, earlier[0], f"kit.keep('earlier', {name})"), restore], share=0.3)


def _earlier_models(script: Script) -> Iterator[Change]:
    """Another model that is still around makes the predictions."""
    for call in script.calls("predict", "predict_proba", "score"):
        if isinstance(model := script.receiver(call), ast.Name) and script.scope(call) is script.tree:
            models = [name for name, fact in script.variables_before(call).items() if fact.kind == "estimator"]
            yield from (Change([replace(script, model, name)], share=0.3) for name in models[:2] if name != model.id)


def _later_assignments(script: Script) -> Iterator[Change]:
    """A loop in between has overwritten what a later step relies on: here, by dropping a column in each round."""
    for loop in script.find(ast.For):
        columns = script.fact(loop.iter).columns
        frames = [node for node in feature_frames(script) if node.lineno > (loop.end_lineno or 0)]
        if columns and frames and any(fit.features in ast.walk(loop) for fit in fits(script)):
            yield Change([wrap(script, node, f"kit.without({{}}, [{columns[-1]!r}])") for node in frames])


@operator(
    "state.result_not_kept",
    "A step's result was not kept",
    "Methods such as `fillna`, `drop` and `sort_values` give a new table and leave the old one as it was. Assign the "
    "result, or the step has no effect.",
)
def result_not_kept(script: Script) -> Iterator[Change]:
    for statement in script.find(ast.Assign):
        call = statement.value
        is_step = isinstance(call, ast.Call) and script.name(call) in _TABLE_STEPS
        if is_step and names_in(statement.targets[0]) & names_in(call):
            yield Change([replace(script, statement, "pass")])
    for call in script.calls(*_TABLE_STEPS):
        yield Change(drop_keywords(script, call, "inplace"))


_TABLE_STEPS = ("drop", "replace", "sort_values", "clip", "astype", "lower", "strip", "rename", "map", "round")

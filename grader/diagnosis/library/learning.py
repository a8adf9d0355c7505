"""Where a reference fits models, applies them and scores them, and which column they predict."""

import ast
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from grader.diagnosis.library.script import Script, per_script

#: The metrics that belong to one class, or are averaged over the classes.
BY_CLASS = ("precision_score", "recall_score", "f1_score", "fbeta_score", "jaccard_score")
_FITTING = ("fit", "lstsq", "polyfit", "DMatrix", "cross_val_score", "cross_validate", "cross_val_predict")
_STATSMODELS = ("OLS", "WLS", "GLM", "Logit", "Probit", "Poisson")
_APPLYING = ("predict", "predict_proba", "decision_function", "score")
_READ_AS_NUMBERS = ("values", "to_numpy", "to_dict")
_TAKE_FEATURES = (*_FITTING, *_APPLYING, *_STATSMODELS, "fit_transform", "transform", "get_dummies", "add_constant")


class Fit(NamedTuple):
    features: ast.expr
    target: ast.expr


def arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(each.value for each in call.keywords)]


def library_fits(script: Script) -> list[Fit]:
    return [fit for call in script.calls(*_FITTING, *_STATSMODELS) if (fit := _fit_in(script, call))]


@per_script
def fits(script: Script) -> list[Fit]:
    """Those of libraries or, failing any, of the reference's own functions or its own normal equations."""
    found = library_fits(script) or [fit for call in script.own_calls() if (fit := _fit_in(script, call))]
    if not found and script.calls("inv", "pinv", "solve"):
        products = [(each.left, each.right) for each in script.find(ast.BinOp) if isinstance(each.op, ast.MatMult)]
        products += [(script.subject(call) or call, call.args[-1]) for call in script.calls("dot") if call.args]
        for left, right in products:
            if script.fact(left).width > script.fact(left).rows and script.fact(right).is_series:
                found.append(Fit(left, right))
    return found


def _fit_in(script: Script, call: ast.Call) -> Fit | None:
    """A call fits something if it is given a table, and a value for each of its rows."""
    for table in arguments(call):
        for series in arguments(call):
            features, target = script.fact(table), script.fact(series)
            if features.is_table and target.is_series and features.rows == target.rows:
                return Fit(table, series)
    return None


def applied_to(script: Script) -> list[ast.expr]:
    """The features for which a library's model predicts."""
    return [call.args[0] for call in script.calls(*_APPLYING) if call.args and script.fact(call.args[0]).is_table]


def metrics(script: Script) -> list[ast.Call]:
    """The calls that make one number from two series of the same length."""
    found = []
    for call in script.find(ast.Call):
        if len(call.args) >= 2 and script.fact(call).kind == "real":
            one, other = map(script.fact, call.args[:2])
            if one.is_series and other.is_series and one.rows == other.rows:
                found.append(call)
    return found


def estimators(script: Script) -> list[ast.Call]:
    """The calls that make one of scikit-learn's objects."""
    made = [call for call in script.find(ast.Call) if script.fact(call).kind == "estimator"]
    return [call for call in made if script.name(call) == script.fact(call).name]


def column_reads(script: Script) -> list[ast.Attribute | ast.Subscript]:
    """Each `frame.name` and `frame["name"]`."""
    reads: list[ast.Attribute | ast.Subscript] = [*script.find(ast.Attribute), *script.find(ast.Subscript)]
    return [node for node in reads if script.fact(node).name in script.fact(node.value).columns]


@per_script
def target_column(script: Script) -> str:
    """The name of the column that the models predict, found by following their target back. Empty if there is none."""
    reads = set(column_reads(script))
    waiting: deque[ast.AST] = deque(fit.target for fit in fits(script))
    visited = set(waiting)
    while waiting:
        node = waiting.popleft()
        if node in reads or (isinstance(node, ast.Call) and script.name(node) == "pop"):
            return script.fact(node).name
        for each in _inputs(script, node):
            if each not in visited and not script.fact(each).is_table:
                visited.add(each)
                waiting.append(each)
    return ""


def _inputs(script: Script, node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Name):
        yield from script.sources(node)
    elif isinstance(node, ast.Call) and script.is_own(node):
        yield from (each for each in ast.walk(script.functions[script.name(node)]) if isinstance(each, ast.Return))
    yield from ast.iter_child_nodes(node)


@per_script
def feature_frames(script: Script) -> list[ast.expr]:
    """The expressions at which frames stop being frames, on their way into a model."""
    if not fits(script):
        return []
    frames = [node.value for node in script.find(ast.Attribute) if node.attr in _READ_AS_NUMBERS]
    frames += [each for call in script.calls(*_TAKE_FEATURES, "array", "asarray") for each in arguments(call)]
    frames += [fit.features for fit in fits(script)]
    frames = [node for node in dict.fromkeys(frames) if script.fact(node).kind == "frame" and script.fact(node).columns]
    # A frame that has been encoded is the same features again.
    raw = {name for node in frames if script.fact(node).text_columns for name in script.fact(node).columns}
    return [node for node in frames if not raw or raw.issuperset(script.fact(node).columns)]


def summaries_of(script: Script, name: str) -> list[ast.Name]:
    """The uses of a table whose statements boil it down to something much smaller, and so do not just prepare it."""
    found = []
    for node in script.find(ast.Name):
        statement = script.within(node, ast.stmt)
        if node.id == name and isinstance(statement, ast.Assign | ast.Expr):
            result = script.fact(statement.value)
            if result.rows * 10 < script.fact(node).rows and not any(item.has_rows for item in result.items):
                found.append(node)
    return found

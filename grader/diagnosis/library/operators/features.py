"""The model is given other features, or the same ones in another form."""

import ast
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import pairwise

from grader.diagnosis.library.editing import drop_keywords, rename, replace, skip_call, wrap
from grader.diagnosis.library.learning import (
    applied_to,
    column_reads,
    estimators,
    feature_frames,
    fits,
    library_fits,
    target_column,
)
from grader.diagnosis.library.operator import Change, Rate, everywhere_and_alone, operator
from grader.diagnosis.library.patterns import other_keywords, other_names, skipped_calls
from grader.diagnosis.library.script import Script
from grader.runs.edits import Splice

_SCALERS = ("StandardScaler", "MinMaxScaler", "RobustScaler", "MaxAbsScaler", "Normalizer")
#: With more columns than this, leaving each out in turn would take the whole search.
_MOST_LEFT_OUT = 12


def _each_frame(script: Script, pattern: str) -> list[Splice]:
    return [wrap(script, node, pattern) for node in feature_frames(script)]


def _columns(script: Script) -> tuple[list[str], list[str]]:
    """The features that are numbers, and those that are not."""
    facts = list(map(script.fact, feature_frames(script)))
    texts = dict.fromkeys(name for fact in facts for name in fact.text_columns)
    numbers = dict.fromkeys(name for fact in facts for name in fact.columns if name not in texts)
    return list(numbers), list(texts)


def _without(script: Script, names: list[str]) -> list[Splice]:
    if not script.calls("ColumnTransformer", "make_column_transformer"):
        return _each_frame(script, f"kit.without({{}}, {names})") if names else []
    # A transformer names its columns, so they have to leave its lists.
    lists = [node for node in script.find(ast.List) if set(script.fact(node).columns).intersection(names)]
    return [replace(script, node, repr([c for c in script.fact(node).columns if c not in names])) for node in lists]


@operator(
    "features.one_left_out",
    "A feature was left out",
    "The model was fitted without one of the columns that the task lists. Print the columns that go into it.",
    Rate.COMMON,
)
def one_left_out(script: Script) -> Iterator[Change]:
    numbers, texts = _columns(script)
    for name in [*numbers, *texts][:_MOST_LEFT_OUT] if len(numbers + texts) > 1 else ():
        yield Change(_without(script, [name]), f"without `{name}`", 0.3)


@operator(
    "features.only_numbers",
    "The categorical features were left out",
    "Only the columns of numbers reached the model. The others have to be encoded, not dropped. If you pick columns "
    "by their `dtype`, print the list: text is not always `object`.",
    Rate.COMMON,
)
def only_numbers(script: Script) -> Iterator[Change]:
    yield Change(_without(script, _columns(script)[1]))


@operator(
    "features.only_categories",
    "The numerical features were left out",
    "Only the encoded categories reached the model. Add the columns of numbers to them.",
)
def only_categories(script: Script) -> Iterator[Change]:
    numbers, texts = _columns(script)
    yield Change(_without(script, numbers) if texts else [])


@operator(
    "features.only_one",
    "Only one feature was used",
    "The model was fitted on a single column, perhaps the one that the question mentions. It needs all the features.",
)
def only_one(script: Script) -> Iterator[Change]:
    numbers, texts = _columns(script)
    for name in numbers[: _MOST_LEFT_OUT // 2] if len(numbers + texts) > 2 else ():
        yield Change(_without(script, [each for each in numbers + texts if each != name]), f"`{name}` alone", 0.3)


def _selections(script: Script) -> list[ast.Subscript]:
    """Each `frame[names]` that picks some of a frame's columns."""
    return [
        node
        for node in script.find(ast.Subscript)
        if script.fact(node.slice).columns and 1 < script.fact(node).width < script.fact(node.value).width
    ]


@operator(
    "features.target_included",
    "The target is among the features",
    "The model was given the answer as one of its inputs, so its score is too good to be true. Remove the target from "
    "every table that becomes features.",
    Rate.COMMON,
)
def target_included(script: Script) -> Iterator[Change]:
    target = target_column(script)
    fill_sites = {script.receiver(call) for call in script.calls("fillna") if _is_assigned_back(script, call)}
    splices = [
        wrap(script, node.slice, f"[*{{}}, {target!r}]")
        for node in _selections(script)
        if target in script.fact(node.value).columns and target not in script.fact(node).columns
        if node not in fill_sites
    ]
    for call in script.calls("drop"):
        if set(script.fact(script.receiver(call)).columns) - set(script.fact(call).columns) == {target}:
            splices.append(skip_call(script, call))
    splices += [replace(script, node, "pass") for node in script.find(ast.Delete) if repr(target) in ast.unparse(node)]
    splices += [rename(script, call, "get") for call in script.calls("pop") if script.fact(call).name == target]
    yield Change(splices if target else [])
    scans = [
        loop.iter for loop in script.find(ast.For) if set(script.fact(loop.iter).columns) & set(_columns(script)[0])
    ]
    yield Change([wrap(script, names, f"[*{{}}, {target!r}]") for names in scans], "in a loop over the columns", 0.3)


def _is_assigned_back(script: Script, call: ast.Call) -> bool:
    statement = script.parent[call]
    return isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Subscript)


@operator(
    "features.all_columns",
    "More columns were used than the task lists",
    "The model was fitted on columns that the task leaves out. Select the listed ones first.",
)
def all_columns(script: Script) -> Iterator[Change]:
    target = target_column(script)
    for node in _selections(script) if target else ():
        whole, picked = script.fact(node.value), script.fact(node)
        is_left_out = [name for name in whole.columns if name not in (*picked.columns, *whole.text_columns, target)]
        if is_left_out and not isinstance(script.parent[node], ast.Subscript):
            yield Change([wrap(script, node.slice, f"[*{{}}, *{is_left_out}]")], share=0.5)
    for call in script.calls("drop") if target else ():
        dropped = set(script.fact(script.receiver(call)).columns) - set(script.fact(call).columns)
        if dropped and target not in dropped:
            yield Change([skip_call(script, call)])


@operator(
    "features.index_included",
    "The row index became a feature",
    "`reset_index()` keeps the old index as a new column unless it is given `drop=True`, and that column went into "
    "the model.",
)
def index_included(script: Script) -> Iterator[Change]:
    resets = [call for call in script.calls("reset_index") if script.fact(call).kind == "frame"]
    yield Change([each for call in resets for each in drop_keywords(script, call, "drop")])
    yield Change([] if resets else _each_frame(script, "{}.reset_index()"))


@operator(
    "features.scaled",
    "The features were scaled",
    "Scaling often helps a model, but it changes what regularisation and distances mean, so it gives other numbers. "
    "Leave the features as they are unless the task says to scale them.",
    Rate.COMMON,
    defensible=True,
)
def scaled(script: Script) -> Iterator[Change]:
    # Scaling twice is the same as once, so a reference that scales for some of its models needs no special case.
    for how, detail, share in (
        ("standard", "all", 1),
        ("numbers", "the numerical ones", 0.7),
        ("minmax", "to a range", 0.2),
    ):
        fitted = [wrap(script, fit.features, f"kit.scaled({{}}, {how!r}, fit=True)") for fit in library_fits(script)]
        applied = [wrap(script, node, f"kit.scaled({{}}, {how!r}, fit=False)") for node in applied_to(script)]
        yield Change(fitted + applied if fitted and not script.calls(*_SCALERS)[1:] else [], detail, share)
    tables = [call.args[0] for call in script.calls("train_test_split") if len(call.args) > 1]
    before_split = [wrap(script, each, "kit.scaled({}, 'standard', fit=True)") for each in tables[:1]]
    yield Change(before_split, "before the split", 0.5)
    expansions = [
        call
        for call in script.calls("fit_transform", "transform")
        if script.fact(script.receiver(call)).name == "PolynomialFeatures"
    ]
    scaling = {call: f"kit.scaled({{}}, 'standard', fit={script.name(call) != 'transform'})" for call in expansions}
    yield Change(
        [wrap(script, call.args[0], pattern) for call, pattern in scaling.items()], "before they are expanded", 0.5
    )


@operator(
    "features.not_scaled",
    "The features were not scaled as asked",
    "Distances and regularisation depend on each feature's scale. Use the scaler that the task names, and give the "
    "model its output, for the held-out rows too.",
    Rate.COMMON,
)
def not_scaled(script: Script) -> Iterator[Change]:
    scalers = script.calls(*_SCALERS)
    yield Change(
        [replace(script, call, "sklearn.preprocessing.FunctionTransformer()") for call in scalers], "no scaler"
    )
    others = {name: [f"sklearn.preprocessing.{each}" for each in _SCALERS[:2] if each != name] for name in _SCALERS}
    yield from other_names(script, others)
    transforms = [call for call in script.calls("transform") if script.fact(script.receiver(call)).name in _SCALERS]
    yield Change([replace(script, call, script.code(call.args[0])) for call in transforms], "only in training", 0.5)


@operator(
    "features.first_level",
    "One-hot encoding with another number of columns",
    "Dropping each category's first level, or keeping it, describes the same data. But a regularised model or a tree "
    "then comes out a little differently.",
    Rate.COMMON,
    defensible=True,
)
def first_level(script: Script) -> Iterator[Change]:
    dummies, encoders = script.calls("get_dummies"), script.calls("OneHotEncoder")
    yield from other_keywords(script, dummies, "drop_first", "True", None)
    yield from other_keywords(script, encoders, "drop", "'first'", None)
    if _columns(script)[1] and not dummies and not encoders:
        yield Change(_each_frame(script, "kit.without_first_levels({})"), "the first level dropped")


@operator(
    "features.as_codes",
    "Categories turned into numbers",
    "Numbering the categories tells the model that they have an order and distances. One-hot encoding gives each its "
    "own column.",
)
def as_codes(script: Script) -> Iterator[Change]:
    if encoders := script.calls("OneHotEncoder"):
        yield Change([replace(script, call, "sklearn.preprocessing.OrdinalEncoder()") for call in encoders])
    elif _columns(script)[1]:
        yield Change(_each_frame(script, "kit.as_codes({})"))


@operator(
    "features.other_order",
    "The features are in another order or form",
    "A tree or a forest draws features by their position, so the same seed gives another model when the columns come "
    "in another order, or as a sparse matrix in place of a dense one.",
    defensible=True,
)
def other_order(script: Script) -> Iterator[Change]:
    if not any("Tree" in name or "Forest" in name or "Boost" in name for name in map(script.name, estimators(script))):
        return
    yield from other_keywords(script, script.calls("DictVectorizer"), "sparse", "False", "True")
    yield from other_keywords(script, script.calls("DictVectorizer"), "sort", "False")
    yield Change(_each_frame(script, "{}.sort_index(axis=1)"), "sorted by name")


@operator(
    "features.no_intercept",
    "The model has no intercept",
    "Without a column of ones, the fit is forced through the origin. statsmodels and hand-written formulas do not add "
    "one by themselves.",
    Rate.COMMON,
)
def no_intercept(script: Script) -> Iterator[Change]:
    yield from skipped_calls(script, "add_constant")
    # A column of zeros keeps every later index right, and the pseudo-inverse copes with it.
    ones = [call for call in script.calls("ones") if fits(script)]
    inverses = [rename(script, call, "pinv") for call in script.calls("inv")]
    yield Change([*(wrap(script, call, "(0 * {})") for call in ones), *inverses] if ones else [], share=0.2)


@operator(
    "features.other_degree",
    "Polynomial features of another degree, or none",
    "The features were not expanded as the task says. Check the degree, and that both the training and the held-out "
    "rows go through the expansion.",
    Rate.COMMON,
)
def other_degree(script: Script) -> Iterator[Change]:
    calls = script.calls("PolynomialFeatures")
    degrees = [script.argument(call, "degree", 0) for call in calls]
    degrees += [script.argument(call, "deg", 2) for call in script.calls("polyfit")]
    for sign in "-+":
        yield from everywhere_and_alone([[wrap(script, each, f"{{}} {sign} 1")] for each in degrees if each])
    yield from other_keywords(script, calls, "include_bias", "False", None)
    yield from other_keywords(script, calls, "interaction_only", "True")


@operator(
    "features.other_column",
    "Another column was used",
    "The value comes from another column than the question names. Check the name, letter by letter.",
)
def other_column(script: Script) -> Iterator[Change]:
    target = target_column(script)
    by_name: dict[str, list[ast.Attribute | ast.Subscript]] = {}
    for node in column_reads(script):
        is_named = isinstance(node, ast.Attribute) or isinstance(node.slice, ast.Constant)
        if is_named and script.fact(node).name not in (target, *script.fact(node.value).text_columns):
            by_name.setdefault(script.fact(node).name, []).append(node)
    for name, reads in by_name.items():
        frame = script.fact(reads[0].value)
        others = [each for each in frame.columns if each != name and each not in frame.text_columns]
        for other in get_close_matches(name, others, n=2, cutoff=0.3):
            splices = [replace(script, node, f"{script.code(node.value)}[{other!r}]") for node in reads]
            yield Change(splices, f"`{other}` in place of `{name}`", 0.3)


def _pipelines(script: Script) -> Iterator[list[ast.expr]]:
    """The steps of each pipeline that is written out."""
    yield from (call.args for call in script.calls("make_pipeline"))
    for steps in (each for call in script.calls("Pipeline") if (each := script.argument(call, "steps", 0))):
        for written in script.sources(steps) if isinstance(steps, ast.Name) else [steps]:
            if isinstance(written, ast.List):
                yield [step.elts[1] for step in written.elts if isinstance(step, ast.Tuple)]


@operator(
    "features.pipeline_steps",
    "A step of the pipeline is missing or out of order",
    "Each step of a pipeline works on the output of the one before. List them as the task does, and make sure that it "
    "is the pipeline that you fit and score.",
    Rate.COMMON,
)
def pipeline_steps(script: Script) -> Iterator[Change]:
    for steps in filter(None, _pipelines(script)):
        if script.fact(steps[-1]).name not in _SCALERS:
            steps = steps[:-1]  # It is the model.
        yield from everywhere_and_alone([[replace(script, step, "'passthrough'")] for step in steps], "a step left out")
        for one, other in pairwise(steps):
            yield Change(
                [replace(script, one, script.code(other)), replace(script, other, script.code(one))],
                "two steps swapped",
                0.3,
            )

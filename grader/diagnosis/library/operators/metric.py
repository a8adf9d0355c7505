"""Something else is measured."""

import ast
from collections.abc import Iterator
from itertools import islice

from grader.diagnosis.library.editing import rename, replace, set_keyword, skip_call, wrap
from grader.diagnosis.library.learning import (
    BY_CLASS,
    fits,
)
from grader.diagnosis.library.operator import Change, Rate, everywhere_and_alone, operator
from grader.diagnosis.library.patterns import other_keywords, other_names
from grader.diagnosis.library.script import Script, keyword

_M = "sklearn.metrics."
_SIBLINGS = {
    "accuracy_score": [f"{_M}balanced_accuracy_score", f"{_M}f1_score", f"{_M}roc_auc_score"],
    "precision_score": [f"{_M}recall_score", f"{_M}accuracy_score"],
    "recall_score": [f"{_M}precision_score", f"{_M}accuracy_score"],
    "f1_score": [f"{_M}accuracy_score", f"{_M}precision_score"],
    "jaccard_score": [f"{_M}f1_score", f"{_M}accuracy_score"],
    "roc_auc_score": [f"{_M}average_precision_score"],
    "average_precision_score": [f"{_M}roc_auc_score"],
    "mean_squared_error": [f"{_M}mean_absolute_error"],
    "root_mean_squared_error": [f"{_M}mean_absolute_error"],
    "mean_absolute_error": [f"{_M}mean_squared_error", f"{_M}root_mean_squared_error"],
    "r2_score": [f"{_M}explained_variance_score", f"{_M}mean_squared_error"],
    "mutual_info_score": [f"{_M}normalized_mutual_info_score", f"{_M}adjusted_mutual_info_score"],
    "rsquared": ["rsquared_adj"],
    "rsquared_adj": ["rsquared"],
    "aic": ["bic"],
    "bic": ["aic"],
    "explained_variance_ratio_": ["explained_variance_"],
    "explained_variance_": ["explained_variance_ratio_"],
}
_OF_GROUPS = ("max", "first", "count")
_SPREADS = ("std", "var", "nanstd", "nanvar")


def _probabilities(script: Script) -> list[ast.Subscript]:
    """Each `model.predict_proba(...)[:, 1]`."""
    calls = script.calls("predict_proba")
    return [node for node in script.find(ast.Subscript) if node.value in calls and script.fact(node).is_series]


@operator(
    "metric.hard_labels",
    "Predicted classes in place of probabilities",
    "`predict` gives only 0 or 1, which throws away how sure the model is. An AUC, a log loss and a threshold "
    "all need that, so use `predict_proba`.",
    Rate.COMMON,
)
def hard_labels(script: Script) -> Iterator[Change]:
    sites = [[wrap(script, node, "({} > 0.5).astype(float)")] for node in _probabilities(script)]
    columns = [node.value for node in _probabilities(script)]
    scores = [call for call in script.calls("decision_function", "predict_proba") if call not in columns]
    sites += [[rename(script, call, "predict")] for call in scores]
    yield from everywhere_and_alone(sites, share=2)


@operator(
    "metric.sibling",
    "Another metric",
    "The number is a related measure, and not the one that the question asks for. Check the function's name against "
    "the question.",
)
def sibling(script: Script) -> Iterator[Change]:
    yield from other_names(script, _SIBLINGS)


@operator(
    "metric.default_scoring",
    "Scored by the default metric",
    "Without `scoring=`, cross-validation gives a classifier's accuracy or a regressor's R². Name the metric that you "
    "want.",
    Rate.COMMON,
)
def default_scoring(script: Script) -> Iterator[Change]:
    yield from other_keywords(
        script, [call for call in script.find(ast.Call) if keyword(call, "scoring")], "scoring", None
    )


@operator(
    "metric.arguments_swapped",
    "True and predicted values swapped",
    "A metric takes the true values first and the predictions second. The other way round, precision becomes recall, "
    "a confusion matrix is transposed, and R² is measured against the wrong spread.",
)
def arguments_swapped(script: Script) -> Iterator[Change]:
    names = ("r2_score", "precision_score", "recall_score", "confusion_matrix", "mean_absolute_percentage_error")
    pairs = [call.args[:2] for call in script.calls(*names) if len(call.args) > 1]
    yield from everywhere_and_alone(
        [[replace(script, a, script.code(b)), replace(script, b, script.code(a))] for a, b in pairs]
    )


@operator(
    "metric.other_average",
    "Averaged over the classes in another way",
    "A macro average gives each class the same weight, and a weighted one goes by their sizes. With neither, the "
    "score is the positive class's alone.",
)
def other_average(script: Script) -> Iterator[Change]:
    yield from other_keywords(script, script.calls(*BY_CLASS), "average", "'weighted'", "'macro'", "'micro'", None)
    for name in BY_CLASS:
        yield from islice(other_keywords(script, script.calls(name), "average", "'weighted'"), 1)


@operator(
    "metric.no_root",
    "The square root was left out, or taken once too often",
    "A mean of squares, such as a variance or an MSE, is in squared units. Its root, such as a standard deviation or "
    "an RMSE, is in the data's own. Check which of them the question asks for.",
    Rate.COMMON,
)
def no_root(script: Script) -> Iterator[Change]:
    roots = [call for call in script.calls("sqrt") if script.fact(call).kind == "real"]
    powers = [
        node
        for node in script.find(ast.BinOp)
        if isinstance(node.op, ast.Pow) and script.fact(node.right).number == 0.5
    ]
    sites = [[skip_call(script, call)] for call in roots] + [[replace(script, node.right, "1")] for node in powers]
    if fits(script):
        yield from everywhere_and_alone(sites, "no root")
    yield from other_names(script, {"root_mean_squared_error": [f"{_M}mean_squared_error"]})
    yield from other_keywords(script, script.calls("mean_squared_error"), "squared", None)
    if not sites:
        yield from other_names(script, {"mean_squared_error": [f"{_M}root_mean_squared_error"]})
    for change in other_names(script, {"std": ["var"], "var": ["std"]}):
        yield change._replace(share=change.share / 5)
    yield from other_names(script, {"stdev": ["statistics.variance"], "pstdev": ["statistics.pvariance"]})


@operator(
    "metric.ddof",
    "The other kind of standard deviation",
    "NumPy divides by *n*, while pandas and `statistics.stdev` divide by *n* − 1. With few values the two differ "
    "visibly. Use the one that the task names, or set `ddof=`.",
    Rate.COMMON,
)
def ddof(script: Script) -> Iterator[Change]:
    sites = []
    for call in script.calls(*_SPREADS, "sem", "zscore", "cov"):
        is_pandas = script.fact(script.receiver(call)).kind not in ("vector", "matrix") and script.receiver(call)
        default = 1 if is_pandas or script.name(call) in ("sem", "cov") else 0
        given = script.fact(script.argument(call, "ddof")).number
        sites.append([set_keyword(script, call, "ddof", "0" if (default if given is None else given) else "1")])
    yield from everywhere_and_alone(sites)
    for sample, population in (("stdev", "pstdev"), ("variance", "pvariance")):
        yield from other_names(script, {sample: [f"statistics.{population}"], population: [f"statistics.{sample}"]})


@operator(
    "metric.other_spread",
    "Another measure of spread",
    "The standard deviation, twice that, and the standard error all appear after a ± sign. Give the one that the "
    "question names.",
    Rate.RARE,
)
def other_spread(script: Script) -> Iterator[Change]:
    calls = [call for call in script.calls("std", "stdev", "pstdev") if script.fact(call).kind == "real"]
    yield Change([wrap(script, call, "(2 * {})") for call in calls], "twice the standard deviation")
    errors = [wrap(script, call, f"({{}} / len({script.code(script.subject(call) or call)}) ** 0.5)") for call in calls]
    yield Change(errors, "the standard error")
    yield from other_names(script, {"sem": ["numpy.std"]})


@operator(
    "metric.other_summary",
    "Another summary of the values",
    "The number is another summary than the question asks for, such as a mean for a median or a sum for a mean.",
    Rate.COMMON,
)
def other_summary(script: Script) -> Iterator[Change]:
    summaries = {"mean": ["median", "sum"], "median": ["mean"], "sum": ["mean", "count"], "nanmean": ["nanmedian"]}
    changes = list(other_names(script, summaries))
    # NumPy's arrays have no method for the median.
    arrays = [call for call in script.calls("mean") if script.fact(script.receiver(call)).kind == "vector"]
    changes += [Change([replace(script, c, f"numpy.median({script.code(script.subject(c) or c)})")]) for c in arrays]
    for group in script.calls("mean", "sum") if not fits(script) else ():
        if script.fact(group).has_rows:
            changes += [Change([rename(script, group, other)], f"`{other}`", 0.3) for other in _OF_GROUPS]
    for named in (each for call in script.calls("agg") for given in call.args for each in getattr(given, "elts", ())):
        if isinstance(named, ast.Constant) and named.value in summaries:
            # In a list, the name of the summary is also that of its column, which later steps use.
            others = (*summaries[str(named.value)], *_OF_GROUPS)
            changes += [Change([wrap(script, named, f"({{}}, {other!r})")], f"`{other}`", 0.3) for other in others]
    yield from (change._replace(share=change.share / (8 if fits(script) else 2)) for change in changes)


@operator(
    "metric.other_count",
    "Something else was counted",
    "`count` leaves missing values out, `size` and `len` include them, and `nunique` counts each value once. Check "
    "which of them answers the question.",
)
def other_count(script: Script) -> Iterator[Change]:
    yield from other_names(script, {"nunique": ["count"], "count": ["nunique", "size"], "size": ["count"]})
    yield from other_keywords(script, script.calls("nunique", "value_counts"), "dropna", "False")
    yield from other_keywords(script, script.calls("value_counts", "crosstab"), "normalize", None)


@operator(
    "metric.other_correlation",
    "Another measure of correlation",
    "Pearson's correlation measures a straight-line relation, and Spearman's and Kendall's compare ranks. A "
    "covariance is none of them, since it has units.",
)
def other_correlation(script: Script) -> Iterator[Change]:
    yield from other_keywords(script, script.calls("corr", "corrwith"), "method", "'spearman'", None, "'kendall'")
    others = {"pearsonr": ["scipy.stats.spearmanr"], "spearmanr": ["scipy.stats.pearsonr"], "corrcoef": ["numpy.cov"]}
    yield from other_names(script, others)


@operator(
    "metric.last_round_only",
    "The last round in place of the mean",
    "The number is the score of the last fold or round alone. Collect the score of each in a list, inside the loop, "
    "and summarise the list after it.",
)
def last_round_only(script: Script) -> Iterator[Change]:
    means = [(call, script.subject(call)) for call in script.calls("mean")]
    scores = [(call, values) for call, values in means if values and 1 < script.fact(values).rows <= 20]
    yield Change(
        [replace(script, call, f"list({script.code(values)})[-1]") for call, values in scores] if fits(script) else []
    )


@operator(
    "metric.other_class",
    "The other class was taken for the positive one",
    "Precision, recall and a probability all belong to one class. Check which label is 1, and take the column of "
    "`predict_proba` that goes with it.",
)
def other_class(script: Script) -> Iterator[Change]:
    columns = [
        node.slice.elts[-1]
        for node in script.find(ast.Subscript)
        if isinstance(node.slice, ast.Tuple) and node.value in script.calls("predict_proba")
    ]
    yield Change([wrap(script, column, "1 - {}") for column in columns], "the other column of probabilities")
    yield from other_keywords(script, script.calls(*BY_CLASS), "pos_label", "0")
    for name in BY_CLASS:
        yield from islice(other_keywords(script, script.calls(name), "pos_label", "0"), 1)

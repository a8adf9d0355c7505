"""Something else is measured, or the best of several is picked by another rule."""

from collections.abc import Iterator

from grader.diagnosis.spotting.code import Code
from grader.diagnosis.spotting.sign import Sign, spots
from grader.notebooks.steps import Kind, Step

_SEARCHES = ("min", "max", "argmin", "argmax", "idxmin", "idxmax", "sorted", "sort_values")
_COMPARISONS = ("Lt", "Gt", "LtE", "GtE")


def _on_the_way(step: Step, *names: str) -> Step | None:
    """A call between a step and the scores or the data that it is made from."""
    waiting = [step]
    for each in waiting:
        if each.is_call(*names):
            return each
        is_the_end = each.kind is Kind.CALL and each.name.endswith(("score", "_error", "sqrt", "corr", "fit"))
        if not is_the_end and len(waiting) < 200:
            waiting += [source for source in each.sources if source not in waiting]
    return None


def _searches(code: Code) -> list[Step]:
    """The steps that pick among scores."""
    compared = [step for step in code.steps if step.kind is Kind.OPERATOR and step.name in _COMPARISONS]
    measured = {use.step for use in code.uses("score", "correlation", "mutual information")}
    picking = [step for step in (*code.calls(*_SEARCHES), *compared) if not code.rows(step)]
    return [step for step in picking if not measured.isdisjoint(step.upstream())]


def _has_abs(search: Step) -> bool:
    key = search.argument("key")
    return bool(_on_the_way(search, "abs", "absolute") or (key and key.name == "abs"))


@spots("selection.not_rounded")
def not_rounded(theirs: Code, ours: Code) -> Iterator[Sign]:
    our_searches = _searches(ours)
    unrounded = [step for step in _searches(theirs) if not _on_the_way(step, "round", "around")]
    if theirs is not ours and any(_on_the_way(step, "round", "around") for step in our_searches):
        yield from (Sign(step, "compares scores that were not rounded") for step in reversed(unrounded))


@spots("selection.rounded_first")
def rounded_first(theirs: Code, ours: Code) -> Iterator[Sign]:
    for search in _searches(theirs) if theirs is not ours else ():
        if rounding := _on_the_way(search, "round", "around"):
            yield Sign(rounding, "rounds the scores before they are compared")


@spots("selection.signed")
def signed(theirs: Code, ours: Code) -> Iterator[Sign]:
    if theirs is not ours and any(map(_has_abs, _searches(ours))):
        for step in _searches(theirs):
            is_of_differences = any(each.name == "Sub" and not theirs.rows(each) for each in step.upstream())
            if is_of_differences and not _has_abs(step):
                yield Sign(step, "compares the differences with their signs")


@spots("selection.absolute")
def absolute(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in _searches(theirs) if theirs is not ours else ():
        if _has_abs(step):
            yield Sign(step, "compares absolute values")


@spots("selection.ties")
def ties(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from (Sign(step, "lets the last of equals win") for step in _searches(theirs) if step.name in ("LtE", "GtE"))


@spots("arithmetic.rounded_early")
def rounded_early(theirs: Code, ours: Code) -> Iterator[Sign]:
    for summary in theirs.calls("std", "mean", "stdev", "pstdev"):
        rounding = None if theirs.rows(next(iter(summary.inputs), None)) else _on_the_way(summary, "round", "around")
        places = rounding.sources[-1].number if rounding and rounding.sources else None
        if rounding and places:
            yield Sign(rounding, "rounds before the values are summarised", f"to {places:.0f} places")


@spots("metric.ddof")
def ddof(theirs: Code, ours: Code) -> Iterator[Sign]:
    def divisors(code: Code) -> dict[float | None, Step]:
        found = {}
        for step in code.calls("std", "var", "stdev", "pstdev"):
            is_pandas = step.is_method and not _on_the_way(step, "array", "cross_val_score")
            given = step.argument("ddof")
            found[given.number if given else float(step.name == "stdev" or is_pandas)] = step
        return found

    for fewer, step in divisors(theirs).items():
        if divisors(ours) and fewer not in divisors(ours):
            yield Sign(step, "divides by *n* − 1" if fewer else "divides by *n*")


@spots("metric.hard_labels")
def hard_labels(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.calls("roc_auc_score", "roc_curve", "log_loss", "average_precision_score"):
        scores = step.argument("y_score", 1)
        for each in scores.upstream() if scores else ():
            if each.is_call("predict") or (each.name in _COMPARISONS and each.made_by("predict_proba")):
                yield Sign(step, "is given predicted classes, not probabilities")
            if each.is_call("predict", "predict_proba", "decision_function"):
                break


@spots("metric.no_root", also_by_traits=True)
def no_root(theirs: Code, ours: Code) -> Iterator[Sign]:
    takes_a_root = theirs.calls("sqrt", "root_mean_squared_error") or any(
        step.name == "Pow" and step.inputs[1].number == 0.5 for step in theirs.steps
    )
    for step in () if takes_a_root else theirs.calls("mean_squared_error"):
        if not step.argument("squared"):
            yield Sign(step, "is not followed by a square root")

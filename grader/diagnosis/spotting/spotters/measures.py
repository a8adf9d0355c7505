"""Something else is measured, or the best of several is picked by another rule."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from grader.diagnosis.spotting.code import Code
from grader.diagnosis.spotting.sign import Sign, spots
from grader.notebooks.steps import COMPARISONS, ORDERINGS, Kind, Step

_SEARCHES = ("min", "max", "argmin", "argmax", "idxmin", "idxmax", "sorted", "sort_values")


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


@lru_cache(maxsize=2)
def _searches(code: Code) -> list[Step]:
    """The steps that pick among scores."""
    compared = [step for step in code.steps if step.kind is Kind.OPERATOR and step.name in ORDERINGS]
    measured = {use.step for use in code.uses("score", "scan", "correlation", "mutual information")} | {*code.fits}
    picking = [step for step in (*code.calls(*_SEARCHES), *compared) if not code.rows(step)]
    return [step for step in picking if not measured.isdisjoint(step.upstream())]


def _has_abs(search: Step) -> bool:
    key = search.argument("key")
    return bool(_on_the_way(search, "abs", "absolute") or (key and key.name == "abs"))


def _is_rounded(search: Step) -> bool:
    return bool(_on_the_way(search, "round", "around"))


def _unlike_ours(theirs: Code, ours: Code, test: Callable[[Step], bool]) -> list[Step]:
    """Their searches that pass a test, the last first. None, if the reference's pass and fail as often."""

    def count(code: Code, passing: bool) -> int:
        return len({step.node for step in _searches(code) if test(step) == passing})

    differs = count(theirs, True) > count(ours, True) or count(theirs, False) < count(ours, False)
    return [step for step in reversed(_searches(theirs)) if test(step) and differs]


@spots("selection.not_rounded")
def not_rounded(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in _unlike_ours(theirs, ours, lambda step: not _is_rounded(step)):
        yield Sign(step, "compares scores that were not rounded")


@spots("selection.rounded_first")
def rounded_first(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from (Sign(step, "compares scores that were rounded") for step in _unlike_ours(theirs, ours, _is_rounded))


@spots("selection.signed")
def signed(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in _unlike_ours(theirs, ours, lambda step: not _has_abs(step)):
        if any(each.name == "Sub" and not theirs.rows(each) for each in step.upstream()):
            yield Sign(step, "compares the differences with their signs")


@spots("selection.absolute")
def absolute(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from (Sign(step, "compares absolute values") for step in _unlike_ours(theirs, ours, _has_abs))


@spots("selection.position_for_value")
def position_for_value(theirs: Code, ours: Code) -> Iterator[Sign]:
    looked_up = {step.inputs[1] for step in theirs.steps if step.kind is Kind.LOOKUP}
    for step in theirs.calls("argmax", "argmin"):
        if step not in looked_up:
            yield Sign(step, "is a position, and is not looked up")


@spots("selection.no_guard", also_by_traits=True)
def no_guard(theirs: Code, ours: Code) -> Iterator[Sign]:
    def guards(code: Code) -> set[float | None]:
        """The fixed numbers that something is compared with, other than a prediction."""
        tests = [step for step in code.steps if step.name in COMPARISONS and not code.rows(step)]
        return {each.number for step in tests for each in step.inputs} - {None}

    if guards(ours) - guards(theirs):
        scores = [use.called_as for use in theirs.uses("scan")]
        yield from (Sign(step, "has no test for the special case") for step in (*_searches(theirs), *scores))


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
    def divisors(code: Code) -> Iterator[tuple[float | None, Step]]:
        """By how much each falls short of *n*."""
        for step in code.calls("std", "var", "stdev", "pstdev"):
            is_pandas = step.is_method and not _on_the_way(step, "array", "cross_val_score")
            given = step.argument("ddof")
            yield given.number if given else float(step.name == "stdev" or is_pandas), step

    our_divisors = dict(divisors(ours))
    for fewer, step in divisors(theirs):
        if our_divisors and fewer not in our_divisors:
            yield Sign(step, "divides by *n* − 1" if fewer else "divides by *n*")


@spots("metric.hard_labels")
def hard_labels(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.calls("roc_auc_score", "roc_curve", "log_loss", "average_precision_score"):
        scores = step.argument("y_score", 1)
        for each in scores.upstream() if scores else ():
            if each.is_call("predict") or (each.name in ORDERINGS and each.made_by("predict_proba")):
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


@spots("metric.arguments_swapped")
def arguments_swapped(theirs: Code, ours: Code) -> Iterator[Sign]:
    for use in theirs.uses("score"):
        predicted = [bool(each.made_by("predict", "predict_proba")) for each in use.step.inputs]
        if use.step.kind is Kind.CALL and predicted == [True, False]:
            yield Sign(use.step, "has the predictions first")

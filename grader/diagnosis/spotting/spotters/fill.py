"""Missing values are treated in another way."""

from collections.abc import Iterator

from grader.diagnosis.spotting.code import STATISTICS, Code
from grader.diagnosis.spotting.rows import (
    ALL,
    TEST,
    VALIDATION,
)
from grader.diagnosis.spotting.sign import Sign, spots
from grader.notebooks.steps import Kind, Step


def _filling(fill: Step) -> str:
    """`mean`, `median` or `mode`; `zero`; `text`; or nothing if it cannot be told."""
    value = fill.argument("value", 0)
    if value and value.has_literal:
        return "text" if isinstance(value.literal, str) else "zero" if value.number == 0 else ""
    statistic = value.made_by(*STATISTICS) if value else None
    return statistic.name if statistic else ""


@spots("fill.other_statistic")
def other_statistic(theirs: Code, ours: Code) -> Iterator[Sign]:
    our_ways = set(map(_filling, ours.calls("fillna")))
    for fill in theirs.calls("fillna"):
        if (way := _filling(fill)) and way not in our_ways and way != "text":
            yield Sign(fill, f"fills with {'' if way == 'zero' else 'the '}{way}", way)


@spots("fill.other_label")
def other_label(theirs: Code, ours: Code) -> Iterator[Sign]:
    fills = theirs.calls("fillna")
    if "text" in map(_filling, ours.calls("fillna")) and "text" not in map(_filling, fills):
        yield from (Sign(each, "fills the categories too", _filling(each)) for each in fills)


@spots("fill.filled_already")
def filled_already(theirs: Code, ours: Code) -> Iterator[Sign]:
    fills = [each for each in theirs.calls("fillna") if each.inputs]
    for fill in fills:
        earlier = fill.inputs[0].made_by("fillna")
        if earlier and _filling(earlier) == "zero" and _filling(fill) in STATISTICS:
            yield Sign(earlier, "had filled the gaps before the other option was tried")
        if earlier and _filling(earlier) in STATISTICS and _filling(fill) == "zero" and theirs.rows(earlier) == ALL:
            yield Sign(earlier, "had filled the gaps before the other option was tried", "all with")
    by_statistic = any(_filling(each) in STATISTICS for each in ours.calls("fillna"))
    if by_statistic and fills and all(_filling(each) == "zero" for each in fills):
        yield Sign(fills[-1], "is what fills the gaps for every option")


@spots("fill.own_statistic")
def own_statistic(theirs: Code, ours: Code) -> Iterator[Sign]:
    for use in theirs.uses("fill"):
        if use.rows in (VALIDATION, TEST):
            yield Sign(use.called_as, "is taken from held-out rows")


def _fills_of(code: Code, score: Step) -> set[str]:
    """How the rows that are scored on were filled, leaving aside those that the model was fitted on."""
    rows = {code.rows(each) for each in score.inputs} | {ALL}
    return {_filling(each) for each in score.upstream() if each.is_call("fillna") and code.rows(each) in rows}


@spots("fill.not_filled")
def not_filled(theirs: Code, ours: Code) -> Iterator[Sign]:
    if ours.calls("fillna"):
        for use in theirs.uses():
            is_unfilled = not (_fills_of(theirs, use.step) if use.purpose == "score" else use.step.made_by("fillna"))
            if is_unfilled and use.purpose != "fill" and not use.step.made_by("SimpleImputer", "dropna"):
                yield Sign(use.called_as, "is given rows whose gaps were not filled")


@spots("fill.parts_differ")
def parts_differ(theirs: Code, ours: Code) -> Iterator[Sign]:
    for use in theirs.uses("score"):
        fit = next((each for each in use.step.upstream() if each in theirs.fits), None)
        fitted = fit.made_by("fillna") if fit else None
        if fitted and (scored := _fills_of(theirs, use.step)) and _filling(fitted) not in scored:
            yield Sign(use.called_as, "scores rows that were filled otherwise than the model's")


@spots("fill.text_for_numbers")
def text_for_numbers(theirs: Code, ours: Code) -> Iterator[Sign]:
    for fill in theirs.calls("fillna"):
        value, filled = fill.argument("value", 0), next(iter(fill.inputs), fill)
        is_a_number_in_quotes = value and isinstance(value.literal, str) and value.literal.replace(".", "").isdigit()
        if is_a_number_in_quotes or (_filling(fill) == "text" and filled.kind is Kind.CALL):
            yield Sign(fill, "puts text into columns of numbers")

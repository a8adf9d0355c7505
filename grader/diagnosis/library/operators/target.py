"""Something else is predicted."""

import ast
from collections.abc import Iterator

from grader.diagnosis.library.editing import replace, skip_call, wrap
from grader.diagnosis.library.learning import (
    column_reads,
    feature_frames,
    metrics,
    target_column,
)
from grader.diagnosis.library.operator import Change, Rate, operator
from grader.diagnosis.library.patterns import other_names
from grader.diagnosis.library.script import Script
from grader.runs.edits import Splice

_LOGARITHMS = ("log", "log1p", "log10")


def _target_reads(script: Script) -> list[ast.expr]:
    """Where the target is taken from its frame or, if there is none, where it is first divided or fitted."""
    target = target_column(script)
    reads: list[ast.expr] = [node for node in column_reads(script) if script.fact(node).name == target]
    splits = [
        each for call in script.calls("train_test_split")[:1] for each in call.args if script.fact(each).is_series
    ]
    return reads or splits[-1:]


def _in_logarithms(script: Script, name: str) -> list[Splice]:
    reads = _target_reads(script)
    is_regression = not script.calls("predict_proba", "accuracy_score", "roc_auc_score", "LogisticRegression")
    has_logarithm = any(read in ast.walk(call) for call in script.calls(*_LOGARITHMS) for read in reads)
    return [wrap(script, node, f"numpy.{name}({{}})") for node in reads] if is_regression and not has_logarithm else []


@operator(
    "target.logarithm",
    "The logarithm of the target was taken",
    "The model predicts the logarithm of the target, so its errors are on another scale. That helps with a long tail, "
    "but only do it when the task asks for it.",
    Rate.COMMON,
)
def logarithm(script: Script) -> Iterator[Change]:
    yield Change(_in_logarithms(script, "log1p"), "`log1p`", share=2)
    yield Change(_in_logarithms(script, "log"), "`log`", share=0.2)


@operator(
    "target.logarithm_undone",
    "Fitted on the logarithm of the target, and converted back",
    "The model was fitted on the logarithm of the target. Converting its predictions back restores the scale, but it "
    "is still another model than the task's.",
)
def logarithm_undone(script: Script) -> Iterator[Change]:
    if logarithms := _in_logarithms(script, "log1p"):
        for sides, share in ((slice(2), 1), (slice(1, 2), 0.2), (slice(1), 0.2)):
            undone = [wrap(script, each, "numpy.expm1({})") for call in metrics(script) for each in call.args[sides]]
            yield Change([*logarithms, *undone] if undone else [], "" if share == 1 else "on one side only", share)


@operator(
    "target.no_logarithm",
    "The target's logarithm was left out, or not undone",
    "The error is on another scale than the task's. Fit on the scale that it names, and make sure that the "
    "predictions and the true values are on the same scale when you compare them.",
    Rate.COMMON,
)
def no_logarithm(script: Script) -> Iterator[Change]:
    reads = _target_reads(script)
    calls = [call for call in script.calls(*_LOGARITHMS) if any(read in ast.walk(call) for read in reads)]
    if not calls:
        return
    undoing = [skip_call(script, call) for call in script.calls("exp", "expm1")]
    yield Change([*(skip_call(script, call) for call in calls), *undoing], "no logarithm")
    yield Change(undoing, "not undone")
    both_sides = [wrap(script, each, "numpy.expm1({})") for call in metrics(script) for each in call.args[:2]]
    yield Change([] if undoing else both_sides, "undone before scoring", 0.5)
    yield from other_names(script, {"log1p": ["numpy.log"], "expm1": ["numpy.exp"]})


@operator(
    "target.other_column",
    "Another column was predicted",
    "The model predicts another column than the task's target. Look at what you pass as `y`.",
    Rate.RARE,
)
def other_column(script: Script) -> Iterator[Change]:
    target = target_column(script)
    reads = [node for node in column_reads(script) if script.fact(node).name == target and script.fact(node).is_real]
    frame = script.fact(reads[0].value if reads else None)
    # A column that is among the features would predict itself.
    features = [name for each in feature_frames(script) for name in script.fact(each).columns]
    taken = {target, *frame.text_columns, *features}
    for name in [each for each in frame.columns if each not in taken][:4]:
        yield Change(
            [replace(script, node, f"{script.code(node.value)}[{name!r}]") for node in reads], f"`{name}`", 0.3
        )

"""Missing values are treated in another way."""

import ast
from collections.abc import Iterator

from grader.diagnosis.library.editing import after, before, replace, wrap
from grader.diagnosis.library.learning import feature_frames, summaries_of
from grader.diagnosis.library.operator import Change, Rate, operator
from grader.diagnosis.library.parts import (
    divisions,
)
from grader.diagnosis.library.patterns import other_keywords, other_names, skipped_calls
from grader.diagnosis.library.script import Script
from grader.syntax import names_in

_READERS = ("read_csv", "read_excel", "read_parquet", "read_json")
_STATISTICS = ("mean", "median", "mode")


def _fills(script: Script) -> Iterator[tuple[ast.expr, ast.expr]]:
    """What is filled, and what with."""
    for call in script.calls("fillna"):
        filled, value = script.receiver(call), script.argument(call, "value", 0)
        if filled and value:
            yield filled, value


def _is_text(script: Script, value: ast.expr) -> bool:
    return any(isinstance(each.value, str) for each in script.literals(value))


def _numeric_fills(script: Script) -> list[tuple[ast.expr, ast.expr]]:
    return [(filled, value) for filled, value in _fills(script) if not _is_text(script, value)]


def _statistics_filled_with(script: Script) -> list[ast.Call]:
    """The calls such as `mean()` whose results reach a `fillna`."""
    waiting = [value for _, value in _fills(script)]
    for node in waiting:
        sources = script.sources(node) if isinstance(node, ast.Name) else []
        inside = [node.value] if isinstance(node, ast.Subscript) else []
        waiting += [each for each in (*sources, *inside) if each not in waiting]
    return [node for node in waiting if isinstance(node, ast.Call) and script.name(node) in _STATISTICS]


def _own(script: Script, filled: ast.expr, statistic: str) -> str:
    """Code for a statistic of the very rows that are being filled."""
    only = "numeric_only=True" if script.fact(filled).kind == "frame" else ""
    return f"{script.code(filled)}.{statistic}({only})" + (".iloc[0]" if statistic == "mode" else "")


@operator(
    "fill.other_statistic",
    "Missing values filled with something else",
    "The gaps were filled with another value than the task names. Mean, median, commonest value and zero each shift "
    "the column in their own way.",
    Rate.COMMON,
)
def other_statistic(script: Script) -> Iterator[Change]:
    statistics, fills = _statistics_filled_with(script), _numeric_fills(script)
    for name, share in zip(_STATISTICS, (1, 0.7, 0.2), strict=True):
        others = [call for call in statistics if script.name(call) != name and script.receiver(call)]
        instead = [replace(script, call, _own(script, script.receiver(call) or call, name)) for call in others]
        own = [replace(script, value, _own(script, filled, name)) for filled, value in fills]
        yield Change(instead if statistics else own, f"the {name}", share)
    yield Change([replace(script, value, "0") for _, value in fills if ast.unparse(value) not in ("0", "0.0")], "zero")
    strategies = ("'mean'", "'median'", "'most_frequent'", "'constant'")
    yield from other_keywords(script, script.calls("SimpleImputer"), "strategy", *strategies)
    yield from other_names(script, {"ffill": ["bfill"], "bfill": ["ffill"], "interpolate": ["ffill"]})


@operator(
    "fill.filled_already",
    "The gaps had been filled already",
    "An earlier step had put values in the gaps, so this fill found nothing to do. Fill a copy for each option, and "
    "take statistics before any filling.",
    Rate.COMMON,
)
def filled_already(script: Script) -> Iterator[Change]:
    statistics = _statistics_filled_with(script)
    zeros = [each for _, value in _fills(script) for each in script.literals(value) if each.value == 0]
    if not statistics or not zeros:
        return
    splices = [replace(script, value, "0") for _, value in _numeric_fills(script)]
    yield Change(splices)
    statistic = script.name(statistics[0])
    with_statistic = [
        replace(script, value, _own(script, filled, statistic)) for filled, value in _numeric_fills(script)
    ]
    yield Change(with_statistic, f"all with the {statistic}", 0.3)
    receivers = [receiver for call in statistics if (receiver := script.receiver(call))]
    yield Change([wrap(script, each, "{}.fillna(0)") for each in receivers], "the statistic counts the zeros", 0.3)


@operator(
    "fill.parts_differ",
    "Training and held-out rows are filled differently",
    "The model was fitted on rows that were filled in one way, and scored on rows that were filled in another. "
    "Prepare both with the same function and the same value.",
)
def parts_differ(script: Script) -> Iterator[Change]:
    fills = _numeric_fills(script)
    for filled, value in fills if divisions(script) and len(fills) == 2 else ():
        yield Change([replace(script, value, "0")], "one with zero")
        yield Change([replace(script, value, _own(script, filled, "mean"))], "one with the mean")


@operator(
    "fill.own_statistic",
    "Held-out rows filled with their own statistic",
    "Each part was filled with a statistic of its own rows. Compute it once, on the training rows, and fill every "
    "part with that: new data will not come with a mean of its own.",
)
def own_statistic(script: Script) -> Iterator[Change]:
    for call in _statistics_filled_with(script)[:1] if divisions(script) else ():
        # A helper may be called with a constant too, which stays as it is.
        constants = [each.value for _, value in _numeric_fills(script) for each in script.literals(value)]
        splices = []
        for filled, value in _numeric_fills(script):
            own = _own(script, filled, script.name(call))
            pattern = f"{{}} if numpy.isscalar({{}}) and {{}} in {constants} else {own}" if constants else own
            splices.append(wrap(script, value, pattern))
        yield Change(splices)


@operator(
    "fill.not_filled",
    "Missing values were not filled",
    "The gaps were still there at this step, and pandas skips them without a word. Fill them first, keep the result, "
    "and check with `isna().sum()`.",
    Rate.COMMON,
)
def not_filled(script: Script) -> Iterator[Change]:
    yield from skipped_calls(script, "fillna", "dropna", "nan_to_num", "interpolate", "ffill")
    yield from _before_filling(script)
    for division in divisions(script) if (subset := _filled_columns(script)) else ():
        held_out = [names[role] for names in division.names[:1] for role in ("val", "test") if role in names]
        if len(division.names) == 1:
            code = "; ".join(f"{name} = {name}.dropna(subset={subset})" for name in held_out)
            yield Change([after(script, division.statements[-1], code)], "in the held-out rows", 0.3)


def _before_filling(script: Script) -> Iterator[Change]:
    """One summary at a time is taken from the table as it was before its gaps were filled."""
    for statement in script.tree.body:
        if isinstance(statement, ast.Assign) and statement.value in script.calls("fillna"):
            for name in names_in(statement.targets[0]) & names_in(statement.value):
                saving = before(script, statement, f"kit.keep('unfilled', {name}.copy())")
                for use in summaries_of(script, name):
                    if use.lineno > statement.lineno and script.fact(use).kind == "frame":
                        yield Change([saving, replace(script, use, "kit.kept('unfilled')")], "in one step", 0.5)
            return


def _filled_columns(script: Script) -> list[str]:
    facts = [script.fact(filled) for filled, _ in _fills(script)]
    return list(dict.fromkeys(name for fact in facts for name in fact.columns or [fact.name] if name))


@operator(
    "fill.rows_dropped",
    "Rows with gaps were dropped",
    "The rows with missing values were dropped, where the task fills or keeps them. That leaves fewer rows, and not a "
    "random choice of them.",
    Rate.COMMON,
)
def rows_dropped(script: Script) -> Iterator[Change]:
    reads = script.calls(*_READERS)
    yield Change([wrap(script, call, "{}.dropna()") for call in reads], "in any column", 0.5)
    for call in reads:
        if subset := [name for name in _filled_columns(script) if name in script.fact(call).columns]:
            yield Change([wrap(script, call, f"{{}}.dropna(subset={subset})")], share=0.5)
    yield from other_keywords(script, script.calls("dropna"), "subset", None)


@operator(
    "fill.zeros_for_gaps",
    "Gaps were counted as zeros",
    "The gaps were filled with zeros before this step, which should have left them out or filled them otherwise. A "
    "zero is a value, and it pulls a mean or a median down.",
)
def zeros_for_gaps(script: Script) -> Iterator[Change]:
    numbers = "{}.pipe(lambda rows: rows.fillna(dict.fromkeys(rows.select_dtypes('number'), 0)))"
    yield Change([wrap(script, call, numbers) for call in script.calls(*_READERS)])


@operator(
    "fill.other_label",
    "Missing categories filled otherwise",
    "The missing categories were filled with another value than the task names. A number in a column of text becomes "
    "a feature of its own, and the commonest category hides that anything was missing.",
)
def other_label(script: Script) -> Iterator[Change]:
    fills = [(filled, value) for filled, value in _fills(script) if _is_text(script, value)]
    yield Change(
        [replace(script, value, f"{script.code(filled)}.mode().iloc[0]") for filled, value in fills], "the mode"
    )
    yield Change(
        [wrap(script, filled, "{}.astype(object)") for filled, _ in fills]
        + [replace(script, value, "0") for _, value in fills],
        "zero",
    )


@operator(
    "fill.text_for_numbers",
    "Numbers filled with text",
    "A column of numbers was filled with text, such as a zero in quotes. The gaps then become a category of their "
    "own. Fill it with a number, and check `dtypes`.",
)
def text_for_numbers(script: Script) -> Iterator[Change]:
    facts = [script.fact(call) for call in script.calls(*_READERS)]
    gaps = [name for fact in facts for name in fact.gap_columns if name not in fact.text_columns]
    zeros = any(each.value == 0 for _, value in _fills(script) for each in script.literals(value))
    if gaps and zeros and script.calls("to_dict"):
        # Only the model's copy is changed, so that other steps can still compute with the column.
        as_text = f"{{}}.astype(object).replace(dict.fromkeys({gaps}, dict([(0, 'NA')])))"
        yield Change([wrap(script, frame, as_text) for frame in feature_frames(script)])

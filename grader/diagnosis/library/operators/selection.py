"""The best of several is picked by another rule. These often do nothing until another edit is made."""

import ast
from collections.abc import Iterator

from grader.diagnosis.library.editing import rename, replace, set_keyword, skip_call, wrap
from grader.diagnosis.library.learning import arguments
from grader.diagnosis.library.operator import Change, Rate, operator
from grader.diagnosis.library.patterns import other_keywords, other_names, skipped_calls
from grader.diagnosis.library.script import Script, keyword
from grader.diagnosis.library.ties import last_among_equals
from grader.runs.edits import Splice
from grader.syntax import assigned, names_in

_ROUNDING = ("round", "around")
_SEARCHES = ("max", "min", "idxmax", "idxmin", "argmax", "argmin", "sorted", "sort_values", "nlargest", "nsmallest")
_OPPOSITES = {"max": ["min"], "idxmax": ["idxmin"], "argmax": ["argmin"], "nlargest": ["nsmallest"]}


def _keys(script: Script) -> list[ast.expr]:
    """The `key=` of each search."""
    return [given.value for call in script.calls("max", "min", "sorted") if (given := keyword(call, "key"))]


def _searched(script: Script) -> list[ast.expr]:
    """The array of each `argmax` and its kin."""
    return [each for call in script.calls("idxmax", "idxmin", "argmax", "argmin") if (each := script.subject(call))]


def _on_scores(script: Script, pattern: str) -> Iterator[list[Splice]]:
    """For each search, the edit that passes its scores through a function first."""
    for key in _keys(script):
        yield [wrap(script, key, f"lambda each: {pattern.format('{}(each)')}")]
    for scores in _searched(script):
        if script.fact(scores).is_real:
            yield [wrap(script, scores, pattern.format("{}"))]


@operator(
    "selection.not_rounded",
    "Compared without rounding first",
    "The task compares the scores after rounding them, which makes some of them equal. Unrounded, a difference in a "
    "far decimal place decides. Round first, and then apply the rule for ties.",
    Rate.COMMON,
)
def not_rounded(script: Script) -> Iterator[Change]:
    steps: dict[ast.AST | None, list[Splice]] = {}
    for call in script.calls(*_ROUNDING):
        if script.subject(call):
            steps.setdefault(script.within(call, ast.stmt), []).append(skip_call(script, call))
    yield from (Change(splices) for splices in steps.values())


@operator(
    "selection.rounded_first",
    "Rounded before comparing, or to other places",
    "Rounding made scores equal that differ, so the first of them won. Compare at the precision that the task gives, "
    "and round only for showing.",
)
def rounded_first(script: Script) -> Iterator[Change]:
    for places in (2, 3):
        yield from (
            Change(each, f"to {places} places", 0.5) for each in _on_scores(script, f"numpy.round({{}}, {places})")
        )
    for sign in "+-":
        digits = [
            call.args[-1] for call in script.calls(*_ROUNDING) if call.args and isinstance(call.args[-1], ast.Constant)
        ]
        yield Change([wrap(script, each, f"{{}} {sign} 1") for each in digits], "one place more or fewer", 0.5)


@operator(
    "selection.ties",
    "A tie was broken the other way",
    "Several candidates are equally good, and the task says which of them to take. A search keeps the first that it "
    "meets or the last, depending on `>` or `>=` and on their order.",
)
def ties(script: Script) -> Iterator[Change]:
    yield from (Change([splice]) for splice in last_among_equals(script.texts))


@operator(
    "selection.signed",
    "Compared by signed value, not by size",
    "A large negative difference is as far from zero as a large positive one. When the question is how much "
    "something changes, compare absolute values.",
    Rate.COMMON,
)
def signed(script: Script) -> Iterator[Change]:
    if script.calls(*_SEARCHES):
        yield from skipped_calls(script, "abs", "absolute", "fabs")


@operator(
    "selection.absolute",
    "Compared by size, not by signed value",
    "The candidates were ranked by their absolute values, so a negative one could win. Here the question goes by the "
    "values with their signs.",
    defensible=True,
)
def absolute(script: Script) -> Iterator[Change]:
    yield from map(Change, _on_scores(script, "abs({})"))


@operator(
    "selection.opposite",
    "The wrong end was taken",
    "This is the worst candidate by the question's measure, or the smallest where the largest was asked for. For an "
    "error lower is better, and for a score higher.",
)
def opposite(script: Script) -> Iterator[Change]:
    for one, (other,) in _OPPOSITES.items():
        for call in script.calls(one, other):
            if len(call.args) < 2 or one == "nlargest":
                yield Change([rename(script, call, other if script.name(call) == one else one)], share=0.5)
    for call in script.calls("sort_values"):
        yield from other_keywords(script, [call], "ascending", None if keyword(call, "ascending") else "False")
    for call in script.calls("sorted"):
        yield from other_keywords(script, [call], "reverse", None if keyword(call, "reverse") else "True")
    for node in script.find(ast.Compare):
        left, right = node.left, node.comparators[0]
        are_scores = all(script.fact(each).kind == "real" and not script.literals(each) for each in (left, right))
        if are_scores and isinstance(node.ops[0], ast.Lt | ast.Gt):
            swapped = [replace(script, left, script.code(right)), replace(script, right, script.code(left))]
            yield Change(swapped, share=0.5)


@operator(
    "selection.position_for_value",
    "The position of the best, not its value",
    "`argmax` and `argmin` give a position in the list. Look that position up among the candidates.",
)
def position_for_value(script: Script) -> Iterator[Change]:
    searches = script.calls("argmax", "argmin")
    for node in script.find(ast.Subscript):
        if node.slice in searches and script.fact(node).number is not None:
            yield Change([replace(script, node, script.code(node.slice))])


@operator(
    "selection.no_guard",
    "A special case was not set aside",
    "The search took a case that the task excludes or treats specially, such as one where both values are zero or a "
    "score that has to be inverted. Look at the rows around your result.",
    Rate.COMMON,
)
def no_guard(script: Script) -> Iterator[Change]:
    for call in script.calls("where"):
        if len(call.args) == 3:
            usual = max(call.args[1:], key=lambda each: script.fact(each).rows)
            yield Change([replace(script, call, script.code(usual))])
    yield from other_names(script, {"nanargmax": ["argmax"], "nanargmin": ["argmin"]})
    for scores in _searched(script):
        if script.fact(scores).kind == "column" and script.fact(scores).is_real:
            yield Change([wrap(script, scores, "{}.fillna(0)")], "an undefined score taken as zero")
    for node in script.find(ast.If):
        if not node.orelse and isinstance(node.test, ast.Compare | ast.BoolOp) and script.within(node, ast.For):
            is_search = names_in(node.test) & {name for each in node.body[1:] for name in assigned(each)}
            yield from (
                Change([replace(script, node.test, test)], share=0.5) for test in ("False", "True") if not is_search
            )
    for call in script.calls("max", "min", "maximum", "minimum", "clip"):
        if len(call.args) == 2 or script.name(call) == "clip":
            yield Change([skip_call(script, call)], share=0.5)


@operator(
    "selection.other_grid",
    "Other candidates were tried",
    "The best value can only be one of those that you try. Print your grid, and compare its step and both of its "
    "ends with the task's.",
)
def other_grid(script: Script) -> Iterator[Change]:
    for call in script.calls("linspace", "arange") if script.calls(*_SEARCHES) else ():
        if script.name(call) == "linspace" and len(call.args) == 3:
            for count in ("{} - 1", "({} - 1) // 10 + 1", "({} - 1) // 5 + 1", "({} - 1) * 10 + 1"):
                yield Change([wrap(script, call.args[2], count)], share=0.5)
        elif len(call.args) == 3:
            yield from (Change([wrap(script, call.args[2], f"{{}} * {factor}")], share=0.5) for factor in (10, 5, 0.1))


@operator(
    "selection.sorted_as_text",
    "Numbers were sorted as text",
    "Once numbers have been formatted they are text, and sort letter by letter, so that nine comes after ten. Sort "
    "first, and format last.",
)
def sorted_as_text(script: Script) -> Iterator[Change]:
    for call in script.calls("sort_values"):
        yield Change([set_keyword(script, call, "key", "lambda values: values.astype(str)")])


@operator(
    "selection.other_measure",
    "Ranked by another column",
    "The rows were ranked by another measure than the question names, such as a count where it asks for a total.",
)
def other_measure(script: Script) -> Iterator[Change]:
    for call in script.calls("sort_values", "nlargest", "nsmallest"):
        table = script.fact(script.receiver(call))
        for given in arguments(call):
            if isinstance(given, ast.Constant) and given.value in table.columns:
                others = [name for name in table.columns if name not in (given.value, *table.text_columns)]
                yield from (Change([replace(script, given, repr(name))], f"by `{name}`", 0.5) for name in others[:4])

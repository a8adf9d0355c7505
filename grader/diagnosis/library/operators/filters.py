"""Other rows of a table are kept, counted or joined."""

import ast
from collections.abc import Iterator

from grader.diagnosis.library.editing import replace, set_keyword, wrap
from grader.diagnosis.library.learning import fits
from grader.diagnosis.library.operator import Change, Rate, everywhere_and_alone, operator
from grader.diagnosis.library.patterns import other_keywords, other_names, skipped_calls
from grader.diagnosis.library.script import Script
from grader.runs.edits import Splice

_STRICTNESS = {ast.Gt: ">=", ast.GtE: ">", ast.Lt: "<=", ast.LtE: "<"}
_OPPOSITE = {ast.Gt: "<", ast.GtE: "<=", ast.Lt: ">", ast.LtE: ">=", ast.Eq: "!=", ast.NotEq: "=="}


def _compared(script: Script, node: ast.Compare, sign: str) -> Splice:
    return replace(script, node, f"{script.code(node.left)} {sign} {script.code(node.comparators[0])}")


def _comparisons(script: Script) -> list[ast.Compare]:
    """Those that are made for each row."""
    return [node for node in script.find(ast.Compare) if len(node.ops) == 1 and script.fact(node).has_rows]


def _filters(script: Script) -> list[ast.Subscript]:
    """Each `rows[condition]` and `rows.loc[condition, ...]`."""
    comparisons = set(_comparisons(script))
    return [node for node in script.find(ast.Subscript) if comparisons.intersection(ast.walk(node.slice))]


@operator(
    "selection.boundary",
    "Values on the boundary went to the other side",
    "`>` and `>=` differ for the values that equal the limit. Read again whether the task says *more than* or *at "
    "least*.",
)
def boundary(script: Script) -> Iterator[Change]:
    signs = {node: _STRICTNESS.get(type(node.ops[0])) for node in _comparisons(script)}
    yield from everywhere_and_alone([[_compared(script, node, sign)] for node, sign in signs.items() if sign])


@operator(
    "rows.other_limit",
    "A condition has another limit",
    "The rows were divided at another value than the task gives. Compare each limit in your conditions with it.",
)
def other_limit(script: Script) -> Iterator[Change]:
    limits: dict[int, list[ast.Constant]] = {}
    for node in _comparisons(script):
        for constant in script.literals(node.comparators[0]) if type(node.ops[0]) in _STRICTNESS else ():
            if isinstance(constant.value, int) and constant.value > 5:
                limits.setdefault(constant.value, []).append(constant)
    for limit, constants in limits.items():
        for other in (limit - 5, limit + 5, limit - 1, limit + 1):
            yield Change([replace(script, each, str(other)) for each in constants], f"{other} in place of {limit}", 0.5)


@operator(
    "rows.condition_reversed",
    "A condition is the wrong way round",
    "The condition picks the rows that it should leave out. Print a few of the rows that it keeps, and check them.",
    Rate.RARE,
)
def condition_reversed(script: Script) -> Iterator[Change]:
    for node in _comparisons(script):
        if sign := _OPPOSITE.get(type(node.ops[0])):
            yield Change([_compared(script, node, sign)])


@operator(
    "rows.not_filtered",
    "A condition on the rows was left out",
    "The value was computed on more rows than the question names. Apply every condition, and keep the result: "
    "filtering gives a new table, and leaves the old one as it was.",
    Rate.COMMON,
)
def not_filtered(script: Script) -> Iterator[Change]:
    for node in _filters(script):
        condition = node.slice.elts[0] if isinstance(node.slice, ast.Tuple) else node.slice
        yield Change([replace(script, condition, ":")])
        if isinstance(condition, ast.BinOp):
            for kept in (condition.left, condition.right):
                yield Change([replace(script, condition, script.code(kept))], "one of two conditions", 0.5)
    yield from skipped_calls(script, "query")


@operator(
    "rows.and_for_or",
    "Conditions joined with the wrong one of *and* and *or*",
    "`&` keeps the rows that meet both conditions, and `|` those that meet either.",
)
def and_for_or(script: Script) -> Iterator[Change]:
    for node in script.find(ast.BinOp):
        if isinstance(node.op, ast.BitAnd | ast.BitOr) and script.fact(node).has_rows:
            sign = "|" if isinstance(node.op, ast.BitAnd) else "&"
            yield Change([replace(script, node, f"({script.code(node.left)} {sign} {script.code(node.right)})")])


@operator(
    "rows.duplicates",
    "Repeated rows were treated otherwise",
    "Repeated rows count several times unless they are dropped, and dropping them changes every count. Do as the "
    "task says, and compare the number of rows before and after.",
)
def duplicates(script: Script) -> Iterator[Change]:
    yield from skipped_calls(script, "drop_duplicates", "unique")
    yield from other_keywords(script, script.calls("drop_duplicates"), "keep", "'last'", "False")
    yield Change([wrap(script, call, "{}.drop_duplicates()") for call in script.calls("read_csv", "read_excel")])


@operator(
    "rows.off_by_one",
    "One row too many or too few",
    "A slice or a `range` stops before its end, while `.loc` includes it, and positions count from zero. Print how "
    "many rows you have taken.",
)
def off_by_one(script: Script) -> Iterator[Change]:
    counts = [call.args[0] for call in script.calls("head", "tail", "nlargest", "nsmallest", "rolling") if call.args]
    for node in script.find(ast.Subscript):
        if isinstance(node.slice, ast.Slice) and script.fact(node).rows:
            counts += [each for each in (node.slice.lower, node.slice.upper) if isinstance(each, ast.Constant)]
    counts += [call.args[:2][-1] for call in script.calls("range") if call.args]
    for count in counts:
        for sign in "+-":
            yield Change([wrap(script, count, f"{{}} {sign} 1")], share=0.5)
    yield from other_names(script, {"head": ["tail"], "tail": ["head"]})


@operator(
    "rows.header",
    "The file's first row was read wrongly",
    "The first row of data was skipped, or taken for the header. Look at the top of the table after you read it.",
    Rate.RARE,
)
def header(script: Script) -> Iterator[Change]:
    yield Change([wrap(script, call, "{}[1:]") for call in script.calls("read_csv", "read_excel", "loadtxt")])


@operator(
    "rows.other_join",
    "Tables joined in another way",
    "An inner join drops the rows that have no partner, while a left or an outer join keeps them. Compare the number "
    "of rows before and after.",
    Rate.COMMON,
)
def other_join(script: Script) -> Iterator[Change]:
    yield from other_keywords(script, script.calls("merge"), "how", "'inner'", "'left'", "'outer'", "'right'")


@operator(
    "rows.other_axis",
    "Rows and columns mixed up",
    "`axis=0` works down each column, and `axis=1` along each row. Check the shape of the result.",
    Rate.RARE,
)
def other_axis(script: Script) -> Iterator[Change]:
    for call in script.calls("sum", "mean", "max", "min", "std", "any", "dropna"):
        if script.fact(script.subject(call)).is_table:
            axis = script.fact(script.argument(call, "axis")).number
            yield Change([set_keyword(script, call, "axis", "0" if axis else "1")])


@operator(
    "rows.other_table",
    "Computed on another version of the table",
    "There are several tables with these columns: all rows, a filtered part, or one row for each distinct value. This "
    "value came from another of them than the question means. Print the length of the one that you use.",
    Rate.COMMON,
)
def other_table(script: Script) -> Iterator[Change]:
    for node in script.find(ast.Name) if not fits(script) else ():
        used = script.fact(node)
        for name, other in script.variables_before(node).items() if used.kind == "frame" else ():
            if other.rows != used.rows and other.columns[:2] == used.columns[:2]:
                yield Change([replace(script, node, name)], share=0.5)


@operator(
    "selection.bin_edges",
    "Values on an edge went into the neighbouring bin",
    "`pd.cut` puts a value that equals an edge into the bin below it, unless it is given `right=False`. Try your bins "
    "on the first and the last value of each.",
    Rate.COMMON,
)
def bin_edges(script: Script) -> Iterator[Change]:
    calls = script.calls("cut")
    yield from other_keywords(script, calls, "right", "False", "True")
    yield from other_keywords(script, calls, "include_lowest", None)
    yield from other_keywords(script, script.calls("digitize"), "right", "True", "False")
    edges = [each for call in calls if (each := script.argument(call, "bins", 1)) and script.fact(each).rows]
    for pattern, detail, share in (
        ("[edge + 1 for edge in {}]", "every edge one higher", 1),
        ("[edge + (place == 1) for place, edge in enumerate({})]", "the first bin one wider", 0.5),
    ):
        yield from everywhere_and_alone([[wrap(script, each, pattern)] for each in edges], detail, share)

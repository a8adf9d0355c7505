"""A step of a formula goes wrong, in any subject."""

import ast
from collections.abc import Iterator
from difflib import get_close_matches

from grader.diagnosis.library.editing import replace, wrap
from grader.diagnosis.library.learning import (
    fits,
)
from grader.diagnosis.library.operator import Change, Rate, operator
from grader.diagnosis.library.parts import (
    shape_of,
)
from grader.diagnosis.library.patterns import other_names, skipped_calls
from grader.diagnosis.library.script import Script
from grader.syntax import parse

#: Factors that convert a unit, and offsets between temperature scales.
_UNIT_FACTORS = (10, 60, 100, 1000, 1024, 3600, 1e6, 1e9, 0.01, 0.001, 1e-6, 1e-9, 12, 24, 365, 2.54, 4.184, 3.6)
_UNIT_OFFSETS = (273, 273.15, 32, 459.67)
_TRIGONOMETRY = ("sin", "cos", "tan")


def _operations(script: Script, *kinds: type[ast.operator]) -> list[ast.BinOp]:
    """Those on real numbers. Arithmetic on whole numbers is mostly counting rows, unless nothing is fitted."""
    wanted = ("real", "vector", "column") if fits(script) else ("real", "whole", "vector", "column", "other")
    return [
        node
        for node in script.find(ast.BinOp)
        if isinstance(node.op, kinds) and script.fact(node).kind in wanted and not _is_text(node)
        if not fits(script) or (script.fact(node).is_real and script.fact(script.parent[node]).kind != "whole")
    ]


def _is_text(node: ast.BinOp) -> bool:
    sides = (node.left, node.right)
    return any(isinstance(each, ast.JoinedStr) or isinstance(getattr(each, "value", None), str) for each in sides)


def _rewritten(script: Script, node: ast.BinOp, pattern: str, detail: str = "", share: float = 1) -> Change:
    """`pattern` has `{a}` and `{b}` for the two sides."""
    code = pattern.format(a=script.code(node.left), b=script.code(node.right))
    # In work on data, formulas are mostly copied, and the mistakes lie elsewhere.
    return Change([replace(script, node, f"({code})")], detail, share / 4 if fits(script) else share)


def _is_unit(script: Script, node: ast.expr, units: tuple[float, ...]) -> bool:
    return any(each.value in units for each in script.literals(node))


@operator(
    "arithmetic.unit",
    "A unit was not converted",
    "A quantity went into the formula in the wrong unit, or was converted the wrong way. Write the unit beside every "
    "number, and check that they cancel.",
    Rate.COMMON,
)
def unit(script: Script) -> Iterator[Change]:
    for node in _operations(script, ast.Mult, ast.Div):
        if _is_unit(script, node.right, _UNIT_FACTORS):
            yield _rewritten(script, node, "{a}")
            yield _rewritten(
                script, node, "{a} / {b}" if isinstance(node.op, ast.Mult) else "{a} * {b}", "the wrong way", 0.3
            )
        elif _is_unit(script, node.left, _UNIT_FACTORS) and isinstance(node.op, ast.Mult):
            yield _rewritten(script, node, "{b}")
    for node in _operations(script, ast.Add, ast.Sub):
        if _is_unit(script, node.right, _UNIT_OFFSETS):
            yield _rewritten(script, node, "{a}", "a temperature on the wrong scale")
    # An input such as 25e-3 was converted as it was written down.
    for constant in _inputs(script):
        mantissa, _, exponent = script.code(constant).lower().partition("e")
        if exponent.lstrip("+-") in ("2", "3", "6", "9"):
            yield Change([replace(script, constant, mantissa)], "a prefix ignored", 0.5)


def _inputs(script: Script) -> list[ast.Constant]:
    """The numbers that a script of formulas gives names to."""
    values = [each.value for each in script.find(ast.Assign)] if not fits(script) else []
    return [each for each in values if isinstance(each, ast.Constant) and script.fact(each).number]


@operator(
    "arithmetic.degrees",
    "Degrees and radians mixed up",
    "Python's trigonometric functions take and give radians. Convert an angle in degrees before you pass it, and "
    "convert the result of an inverse function back.",
    Rate.COMMON,
)
def degrees(script: Script) -> Iterator[Change]:
    yield from skipped_calls(script, "radians", "deg2rad", "degrees", "rad2deg")
    angles = [call.args[0] for call in script.calls(*_TRIGONOMETRY) if call.args]
    if not script.calls("radians", "deg2rad"):
        yield Change([wrap(script, each, "numpy.degrees({})") for each in angles])
        yield Change([wrap(script, each, "numpy.radians({})") for each in angles], "a calculator set to degrees")


@operator(
    "arithmetic.other_function",
    "Another function",
    "A neighbouring function was used, such as the cosine for the sine, or a logarithm to another base. In Python, "
    "`log` is the natural logarithm.",
    Rate.COMMON,
)
def other_function(script: Script) -> Iterator[Change]:
    others = {"sin": ["cos", "tan"], "cos": ["sin"], "tan": ["sin"], "log": ["log10", "log2"], "log10": ["log"]}
    others |= {"log2": ["log", "log10"], "floor": ["ceil", "round"], "ceil": ["floor", "round"]}
    yield from other_names(script, {name: [f"numpy.{each}" for each in names] for name, names in others.items()})
    yield from other_names(
        script, {"asin": ["numpy.arccos"], "acos": ["numpy.arcsin"], "comb": ["perm"], "perm": ["comb"]}
    )


@operator(
    "arithmetic.factor_left_out",
    "A factor was left out",
    "One factor or divisor of the formula is missing. Write the formula out in symbols first, and tick each one off "
    "as you put the numbers in.",
    Rate.COMMON,
)
def factor_left_out(script: Script) -> Iterator[Change]:
    for node in _operations(script, ast.Mult, ast.Div):
        for kept, dropped in (("{a}", node.right), ("{b}", node.left)):
            is_factor = kept == "{a}" or (isinstance(node.op, ast.Mult) and not isinstance(dropped, ast.BinOp))
            if is_factor and not _is_unit(script, dropped, _UNIT_FACTORS):
                share = 1 if isinstance(dropped, ast.Constant) else 0.4
                yield _rewritten(script, node, kept, f"without `{ast.unparse(dropped):.40}`", share)


@operator(
    "arithmetic.term_left_out",
    "A term was left out",
    "Something that the formula adds or subtracts is missing, such as a starting value, a baseline or the 1 in "
    "*n* − 1.",
    Rate.COMMON,
)
def term_left_out(script: Script) -> Iterator[Change]:
    for node in _operations(script, ast.Add, ast.Sub):
        if not _is_unit(script, node.right, _UNIT_OFFSETS):
            yield _rewritten(script, node, "{a}", f"without `{ast.unparse(node.right):.40}`", 0.6)
        if not isinstance(node.left, ast.BinOp):
            yield _rewritten(script, node, "{b}", f"without `{ast.unparse(node.left):.40}`", 0.4)


@operator(
    "arithmetic.sign",
    "A sign is wrong",
    "Something was added that should be subtracted, or a difference was taken the other way round. Decide which "
    "direction is positive, and keep to it.",
)
def sign(script: Script) -> Iterator[Change]:
    for node in _operations(script, ast.Add):
        yield _rewritten(script, node, "{a} - {b}", share=0.5)
    for node in _operations(script, ast.Sub):
        yield _rewritten(script, node, "{a} + {b}", share=0.5)
        yield _rewritten(script, node, "{b} - {a}", "a difference the other way round")
    for negated in script.find(ast.UnaryOp):
        if isinstance(negated.op, ast.USub) and script.fact(negated).is_real:
            yield Change([replace(script, negated, script.code(negated.operand))])
    if not script.calls("max", "min", "argmin", "argmax", "idxmin", "idxmax"):
        yield from skipped_calls(script, "abs")


@operator(
    "arithmetic.inverted",
    "A ratio is upside down",
    "Something was multiplied that should be divided, or a fraction is the other way up. Check the units of the "
    "result, and whether it grows when it should.",
)
def inverted(script: Script) -> Iterator[Change]:
    for node in _operations(script, ast.Div, ast.Mult):
        if _is_unit(script, node.right, _UNIT_FACTORS):
            continue
        if isinstance(node.op, ast.Mult):
            yield _rewritten(script, node, "{a} / {b}", share=0.3)
        else:
            yield _rewritten(script, node, "{b} / {a}")
            yield _rewritten(script, node, "{a} * {b}", share=0.5)


@operator(
    "arithmetic.power",
    "A power or a root is wrong",
    "A square, another power or a root was left out, or a power was taken as a product. In Python a power is `**`.",
    Rate.COMMON,
)
def power(script: Script) -> Iterator[Change]:
    for node in _operations(script, ast.Pow):
        yield _rewritten(script, node, "{a}", "the power left out")
        yield _rewritten(script, node, "{a} * {b}", "a product in place of the power", 0.3)
        if script.fact(node.right).number != 2:
            yield _rewritten(script, node, "{a} ** ({b} - 1)", "an exponent one too small", 0.4)
            yield _rewritten(script, node, "{a} ** ({b} + 1)", "an exponent one too large", 0.2)
    if not fits(script):
        yield from skipped_calls(script, "sqrt", "exp", "log", "log10")


@operator(
    "arithmetic.brackets",
    "Brackets are missing",
    "Without brackets, a power binds before a product and a product before a sum, and a division takes only the next "
    "factor. Bracket each whole numerator and denominator.",
)
def brackets(script: Script) -> Iterator[Change]:
    signs = {ast.Mult: "*", ast.Div: "/", ast.Sub: "-", ast.Pow: "**"}
    for node in _operations(script, *signs):
        for side in (node.left, node.right):
            left, right = (ast.unparse(each) if each is side else script.code(each) for each in (node.left, node.right))
            code = f"{left} {signs[type(node.op)]} {right}"
            if isinstance(side, ast.BinOp) and ast.unparse(parse(code)) != ast.unparse(node):
                yield _rewritten(script, node, code.replace("{", "{{").replace("}", "}}"))


@operator(
    "arithmetic.doubled",
    "A quantity is out by a factor of two",
    "One quantity is twice or half what it should be, as with a diameter for a radius, or the whole way for half of "
    "it.",
)
def doubled(script: Script) -> Iterator[Change]:
    for constant in _inputs(script):
        yield from (Change([wrap(script, constant, pattern)], share=0.3) for pattern in ("2 * {}", "{} / 2"))


@operator(
    "arithmetic.other_quantity",
    "Another quantity was put in",
    "The formula is right, but one of the numbers in it belongs to a similar quantity, such as the final value for "
    "the initial one. Label each number before you use it.",
)
def other_quantity(script: Script) -> Iterator[Change]:
    operands = [each for node in _operations(script, ast.operator) for each in (node.left, node.right)]
    names = [each for each in operands if isinstance(each, ast.Name) and script.fact(each).times]
    for node in names:
        in_reach = [each for each in names if each.id != node.id and script.scope(each) is script.scope(node)]
        alike = [each.id for each in in_reach if shape_of(script.fact(each))[:2] == shape_of(script.fact(node))[:2]]
        for other in get_close_matches(node.id, dict.fromkeys(alike), n=1, cutoff=0.45):
            yield Change([replace(script, node, other)], share=0.15 if fits(script) else 0.6)


@operator(
    "arithmetic.other_denominator",
    "Divided by another total",
    "A share or an average depends on what it is taken of, such as all rows or the distinct people. Say in words what "
    "the denominator counts, and check that yours counts that.",
    Rate.COMMON,
)
def other_denominator(script: Script) -> Iterator[Change]:
    for node in _operations(script, ast.Div) if script.calls("read_csv", "read_excel") and not fits(script) else ():
        used, earlier = script.fact(node.right), script.variables_before(node)
        if isinstance(node.right, ast.Constant):
            continue
        alike = [name for name, other in earlier.items() if other[:2] == used[:2] and other.is_real == used.is_real]
        if used.kind == "whole":
            lengths = {other.rows: f"len({name})" for name, other in earlier.items() if other.kind == "frame"}
            alike = [*list(lengths.values())[-2:], *alike]
        for code in [each for each in alike if each != ast.unparse(node.right)][:3]:
            yield Change([replace(script, node.right, code)], share=0.5)


@operator(
    "arithmetic.rounded_early",
    "Rounded too early",
    "A value along the way was rounded, and the error grew in the steps after it. Keep all the digits until the end, "
    "and round only what you report.",
    Rate.COMMON,
)
def rounded_early(script: Script) -> Iterator[Change]:
    summarised = [script.subject(call) for call in script.calls("std", "mean", "stdev", "pstdev")]
    scores = [each for each in summarised if each and 1 < script.fact(each).rows <= 20 and script.fact(each).is_real]
    steps = [each.value for each in script.find(ast.Assign) if script.fact(each.value).kind == "real"]
    steps = [each for each in steps if not isinstance(each, ast.Constant) and not fits(script)]
    for places in (2, 3):
        detail = f"to {places} places"
        yield Change([wrap(script, each, f"numpy.round({{}}, {places})") for each in scores], detail)
        yield from (Change([wrap(script, each, f"round({{}}, {places})")], detail, 0.3) for each in steps)


@operator(
    "arithmetic.rough_constant",
    "A rougher value of a constant",
    "A constant was taken with fewer digits than the task gives, and that shows in the digits asked for.",
    defensible=True,
)
def rough_constant(script: Script) -> Iterator[Change]:
    usual = {
        9.81: (9.8, 10),
        9.8: (9.81, 10),
        9.80665: (9.81, 9.8),
        273.15: (273,),
        8.314: (8.31,),
        1.96: (2,),
        365: (360,),
    }
    for value, others in usual.items():
        constants = [node for node in script.find(ast.Constant) if node.value == value]
        yield from (Change([replace(script, each, str(other)) for each in constants], str(other)) for other in others)
    pis = [node for node in script.find(ast.Attribute) if node.attr == "pi"]
    yield Change([replace(script, node, "3.14") for node in pis], "3.14 for π")


@operator(
    "arithmetic.whole_division",
    "The remainder of a division was lost, or kept",
    "`//` rounds down to a whole number, and `/` does not.",
    Rate.RARE,
)
def whole_division(script: Script) -> Iterator[Change]:
    for node in _operations(script, ast.FloorDiv):
        yield _rewritten(script, node, "{a} / {b}")
    for node in _operations(script, ast.Div):
        if script.fact(node.left).kind == script.fact(node.right).kind == "whole":
            yield _rewritten(script, node, "{a} // {b}")


@operator(
    "arithmetic.elementwise",
    "Multiplied entry by entry, not as matrices",
    "`*` multiplies arrays entry by entry. The matrix product is `@`, and an inverse is not one over each entry.",
    Rate.RARE,
)
def elementwise(script: Script) -> Iterator[Change]:
    for node in script.find(ast.BinOp):
        if isinstance(node.op, ast.MatMult) and script.fact(node.left)[:3] == script.fact(node.right)[:3]:
            yield _rewritten(script, node, "{a} * {b}")
    yield Change([replace(script, call, f"(1 / {script.code(call.args[0])})") for call in script.calls("inv")])

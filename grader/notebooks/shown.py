"""What a notebook's cells showed, each line and value traced back to the code that showed it."""

import ast
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from grader.notebooks.outline import Outline, Place, question_label
from grader.notebooks.printed import Printed, plain_lines, printed_values
from grader.notebooks.python import Parsed, parsed
from grader.records import Notebook
from grader.syntax import called_name

#: A cell with more of them is not a student's way to show an answer, and each is compared with each line.
_MOST_DISPLAYS = 200
_MOST_LINES, _MOST_PIECES = 5000, 12


class Display(NamedTuple):
    """A `print`, or the expression that ends a cell."""

    line: int
    #: The fixed text in it.
    fragments: list[str]
    #: The expressions whose values it shows.
    expressions: list[ast.expr]
    is_print: bool
    is_in_a_loop: bool = False


class ShownLine(NamedTuple):
    text: str
    place: Place
    #: The number of the question that it stands under, and the index of that section in the outline.
    label: str
    section: int
    #: The expressions that it shows, as far as can be told.
    expressions: list[ast.expr]
    values: list[Printed]


def displays(statements: list[ast.stmt]) -> list[Display]:
    """Those of one cell, in the order of the text."""
    calls = (node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Call))
    found = [_display(call, call.args, True) for call in calls if called_name(call) in ("print", "pprint", "display")]
    last = statements[-1] if statements else None
    if isinstance(last, ast.Expr) and not (isinstance(last.value, ast.Call) and called_name(last.value) == "print"):
        found.append(_display(last, last.value.elts if isinstance(last.value, ast.Tuple) else [last.value], False))
    loops = [each for each in statements if isinstance(each, ast.For | ast.While)]
    looped = {line for loop in loops for line in range(loop.lineno, (loop.end_lineno or 0) + 1)}
    return [each._replace(is_in_a_loop=each.line in looped) for each in sorted(found, key=lambda each: each.line)]


def _display(node: ast.expr | ast.stmt, arguments: list[ast.expr], is_print: bool) -> Display:
    parts = [part for argument in arguments for part in _parts(argument)]
    fragments = [each for each in parts if isinstance(each, str)]
    return Display(node.lineno, fragments, [each for each in parts if not isinstance(each, str)], is_print)


def _parts(node: ast.expr) -> list[str | ast.expr]:
    """A formatted text as its fixed pieces and its expressions, in any of Python's three styles."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return [node.value]
    if isinstance(node, ast.JoinedStr):
        return [part for each in node.values for part in _parts(each)]
    if isinstance(node, ast.FormattedValue):
        return [node.value]
    if isinstance(node, ast.BinOp) and isinstance(node.left, ast.Constant) and isinstance(node.left.value, str):
        values = node.right.elts if isinstance(node.right, ast.Tuple) else [node.right]
        return [node.left.value.partition("%")[0], *values]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "format":
        template = getattr(node.func.value, "value", None)
        if isinstance(template, str):
            return [template.partition("{")[0], *node.args, *(each.value for each in node.keywords)]
    return [node]


def shown_lines(notebook: Notebook, outline: Outline) -> list[ShownLine]:
    """Of a notebook that shows very many, those of its last cells."""
    backwards = (line for cell in reversed(parsed(notebook)) if cell.cell.outputs for line in _in_cell(cell, outline))
    return sorted(islice(backwards, _MOST_LINES), key=lambda line: line.place.cell)


def _in_cell(cell: Parsed, outline: Outline) -> Iterator[ShownLine]:
    all_displays, last_line = displays(cell.statements)[:_MOST_DISPLAYS], cell.cell.source.count("\n") + 1
    printed_label = ""
    for output in cell.cell.outputs:
        if output.kind not in ("printed", "result"):
            continue
        lines = plain_lines(output.text)
        filled = [pair for pair in zip(lines, printed_values(lines), strict=True) if pair[0].strip()]
        possible = [each for each in all_displays if each.is_print == (output.kind == "printed")] or all_displays
        for (line, values), display in zip(filled, _origins([line for line, _ in filled], possible), strict=True):
            place = Place(cell.cell.number, display.line if display else last_line)
            section = outline.index_at(place)
            printed_label = question_label(line) or printed_label
            yield ShownLine(
                text=line,
                place=place,
                label=printed_label or outline.sections[section].label,
                section=section,
                expressions=display.expressions if display else [],
                values=values,
            )


def _origins(lines: list[str], possible: list[Display]) -> Iterator[Display | None]:
    """For each line, the display that printed it: by its fixed text, or else by the order of the code."""
    texts = [
        [piece.strip() for each in display.fragments for piece in each.split("\n")][:_MOST_PIECES]
        for display in possible
    ]
    wordless = [index for index, pieces in enumerate(texts) if not any(map(str.isalpha, "".join(pieces)))]
    wordless = [index for index in wordless if possible[index].expressions]
    latest, in_turn = -1, _in_turn(len(lines), possible)
    for number, line in enumerate(lines):
        fits = [sum(len(piece) for piece in pieces if len(piece) > 1 and piece in line) for pieces in texts]
        longest = max(fits, default=0)
        best = [index for index, fit in enumerate(fits) if fit == longest > 0]
        if in_turn and in_turn[number] in (best or wordless):
            latest = in_turn[number]
        elif best:
            latest = next((index for index in best if index > latest), best[0])
        elif wordless and latest not in wordless:
            latest = next((index for index in wordless if index > latest), latest if latest >= 0 else wordless[0])
        yield possible[latest] if latest >= 0 else None


def _in_turn(count: int, possible: list[Display]) -> list[int]:
    """Whose turn each of so many lines is, if each display prints one line each time. Empty if that cannot be."""
    showing = [index for index, each in enumerate(possible) if each.expressions or "".join(each.fragments).strip()]
    looped = [index for index in showing if possible[index].is_in_a_loop]
    before = [index for index in showing if not looped or index < looped[0]]
    after = [index for index in showing if index not in before and index not in looped]
    rounds = (count - len(before) - len(after)) // max(1, len(looped))
    turns = [*before, *looped * rounds, *after]
    return turns if len(turns) == count else []

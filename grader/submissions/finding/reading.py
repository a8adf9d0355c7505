"""One notebook, laid out for the search for answers."""

import ast
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import groupby
from typing import NamedTuple

from grader.notebooks.flow import flow_of
from grader.notebooks.outline import Outline, Place
from grader.notebooks.printed import Printed
from grader.notebooks.shown import ShownLine, shown_lines
from grader.notebooks.terms import METRICS, Terms, terms
from grader.records import Answer, Certainty, Notebook
from grader.submissions.finding.asked import Asked
from grader.submissions.finding.origin import Origin, origin_of
from grader.submissions.finding.sections import sections_by_question

#: So many lines of code and text above a value can say what it is.
_LINES_ABOVE = 60
#: The items of a list in Markdown are the task's steps or its options, and title nothing.
_IN_A_LIST = re.compile(r"\s*[*\->\d]")
#: A notebook that shows more numbers than this is searched by its last ones.
_MOST_NUMBERS = 10_000


class Candidate(NamedTuple):
    answer: Answer
    place: Place
    certainty: Certainty


class Number(NamedTuple):
    """A number that was shown, with the terms around it, the closest first."""

    printed: Printed
    line: ShownLine
    label: Terms
    row: Terms
    #: Those of a line above it that says whose values follow, such as "seed 3".
    title: Terms
    #: Those of the expression that was shown.
    code: Terms
    origin: Origin
    #: Those of the comments and the headings above it, the closest first.
    above: list[Terms]
    #: The same code showed several numbers with the same label.
    is_in_a_series: bool = False
    #: It is the one result of its line, and no row of a table or item of a list.
    stands_alone: bool = False


class Reading:
    def __init__(self, notebook: Notebook, asked: list[Asked]) -> None:
        self.notebook, self.outline = notebook, Outline(notebook)
        self.shown = shown_lines(notebook, self.outline)
        self._described = cache(partial(_describe, notebook))
        self._sections = sections_by_question(self.outline, asked)
        self._asked_sections = set().union(*self._sections.values())
        self._first_section = {each: min(own, default=-1) for each, own in self._sections.items()}
        #: It has numbers that the bank has not, so counting the bank's questions may not give its numbers.
        self.has_other_numbers = not {each.label for each in self.outline.sections} <= {
            "",
            *(each.label for each in asked),
        }

    def sections(self, asked: Asked) -> set[int]:
        return self._sections[asked]

    def is_under(self, asked: Asked, line: ShownLine) -> bool | None:
        """Whether a line stands under a question's heading. None if it is under no heading that says otherwise."""
        section = self.outline.sections[line.section]
        if line.label != section.label:
            return line.label == asked.label if asked.label else None
        if line.section in self._sections[asked]:
            return True
        # A value may be shown only later, in a summary, under a heading that is no question of the bank's.
        is_later = line.section > self._first_section[asked] and line.section not in self._asked_sections
        return None if is_later or not self._sections[asked] else False

    def last_number_under(self, asked: Asked) -> Place:
        return max(
            (line.place for line in self.shown if line.values and self.is_under(asked, line)), default=Place(0, 0)
        )

    @cached_property
    def numbers(self) -> list[Number]:
        found: list[Number] = []
        for _, lines in groupby(self.shown, lambda line: line.place.cell):
            title: Terms = frozenset()
            for line in lines:
                numbers = [self._number(line, printed, title) for printed in line.values]
                if _is_a_title(line, numbers):
                    title = terms(line.text)
                found += numbers
        lines_from = Counter(line.place for line in self.shown if line.values)
        alike = Counter((each.line.place, each.label, each.printed.followed_by) for each in found)
        return [
            each._replace(
                is_in_a_series=alike[each.line.place, each.label, each.printed.followed_by] > 2,
                stands_alone=_stands_alone(each, lines_from[each.line.place]),
            )
            for each in found[-_MOST_NUMBERS:]
        ]

    def _number(self, line: ShownLine, printed: Printed, title: Terms) -> Number:
        # What is printed first is often a name, so expressions and numbers are paired from the right.
        expressions = line.expressions[: len(line.expressions) - printed.followed_by][-1:] or line.expressions
        code, origin = self._described(tuple(expressions))
        return Number(
            printed,
            line,
            label=terms(printed.label),
            row=terms(printed.row),
            title=frozenset() if printed.is_in_a_table else title,
            code=code,
            origin=origin,
            above=self._above[line.place],
        )

    @cached_property
    def _above(self) -> dict[Place, list[Terms]]:
        found = {}
        for place, section in {line.place: line.section for line in self.shown}.items():
            lines = self.outline.sections[section].lines
            end = bisect_right(lines, place, key=lambda each: each.place)
            closest = lines[max(1, end - _LINES_ABOVE) : end]
            titles = [each.text for each in closest if each.is_comment or not _IN_A_LIST.match(each.text)]
            found[place] = [terms(each) for each in reversed(titles) if each.strip()]
        return found


def _describe(notebook: Notebook, expressions: tuple[ast.expr, ...]) -> tuple[Terms, Origin]:
    words = [word for each in expressions for word in _words_in(each)]
    step = flow_of(notebook).values.get(expressions[-1]) if expressions else None
    return terms(" ".join(words)), origin_of(step) if step else Origin()


def _stands_alone(number: Number, lines_from_its_code: int) -> bool:
    printed = number.printed
    return lines_from_its_code == 1 and not printed.followed_by and printed.item is None and "[" not in number.line.text


def _is_a_title(line: ShownLine, numbers: list[Number]) -> bool:
    if line.text.rstrip(" _-=").endswith(":"):
        return True
    is_a_result = any(each.origin.measure or each.label & METRICS for each in numbers)
    return len(numbers) <= 1 and not is_a_result and any(map(str.isalpha, line.text))


def _words_in(expression: ast.expr) -> Iterator[str]:
    """The names in it, and the texts and numbers that it looks up. The digits of `round(x, 2)` are none of them."""
    for node in ast.walk(expression):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.Subscript) and getattr(node.value, "attr", "") != "iloc":
            keys = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            values = [each.value for each in keys if isinstance(each, ast.Constant)]
            yield from (f"{each!s:.60}" for each in values if not isinstance(each, int) or each < 10**9)

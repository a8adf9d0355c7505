"""One notebook, laid out for the search for answers."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from grader.notebooks.outline import Outline, Place
from grader.notebooks.printed import Printed
from grader.notebooks.python import parsed
from grader.notebooks.shown import ShownLine, shown_lines
from grader.notebooks.terms import Terms, terms
from grader.records import Answer, Certainty, Notebook
from grader.submissions.finding.asked import Asked

#: A section is a question's, whatever its number, if its text has this share of the prompt's terms, and so many.
_SHARE_OF_PROMPT, _LEAST_TERMS = 0.9, 4
#: So many lines of code and text above a value can say what it is.
_LINES_ABOVE = 60
#: A notebook that shows more numbers than this is searched by its last ones.
_MOST_NUMBERS = 20_000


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
    #: Those of the expression that was shown, and then of the lines that assign its variables.
    code: Terms
    assigned: Terms
    #: Those of the comments and the headings above it, the closest first.
    above: list[Terms]


class Reading:
    def __init__(self, notebook: Notebook, asked: list[Asked]) -> None:
        self.notebook, self.outline = notebook, Outline(notebook)
        self.shown = shown_lines(notebook, self.outline)
        in_sections = [
            terms(" ".join(line.text for line in each.lines[:_LINES_ABOVE])) for each in self.outline.sections
        ]
        self._sections = {each: self._sections_of(each, in_sections) for each in asked}

    def _sections_of(self, asked: Asked, in_sections: list[Terms]) -> set[int]:
        """The indexes of the sections that quote its prompt or, failing those, have its number."""
        numbered = {index for index, each in enumerate(self.outline.sections) if each.label == asked.label != ""}
        least = max(_LEAST_TERMS, _SHARE_OF_PROMPT * len(asked.terms))
        quoting = {index for index, each in enumerate(in_sections) if index and len(each & asked.terms) >= least}
        if asked.question.points and len(quoting) == 1 and not quoting & numbered:
            return quoting
        return numbered

    def sections(self, asked: Asked) -> set[int]:
        return self._sections[asked]

    def is_under(self, asked: Asked, line: ShownLine) -> bool | None:
        """Whether a line stands under a question's heading. None if it is under no heading that says otherwise."""
        section = self.outline.sections[line.section]
        if line.label != section.label:
            return line.label == asked.label if asked.label else None
        if line.section in self._sections[asked]:
            return True
        return False if self._sections[asked] else None

    @cached_property
    def numbers(self) -> list[Number]:
        shown = [(line, printed) for line in self.shown for printed in line.values][-_MOST_NUMBERS:]
        return [self._number(line, printed) for line, printed in shown]

    def _number(self, line: ShownLine, printed: Printed) -> Number:
        # What is printed first is often a name, so expressions and numbers are paired from the right.
        expressions = line.expressions[: len(line.expressions) - printed.followed_by][-1:] or line.expressions
        names = [name for each in expressions for name in _words_in(each)]
        sources = [self._assignments.get((line.place.cell, name), "") for name in names]
        return Number(
            printed,
            line,
            label=terms(printed.label),
            row=terms(printed.row),
            code=terms(" ".join(names)),
            assigned=terms(" ".join(sources)),
            above=self._above[line.place],
        )

    @cached_property
    def _assignments(self) -> dict[tuple[int, str], str]:
        """By cell and variable, the words of what was last assigned to it or put in it, up to the end of that cell."""
        latest: dict[str, str] = {}
        wanted: dict[int, set[str]] = {}
        for line in self.shown:
            wanted.setdefault(line.place.cell, set()).update(*map(_words_in, line.expressions))
        found: dict[tuple[int, str], str] = {}
        for cell in parsed(self.notebook):
            for name, value in _assigned_in(cell.statements):
                words = list(_words_in(value))
                latest[name] = " ".join([*words, *(latest.get(word, "") for word in words[:2] if len(words) < 4)])[:300]
            found |= {(cell.cell.number, name): latest.get(name, "") for name in wanted.get(cell.cell.number, ())}
        return found

    @cached_property
    def _above(self) -> dict[Place, list[Terms]]:
        found = {}
        for place, section in {line.place: line.section for line in self.shown}.items():
            lines = [each for each in self.outline.sections[section].lines[1:] if each.place <= place]
            titles = [
                each.text
                for each in lines[-_LINES_ABOVE:]
                if each.is_comment or not re.match(r"\s*[*\->\d]", each.text)
            ]
            found[place] = [terms(each) for each in reversed(titles) if each.strip()]
        return found


def _words_in(expression: ast.expr) -> Iterator[str]:
    """The names in it, and the texts and numbers that it looks up. The digits of `round(x, 2)` are none of them."""
    for node in ast.walk(expression):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.Subscript):
            keys = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            yield from (f"{each.value!s:.60}" for each in keys if isinstance(each, ast.Constant))


def _assigned_in(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
    nodes = [node for each in statements for node in ast.walk(each) if isinstance(node, ast.Assign | ast.Expr)]
    for node in sorted(nodes, key=lambda each: each.lineno):
        value = node.value
        if isinstance(node, ast.Assign):
            target = node.targets[0].value if isinstance(node.targets[0], ast.Subscript) else node.targets[0]
            if isinstance(target, ast.Name):
                yield target.id, value
        elif isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute) and value.func.attr == "append":
            yield from ((getattr(value.func.value, "id", ""), each) for each in value.args)

"""A notebook's questions: where each begins, and the words that are written under it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from grader.notebooks.python import parsed
from grader.notebooks.terms import with_plain_signs
from grader.records import Notebook

#: What may stand before a heading's first word: marks of Markdown or of a comment, a tag, a symbol, or a count.
_LEAD = r"(?:[^\w<]|_|<[^<>]{0,80}>){0,60}(?:\d{1,2}[.)]\W{1,4})?"
_NUMBER = r"[\s_#.:№-]{0,3}0?(?P<label>\d{1,3}(?:\.\d{1,2})?[a-z]?)(?![a-z\d])"
_QUESTION = re.compile(
    rf"{_LEAD}(?:q|qn|ques|questions?|pregunta|quest[aã]o|pergunta|frage|вопрос|soal){_NUMBER}", re.IGNORECASE
)
#: Ways to head a question. The first that a notebook uses is taken to be its way.
_HEADINGS = [
    _QUESTION,
    re.compile(rf"{_LEAD}(?:exercise|ex|problem|task|exercice|ejercicio|aufgabe){_NUMBER}", re.IGNORECASE),
    re.compile(rf"{_LEAD}(?:exercise|question|problem|task)(?P<label>)[*_\s]*(?:$|[:.<])", re.IGNORECASE),
]
#: Failing those. In comments, these would be the steps of one answer.
_MARKDOWN_HEADINGS = [
    re.compile(rf"{_LEAD}(?:step|part){_NUMBER}", re.IGNORECASE),
    re.compile(r"\s*(?:#{1,6}\s*|\*\*)(?P<label>\d{1,2}(?:\.\d{1,2})?[a-z]?)(?:[.):]\D|[.):]?\s*$|\s|\*\*\s*$)"),
]
_ANY_HEADING = re.compile(r"\s*#{1,6}\s(?P<label>)")
#: Before a digit, a point or a hyphen is part of the number.
_AFTER_A_HEADING = re.compile(r"^(?:[):*\s]|[.-](?!\.?\d))*")
_COMMENT = re.compile(r"""(?:^|\s)#+(?P<text>[^'"]*$|\s.*)|^\s*#+(?P<whole>.*)""")
#: No heading or answer needs more of a line.
_LONGEST_LINE = 2000


class Place(NamedTuple):
    cell: int
    line: int


class Line(NamedTuple):
    """A line of Markdown, or a comment."""

    place: Place
    text: str
    is_comment: bool


class Section(NamedTuple):
    """A question's heading, and all that follows it until the next."""

    #: Such as "4" or "2b". Empty if the heading has no number, and for what comes before the first.
    label: str
    start: Place
    #: The heading comes first.
    lines: list[Line]


class Outline:
    def __init__(self, notebook: Notebook) -> None:
        lines = list(_written_lines(notebook))
        headings = _headings(lines)
        #: False if no heading is a question's or has a number. Then each heading of Markdown begins a section.
        self.names_questions = bool(headings)
        if not headings:
            headings = {line.place: "" for line in lines if not line.is_comment and _ANY_HEADING.match(line.text)}
        #: The first holds what comes before any question.
        self.sections = [Section("", Place(0, 0), [])]
        for line in lines:
            label = headings.get(line.place)
            # A heading that is repeated, say in a comment just below it, begins nothing new.
            if label is not None and (not label or label != self.sections[-1].label):
                self.sections.append(Section(label, line.place, []))
            self.sections[-1].lines.append(line)
        self._starts = [each.start for each in self.sections]

    def index_at(self, place: Place) -> int:
        """That of the section in which a place lies."""
        return bisect_right(self._starts, place) - 1


def question_label(text: str) -> str:
    """The number in a line that begins like "Q4:" or "Question 4"."""
    match = _QUESTION.match(text)
    return match["label"].lower() if match else ""


def without_heading(text: str) -> str:
    """What follows the "Q4" or the "Question 4" with which a line begins."""
    match = _QUESTION.match(text)
    return _AFTER_A_HEADING.sub("", text[match.end() :], count=1) if match else text


def _headings(lines: list[Line]) -> dict[Place, str]:
    markdown = [line for line in lines if not line.is_comment]
    for patterns, among in ((_HEADINGS, lines), (_MARKDOWN_HEADINGS, markdown)):
        for pattern in patterns:
            matches = {line.place: match["label"].lower() for line in among if (match := pattern.match(line.text))}
            if matches:
                return matches
    return {}


def _written_lines(notebook: Notebook) -> Iterator[Line]:
    # Words in a code cell are most often Markdown whose cell has the wrong type.
    not_python = {each.cell.number for each in parsed(notebook) if each.fault and not notebook.is_script}
    for cell in notebook.cells:
        is_code = cell.is_code and cell.number not in not_python
        for number, text in enumerate(cell.source.split("\n"), 1):
            place, text = Place(cell.number, number), with_plain_signs(text[:_LONGEST_LINE])
            if not is_code:
                yield Line(place, text, is_comment=False)
            elif "#" in text and (comment := _COMMENT.search(text)):
                yield Line(place, (comment["text"] or comment["whole"] or "").strip(), is_comment=True)

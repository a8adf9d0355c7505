"""A solution's written text in passages. Each runs to the next heading or code, and has what that code shows."""

import ast
import re
from bisect import bisect_right
from dataclasses import dataclass, field

from grader.authoring.draft.observing import Shown
from grader.authoring.draft.prose import asks, is_question, paragraphs, sentences
from grader.authoring.draft.sites import all_displays
from grader.authoring.draft.solution import Solution
from grader.notebooks.outline import Line, Outline, Place, question_label
from grader.syntax import parse

_ANSWER_TO = re.compile(
    r"(?:[\W_]|<a (?:id|name)[^<>]*>)*(?:answers?|solutions?) (?:(?:for|to|of) )?"
    r"(?:questions?|exercise|problem|task|q)? ?(?P<label>\d{1,2}(?:\.\d{1,2})?[a-z]?)(?!\w|\.\d)(?P<rest>.*)",
    re.IGNORECASE,
)
_SOLUTION_MARK = re.compile(r"(?i)\W*(?:begin )?solution(?: goes here)?\W*$")
_RULED = re.compile(r"[-=*#]{4,}")
_TOOL_COMMENT = re.compile(r"!|-\*-|%%|In\[|noqa|type:|pylint|(?i:author|date|copyright)\b")


@dataclass
class Passage:
    start: Place
    is_comment: bool = False
    #: The number of the question that its first line heads: empty if that has none, and None if it heads none.
    label: str | None = None
    #: As "Answer to Exercise 2" does. What follows is no task.
    heads_an_answer: bool = False
    #: That of a Markdown heading, or 0.
    level: int = 0
    #: The number of the question whose answer its first line states.
    concludes: str = ""
    lines: list[str] = field(default_factory=list)
    #: The comments in the code below it that are no passage themselves.
    comments: list[str] = field(default_factory=list)
    shown: list[Shown] = field(default_factory=list)
    has_code: bool = False
    is_marked_solution: bool = False

    @property
    def asks(self) -> bool:
        return any(asks(sentence) for each in paragraphs(self.lines) for sentence in sentences(each))

    @property
    def has_question(self) -> bool:
        return any(is_question(sentence) for each in paragraphs(self.lines) for sentence in sentences(each))


def passages(solution: Solution, shown: list[Shown]) -> list[Passage]:
    outline = Outline(solution.notebook)
    lines = [line for section in outline.sections for line in section.lines]
    headings = {section.start: section.label for section in outline.sections[1:] if outline.names_questions}
    statements = (node for node in solution.parents if isinstance(node, ast.stmt))
    code = sorted({solution.place(node.lineno) for node in statements})
    if not headings:
        printed = _printed_headings(solution)
        headings = {line.place: question_label(line.text) for line in printed}
        lines = sorted([*printed, *(line for line in lines if line.place not in headings)])
    has_markdown = any(not line.is_comment and line.text.strip() for line in lines)

    found = [Passage(Place(0, 0))]
    is_fenced, latest = False, Place(0, 0)
    for line in lines:
        follows_code = bisect_right(code, line.place) > bisect_right(code, latest) or latest in code
        found[-1].has_code |= follows_code
        latest = line.place
        heading = None if is_fenced else _heading(line, headings)
        if not line.is_comment and line.text.count("```") % 2:
            is_fenced = not is_fenced
        # Beside Markdown, most comments are about the code.
        may_set_a_task = not has_markdown or found[-1].is_comment or is_question(line.text)
        if heading:
            found.append(heading)
        elif line.is_comment and _SOLUTION_MARK.match(line.text):
            found[-1].is_marked_solution = True
            continue
        elif line.is_comment and not (may_set_a_task and _is_text(line, solution)):
            found[-1].comments.append(line.text)
            continue
        elif found[-1].has_code:
            found.append(Passage(line.place, line.is_comment))
        if heading and heading.heads_an_answer:
            continue
        if found[-1].lines or line.text.strip():
            found[-1].lines += [line.text, ""] if heading and line.is_comment and heading.level else [line.text]
    found[-1].has_code |= bool(code) and code[-1] >= latest
    starts = [each.start for each in found]
    for each in sorted(shown, key=lambda each: each.place):
        found[bisect_right(starts, each.place) - 1].shown.append(each)
    return found


def _heading(line: Line, headings: dict[Place, str]) -> Passage | None:
    """The passage that a line begins, if it is a heading."""
    marks = None if line.is_comment else re.match(r"\s*(#{1,6})\s", line.text)
    passage = Passage(line.place, line.is_comment, label=headings.get(line.place), level=len(marks[1]) if marks else 0)
    if passage.label is None and (answer := _ANSWER_TO.match(line.text)):
        if re.search(r"\w", re.sub(r"<[^<>]*>", "", answer["rest"])):
            passage.concludes = answer["label"]
        else:
            passage.label, passage.heads_an_answer = answer["label"], True
    if line.is_comment and _RULED.search(line.text) and any(map(str.isalpha, line.text)):
        passage.level = 6
    return passage if passage.label is not None or passage.level or passage.concludes else None


def _printed_headings(solution: Solution) -> list[Line]:
    """Such as `print("Q1:", mean)`."""
    texts = ((each.line, each.fragments[0].strip()) for each in all_displays(solution) if each.fragments)
    return [Line(solution.place(line), text, is_comment=True) for line, text in texts if question_label(text)]


def _is_text(comment: Line, solution: Solution) -> bool:
    """Whether a comment is words on a line of their own. One that follows code often notes its result."""
    source = solution.notebook.cells[comment.place.cell - 1].source.split("\n")[comment.place.line - 1]
    if not source.lstrip().startswith("#") or _TOOL_COMMENT.match(comment.text):
        return False
    try:
        return not (re.search(r"[(=]", comment.text) and parse(comment.text).body)
    except (SyntaxError, ValueError):
        return True

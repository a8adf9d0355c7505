"""A solution divided into its questions: for each, the words that set it and the values that are shown under it."""

import re
from dataclasses import dataclass, field

from grader.authoring.draft.observing import Shown
from grader.authoring.draft.passages import Passage, passages
from grader.authoring.draft.solution import Solution
from grader.notebooks.outline import Place

_EXERCISES = re.compile(r"(?i)\W*(?:exercises|problems|questions|homework|practice|your turn)\W*$")
_SOLUTION_HEADING = re.compile(r"(?i)\W*(?:solution|answer)")
_LIST_ITEM = re.compile(r" {0,2}(\d{1,2})[.)]\s+")
#: Markdown has no deeper heading, so any heading ends a question that is set in bold or in a comment.
_NO_LEVEL = 7
_LONGEST_CAPTION = 40
#: A task is read only as far as such a line.
_ANSWER_FOLLOWS = "Solution:"


@dataclass
class Part:
    #: The question's number, such as "4" or "2.1", if it has one.
    label: str
    start: Place
    #: Whether the solution calls it a question or an exercise.
    is_headed: bool
    level: int = _NO_LEVEL
    #: What sets the task.
    lines: list[str] = field(default_factory=list)
    #: What is written after the work has begun. It often gives the answer, so no prompt takes it.
    remarks: list[str] = field(default_factory=list)
    shown: list[Shown] = field(default_factory=list)
    #: By the place of a value, the few words above it, such as "With the mean:".
    captions: dict[Place, str] = field(default_factory=dict)
    #: Whether it lies under a heading such as "Exercises", whose level it has.
    is_among_exercises: bool = False
    asks: bool = False
    has_code: bool = False

    @property
    def shows_a_value(self) -> bool:
        return any(each.contents[0].kind == "single" for each in self.shown)


def find_parts(solution: Solution, shown: list[Shown]) -> list[Part]:
    """Those that are questions, as far as can be told."""
    all_passages = passages(solution, shown)
    if sum(each.is_marked_solution for each in all_passages) > 1:
        # Where cells say "# Solution", the others are worked examples.
        for passage in all_passages:
            if not passage.is_marked_solution:
                passage.shown = []
    has_headings = any(each.label is not None for each in all_passages)
    if not has_headings and any(each.concludes for each in all_passages):
        return _by_conclusions(all_passages)
    parts = _divided(all_passages)
    if any(part.is_headed and part.shown for part in parts):
        return _with_tasks_from_lists([part for part in parts if part.is_headed], all_passages)
    showing = [part for part in parts if part.shown]
    asking = [part for part in showing if part.asks]
    # Where hardly any text asks, the text is only notes, and all that is shown may be an answer.
    return asking if 3 * len(asking) >= len(showing) else showing


def _divided(all_passages: list[Passage]) -> list[Part]:
    parts = [Part("", Place(0, 0), is_headed=False)]
    for passage in all_passages:
        part = _begun_by(passage, parts)
        if part:
            parts.append(part)
        part = parts[-1]
        is_set_afterwards = passage.has_question and not any("?" in line for line in part.lines)
        if not part.has_code or is_set_afterwards or (passage.asks and not part.shown):
            part.lines += [*passage.lines, ""]
            part.asks |= passage.asks
        else:
            part.remarks += [*passage.lines, ""]
            caption = " ".join(passage.lines).strip("#* ")
            if caption.endswith(":") and len(caption) <= _LONGEST_CAPTION:
                part.captions |= {each.place: caption.rstrip(":") for each in passage.shown}
        part.remarks += passage.comments
        part.shown += passage.shown
        part.has_code |= passage.has_code
    return parts


def _begun_by(passage: Passage, parts: list[Part]) -> Part | None:
    """The new part that a passage begins, unless it goes on with the last."""
    last, level = parts[-1], passage.level or _NO_LEVEL
    if passage.label is not None:
        # "Answers to Exercise 2" may stand far below the exercise.
        earlier = [part for part in parts if passage.label and part.label == passage.label and not part.shown]
        lines = [*earlier[0].lines] if earlier else []
        if earlier or passage.heads_an_answer:
            lines.append(_ANSWER_FOLLOWS)
        return Part(passage.label, passage.start, is_headed=True, level=level, lines=lines)
    first_line = passage.lines[0] if passage.lines else ""
    if passage.level and _EXERCISES.match(first_line):
        return Part("", passage.start, is_headed=True, level=level, is_among_exercises=True)
    is_heading = passage.level and not _SOLUTION_HEADING.match(first_line) and not (passage.is_comment and last.label)
    if last.is_among_exercises and level > last.level:
        is_next = is_heading or (passage.asks and last.has_code) or last.shows_a_value
        return Part("", passage.start, is_headed=True, level=last.level, is_among_exercises=True) if is_next else None
    if is_heading and (level <= last.level or not last.is_headed):
        if last.label and not last.has_code and passage.shown:
            return None
        return Part("", passage.start, is_headed=False, level=level)
    if passage.asks and last.has_code and (passage.shown or not last.label) and (last.shown or not last.label):
        item = None if last.is_headed else _LIST_ITEM.match(first_line)
        label = item[1] if item else last.label if last.is_headed else ""
        return Part(label, passage.start, last.is_headed, last.level)
    if (last.shows_a_value or not last.is_headed) and not last.label and passage.shown and not passage.is_comment:
        # Without numbers, the text that follows an exercise is most often the lesson going on.
        is_headed = last.is_headed and passage.is_marked_solution
        return Part("", passage.start, is_headed, last.level) if last.shown else None
    return None


def _by_conclusions(all_passages: list[Passage]) -> list[Part]:
    """For a solution that names each question only afterwards, as in "Answer for Question 2: 0.35"."""
    parts: list[Part] = []
    shown: list[Shown] = []
    for passage in all_passages:
        if passage.concludes:
            parts.append(Part(passage.concludes, passage.start, is_headed=True, remarks=passage.lines[:1], shown=shown))
            shown = []
        shown += passage.shown
    return parts


def _with_tasks_from_lists(parts: list[Part], all_passages: list[Passage]) -> list[Part]:
    """A heading "2.3" with no task under it answers item 3 of the list that stands above "2.1"."""
    for part in parts:
        group, _, item = part.label.partition(".")
        if not item or any("?" in line for line in part.lines if part.lines[0] != _ANSWER_FOLLOWS):
            continue
        first = next(each.start for each in parts if each.label.startswith(f"{group}."))
        above = [passage for passage in all_passages if passage.start < first]
        if above and (task := _list_item(above[-1].lines, item)):
            part.lines, part.remarks = task, [*part.lines, *part.remarks]
    return parts


def _list_item(lines: list[str], number: str) -> list[str]:
    """With the text that introduces the list."""
    introduction: list[str] = []
    items: dict[str, list[str]] = {}
    current = introduction
    for line in lines[1:]:
        if match := _LIST_ITEM.match(line):
            current = items[match[1]] = []
        current.append(line[match.end() :] if match else line)
    return [*introduction, "", *items[number]] if number in items else []

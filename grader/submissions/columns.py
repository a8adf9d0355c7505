"""Which column of a table holds which question."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from grader.bank import Bank
from grader.bank.model import PLACEHOLDER
from grader.errors import GraderError, did_you_mean
from grader.questions import AnyQuestion
from grader.questions.table import TableQuestion
from grader.submissions.grid import Grid
from grader.submissions.people import (
    CANVAS_QUESTION,
    COMPANION,
    EMAIL,
    ROLES,
    TIME,
    count_roles,
    is_canvas_quiz,
    simplified,
)

#: What a form or an LMS puts before a prompt: "1234: ", "Q3. ", "Question 3) ".
_NUMBERING = re.compile(r"(?i)^\s*(?:\d+: |(?:q|question ?)?\d+\s*[.):-]\s+)")
#: An id before or after other text: "id: …", "… [id]", "… (id)".
_ID_AS_LABEL = re.compile(r"^\s*([\w-]+):\s|[\[(]([\w-]+)[\])]\s*$")
#: Moodle's header for the answers to a question.
_RESPONSE = re.compile(r"(?i)\s*response[ _](?P<number>\d+)\s*")
#: A header that only begins like a prompt must share this much of it.
_LEAST_OVERLAP = 20


class Position(NamedTuple):
    """Where a cell is in a table question."""

    row: int
    column: int


class Target(NamedTuple):
    """What a column holds: a question's whole answer, or one cell of it."""

    question: str
    cell: Position | None = None


class ColumnMatcher:
    def __init__(self, bank: Bank, chosen: Mapping[str, str]) -> None:
        """`chosen` maps a question's id, or a role such as `student`, to a header."""
        self._bank, self._chosen = bank, chosen
        for name in chosen.keys() - bank.by_id.keys() - ROLES.keys():
            hint = did_you_mean(name, ["student", "submitted", *bank.by_id])
            raise GraderError(f"There is no question '{name}'. {hint}", "--column")
        # Three ways to know a header, in order of trust. A name is an id, or a header that staff chose for it.
        self._by_name: dict[str, list[Target]] = {}
        self._by_simplified_name: dict[str, list[Target]] = {}
        self._by_prompt: dict[str, list[Target]] = {}
        for question in bank.questions:
            self._add_headers(question)
        self._prompts_by_opening: dict[str, list[str]] = {}
        for prompt in self._by_prompt:
            if len(prompt) >= _LEAST_OVERLAP:
                self._prompts_by_opening.setdefault(prompt[:_LEAST_OVERLAP], []).append(prompt)
        self.targets = lru_cache(maxsize=20_000)(self._targets)

    def _add_headers(self, question: AnyQuestion) -> None:
        chosen_header = self._chosen.get(question.id) or question.column
        names = {question.id, chosen_header} if chosen_header else {question.id}
        prompt = PLACEHOLDER.sub("", question.prompt)
        for suffix, target in [("", Target(question.id)), *_cell_targets(question)]:
            for name in names:
                self._by_name.setdefault(name + suffix, []).append(target)
            for spelling in {simplified(name + suffix) for name in names}:
                self._by_simplified_name.setdefault(spelling, []).append(target)
            if not chosen_header:
                self._by_prompt.setdefault(simplified(prompt + suffix), []).append(target)

    def fit(self, row: list[str]) -> int:
        """How much a row looks like the header. A student's row may hold prompts too, beside an email or time."""
        if any(EMAIL.fullmatch(cell) or TIME.fullmatch(cell) for cell in row[:20]) and not count_roles(row):
            return 0
        known = [
            cell for cell in row[:5000] if cell in self._by_name or self.targets(cell) or _RESPONSE.fullmatch(cell)
        ]
        return count_roles(row) + len(known)

    def _targets(self, header: str) -> list[Target]:
        """All that a header could stand for, by the most trusted way that knows it."""
        if header.strip() in self._by_name:
            return self._by_name[header.strip()]
        if len(header) > 5000 or COMPANION.fullmatch(header):
            return []
        spellings = [each for each in (simplified(header), simplified(_NUMBERING.sub("", header))) if each]
        for known in (self._by_simplified_name, self._by_prompt):
            for spelling in spellings:
                if spelling in known:
                    return known[spelling]
        labels = [before or after for before, after in _ID_AS_LABEL.findall(header)]
        if found := [target for label in labels for target in self._by_name.get(label, [])]:
            return found
        return self._by_opening(spellings[-1]) if spellings else []

    def _by_opening(self, text: str) -> list[Target]:
        """The questions whose prompt an export has cut short, or added to, to give this text."""
        prompts = self._prompts_by_opening.get(text[:_LEAST_OVERLAP], [])
        alike = [prompt for prompt in prompts if text.startswith(prompt) or prompt.startswith(text)]
        return [target for prompt in alike for target in self._by_prompt[prompt] if target.cell is None]

    def match(self, grid: Grid) -> dict[Target, int]:
        """The index of the column that holds each answer. Any doubt, or a missing question, is an error."""
        columns: dict[Target, int] = {}
        canvas = is_canvas_quiz(grid.header)
        for index, header in enumerate(grid.header):
            found = self.targets(header) or self._moodle_targets(grid, header)
            if not found or (canvas and not CANVAS_QUESTION.match(header)):
                continue
            target, *others = found
            if others:
                raise GraderError(
                    f"The column '{header:.80}' could be '{target.question}' or '{others[0].question}'. "
                    "Head each column with its question's id.",
                    grid.name,
                )
            if target in columns:
                raise GraderError(
                    f"The columns '{grid.header[columns[target]]:.80}' and '{header:.80}' both answer "
                    f"'{target.question}'. Remove or rename one.",
                    grid.name,
                )
            columns[target] = index
        self._check_complete(grid, columns)
        return columns

    def _moodle_targets(self, grid: Grid, header: str) -> list[Target]:
        """Moodle heads a column with the question's number. Its text, if exported, stands in another column."""
        if not (match := _RESPONSE.fullmatch(header)):
            return []
        return self._by_exported_text(grid, match["number"]) or self._by_number(grid, int(match["number"]))

    def _by_exported_text(self, grid: Grid, number: str) -> list[Target]:
        headers = list(map(simplified, grid.header))
        if f"question{number}" not in headers:
            return []
        place = headers.index(f"question{number}")
        texts = {simplified(row.cells[place]) for row in grid.rows[:200] if len(row.cells) > place}
        # The text is the prompt and then its options. Where one prompt begins another, the longer is meant.
        prompts = {prompt for prompt in self._by_prompt for text in texts if prompt and text.startswith(prompt)}
        longest = [prompt for prompt in prompts if not any(other.startswith(prompt) for other in prompts - {prompt})]
        return [target for prompt in sorted(longest) for target in self._by_prompt[prompt]]

    def _by_number(self, grid: Grid, number: int) -> list[Target]:
        """By the bank's order, if the export has a column for every question, or for each that carries points."""
        count = sum(1 for header in grid.header if _RESPONSE.fullmatch(header))
        with_points = [question for question in self._bank.questions if question.points]
        for questions in (self._bank.questions, with_points):
            if count == len(questions) and 1 <= number <= count:
                question = questions[number - 1]
                has_own_header = question.column or question.id in self._chosen
                return [] if has_own_header else [Target(question.id)]
        return []

    def _check_complete(self, grid: Grid, columns: dict[Target, int]) -> None:
        missing = []
        for question in self._bank.questions:
            is_needed = question.points or question.id in self._chosen
            if is_needed and Target(question.id) not in columns:
                cells = _cell_targets(question)
                absent = [question.id + suffix for suffix, target in cells if target not in columns]
                missing += absent if len(absent) < len(cells) else [question.id]
        if not missing and not columns:
            missing = list(self._bank.by_id)
        if missing:
            unused = [text for index, text in enumerate(grid.header) if text and index not in columns.values()]
            raise GraderError(f"No column answers {', '.join(missing[:8])}. {self._advice(missing, unused)}", grid.name)

    def _advice(self, missing: list[str], unused: list[str]) -> str:
        """A near match is offered and never taken: 'precision' and 'recall' make near-identical prompts."""
        from difflib import get_close_matches
        from shlex import quote

        headers = [text for text in unused[:200] if len(text) < 500 and not COMPANION.fullmatch(text)]
        questions = [self._bank.by_id[name] for name in missing[:30] if name in self._bank.by_id]
        options = []
        for question in questions:
            for text in (question.prompt, question.id):
                if close := get_close_matches(text, headers, n=1, cutoff=0.75):
                    options.append("--column " + quote(f"{question.id}={close[0]}"))
                    break
        if options:
            return "If these are right, pass them, or set 'column:' in the bank:\n  " + "\n  ".join(options)
        return (
            f"Head it with the question's id, set 'column:' in the bank, or pass --column {missing[0]}=HEADER. "
            f"Export from Moodle in English. Columns not used: {', '.join(repr(each[:60]) for each in unused[:12])}."
        )

    def roles(self, grid: Grid) -> dict[str, int]:
        """The columns that the user named for `student` and the like."""
        simple = list(map(simplified, grid.header))
        named = {role: header for role, header in self._chosen.items() if role not in self._bank.by_id}
        for header in named.values():
            if simplified(header) not in simple:
                raise GraderError(f"There is no column '{header}'. {did_you_mean(header, grid.header)}", grid.name)
        return {role: simple.index(simplified(header)) for role, header in named.items()}


def _cell_targets(question: AnyQuestion) -> list[tuple[str, Target]]:
    """For a table question, each cell with what its header adds to the question's, such as `.row.column`."""
    if not isinstance(question, TableQuestion):
        return []
    return [
        (f".{name}", Target(question.id, Position(row, column)))
        for row, names in enumerate(question.cell_names())
        for column, name in enumerate(names)
    ]

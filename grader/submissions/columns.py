"""Which column of a table holds which question."""

import re
from collections.abc import Mapping
from functools import lru_cache

from grader.bank import Bank
from grader.bank.model import PLACEHOLDER
from grader.errors import GraderError, did_you_mean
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

#: A question's id, and for one cell of a table, its row and column.
Target = tuple[str, tuple[int, int] | None]

_NUMBERING = re.compile(r"(?i)^\s*(?:\d+: |(?:q|question ?)?\d+\s*[.):-]\s+)")
_RESPONSE = re.compile(r"(?i)\s*response[ _](\d+)\s*")
#: A header that only begins like a prompt must share this much of it.
_LEAST_OVERLAP = 20


class ColumnMatcher:
    def __init__(self, bank: Bank, chosen: Mapping[str, str]) -> None:
        """`chosen` maps a question's id, or a role such as `student`, to a header."""
        self._bank, self._chosen = bank, chosen
        for name in chosen.keys() - bank.by_id.keys() - ROLES.keys():
            hint = did_you_mean(name, ["student", "submitted", *bank.by_id])
            raise GraderError(f"There is no question '{name}'. {hint}", "--column")
        # In order of trust: exact ids and mappings, ids in another spelling, prompts.
        self._tiers: list[dict[str, list[Target]]] = [{}, {}, {}]
        for question in bank.questions:
            cells: list[tuple[str, tuple[int, int] | None]] = [("", None)]
            if isinstance(question, TableQuestion):
                names = question.cell_names()
                cells += [(f".{name}", (r, c)) for r, row in enumerate(names) for c, name in enumerate(row)]
            mapped = chosen.get(question.id) or question.column
            prompt = PLACEHOLDER.sub("", question.prompt)
            for suffix, cell in cells:
                spellings = [(0, question.id + suffix), (1, simplified(question.id + suffix))]
                spellings += [(0, mapped + suffix), (1, simplified(mapped + suffix))] if mapped else []
                spellings += [] if mapped else [(2, simplified(prompt + suffix))]
                for tier, spelling in dict.fromkeys(spellings):
                    self._tiers[tier].setdefault(spelling, []).append((question.id, cell))
        self._openings: dict[str, list[str]] = {}
        for prompt in (each for each in self._tiers[2] if len(each) >= _LEAST_OVERLAP):
            self._openings.setdefault(prompt[:_LEAST_OVERLAP], []).append(prompt)
        self.targets = lru_cache(maxsize=20_000)(self._targets)

    def fit(self, row: list[str]) -> int:
        """How much a row looks like the header. A student's row may hold prompts too, beside an email or time."""
        if any(EMAIL.fullmatch(cell) or TIME.fullmatch(cell) for cell in row[:20]) and not count_roles(row):
            return 0
        known = (cell in self._tiers[0] or self.targets(cell) or _RESPONSE.fullmatch(cell) for cell in row[:5000])
        return count_roles(row) + sum(map(bool, known))

    def _targets(self, header: str) -> list[Target]:
        if header.strip() in self._tiers[0]:
            return self._tiers[0][header.strip()]
        if len(header) > 5000 or COMPANION.fullmatch(header):
            return []
        spellings = [each for each in (simplified(header), simplified(_NUMBERING.sub("", header))) if each]
        for tier in self._tiers[1:]:
            for spelling in spellings:
                if spelling in tier:
                    return tier[spelling]
        labelled = re.findall(r"^\s*([\w-]+):\s|[\[(]([\w-]+)[\])]\s*$", header)
        if found := [t for pair in labelled for t in self._tiers[0].get("".join(pair), [])]:
            return found
        text = spellings[-1] if spellings else ""
        prompts = self._openings.get(text[:_LEAST_OVERLAP], ())
        alike = (prompt for prompt in prompts if text.startswith(prompt) or prompt.startswith(text))
        return [target for prompt in alike for target in self._tiers[2][prompt] if target[1] is None]

    def match(self, grid: Grid) -> dict[Target, int]:
        columns: dict[Target, int] = {}
        canvas = is_canvas_quiz(grid.header)
        for index, header in enumerate(grid.header):
            found = self.targets(header) or self._response(grid, header)
            if canvas and not CANVAS_QUESTION.match(header):
                continue
            if len(found) > 1:
                raise GraderError(
                    f"The column '{header:.80}' could be '{found[0][0]}' or '{found[1][0]}'. "
                    "Head each column with its question's id.",
                    grid.name,
                )
            if found and columns.setdefault(found[0], index) != index:
                raise GraderError(
                    f"The columns '{grid.header[columns[found[0]]]:.80}' and '{header:.80}' both answer "
                    f"'{found[0][0]}'. Remove or rename one.",
                    grid.name,
                )
        self._check_complete(grid, columns)
        return columns

    def _response(self, grid: Grid, header: str) -> list[Target]:
        """Moodle heads a column with the question's number. Its text, if exported, stands in another."""
        if not (match := _RESPONSE.fullmatch(header)):
            return []
        simple = list(map(simplified, grid.header))
        if f"question{match[1]}" in simple:
            place = simple.index(f"question{match[1]}")
            texts = {simplified(row[place]) for _, row in grid.rows[:200] if len(row) > place} - {""}
            starts = {prompt for prompt in self._tiers[2] for text in texts if prompt and text.startswith(prompt)}
            whole = (p for p in starts if not any(other != p and other.startswith(p) for other in starts))
            if found := [target for prompt in sorted(whole) for target in self._tiers[2][prompt]]:
                return found
        count = sum(bool(_RESPONSE.fullmatch(each)) for each in grid.header)
        for questions in (self._bank.questions, [each for each in self._bank.questions if each.points]):
            if count == len(questions) and 0 < int(match[1]) <= count:
                question = questions[int(match[1]) - 1]
                return [] if question.column or question.id in self._chosen else [(question.id, None)]
        return []

    def _check_complete(self, grid: Grid, columns: dict[Target, int]) -> None:
        missing = []
        for question in self._bank.questions:
            if (question.points or question.id in self._chosen) and (question.id, None) not in columns:
                names = question.cell_names() if isinstance(question, TableQuestion) else []
                cells = {f"{question.id}.{n}": (r, c) for r, row in enumerate(names) for c, n in enumerate(row)}
                absent = [name for name, cell in cells.items() if (question.id, cell) not in columns]
                missing += absent if len(absent) < len(cells) else [question.id]
        if missing or not columns:
            missing = missing or list(self._bank.by_id)
            unused = [text for index, text in enumerate(grid.header) if text and index not in columns.values()]
            raise GraderError(f"No column answers {', '.join(missing[:8])}. {self._advice(missing, unused)}", grid.name)

    def _advice(self, missing: list[str], unused: list[str]) -> str:
        """A near match is offered and never taken: 'precision' and 'recall' make near-identical prompts."""
        from difflib import get_close_matches
        from shlex import quote

        options, headers = [], [text for text in unused[:200] if len(text) < 500 and not COMPANION.fullmatch(text)]
        for question in filter(None, map(self._bank.by_id.get, missing[:30])):
            close = [h for text in (question.prompt, question.id) for h in get_close_matches(text, headers, 1, 0.75)]
            options += [f"--column {quote(f'{question.id}={close[0]}')}"] if close else []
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

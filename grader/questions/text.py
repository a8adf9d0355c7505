"""A word or a phrase, from a list of accepted spellings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from grader.errors import FieldError
from grader.questions.base import Clue, Outcome, Question, one_text
from grader.questions.typed import fold, visible
from grader.records import Answer, Value

#: Wrong words come from a small pool of plausible ones.
SAME_WORD_CHANCE = 0.1


@dataclass(kw_only=True)
class TextQuestion(Question[str, dict[str, str]]):
    type: Literal["text"]
    answer: list[str] | str | None = None
    """The accepted spellings. Case and spacing are ignored."""

    def literal(self) -> Value:
        return self.answer or None

    def read(self, answer: Answer, decimal_comma: bool = False) -> str:
        return " ".join(visible(one_text(answer)).split())

    def show(self, reading: str) -> str:
        return reading

    def solve(self, values: Sequence[Value]) -> dict[str, str]:
        """The accepted spellings, by their folded forms."""
        spellings: dict[str, str] = {}
        for value in values:
            listed = value if isinstance(value, list) else [value]
            for spelling in listed:
                if not isinstance(spelling, str | int) or not fold(str(spelling)):
                    raise FieldError(
                        "value",
                        f"The right answer must be text, but is {spelling!r:.80}. For a number, use 'type: number'.",
                    )
                spellings.setdefault(fold(str(spelling)), str(spelling))
        if not spellings:
            raise FieldError("value", "The list of right answers is empty. Give at least one.")
        return spellings

    def credit(self, reading: str, solution: dict[str, str]) -> int:
        return int(fold(reading) in solution)

    def accepts(self, solution: dict[str, str]) -> str:
        return " or ".join(solution.values())

    def typed(self, value: Value) -> str:
        return str(value[0] if isinstance(value, list) and value else value)

    def clues(self, reading: str, solution: dict[str, str]) -> list[Clue]:
        return [Clue(fold(reading) not in solution, label=fold(reading), chance=SAME_WORD_CHANCE)]

    def outcomes(self, value: Value) -> list[Outcome]:
        return [Outcome(label=fold(self.typed(value)))]

    def reveal(self, solution: dict[str, str]) -> dict[str, Any]:
        return {"spellings": list(solution.values()), "folded": list(solution)}

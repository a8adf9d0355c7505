"""Any number of options from a list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from grader.errors import FieldError, Unreadable
from grader.questions.base import Clue, Outcome
from grader.questions.options import OptionsQuestion
from grader.questions.typed import number_or_none
from grader.records import Answer, Points, Value, exact

#: The indexes of the options that are ticked.
Ticks = frozenset[int]
_SEPARATOR = re.compile(r"([,;|\n]|\sand\s)")
_MAX_PIECES = 2000


@dataclass(kw_only=True)
class MultipleQuestion(OptionsQuestion[Ticks, list[Ticks]]):
    type: Literal["multiple"]
    answer: list[str] | None = None
    """The right options' texts or values."""
    scheme: Literal["right_minus_wrong", "per_option", "all_or_nothing"] = "right_minus_wrong"
    """How a partly right answer earns credit."""

    def check(self) -> None:
        super().check()
        if self.answer is not None and self.flagged():
            raise FieldError("answer", "The right options are given by both 'answer' and 'correct'. Keep one.")
        if any(option.credit is not None for option in self.choices):
            raise FieldError("options", "Here 'scheme' sets the credit. Use 'correct: true', not 'credit'.")

    def literal(self) -> Value:
        return self.answer or self.flagged() or None

    def read(self, answer: Answer, decimal_comma: bool = False) -> Ticks:
        if isinstance(answer, str):
            return frozenset(self._ticks(answer, decimal_comma))
        return frozenset().union(*(self.read(part, decimal_comma) for part in answer))

    def _ticks(self, text: str, decimal_comma: bool) -> Iterator[int]:
        """Exports join options without escaping them, so take the longest run of pieces that is one."""
        if (whole := self._one(text, decimal_comma)) is not None:
            yield whole
            return
        text = text.replace("\\,", ",").strip()
        is_bracketed = text[:1] + text[-1:] in ("[]", "{}")
        if is_bracketed and not any(option.text.startswith(("[", "{")) for option in self.choices):
            text = text[1:-1]
        # Texts are at the even places, and the separators between them at the odd ones.
        pieces = _SEPARATOR.split(text)
        if len(pieces) > _MAX_PIECES:
            raise Unreadable("It lists far more than there are options.")
        # At least three pieces, so that a number with a decimal comma can be put together again.
        longest = max(3, *(len(_SEPARATOR.split(option.text)) for option in self.choices))
        start = 0
        while start < len(pieces):
            if not pieces[start].strip():
                start += 2
                continue
            for end in range(min(len(pieces), start + longest), start, -2):
                if (index := self._one("".join(pieces[start:end]), decimal_comma)) is not None:
                    yield index
                    start = end + 1
                    break
            else:
                raise Unreadable(f"'{pieces[start].strip():.60}' is none of the options.")

    def _one(self, text: str, decimal_comma: bool) -> int | None:
        """The one option that the whole of this text stands for, if any."""
        if (index := self.named_or_lettered(text)) is not None:
            return index
        # Between options a comma is a separator: 1,0 is not the option 1, and 1,2 is not rounded to it.
        if "," in text and all(self.named(piece) is not None for piece in text.split(",")):
            return None
        number = number_or_none(text, decimal_comma=decimal_comma)
        if number is None:
            return None
        nearest = self.nearest(number.value)
        if len(nearest) != 1:
            return None
        is_exact = self.numbers[nearest[0]].value == number.value
        return nearest[0] if is_exact or "," not in text else None

    def show(self, reading: Ticks) -> str:
        return "; ".join(self.choices[index].text for index in sorted(reading))

    def solve(self, values: Sequence[Value]) -> list[Ticks]:
        solution = [frozenset(self.right(each)[0] for each in _listed(value)) for value in values]
        if any(len(ticks) in (0, len(self.choices)) for ticks in solution):
            raise FieldError(
                "options",
                "Some options must be right and some wrong, or ticking all or none would earn full marks. "
                "Add an option of the missing kind.",
            )
        return list(dict.fromkeys(solution))

    def credit(self, reading: Ticks, solution: list[Ticks]) -> Points:
        return max(self._credit(len(reading & right), len(reading - right), len(right)) for right in solution)

    def _credit(self, right_ticks: int, wrong_ticks: int, right_options: int) -> Points:
        wrong_options = len(self.choices) - right_options
        if self.scheme == "all_or_nothing":
            return 1 if right_ticks == right_options and not wrong_ticks else 0
        if self.scheme == "per_option":
            rightly_left_blank = wrong_options - wrong_ticks
            return exact(Fraction(right_ticks + rightly_left_blank, len(self.choices)))
        return exact(max(Fraction(0), Fraction(right_ticks, right_options) - Fraction(wrong_ticks, wrong_options)))

    def feedback(self, reading: Ticks) -> tuple[str, ...]:
        return tuple(filter(None, (self.choices[index].feedback for index in sorted(reading))))

    def accepts(self, solution: list[Ticks]) -> str:
        return " or ".join(map(self.show, solution))

    def typed(self, value: Value) -> tuple[str, ...]:
        return tuple(self.choices[index].text for index in sorted(self._computed(value)))

    def _computed(self, value: Value) -> Ticks:
        """What a student who arrived at this value would tick."""
        matches = (self.matching(each, however_far=True) for each in _listed(value))
        return frozenset(found[0] for found in matches if found)

    def clues(self, reading: Ticks, solution: list[Ticks]) -> list[Clue]:
        return [Clue(reading not in solution, label=self.show(reading), chance=0.5 / len(self.choices))]

    def outcomes(self, value: Value) -> list[Outcome]:
        return [Outcome(label=self.show(self._computed(value)))]

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "scheme": self.scheme}

    def reveal(self, solution: list[Ticks]) -> dict[str, Any]:
        """For each right set of options, the credit as `credits[right ticks][wrong ticks]`."""

        def credits(right_options: int) -> list[list[float]]:
            wrong_options = len(self.choices) - right_options
            return [
                [
                    float(self._credit(right_ticks, wrong_ticks, right_options))
                    for wrong_ticks in range(wrong_options + 1)
                ]
                for right_ticks in range(right_options + 1)
            ]

        return {
            "sets": [{"right": sorted(ticks), "credits": credits(len(ticks))} for ticks in solution],
            "feedback": [option.feedback for option in self.choices],
        }


def _listed(value: Value) -> list[Value]:
    """The options that a value names: a list of them, a mapping of each to true or false, or just one."""
    if isinstance(value, dict):
        return [name for name, ticked in value.items() if ticked]
    return value if isinstance(value, list) else [value]

"""One option from a list."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple

from grader.errors import FieldError, Unreadable
from grader.questions.base import Clue, Outcome, as_text, one_text
from grader.questions.number import number_clue, number_outcome
from grader.questions.options import OptionsQuestion
from grader.questions.typed import Number, fold, number_or_none, unwrap
from grader.records import Answer, Points, Value, exact

#: A word that is not on the list is hardly ever typed by luck.
OFF_LIST_CHANCE = 0.002


class Pick(NamedTuple):
    """The option that an answer stands for."""

    #: Its index, or None when the answer is off the list.
    option: int | None
    #: What was typed, if it was a number rather than an option's own text.
    number: Number | None = None
    #: What was typed, if it was a word that is off the list but that a mistake gives.
    word: str = ""


@dataclass(kw_only=True)
class ChoiceQuestion(OptionsQuestion[Pick, list[Points]]):
    type: Literal["choice"]
    answer: str | None = None
    """The right option's text or value."""

    def check(self) -> None:
        super().check()
        if self.answer is not None and self.flagged():
            raise FieldError("answer", "The right option is given by both 'answer' and 'correct'. Keep one.")
        if any(option.credit is not None and not 0 <= option.credit <= 1 for option in self.choices):
            raise FieldError("options", "An option's 'credit' is a share of the points. Use 0 to 1.")

    def literal(self) -> Value:
        if self.answer is not None:
            return self.answer
        flagged = self.flagged()
        return flagged[0] if flagged else None

    def read(self, answer: Answer, decimal_comma: bool = False) -> Pick:
        text = one_text(answer)
        if (index := self.named_or_lettered(text)) is not None:
            return Pick(index)
        number = number_or_none(text, decimal_comma=decimal_comma)
        if number is None:
            raise Unreadable("It is none of the options.")
        nearest = self.nearest(number.value)
        return Pick(nearest[0] if len(nearest) == 1 else None, number)

    def recognise(self, answer: Answer, mistaken: Sequence[Value]) -> Pick | None:
        word = fold(unwrap(as_text(answer)))
        return Pick(None, word=word) if any(fold(str(value)) == word for value in mistaken) else None

    def show(self, reading: Pick) -> str:
        if reading.option is None:
            return f"{reading.number or reading.word} (none of the options)"
        return self.choices[reading.option].text

    def solve(self, values: Sequence[Value]) -> list[Points]:
        """The credit for each option."""
        right = {index for value in [*values, *self.flagged()] for index in self.right(value)}
        return [
            1 if index in right else exact(Fraction(option.credit or 0)) for index, option in enumerate(self.choices)
        ]

    def credit(self, reading: Pick, solution: list[Points]) -> Points:
        return 0 if reading.option is None else solution[reading.option]

    def feedback(self, reading: Pick) -> tuple[str, ...]:
        text = "" if reading.option is None else self.choices[reading.option].feedback
        return (text,) if text else ()

    def accepts(self, solution: list[Points]) -> str:
        return " or ".join(self._with_letter(index) for index, credit in enumerate(solution) if credit == 1)

    def _with_letter(self, index: int) -> str:
        text = self.choices[index].text
        return f"({ascii_uppercase[index]}) {text}" if self.letters else text

    def typed(self, value: Value) -> str:
        found = self.matching(value, however_far=True)
        return self.choices[found[0]].text if found else str(value)

    def clues(self, reading: Pick, solution: list[Points]) -> list[Clue]:
        wrong = self.credit(reading, solution) < 1
        option, number = reading.option, reading.number
        # A student's own number says more than the option that it is nearest to.
        if number and (option is None or number.value != self.numbers[option].value):
            return [number_clue(number, None, wrong)]
        if option is None:
            return [Clue(wrong, label=reading.word, chance=OFF_LIST_CHANCE)]
        return [Clue(wrong, label=_label(option), chance=1 / len(self.choices))]

    def outcomes(self, value: Value) -> list[Outcome]:
        found = self.matching(value, however_far=True)
        label = _label(found[0]) if found else fold(str(value))
        return [Outcome(number=number_outcome(value).number, label=label)]

    def reveal(self, solution: list[Points]) -> dict[str, Any]:
        return {"credits": list(map(float, solution)), "feedback": [option.feedback for option in self.choices]}


def _label(index: int) -> str:
    """An option, as diagnosis knows it. The space sets it apart from any folded word."""
    return f"option {index}"

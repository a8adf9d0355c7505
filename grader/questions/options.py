"""What `choice` and `multiple` share: a list of options, and finding one by text, value or letter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from string import ascii_uppercase
from typing import Any

from grader.errors import FieldError
from grader.questions.base import Question, Reading, Solution, Strict
from grader.questions.tolerance import as_decimal
from grader.questions.typed import EXACT, MAX_LENGTH, Number, fold, number_or_none, unwrap
from grader.records import Value

_LETTER = re.compile(r"\(?(?P<letter>[A-Za-z])(?:[.):]\s*(?P<text>.*))?", re.DOTALL)
_SEVERAL_NUMBERS = re.compile(r"\s*[\d.,]+[\s_]+[\d.,\s_]*\d\s*")


@dataclass(kw_only=True)
class Option(Strict):
    text: str
    """What the student sees, as Markdown."""
    value: str | None = None
    """What the reference gives when this option is right, if not its text."""
    correct: bool = False
    credit: Decimal | None = None
    """For 'choice': the share of the points, from 0 to 1, for an option that is partly right."""
    feedback: str = ""
    """Markdown, for a student who picks it."""


@dataclass(kw_only=True)
class OptionsQuestion(Question[Reading, Solution]):
    options: list[Option | str]
    letters: bool = False
    """Show the options as A, B, C, and take a letter as an answer."""
    closest: bool = False
    """A number picks the nearest option even when it does not round to it."""

    @cached_property
    def choices(self) -> list[Option]:
        """`options`, with each that the bank gives as bare text made into an Option."""
        return [Option(text=each) if isinstance(each, str) else each for each in self.options]

    @cached_property
    def numbers(self) -> dict[int, Number]:
        """The options that are numbers, by their indexes."""
        read = (number_or_none(each.value or each.text) for each in self.choices)
        return {index: number for index, number in enumerate(read) if number}

    @cached_property
    def _spellings(self) -> dict[str, set[int]]:
        """Each folded text or value, with the options that have it."""
        spellings: dict[str, set[int]] = {}
        for index, option in enumerate(self.choices):
            for spelling in filter(None, (option.text, option.value)):
                spellings.setdefault(fold(spelling), set()).add(index)
        return spellings

    def flagged(self) -> list[str]:
        """The texts of the options that the bank itself marks as right."""
        return [option.text for option in self.choices if option.correct or option.credit == 1]

    def check(self) -> None:
        texts = [option.text.strip() for option in self.choices]
        if len(texts) < 2 or not all(texts):
            raise FieldError("options", "List at least two options, and leave none empty.")
        if repeated := [text for text in texts if texts.count(text) > 1]:
            raise FieldError("options", f"The option '{repeated[0]}' is listed twice. Remove one.")
        if self.letters and len(texts) > len(ascii_uppercase):
            raise FieldError("letters", "There are more options than letters. Remove 'letters'.")
        if self.value is None and self.literal() is None:
            raise FieldError("options", "No option is right. Give one 'correct: true', or add 'answer:' or 'value:'.")

    def markdown(self) -> Iterator[str]:
        yield from super().markdown()
        for option in self.choices:
            yield from (option.text, option.feedback)

    def named(self, text: str) -> int | None:
        """The option that has this text or value."""
        for index, option in enumerate(self.choices):
            if text.strip() == option.text.strip():
                return index
        # Folding drops spaces, and would turn two numbers into one.
        if _SEVERAL_NUMBERS.fullmatch(text[:MAX_LENGTH]):
            return None
        for spelling in (text, unwrap(text)):
            if len(found := self._spellings.get(fold(spelling), ())) == 1:
                return next(iter(found))
        return None

    def lettered(self, text: str) -> int | None:
        """The option that 'B', '(b)' or 'B. its text' names."""
        match = _LETTER.fullmatch(unwrap(text)) if self.letters else None
        if not match:
            return None
        index = ascii_uppercase.index(match["letter"].upper())
        agrees = not match["text"] or self.named(match["text"]) == index
        return index if index < len(self.choices) and agrees else None

    def named_or_lettered(self, text: str) -> int | None:
        index = self.named(text)
        return self.lettered(text) if index is None else index

    def nearest(self, value: Decimal, *, however_far: bool = False) -> list[int]:
        """The nearest options by number, provided that it rounds to them. Two when it lies halfway."""
        gaps = {i: EXACT.subtract(number.value, value).copy_abs() for i, number in self.numbers.items()}
        least = min(gaps.values(), default=None)
        return [
            index
            for index, gap in gaps.items()
            if gap == least and (however_far or self.closest or gap <= self._reach(index))
        ]

    def _reach(self, index: int) -> Decimal:
        """How far a number may lie from this option and still round to it."""
        number = self.numbers[index]
        # A fraction has no last digit, and a float only comes close to a third.
        return Decimal("1e-9") if number.is_fraction else number.step / 2

    def matching(self, value: Value, *, however_far: bool = False) -> list[int]:
        """The options that a computed or written value stands for."""
        spellings = [str(value)]
        if isinstance(value, bool):
            spellings.append("yes" if value else "no")
        for spelling in spellings:
            if (index := self.named(spelling)) is not None:
                return [index]
        if isinstance(value, str) and self.value is None and (index := self.lettered(value)) is not None:
            return [index]
        number = as_decimal(value)
        return [] if number is None else self.nearest(number, however_far=however_far)

    def right(self, value: Value) -> list[int]:
        """The options that a right value stands for. It is a fault of the bank if there is none."""
        if found := self.matching(value):
            return found
        listed = ", ".join(option.value or option.text for option in self.choices)
        fix = (
            "Add it as an option, or set 'closest: true' to take the nearest."
            if self.numbers and as_decimal(value) is not None
            else "Add it as an option, or give the option that it means a 'value:'."
        )
        raise FieldError("value", f"The right answer, {value!r:.80}, is none of the options ({listed}). {fix}")

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "options": [o.text for o in self.choices], "letters": self.letters}

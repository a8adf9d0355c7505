"""One number, within a tolerance."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Any, Literal

from grader.questions.base import Clue, Outcome, Question, Slip, one_text
from grader.questions.slips import find_slip
from grader.questions.tolerance import Interval, Tolerance, as_decimal, power_of_ten
from grader.questions.typed import Number, read_number
from grader.records import Answer, Value

_WITHOUT_NOISE = Context(prec=12)


def number_clue(number: Number, asked: Decimal | None, wrong: bool, slip: Slip | None = None) -> Clue:
    """A typed number as evidence. `asked` is how finely the question tells numbers apart, if it says."""
    # Padding and float noise are not precision: 0.410000 and 0.41000000000000003 both say 0.41.
    significant = Number(number.value.normalize(_WITHOUT_NOISE))
    # Diagnosis divides by the step, and takes the zeros of a whole number such as 1200 as meant.
    typed_step = min(max(float(significant.step), 1e-300), 1.0)
    if asked:
        asked_step = float(asked)
    else:
        third_figure = power_of_ten(number.value.adjusted() - 2)
        asked_step = max(typed_step, float(third_figure))
    if number.is_fraction:
        # A fraction has endless digits, but is as easily guessed as a round number.
        typed_step = asked_step
    elif typed_step > asked_step:
        # Zeros that were typed count as far as digits were asked for: 0.010 is not 0.015.
        typed_step = min(typed_step, max(float(number.step), asked_step))
    return Clue(wrong, float(number.value), typed_step, asked_step, slip=slip)


def as_plain(number: Decimal) -> int | float:
    """As JSON would hold it: an int if it was written with no point."""
    return int(number) if number.as_tuple().exponent == 0 else float(number)


def number_outcome(value: Value) -> Outcome:
    number = as_decimal(value)
    return Outcome(None if number is None else float(number))


@dataclass(kw_only=True)
class NumberQuestion(Tolerance, Question[Number, list[Interval]]):
    type: Literal["number"]
    answer: str | None = None
    """The right answer, written out."""
    unit: str = ""
    """Shown beside the field, and ignored when typed. With '%', 73% is read as 73."""

    def check(self) -> None:
        super().check()
        self.check_tolerance()

    def literal(self) -> Value:
        return self.answer

    def plain(self, value: Value) -> Value:
        return as_plain(self.solve([value])[0].key)

    def read(self, answer: Answer, decimal_comma: bool = False) -> Number:
        return read_number(one_text(answer), decimal_comma=decimal_comma, unit=self.unit)

    def show(self, reading: Number) -> str:
        return f"{reading} {self.unit}".strip()

    def solve(self, values: Sequence[Value]) -> list[Interval]:
        return list(dict.fromkeys(self.interval(self._without_unit(value)) for value in values))

    def _without_unit(self, value: Value) -> Value:
        return value.removesuffix(self.unit) if isinstance(value, str) else value

    def credit(self, reading: Number, solution: list[Interval]) -> int:
        return int(any(interval.holds(reading.value) for interval in solution))

    def accepts(self, solution: list[Interval]) -> str:
        # Right values that are written alike are shown once, with the range of the first.
        distinct = {self.written(interval.key): interval for interval in reversed(solution)}
        return " or ".join(map(self.spelled_out, reversed(distinct.values())))

    def typed(self, value: Value) -> str:
        number = as_decimal(self._without_unit(value))
        return str(value) if number is None else self.written(number)

    def clues(self, reading: Number, solution: list[Interval]) -> list[Clue]:
        wrong = not self.credit(reading, solution)
        slip = find_slip(reading, solution[0], self) if wrong else None
        return [number_clue(reading, self.resolution(reading.value), wrong, slip)]

    def outcomes(self, value: Value) -> list[Outcome]:
        return [number_outcome(value)]

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "unit": self.unit, "rule": self.rule}

    def reveal(self, solution: list[Interval]) -> dict[str, Any]:
        return {"answer": self.written(solution[0].key), "intervals": [each.bounds() for each in solution]}

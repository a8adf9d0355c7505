"""Which numbers count as equal to the key, in exact decimals."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal, localcontext
from typing import NamedTuple

from grader.errors import FieldError
from grader.questions.typed import EXACT, number_or_none, plain
from grader.records import Value

MODES = ("decimals", "sig", "abs", "rel")
MAX_DIGITS = 30


class Interval(NamedTuple):
    """The numbers accepted for one right value."""

    key: Decimal
    low: Decimal
    high: Decimal
    #: Bounds are included, except one that rounds away from the key: 0.0075 is 0.008, not 0.007.
    excluded: Decimal | None = None

    def holds(self, value: Decimal) -> bool:
        return self.low <= value <= self.high and value != self.excluded

    def bounds(self) -> list[str]:
        """Low and high, and then the one of them that is not accepted, if there is one."""
        bounds = (self.low, self.high, self.excluded)
        return [plain(bound.normalize(EXACT)) for bound in bounds if bound is not None]


def as_decimal(value: Value) -> Decimal | None:
    """A computed or written value as a finite decimal, if it is one."""
    if isinstance(value, list) and len(value) == 1:
        return as_decimal(value[0])
    if isinstance(value, str):
        number = number_or_none(value)
        return number.value if number else None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return Decimal(repr(value)) if isinstance(value, int) or math.isfinite(value) else None


def round_to(value: Decimal, step: Decimal, rounding: str = ROUND_HALF_UP) -> Decimal:
    return value.quantize(step, rounding, EXACT)


def _without_negative_zero(value: Decimal) -> Decimal:
    """A small negative number rounds to -0, which nobody writes."""
    return value.copy_abs() if value == 0 else value


def power_of_ten(exponent: int) -> Decimal:
    return Decimal((0, (1,), exponent))


@dataclass(kw_only=True)
class Tolerance:
    decimals: int | None = None
    """Accept what rounds to the key at this many decimal places."""
    sig: int | None = None
    """Accept what rounds to the key at this many significant figures."""
    abs: Decimal | None = None
    """Accept what lies within this distance of the key."""
    rel: Decimal | None = None
    """Accept what lies within this fraction of the key."""

    @property
    def modes(self) -> list[str]:
        """The names of the tolerances that are set. A valid question has at most one."""
        return [mode for mode in MODES if getattr(self, mode) is not None]

    def check_tolerance(self) -> None:
        modes = self.modes
        if len(modes) > 1:
            raise FieldError(modes[1], f"'{modes[0]}' and '{modes[1]}' are both tolerances. Keep one.")
        for mode in modes:
            least = 1 if mode == "sig" else 0
            if getattr(self, mode) < least:
                raise FieldError(mode, f"'{mode}' must be {least} or more.")
            if mode in ("decimals", "sig") and getattr(self, mode) > MAX_DIGITS:
                raise FieldError(mode, f"'{mode}' must be {MAX_DIGITS} or less.")

    @property
    def rule(self) -> str:
        """The tolerance in the student's words."""
        if self.decimals is not None:
            return "1 decimal place" if self.decimals == 1 else f"{self.decimals} decimal places"
        if self.sig is not None:
            return "1 significant figure" if self.sig == 1 else f"{self.sig} significant figures"
        if self.rel:
            return f"within {plain((self.rel * 100).normalize())}%"
        return f"within {plain(self.abs)}" if self.abs else "exact"

    def step(self, value: Decimal) -> Decimal | None:
        """The last digit that students were asked to give, if the tolerance names one."""
        if self.decimals is not None:
            return power_of_ten(-self.decimals)
        if self.sig is not None and value:
            return power_of_ten(value.adjusted() - self.sig + 1)
        return None

    def resolution(self, value: Decimal) -> Decimal | None:
        """How finely the tolerance tells numbers of this size apart, if there is one."""
        return self.step(value) or 2 * self._margin(value) or None

    def interval(self, value: Value) -> Interval:
        """The numbers that are accepted when this value is right."""
        key = as_decimal(value)
        if key is None:
            raise FieldError("value", f"The right answer must be a finite number, but is {value!r:.80}.")
        if not self.modes and key != key.to_integral_value():
            raise FieldError(
                "value",
                f"The right answer, {plain(key)}, is not a whole number, so it needs a tolerance. "
                "Add one of 'decimals: 3', 'sig: 3', 'abs: 0.01' or 'rel: 0.01'.",
            )
        with localcontext(EXACT):
            step = self.step(key)
            if step is None:
                margin = self._margin(key)
                return Interval(key, key - margin, key + margin)
            interval = self._rounding_interval(abs(key), step)
            if key >= 0:
                return interval._replace(key=key)
            excluded = None if interval.excluded is None else -interval.excluded
            return Interval(key, low=-interval.high, high=-interval.low, excluded=excluded)

    def _margin(self, key: Decimal) -> Decimal:
        """How far from the key 'abs' or 'rel' reaches."""
        return self.abs or (self.rel or 0) * key.copy_abs()

    def _rounding_interval(self, key: Decimal, step: Decimal) -> Interval:
        """For a key that is not negative: all that is within half a step of it, or rounds to the same digits."""
        rounded = round_to(key, step)
        # Either side of a power of ten, a significant figure differs in size.
        step_below = self.step(rounded - step / 100) or step
        step_above = self.step(rounded) or step
        low = min(key - step / 2, rounded - step_below / 2)
        high = max(key + step / 2, rounded + step_above / 2)
        # Halves round away from zero. So a bound that is there only by rounding is left out if it is the upper one,
        # or if it is the negative bound of a key that rounds to zero.
        if high > key + step / 2:
            return Interval(key, low, high, excluded=high)
        if rounded == 0 and key != 0:
            return Interval(key, low, high, excluded=low)
        return Interval(key, low, high)

    def covering(self, low: float, high: float) -> Interval:
        """What students would type for any value from low to high."""
        if not self.modes:
            return Interval(key=Decimal(repr(low)), low=Decimal(repr(low)), high=Decimal(repr(high)))
        lowest, highest = self.interval(low), self.interval(high)
        return Interval(key=lowest.key, low=lowest.low, high=highest.high)

    def written(self, value: Decimal) -> str:
        """The value with the digits that a careful student would give."""
        step = self.step(value)
        if step is not None:
            return plain(_without_negative_zero(round_to(value, step)))
        if margin := self._margin(value):
            value = round_to(value, power_of_ten(margin.adjusted() - 1))
        return plain(value.normalize(EXACT))

    def spelled_out(self, interval: Interval) -> str:
        """The right value, and the range around it, rounded inwards so that all that is shown is accepted."""
        if interval.low == interval.high:
            return self.written(interval.key)
        step = power_of_ten((interval.high - interval.low).adjusted() - 2)
        low = round_to(interval.low, step, ROUND_CEILING)
        high = round_to(interval.high, step, ROUND_FLOOR)
        if low == interval.excluded:
            low += step
        if high == interval.excluded:
            high -= step
        shown_low, shown_high = (plain(_without_negative_zero(bound).normalize(EXACT)) for bound in (low, high))
        return f"{self.written(interval.key)} ({shown_low} to {shown_high})"

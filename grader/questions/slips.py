"""Slips in writing a right value down. Unlike mistakes, they need no run of the reference."""

from decimal import ROUND_DOWN, Decimal

from grader.questions.base import Slip
from grader.questions.tolerance import Interval, Tolerance, round_to
from grader.questions.typed import Number

#: How often a student who has the right value makes a slip of each sort.
_USUAL, _RARE = 0.02, 0.004
_FACTORS = {
    Decimal(-1): "the right value with the opposite sign.",
    Decimal(100): "100 times the right value. If you meant a percentage, add the % sign.",
    Decimal("0.01"): "a hundredth of the right value. Check whether a percentage was asked for.",
    Decimal(1000): "1,000 times the right value. Check the unit.",
    Decimal("0.001"): (
        "a thousandth of the right value. Check the unit, and note that a single point is a decimal mark."
    ),
}


def find_slip(typed: Number, right: Interval, tolerance: Tolerance) -> Slip | None:
    """The slip that would turn the right value into this wrong number. Diagnosis decides whether to believe it."""
    value, key, step = typed.value, right.key, typed.step
    if not value:
        return None
    width = float(right.high - right.low)
    for factor, what in _FACTORS.items():
        if right.holds(value / factor):
            return Slip(what, _USUAL, width * float(abs(factor)))
    if step and abs(value - key) < step:
        if value == round_to(key, step):
            return Slip(f"the right value with too few digits (asked: {tolerance.rule}).", _USUAL, in_last_digit=True)
        if value == round_to(key, step, ROUND_DOWN):
            return Slip("the right value cut short instead of rounded.", _RARE, in_last_digit=True)
    if 0 < key < 1 and right.holds(1 - value):
        return Slip("one minus the right value.", _USUAL, width)
    # A single digit would match a square or a root too often by chance.
    if value > 0 and key > 0 and len(value.as_tuple().digits) > 1:
        if abs(value - key * key) <= step / 2:
            return Slip("the square of the right value, as a variance is of a standard deviation.", _RARE)
        if abs(value - key.sqrt()) <= step / 2:
            return Slip("the square root of the right value, as a standard deviation is of a variance.", _RARE)
    return None

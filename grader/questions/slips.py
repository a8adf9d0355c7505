"""Slips in writing a right value down. Unlike mistakes, they need no run of the reference."""

from decimal import ROUND_DOWN

from grader.questions.tolerance import Interval, Tolerance, round_to
from grader.questions.typed import Number


def find_slip(typed: Number, right: Interval, tolerance: Tolerance) -> str:
    """What to tell a student whose wrong number is the right one after a slip. Empty if it is not."""
    value, key, step = typed.value, right.key, typed.step
    if not value:
        return ""
    if right.holds(-value):
        return "This is the right value with the opposite sign."
    if right.holds(value / 100):
        return "This is 100 times the right value. If you meant a percentage, add the % sign."
    if right.holds(value * 100):
        return "This is a hundredth of the right value. Check whether a percentage was asked for."
    if right.holds(value / 1000):
        return "This is 1,000 times the right value. Check the unit."
    if right.holds(value * 1000):
        return (
            "This is a thousandth of the right value. Check the unit, and note that a single point is a decimal mark."
        )
    if step and abs(value - key) < step:
        if value == round_to(key, step):
            return f"This is the right value with too few digits (asked: {tolerance.rule})."
        if value == round_to(key, step, ROUND_DOWN):
            return "This is the right value cut short instead of rounded."
    if 0 < key < 1 and right.holds(1 - value):
        return "This is one minus the right value."
    # A single digit would match a square or a root too often by chance.
    if value > 0 and key > 0 and len(value.as_tuple().digits) > 1:
        if abs(value - key * key) <= step / 2:
            return "This is the square of the right value, as a variance is of a standard deviation."
        if abs(value - key.sqrt()) <= step / 2:
            return "This is the square root of the right value, as a standard deviation is of a variance."
    return ""

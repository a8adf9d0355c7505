"""A question's tolerance: from the rounding that the solution states, or else a guess."""

import re
from typing import NamedTuple

from grader.questions.tolerance import MAX_DIGITS

_NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six"]
_COUNT = rf"\b(\d|{'|'.join(_NUMBER_WORDS)})"
_SIGNIFICANT = re.compile(rf"{_COUNT}[ -](?:significant|sig\.? ?fig|s\.f\.)", re.IGNORECASE)
_DECIMALS = re.compile(
    rf"{_COUNT}(?:st|nd|rd|th)?[ -](?:decimal|d\.?p\b|(?:digit|place)s? after)"
    rf"|\bround\w*\b[^.?\n]*?{_COUNT} (?:digit|place)|\bround\([^()]*, *(\d)\)",
    re.IGNORECASE,
)
_WHOLE = re.compile(r"nearest (?:integer|whole)", re.IGNORECASE)
#: Anything smaller is what floating point leaves of a zero.
_NOISE = 1e-12


class Rounding(NamedTuple):
    #: A bank's key: `decimals`, `sig` or `abs`.
    key: str
    amount: int | float
    #: The value is shown times 100, and the amount applies to that.
    is_percentage: bool = False


def rounding_of_format(spec: str) -> Rounding | None:
    """That of a format such as `.3f`."""
    match = re.search(r"\.(\d+)([a-zA-Z%]?)$", spec)
    if not match or int(match[1]) > MAX_DIGITS - 1:
        return None
    digits, kind = int(match[1]), match[2].lower()
    if kind in ("f", "%"):
        return Rounding("decimals", digits, is_percentage=kind == "%")
    return Rounding("sig", digits + 1 if kind == "e" else max(digits, 1))


def stated_rounding(text: str) -> Rounding | None:
    """That which a task asks for last, as in "round it to 3 decimals"."""
    text = text.replace("*", "")
    for key, pattern in (("sig", _SIGNIFICANT), ("decimals", _DECIMALS)):
        if matches := list(pattern.finditer(text)):
            count = next(filter(None, matches[-1].groups())).lower()
            digits = int(count) if count.isdigit() else _NUMBER_WORDS.index(count)
            return Rounding(key, max(digits, 1) if key == "sig" else digits)
    return Rounding("decimals", 0) if _WHOLE.search(text) else None


def guessed_rounding(numbers: list[float]) -> Rounding | None:
    """About three or four digits. Counts are exact, and need none."""
    if all(isinstance(number, int) for number in numbers):
        return None
    size = max(map(abs, numbers))
    if 0 < size < _NOISE:
        return Rounding("abs", 1e-6)
    if 0 < size < 0.1 or size >= 1e6:
        return Rounding("sig", 3 if size < 1 else 4)
    return Rounding("decimals", 3 if size < 10 else 2)

"""From whatever an expression gives to what JSON can hold."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

from grader.records import Value
from grader.runs.job import Misfit

MAX_ITEMS = 10_000
_MOST_WORKING_ITEMS = 12


def plain_value(value: Any, unit: str = "") -> Value:
    """NumPy's, pandas' and other containers as lists and dicts. A quantity becomes its number of `unit`."""
    if hasattr(type(value), "m_as"):
        value = _magnitude(value, unit)
    if isinstance(value, Decimal | Fraction):
        return float(value)
    if getattr(value, "ndim", 0) == 2 and hasattr(value, "iterrows"):
        value = dict(value.iterrows())
    elif hasattr(value, "to_dict"):
        value = value.to_dict()
    elif str(getattr(value, "dtype", "")) in ("float16", "float32"):
        # By its printed digits: widening 0.1 would give 0.10000000149.
        return list(map(plain_value, value)) if value.ndim else float(str(value))
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if not hasattr(value, "__len__") or len(value) > MAX_ITEMS:
        raise Misfit(f"It gives a {type(value).__name__}. An answer is a number, text or a short list of them.")
    if isinstance(value, Mapping):
        return {str(name): plain_value(item, unit) for name, item in value.items()}
    return [plain_value(item, unit) for item in value]


def _magnitude(quantity: Any, unit: str) -> Any:
    """A Pint quantity's number, in the question's unit if it has one."""
    if not unit:
        # Pint leaves a ratio such as km / m as it is.
        return quantity.m_as("") if quantity.unitless else quantity.magnitude
    with suppress(Exception):
        return quantity.m_as(unit)
    # To Pint, C is a coulomb and Nm no torque, but either may be the quantity's own unit as people spell it.
    symbols = f"{quantity.units:~P}".replace("°", "").split("·")
    if re.sub(r"[\s·*°-]", "", unit) in ("".join(symbols), "".join(reversed(symbols))):
        return quantity.magnitude
    raise Misfit(f"It is in {quantity.units}, which Pint cannot convert to '{unit}'. Give the number, with .m_as(...).")


def numbers_among(namespace: Mapping[str, Any], names: list[str]) -> dict[str, float]:
    """By an expression for each: those of these variables that are numbers, and the numbers in the short containers."""
    found = {}
    for name in filter(namespace.__contains__, names):
        value = namespace[name]
        items: Iterable[tuple[str, Any]] = [(name, value)]
        if isinstance(value, list | tuple | dict) or getattr(value, "ndim", 0) == 1:
            keyed = value.items() if hasattr(value, "items") else enumerate(value)
            is_short = len(value) <= _MOST_WORKING_ITEMS
            items = (
                [(f"{name}[{key!r}]", each) for key, each in keyed if type(key) in (str, int, float)]
                if is_short
                else []
            )
        for expression, each in items:
            if isinstance(each, Real) and not isinstance(each, bool) and math.isfinite(each):
                found[expression] = float(each)
    return found

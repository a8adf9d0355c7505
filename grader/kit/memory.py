"""Values that outlive their step, as variables do in a notebook. Each is kept under a name of the edit's choosing."""

from typing import Any

_values: dict[str, Any] = {}


def keep(name: str, value: Any) -> Any:
    _values[name] = value
    return value


def kept(name: str) -> Any:
    return _values[name]


def forget(name: str) -> None:
    _values.pop(name, None)


def first(name: str, value: Any) -> Any:
    """The value that was given first, whatever is given now. Each shape of array has a first of its own."""
    return _values.setdefault(name, {}).setdefault(getattr(value, "shape", None), value)


def is_first(name: str) -> bool:
    """Whether this is the first call with this name."""
    is_new = name not in _values
    _values[name] = None
    return is_new


def lagging(name: str, value: Any) -> Any:
    """The value that was given the time before."""
    earlier = _values.get(name, value)
    _values[name] = value
    return earlier


def on_top_of_earlier(name: str, order: Any, accumulate: bool) -> Any:
    """An order of rows, applied to rows that were shuffled before: the first time or, with `accumulate`, each time."""
    combined = _values[name][order] if name in _values else order
    if accumulate or name not in _values:
        _values[name] = combined.copy()
    return combined

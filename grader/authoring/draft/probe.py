"""What runs inside the solution, to note each value that it shows. The run has a process to itself."""

import math
import sys
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, Literal, NamedTuple

from grader.runs import hooks
from grader.runs.values import plain_value

#: A site that shows more values than this is a log, and no answer.
MOST_SHOWINGS = 200
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 300, 30, 60
#: An expression that takes longer is not evaluated a second time for the key.
_QUICK_SECONDS = 0.5


class Content(NamedTuple):
    """A shown value, in JSON's terms. Anything in it that is no finite number or short text is None."""

    #: `fields` is a named tuple, or a result such as SciPy's. `series` and `frame` are pandas'.
    kind: Literal["single", "sequence", "fields", "mapping", "series", "frame", "matrix"]
    #: The one value, the items, or the rows.
    values: list[Any]
    keys: list[Any]
    columns: list[Any]


class Showing(NamedTuple):
    site: int
    #: The lines of the script that were running, from the top level inwards.
    lines: list[int]
    content: Content
    #: Its index in `seen(text)`, or None if that does not have it.
    seen_at: int | None


#: The code of each site. The script sets it first of all.
texts: list[str] = []
_showings: list[Showing] = []
_counts: Counter[int] = Counter()
_started = 0.0


def start(site_texts: list[str]) -> Any:
    """Returns the function that the script passes each shown value through."""
    global _started
    texts[:], _started = site_texts, time.monotonic()
    return _note


def _note(site: int, value: Any) -> Any:
    _counts[site] += 1
    if _counts[site] <= MOST_SHOWINGS and (content := _content(value)):
        frame: Any = sys._getframe(1)
        script, lines = frame.f_code.co_filename, []
        while frame:
            if frame.f_code.co_filename == script:
                lines.append(frame.f_lineno)
            frame = frame.f_back
        recorded = hooks.recorded[texts[site]]
        # A list that was filled after it was assigned is not what `seen` kept of it.
        is_recorded = recorded and _content(recorded[-1]) == content
        _showings.append(Showing(site, lines[::-1], content, len(recorded) - 1 if is_recorded else None))
    return value


def report(namespace: dict[str, Any], repeatable_sites: list[int], watch: object) -> str:
    """All that was noted, as JSON. `watch` only holds the calls of `seen` that have the run record the sites."""
    import json

    seconds = time.monotonic() - _started
    showings = [each for each in _showings if _counts[each.site] <= MOST_SHOWINGS]
    lengths = [len(hooks.recorded[text]) for text in texts]
    last = {each.site: each.content for each in showings}
    lasting = [site for site in repeatable_sites if site in last and _gives(texts[site], namespace, last[site])]
    return json.dumps({"showings": showings, "lengths": lengths, "lasting": lasting, "seconds": seconds})


def _gives(text: str, namespace: dict[str, Any], content: Content) -> bool:
    started = time.monotonic()
    with suppress(Exception):
        return _content(eval(text, namespace)) == content and time.monotonic() - started < _QUICK_SECONDS
    return False


def _content(value: Any) -> Content | None:
    with suppress(Exception):
        if (single := _single(value)) is not None:
            return Content("single", [single], [], [])
        if fields := getattr(value, "_fields", None):
            return Content("fields", [_single(getattr(value, name)) for name in fields], list(fields), [])
        if isinstance(value, str) or not 0 < len(value) <= _MOST_ROWS:
            return None
        if isinstance(value, Mapping):
            return Content("mapping", list(map(_single, value.values())), list(map(_key, value)), [])
        if hasattr(value, "iloc"):
            keys = list(map(_key, value.index))
            if value.ndim == 1:
                return Content("series", list(map(_single, value)), keys, [])
            if len(value.columns) <= _MOST_COLUMNS:
                rows = [list(map(_single, row)) for row in value.itertuples(index=False)]
                return Content("frame", rows, keys, list(map(_key, value.columns)))
        elif isinstance(value, list | tuple) or hasattr(value, "ndim"):
            if all(_is_row(row) for row in value) and len({len(row) for row in value}) == 1:
                return Content("matrix", [list(map(_single, row)) for row in value], [], [])
            return Content("sequence", list(map(_single, value)), [], [])
    return None


def _is_row(value: Any) -> bool:
    return (isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1) and len(value) <= _MOST_COLUMNS


def _single(value: Any) -> Any:
    if isinstance(value, str):
        return str(value) if 0 < len(value.strip()) <= _LONGEST_TEXT and "\n" not in value else None
    is_array_scalar = getattr(value, "shape", None) == () and hasattr(value, "dtype")
    if isinstance(value, Real) or is_array_scalar or hasattr(value, "as_tuple"):
        with suppress(Exception):
            plain = plain_value(value)
            return plain if math.isfinite(plain) else None
    if hasattr(type(value), "m_as"):
        return _single(value.magnitude)
    return None


def _key(key: Any) -> Any:
    return list(map(_single, key)) if isinstance(key, tuple) else _single(key)

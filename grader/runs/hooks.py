"""What a rewritten script calls. Each run has a process to itself, so its state can be this module's."""

import copy
import io
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from typing import Any

#: For each text in a `seen("...")`, the values that it took.
recorded: defaultdict[str, list[Any]] = defaultdict(list)
#: Called whenever a notebook's cell ends.
after_each_cell: list[Callable[[], None]] = []
_this_cell = ExitStack()
_results: dict[str, Any] = {}


def record(text: str, value: Any) -> Any:
    snapshot = value
    with suppress(Exception):
        snapshot = copy.copy(value)
    recorded[text].append(snapshot)
    return value


def end_of_cell() -> None:
    _this_cell.close()
    for callback in after_each_cell:
        callback()


def cell_result(value: Any) -> None:
    """Keep the last three results in `_`, `__` and `___`, unless the notebook has used one of those names itself."""
    namespace = sys._getframe(1).f_globals
    names = ("_", "__", "___")
    if value is not None and all(namespace.get(name) is _results.get(name) for name in names):
        _results.update(zip(names, (value, _results.get("_", ""), _results.get("__", "")), strict=True))
        namespace.update(_results)


class Captured:
    """What `%%capture name` puts in the name."""

    def __init__(self) -> None:
        self._stdout = _this_cell.enter_context(redirect_stdout(io.StringIO()))
        self._stderr = _this_cell.enter_context(redirect_stderr(io.StringIO()))
        self.outputs: list[object] = []

    @property
    def stdout(self) -> str:
        return self._stdout.getvalue()

    @property
    def stderr(self) -> str:
        return self._stderr.getvalue()

    def show(self) -> None:
        sys.stdout.write(self.stdout)

    __call__ = show

    def __str__(self) -> str:
        return self.stdout


def capture() -> Captured:
    """Collect what is printed until the cell ends."""
    return Captured()

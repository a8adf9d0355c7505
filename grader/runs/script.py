"""One run of the reference. It has a process to itself, so it changes global state freely."""

import builtins
import copy
import os
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from types import ModuleType, SimpleNamespace
from typing import Any

from grader.records import Value
from grader.runs.edits import apply
from grader.runs.figures import Gallery
from grader.runs.job import Job, Run
from grader.runs.rewrite import END_OF_CELL, RECORD, Misfit, rewrite
from grader.runs.watch import FileWatch

MAX_ITEMS = 10_000


def run_script(job: Job) -> Run:
    """`libraries` comes back as the names of the imported modules; the worker adds the versions."""
    namespace = _become_main(job.path, job.texts[0])
    watch, gallery = FileWatch(), Gallery(job.draw)
    seen: dict[str, list[Any]] = {}
    values: list[Value] = []

    def record(text: str, value: Any) -> Any:
        snapshot = value
        with suppress(Exception):
            snapshot = copy.copy(value)
        seen[text].append(snapshot)
        return value

    def look_up(text: str) -> list[Any]:
        if text not in seen:
            raise Misfit(f"The reference has no expression '{text}'. Copy it from there into seen(\"...\").")
        if not seen[text]:
            raise Misfit(f"The reference has the expression '{text}', but never reaches it.")
        return list(seen[text])

    def outcome(error: BaseException | None = None, text: int = 0) -> Run:
        inputs = watch.inputs()
        modules = dict.fromkeys((name.partition(".")[0] for name in list(sys.modules)), "")
        run = Run(values, gallery.figures, inputs, sorted(watch.written), modules)
        if error is None:
            return run
        key = error.key if isinstance(error, Misfit) else ()
        return run._replace(error=_describe(error, job.path), line=_line(error, job.path), text=text, key=key)

    edited = apply(job.texts, job.changes)
    try:
        tree, found = rewrite(job, edited)
        seen.update({text: [] for text in found})
        for path, _ in job.data.values():
            watch.note_tree(path)
        watch.note_literals(tree)
        if "matplotlib.pyplot" in sys.modules:
            gallery.install()
        namespace.update({RECORD: record, END_OF_CELL: gallery.flush})
        watch.start()
        try:
            exec(compile(tree, job.path, "exec"), namespace)
        except SystemExit as stop:
            if stop.code:
                raise
        if "matplotlib.pyplot" in sys.modules and not gallery.installed:
            gallery.install()
        gallery.flush()
    except BaseException as error:
        return outcome(error)
    for index, expression in enumerate(edited[1:], 1):
        try:
            scope = {**namespace, "seen": look_up} if "seen(" in expression else namespace
            values.append(plain_value(eval(expression.strip(), scope)))
        except BaseException as error:
            return outcome(error, index)
    return outcome()


def _become_main(path: str, source: str) -> dict[str, Any]:
    folder = os.path.dirname(path)
    os.chdir(folder)
    sys.path.insert(0, folder)
    sys.argv = [path]
    sys.dont_write_bytecode = True
    # A forked child inherits NumPy's random state, which would make an unseeded reference look repeatable.
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if path.endswith(".ipynb"):
        vars(builtins)["display"] = print
    # Scripts that were exported from notebooks spell their magics this way.
    skipped = dict.fromkeys(("run_line_magic", "magic", "system"), lambda *_, **__: None)
    if "get_ipython()." in source:
        vars(builtins)["get_ipython"] = lambda: SimpleNamespace(**skipped)
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = path
    return vars(main)


def plain_value(value: Any) -> Value:
    """NumPy, pandas and other containers as what JSON holds."""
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
        return {str(name): plain_value(item) for name, item in value.items()}
    return list(map(plain_value, value))


def _describe(error: BaseException, path: str) -> str:
    if isinstance(error, Misfit):
        return str(error)
    if isinstance(error, SyntaxError):
        inside = f" in {error.filename}:{error.lineno}" if error.filename not in (path, "<string>") else ""
        return f"SyntaxError{inside}: {error.msg}"
    return f"{type(error).__name__}: {' '.join(str(error).split()):.400}"


def _line(error: BaseException, path: str) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == path:
        return error.lineno
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == path]
    return lines[-1] if lines else None

"""One run of the reference. It has a process to itself, so it changes global state freely."""

import ast
import builtins
import errno
import gc
import inspect
import io
import linecache
import os
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext, suppress
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from grader.files import digest
from grader.records import Value
from grader.runs import hooks
from grader.runs.boundary import Boundary
from grader.runs.edits import apply
from grader.runs.figures import Gallery
from grader.runs.intercept import plain_files, start_overlay
from grader.runs.job import Failure, Job, Misfit, Purpose, Run
from grader.runs.remember import remember_calls
from grader.runs.rewrite import rewrite
from grader.runs.slicing import keep_needed
from grader.runs.trace import Trace, Tracer
from grader.runs.values import plain_value
from grader.runs.workspace import Workspace
from grader.syntax import names_in

#: Far enough that the year, the month, the day, the weekday and the time of day all differ.
_CLOCK_SHIFT_SECONDS = ((400 * 24 + 7) * 60 + 11) * 60 + 13


def run_script(job: Job, workspace: Workspace) -> Run:
    """`libraries` comes back as the names of the imported modules; the worker adds the versions."""
    path = workspace.private(job.path)
    preloaded, boundary = set(sys.modules), _boundary(job, workspace)
    namespace = _become_main(path, job.texts[0], workspace)
    gallery = Gallery(draw=job.purpose == Purpose.REPEAT, save=job.purpose == Purpose.HANDOUTS)
    edited = apply(job.texts, job.changes)
    values: list[Value] = []
    text_index, error, tracer = 0, None, None
    try:
        tree, recorded = rewrite(job, edited, workspace.private)
        # Processes that the script spawns import it from disk. Tracebacks and `inspect` need the lines as written.
        Path(path).write_text(ast.unparse(tree), encoding="utf-8")
        linecache.cache[path] = (len(edited[0]), None, edited[0].splitlines(keepends=True), path)
        if job.purpose == Purpose.DIAGNOSIS:
            keep_needed(tree, [edited[index] for index in job.wanted], _edited_lines(job, edited[0]))
            others = [Workspace(Path(folder)).remembered for folder in job.other_workers]
            remember_calls(tree, edited[0], namespace, workspace.remembered, others)
        elif job.purpose == Purpose.TRACE:
            needed = ast.Module(list(tree.body), [])
            keep_needed(needed, [edited[index] for index in job.wanted], set())
            needed_lines = [statement.lineno for statement in needed.body]
            tracer = Tracer(namespace)
            tracer.instrument(tree, 0)
        elif job.purpose == Purpose.OTHER_DAY:
            import time_machine

            time_machine.travel(time.time() + _CLOCK_SHIFT_SECONDS).start()
        gallery.flush()
        hooks.after_each_cell.append(gallery.flush)
        start_overlay(boundary, workspace.startup, workspace.journal_file, workspace.brought_in)
        started = time.monotonic()
        _execute(tree, path, namespace)
        gallery.flush()
        for text_index in job.wanted:
            with suppress(Exception) if job.tolerant else nullcontext():
                values.append(None)
                expression = ast.parse(edited[text_index].strip(), "<string>", "eval")
                if tracer:
                    tracer.instrument(expression, text_index)
                values[-1] = plain_value(_evaluate(expression, namespace, recorded), job.units.get(text_index, ""))
        if tracer:
            values = [Trace(tracer.facts(), needed_lines, time.monotonic() - started)]
        if job.handouts:
            _finish_files(namespace)
    except BaseException as raised:
        error = raised

    run = Run(
        values=values,
        figures=gallery.figures,
        handouts={},
        libraries=dict.fromkeys((name.partition(".")[0] for name in list(sys.modules)), ""),
        outside_inputs=_outside_modules(preloaded, boundary),
    )
    if error is None:
        return run
    return run._replace(
        failure=Failure.KILLED if _is_the_machines_fault(error) else Failure.ERROR,
        error=_describe(error, path),
        line=_line(error, path),
        text_index=text_index,
        bank_key=error.bank_key if isinstance(error, Misfit) else (),
    )


def _boundary(job: Job, workspace: Workspace) -> Boundary:
    view = job.view
    script = view.links.get(job.path, job.path)
    return Boundary(
        root=str(workspace.root),
        workspaces=(str(workspace.root.parent), *job.other_workers),
        course_folders=(view.course, os.path.dirname(job.path), os.path.dirname(script)),
        files=frozenset([*view.files, script]),
        whole_folders=view.whole_folders,
        graders_paths=view.graders_paths,
        handouts=job.handouts,
    )


def _become_main(path: str, source: str, workspace: Workspace) -> dict[str, Any]:
    """Set the process up as `python path` would, and return the script's namespace."""
    folder = os.path.dirname(path)
    os.chdir(folder)
    # Python imports from beside the file that a linked script leads to.
    sys.path[:0] = dict.fromkeys([os.path.dirname(os.path.realpath(path)), folder])
    sys.argv = [path]
    sys.dont_write_bytecode = True
    tempfile.tempdir = str(workspace.temporary)
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), tempfile.tempdir), PWD=folder)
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


def _edited_lines(job: Job, edited_source: str) -> set[int]:
    original = set(job.texts[0].split("\n"))
    return {number for number, line in enumerate(edited_source.split("\n"), 1) if line not in original}


def _execute(tree: ast.Module, path: str, namespace: dict[str, Any]) -> None:
    code = compile(tree, path, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    try:
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            asyncio.run(eval(code, namespace))
        else:
            exec(code, namespace)
    except SystemExit as stop:
        if stop.code:
            raise


def _evaluate(expression: ast.Expression, namespace: dict[str, Any], recorded: list[str]) -> Any:
    def seen(text: str) -> list[Any]:
        if text not in recorded:
            raise Misfit(f"The reference has no expression '{text}'. Copy it from there into seen(\"...\").")
        if not hooks.recorded[text]:
            raise Misfit(f"The reference has the expression '{text}', but never reaches it.")
        return list(hooks.recorded[text])

    calls_seen = "seen" in names_in(expression) and (recorded or "seen" not in namespace)
    return eval(compile(expression, "<string>", "eval"), {**namespace, "seen": seen} if calls_seen else namespace)


def _finish_files(namespace: dict[str, Any]) -> None:
    """Write out what the script has left open, as Python would on its way out. A run ends without that."""
    _flush_open_files()
    # Some files, such as archives, get their last bytes only when nothing refers to them any more.
    namespace.clear()
    gc.collect()
    _flush_open_files()


def _flush_open_files() -> None:
    for thing in gc.get_objects():
        if issubclass(type(thing), io.IOBase):
            with suppress(ValueError):  # It is closed.
                thing.flush()


def _outside_modules(preloaded: set[str], boundary: Boundary) -> dict[str, str]:
    """Python imports without its own file functions, so the overlay does not see these."""
    imported = [module for name, module in list(sys.modules.items()) if name not in preloaded]
    files = [vars(module).get("__file__") for module in imported if isinstance(module, ModuleType)]
    with plain_files():
        paths = [os.path.abspath(file) for file in files if file]
        return {path: digest(path) for path in paths if not boundary.is_the_machines(path)}


def _is_the_machines_fault(error: BaseException) -> bool:
    if isinstance(error, subprocess.CalledProcessError):
        return error.returncode < 0  # A signal ended it.
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.ENFILE)
    return isinstance(error, MemoryError | BrokenExecutor | KeyboardInterrupt)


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

"""Carry out one job on this machine. A thread pool and a Dask worker both call `execute`."""

import ast
import atexit
import json
import os
import pickle
import re
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from grader.errors import GraderError
from grader.runs.job import Job, Run, failed, installed

_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "MPLBACKEND": "Agg",
    "PYTHONWARNINGS": "ignore",
}
_START = "import sys; sys.path.append(sys.argv[1]); from grader.runs.worker import serve; serve(sys.argv[2:])"


class _Worker:
    def __init__(self, modules: tuple[str, ...]) -> None:
        self.purpose = (modules, installed())
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2]), *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **_ENVIRONMENT},
            encoding="utf-8",
        )

    def run(self, folder: Path) -> str:
        """The child's exit status; empty if the worker has gone, as it does where there is no fork."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError):
            print(folder, file=self.process.stdin, flush=True)
        return str(self.process.stdout.readline()).strip()

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self.process.communicate()


_idle: list[_Worker] = []
_lock = threading.Lock()


def start_workers(source: str, count: int) -> None:
    """Let the imports of all workers overlap with the first run."""
    modules = _imports(source)
    with _lock:
        purpose = (modules, installed())
        for worker in [each for each in _idle if each.purpose != purpose or each.process.poll() is not None]:
            _idle.remove(worker)
            worker.stop()
        _idle.extend(_Worker(modules) for _ in range(count - len(_idle)))


@atexit.register
def stop_workers() -> None:
    with _lock:
        while _idle:
            _idle.pop().stop()


def execute(job: Job) -> Run:
    _check_libraries(job)
    start_workers(job.texts[0], 0)
    with _lock:
        worker = _idle.pop(0) if _idle else _Worker(_imports(job.texts[0]))
    with tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        root = folder / "files"
        job = job if job.bundle is None else _unpack(job, root)
        (folder / "job").write_bytes(pickle.dumps(job))
        status = worker.run(folder)
        with _lock:
            _idle.append(worker)
        try:
            run = Run(*json.loads((folder / "run").read_bytes()))
        except (OSError, ValueError):
            if not status and hasattr(os, "fork"):
                raise GraderError("The process that runs the reference was stopped. Run this again.") from None
            return _post_mortem(job, folder / "trace", status)
    anchor = Path(job.path).anchor
    inputs = {path.replace(f"{root}{os.sep}", anchor): known for path, known in run.inputs.items()}
    return run._replace(inputs=inputs, error=run.error.replace(str(root), ""))


def _check_libraries(job: Job) -> None:
    here = installed()
    wanted = (job.libraries or {}).items()
    if other := [f"{name} {here.get(name, 'missing')}, not {v}" for name, v in wanted if here.get(name) != v]:
        raise GraderError(
            f"The worker on {socket.gethostname()} is refused: it has {'; '.join(other)}. "
            "Other versions can give another key. Install the same ones on every worker."
        )


def _unpack(job: Job, root: Path) -> Job:
    """Lay the files out under `root` as they lie in the course, so that relative paths still hold."""

    def moved(path: str) -> Path:
        return root.joinpath(*Path(path).parts[1:])

    for path, content in {os.path.dirname(job.path): None, **(job.bundle or {})}.items():
        (moved(path) if content is None else moved(path).parent).mkdir(parents=True, exist_ok=True)
        if content is not None:
            moved(path).write_bytes(content)
    data = {name: (str(moved(path)), literal) for name, (path, literal) in job.data.items()}
    return job._replace(path=str(moved(job.path)), data=data, bundle=None)


def _post_mortem(job: Job, trace: Path, status: str) -> Run:
    text = trace.read_text(errors="replace") if trace.exists() else ""
    line = re.search(
        rf'{re.escape(Path(job.path).name.encode("ascii", "backslashreplace").decode())}", line (\d+)', text
    )
    if text.startswith("Timeout"):
        error = f"It was still running after {job.time_limit:g} s. If it needs longer, raise 'time_limit:'."
    else:
        error = f"Its process ended early, with status {status or 'unknown'}."
    return failed(error, int(line[1]) if line else None)


@lru_cache(maxsize=8)
def _imports(source: str) -> tuple[str, ...]:
    """What to import ahead. Nothing if the script sets the environment, which libraries read as they load."""
    if re.search(r"environ(\[.*\]\s*=|\.update|\.setdefault)", source):
        return ()
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()
    names = ["sys"]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return tuple(dict.fromkeys(names))

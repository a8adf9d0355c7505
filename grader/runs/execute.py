"""Carry out one job on this machine, through a pool of workers. A thread and a Dask worker both call `execute`."""

import ast
import atexit
import json
import os
import pickle
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grader.errors import GraderError
from grader.runs.job import Failure, Job, Run, failed
from grader.runs.libraries import installed
from grader.runs.supervise import can_fork, kill_family
from grader.runs.workspace import Workspace, remove
from grader.syntax import parse

_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "MPLBACKEND": "Agg",
    "PYTHONWARNINGS": "ignore",
}
_START = (
    "import sys; sys.path.append(sys.argv[1]); from grader.runs.worker import Worker; "
    "Worker(sys.argv[2], sys.argv[3:]).serve()"
)
#: Idle workers that are kept for other references than the one at hand.
_MOST_SPARE = 4
_CLEAN_UP_SECONDS = 10


class _Setup(NamedTuple):
    """A worker serves any job that has the same setup."""

    modules: tuple[str, ...]
    libraries: dict[str, str]
    forks: bool


class _WorkerHandle:
    def __init__(self, setup: _Setup) -> None:
        self.setup = setup
        self.hash_seed = 1 + secrets.randbelow(2**32 - 1)
        #: The reference of its last job, whose files it has a copy of.
        self.reference = ""
        self.folder = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        self._workspace = Workspace(self.folder)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2]), str(self.folder), *setup.modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **_ENVIRONMENT, "PYTHONHASHSEED": str(self.hash_seed)},
            # Signals to the grader's group must not reach it: it has to outlive the grader, to clean up.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None and self.folder.is_dir()

    def run(self, job: Job, delivered: Mapping[str, bytes]) -> Run:
        assert self._process.stdin and self._process.stdout
        self.reference = job.path
        for sha256, content in delivered.items():
            if not (path := self._workspace.delivered / sha256).exists():
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(content)
        self._workspace.job_file.write_bytes(pickle.dumps(job))
        pid = None
        try:
            self._process.stdin.write(b".")
            self._process.stdin.flush()
            pid = json.loads(self._process.stdout.readline())
            return Run(*json.loads(self._process.stdout.readline()))
        except (OSError, ValueError):
            if pid:
                kill_family(pid)
            self.stop()
            return failed(Failure.KILLED, "The process that ran it was stopped. Run this again.")

    def hang_up(self) -> None:
        """Tell it to kill its run, clean up and end."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def stop(self) -> None:
        assert self._process.stdout
        self.hang_up()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_CLEAN_UP_SECONDS)
        self._process.kill()
        self._process.wait()
        self._process.stdout.close()
        with suppress(OSError):
            remove(self.folder)


_idle: list[_WorkerHandle] = []
_busy: dict[_WorkerHandle, Job] = {}
_lock = threading.Lock()


def start_workers(job: Job, count: int) -> None:
    """Have this many ready for jobs like this one, so that their imports overlap with the first run."""
    setup = _setup(job)
    with _lock:
        ready = sum(worker.setup == setup for worker in _idle)
        _idle.extend(_WorkerHandle(setup) for _ in range(count - ready))


@atexit.register
def stop_workers() -> None:
    """End the idle workers, and free their memory and their copies of the files. Runs in progress go on."""
    with _lock:
        workers = _idle.copy()
        _idle.clear()
    for worker in workers:
        worker.hang_up()
    for worker in workers:
        worker.stop()


def abandon(job: Job) -> None:
    """Kill this job's run, if it is in progress."""
    with _lock:
        for worker, its_job in _busy.items():
            if its_job is job:
                worker.hang_up()


def execute(job: Job, delivered: Mapping[str, bytes] | None = None) -> Run:
    """`delivered` holds the files in view by their digests, for a machine that does not have them."""
    setup = _setup(job)
    _check_libraries(job, setup.libraries)
    worker = _take_worker(job, setup)
    with _lock:
        others = tuple(str(each.folder) for each in (*_idle, *_busy) if each is not worker and each.setup == setup)
    try:
        run = worker.run(job._replace(other_workers=others), delivered or {})
    except BaseException:
        worker.stop()
        raise
    finally:
        with _lock:
            del _busy[worker]
    with _lock:
        _idle.append(worker)
    return run


def _take_worker(job: Job, setup: _Setup) -> _WorkerHandle:
    """One is started if none is free, so that no bank ever waits for another's runs."""
    with _lock:
        unwanted = [each for each in _idle if each.setup != setup][:-_MOST_SPARE]
        unwanted += [each for each in _idle if not each.is_alive]
        _idle[:] = [each for each in _idle if each not in unwanted]
        fitting = [each for each in _idle if each.setup == setup and each.hash_seed != job.avoid_hash_seed]
        if fitting:
            worker = max(reversed(fitting), key=lambda each: each.reference == job.path)
            _idle.remove(worker)
        else:
            worker = _WorkerHandle(setup)
        _busy[worker] = job
    for each in unwanted:
        each.stop()
    return worker


def _setup(job: Job) -> _Setup:
    return _Setup(_imports(job.texts[0]) + job.edits_import, installed(), can_fork())


def _check_libraries(job: Job, here: dict[str, str]) -> None:
    differences = [
        f"{name} {here.get(name, 'missing')}, not {version}"
        for name, version in (job.libraries or {}).items()
        if here.get(name) != version
    ]
    if differences:
        raise GraderError(
            f"The worker on {socket.gethostname()} is refused: it has {'; '.join(differences)}. "
            "Other versions can give another key. Install the same ones on every worker."
        )


@lru_cache(maxsize=8)
def _imports(source: str) -> tuple[str, ...]:
    """What to import ahead. Nothing if the script sets the environment, which libraries read as they load."""
    if re.search(r"environ(\[.*\]\s*=|\.update|\.setdefault)", source):
        return ()
    try:
        tree = parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()
    names = ["sys"]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return tuple(dict.fromkeys(names))

"""A process that carries out jobs one at a time, each in a fresh child and in the worker's own copy of the files.

Where it can fork, it imports the reference's libraries once, ahead of all its runs. multiprocessing's forkserver would
do that too, but it imports the caller's main module again in each child, and cannot start inside a Dask worker.

It lives for as long as its standard input is open. However the grader ends, even by SIGKILL, the worker then kills the
run and deletes its folder.
"""

import faulthandler
import gc
import importlib
import importlib.metadata
import importlib.util
import json
import os
import pickle
import queue
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from grader.runs.aftermath import conclude, stamps_in_view
from grader.runs.job import Failure, Job, Purpose, Run, failed
from grader.runs.libraries import installed, is_library, library_name
from grader.runs.script import run_script
from grader.runs.supervise import RunProcess, can_fork, kill_family, kill_own_children
from grader.runs.workspace import Workspace, remove

_RUN_ALONE = (
    "import sys; sys.path.append(sys.argv[1]); from grader.runs.worker import run_alone; run_alone(sys.argv[2])"
)


class Worker:
    """For each byte on standard input it does the job in its folder. It answers with two lines: the run's process
    id, and the Run as JSON."""

    def __init__(self, folder: str, modules: list[str]) -> None:
        self._folder, self._modules = Path(folder), modules
        self._workspace = Workspace(self._folder)
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._own_modules = set(sys.modules)
        self._versions: dict[str, dict[str, str]] = {}
        self._running: RunProcess | None = None
        #: Held while a run is being set up, so that the worker does not end halfway through that.
        self._starting = threading.Lock()
        # A run inherits the standard streams, and must neither read requests nor print among the replies.
        self._input, self._replies = os.dup(0), os.fdopen(os.dup(1), "w")
        for descriptor in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)

    def serve(self) -> None:
        threading.Thread(target=self._listen).start()
        self._preload(self._modules)
        while self._requests.get():
            run = self._carry_out(pickle.loads(self._workspace.job_file.read_bytes()))
            # The run gives the names of the modules that it imported.
            used = {
                name: version for module in run.libraries for name, version in self._versions.get(module, {}).items()
            }
            self._reply(run._replace(libraries=used, hash_seed=int(os.environ["PYTHONHASHSEED"])))

    def _reply(self, message: object) -> None:
        with suppress(OSError):
            print(json.dumps(message), file=self._replies, flush=True)

    def _listen(self) -> None:
        with suppress(OSError):
            while request := os.read(self._input, 1):
                self._requests.put(request)
        self._starting.acquire()
        try:
            if self._running:
                kill_family(self._running.pid)
            remove(self._folder)
        finally:
            os._exit(0)

    def _carry_out(self, job: Job) -> Run:
        workspace = self._workspace
        command = [sys.executable, "-P", "-c", _RUN_ALONE, str(Path(__file__).parents[2]), str(self._folder)]
        try:
            with self._starting:
                matches_view = workspace.prepare(job.view)
                stamps = stamps_in_view(job, workspace)
                self._running = RunProcess(job, workspace.trace_file, lambda: self._in_fork(job), command)
        except OSError as error:
            self._reply(None)
            return failed(Failure.KILLED, f"Its files could not be copied to a temporary folder: {error.strerror}.")
        self._reply(self._running.pid)
        if not self._versions and job.purpose == Purpose.ANSWERS and not job.changes:
            # Only a key lists its libraries. Finding them takes a while, which the run's own time hides.
            self._versions = _versions_by_module(self._own_modules)
        run = self._running.wait()
        self._running = None
        if run is None:
            try:
                run = Run(*json.loads(workspace.run_file.read_bytes()))
            except (OSError, ValueError):
                run = failed(Failure.KILLED, "Its process ended early, with status 0.")
        # Libraries import more as they are used, and so do the reference's own modules. Do that once too.
        if self._modules and workspace.imports_file.exists():
            self._preload(workspace.imports_file.read_text().split())
        run = run._replace(
            handouts={path: workspace.encoded(path) for path in job.handouts if workspace.was_written(path)},
            matches_view=matches_view,
            error=run.error.replace(str(workspace.root), ""),
        )
        return conclude(run, job, workspace, stamps)

    def _in_fork(self, job: Job) -> NoReturn:
        os.close(self._input)
        self._replies.close()
        _run_and_exit(job, self._workspace)

    def _preload(self, modules: list[str]) -> None:
        if not can_fork():
            return
        gc.disable()  # Importing makes many objects and little garbage.
        for name in modules:
            with suppress(Exception):
                spec = importlib.util.find_spec(name.partition(".")[0])
                if spec and spec.origin and is_library(spec.origin):
                    importlib.import_module(name)
        gc.freeze()
        gc.enable()


def _versions_by_module(ignored: set[str]) -> dict[str, dict[str, str]]:
    """For each top-level module, the libraries that provide it, with their versions."""
    versions = installed()
    by_module = {
        module: {name: versions[name] for name in map(library_name, names) if name in versions}
        for module, names in importlib.metadata.packages_distributions().items()
        if module not in ignored
    }
    return by_module | {"sys": {"python": versions["python"]}}


def run_alone(folder: str) -> NoReturn:
    """The whole life of a run's process, where it is a new interpreter and not a fork."""
    workspace = Workspace(Path(folder))
    _run_and_exit(pickle.loads(workspace.job_file.read_bytes()), workspace)


def _run_and_exit(job: Job, workspace: Workspace) -> NoReturn:
    try:
        with open(workspace.trace_file, "w") as trace:
            # Its timer needs no interpreter lock, so it also finds the line of a hang inside compiled code.
            faulthandler.enable(trace)
            faulthandler.dump_traceback_later(job.time_limit, file=trace)
            preloaded, own_pid = set(sys.modules), os.getpid()
            run = run_script(job, workspace)
            # A reference that forks comes back here more than once.
            if os.getpid() == own_pid:
                if not job.changes and not run.error:
                    workspace.imports_file.write_text(
                        " ".join(each for each in [*sys.modules] if each not in preloaded)
                    )
                workspace.run_file.write_text(json.dumps(run))
                kill_own_children()
    finally:
        os._exit(0)

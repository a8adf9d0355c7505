"""A process that imports the reference's libraries once, and forks a fresh child for each run.

multiprocessing's forkserver would do, but it imports the caller's main module again in each child, and
cannot start inside a Dask worker.
"""

import faulthandler
import gc
import importlib
import importlib.metadata
import importlib.util
import json
import os
import pickle
import signal
import sys
from contextlib import suppress
from pathlib import Path

from grader.runs.job import Job, installed, library_name
from grader.runs.script import run_script
from grader.runs.watch import is_library


def serve(modules: list[str]) -> None:
    """For each folder named on standard input, run the job in it and answer with the exit status."""
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    ours = set(sys.modules)
    _preload(modules)
    versions = installed()
    libraries = {
        module: {name: versions[name] for name in map(library_name, names) if name in versions}
        for module, names in importlib.metadata.packages_distributions().items()
        if module not in ours
    }
    libraries["sys"] = {"python": versions["python"]}
    for request in requests:
        folder = Path(request.rstrip("\n"))
        if not hasattr(os, "fork"):
            _run(folder, libraries)
        child = os.fork()
        if child == 0:
            os.setsid()
            requests.close()
            replies.close()
            _run(folder, libraries)
        try:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        finally:
            with suppress(OSError):
                os.killpg(child, signal.SIGKILL)
        # Libraries import more as they are used, and so do the reference's own modules. Do that once too.
        late = folder / "imports"
        if modules and late.exists():
            _preload(late.read_text().split())
        print(status, file=replies, flush=True)


def _preload(modules: list[str]) -> None:
    for name in modules:
        with suppress(Exception):
            spec = importlib.util.find_spec(name.partition(".")[0])
            if spec and spec.origin and is_library(spec.origin):
                importlib.import_module(name)
    gc.freeze()


def _run(folder: Path, libraries: dict[str, dict[str, str]]) -> None:
    try:
        job: Job = pickle.loads((folder / "job").read_bytes())
        with open(folder / "trace", "w") as trace, open(folder / "run", "w") as output:
            # Its timer needs no interpreter lock, so it also ends a hang inside compiled code.
            faulthandler.enable(trace)
            faulthandler.dump_traceback_later(job.time_limit, exit=True, file=trace)
            before = set(sys.modules)
            run = run_script(job)
            if not job.changes and not run.error:
                (folder / "imports").write_text(" ".join(name for name in list(sys.modules) if name not in before))
            used = {name: v for module in run.libraries for name, v in libraries.get(module, {}).items()}
            json.dump(run._replace(libraries=used), output)
    finally:
        os._exit(0)

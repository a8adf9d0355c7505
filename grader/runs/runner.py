"""Get runs from the cache, and hand the missing ones to an executor."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from grader.files import cache_folder, digest, write_whole
from grader.runs.job import Job, Run, failed, installed

if TYPE_CHECKING:
    from concurrent.futures import Executor

#: Raise it when the same job would give another run.
RUN_FORMAT = 1
OUT_OF_TIME = failed("There was no time left to run it.")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class Runner:
    #: Elsewhere than on this machine's cores, such as `dask.distributed.Client.get_executor()`.
    executor: "Executor | None" = None
    jobs: int | None = None
    #: Told how many runs are done, out of how many that the cache lacks.
    progress: Callable[[int, int], None] | None = None
    #: A mistake that failed stays failed in the cache, since it may hang, unless this is set.
    retry: bool = False
    #: How many runs were carried out, not found in the cache.
    executed: int = 0

    def run(self, jobs: Sequence[Job], seconds: float | None = None) -> list[Run]:
        """The first job is the unedited reference. It runs alone, here, and shows which files the rest need.

        If it fails, so do they. Any that has not started after `seconds` comes back as OUT_OF_TIME.
        """
        folder, versions = cache_folder("runs"), installed()
        files = [folder / f"{_name(job)}.json" for job in jobs]
        runs = {file: run for file, job in zip(files, jobs, strict=True) if (run := self._load(file, job, versions))}
        missing = {file: job for file, job in zip(files, jobs, strict=True) if file not in runs}
        if missing:
            self._execute(missing, files[0], runs, seconds)
        return [runs.get(file, runs[files[0]] if runs[files[0]].error else OUT_OF_TIME) for file in files]

    def _load(self, file: Path, job: Job, versions: dict[str, str]) -> Run | None:
        with suppress(OSError, ValueError, TypeError):
            time_limit, fields = json.loads(file.read_bytes())
            run = Run(*fields)
            if run.error and (self.retry or not job.changes or job.time_limit > time_limit):
                return None
            unchanged = all(digest(path) == known for path, known in run.inputs.items())
            return run if unchanged and run.libraries.items() <= versions.items() else None
        return None

    def _execute(self, missing: dict[Path, Job], first: Path, runs: dict[Path, Run], seconds: float | None) -> None:
        from concurrent.futures import ThreadPoolExecutor, as_completed

        from grader.runs.execute import execute, start_workers

        total, jobs = len(missing), dict(missing)
        width = min(self.jobs or cores(), total)

        def keep(file: Path, run: Run) -> None:
            if run.error and first in runs:
                run = run._replace(inputs=runs[first].inputs | run.inputs, libraries=runs[first].libraries)
            runs[file] = run
            write_whole(file, json.dumps([missing.pop(file).time_limit, run]).encode())
            self.executed += 1
            report(total - len(missing), total)

        report = self.progress or (lambda done, total: None)
        report(0, total)
        if not self.executor:
            # Workers take turns, so with two, the second run has another hash seed and shows a reliance on set order.
            start_workers(next(iter(jobs.values())).texts[0], max(width, min(total, 2)))
        if first in jobs:
            keep(first, execute(jobs.pop(first)))
        if runs[first].error or not jobs:
            return report(total, total)
        # Runs that write files would trip over each other, and over the instructor's own output.
        bundle = _bundle(runs[first]) if self.executor or runs[first].written else None
        with ExitStack() as stack:
            executor = self.executor or stack.enter_context(ThreadPoolExecutor(width))
            futures = {
                executor.submit(
                    execute, job._replace(bundle=_with_named(bundle, job), libraries=runs[first].libraries)
                ): file
                for file, job in jobs.items()
            }
            for future in futures:
                stack.callback(future.cancel)
            with suppress(TimeoutError):
                for future in as_completed(futures, seconds):
                    keep(futures[future], future.result())
        if missing:
            report(total, total)


def _name(job: Job) -> str:
    identity = [
        RUN_FORMAT,
        job.path,
        _texts_digest(job.texts),
        sorted(job.changes),
        job.variant,
        job.data,
        job.draw,
    ]
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()


@lru_cache(maxsize=8)
def _texts_digest(texts: tuple[str, ...]) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def _bundle(run: Run) -> dict[str, bytes | None]:
    folders: dict[str, bytes | None] = dict.fromkeys(map(os.path.dirname, run.written))
    present = (path for path in run.inputs if os.path.exists(path))
    return folders | {path: None if os.path.isdir(path) else Path(path).read_bytes() for path in present}


def _with_named(bundle: dict[str, bytes | None] | None, job: Job) -> dict[str, bytes | None] | None:
    """Add the files that only this job's variant or edits name."""
    if bundle is None:
        return None
    names = [*map(str, job.variant.values())]
    names += [name for change in job.changes for name in re.split("[\"']", change.new)]
    folders = {os.path.dirname(path) for path in (job.path, *bundle)}
    paths = {os.path.normpath(os.path.join(folder, name)) for folder in folders for name in names}
    return bundle | {path: Path(path).read_bytes() for path in paths - bundle.keys() if os.path.isfile(path)}

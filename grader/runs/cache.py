"""Finished runs, each under the digest of all that it could have depended on."""

import json
from contextlib import suppress
from functools import cache, lru_cache
from math import inf

from grader.files import cache_folder, digest, write_to_cache
from grader.runs.digests import text_digest
from grader.runs.job import Failure, Job, Purpose, Run
from grader.runs.libraries import installed

#: Raise it when the same job would give another run, as after a change to grader.kit.
RUN_FORMAT = 4
_texts_digest = lru_cache(maxsize=8)(text_digest)


class RunCache:
    def __init__(self, retry: bool) -> None:
        """With `retry`, no failure is taken from the cache."""
        self._folder, self._retry = cache_folder("runs"), retry
        self._libraries = text_digest(installed())
        # Many runs have the same outside inputs.
        self._digest = cache(digest)

    def name(self, job: Job) -> str:
        """Jobs of the same name give the same run."""
        script = [job.path, _texts_digest(job.texts), sorted(job.changes), job.variant, job.data]
        asked_for = [job.purpose, job.wanted, job.units, job.handouts, job.tolerant]
        return text_digest([RUN_FORMAT, self._libraries, job.view.digest, script, asked_for])

    def load(self, name: str, job: Job) -> Run | None:
        with suppress(OSError, ValueError, TypeError, KeyError):
            entry = json.loads((self._folder / f"{name}.json").read_bytes())
            run = Run(*entry["run"])
            has_more_room = job.time_limit > entry["seconds"] or (job.memory_limit or inf) > entry["megabytes"]
            if run.failure and (self._retry or has_more_room):
                return None
            if all(self._digest(path) == known for path, known in run.outside_inputs.items()):
                return run
        return None

    def store(self, name: str, job: Job, run: Run) -> None:
        """A failure is kept only for a mistake, which may hang each time, and only if it was the mistake's own."""
        is_own_failure = job.purpose == Purpose.DIAGNOSIS and run.failure in (Failure.ERROR, Failure.OVER_LIMIT)
        if run.matches_view and (not run.failure or is_own_failure):
            entry = {"run": run, "seconds": job.time_limit, "megabytes": job.memory_limit or inf}
            write_to_cache(self._folder / f"{name}.json", json.dumps(entry).encode())

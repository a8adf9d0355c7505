"""Get runs from the cache, and have the missing ones carried out."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from grader.errors import GraderError
from grader.files import digest
from grader.runs.cache import RunCache
from grader.runs.edits import Splice
from grader.runs.job import Failure, Job, Purpose, Run, failed

if TYPE_CHECKING:
    from concurrent.futures import Executor

OUT_OF_TIME = failed(Failure.SKIPPED, "There was no time left to run it.")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class NotCached(Exception):
    """A runner that may only read the cache was asked for a run that it lacks."""


class _Runaway(NamedTuple):
    """A mistake that was stopped at a limit. It would be again in another variant, or paired with another mistake."""

    job: Job
    changes: frozenset[Splice]
    run: Run

    def dooms(self, job: Job) -> bool:
        return (
            job.purpose == Purpose.DIAGNOSIS
            and self.changes.issubset(job.changes)
            and set(self.job.wanted).issubset(job.wanted)
            and (job.texts, job.view.digest) == (self.job.texts, self.job.view.digest)
            and job.time_limit <= self.job.time_limit
            and job.memory_limit == self.job.memory_limit
        )


@dataclass
class Runner:
    """Says where and how runs of a reference are made."""

    #: Elsewhere than on this machine's cores, such as `dask.distributed.Client.get_executor()`.
    executor: "Executor | None" = None
    #: How many runs to make at a time on this machine. The default is one for each core.
    jobs: int | None = None
    #: Told how many runs are done, out of how many that the cache lacks.
    progress: Callable[[int, int], None] | None = None
    #: A mistake that failed stays failed in the cache, since it may hang, unless this is set.
    retry: bool = False
    #: It raises NotCached in place of making a run.
    only_cached: bool = False
    #: How many runs were carried out, not found in the cache.
    executed: int = 0
    _runaways: dict[str, _Runaway] = field(default_factory=dict, init=False, repr=False)

    def name(self, job: Job) -> str:
        """A digest of all that a job's run could depend on."""
        return RunCache(self.retry).name(job)

    def run(self, jobs: Sequence[Job], seconds: float | None = None) -> list[Run]:
        """A run for each job. The first must be the unedited reference: if it fails, the others are not tried.

        Any that has not finished after `seconds` comes back as OUT_OF_TIME.
        """
        batch = _Batch(self, jobs)
        if batch.missing and self.only_cached:
            raise NotCached
        if batch.missing:
            batch.carry_out(seconds)
        first = batch.runs[batch.names[0]]
        return [batch.runs.get(name, first if first.error else OUT_OF_TIME) for name in batch.names]


class _Batch:
    """One call of `Runner.run`. Jobs and runs go by their names in the cache."""

    def __init__(self, runner: Runner, jobs: Sequence[Job]) -> None:
        self._runner, self._cache = runner, RunCache(runner.retry)
        self._first_job = jobs[0]
        self.names = [self._cache.name(job) for job in jobs]
        self.runs: dict[str, Run] = {}
        self.missing: dict[str, Job] = {}
        for name, job in zip(self.names, jobs, strict=True):
            if run := self._cache.load(name, job):
                self._note(name, job, run)
            else:
                self.missing[name] = job
        self._skip_doomed()
        self._total = len(self.missing)

    def carry_out(self, seconds: float | None) -> None:
        from grader.runs.dispatch import dispatcher
        from grader.runs.execute import execute, start_workers

        first_name, executor = self.names[0], self._runner.executor
        width = min(self._runner.jobs or cores(), self._total)
        self._report(0)
        if not executor:
            has_repeat = any(job.purpose == Purpose.REPEAT for job in self.missing.values())
            start_workers(next(reversed(self.missing.values())), max(width, 2) if has_repeat else width)
        if first_name in self.missing:
            self._keep(first_name, execute(self._first_job))
        if self.missing and not self.runs[first_name].error:
            deadline = None if seconds is None else time.monotonic() + seconds
            with dispatcher(executor, width, self._first_job.view) as dispatch:
                dispatch.run(self._prepared(self._first_wave()), self._keep, deadline)
                self._skip_doomed()
                dispatch.run(self._prepared(list(self.missing)), self._keep, deadline)
        self._report(self._total)

    def _first_wave(self) -> list[str]:
        """All but the jobs that wait for another: a repeat for its original, and a mistake for its first trial."""
        on_trial: set[Splice] = set()
        waiting: set[str] = set()
        for name, job in sorted(self.missing.items(), key=lambda item: len(item[1].changes)):
            if job.purpose == Purpose.REPEAT and self._original(job) is None:
                waiting.add(name)
            elif job.purpose == Purpose.DIAGNOSIS:
                if on_trial.intersection(job.changes):
                    waiting.add(name)
                else:
                    on_trial.update(job.changes)
        return [name for name in self.missing if name not in waiting]

    def _original(self, repeat: Job) -> Run | None:
        return self.runs.get(self._cache.name(repeat._replace(purpose=Purpose.ANSWERS)))

    def _prepared(self, names: list[str]) -> dict[str, Job]:
        jobs = {}
        for name in names:
            job = self.missing[name]._replace(libraries=self.runs[self.names[0]].libraries)
            # Under another hash seed, a reliance on the order of a set shows.
            if job.purpose == Purpose.REPEAT and (original := self._original(job)):
                job = job._replace(avoid_hash_seed=original.hash_seed)
            jobs[name] = job
        return jobs

    def _skip_doomed(self) -> None:
        for runaway in list(self._runner._runaways.values()):
            for name in [name for name, job in self.missing.items() if runaway.dooms(job)]:
                self.runs[name] = runaway.run
                del self.missing[name]

    def _note(self, name: str, job: Job, run: Run) -> None:
        self.runs[name] = run
        if run.failure == Failure.OVER_LIMIT and job.purpose == Purpose.DIAGNOSIS and job.changes:
            self._runner._runaways[name] = _Runaway(job, frozenset(job.changes), run)

    def _keep(self, name: str, run: Run) -> None:
        job = self.missing.pop(name)
        if self._runner.executor and any(digest(path) != known for path, known in run.outside_inputs.items()):
            # It needed more than its view, and the machine that made it has other files than this one.
            from grader.runs.execute import execute

            run = execute(job)
        if run.failure == Failure.CHANGED_INPUT:
            raise GraderError(run.error)
        self._note(name, job, run)
        self._cache.store(name, job, run)
        self._runner.executed += 1
        if self.missing:
            self._report(self._total - len(self.missing))

    def _report(self, done: int) -> None:
        if self._runner.progress:
            self._runner.progress(done, self._total)

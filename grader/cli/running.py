"""How a command runs the reference: on this machine or on a cluster, with a progress bar."""

import sys
from dataclasses import replace
from typing import Any

import click

from grader import GraderError, Runner
from grader.errors import missing_extra


def make_runner(jobs: int | None, cluster: str | None) -> Runner:
    runner = Runner(jobs=jobs, progress=_progress_bar("Running the reference"))
    if cluster:
        runner.executor = _dask_executor(cluster)
    return runner


def for_search(runner: Runner) -> Runner:
    """On the same cores or cluster, with a progress bar of its own."""
    return replace(runner, progress=_progress_bar("Searching for causes"))


def _progress_bar(description: str) -> "_ProgressBar | None":
    return _ProgressBar(description) if sys.stderr.isatty() else None


def _dask_executor(address: str) -> Any:
    import logging

    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("dask") from None
    # Dask logs pages of tracebacks when a connection is lost. The runner says so in one message.
    for name in ("distributed", "distributed.client", "tornado", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        client: Any = Client(address, timeout=10)  # type: ignore[no-untyped-call]
        click.get_current_context().with_resource(client).wait_for_workers(1, timeout=60)
    except (OSError, ValueError):
        raise GraderError(f"No Dask scheduler with a worker answers at {address}.", "--cluster") from None
    return client.get_executor(pure=False)


class _ProgressBar:
    def __init__(self, description: str) -> None:
        self._description = description

    def __call__(self, done: int, total: int) -> None:
        if done == 0:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress, TimeRemainingColumn

            columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeRemainingColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
            self._task = self._bar.add_task(self._description, total=total)
            click.get_current_context().with_resource(self._bar)
        self._bar.update(self._task, completed=done)
        if done == total:
            self._bar.stop()

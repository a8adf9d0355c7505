"""Hand jobs to this machine's cores or to a cluster, and wait for them."""

import hashlib
import queue
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.files import shown
from grader.runs.execute import abandon, execute
from grader.runs.job import Job, Run
from grader.runs.view import View

#: How long a cluster may be without workers. Dask restarts one that has died within a few seconds.
NO_WORKER_SECONDS = 20
_POLL_SECONDS = 1
_MOST_BYTES_WITH_A_JOB = 100_000
_RESUME = "The finished runs are kept: run this again, or leave out --cluster."


class Dispatcher:
    def __init__(self, executor: Executor, delivered: object = None) -> None:
        self._executor, self._delivered = executor, delivered

    def run(self, jobs: Mapping[str, Job], keep: Callable[[str, Run], None], deadline: float | None) -> None:
        """Call `keep` with each job's name and run as it ends, until `time.monotonic()` is at `deadline`."""
        finished: queue.SimpleQueue[Future[Run]] = queue.SimpleQueue()
        pending: dict[Future[Run], str] = {}
        if deadline is not None and time.monotonic() > deadline:
            return
        try:
            for name, job in jobs.items():
                with self.explaining_faults():
                    future = self._executor.submit(execute, job, self._delivered)  # type: ignore[arg-type]
                pending[future] = name
                future.add_done_callback(finished.put)
            while pending and (deadline is None or time.monotonic() < deadline):
                try:
                    future = finished.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    self.check_health()
                    continue
                with self.explaining_faults():
                    run = future.result()
                keep(pending.pop(future), run)
        finally:
            for future in pending:
                future.cancel()
            for name in pending.values():
                abandon(jobs[name])

    def check_health(self) -> None:
        """Raise if it is no use waiting any longer."""

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        yield


class _DaskDispatcher(Dispatcher):
    def __init__(self, executor: Executor, client: Any, files: dict[str, bytes]) -> None:
        self._client = client
        self._had_worker_at = time.monotonic()
        with self.explaining_faults():
            parcel = _Parcel(files)
            if sum(map(len, files.values())) > _MOST_BYTES_WITH_A_JOB:
                # As the result of a task, the files travel to each worker once, and not with every job.
                parcel = client.submit(_identity, parcel, pure=False)
        super().__init__(executor, parcel)

    def check_health(self) -> None:
        with self.explaining_faults():
            if self._client.status != "running":
                raise ConnectionError
            workers = self._client.sync(self._client.scheduler.ncores, callback_timeout=NO_WORKER_SECONDS)
        if workers:
            self._had_worker_at = time.monotonic()
        elif time.monotonic() - self._had_worker_at > NO_WORKER_SECONDS:
            raise GraderError(f"The Dask cluster has had no worker for {NO_WORKER_SECONDS} s. {_RESUME}")

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except GraderError:
            raise
        except KilledWorker:
            raise GraderError(f"One Dask worker after another died during the same run. {_RESUME}") from None
        except Exception as error:
            # A lost scheduler shows as one of many errors, depending on what the client was doing.
            if not self._scheduler_answers():
                raise GraderError(f"The connection to the Dask scheduler was lost. {_RESUME}") from None
            raise GraderError(f"The Dask cluster failed a run ({error!r:.200}). {_RESUME}") from None

    def _scheduler_answers(self) -> bool:
        with suppress(Exception):
            self._client.sync(self._client.scheduler.ncores, callback_timeout=2)
            return True
        return False


class _Parcel(dict[str, bytes]):
    """Dask searches a plain dict for tasks, and leaves any other class alone."""


def _identity(files: _Parcel) -> _Parcel:
    return files


@contextmanager
def dispatcher(executor: Executor | None, width: int, view: View) -> Iterator[Dispatcher]:
    """For `width` runs at a time here, or for an executor whose machines may have none of the files."""
    if executor is None:
        with ThreadPoolExecutor(width) as threads:
            yield Dispatcher(threads)
    elif client := getattr(executor, "_client", None):
        yield _DaskDispatcher(executor, client, _read(view))
    else:
        yield Dispatcher(executor, _read(view))


def _read(view: View) -> dict[str, bytes]:
    files = {}
    for path, content in view.files.items():
        files[content.sha256] = Path(path).read_bytes()
        if hashlib.sha256(files[content.sha256]).hexdigest() != content.sha256:
            raise GraderError("This file changed while the key was being built. Run this again.", shown(Path(path)))
    return files

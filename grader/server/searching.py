"""The search for built-in mistakes, on a thread of its own, so that no mark and no receipt waits for it."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from grader.runs.execute import stop_workers
from grader.runs.runner import Runner, cores

log = logging.getLogger("grader")
#: In a rush, a search starts only after a pause of so many seconds between requests, or else after the longest wait.
QUIET_SECONDS, LONGEST_WAIT = 1.0, 60.0


class _Stopped(BaseException):
    """Like Ctrl-C, it is no fault of the search, and passes by the code that handles those."""


class BackgroundSearch:
    def __init__(self) -> None:
        #: It leaves a core for the requests.
        self.runner = Runner(jobs=max(1, cores() - 1), progress=self._check_for_stop)
        self._thread = ThreadPoolExecutor(1)
        self._lock, self._hurry = threading.Lock(), threading.Event()
        self._is_stopped = False
        #: The search that has not started yet. All who ask meanwhile share it, and it does what the last one gave.
        self._next: Future[None] | None = None
        self._work: Callable[[], None] = lambda: None
        self._asked_at = 0.0
        self._askers: set[str] = set()
        self._started_at: float | None = None

    def start(self, work: Callable[[], None], at_once: bool = False, asker: str = "") -> Future[None]:
        """Only a new `asker` puts the search off, so a student who keeps reloading does not."""
        with self._lock:
            self._work = work
            if asker not in self._askers:
                self._askers.add(asker)
                self._asked_at = time.monotonic()
            if at_once:
                self._hurry.set()
            self._next = self._next or self._thread.submit(self._run)
            return self._next

    def seconds_busy(self) -> float:
        """How long the present search has run, or 0."""
        started_at = self._started_at
        return time.monotonic() - started_at if started_at else 0

    def stop(self) -> None:
        """Its finished runs stay in the cache."""
        self._is_stopped = True
        self._hurry.set()

    def _run(self) -> None:
        latest = time.monotonic() + LONGEST_WAIT
        while not self._is_stopped and (left := min(self._asked_at + QUIET_SECONDS, latest) - time.monotonic()) > 0:
            if self._hurry.wait(left):
                break
        with self._lock:
            work, self._next = self._work, None
            self._hurry.clear()
            self._askers.clear()
        runs, self._started_at = self.runner.executed, time.monotonic()
        try:
            self._check_for_stop()
            work()
        except _Stopped:
            pass
        except Exception:
            log.exception("The search for causes failed. Marks are not affected.")
        self._started_at = None
        if self.runner.executed != runs:
            stop_workers()

    def _check_for_stop(self, *_progress: int) -> None:
        if self._is_stopped:
            raise _Stopped

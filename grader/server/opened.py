"""A bank's files as the server last read them. While they are broken, it takes answers and marks nothing."""

import logging
import math
import pickle
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from grader.bank import Bank, code_version
from grader.bank.decisions import Decisions, load_decisions
from grader.course.assignment import Assignment
from grader.course.renames import note_in_use
from grader.errors import GraderError
from grader.files import STATE_FOLDER, digest, state_folder, write_whole
from grader.key.history import KeyHistory
from grader.marking.marker import Reader
from grader.reports.reporter import Reporter
from grader.runs.digests import Stamp, stamp
from grader.runs.execute import stop_workers
from grader.runs.runner import Runner
from grader.server.searching import BackgroundSearch

T = TypeVar("T")
log = logging.getLogger("grader")
#: Broken files are read again after this long, in case the fix was to something that we do not watch.
RETRY_SECONDS = 10
#: So many files can be looked at on every request.
_MOST_WATCHED = 50


class OpenedBank:
    """It is replaced when a file changes."""

    def __init__(self, bank: Bank, fault: str, data: Mapping[str, str], marking: Executor) -> None:
        """With a `fault`, `bank` is the last version that had none. `marking` is this bank's one thread."""
        #: Why nothing can be marked.
        self.fault = ""
        self.building = False
        self._marking, self._retry_at = marking, math.inf
        # Taken before the decisions are read, so that an edit in between is not missed.
        own_data = {name: path for name, path in data.items() if name in bank.data}
        kept_key_files = KeyHistory(bank, own_data).files_to_watch()[:_MOST_WATCHED]
        watched: list[str | Path] = [*bank.inputs, *bank.decisions_paths, *kept_key_files]
        self._files = {str(path): digest(path) for path in watched}
        self._stamps: list[Stamp | None] = []
        if fault:
            self._fail(fault)
        else:
            self._files |= bank.inputs
        try:
            decisions = load_decisions(bank)
        except GraderError as error:
            self._fail(str(error))
            decisions = None
        #: Without them, nobody knows who has an extension.
        self.has_decisions = decisions is not None
        runner = Runner(progress=self._note_progress)
        self.search = BackgroundSearch()
        self.assignment = Assignment(
            bank, data=own_data, decisions=decisions or Decisions(), runner=runner, search_runner=self.search.runner
        )
        self.bank = self.assignment.bank
        self.reader = Reader(self.bank)
        self.reporter = cache(lambda level: Reporter(self.bank, level))

    def is_stale(self) -> bool:
        # It is asked on every request, and a stamp costs less than a digest.
        stamps = list(map(stamp, self._files))
        if stamps != self._stamps and any(digest(path) != was for path, was in self._files.items()):
            return True
        self._stamps = stamps
        return time.monotonic() > self._retry_at or self.assignment.key_set.are_stale()

    def marking(self, work: Callable[[], T]) -> "Future[T | None]":
        """Do work that needs the key, on this bank's thread. The outcome is None when the key is broken."""
        return self._marking.submit(self._guarded, work)

    def _guarded(self, work: Callable[[], T]) -> T | None:
        if self.fault:
            return None
        runs = self.assignment.runner.executed
        try:
            return work()
        except GraderError as error:
            self._fail(str(error))
            return None
        finally:
            self.building = False
            if self.assignment.runner.executed != runs:
                stop_workers()

    def _note_progress(self, done: int, total: int) -> None:
        self.building = done < total

    def _fail(self, fault: str) -> None:
        log.error("%s", fault)
        self.fault = self.fault or fault
        self._retry_at = time.monotonic() + RETRY_SECONDS


def note_served(bank: Bank) -> None:
    """Keep a copy with the course, so that a restart turns nobody away while someone is mending the bank."""
    note_in_use(bank)
    with suppress(OSError):
        folder = state_folder(bank.course_folder) / "served"
        folder.mkdir(exist_ok=True)
        write_whole(folder / f"{bank.path.name}.pickle", pickle.dumps((code_version(), pickle.dumps(bank))))


def last_served(path: Path) -> Bank | None:
    """The bank at this path in questions/, as it was when it last had no fault."""
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        version, content = pickle.loads(
            (path.parents[1] / STATE_FOLDER / "served" / f"{path.name}.pickle").read_bytes()
        )
        if version == code_version():
            bank: Bank = pickle.loads(content)
            return bank if bank.path == path else None
    return None

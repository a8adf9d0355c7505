"""A bank as the server sees it now: reopened when its files or the staff's actions change."""

import logging
import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from grader.bank import Bank, last_loaded, load_bank
from grader.bank.decisions import Decisions, Override, load_decisions
from grader.bank.variants import refuse_moves
from grader.course.assignment import Assignment
from grader.course.roster import Roster
from grader.errors import GraderError
from grader.files import digest
from grader.marking.marker import Reader
from grader.marking.policy import Policy
from grader.memo import Memo
from grader.records import Level
from grader.reports.reporter import Reporter
from grader.runs.execute import stop_workers
from grader.runs.runner import Runner
from grader.server.store import Store

T = TypeVar("T")
log = logging.getLogger("grader")
#: A broken reference is tried again after this long, in case the fix was to something that we do not watch.
RETRY_SECONDS = 10


def with_actions(bank: Bank, decisions: Decisions, actions: Sequence[Mapping[str, Any]]) -> Decisions:
    """The decisions file, and then what staff did on the server's pages."""
    marks, extensions = list(decisions.marks), dict(decisions.extensions)
    for action in actions:
        student, question = action.get("student", ""), action.get("question")
        if action["kind"] in ("mark", "unmark"):
            marks = [each for each in marks if (each.student, each.question) != (student, question)]
        if action["kind"] == "mark" and (question is None or question in bank.by_id):
            points, reason, answer = Decimal(action["points"]), action["reason"], action["answer"]
            marks.append(Override(student=student, question=question, points=points, reason=reason, answer=answer))
        elif action["kind"] == "extension" and bank.due:
            extensions[student] = datetime.fromisoformat(action["until"])
    return replace(decisions, marks=marks, extensions=extensions)


class Edition:
    """One state of a bank, its decisions and its key. It is replaced, never changed."""

    def __init__(self, homework: "Homework", bank: Bank, from_file: Decisions, fault: str) -> None:
        store = homework.store
        self.actions = store.actions(bank.id)
        decisions = with_actions(bank, from_file, self.actions)
        data = {name: path for name, path in homework.data.items() if name in bank.data}
        runner = Runner(progress=lambda done, total: setattr(self, "building", done < total))
        self.assignment = Assignment(bank, data=data, decisions=decisions, runner=runner)
        self.bank = self.assignment.bank
        self.roster = Roster(store.roster(bank.id))
        self.policy = Policy(self.bank, decisions, self.roster.student)
        self.reader = Reader(self.bank)
        self.reporters: Memo[Level, Reporter] = Memo(lambda level: Reporter(self.bank, level))
        self.released = next((a["released"] for a in reversed(self.actions) if a["kind"] == "release"), False)
        #: Why nothing can be marked. Submissions are accepted all the same.
        self.fault = fault
        self.building = False
        self._retry_at = time.monotonic() + RETRY_SECONDS if fault else math.inf
        self._marking = homework.marking
        watched = [*bank.inputs, str(bank.decisions_path)]
        self._files = {str(path): digest(path) for path in watched} | ({} if fault else bank.inputs)

    def is_stale(self) -> bool:
        changed = any(digest(path) != was for path, was in self._files.items())
        return changed or time.monotonic() > self._retry_at or self.assignment.key_set.are_stale()

    def handouts(self) -> dict[str, Path]:
        return self.assignment.data.handouts()

    def marking(self, work: Callable[[Assignment], T]) -> "Future[T | None]":
        """Do this on the one thread that marks. None when the key is broken."""
        return self._marking.submit(self._guarded, work)

    def _guarded(self, work: Callable[[Assignment], T]) -> T | None:
        if self.fault:
            return None
        runs = self.assignment.runner.executed
        try:
            return work(self.assignment)
        except GraderError as error:
            log.error("%s", error)
            self.fault, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
            return None
        finally:
            self.building = False
            if self.assignment.runner.executed != runs:
                stop_workers()

    @property
    def level(self) -> Level:
        return "full" if self.released else self.bank.disclosure

    @property
    def closed(self) -> bool:
        """Whether the answers of a graded bank are out."""
        return bool(self.released and not self.bank.practice)

    def refusal(self, student: str, attempts: int, now: datetime) -> str:
        """Why this student may not submit now, if they may not."""
        if self.closed:
            return "The feedback has been released, so no more submissions are taken."
        if (closes := self.policy.closes(student)) and now > closes:
            return f"Submissions closed on {spelled_time(closes)}. Ask the staff for an extension."
        if self.bank.attempts and attempts >= self.bank.attempts:
            return f"You have used all of your attempts ({self.bank.attempts})."
        return ""


def spelled_time(time: datetime) -> str:
    return f"{time.day} {time:%B %Y at %H:%M} UTC{f'{time:%z}'.removesuffix('+0000')}"


class Homework:
    def __init__(self, bank: Bank, store: Store, data: Mapping[str, str], marking: ThreadPoolExecutor) -> None:
        self.store, self.data, self.marking = store, data, marking
        self._lock = threading.Lock()
        refuse_moves(bank, store.variants(bank.id), "stored")
        self._bank = bank
        self._decisions = Decisions()
        self._edition = self._reopen()

    def current(self) -> Edition:
        count = self.store.action_count(self._bank.id)
        with self._lock:
            if count > len(self._edition.actions) or self._edition.is_stale():
                self._edition = self._reopen()
            return self._edition

    def _reopen(self) -> Edition:
        """If the files are broken, go on taking answers under the last good ones, and mark nothing."""
        try:
            bank = load_bank(self._bank.path)
            if bank.id != self._bank.id:
                raise GraderError(f"Links and stored work need the id '{self._bank.id}'.", bank.where("id"))
            if bank.variants != self._bank.variants:
                refuse_moves(bank, self.store.variants(bank.id), "stored")
            decisions = load_decisions(bank)
            edition = Edition(self, bank, decisions, "")
        except GraderError as error:
            log.error("%s", error)
            return Edition(self, self._bank, self._decisions, str(error))
        self._bank, self._decisions = bank, decisions
        return edition


def _even_if_broken(path: Path) -> Bank:
    """A restart must not turn students away while someone is mending the bank."""
    try:
        return load_bank(path)
    except GraderError:
        if bank := last_loaded(path.absolute()):
            return bank
        raise


class Course:
    """The banks under questions/, by id."""

    def __init__(self, folder: Path, store: Store, data: Mapping[str, str]) -> None:
        self.folder, self.store, self._data = folder, store, data
        self._marking = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._paths: set[Path] = set()
        self.homeworks: dict[str, Homework] = {}

    def scan(self) -> list[GraderError]:
        """Open the banks that are new, and return the faults of those that cannot be."""
        faults = []
        with self._lock:
            for path in sorted(set((self.folder / "questions").glob("*.y*ml")) - self._paths):
                try:
                    if not path.stem.endswith((".decisions", ".mistakes")):
                        bank = _even_if_broken(path)
                        if bank.id in self.homeworks:
                            raise GraderError(f"Another bank has the id '{bank.id}'. Change one.", bank.where("id"))
                        self.homeworks[bank.id] = Homework(bank, self.store, self._data, self._marking)
                    self._paths.add(path)
                except GraderError as error:
                    faults.append(error)
        return faults

    def edition(self, bank: str) -> Edition | None:
        if bank not in self.homeworks:
            self.scan()
        return self.homeworks[bank].current() if bank in self.homeworks else None

"""The course as the server sees it now: each bank is reopened when its files or the staff's actions change."""

import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from grader.bank import Bank, load_bank
from grader.bank.times import spelled_time
from grader.bank.variants import refuse_moves
from grader.course.course import bank_files
from grader.course.grading import Grading
from grader.course.renames import refuse_if_renamed
from grader.course.roster import Roster
from grader.errors import GraderError
from grader.files import digest
from grader.records import Batch, Level
from grader.reports.disclosure import level_at
from grader.server.handover import class_roster, stored_grading, stored_sheets
from grader.server.opened import OpenedBank, last_served, note_served
from grader.server.store import Progress, Store, Version
from grader.submissions import read_roster


@dataclass(frozen=True, eq=False)
class Edition:
    """One state of a bank's files, the roster and the staff's actions."""

    opened: OpenedBank
    roster: Roster
    grading: Grading
    version: Version
    #: Why the course's roster file cannot be read. Those who have links are the class meanwhile.
    roster_fault: str

    @property
    def bank(self) -> Bank:
        return self.opened.bank

    @property
    def fault(self) -> str:
        """Why nothing can be marked. Submissions are accepted all the same."""
        return self.opened.fault or self.roster_fault

    def level(self, now: datetime) -> Level:
        return level_at(self.grading.deadlines, now, by_staff=False)

    def build_key(self) -> None:
        """With variants, each student's key is built when they first need it."""
        if len(self.bank.variants) == 1:
            self.grading.markers.keys.get(self.bank.variants, "mistakes")

    def prepare(self) -> None:
        """Build the key before anyone waits for it, and then have the single built-in mistakes run."""
        self.build_key()
        if len(self.bank.variants) == 1:
            self.opened.search.start(self.grading.markers.learn_singles, at_once=True)

    def start_search(self, store: Store, at_once: bool = False, asker: str = "") -> Future[None]:
        """Over all the stored sheets, as `grader grade` would make it."""

        def search() -> None:
            self.grading.search(Batch(stored_sheets(store, self.bank.id, self.roster), [], []))

        return self.opened.search.start(search, at_once, asker)

    def time(self, time: datetime) -> str:
        return spelled_time(time, self.bank.zone)

    def refusal(self, student: str, progress: Progress, now: datetime) -> str:
        """Why this student may not submit now, if they may not."""
        bank, deadlines = self.bank, self.grading.deadlines
        if deadlines.is_released(now) and not bank.practice:
            return "The feedback has been released, so no more submissions are taken."
        # While the extensions cannot be read, take late work. Grading holds whatever had none.
        if self.opened.has_decisions and (closes := deadlines.closes(student)) and now > closes:
            return f"Submissions closed on {self.time(closes)}. Ask the staff for an extension."
        if progress.shown and now > progress.shown and not bank.practice:
            return "You have been shown the answers, so no more of your submissions are taken."
        if bank.attempts and len(progress.sheets) >= bank.attempts:
            return f"You have used all of your attempts ({bank.attempts})."
        return ""

    def notebook_refusal(self, student: str, progress: Progress, now: datetime) -> str:
        """Why this student may not hand in a notebook now. One can join stored answers until the right ones show."""
        if not progress.sheets:
            return self.refusal(student, progress, now)
        if not self.bank.practice and (progress.shown or self.level(now) == "full"):
            return "The answers have been shown, so no more notebooks are taken."
        return ""


class ServedBank:
    def __init__(self, course: "ServedCourse", bank: Bank) -> None:
        refuse_moves(bank, course.store.variants(bank.id), "stored")
        self._course = course
        #: The last version that had no fault.
        self.bank = bank
        self._lock = threading.Lock()
        # A thread of its own, so that a reference that hangs holds up no other bank.
        self._marking = ThreadPoolExecutor(1)
        self._opened = self._open()
        self._edition: Edition | None = None

    def current(self, version: Version | None = None) -> Edition:
        """`version` saves a query, for a caller that has just read it."""
        store = self._course.store
        version = version or store.version(self.bank.id)
        with self._lock:
            if self._opened.is_stale():
                self._opened.search.stop()
                self._opened = self._open()
            roster, roster_fault = self._course.roster(self.bank, version)
            last = self._edition
            if last and last.opened is self._opened and last.roster is roster and last.version.bank >= version.bank:
                return last
            grading = stored_grading(store, self._opened.assignment, roster)
            self._edition = Edition(self._opened, roster, grading, version, roster_fault)
            return self._edition

    def close(self) -> None:
        self._opened.search.stop()

    def _open(self) -> OpenedBank:
        fault = ""
        try:
            bank = load_bank(self.bank.path)
            if bank.id != self.bank.id:
                raise GraderError(f"Links and stored work need the id '{self.bank.id}'.", bank.where("id"))
            if bank.variants != self.bank.variants:
                refuse_moves(bank, self._course.store.variants(bank.id), "stored")
            self.bank = bank
            note_served(bank)
        except GraderError as error:
            fault = str(error)
        return OpenedBank(self.bank, fault, self._course.data, self._marking)


class ServedCourse:
    def __init__(self, folder: Path, store: Store, data: Mapping[str, str]) -> None:
        self.folder, self.store, self.data = folder.absolute(), store, data
        #: By id.
        self.banks: dict[str, ServedBank] = {}
        self._lock = threading.Lock()
        self._roster = lru_cache(maxsize=4)(self._read_roster)

    def scan(self) -> list[GraderError]:
        """Open the banks that are new, and return the faults of those that cannot be."""
        faults = []
        with self._lock:
            served = {each.bank.path for each in self.banks.values()}
            for path in bank_files(self.folder):
                try:
                    if path not in served:
                        self._serve(_even_if_broken(path))
                except GraderError as error:
                    faults.append(error)
        return faults

    def edition(self, bank: str, version: Version | None = None) -> Edition | None:
        edition = self.banks[bank].current(version) if bank in self.banks else None
        if edition and (not edition.fault or edition.bank.path.exists()):
            return edition
        # The bank may be new, or its file may have been renamed.
        self.scan()
        return self.banks[bank].current(version) if bank in self.banks else None

    def roster(self, bank: Bank, version: Version) -> tuple[Roster, str]:
        """The class, and why the roster's file cannot be read, if it cannot."""
        file = bank.course.roster
        return self._roster(file, digest(file) if file else "", version.course)

    def _read_roster(self, file: Path | None, _digest: str, _enrolments: int) -> tuple[Roster, str]:
        try:
            return class_roster(self.store, read_roster(file) if file else None), ""
        except GraderError as error:
            return class_roster(self.store, None), str(error)

    def _serve(self, bank: Bank) -> None:
        refuse_if_renamed(bank)
        if earlier := self.banks.get(bank.id):
            if earlier.bank.path.exists():
                raise GraderError(f"Another bank has the id '{bank.id}'. Change one.", bank.where("id"))
            earlier.close()
        self.banks[bank.id] = ServedBank(self, bank)


def _even_if_broken(path: Path) -> Bank:
    try:
        return load_bank(path)
    except GraderError:
        if bank := last_served(path):
            return bank
        raise

"""A course folder: its banks, graded together."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from grader.bank import Bank, load_bank
from grader.course.assignment import Assignment
from grader.course.grading import Grading
from grader.course.key_changes import grade_noting_key_change
from grader.course.roster import Roster
from grader.course.totals import GradedBank, totals
from grader.errors import GraderError, did_you_mean
from grader.files import shown
from grader.records import Batch, Sheet
from grader.reports.course_tables import Gradebook
from grader.runs.runner import Runner
from grader.submissions import read_roster

#: For a bank: how the server grades it, and the sheets that the server holds.
Stored = Callable[[Assignment], tuple[Grading, list[Sheet]]]


def bank_files(folder: Path) -> list[Path]:
    paths = sorted((folder / "questions").glob("*.y*ml"))
    return [path for path in paths if not path.stem.endswith((".decisions", ".mistakes")) and path.name[0] != "."]


class Course:
    """The banks in a folder's questions/, with what its course.yaml says of them."""

    def __init__(
        self, folder: str | Path = ".", *, data: Mapping[str, str | Path] | None = None, runner: Runner | None = None
    ) -> None:
        """
        :param data: Files to use in place of those under `data:`, in every bank that has the name.
        :param runner: Says where the references run, and on how many cores.
        """
        self.folder, data = Path(folder).absolute(), data or {}
        banks = _load_banks(self.folder)
        self.settings = banks[0].course
        for name in set(data).difference(*(bank.data for bank in banks)):
            raise GraderError(f"No bank has the data '{name}'.", "--data")
        #: By id, in the order of the groups and then of the files.
        self.assignments: dict[str, Assignment] = {}
        for bank in self._in_order(banks):
            own_data = {name: path for name, path in data.items() if name in bank.data}
            self.assignments[bank.id] = Assignment(bank, data=own_data, runner=runner)

    def gradebook(
        self,
        stored: Stored | None = None,
        *,
        now: datetime | None = None,
        encoding: str | None = None,
        day_first: bool | None = None,
    ) -> Gradebook:
        """Every bank graded from the files in submissions/BANK_ID/, and each student's total.

        :param stored: Adds what a server holds.
        :param now: The time by which to judge whether a bank has closed.
        :param encoding: That of text files, if not UTF-8, UTF-16 or Windows-1252.
        :param day_first: How to read 3/2/2027, if a file cannot tell.
        """
        now, banks = now or datetime.now(UTC), []
        for name, assignment in self.assignments.items():
            if stored:
                grading, sheets = stored(assignment)
            else:
                own_roster = assignment.roster() if assignment.decisions.enrolled else self._roster
                grading, sheets = assignment.grading(own_roster), []
            folder = self.folder / "submissions" / name
            batch = Batch([], [], [])
            if folder.exists():
                batch = assignment.read(folder, encoding=encoding, day_first=day_first)
            batch.sheets.extend(sheets)
            graded = grade_noting_key_change(
                grading, assignment.key_set, batch, now, figures=False, search=grading.scores_need_search
            )
            banks.append(GradedBank(grading, graded))
            assignment.guard_id()
        book = totals(self.settings.title or self.folder.name, banks, self.settings.groups, now)
        for path in sorted(self.folder.glob("submissions/[!.]*")):
            if path.name not in self.assignments:
                book.notes.append(f"{shown(path)} was not graded, because it is not a folder named after a bank's id.")
        return book

    @cached_property
    def _roster(self) -> Roster | None:
        return Roster(read_roster(self.settings.roster)) if self.settings.roster else None

    def _in_order(self, banks: list[Bank]) -> list[Bank]:
        by_id: dict[str, Bank] = {}
        for bank in banks:
            if by_id.setdefault(bank.id, bank) is not bank:
                raise GraderError(f"Another bank has the id '{bank.id}'. Change one.", bank.where("id"))
        grouped: dict[str, Bank] = {}
        for group_name, group in self.settings.groups.items():
            where = f"{shown(self.folder / 'course.yaml')}, group '{group_name}'"
            for name in group.banks:
                if name not in by_id:
                    raise GraderError(f"There is no bank '{name}'. {did_you_mean(name, by_id)}", where)
                if name in grouped:
                    raise GraderError(f"'{name}' is listed twice. Keep it in one group.", where)
                grouped[name] = by_id[name]
        return list((grouped | by_id).values())


def _load_banks(folder: Path) -> list[Bank]:
    banks, faults = [], {}
    for path in bank_files(folder):
        try:
            banks.append(load_bank(path))
        except GraderError as error:
            faults[path] = error
    # A bank's mistakes file may lie beside it under any name.
    for path, fault in faults.items():
        if not any(str(path) in bank.inputs for bank in banks):
            raise fault
    if not banks:
        raise GraderError("There is no bank in questions/. Run this in the course folder.", shown(folder))
    return banks

"""Everything that `grader gradebook` writes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.bank.model import Group
from grader.formats.gradebooks import GRADEBOOKS, Column
from grader.output.folder import rewriting
from grader.output.spreadsheet import cell, for_excel, to_csv
from grader.output.templating import base_environment, template_faults
from grader.records import Failure, Grade, Person, rounded

_OWN_HEADERS = ("student", "total", "status", "name", "note")


class Total(NamedTuple):
    person: Person
    #: None while nothing counts for them.
    percent: Fraction | None
    #: The banks that were dropped as their lowest.
    lowest: list[str]
    #: The banks in which their grade waits for staff. Any of them makes the total provisional.
    waiting: list[str]


@dataclass
class Gradebook:
    """A course's grades: a column for each bank, and a total for each student."""

    title: str
    columns: list[Column]
    groups: dict[str, Group]
    totals: list[Total]
    #: For staff: on the course as a whole, on how each bank was read and graded, and on keys that may be wrong.
    notes: list[str] = field(default_factory=list)
    bank_notes: list[str] = field(default_factory=list)
    alarms: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @property
    def mean(self) -> float | None:
        percents = [float(each.percent) for each in self.totals if each.percent is not None]
        return sum(percents) / len(percents) if percents else None

    def write(self, out: str | Path, gradebooks: Iterable[str] = tuple(GRADEBOOKS), *, zeros: bool = False) -> None:
        """Write course.csv and the page into the folder `out`.

        :param gradebooks: The import files to write too: `canvas`, `moodle` or both.
        :param zeros: Whether those give 0 for missing work, as the total does.
        """
        with rewriting(out, owner=("course", None)) as folder, template_faults():
            folder.write("course.csv", self._table())
            page = base_environment(self.columns[0].bank.templates).get_template("course.html")
            folder.write("index.html", page.render(book=self))
            for name in dict.fromkeys(gradebooks):
                folder.write(f"{name}.csv", GRADEBOOKS[name](self._for_lms(zeros)))

    def _for_lms(self, zeros: bool) -> list[Column]:
        """The banks that count, and in which anyone has a final score. The LMS would count any other column too."""
        counted = {name for group in self.groups.values() for name in group.banks}
        columns = []
        for bank, grades in self.columns:
            if not zeros:
                grades = {student: grade for student, grade in grades.items() if grade.standing != "overdue"}
            if bank.id in counted and any(
                each.score is not None and each.standing != "held" for each in grades.values()
            ):
                columns.append(Column(bank, grades))
        return columns

    def _table(self) -> str:
        ids = (column.bank.id for column in self.columns)
        headers = [cell(f"{each} (bank)" if each in _OWN_HEADERS else each) for each in ids]
        rows: list[Sequence[object]] = [["student", *headers, *_OWN_HEADERS[1:]]]
        for person, percent, lowest, waiting in self.totals:
            scores = [_score(column.grades[person.student]) for column in self.columns]
            notes = [f"{name} is held" for name in waiting] + [f"{name} is dropped" for name in lowest]
            total = "" if percent is None else rounded(percent)
            status = "provisional" if waiting else "final"
            rows.append([cell(person.student), *scores, total, status, cell(person.name), cell("; ".join(notes))])
        return for_excel(to_csv(rows))


def _score(grade: Grade) -> object:
    if grade.standing == "excused":
        return "excused"
    return "" if grade.score is None else rounded(grade.score)

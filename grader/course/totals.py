"""From each bank's grades to each student's total for the course."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from grader.bank.model import Group
from grader.course.grading import Grading
from grader.course.notes import some
from grader.formats.gradebooks import Column
from grader.records import Grade, Graded, HoldKind, Person
from grader.reports.course_tables import Gradebook, Total
from grader.reports.overview import Overview


class GradedBank(NamedTuple):
    grading: Grading
    graded: Graded


def totals(title: str, banks: Sequence[GradedBank], groups: Mapping[str, Group], now: datetime) -> Gradebook:
    if not groups:
        graded_banks = [each.grading.bank.id for each in banks if not each.grading.bank.practice]
        groups = {"": Group(weight=Decimal(1), banks=graded_banks)}
    people = _everyone(banks)
    columns = {each.grading.bank.id: _column(each, people, now) for each in banks}
    rows = [_total(person, columns, groups) for person in people]
    book = Gradebook(title, list(columns.values()), dict(groups), rows, notes=list(_notes(banks, groups, now)))
    for grading, graded in banks:
        book.failures += graded.failures
        book.bank_notes += [f"{grading.bank.id}: {note}" for note in graded.notes]
        book.alarms += [f"{grading.bank.id}: {alarm}" for alarm in Overview(grading.bank, graded.results).alarms]
    return book


def _everyone(banks: Sequence[GradedBank]) -> list[Person]:
    """Without a roster, the class is everyone who handed in anything."""
    people: dict[str, Person] = {}
    for bank in banks:
        for grade in bank.graded.grades:
            person, known = grade.person, people.get(grade.person.student, grade.person)
            people[person.student] = known._replace(
                name=known.name or person.name,
                email=known.email or person.email,
                canvas_id=known.canvas_id or person.canvas_id,
            )
    return sorted(person for person in people.values() if not person.dropped)


def _column(bank: GradedBank, people: Sequence[Person], now: datetime) -> Column:
    """Everyone's grade in one bank. Missing work is 0 once the bank has closed for that student."""
    grading, graded = bank
    known = {grade.person.student: grade for grade in graded.grades}
    doubt = _doubt_about_missing_work(bank)
    grades = {}
    for person in people:
        grade = known.get(person.student) or grading.for_absent(person, now)
        if grade.standing == "missing" and grade.score is None and grading.deadlines.has_closed(person.student, now):
            grade = grade._replace(standing="overdue", score=0)
        if grade.standing in ("missing", "overdue") and grade.score is not None and doubt:
            grade = grade._replace(standing="held", note=f"is missing, but {doubt}")
        grades[person.student] = grade._replace(person=person)
    return Column(grading.bank, grades)


def _doubt_about_missing_work(bank: GradedBank) -> str:
    """Why a student who seems to have handed in nothing may have done so after all."""
    grading, graded = bank
    has_stranger = any(hold.kind is HoldKind.IDENTITY for result in graded.results for hold in result.held)
    if has_stranger or any(not failure.student for failure in graded.failures):
        return "work with no known owner may be theirs"
    if not graded.results and grading.decisions.missing is None:
        return f"so is everyone; put the work in submissions/{grading.bank.id}/, or decide 'missing: 0'"
    return ""


def _total(person: Person, columns: Mapping[str, Column], groups: Mapping[str, Group]) -> Total:
    """A group in which nothing counts yet is left out, and the others share its weight."""
    weighted = weights = Fraction(0)
    lowest: list[str] = []
    waiting: list[str] = []
    for group in groups.values():
        shares = {}
        for name in group.banks:
            grade, most = columns[name].grades[person.student], columns[name].bank.max_score
            if grade.standing in ("held", "failed"):
                waiting.append(name)
            if _counts(grade) and most:
                shares[name] = Fraction(grade.score or 0) / most
        if not shares:
            continue
        in_order = sorted(shares, key=shares.__getitem__)
        dropped = min(group.drop_lowest, len(shares) - 1)
        lowest += in_order[:dropped]
        kept = [shares[name] for name in in_order[dropped:]]
        weighted += Fraction(group.weight) * sum(kept) / len(kept)
        weights += Fraction(group.weight)
    return Total(person, 100 * weighted / weights if weights else None, lowest, waiting)


def _counts(grade: Grade) -> bool:
    return grade.score is not None and grade.standing != "excused"


def _notes(banks: Sequence[GradedBank], groups: Mapping[str, Group], now: datetime) -> Iterator[str]:
    counted = {name for group in groups.values() for name in group.banks}
    if uncounted := [each.grading.bank.id for each in banks if each.grading.bank.id not in counted]:
        yield f"These banks do not count towards the total: {some(uncounted)}."
    endless = [
        grading.bank.id
        for grading, _ in banks
        if grading.bank.id in counted
        and not (grading.deadlines.closes(None) or grading.deadlines.has_closed(None, now))
    ]
    if endless:
        yield f"These banks never close, so missing work is left out unless you decide 'missing: 0': {some(endless)}."

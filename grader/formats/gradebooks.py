"""Grades as the files that Canvas and Moodle import."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.bank import Bank
from grader.output.spreadsheet import cell, to_csv
from grader.records import Grade, Person, rounded


class Column(NamedTuple):
    bank: Bank
    #: By student.
    grades: Mapping[str, Grade]


def column_of(bank: Bank, grades: Sequence[Grade]) -> Column:
    return Column(bank, {grade.person.student: grade for grade in grades})


def canvas_gradebook(columns: Sequence[Column]) -> str:
    """Canvas matches on ID, then SIS ID, then login."""
    # Canvas takes a header with these words for one of its own totals, and ignores the column.
    reserved = re.compile(r"(?i)\b(current|final|override)\s+(score|points|grade)")
    titles = [cell(reserved.sub(r"\1 result", title)) for title in _titles(columns)]
    rows: list[Sequence[object]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles],
        ["    Points Possible", "", "", "", "", *(rounded(column.bank.max_score) for column in columns)],
    ]
    for person, scores in _rows(columns, excused="EX"):
        student = person.new_id or person.student
        sis_id = "" if student in (person.canvas_id, person.email) else student
        login = person.email or ("" if person.canvas_id else student)
        rows.append([*map(cell, (person.name or student, person.canvas_id, sis_id, login, "")), *scores])
    return to_csv(rows)


def moodle_gradebook(columns: Sequence[Column]) -> str:
    """Moodle asks which column names the user, and fails on one that it does not know, so offer both."""
    rows: list[Sequence[object]] = [["Email address", "ID number", *map(cell, _titles(columns))]]
    for person, scores in _rows(columns, excused=""):
        student = person.new_id or person.student
        email = person.email or (student if "@" in student else "")
        rows.append([cell(email), cell(student), *scores])
    return to_csv(rows)


GRADEBOOKS = {"canvas": canvas_gradebook, "moodle": moodle_gradebook}


def _titles(columns: Sequence[Column]) -> list[str]:
    titles = [column.bank.title for column in columns]
    return [
        title if titles.count(title) == 1 else f"{title}: {column.bank.id}"
        for title, column in zip(titles, columns, strict=True)
    ]


def _rows(columns: Sequence[Column], excused: str) -> list[tuple[Person, list[object]]]:
    """An empty cell can erase a grade in the LMS, so a student who waits for staff is left out altogether."""

    def score(grade: Grade | None) -> object:
        if grade and grade.standing == "excused":
            return excused
        return rounded(grade.score) if grade and grade.score is not None else ""

    people = {student: grade.person for column in columns for student, grade in column.grades.items()}
    rows = []
    for student, person in people.items():
        grades = [column.grades.get(student) for column in columns]
        scores = list(map(score, grades))
        waits = any(grade and grade.standing in ("held", "failed") for grade in grades)
        if not waits and not person.dropped and any(each != "" for each in scores):
            rows.append((person, scores))
    return rows

"""grades.csv, results.jsonl and the gradebooks."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from json.encoder import encode_basestring_ascii as quoted
from typing import TypeVar

from grader.bank import Bank
from grader.memo import Memo
from grader.records import Diagnosis, Graded, Mark, Result, rounded

T = TypeVar("T")
_FORMULA = re.compile(r"(?![-+]?[0-9]*\.?[0-9]+$)(?:[=+\-@\t\r]|'[=+\-@\t\r'])")


def cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. Our own reader takes the apostrophe off again."""
    return "'" + text if text[:1] in "=+-@\t\r'" and _FORMULA.match(text) else text


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _once_per_marks(results: Iterable[Result], describe: Callable[[Result], T]) -> Iterator[tuple[Result, T]]:
    """Students with the same answers share one mapping of marks, so describe each mapping once."""
    known: dict[int, T] = {}
    for result in results:
        if id(result.marks) not in known:
            if len(known) > 5000:
                known.clear()
            known[id(result.marks)] = describe(result)
        yield result, known[id(result.marks)]


def result_lines(results: Iterable[Result]) -> Iterator[str]:
    def answer(pair: tuple[str, Mark]) -> str:
        name, mark = pair
        text = quoted(mark.text) if isinstance(mark.text, str) else json.dumps(mark.text)
        notes = (("problem", mark.problem), ("slip", mark.slip), ("comment", mark.comment))
        extra = "".join([f', "{kind}": {quoted(note)}' for kind, note in notes if note])
        return f'{quoted(name)}: {{"text": {text}, "status": "{mark.status}", "points": {rounded(mark.points)}{extra}}}'

    def diagnoses(found: tuple[Diagnosis, ...]) -> str:
        return json.dumps([each._asdict() for each in found])

    answers, verdicts = Memo(answer), Memo(diagnoses)

    def body(result: Result) -> str:
        marks = ", ".join(map(answers.__getitem__, result.marks.items()))
        return f'"answers": {{{marks}}}, "diagnoses": {verdicts[result.diagnoses]}'

    for result, text in _once_per_marks(results, body):
        optional = (result.sheet.name, result.key.variant, result.notes + result.adjustments, result.held)
        extra = ""
        if any(optional):
            named = zip(("name", "variant", "notes", "held"), optional, strict=True)
            extra = "".join([f', "{name}": {json.dumps(value)}' for name, value in named if value])
        score = f'"score": {rounded(result.score)}, "max_score": {rounded(result.max_score)}'
        yield f'{{"student": {quoted(result.student)}, {score}, {text}{extra}}}\n'


def grades_table(bank: Bank, graded: Graded) -> str:
    names = [question.id for question in bank.questions if question.points]

    def details(result: Result) -> list[object]:
        best = min(result.diagnoses, key=lambda each: each.confidence != "likely", default=None)
        marks = map(result.marks.__getitem__, names)
        points = ["" if mark.status in ("unreadable", "needs_review") else rounded(mark.points) for mark in marks]
        return [cell(" + ".join(best.mistakes)) if best else "", best.confidence if best else "", *points]

    def rows() -> Iterator[Sequence[object]]:
        yield ["student", "name", "score", "max_score", "status", "note", "diagnosis", "confidence", *names]
        for result, more in _once_per_marks(graded.results, details):
            who = (cell(result.student), cell(result.sheet.name))
            status = ("held" if result.held else "graded", cell("; ".join(result.held + result.notes)))
            yield (*who, rounded(result.score), rounded(result.max_score), *status, *more)
        padding = [""] * (len(names) + 2)
        listed = {result.student for result in graded.results} if graded.failures else set()
        for source, reason, student in graded.failures:
            if student and student not in listed:
                yield [cell(student), "", "", "", "failed", cell(f"{source}: {reason}"), *padding]
        for person in graded.missing:
            yield [cell(person.student), cell(person.name), "", "", "missing", "", *padding]

    return to_csv(rows())


def canvas_gradebook(bank: Bank, results: Sequence[Result]) -> str:
    """Canvas matches on ID, then SIS ID, then login. A blank score would erase one, so the held are left out."""
    # Canvas takes a header with these words for one of its own totals, and ignores the column.
    title = re.sub(r"(?i)\b(current|final|override)\s+(score|points|grade)", r"\1 result", bank.title)
    rows: list[Sequence[object]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", cell(title)],
        ["    Points Possible", "", "", "", "", rounded(bank.max_score)],
    ]
    for student, sheet, score in ((each.student, each.sheet, each.score) for each in results if not each.held):
        sis = "" if student in (sheet.canvas_id, sheet.email) else student
        login = sheet.email or ("" if sheet.canvas_id else student)
        rows.append([*map(cell, (sheet.name or student, sheet.canvas_id, sis, login, "")), rounded(score)])
    return to_csv(rows)


def moodle_gradebook(bank: Bank, results: Sequence[Result]) -> str:
    """Moodle asks which column names the user, and fails on one that it does not know, so offer both."""
    rows: list[Sequence[object]] = [["Email address", "ID number", cell(bank.title)]]
    for result in (each for each in results if not each.held):
        email = result.sheet.email or (result.student if "@" in result.student else "")
        rows.append([cell(email), cell(result.student), rounded(result.score)])
    return to_csv(rows)


GRADEBOOKS = {"canvas": canvas_gradebook, "moodle": moodle_gradebook}

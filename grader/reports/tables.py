"""grades.csv and results.jsonl."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import orjson

from grader.bank import Bank
from grader.bank.variants import variant_name
from grader.marking.marker import UNSETTLED
from grader.output.spreadsheet import cell, for_excel, to_csv
from grader.records import Diagnosis, Grade, Mark, Result, rounded


def result_lines(results: Iterable[Result]) -> Iterator[bytes]:
    answer = cache(_answer)
    for result in results:
        record: dict[str, object] = {
            "student": result.student,
            "score": rounded(result.score),
            "max_score": rounded(result.max_score),
            "answers": dict(zip(result.marks, map(answer, result.marks.values()), strict=True)),
            "diagnoses": list(map(_diagnosis, result.diagnoses)),
        }
        if result.sheet.name:
            record["name"] = result.sheet.name
        if result.key.variant:
            record["variant"] = orjson.Fragment(variant_name(result.key.variant))
        if result.notes or result.adjustments:
            record["notes"] = result.remarks
        if result.held:
            record["held"] = list(map(str, result.held))
        yield orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def _diagnosis(diagnosis: Diagnosis) -> dict[str, object]:
    return {name: getattr(diagnosis, name) for name in ("mistakes", "confidence", "questions", "gives")}


def _answer(mark: Mark) -> dict[str, object]:
    record: dict[str, object] = {"text": mark.text, "status": mark.status, "points": rounded(mark.points)}
    if mark.problem or mark.slip or mark.comment or mark.found:
        notes = {"problem": mark.problem, "slip": mark.slip, "comment": mark.comment, "found": mark.found}
        record |= {name: note for name, note in notes.items() if note}
    return record


def grades_table(bank: Bank, grades: Iterable[Grade]) -> str:
    questions = [question.id for question in bank.questions if question.points]

    @cache
    def points(mark: Mark) -> object:
        return "" if mark.status in UNSETTLED else rounded(mark.points)

    def details(result: Result | None) -> list[object]:
        if result is None:
            return [""] * (2 + len(questions))
        diagnosis = ["", ""]
        if result.diagnoses:
            best = min(result.diagnoses, key=lambda each: each.confidence != "likely")
            diagnosis = [cell(" + ".join(best.mistakes)), best.confidence]
        return [*diagnosis, *map(points, map(result.marks.__getitem__, questions))]

    max_score = rounded(bank.max_score)
    rows: list[Sequence[object]] = [
        ["student", "name", "score", "max_score", "status", "note", "diagnosis", "confidence", *questions]
    ]
    for grade in grades:
        who = [cell(grade.person.student), cell(grade.person.name)]
        score = ["", ""] if grade.score is None else [rounded(grade.score), max_score]
        rows.append([*who, *score, grade.standing, cell(grade.note), *details(grade.result)])
    return for_excel(to_csv(rows))

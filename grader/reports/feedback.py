"""A result, cut down to what a level shows. Students see only what comes out of here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from grader.bank import Bank
from grader.diagnosis.unexplained import unexplained
from grader.files import printable
from grader.marking.marker import REMEMBERED
from grader.questions.base import Cell, as_text
from grader.records import AdjustmentKind, Key, Level, Mark, Result, Sheet, Variant, rounded
from grader.reports.findings import Finding, Findings, QuestionName

#: So many of the right values before the first wrong one are named.
_RIGHT_BEFORE = 3


@dataclass(frozen=True, eq=False)
class QuestionFeedback:
    """One question. Whatever the level withholds is left empty."""

    id: str
    number: int
    name: QuestionName
    prompt: str
    worth: float
    variant: Variant
    typed: str
    read_as: str
    problem: str
    #: A status of the result; on a receipt, `stored`, `blank` or `unreadable`.
    status: str
    #: For an answer from a notebook: where it stands, or the candidates.
    found: str = ""
    points: float | None = None
    cells: Sequence[Cell] = ()
    accepted: str = ""
    feedback: tuple[str, ...] = ()
    slip: str = ""
    comment: str = ""
    explanation: str = ""
    figures: dict[str, str] | None = None


class FirstDifference(NamedTuple):
    """Where to look when no cause is found: between the last values that are right and the first that is not."""

    question: QuestionName
    right_before: list[QuestionName]


class Feedback(NamedTuple):
    level: Level
    title: str
    student: str
    name: str
    variant: Variant
    notes: tuple[str, ...]
    items: list[QuestionFeedback]
    score: float | None = None
    max_score: float | None = None
    provisional: bool = False
    findings: Sequence[Finding] = ()
    #: The unexplained answers for which not even a possible cause is offered.
    unexplained: Sequence[QuestionFeedback] = ()
    first_difference: FirstDifference | None = None
    #: More causes may yet be found.
    awaits_search: bool = False


def _notebook_received(sheet: Sheet) -> tuple[str, ...]:
    """As a note, so that a course's own templates show it too."""
    if not sheet.notebook:
        return ()
    return (f"{'Script' if sheet.notebook.is_script else 'Notebook'} received: {printable(sheet.notebook.name)}",)


class Disclosure:
    def __init__(self, bank: Bank, level: Level) -> None:
        self._bank, self._level = bank, level
        self._numbers = {name: number for number, name in enumerate(bank.by_id, 1)}
        self._item = lru_cache(REMEMBERED)(self._describe)
        self._solution = lru_cache(REMEMBERED)(lambda name, key: bank.by_id[name].solve(key.accepted.get(name, [])))
        self._findings = Findings(bank, level)

    def __call__(self, result: Result) -> Feedback:
        if self._level == "receipt":
            result = result.latest or result
        likely = [each for each in result.diagnoses if each.confidence == "likely"]
        possible = [each for each in result.diagnoses if each.confidence != "likely"]
        blamed = likely[0].questions if likely else ()
        items = [self._item(name, mark, result.key, name in blamed) for name, mark in result.marks.items()]
        received = _notebook_received(result.sheet)
        shown = Feedback(
            level=self._level,
            title=self._bank.title,
            student=result.student,
            name=result.sheet.name,
            variant=result.key.variant,
            notes=(*received, *result.notes),
            items=items,
        )
        if self._level == "receipt":
            return shown
        if result.has(AdjustmentKind.NO_SCORE):
            return shown._replace(notes=result.remarks, items=[replace(item, points=None) for item in items])
        # Only computed answers have causes, and one with a possible cause is listed under that.
        findings = self._findings(result)
        offered = {name for each in possible for name in each.questions}
        no_lead = {name for name in unexplained(result) if name in result.diagnoses.order and name not in offered}
        return shown._replace(
            notes=(*received, *result.remarks),
            score=rounded(result.score),
            max_score=rounded(result.max_score),
            provisional=bool(result.held),
            findings=findings,
            unexplained=[item for item in items if item.id in no_lead],
            first_difference=self._first_difference(result, no_lead) if no_lead and not result.diagnoses else None,
            awaits_search=result.diagnoses.await_search and not likely,
        )

    def _describe(self, name: str, mark: Mark, key: Key, blamed: bool) -> QuestionFeedback:
        question, typed = self._bank.by_id[name], as_text(mark.text)
        # From the reading alone: even `wrong` in place of `unreadable` would tell something of the key.
        received = "unreadable" if mark.problem else "stored" if mark.read_as else "blank"
        item = QuestionFeedback(
            id=name,
            number=self._numbers[name],
            name=self._findings.name(name, key),
            prompt=question.prompt,
            worth=rounded(question.worth),
            variant=key.variant,
            typed="" if received == "blank" else typed,
            read_as=mark.read_as,
            problem=mark.problem,
            status=received,
            found=mark.found,
        )
        if self._level == "receipt":
            return item
        solution = self._solution(name, key)
        cells = () if mark.reading is None else question.cells(mark.reading, solution)
        item = replace(item, status=mark.status, points=rounded(mark.points))
        if self._level == "marks":
            return replace(item, cells=[cell._replace(accepted="") for cell in cells])
        return replace(
            item,
            cells=cells,
            accepted=question.accepts(solution),
            feedback=mark.feedback,
            slip="" if blamed else mark.slip,
            comment=mark.comment,
            explanation=question.explanation,
            figures=key.figures,
        )

    def _first_difference(self, result: Result, no_lead: set[str]) -> FirstDifference:
        order = result.diagnoses.order
        first = next(name for name in order if name in no_lead)
        before = [name for name in order[: order.index(first)] if result.marks[name].status == "correct"]
        names = [self._findings.name(name, result.key) for name in (first, *before[-_RIGHT_BEFORE:])]
        return FirstDifference(names[0], names[1:])

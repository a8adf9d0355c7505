"""A result, cut down to what a level shows. Students see only what comes out of here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from grader.bank import Bank
from grader.diagnosis.unexplained import unexplained
from grader.marking.marker import REMEMBERED
from grader.questions import AnyQuestion
from grader.questions.base import Cell, as_text
from grader.questions.tolerance import as_decimal
from grader.records import AdjustmentKind, Diagnosis, Key, Level, Mark, Result, Variant, rounded


@dataclass(frozen=True, eq=False)
class QuestionFeedback:
    """One question. Whatever the level withholds is left empty."""

    id: str
    number: int
    prompt: str
    worth: float
    variant: Variant
    typed: str
    read_as: str
    problem: str
    #: A status of the result; on a receipt, `stored`, `blank` or `unreadable`.
    status: str
    points: float | None = None
    cells: Sequence[Cell] = ()
    accepted: str = ""
    feedback: tuple[str, ...] = ()
    slip: str = ""
    comment: str = ""
    explanation: str = ""
    figures: dict[str, str] | None = None


class Comparison(NamedTuple):
    id: str
    number: int
    yours: str
    mistaken: str
    right: str


class Finding(NamedTuple):
    likely: bool
    #: Each mistake's title, and what its author says about it.
    mistakes: list[tuple[str, str]]
    comparisons: list[Comparison]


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


class Disclosure:
    def __init__(self, bank: Bank, level: Level) -> None:
        self._bank, self._level = bank, level
        self._numbers = {name: number for number, name in enumerate(bank.by_id, 1)}
        self._item = lru_cache(REMEMBERED)(self._describe)
        self._solution = lru_cache(REMEMBERED)(lambda name, key: bank.by_id[name].solve(key.accepted.get(name, [])))
        self._mistaken = lru_cache(REMEMBERED)(lambda name, mistakes, key: _mistaken(bank.by_id[name], mistakes, key))

    def __call__(self, result: Result) -> Feedback:
        if self._level == "receipt":
            result = result.latest or result
        likely = [each for each in result.diagnoses if each.confidence == "likely"]
        possible = [each for each in result.diagnoses if each.confidence != "likely"]
        blamed = likely[0].questions if likely else ()
        items = [self._item(name, mark, result.key, name in blamed) for name, mark in result.marks.items()]
        shown = Feedback(
            level=self._level,
            title=self._bank.title,
            student=result.student,
            name=result.sheet.name,
            variant=result.key.variant,
            notes=result.notes,
            items=items,
        )
        if self._level == "receipt":
            return shown
        if result.has(AdjustmentKind.NO_SCORE):
            return shown._replace(notes=result.remarks, items=[replace(item, points=None) for item in items])
        # Only computed answers have causes, and one with a possible cause is listed under that.
        computed = result.key.causes[0].values if result.key.causes else {}
        offered = {name for each in possible for name in each.questions}
        no_lead = {name for name in unexplained(result) if name in computed and name not in offered}
        return shown._replace(
            notes=result.remarks,
            score=rounded(result.score),
            max_score=rounded(result.max_score),
            provisional=bool(result.held),
            findings=[self._finding(diagnosis, result) for diagnosis in (*likely, *possible)],
            unexplained=[item for item in items if item.id in no_lead],
        )

    def _describe(self, name: str, mark: Mark, key: Key, blamed: bool) -> QuestionFeedback:
        question, typed = self._bank.by_id[name], as_text(mark.text)
        # From the reading alone: even `wrong` in place of `unreadable` would tell something of the key.
        received = "unreadable" if mark.problem else "stored" if mark.read_as else "blank"
        item = QuestionFeedback(
            id=name,
            number=self._numbers[name],
            prompt=question.prompt,
            worth=rounded(question.worth),
            variant=key.variant,
            typed="" if received == "blank" else typed,
            read_as=mark.read_as,
            problem=mark.problem,
            status=received,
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

    def _finding(self, diagnosis: Diagnosis, result: Result) -> Finding:
        compared = diagnosis.questions if self._level == "full" else ()
        comparisons = [
            Comparison(
                name,
                self._numbers[name],
                result.marks[name].read_as or as_text(result.marks[name].text),
                *self._mistaken(name, diagnosis.mistakes, result.key),
            )
            for name in compared
        ]
        mistakes = [self._bank.mistakes[name] for name in diagnosis.mistakes]
        return Finding(diagnosis.confidence == "likely", [(m.title, m.say) for m in mistakes], comparisons)


def _mistaken(question: AnyQuestion, mistakes: tuple[str, ...], key: Key) -> tuple[str, str]:
    """What these mistakes give for a question, and the right answer, as a student would write them."""
    right = as_text(question.typed(key.accepted[question.id][0]))
    # Two mistakes that were never run together each account for their own answers.
    for cause in reversed(key.causes):
        if set(cause.mistakes) <= set(mistakes):
            runs = (cause.values, *cause.samples)
            texts = list(dict.fromkeys(as_text(question.typed(values[question.id])) for values in runs))
            numbers = sorted((number, text) for text in texts if (number := as_decimal(text)) is not None)
            if len(numbers) == len(texts) > 1:
                return f"{numbers[0][1]} to {numbers[-1][1]}", right
            if texts != [right]:
                return texts[0], right
    return right, right

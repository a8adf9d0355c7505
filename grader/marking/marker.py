"""Answers to marks, and marks to a score and a diagnosis."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from operator import getitem
from typing import Any

from grader.bank import Bank
from grader.errors import Unreadable
from grader.marking.diagnosis import Diagnoser
from grader.marking.evidence import Evidence, Part, parts_of
from grader.memo import Memo
from grader.questions import AnyQuestion
from grader.questions.base import Clue, as_text
from grader.questions.typed import visible, without_grouping_points
from grader.records import Answer, Diagnosis, Key, Mark, Points, Result, Sheet, Status, exact

MAX_ANSWER_LENGTH = 50_000
FAULTY: tuple[Status, ...] = ("wrong", "partial")


def is_blank(answer: Answer) -> bool:
    return not visible(answer) if isinstance(answer, str) else all(map(is_blank, answer))


def read(question: AnyQuestion, answer: Answer, decimal_comma: bool) -> tuple[Mark, Any]:
    """All that can be said without the key, and the reading if there is one."""
    if is_blank(answer):
        return Mark(answer, "blank"), None
    try:
        if len(as_text(answer)) > MAX_ANSWER_LENGTH:
            raise Unreadable(f"It is longer than {MAX_ANSWER_LENGTH:,} characters.")
        reading = question.read(answer, decimal_comma)
    except Unreadable as error:
        return Mark(answer, "unreadable", problem=str(error)), None
    return Mark(answer, "needs_review", read_as=question.show(reading)), reading


class Reader:
    """Results that say only how each answer was read, for a receipt that does not wait for the key."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self._ids = list(bank.by_id)
        self._blanks = [""] * len(self._ids)
        self.max_score = bank.max_score
        self._memos = [[Memo(partial(self._mark, q, comma)) for q in bank.questions] for comma in (False, True)]

    def _mark(self, question: AnyQuestion, decimal_comma: bool, answer: Answer) -> Mark:
        return read(question, answer, decimal_comma)[0]

    def marks(self, sheet: Sheet) -> tuple[Mark, ...]:
        answers = map(sheet.answers.get, self._ids, self._blanks)
        return tuple(map(getitem, self._memos[sheet.decimal_comma], answers))

    def __call__(self, sheet: Sheet) -> Result:
        marks = dict(zip(self._ids, self.marks(sheet), strict=True))
        return Result(sheet.student, sheet, Key({}), marks, 0, self.max_score)


class Marker(Reader):
    """Marks and diagnoses sheets against one key."""

    def __init__(self, bank: Bank, key: Key) -> None:
        super().__init__(bank)
        self.key = key
        self.solutions = {q.id: q.solve(key.accepted.get(q.id, [])) for q in bank.questions}
        self._outcomes = Memo(self._outcome)
        self._parts: Memo[str, list[Part]] = Memo(lambda name: parts_of(bank.by_id[name], bank, key))
        self._weighed: Memo[tuple[Part, Clue], Evidence] = Memo(lambda pair: Part.weigh(*pair))
        self._evidence = Memo(self._evidence_of, 500_000)

    def __call__(self, sheet: Sheet) -> Result:
        marks, score, diagnoses = self._outcomes[self.marks(sheet)]
        return Result(sheet.student, sheet, self.key, marks, score, self.max_score, diagnoses)

    def accepts(self, name: str) -> str:
        return self.bank.by_id[name].accepts(self.solutions[name])

    def finds_fault(self, sheet: Sheet) -> bool:
        return any(mark.status in (*FAULTY, "unreadable") for mark in self.marks(sheet))

    def _mark(self, question: AnyQuestion, decimal_comma: bool, answer: Answer) -> Mark:
        mark, reading = read(question, answer, decimal_comma)
        if mark.problem:
            made = (values for cause in self.key.causes for values in (cause.values, *cause.samples))
            reading = question.recognise(answer, [each[question.id] for each in made if question.id in each])
        solution = self.solutions[question.id]
        credit = None if reading is None else question.credit(reading, solution)
        if credit is None:
            return mark
        # Where commas are decimal marks, 12.500 may mean 12500. If that would be right, a person must decide.
        if decimal_comma and credit < 1 and (regrouped := without_grouping_points(as_text(answer))) != as_text(answer):
            other = read(question, regrouped, decimal_comma)[1]
            if other is not None and (question.credit(other, solution) or 0) > credit:
                return mark
        return Mark(
            answer,
            "correct" if credit == 1 else "partial" if credit else "wrong",
            exact(credit * question.worth),
            mark.read_as,
            mark.problem,
            question.feedback(reading),
            "" if credit else question.slip(reading, solution),
            reading=reading,
        )

    def _outcome(self, marks: tuple[Mark, ...]) -> tuple[Mapping[str, Mark], Points, tuple[Diagnosis, ...]]:
        by_id = dict(zip(self._ids, marks, strict=True))
        faulty = [mark for mark in marks if mark.status in FAULTY]
        diagnoses: tuple[Diagnosis, ...] = ()
        if faulty and self.key.causes:
            evidence = [each for pair in by_id.items() for each in self._evidence[pair]]
            diagnoses = self._diagnoser(evidence, all(mark.slip and mark.slip == faulty[0].slip for mark in faulty))
        return by_id, total(marks), diagnoses

    @cached_property
    def _diagnoser(self) -> Diagnoser:
        return Diagnoser(self.bank, self.key)

    def _evidence_of(self, pair: tuple[str, Mark]) -> list[Evidence]:
        name, mark = pair
        clues = () if mark.reading is None else self.bank.by_id[name].clues(mark.reading, self.solutions[name])
        return [self._weighed[part, clue] for part, clue in zip(self._parts[name], clues, strict=False) if clue]


def total(marks: Iterable[Mark]) -> Points:
    return exact(sum([mark.points for mark in marks]))

"""Answers to marks, and marks to a score."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial
from operator import call
from typing import Any

from grader.bank import Bank
from grader.errors import Unreadable
from grader.questions import AnyQuestion
from grader.questions.base import as_text, is_blank
from grader.questions.typed import without_grouping_points
from grader.records import Answer, Certainty, Found, Key, Mark, Points, Result, Sheet, Status, exact

MAX_ANSWER_LENGTH = 50_000
#: How many distinct answers or sheets a cache holds. It is bounded for a server's sake.
REMEMBERED = 50_000
FAULTY: tuple[Status, ...] = ("wrong", "partial")
#: Only a person can give these answers their points.
UNSETTLED: tuple[Status, ...] = ("unreadable", "needs_review")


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
        # A class types the same few answers over and over, so each distinct one is marked once.
        self._mark_each = {
            decimal_comma: [lru_cache(REMEMBERED)(partial(self._mark, each, decimal_comma)) for each in bank.questions]
            for decimal_comma in (False, True)
        }
        self._as_found = lru_cache(REMEMBERED)(self._mark_as_found)

    def _mark(self, question: AnyQuestion, decimal_comma: bool, answer: Answer) -> Mark:
        return read(question, answer, decimal_comma)[0]

    def marks(self, sheet: Sheet) -> tuple[Mark, ...]:
        answers = map(sheet.answers.get, self._ids, self._blanks)
        marks = tuple(map(call, self._mark_each[sheet.decimal_comma], answers))
        if sheet.attachment and (found := sheet.attachment.found):
            pairs = zip(self._ids, marks, strict=True)
            return tuple(self._as_found(name, mark, found[name]) if name in found else mark for name, mark in pairs)
        return marks

    def _mark_as_found(self, name: str, mark: Mark, found: Found) -> Mark:
        """A value that we picked out of a notebook may be the wrong one, so only a person can make it cost a point."""
        if found.certainty is Certainty.UNSURE:
            return Mark(mark.text, "needs_review", read_as=mark.read_as, found=found.note)
        if found.certainty is Certainty.SHOWN and mark.status in FAULTY and self.bank.by_id[name].points:
            return replace(mark, status="needs_review", points=0, feedback=(), found=found.note)
        return replace(mark, found=found.note)

    def __call__(self, sheet: Sheet) -> Result:
        return Result(sheet.student, sheet, Key({}), self._by_id(self.marks(sheet)), 0, self.max_score)

    def _by_id(self, marks: tuple[Mark, ...]) -> dict[str, Mark]:
        return dict(zip(self._ids, marks, strict=True))


class Marker(Reader):
    """Marks sheets against one key."""

    def __init__(self, bank: Bank, key: Key) -> None:
        super().__init__(bank)
        self.key = key
        self.solutions = {q.id: q.solve(key.accepted.get(q.id, [])) for q in bank.questions}

    def __call__(self, sheet: Sheet) -> Result:
        marks = self.marks(sheet)
        return Result(sheet.student, sheet, self.key, self._by_id(marks), total(marks), self.max_score)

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
            reading=reading,
        )


def is_off(mark: Mark) -> bool:
    """Whether it was read and is not right, even if staff have yet to confirm that it is the student's answer."""
    return mark.status != "correct" and mark.reading is not None


def total(marks: Iterable[Mark]) -> Points:
    return exact(sum([mark.points for mark in marks]))

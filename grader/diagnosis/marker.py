"""Marking, with the causes of the wrong answers."""

from collections.abc import Container, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from grader.bank import Bank
from grader.diagnosis.catalogue import listed
from grader.diagnosis.diagnoser import Diagnoser, Marks, Work
from grader.marking.marker import REMEMBERED, Marker, is_off, total
from grader.records import Diagnoses, Key, Mark, Notebook, Points, Result, Sheet, Source


class _Outcome(NamedTuple):
    """What all students who gave the same answers have in common."""

    marks: Mapping[str, Mark]
    score: Points
    diagnoses: Diagnoses


class DiagnosingMarker(Marker):
    """At first it knows only the bank's own mistakes. The search gives it a diagnoser that knows more."""

    def __init__(self, bank: Bank, key: Key, awaits_search: bool = False) -> None:
        super().__init__(bank, key)
        self.diagnoser = Diagnoser(self, listed(bank, key))
        #: The sheets that the search has seen. None if there is no search to wait for.
        self._searched: Container[Source] | None = frozenset() if awaits_search else None
        self._is_computed = [bool(question.value) for question in bank.questions]
        self._outcome = lru_cache(REMEMBERED)(self._find_outcome)
        self._with_slip = lru_cache(REMEMBERED)(lambda mark, slip: replace(mark, slip=slip))

    def use(self, diagnoser: Diagnoser, searched: Container[Source] | None) -> None:
        # In this order, a result on another thread never claims more than it had.
        self.diagnoser = diagnoser
        self._searched = searched
        self._outcome.cache_clear()

    def needs_diagnosis(self, marks: Marks) -> bool:
        """Whether a computed answer is wrong."""
        return any(map(is_off, compress(marks, self._is_computed)))

    def __call__(self, sheet: Sheet) -> Result:
        is_searched = self._searched is None or sheet.source in self._searched
        return self.result(sheet, self.diagnoser, is_searched)

    def result(self, sheet: Sheet, diagnoser: Diagnoser, is_searched: bool = True) -> Result:
        marks = self.marks(sheet)
        awaits_search = not is_searched and self.needs_diagnosis(marks)
        by_id, score, diagnoses = self._outcome(diagnoser, marks, sheet.notebook, awaits_search)
        return Result(sheet.student, sheet, self.key, by_id, score, self.max_score, diagnoses)

    def _find_outcome(
        self, diagnoser: Diagnoser, marks: Marks, notebook: Notebook | None, awaits_search: bool
    ) -> _Outcome:
        by_id, account = self._by_id(marks), diagnoser(Work(marks, notebook))
        for name, slip in account.slips:
            by_id[name] = self._with_slip(by_id[name], slip)
        diagnoses = Diagnoses(account.diagnoses)
        diagnoses.order, diagnoses.await_search = diagnoser.catalogue.order, awaits_search
        return _Outcome(by_id, total(marks), diagnoses)

"""Marking, with the causes of the wrong answers."""

from collections.abc import Container, Mapping
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from grader.bank import Bank
from grader.diagnosis.catalogue import Catalogue, listed
from grader.diagnosis.diagnoser import Verdict
from grader.diagnosis.evidence import Evidence, Part, parts_of
from grader.diagnosis.scoring import Case, Scorer
from grader.marking.marker import FAULTY, REMEMBERED, Marker, total
from grader.records import Diagnosis, Key, Mark, Points, Result, Sheet, Source


class _Outcome(NamedTuple):
    """What all students who gave the same answers have in common."""

    marks: Mapping[str, Mark]
    score: Points
    diagnoses: tuple[Diagnosis, ...] = ()
    has_computed_fault: bool = False


class Diagnoser:
    """Diagnoses the marks of one marker by one catalogue, once for each distinct sheet."""

    def __init__(self, marker: Marker, catalogue: Catalogue) -> None:
        self._marker, self.catalogue = marker, catalogue
        self.outcome = lru_cache(REMEMBERED)(self._find_outcome)
        self._evidence = lru_cache(4 * REMEMBERED)(self._find_evidence)
        self._with_slip = lru_cache(REMEMBERED)(lambda mark, slip: replace(mark, slip=slip))
        self._parts = cache(self._find_parts)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.catalogue)

    def case(self, marks: Mapping[str, Mark]) -> Case:
        """The evidence in the computed answers."""
        evidence = [each for name in self.catalogue.order for each in self._evidence(name, marks[name])]
        return Case(self.scorer, evidence)

    def _find_outcome(self, marked: tuple[Mark, ...]) -> _Outcome:
        marks = dict(zip(self._marker.bank.by_id, marked, strict=True))
        faulty = [name for name, mark in marks.items() if mark.status in FAULTY]
        questions = self._marker.bank.by_id
        # An answer that the bank writes out has no causes, but it may be a slip.
        cases = [Case(self.scorer, self._evidence(name, marks[name])) for name in faulty if not questions[name].value]
        has_computed_fault = len(cases) < len(faulty)
        if has_computed_fault:
            cases.append(self.case(marks))
        verdicts = [Verdict(case) for case in cases if case.evidence]
        for verdict in verdicts:
            marks.update({name: self._with_slip(marks[name], slip) for name, slip in verdict.slips().items()})
        diagnoses = tuple(each for verdict in verdicts for each in verdict.diagnoses())
        return _Outcome(marks, total(marked), diagnoses, has_computed_fault)

    def _find_parts(self, name: str) -> list[Part]:
        return parts_of(self._marker.bank.by_id[name], self.catalogue, self._marker.key)

    def _find_evidence(self, name: str, mark: Mark) -> list[Evidence]:
        """The evidence in one answer. A blank or unreadable one has none, and neither has a blank cell."""
        if mark.reading is None:
            return []
        clues = self._marker.bank.by_id[name].clues(mark.reading, self._marker.solutions[name])
        return [part.weigh(clue) for part, clue in zip(self._parts(name), clues, strict=False) if clue]


class DiagnosingMarker(Marker):
    """At first it knows only the bank's own mistakes. The search gives it more."""

    def __init__(self, bank: Bank, key: Key, awaits_search: bool = False) -> None:
        super().__init__(bank, key)
        self.diagnoser = Diagnoser(self, listed(bank, key))
        #: The sheets that the search has seen. None if there is no search to wait for.
        self._searched: Container[Source] | None = frozenset() if awaits_search else None

    def use(self, diagnoser: Diagnoser, searched: Container[Source] | None) -> None:
        # In this order, a result on another thread never claims more than it had.
        self.diagnoser = diagnoser
        self._searched = searched

    def needs_diagnosis(self, sheet: Sheet) -> bool:
        """Whether a computed answer is wrong."""
        marks = zip(self.bank.questions, self.marks(sheet), strict=True)
        return any(question.value and mark.status in FAULTY for question, mark in marks)

    def __call__(self, sheet: Sheet) -> Result:
        searched = self._searched
        return self.result(sheet, self.diagnoser, is_searched=searched is None or sheet.source in searched)

    def result(self, sheet: Sheet, diagnoser: Diagnoser, is_searched: bool = True) -> Result:
        marks, score, diagnoses, has_computed_fault = diagnoser.outcome(self.marks(sheet))
        return Result(
            student=sheet.student,
            sheet=sheet,
            key=self.key,
            marks=marks,
            score=score,
            max_score=self.max_score,
            diagnoses=diagnoses,
            order=diagnoser.catalogue.order,
            awaits_search=has_computed_fault and not is_searched,
        )

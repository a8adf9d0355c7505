"""Marking, with the causes of the wrong answers."""

from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from grader.bank import Bank
from grader.diagnosis.diagnoser import Diagnoser
from grader.diagnosis.evidence import Evidence, Part, parts_of
from grader.marking.marker import FAULTY, REMEMBERED, Marker, total
from grader.records import Diagnosis, Key, Mark, Points, Result, Sheet


class _Verdict(NamedTuple):
    """What all students who gave the same answers have in common."""

    marks: Mapping[str, Mark]
    score: Points
    diagnoses: tuple[Diagnosis, ...]


class DiagnosingMarker(Marker):
    def __init__(self, bank: Bank, key: Key) -> None:
        super().__init__(bank, key)
        # A class repeats whole sheets, single answers and the numbers in them, so each is worked out only once.
        self._verdict = lru_cache(REMEMBERED)(self._find_verdict)
        self._evidence = lru_cache(10 * REMEMBERED)(self._find_evidence)
        self._weigh = lru_cache(REMEMBERED)(Part.weigh)
        self._parts = cache(self._find_parts)

    def __call__(self, sheet: Sheet) -> Result:
        marks, score, diagnoses = self._verdict(self.marks(sheet))
        return Result(sheet.student, sheet, self.key, marks, score, self.max_score, diagnoses)

    @cached_property
    def _diagnoser(self) -> Diagnoser:
        return Diagnoser(self.bank, self.key)

    def _find_verdict(self, marks: tuple[Mark, ...]) -> _Verdict:
        by_id = self._by_id(marks)
        faulty = [mark for mark in marks if mark.status in FAULTY]
        diagnoses: tuple[Diagnosis, ...] = ()
        if faulty and self.key.causes:
            evidence = [each for name, mark in by_id.items() for each in self._evidence(name, mark)]
            one_slip_explains_all = all(mark.slip and mark.slip == faulty[0].slip for mark in faulty)
            diagnoses = self._diagnoser(evidence, one_slip_explains_all)
        return _Verdict(by_id, total(marks), diagnoses)

    def _find_parts(self, name: str) -> list[Part]:
        return parts_of(self.bank.by_id[name], self.bank, self.key)

    def _find_evidence(self, name: str, mark: Mark) -> list[Evidence]:
        """The evidence in one answer. A blank or unreadable one has none, and neither has a blank cell."""
        if mark.reading is None:
            return []
        clues = self.bank.by_id[name].clues(mark.reading, self.solutions[name])
        return [self._weigh(part, clue) for part, clue in zip(self._parts(name), clues, strict=False) if clue]

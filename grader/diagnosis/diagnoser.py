"""From a sheet's marks to what is said of it, by one catalogue."""

from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from grader.diagnosis.case import Case, Causes
from grader.diagnosis.catalogue import Catalogue
from grader.diagnosis.evidence import Evidence, Part, parts_of
from grader.diagnosis.verdict import Verdict
from grader.marking.marker import REMEMBERED, Marker, is_off
from grader.records import Diagnosis, Mark, Notebook

#: A sheet's marks, in the order of the bank's questions.
Marks = tuple[Mark, ...]


class Work(NamedTuple):
    """All of a submission that diagnosis goes by."""

    marks: Marks
    notebook: Notebook | None = None


class Account(NamedTuple):
    """What is said of a sheet's wrong answers."""

    diagnoses: tuple[Diagnosis, ...] = ()
    #: Each question with a slip, and what is said of that.
    slips: tuple[tuple[str, str], ...] = ()


class Diagnoser:
    def __init__(self, marker: Marker, catalogue: Catalogue) -> None:
        self._marker, self.catalogue = marker, catalogue
        #: The accounts that are known already, such as those of the class that the catalogue was made for.
        self.known: Mapping[Work, Account] = {}
        self._evidence = lru_cache(4 * REMEMBERED)(self._find_evidence)
        self._parts = cache(self._find_parts)

    def __call__(self, work: Work) -> Account:
        if (known := self.known.get(work)) is not None:
            return known
        faulty = [pair for pair in zip(self._marker.bank.questions, work.marks, strict=True) if is_off(pair[1])]
        # An answer that the bank writes out has no causes, but it may be a slip.
        cases = [
            Case(self._causes, self._evidence(question.id, mark)) for question, mark in faulty if not question.value
        ]
        if len(cases) < len(faulty):
            cases.append(self.case(work))
        verdicts = [Verdict(case) for case in cases if case.evidence]
        return Account(
            diagnoses=tuple(each for verdict in verdicts for each in verdict.diagnoses()),
            slips=tuple(each for verdict in verdicts for each in verdict.slips().items()),
        )

    def case(self, work: Work) -> Case:
        """The evidence in the computed answers."""
        by_id = dict(zip(self._marker.bank.by_id, work.marks, strict=True))
        sightings = self.catalogue.sightings.get(work.notebook.digest) if work.notebook else None
        causes = self._causes if sightings is None else Causes(self.catalogue, sightings)
        return Case(causes, [each for name in self.catalogue.order for each in self._evidence(name, by_id[name])])

    @cached_property
    def _causes(self) -> Causes:
        return Causes(self.catalogue)

    def _find_parts(self, name: str) -> list[Part]:
        return parts_of(self._marker.bank.by_id[name], self.catalogue, self._marker.key)

    def _find_evidence(self, name: str, mark: Mark) -> list[Evidence]:
        """The evidence in one answer. A blank or unreadable one has none, and neither has a blank cell."""
        if mark.reading is None:
            return []
        clues = self._marker.bank.by_id[name].clues(mark.reading, self._marker.solutions[name])
        return [part.weigh(clue) for part, clue in zip(self._parts(name), clues, strict=False) if clue]

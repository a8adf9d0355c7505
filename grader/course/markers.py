"""A marker for each student's variant, from no more runs of the reference than their sheets need."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from grader.bank import Bank
from grader.bank.decisions import Decisions
from grader.bank.variants import Lottery, variant_name
from grader.course.searching import Searcher
from grader.diagnosis.marker import DiagnosingMarker
from grader.key.history import Shelf
from grader.key.kept import KeptKeys
from grader.key.keys import Keys
from grader.marking.marker import Marker, total
from grader.marking.policy import with_accepted
from grader.records import Key, Person, Sheet, Variant


class Markers:
    def __init__(
        self,
        bank: Bank,
        today: Keys,
        decisions: Decisions,
        choose_shelf: Callable[[], Shelf],
        searcher: Searcher,
        keeps: bool = True,
    ) -> None:
        """`choose_shelf` is called when a key is first needed. Unless it `keeps`, marking leaves no trace."""
        self._bank, self._today, self._choose_shelf, self._keeps = bank, today, choose_shelf, keeps
        #: A student's variant, from their id.
        self.variant = Lottery(bank)
        self.searcher = searcher
        self._has_built_in_credit = not decisions.mistakes.keys() <= bank.mistakes.keys()
        self._for_key = cache(lambda key: DiagnosingMarker(bank, with_accepted(key, decisions), searcher.is_wanted))

    @cached_property
    def keys(self) -> KeptKeys:
        return KeptKeys(self._bank, self._today, self._choose_shelf())

    def handouts(self, variants: Sequence[Variant]) -> list[dict[str, Path]]:
        """What students are given, by file name, for each variant."""
        return self.keys.handouts(variants) if self._today.writes_handouts() else self._today.all_handouts(variants)

    def for_key(self, key: Key) -> DiagnosingMarker:
        return self._for_key(key)

    def for_students(self, sheets: Mapping[str, Sequence[Sheet]], figures: bool) -> dict[str, DiagnosingMarker]:
        """`figures` says whether reports will be written, since only they show the reference's figures."""
        if not sheets:
            return {}
        if len(self._bank.variants) == 1:
            return dict.fromkeys(sheets, self._using(self.keys.get(self._bank.variants, "mistakes"))[0])
        by_variant: dict[str, list[str]] = {}
        for student in sorted(sheets):
            by_variant.setdefault(variant_name(self.variant(student)), []).append(student)
        groups = list(by_variant.values())
        variants = [self.variant(students[0]) for students in groups]
        # Mistakes and harmless edits cost dozens of runs, and matter only where an answer is not right.
        doubtful = [
            key.variant
            for key, students in zip(self.keys.get(variants, "answers"), groups, strict=True)
            if any(self.for_key(key).finds_fault(sheet) for student in students for sheet in sheets[student])
        ]
        self.keys.get(doubtful, "mistakes")
        keys = self.keys.get(variants, "figures" if figures and self._bank.names_figures else "answers")
        markers = zip(self._using(keys), groups, strict=True)
        return {student: marker for marker, students in markers for student in students}

    def learn_singles(self) -> None:
        """Have the first variant's marker know the single built-in mistakes before any sheet has come."""
        marker = self.for_key(self.keys.get(self._bank.variants[:1], "mistakes")[0])
        marker.diagnoser = self.searcher.with_singles(marker)

    def search(self, sheets: Mapping[str, Sequence[Sheet]], markers: Mapping[str, DiagnosingMarker]) -> None:
        """Search for built-in mistakes among the sheets of each variant. Both mappings are by student."""
        by_marker: dict[DiagnosingMarker, list[Sheet]] = {}
        for student, marker in markers.items():
            by_marker.setdefault(marker, []).extend(sheets[student])
        for marker, its_sheets in by_marker.items():
            self.searcher.for_class(marker, its_sheets, self._has_built_in_credit)

    def _using(self, keys: Sequence[Key]) -> list[DiagnosingMarker]:
        if self._keeps:
            self.keys.keep(keys)
        return list(map(self.for_key, keys))

    def with_variant_answered(self, sheet: Sheet, person: Person | None, own: Marker) -> Sheet:
        """The sheet, naming another variant if it seems to answer the one that another id of the student deals.

        A quiz page deals by the id as it is typed, and a student may type their login or their email address.
        """
        if sheet.variant is not None or not own.finds_fault(sheet):
            return sheet
        score = total(own.marks(sheet))
        known_ids = (person.email, *person.aliases) if person else ()
        for other_id in filter(None, (sheet.typed_id, *known_ids)):
            other = self.for_key(self.keys.get([self.variant(other_id)], "answers")[0])
            # An option can be right in another variant by luck, so an id that was not typed needs stronger evidence.
            if total(other.marks(sheet)) > score and (other_id == sheet.typed_id or not other.finds_fault(sheet)):
                return sheet._replace(variant=other.key.variant)
        return sheet

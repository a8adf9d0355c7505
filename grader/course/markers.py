"""A marker for each student's variant, from no more runs of the reference than their sheets need."""

from collections.abc import Mapping, Sequence
from functools import cache

from grader.bank import Bank
from grader.bank.decisions import Decisions
from grader.bank.variants import Lottery, variant_name
from grader.diagnosis.marker import DiagnosingMarker
from grader.key.keys import Keys
from grader.marking.marker import Marker, total
from grader.marking.policy import with_accepted
from grader.records import Key, Person, Sheet


class Markers:
    def __init__(self, bank: Bank, keys: Keys, decisions: Decisions) -> None:
        self._bank, self._keys = bank, keys
        #: A student's variant, from their id.
        self.variant = Lottery(bank)
        self._for_key = cache(lambda key: DiagnosingMarker(bank, with_accepted(key, decisions)))

    def for_key(self, key: Key) -> Marker:
        return self._for_key(key)

    def for_students(self, sheets: Mapping[str, Sequence[Sheet]], figures: bool) -> dict[str, Marker]:
        """`figures` says whether reports will be written, since only they show the reference's figures."""
        if not sheets:
            return {}
        if len(self._bank.variants) == 1:
            return dict.fromkeys(sheets, self.for_key(self._keys.get(self._bank.variants, "mistakes")[0]))
        by_variant: dict[str, list[str]] = {}
        for student in sorted(sheets):
            by_variant.setdefault(variant_name(self.variant(student)), []).append(student)
        groups = list(by_variant.values())
        variants = [self.variant(students[0]) for students in groups]
        # Mistakes and harmless edits cost dozens of runs, and matter only where an answer is not right.
        doubtful = [
            key.variant
            for key, students in zip(self._keys.get(variants, "answers"), groups, strict=True)
            if any(self.for_key(key).finds_fault(sheet) for student in students for sheet in sheets[student])
        ]
        self._keys.get(doubtful, "mistakes")
        keys = self._keys.get(variants, "figures" if figures and self._bank.names_figures else "answers")
        return {student: self.for_key(key) for key, students in zip(keys, groups, strict=True) for student in students}

    def with_variant_answered(self, sheet: Sheet, person: Person | None, own: Marker) -> Sheet:
        """The sheet, naming another variant if it seems to answer the one that another id of the student deals.

        A quiz page deals by the id as it is typed, and a student may type their login or their email address.
        """
        if sheet.variant is not None or not own.finds_fault(sheet):
            return sheet
        score = total(own.marks(sheet))
        known_ids = (person.email, *person.aliases) if person else ()
        for other_id in filter(None, (sheet.typed_id, *known_ids)):
            other = self.for_key(self._keys.get([self.variant(other_id)], "answers")[0])
            # An option can be right in another variant by luck, so an id that was not typed needs stronger evidence.
            if total(other.marks(sheet)) > score and (other_id == sheet.typed_id or not other.finds_fault(sheet)):
                return sheet._replace(variant=other.key.variant)
        return sheet

"""One sheet's evidence, with the cost of each answer in each state."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from math import inf, log

from grader.diagnosis.catalogue import Catalogue
from grader.diagnosis.evidence import Evidence
from grader.records import Sightings

#: A wrong number that the sheet has given before comes again this often, whatever produced it.
REPEATS = 0.5
#: One that misses it by some gap could fall anywhere in this many such gaps. So many earlier numbers are compared.
ECHO_SPREAD, ECHO_REACH = 6, 4
#: A slip in the last digit comes up by chance so often that it takes this many to show a habit.
LEAST_FOR_A_HABIT = 3
#: With this many built-in edits, a wrong sheet is as likely to have one of them among its deviations as to have none.
EDITS_FOR_EVEN_ODDS = 5


class Causes:
    """A catalogue's causes by their indexes in it, which is how scoring knows them."""

    def __init__(self, catalogue: Catalogue, sightings: Mapping[str, Sightings] | None = None) -> None:
        """`sightings` are those in one student's notebook, by label. None if there is no notebook."""
        self.catalogue = catalogue
        by_label = catalogue.surprise if sightings is None else catalogue.surprise_given(sightings)
        #: For each single cause, where it shows in the student's code.
        self.sightings = [(sightings or {}).get(label, ()) for label in catalogue.singles]
        self.index = {frozenset(cause.mistakes): index for index, cause in enumerate(catalogue.causes)}
        self.surprise = [sum(by_label[label] for label in cause.mistakes) for cause in catalogue.causes]
        alone = {label: self.index[frozenset([label])] for label in catalogue.singles}
        #: For each cause, the single causes that it is made of. One whose run failed is -1.
        self.members = [tuple(sorted(alone.get(label, -1) for label in cause.mistakes)) for cause in catalogue.causes]
        #: The cost of supposing that none of the causes has any part in a wrong sheet.
        self.breadth = log(1 + sum(each.is_built_in for each in catalogue.deviations.values()) / EDITS_FOR_EVEN_ODDS)
        #: For each single cause, what it is, and its mistake's id.
        self.deviations = [catalogue.deviations[label] for label in catalogue.singles]
        self.ids = [each.id for each in self.deviations]
        self.is_listed = [
            -1 not in members and not any(self.deviations[each].is_built_in for each in members)
            for members in self.members
        ]

    def together(self, members: tuple[int, ...]) -> int | None:
        """The cause that is these single ones, if that was run."""
        return self.index.get(frozenset(self.catalogue.causes[each].mistakes[0] for each in members))


class Case:
    """One sheet's evidence, in the reference's order."""

    def __init__(self, causes: Causes, evidence: Sequence[Evidence], without_slip: str = "") -> None:
        self.causes, self.evidence = causes, evidence
        self.deviating = [place for place, each in enumerate(evidence) if each.deviates]
        self.if_right = [each.if_right for each in evidence]
        self.if_other = [each.if_other for each in evidence]
        self._count_repeats_once()
        #: The places of the answers that may be slips.
        self.slipped = [place for place in self.deviating if _may_be_a_slip(evidence[place], without_slip)]
        if self.slipped:
            self._allow_slips()

    def _count_repeats_once(self) -> None:
        """Whatever moved one number tends to move the next alike. So an echo of an earlier one is little news."""
        earlier: deque[tuple[float, float, float]] = deque(maxlen=ECHO_REACH)
        for place, each in enumerate(self.evidence):
            number = each.clue.number
            if number is None or not each.if_right or not each.part.right_numbers:
                continue
            right, width, chance = each.part.right_numbers[0], each.width, 0.0
            for other, its_right, its_width in earlier:
                # The same number, the same distance from the key, or the same multiple of it.
                scaled = other * right / its_right if its_right else other
                gap = min(abs(number - other), abs(number - right - other + its_right), abs(number - scaled))
                is_repeat = 2 * gap <= width or 2 * gap <= its_width
                chance = max(chance, 1 if is_repeat else width / (ECHO_SPREAD * gap))
            if chance:
                self.if_other[place] = min(each.if_other, -log(REPEATS * chance))
            earlier.append((number, right, width))
            if not each.clue.wrong:
                # Digits within the tolerance can speak for a cause that gives them, but not for an unknown one.
                self.if_right[place] = min(each.if_right, self.if_other[place])

    def _allow_slips(self) -> None:
        slips = {place: slip for place in self.slipped if (slip := self.evidence[place].clue.slip)}
        counts = Counter(slip.what for slip in slips.values())
        for place, slip in slips.items():
            # A habit, such as giving percentages, is paid for once.
            is_habit = not slip.in_last_digit or counts[slip.what] >= LEAST_FOR_A_HABIT
            habit = counts[slip.what] if is_habit else 1
            digits = log(max(1, slip.width / self.evidence[place].clue.typed_step))
            self.if_right[place] = -log(slip.chance) / habit + digits

    def costs_under(self, cause: int) -> list[float]:
        return [
            each.if_cause.get(cause, inf) if cause in each.part.predictions else if_right
            for each, if_right in zip(self.evidence, self.if_right, strict=True)
        ]

    def costs_beside(self, one: int, other: int) -> list[float]:
        """Two causes that were not run together each account for the answers that only they change."""
        costs = []
        for each, if_right in zip(self.evidence, self.if_right, strict=True):
            changing = [cause for cause in (one, other) if cause in each.part.predictions]
            costs.append(
                if_right if not changing else each.if_cause.get(changing[0], inf) if len(changing) == 1 else inf
            )
        return costs


def _may_be_a_slip(evidence: Evidence, ruled_out: str) -> bool:
    slip = evidence.clue.slip
    if slip is None or slip.what == ruled_out:
        return False
    # A cause that gives just this, such as a root left out, says the same and more. It is no rival.
    return slip.in_last_digit or evidence.rough.issuperset(evidence.if_cause)

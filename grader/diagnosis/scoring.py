"""How well no cause, one or two account for a whole sheet. Every verdict, slip and suggestion rests on this."""

from collections import Counter, deque
from collections.abc import Collection, Sequence
from functools import cached_property
from math import inf, log

from grader.diagnosis.catalogue import Catalogue
from grader.diagnosis.evidence import Evidence
from grader.diagnosis.predictions import Prediction
from grader.diagnosis.scope import SOMETHING_ELSE, Paths

#: A wrong number that the sheet has given before comes again this often, whatever produced it.
REPEATS = 0.5
#: One that misses it by some gap could fall anywhere in this many such gaps. So many earlier numbers are compared.
ECHO_SPREAD, ECHO_REACH = 6, 4
#: With this many built-in edits, a wrong sheet is as likely to have one of them among its deviations as to have none.
EDITS_FOR_EVEN_ODDS = 5
#: Explanations that cost this much more than the best have no bearing on any verdict.
MARGIN = 7.0
#: Limits on the work for one sheet: the causes that are scored, and those that are tried beside the best few.
MOST_SCORED, MOST_LEADS, MOST_PARTNERS = 30, 3, 6
#: To be blamed, a cause must hit so many wrong answers exactly for each one that it would change and misses, and so
#: many in all if it was made in only a part of the homework.
HITS_PER_CLASH, HITS_FOR_A_PART = 3, 2
#: The index of the state in which the work is right.
_RIGHT = 0


class Scorer:
    """Scores the causes of one catalogue. A cause is known here by its index in it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.index = {frozenset(cause.mistakes): index for index, cause in enumerate(catalogue.causes)}
        self.surprise = [sum(catalogue.surprise[label] for label in cause.mistakes) for cause in catalogue.causes]
        alone = {label: self.index[frozenset([label])] for label in catalogue.singles}
        #: For each cause, the single causes that it is made of.
        self.members = [tuple(alone.get(label, -1) for label in cause.mistakes) for cause in catalogue.causes]
        #: The cost of supposing that none of the causes has any part in a wrong sheet.
        self.breadth = log(1 + sum(each.is_built_in for each in catalogue.deviations.values()) / EDITS_FOR_EVEN_ODDS)
        #: For each single cause, what it is, and its mistake's id.
        self.deviations = [catalogue.deviations[label] for label in catalogue.singles]
        self.ids = [each.id for each in self.deviations]

    def together(self, members: tuple[int, ...]) -> int | None:
        """The cause that is these single ones, if that was run."""
        return self.index.get(frozenset(self.catalogue.causes[each].mistakes[0] for each in members))


class Explanation:
    """A sheet as the work of these single causes. With none, it is right work, slips and something else."""

    def __init__(self, case: "Case", members: tuple[int, ...]) -> None:
        self.case, self.members = case, members
        self._both = case.scorer.together(members) if len(members) == 2 else None
        states = [case.if_right, *map(case.costs_under, members)]
        if len(members) == 2:
            states.append(case.costs_beside(*members) if self._both is None else case.costs_under(self._both))
        self._paths = Paths(states, case.if_other, doubt=0 if members else case.scorer.breadth)
        self.cost = self._paths.cost + sum([case.scorer.surprise[each] for each in members])

    @cached_property
    def path(self) -> list[int]:
        return self._paths.cheapest()

    @cached_property
    def explained(self) -> dict[int, int]:
        """For each answer that a cause changes along the path, by its place in the evidence, that cause."""
        causes = {}
        for place, (state, evidence) in enumerate(zip(self.path, self.case.evidence, strict=True)):
            if state not in (_RIGHT, SOMETHING_ELSE):
                active: Sequence[int] = self.members if state > len(self.members) else [self.members[state - 1]]
                if len(active) == 2 and self._both is not None:
                    active = [self._both]
                for cause in active:
                    if cause in evidence.part.predictions:
                        causes[place] = cause
        return causes

    @cached_property
    def explains(self) -> list[int]:
        """The places of the deviating answers that it accounts for."""
        return [place for place in self.explained if self.case.evidence[place].deviates]

    @cached_property
    def leaves_open(self) -> list[int]:
        """The places of the deviating answers that it accounts for only roughly, or not at all."""
        evidence = self.case.evidence
        return [
            place
            for place in self.case.deviating
            if self.path[place] == SOMETHING_ELSE or self.explained.get(place) in evidence[place].rough
        ]

    @cached_property
    def gives(self) -> dict[int, Prediction]:
        """What it predicts for the answers that it accounts for, by their places."""
        return {place: self.case.evidence[place].part.predictions[self.explained[place]] for place in self.explains}

    @property
    def has_built_in(self) -> bool:
        return any(self.case.scorer.deviations[member].is_built_in for member in self.members)

    @property
    def needs_every_member(self) -> bool:
        """Any edit moves a number a little, so a second cause has to hit one exactly, and not just come closer."""
        too_weak = set(self.leaves_open) if len(self.members) == 2 else set()
        return all(set(self.touched_by(member)) - too_weak for member in self.members)

    def is_exact(self, member: int) -> bool:
        """Whether a cause gives every digit of the answers that it is said to have touched."""
        return not any(self.case.evidence[place].if_cause[self.explained[place]] for place in self.touched_by(member))

    def is_firm(self, member: int) -> bool:
        """Whether a cause fits too well to be a cousin of the real one, which shares a part of its numbers."""
        evidence, touched = self.case.evidence, self.touched_by(member)
        hits = {evidence[place].clue for place in touched if place not in self.leaves_open}
        would_change = [place for place, each in enumerate(evidence) if member in each.part.predictions]
        clashes = {evidence[place].clue for place in self.leaves_open if place in would_change}
        spared = [
            place for place in would_change if self.takes_as_right(place) and member not in evidence[place].if_cause
        ]
        hits_per_clash = HITS_PER_CLASH
        for deviation in (self.case.scorer.deviations[each] for each in self.members):
            if deviation.unstable and deviation.is_built_in:
                return False  # Whatever else stops a fit short, or lets it finish, lands in the same range.
            if deviation.unstable:
                hits_per_clash = 1  # A few runs do not show all that it can give.
        return len(hits) >= max(1, hits_per_clash * len(clashes), HITS_FOR_A_PART if spared else 0)

    def takes_as_right(self, place: int) -> bool:
        return self.path[place] != SOMETHING_ELSE and place not in self.explained

    def touched_by(self, member: int) -> list[int]:
        """The places of those deviating answers in which one of its members has a part."""
        places = []
        for place in self.explains:
            cause, changed_by = self.explained[place], self.case.evidence[place].part.predictions
            others = [each for each in self.members if each != member]
            if cause == member or (cause == self._both and changed_by.get(others[0]) != changed_by[cause]):
                places.append(place)
        return places


class Case:
    """One sheet's evidence, in the reference's order."""

    def __init__(self, scorer: Scorer, evidence: Sequence[Evidence], without_slip: str = "") -> None:
        self.scorer, self.evidence = scorer, evidence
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
            right, width = each.part.right_numbers[0], each.width
            for other, its_right, its_width in earlier:
                scaled = other * right / its_right if its_right else other
                gap = min(abs(number - other), abs(number - right - other + its_right), abs(number - scaled))
                chance = REPEATS if gap <= max(width, its_width) / 2 else REPEATS * width / (ECHO_SPREAD * gap)
                self.if_other[place] = min(self.if_other[place], -log(chance))
            earlier.append((number, right, width))
            if not each.clue.wrong:
                # Digits within the tolerance can speak for a cause that gives them, but not for an unknown one.
                self.if_right[place] = min(each.if_right, self.if_other[place])

    def _allow_slips(self) -> None:
        slips = {place: slip for place in self.slipped if (slip := self.evidence[place].clue.slip)}
        counts = Counter(slip.what for slip in slips.values())
        for place, slip in slips.items():
            # A habit, such as giving percentages, is paid for once.
            habit = 1 if slip.in_last_digit else counts[slip.what]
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

    @cached_property
    def without_causes(self) -> Explanation:
        return Explanation(self, ())

    @cached_property
    def explanations(self) -> list[Explanation]:
        """Cheapest first: the one with no cause, and all others that come within MARGIN of the best."""
        found: dict[tuple[int, ...], Explanation] = {(): self.without_causes}
        self._try_likeliest(found)
        singles = sorted((each for each in found.values() if len(each.members) == 1), key=_cost)
        for lead in singles[:MOST_LEADS]:
            if lead.leaves_open:
                for partner in self._partners(lead):
                    members = tuple(sorted((*lead.members, partner)))
                    found[members] = found.get(members) or Explanation(self, members)
        ranked = sorted(found.values(), key=_cost)
        close = [each for each in ranked if each.cost < ranked[0].cost + MARGIN or not each.members]
        close = [each for each in close if each.needs_every_member]
        # The instructor's mistake takes the place of a built-in one that gives this sheet the same values.
        listed = [each.gives for each in close if each.members and not each.has_built_in]
        return [each for each in close if not each.has_built_in or each.gives not in listed]

    def _gains(self, places: Collection[int]) -> dict[int, float]:
        """For each cause that fits one of these answers, the most that it could save over the whole sheet, net."""
        suspects = {cause for place in places for cause in self.evidence[place].if_cause}
        gains = {cause: -self.scorer.surprise[cause] for cause in suspects}
        for each, if_right, if_other in zip(self.evidence, self.if_right, self.if_other, strict=True):
            if if_right:
                otherwise = min(if_right, if_other)
                for cause, cost in each.if_cause.items():
                    if cost < otherwise and cause in gains:
                        gains[cause] += otherwise - cost
        return gains

    def _try_likeliest(self, found: dict[tuple[int, ...], Explanation]) -> None:
        """Scoring is slow, so causes are tried in order of a quick bound, until none of the rest can come close."""
        gains, best = self._gains(self.deviating), self.without_causes.cost
        least = sum(map(min, self.if_right, self.if_other))
        for cause in sorted(gains, key=lambda each: (-gains[each], each))[:MOST_SCORED]:
            if least - gains[cause] > best + MARGIN:
                break
            members = self.scorer.members[cause]
            if -1 not in members:
                for some in dict.fromkeys([members, *((each,) for each in members)]):
                    found[some] = found.get(some) or Explanation(self, some)
                    best = min(best, found[some].cost)

    def _partners(self, lead: Explanation) -> list[int]:
        """The single causes that best fit what a lead leaves open."""
        ids = self.scorer.ids
        gains: dict[int, float] = {}
        for place in lead.leaves_open:
            for cause, cost in self.evidence[place].if_cause.items():
                if cause < len(ids) and ids[cause] != ids[lead.members[0]]:
                    gains.setdefault(cause, -self.scorer.surprise[cause])
                    gains[cause] += max(0, self.if_other[place] - cost)
        return sorted(gains, key=lambda each: (-gains[each], each))[:MOST_PARTNERS]


def _cost(explanation: Explanation) -> float:
    return explanation.cost


def _may_be_a_slip(evidence: Evidence, ruled_out: str) -> bool:
    slip = evidence.clue.slip
    if slip is None or slip.what == ruled_out:
        return False
    # A cause that gives just this, such as a root left out, says the same and more. It is no rival.
    return slip.in_last_digit or evidence.rough.issuperset(evidence.if_cause)

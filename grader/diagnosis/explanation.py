"""A sheet as the work of no cause, one or two: what that costs, and which answers each cause touched."""

from collections.abc import Collection, Sequence
from functools import cached_property
from math import inf

from grader.diagnosis.case import Case
from grader.diagnosis.predictions import Prediction
from grader.diagnosis.scope import SOMETHING_ELSE, Paths

#: To be blamed, a cause must hit so many wrong answers exactly for each one that it would change and misses, and so
#: many in all if it was made in only a part of the homework.
HITS_PER_CLASH, HITS_FOR_A_PART = 3, 2
#: However probable a cause is beforehand, the answers that it gives must be this unlikely by chance: 1 in 50.
LEAST_SURPRISE = 3.9
#: The index of the state in which the work is right.
_RIGHT = 0


class Explanation:
    """A sheet as the work of these single causes. With none, it is right work, slips and something else."""

    def __init__(self, case: Case, members: tuple[int, ...], given: Collection[int] = ()) -> None:
        """The answers at the places `given` are taken to come from the causes, and not from something else."""
        self.case, self.members = case, members
        self._both = case.causes.together(members) if len(members) == 2 else None
        states = [case.if_right, *map(case.costs_under, members)]
        if len(members) == 2:
            states.append(case.costs_beside(*members) if self._both is None else case.costs_under(self._both))
        if_other = (
            [inf if place in given else cost for place, cost in enumerate(case.if_other)] if given else case.if_other
        )
        self._paths = Paths(states, if_other, doubt=0 if members else case.causes.breadth)
        self.cost = self._paths.cost + sum([case.causes.surprise[each] for each in members])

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
    def is_contradicted(self) -> bool:
        """Whether its causes are stable, and one of them gives another value for a deviating answer."""
        if any(self.case.causes.deviations[member].unstable for member in self.members):
            return False
        changing = (self.case.evidence[place].part.predictions for place in self.leaves_open)
        return any(member in causes for causes in changing for member in self.members)

    @property
    def has_built_in(self) -> bool:
        return any(self.case.causes.deviations[member].is_built_in for member in self.members)

    @property
    def is_sighted(self) -> bool:
        """Whether each of its causes shows in the student's code."""
        return all(self.case.causes.sightings[member] for member in self.members)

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
        spared = any(not evidence[p].deviates and member not in evidence[p].if_cause for p in would_change)
        if self.case.causes.sightings[member]:
            # Their code does it, so it is enough that doing it gives their numbers.
            return bool(hits)
        if sum(self.case.if_other[place] for place in self.explains) < LEAST_SURPRISE:
            return False
        hits_per_clash = HITS_PER_CLASH
        for deviation in (self.case.causes.deviations[each] for each in self.members):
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

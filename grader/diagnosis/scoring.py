"""The explanations of a sheet that are worth weighing. Every verdict, slip and suggestion rests on these.

Finding an explanation's cheapest path is slow, so a quick lower bound on its cost rules most of them out first.
"""

from grader.diagnosis.case import Case
from grader.diagnosis.explanation import Explanation
from grader.diagnosis.scope import OTHER, OTHER_EDGE

#: Explanations that cost this much more than the best, or than supposing no cause, have no bearing on any verdict.
MARGIN, MARGIN_OVER_NONE = 7.0, 3.0
#: Limits on the work for one sheet: the causes that are scored, and those that are tried beside the best few.
MOST_SCORED, MOST_LEADS, MOST_PARTNERS = 30, 3, 6


class Scoring:
    def __init__(self, case: Case) -> None:
        self._case, self._causes = case, case.causes
        self.without_causes = Explanation(case, ())
        self._found = {self.without_causes.members: self.without_causes}
        self._limit = self.without_causes.cost + MARGIN_OVER_NONE
        #: The cost of each answer without any cause, were the path free to change state.
        self._otherwise = list(map(min, case.if_right, case.if_other))
        #: For each cause that fits a deviating answer: the places of those that it fits, and the most that it saves.
        self._fits: dict[int, list[int]] = {}
        for place in case.deviating:
            for cause in case.evidence[place].if_cause:
                self._fits.setdefault(cause, []).append(place)
        self._savings = dict.fromkeys(self._fits, 0.0)
        for evidence, otherwise in zip(case.evidence, self._otherwise, strict=True):
            for cause, cost in evidence.if_cause.items() if otherwise else ():
                if cost < otherwise and cause in self._savings:
                    self._savings[cause] += otherwise - cost

    def explanations(self) -> list[Explanation]:
        """Cheapest first. The one with no cause is always among them."""
        self._try_each()
        singles = [each for each in self._found.values() if len(each.members) == 1]
        for lead in sorted(singles, key=_cost)[:MOST_LEADS]:
            self._try_partners(lead)
        close = [
            each
            for each in sorted(self._found.values(), key=_cost)
            if not each.members or (each.cost < self._limit and each.needs_every_member)
        ]
        # The instructor's mistake takes the place of a built-in one that gives this sheet the same values.
        listed = [each.gives for each in close if each.members and not each.has_built_in]
        return [each for each in close if not listed or not each.has_built_in or each.gives not in listed]

    def listed_that_fit_most(self) -> list[Explanation]:
        """Cheapest first, whatever their cost: the bank's own mistakes that give most of the deviating answers."""
        fitting = [
            Explanation(self._case, self._causes.members[cause], given=places)
            for cause, places in self._fits.items()
            if 2 * len(places) > len(self._case.deviating) and self._causes.is_listed[cause]
        ]
        return sorted((each for each in fitting if len(each.explains) > len(each.leaves_open)), key=_cost)

    def _try(self, members: tuple[int, ...]) -> None:
        if members not in self._found:
            self._found[members] = Explanation(self._case, members)
            self._limit = min(self._limit, self._found[members].cost + MARGIN)

    def _try_each(self) -> None:
        """The causes that were run, alone or as pairs."""
        least, surprise = sum(self._otherwise), self._causes.surprise
        bounds = [(least + surprise[cause] - saving, cause) for cause, saving in self._savings.items()]
        for bound, cause in sorted(bounds):
            if bound > self._limit or len(self._found) > MOST_SCORED:
                break
            members = self._causes.members[cause]
            if bound + self._least_for_the_rest(self._fits[cause]) <= self._limit and self._adds_to(members, cause):
                self._try(members)

    def _adds_to(self, members: tuple[int, ...], cause: int) -> bool:
        """A pair that fits no better than one of its members is not worth a path."""
        if len(members) == 1:
            return True
        return -1 not in members and all(self._savings.get(each, -1) < self._savings[cause] - 1e-6 for each in members)

    def _least_for_the_rest(self, fitted: list[int]) -> float:
        """The least cost of passing through "something else" for the deviating answers that a cause does not fit."""
        deviating = self._case.deviating
        if len(fitted) == len(deviating) or self._case.slipped:
            return 0
        stretches = (deviating[0] < fitted[0]) + (fitted[-1] < deviating[-1])
        return (OTHER + OTHER_EDGE) * max(1, stretches)

    def _try_partners(self, lead: Explanation) -> None:
        """The single causes that best fit what a lead leaves open."""
        case, ids, (member,) = self._case, self._causes.ids, lead.members
        still_open = [
            p for p in case.deviating if member not in case.evidence[p].if_cause or member in case.evidence[p].rough
        ]
        savings: dict[int, float] = {}
        for place in still_open:
            for cause, cost in case.evidence[place].if_cause.items():
                if cause < len(ids) and ids[cause] != ids[member]:
                    savings[cause] = savings.get(cause, -self._causes.surprise[cause]) + max(
                        0, case.if_other[place] - cost
                    )
        for partner in sorted(savings, key=lambda each: (-savings[each], each))[:MOST_PARTNERS]:
            # Only a partner that closes every gap can also save the way into "something else" and out again.
            closes_all = set(still_open).issubset(self._fits[partner])
            if lead.cost - savings[partner] - (2 * (OTHER + OTHER_EDGE) if closes_all else 0) <= self._limit:
                self._try((min(member, partner), max(member, partner)))


def _cost(explanation: Explanation) -> float:
    return explanation.cost

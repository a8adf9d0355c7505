"""Which pairs of deviations are worth a run, for a sheet that no single one explains.

What a pair gives is guessed from what its members give alone. The guess only orders the runs, and is never evidence.
"""

from math import log

import numpy as np
from numpy.typing import NDArray

from grader.diagnosis.evidence import Evidence
from grader.diagnosis.explanation import Explanation

#: So many causes come closest alone, and are each tried with every other.
LEADS = 12
MOST_WISHES = 60
#: The guesses are crude, so a difference in cost counts only as this share of itself.
TRUST = 0.5
#: How often a rule of selection turns a cause's own choice into the one that the student made.
SELECTION_FITS = 0.3
#: For an answer that one member fits alone, and the pair would not.
ALONE = 1.5

Costs = NDArray[np.float64]


def wishes(best: Explanation, surprises: list[float]) -> dict[tuple[int, int], float]:
    """Pairs of single causes, each with its share of the hope that one of them explains the sheet.

    `best` is the best explanation without them, and `surprises` has the cost of each single cause.
    """
    case = best.case
    causes, count = case.causes, len(case.causes.ids)
    surprise = np.array(surprises)
    is_selection = np.array([each.startswith("selection.") for each in causes.ids])
    answers = [_Answer(each, case.if_other[place], count) for place, each in enumerate(case.evidence)]
    closest = np.argsort(surprise + sum(each.closeness() for each in answers), kind="stable")[:LEADS]
    leads = np.array(list(dict.fromkeys([*best.members, *closest.tolist()])))

    costs = surprise[leads, np.newaxis] + surprise + sum(each.in_pairs(leads, is_selection) for each in answers)
    hopes: dict[tuple[int, int], float] = {}
    for flat in np.argsort(costs, axis=None, kind="stable")[: 4 * MOST_WISHES].tolist():
        row, partner = divmod(flat, count)
        lead = int(leads[row])
        if causes.ids[lead] != causes.ids[partner] and len(hopes) < MOST_WISHES:
            hopes.setdefault(
                (min(lead, partner), max(lead, partner)), np.exp(TRUST * (costs.min() - costs[row, partner]))
            )
    total = sum(hopes.values())
    return {pair: float(hope / total) for pair, hope in hopes.items()}


class _Answer:
    """One piece of evidence, as arrays over the single causes."""

    def __init__(self, evidence: Evidence, if_other: float, count: int) -> None:
        self._evidence, self._most = evidence, if_other + ALONE
        predictions = {cause: each for cause, each in evidence.part.predictions.items() if cause < count}
        self._changes = np.zeros(count, dtype=bool)
        self._changes[list(predictions)] = True
        self._alone = np.where(self._changes, np.inf, evidence.if_right)
        fitting = {cause: cost for cause, cost in evidence.if_cause.items() if cause < count}
        self._alone[list(fitting)] = list(fitting.values())
        self._right = (
            evidence.part.right_numbers[0] if evidence.clue.number is not None and evidence.part.right_numbers else None
        )
        self._shift = np.zeros(count)
        if self._right is not None:
            self._shift[list(predictions)] = [(each.low + each.high) / 2 - self._right for each in predictions.values()]

    def closeness(self) -> Costs:
        """The cost under each cause, were it made along with some smaller deviation."""
        if self._right is None:
            return np.minimum(self._alone, self._most)
        near = self._around(self._right + self._shift, np.abs(self._shift) / 3)
        return np.fmin(np.minimum(self._alone, self._most), np.where(self._changes, near, np.inf))

    def in_pairs(self, leads: NDArray[np.int_], is_selection: NDArray[np.bool_]) -> Costs:
        """The cost under each lead, in the rows, with each other cause."""
        lead_changes, lead_alone = self._changes[leads, np.newaxis], self._alone[leads, np.newaxis]
        both = np.where(self._evidence.deviates, self._evidence.if_other, np.minimum(lead_alone, self._alone) / 2).clip(
            max=ALONE * 2
        )
        if self._right is not None:
            lead_shift = self._shift[leads, np.newaxis]
            smaller = np.minimum(np.abs(lead_shift), np.abs(self._shift))
            both = self._around(self._right + lead_shift + self._shift, smaller)
            if self._right:
                product = (self._right + lead_shift) * (self._right + self._shift) / self._right
                both = np.fmin(both, self._around(product, smaller * np.abs(product / self._right)))
            # Two edits that each deal the rows anew do not add up at all.
            larger = np.maximum(np.abs(lead_shift), np.abs(self._shift))
            both = np.fmin(both, self._around(self._right + (lead_shift + self._shift) / 2, larger))
        costs = np.where(lead_changes & self._changes, both, np.where(lead_changes, lead_alone, self._alone))
        if self._changes[is_selection].any():
            # A rule of selection may change nothing by itself, and still decide among another cause's scores.
            costs = np.where(is_selection, np.fmin(costs, -log(SELECTION_FITS)), costs)
        in_part = np.minimum(np.minimum(lead_alone, self._alone), self._evidence.if_right) + ALONE
        return np.fmin(np.minimum(in_part, self._most), costs)

    def _around(self, guess: Costs, spread: Costs) -> Costs:
        """The cost of the typed number, if it lies about a guess with long tails: Cauchy's distribution."""
        clue = self._evidence.clue
        width = max(clue.typed_step, self._evidence.part.number_chance.grain, 1e-7 * abs(clue.number or 0))
        spread = np.maximum(spread, width / 3)
        with np.errstate(all="ignore"):
            return np.log(np.maximum(1, np.pi * spread / width * (1 + (((clue.number or 0) - guess) / spread) ** 2)))

"""How well a cause accounts for a whole sheet.

A score is the log of the cause's odds against "something that the bank does not list". docs/diagnosis.md gives the
reasoning behind the weights.
"""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from grader.bank import Bank
from grader.diagnosis.evidence import Evidence
from grader.records import Key


class Penalty(NamedTuple):
    """What answers of one kind take off a score. One deviation tends to cause several, so the first costs most."""

    first: float
    each_further: float

    def of(self, count: int) -> float:
        return self.first + self.each_further * (count - 1) if count else 0.0


class Strictness(NamedTuple):
    """How closely a sheet must follow a cause's values."""

    #: For wrong answers to which the cause gives another value.
    clash: Penalty
    #: A cousin of a mistake (the median for the mean) matches most of its numbers. So before a cause is blamed,
    #: each clash or near miss must be outweighed by this many exact matches.
    matches_per_miss: int


STABLE = Strictness(clash=Penalty(first=9.0, each_further=1.0), matches_per_miss=8)
#: A few runs do not show all that an unstable mistake can give.
UNSTABLE = Strictness(clash=Penalty(first=1.5, each_further=1.0), matches_per_miss=3)
#: For right answers that the cause would have changed.
SPARED = Penalty(first=2.5, each_further=0.4)
#: For wrong answers that the cause does not change.
UNTOUCHED = Penalty(first=1.5, each_further=0.3)
#: For a wrong answer that is close to the cause's value.
NEAR_GAIN = 1.0
#: For each right answer that the cause leaves right, provided that nothing speaks against the cause.
BONUS_PER_RIGHT_ANSWER = 0.2
MAX_BONUS = 3.0

#: Before any answer is seen: the odds that a wrong sheet's cause is listed in the bank.
LISTED_ODDS = 3
#: How much more probable a common mistake is than another.
COMMON_WEIGHT = 4
#: A short list does not make each of its mistakes a good bet, so it counts as at least this many.
LEAST_TOTAL_WEIGHT = 20


class Explanation(NamedTuple):
    """A cause as an account of one sheet. Explanations sort by their scores."""

    score: float
    mistakes: tuple[str, ...]
    #: The wrong answers that it explains, by their places in the evidence.
    explains: tuple[int, ...]
    #: Enough of its matches are exact, not merely near, for it to be blamed.
    firm: bool
    #: What its exact matches add to the score, whatever speaks against it.
    gain: float


class Scorer:
    """Scores the causes of one key. A cause is known here by its index in the key's causes."""

    def __init__(self, bank: Bank, key: Key) -> None:
        mistakes = [mistake for mistake in bank.mistakes.values() if not mistake.harmless]
        weights = {mistake.id: COMMON_WEIGHT if mistake.common else 1 for mistake in mistakes}
        total = max(sum(weights.values()), LEAST_TOTAL_WEIGHT)
        self._log_shares = {name: math.log(weight / total) for name, weight in weights.items()}
        self._unstable = {mistake.id for mistake in mistakes if mistake.unstable}
        self._mistakes = [cause.mistakes for cause in key.causes]
        self._ceilings_before_evidence = [self._prior(each) + MAX_BONUS for each in self._mistakes]
        self._first_clash = [self._strictness(each).clash.first for each in self._mistakes]

    def _prior(self, mistakes: tuple[str, ...]) -> float:
        return math.log(LISTED_ODDS) + sum([self._log_shares[name] for name in mistakes])

    def _strictness(self, mistakes: tuple[str, ...]) -> Strictness:
        return STABLE if self._unstable.isdisjoint(mistakes) else UNSTABLE

    def explain(self, evidence: Sequence[Evidence], cause: int, beside: int | None = None) -> Explanation:
        """The sheet as the work of one cause, or of that and another `beside` it that changes other answers."""
        if beside is None:
            mistakes, beside = self._mistakes[cause], cause
        else:
            mistakes = self._mistakes[cause] + self._mistakes[beside]
        matches: dict[Hashable, float] = {}
        clashes: set[Hashable] = set()
        explains = []
        near_misses = spared = untouched = left_right = 0
        for place, (_question, wrong, identity, gains, near, against) in enumerate(evidence):
            if gain := gains.get(cause) or gains.get(beside):
                matches[identity] = max(gain, matches.get(identity, 0))
                if wrong:
                    explains.append(place)
            elif cause in against or beside in against:
                if wrong:
                    clashes.add(identity)
                else:
                    spared += 1
            elif not wrong:
                left_right += 1
            elif cause in near or beside in near:
                near_misses += 1
                explains.append(place)
            else:
                untouched += 1

        strictness = self._strictness(mistakes)
        total_gain = sum(matches.values())
        score = self._prior(mistakes) + total_gain + near_misses * NEAR_GAIN
        if spared or clashes or untouched:
            score -= SPARED.of(spared)
            score -= strictness.clash.of(len(clashes))
            score -= UNTOUCHED.of(untouched)
        else:
            score += min(left_right * BONUS_PER_RIGHT_ANSWER, MAX_BONUS)
        firm = (near_misses + len(clashes)) * strictness.matches_per_miss <= len(matches)
        return Explanation(score, mistakes, tuple(explains), firm, total_gain)

    def contenders(self, evidence: Sequence[Evidence], margin: float) -> list[Explanation]:
        """Best first: every cause that explains a wrong answer and is within `margin` of the best, and maybe others.

        Scoring is slow, so causes are tried in order of a quick upper bound, until none of the rest can come close.
        """
        ceilings = self._ceilings_before_evidence.copy()
        suspects: set[int] = set()
        clashing: set[int] = set()
        for each in evidence:
            for cause, gain in each.gains.items():
                ceilings[cause] += gain
            for cause in each.near:
                ceilings[cause] += NEAR_GAIN
            if each.wrong:
                suspects.update(each.gains, each.near)
                clashing.update(each.against)
        for cause in suspects & clashing:
            ceilings[cause] -= self._first_clash[cause] + MAX_BONUS

        explanations = []
        floor = -math.inf
        for cause in sorted(suspects, key=ceilings.__getitem__, reverse=True):
            if ceilings[cause] < floor:
                break
            explanation = self.explain(evidence, cause)
            explanations.append(explanation)
            floor = max(floor, explanation.score - margin)
        return sorted(explanations, reverse=True)

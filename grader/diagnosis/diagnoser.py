"""Which mistakes explain a sheet.

Each cause gets a score: the log of its odds against "something that is not in the catalogue".
docs/diagnosis.md gives the reasoning behind the weights.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from grader.bank import Bank
from grader.diagnosis.evidence import Evidence
from grader.records import Diagnosis, Key

#: A cause is `likely` when it holds this share of all the explanations' weight.
LIKELY = 0.99
#: Before the answers are seen: a common mistake against another, and the catalogue against all the rest.
COMMON_WEIGHT, CATALOGUE_ODDS = 4, 3
#: A short catalogue does not make each of its mistakes a good bet.
LEAST_TOTAL_WEIGHT = 20
#: What the first of each costs, and each further one, since they come in runs. In turn: a right answer that
#: the cause would have changed; a wrong one for which it gives another value; a wrong one that it leaves alone.
SPARED, CLASH, UNTOUCHED = (2.5, 0.4), (9.0, 1.0), (1.5, 0.3)
#: A few runs do not show all that an unstable mistake can give, so a clash with one costs less.
UNSTABLE_CLASH = (1.5, 1.0)
NEAR_GAIN = 1.0
#: A cousin of a mistake (the median for the mean) matches most of its numbers. So each miss must be
#: outweighed by this many matches before a cause is blamed: a stable one, and an unstable one.
MATCHES_PER_MISS = (8, 3)
#: For each right answer that the cause leaves right, when nothing speaks against it; and at most.
PATTERN = (0.2, 3.0)
#: Rivals further behind the best than this are not worth a student's time.
MARGIN = 7.0
MAX_RIVALS = 3


class _Case(NamedTuple):
    score: float
    mistakes: tuple[str, ...]
    #: The wrong answers that it explains, by their places in the evidence.
    explains: tuple[int, ...]
    #: Enough of its matches are exact, not merely near, for it to be blamed.
    firm: bool
    #: Indexes into the key's causes.
    causes: tuple[int, ...]
    #: What speaks for it, whatever speaks against.
    gain: float


class Diagnoser:
    def __init__(self, bank: Bank, key: Key) -> None:
        self._causes = key.causes
        self._common = {name for name, mistake in bank.mistakes.items() if mistake.common}
        self._unstable = {name for name, mistake in bank.mistakes.items() if mistake.unstable}
        weights = {m.id: COMMON_WEIGHT if m.common else 1 for m in bank.mistakes.values() if not m.harmless}
        total = max(sum(weights.values()), LEAST_TOTAL_WEIGHT)
        self._priors = {name: math.log(weight / total) for name, weight in weights.items()}
        self._ceilings = [self._prior(cause.mistakes) + PATTERN[1] for cause in key.causes]
        self._clashes = [CLASH if self._unstable.isdisjoint(each.mistakes) else UNSTABLE_CLASH for each in key.causes]
        self._singles = {each.mistakes[0]: n for n, each in enumerate(key.causes) if len(each.mistakes) == 1}
        self._were_run = {frozenset(cause.mistakes) for cause in key.causes}

    def __call__(self, evidence: Sequence[Evidence], all_slips: bool = False) -> tuple[Diagnosis, ...]:
        """`all_slips`: one slip, such as cutting digits off, would also explain every wrong answer."""
        wrong = [each for each in evidence if each.wrong]
        cases = self._contenders(evidence, wrong)
        if not cases:
            return ()
        if len(cases[0].explains) < len(wrong):
            cases = sorted(cases + self._side_by_side(cases[0], evidence), reverse=True)

        best = cases[0]
        blamed = None if all_slips and best.score < 2 * MARGIN else self._blamed(cases)
        if blamed is best:
            shown = [best]
        elif blamed:
            shown = [best, blamed]
        else:
            shown = self._rivals(cases, evidence, len(wrong))
        return tuple(
            Diagnosis(
                case.mistakes,
                "likely" if case is blamed else "possible",
                tuple(dict.fromkeys(evidence[place].question for place in case.explains)),
            )
            for case in shown
        )

    def _contenders(self, evidence: Sequence[Evidence], wrong: list[Evidence]) -> list[_Case]:
        """The cases that can matter, best first. A cheap ceiling on each score spares working out the rest."""
        ceilings = self._ceilings.copy()
        for each in evidence:
            for cause, gain in each.gains.items():
                ceilings[cause] += gain
            for cause in each.near:
                ceilings[cause] += NEAR_GAIN
        suspects = set().union(*[each.gains for each in wrong], *[each.near for each in wrong])
        for cause in suspects.intersection(frozenset().union(*[each.against for each in wrong])):
            ceilings[cause] -= self._clashes[cause][0] + PATTERN[1]
        cases: list[_Case] = []
        floor = -math.inf
        for cause in sorted(suspects, key=ceilings.__getitem__, reverse=True):
            if ceilings[cause] < floor:
                break
            cases.append(self._case((cause,), evidence))
            floor = max(floor, cases[-1].score - MARGIN)
        return sorted(cases, reverse=True)

    def _prior(self, mistakes: tuple[str, ...]) -> float:
        return math.log(CATALOGUE_ODDS) + sum(map(self._priors.__getitem__, mistakes))

    def _case(self, causes: tuple[int, ...], evidence: Sequence[Evidence]) -> _Case:
        gains: dict[object, float] = {}
        explains = []
        clashes = set()
        near = spared = untouched = right = 0
        first, last = causes[0], causes[-1]
        for place, (_, wrong, identity, gain_of, is_near, against) in enumerate(evidence):
            if gain := gain_of.get(first) or gain_of.get(last):
                gains[identity] = max(gain, gains.get(identity, 0))
                if wrong:
                    explains.append(place)
            elif first in against or last in against:
                if wrong:
                    clashes.add(identity)
                else:
                    spared += 1
            elif not wrong:
                right += 1
            elif first in is_near or last in is_near:
                near += 1
                explains.append(place)
            else:
                untouched += 1
        mistakes = self._causes[first].mistakes + (self._causes[last].mistakes if last != first else ())
        score = self._prior(mistakes) + sum(gains.values()) + near * NEAR_GAIN
        clash = min(self._clashes[first], self._clashes[last])
        for count, (opening, further) in ((spared, SPARED), (len(clashes), clash), (untouched, UNTOUCHED)):
            if count:
                score -= opening + further * (count - 1)
        if not (spared or clashes or untouched):
            score += min(right * PATTERN[0], PATTERN[1])
        firm = (near + len(clashes)) * MATCHES_PER_MISS[clash is UNSTABLE_CLASH] <= len(gains)
        return _Case(score, mistakes, tuple(explains), firm, causes, sum(gains.values()))

    def _side_by_side(self, lead: _Case, evidence: Sequence[Evidence]) -> list[_Case]:
        """Two mistakes that touch different answers need no run of their own to be recognised together."""
        first = lead.causes[0]
        if len(lead.mistakes) > 1:
            return []
        suspects: set[int] = set()
        entangled: set[int] = set()
        for each in evidence:
            if first in each.gains or first in each.near or first in each.against:
                entangled.update(each.gains, each.near, each.against)
            elif each.wrong:
                suspects.update(each.gains)
        return [
            self._case(tuple(sorted((first, other))), evidence)
            for other in suspects - entangled
            if len(mistakes := self._causes[other].mistakes) == 1
            and frozenset(lead.mistakes + mistakes) not in self._were_run
        ]

    def _blamed(self, cases: list[_Case]) -> _Case | None:
        """The best case, or failing that one of its mistakes, if next to no explanation does without it."""
        best = cases[0]
        if best.score <= 0 or not best.firm:
            return None
        weights = [(set(case.mistakes), math.exp(case.score - best.score)) for case in cases]
        total = math.exp(-best.score) + sum(weight for _, weight in weights)
        for case in cases:
            names = set(case.mistakes)
            if names <= weights[0][0] and sum(w for each, w in weights if names <= each) >= LIKELY * total:
                return case
        return None

    def _rivals(self, cases: list[_Case], evidence: Sequence[Evidence], wrong: int) -> list[_Case]:
        floor = cases[0].score - MARGIN
        plausible = [
            case
            for case in cases
            if case.score >= floor and (case.score > 0 or case.gain > MARGIN or len(case.explains) > wrong / 2)
        ]
        if wrong == 1:
            # One number cannot rank its causes, so start with what students most often do.
            plausible.sort(key=lambda case: (not case.firm, len(case.mistakes), case.mistakes[0] not in self._common))
        # An unstable mistake may give, by itself, what we saw only when it was paired with another.
        leaders = self._unstable.intersection(plausible[0].mistakes if plausible else ())
        alone = (self._case((self._singles[name],), evidence) for name in leaders if name in self._singles)
        shown = sorted((case for case in alone if case.explains), reverse=True)
        if shown and shown[0].score < floor:
            shown.insert(0, plausible[0])
        for case in plausible:
            simpler = (each for each in plausible if set(each.mistakes) < set(case.mistakes))
            if case not in shown and not any(each.score >= case.score or wrong == 1 for each in simpler):
                shown.append(case)
        return shown[:MAX_RIVALS]

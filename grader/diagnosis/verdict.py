"""From a sheet's explanations to what a student is told: what is likely, what is possible, or nothing."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from math import exp, log

from grader.diagnosis.case import Case
from grader.diagnosis.catalogue import COMMON_WEIGHT
from grader.diagnosis.explanation import Explanation
from grader.diagnosis.scoring import Scoring
from grader.records import Blame, Confidence, Diagnosis

#: The odds of all explanations with a cause, against all without it.
LIKELY_ODDS = 100
#: The odds of the explanations that name a cause, against the one that names none.
POSSIBLE_ODDS = 7
#: Rivals are offered only if they hold this share of the weight between them, and each one this share of the first's.
OFFERED_SHARE, RIVAL_SHARE = 0.75, 0.03
MAX_RIVALS = 3
#: The odds at which a student counts towards what is common in the class.
PROBABLE_ODDS = 3


class Verdict:
    """What one sheet's evidence supports."""

    def __init__(self, case: Case) -> None:
        self._case, self._causes, self._scoring = case, case.causes, Scoring(case)
        self._explanations = self._scoring.explanations()
        self.best = self._explanations[0]
        self._weights = {each: exp(self.best.cost - each.cost) for each in self._explanations}
        #: The explanation whose causes are all beyond reasonable doubt, if there is one.
        self.likely = self._likely() if self.best.members else None

    def named(self) -> list[tuple[Explanation, Confidence]]:
        """The explanations that the student is told of, best first."""
        if self.likely is None:
            return [(each, "possible") for each in self._possible()]
        with_it = [each for each in self._explanations if self._ids(self.likely) <= self._ids(each)]
        with_another = self._rivals(with_it, sure=len(self.likely.members))[: MAX_RIVALS - 1]
        return [(self.likely, "likely"), *((each, "possible") for each in with_another)]

    def diagnoses(self) -> tuple[Diagnosis, ...]:
        return tuple(self._diagnosis(*each) for each in self.named())

    def probable_causes(self) -> list[int]:
        """The single causes that are several times as probable as not."""
        odds = {member: self._odds(lambda each: member in each.members) for member in self.best.members}  # noqa: B023
        return [member for member in odds if odds[member] >= PROBABLE_ODDS]

    def slips(self) -> dict[str, str]:
        """By question, what to say of a slip that the evidence bears out."""
        case, notes = self._case, {}
        for place, evidence in enumerate(case.evidence):
            slip = evidence.clue.slip
            if slip is None or (evidence.deviates and place not in case.slipped) or not self.best.takes_as_right(place):
                continue
            if not evidence.deviates:
                # It has too few digits to show whether it went wrong along with the others.
                notes[evidence.part.question] = slip.worded(is_likely=not case.deviating)
                continue
            otherwise = Scoring(Case(self._causes, case.evidence, without_slip=slip.what)).explanations()[0]
            if (log_odds := otherwise.cost - self.best.cost) >= log(POSSIBLE_ODDS):
                notes[evidence.part.question] = slip.worded(is_likely=log_odds >= log(LIKELY_ODDS))
        return notes

    def _ids(self, explanation: Explanation) -> frozenset[str]:
        return frozenset([self._causes.ids[member] for member in explanation.members])

    def _odds(self, holds: Callable[[Explanation], bool], among: Iterable[Explanation] = ()) -> float:
        weights = [0.0, 0.0]
        for each in among or self._explanations:
            weights[holds(each)] += self._weights[each]
        return weights[True] / max(weights[False], 1e-300)

    def _likely(self) -> Explanation | None:
        """The best explanation, or failing that one of its causes alone."""
        alone = (Explanation(self._case, (member,)) for member in self.best.members if len(self.best.members) == 2)
        for candidate in chain([self.best], alone):
            ids = self._ids(candidate)
            rivals = [each for each in self._explanations if not ids <= self._ids(each)]
            if not candidate.has_built_in:
                # Against the instructor's own mistake, a stable cause that gives another value is no rival.
                rivals = [each for each in rivals if not each.is_contradicted]
            if candidate.is_sighted:
                rivals = [each for each in rivals if not each.members or _competes(each, candidate)]
            against = sum(self._weights[each] for each in rivals)
            if self._support(ids) >= LIKELY_ODDS * against and all(map(candidate.is_firm, candidate.members)):
                return candidate
        return None

    def _support(self, ids: frozenset[str]) -> float:
        """The weight of the explanations that include these mistakes."""
        return sum(weight for each, weight in self._weights.items() if ids <= self._ids(each))

    def _possible(self) -> list[Explanation]:
        """What to offer when nothing is likely. The instructor's common mistake keeps a place if it fits."""
        rivals, listed = self._rivals(self._explanations), self._listed()
        if not rivals:
            return listed
        common = next((each for each in listed if self._is_common(each) and len(each.members) == 1), None)
        if common is None:
            return rivals
        others = [each for each in rivals if self._ids(each) != self._ids(common)]
        if len(self._case.deviating) == 1:
            return [common, *others[: MAX_RIVALS - 1]]
        is_offered = any(self._ids(common) <= self._ids(each) for each in rivals)
        return rivals if is_offered else [*rivals[: MAX_RIVALS - 1], common]

    def _rivals(self, explanations: Sequence[Explanation], sure: int = 0) -> list[Explanation]:
        """The few to offer as possible, of those that name more causes than the `sure` ones."""
        if self._odds(lambda each: len(each.members) > sure, explanations) < POSSIBLE_ODDS:
            return []
        groups: dict[frozenset[str], list[Explanation]] = {}
        for each in explanations:
            if len(each.members) > sure:
                groups.setdefault(self._ids(each), []).append(each)

        support = {ids: self._support(ids) for ids in groups}
        shown: list[frozenset[str]] = []
        for ids in sorted(groups, key=lambda ids: (-round(support[ids], 9), len(ids))):
            # A pair is offered beside one of its own causes only if that is mostly found in this pair.
            rivals = [support[each] / 2 if each < ids else RIVAL_SHARE * support[each] for each in shown]
            if len(shown) < MAX_RIVALS and support[ids] >= max(rivals, default=0):
                shown.append(ids)
        held = sum(self._weights[each] for each in explanations if any(ids <= self._ids(each) for ids in shown))
        is_enough = held >= OFFERED_SHARE * sum(self._weights[each] for each in explanations)
        return [groups[ids][0] for ids in shown] if is_enough or not groups[shown[0]][0].has_built_in else []

    def _listed(self) -> list[Explanation]:
        """However weak the evidence, the instructor's own mistakes are offered, unless a slip is the better account."""
        is_slip = self._case.slipped and not self.best.leaves_open
        fitting = [] if is_slip else [each for each in self._scoring.listed_that_fit_most() if each.needs_every_member]
        if len(self._case.deviating) == 1:
            # One answer cannot rank its causes, so start with what students most often do.
            fitting.sort(key=lambda each: not self._is_common(each))
        simplest = [each for each in fitting if not any(self._ids(other) < self._ids(each) for other in fitting)]
        return list({self._ids(each): each for each in reversed(simplest)}.values())[::-1][:MAX_RIVALS]

    def _is_common(self, explanation: Explanation) -> bool:
        if explanation.has_built_in:
            return False
        return all(self._causes.catalogue.deviations[name].weight >= COMMON_WEIGHT for name in self._ids(explanation))

    def _diagnosis(self, explanation: Explanation, confidence: Confidence) -> Diagnosis:
        evidence, causes = self._case.evidence, self._causes.catalogue.causes

        def questions(places: Iterable[int]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(evidence[place].part.question for place in places))

        def blame(member: int) -> Blame:
            touched = explanation.touched_by(member)
            blamed = Blame(self._causes.deviations[member], questions(touched))
            hits = [evidence[place] for place in touched if place not in explanation.leaves_open]
            pairs = [(sighting, hit) for hit in hits for sighting in self._causes.sightings[member]]
            if not pairs:
                return blamed
            # Best is the code that showed the very number, and the number that chance is least likely to give.
            sighting, hit = max(pairs, key=lambda pair: (pair[1].clue.number in pair[0].shown_after, pair[1].if_other))
            return blamed._replace(sighting=sighting, borne_out_by=hit.part.question)

        blames = list(map(blame, explanation.members))
        by_question = {
            evidence[place].part.question: causes[explanation.explained[place]] for place in explanation.explains
        }
        return Diagnosis(
            mistakes=tuple(each.deviation.id for each in blames),
            confidence=confidence,
            questions=tuple(by_question),
            gives={name: cause.values[name] for name, cause in by_question.items()},
            blames=tuple(blames),
            also_gives={name: tuple(each[name] for each in cause.samples) for name, cause in by_question.items()},
        )


def _competes(other: Explanation, sighted: Explanation) -> bool:
    """Whether another explanation casts doubt on one whose causes show in the student's code."""
    # They may have made more than two mistakes, so the causes of their other answers are no rivals.
    shared = other.gives.keys() & sighted.gives.keys()
    # Nor is a second name for the same fault, such as "left over" for "scored on the validation rows".
    is_the_same_fault = other.is_sighted and all(other.gives[place] == sighted.gives[place] for place in shared)
    return bool(shared) and not is_the_same_fault

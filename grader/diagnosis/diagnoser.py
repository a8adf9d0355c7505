"""From the causes' scores to what a student is told: one cause that is likely, or a few that are possible."""

import math
from collections.abc import Sequence

from grader.bank import Bank
from grader.diagnosis.evidence import Evidence
from grader.diagnosis.scoring import Explanation, Scorer
from grader.records import Diagnosis, Key

#: A cause is `likely` when the explanations that include it hold this share of all the weight.
LIKELY_SHARE = 0.99
#: Where one slip would explain every wrong answer too, a cause needs this score to be blamed.
SCORE_TO_OVERRULE_SLIP = 14.0
#: Rivals further behind the best score than this are not worth a student's time.
MARGIN = 7.0
#: Matches that gain more than this are worth showing, even when other answers speak against the cause.
STRIKING_GAIN = 7.0
MAX_RIVALS = 3


class Diagnoser:
    def __init__(self, bank: Bank, key: Key) -> None:
        self._scorer = Scorer(bank, key)
        self._common = {name for name, mistake in bank.mistakes.items() if mistake.common}
        self._unstable = {name for name, mistake in bank.mistakes.items() if mistake.unstable}
        self._were_run = {frozenset(cause.mistakes) for cause in key.causes}
        #: For each mistake, the index of the cause in which it alone was made.
        self._alone = {cause.mistakes[0]: index for index, cause in enumerate(key.causes) if len(cause.mistakes) == 1}

    def __call__(self, evidence: Sequence[Evidence], one_slip_explains_all: bool = False) -> tuple[Diagnosis, ...]:
        """The diagnoses of one sheet, best first. A slip is a fault in writing down, such as cutting digits off."""
        explanations = self._scorer.contenders(evidence, MARGIN)
        if not explanations:
            return ()
        wrong_count = sum([each.wrong for each in evidence])
        # Only to save time: a second mistake needs a wrong answer that the first leaves unexplained.
        if len(explanations[0].explains) < wrong_count:
            explanations += self._with_second_mistake(explanations[0], evidence)
            explanations.sort(reverse=True)

        best = explanations[0]
        may_be_a_slip = one_slip_explains_all and best.score < SCORE_TO_OVERRULE_SLIP
        blamed = None if may_be_a_slip else _beyond_doubt(explanations)
        if blamed is None:
            shown = self._rivals(explanations, evidence, wrong_count)
        elif blamed is best:
            shown = [best]
        else:
            shown = [best, blamed]
        return tuple(
            Diagnosis(
                mistakes=explanation.mistakes,
                confidence="likely" if explanation is blamed else "possible",
                questions=tuple(dict.fromkeys(evidence[place].question for place in explanation.explains)),
            )
            for explanation in shown
        )

    def _with_second_mistake(self, lead: Explanation, evidence: Sequence[Evidence]) -> list[Explanation]:
        """Two mistakes that change different answers need no run of their own to be recognised together."""
        if len(lead.mistakes) > 1:
            return []
        (lead_name,) = lead.mistakes
        lead_cause = self._alone[lead_name]
        explain_the_rest: set[int] = set()
        overlapping: set[int] = set()
        for each in evidence:
            if lead_cause in each.gains or lead_cause in each.near or lead_cause in each.against:
                overlapping.update(each.gains, each.near, each.against)
            elif each.wrong:
                explain_the_rest.update(each.gains)
        partners = explain_the_rest - overlapping
        return [
            # In the bank's order, as the pairs that were run are.
            self._scorer.explain(evidence, min(lead_cause, cause), beside=max(lead_cause, cause))
            for name, cause in self._alone.items()
            if cause in partners and frozenset((lead_name, name)) not in self._were_run
        ]

    def _rivals(
        self, explanations: list[Explanation], evidence: Sequence[Evidence], wrong_count: int
    ) -> list[Explanation]:
        """The few explanations to offer as possible, when none can be blamed."""
        floor = explanations[0].score - MARGIN
        plausible = [each for each in explanations if each.score >= floor and _is_worth_offering(each, wrong_count)]
        if not plausible:
            return []
        if wrong_count == 1:
            # One number cannot rank its causes, so start with what students most often do.
            plausible.sort(key=lambda each: (not each.firm, len(each.mistakes), each.mistakes[0] not in self._common))

        leader = plausible[0]
        shown = self._unstable_members_alone(leader, evidence)
        if shown and shown[0].score < floor:
            shown.insert(0, leader)
        for explanation in plausible:
            if explanation not in shown and not _simpler_will_do(explanation, plausible, wrong_count):
                shown.append(explanation)
        return shown[:MAX_RIVALS]

    def _unstable_members_alone(self, leader: Explanation, evidence: Sequence[Evidence]) -> list[Explanation]:
        """On the student's machine, an unstable mistake may give by itself what it gave here only in a pair."""
        causes = [self._alone[name] for name in leader.mistakes if name in self._unstable and name in self._alone]
        explanations = [self._scorer.explain(evidence, cause) for cause in causes]
        return sorted((each for each in explanations if each.explains), reverse=True)


def _beyond_doubt(explanations: list[Explanation]) -> Explanation | None:
    """The best explanation, or failing that one of its mistakes, if next to no explanation does without it."""
    best = explanations[0]
    if best.score <= 0 or not best.firm:
        return None
    # Weights are odds relative to the best. "Something unlisted" is an explanation too, whose score is 0.
    weights = [(set(each.mistakes), math.exp(each.score - best.score)) for each in explanations]
    total = math.exp(-best.score) + sum(weight for _, weight in weights)
    for candidate in explanations:
        names = set(candidate.mistakes)
        if names.issubset(best.mistakes):
            support = sum(weight for mistakes, weight in weights if names <= mistakes)
            if support >= LIKELY_SHARE * total:
                return candidate
    return None


def _is_worth_offering(explanation: Explanation, wrong_count: int) -> bool:
    beats_chance = explanation.score > 0
    explains_most = len(explanation.explains) > wrong_count / 2
    return beats_chance or explains_most or explanation.gain > STRIKING_GAIN


def _simpler_will_do(explanation: Explanation, rivals: list[Explanation], wrong_count: int) -> bool:
    """A pair is not offered beside one of its own mistakes, unless it fits better and has several answers to show."""
    mistakes = set(explanation.mistakes)
    return any(
        set(rival.mistakes) < mistakes and (rival.score >= explanation.score or wrong_count == 1) for rival in rivals
    )

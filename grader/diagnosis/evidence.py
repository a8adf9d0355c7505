"""What one part of one answer says about each cause. A cause is known here by its index in the key's causes."""

import math
from collections.abc import Hashable
from typing import NamedTuple

from grader.bank import Bank
from grader.diagnosis.predictions import Prediction, predict
from grader.questions import AnyQuestion
from grader.questions.base import Clue, Outcome
from grader.records import Key

#: Digits finer than this share of the last one asked for differ between machines, even for a stable computation.
FINEST = 1 / 50
#: A number that is wrong for some other reason could fall anywhere in this many times its distance from the key.
CHANCE_SPREAD = 6
#: Wrong answers cluster, so no number is rarer than one in this many, at the digits asked for.
RAREST = 100
#: People guess round numbers, such as 0.5 where three places were asked for. So a match counts as if the number
#: had at most one digit more than was typed.
GUESS_FINENESS = 10
#: Any match is at least this much more probable under the cause than by chance.
LEAST_ODDS = 1.2
#: A number is near a cause's value when they differ by less than this share of its distance from the key.
NEAR = 0.01
#: Half of a step, with room for floating-point error.
_HALF = 0.500001


def precision(clue: Clue) -> float:
    """One unit of the last digit at which a typed number is compared with a computed one. It is never zero."""
    return max(min(clue.typed_step, clue.asked_step), clue.asked_step * FINEST, 1e-300)


class Evidence(NamedTuple):
    """One part of a student's answer, set against every cause."""

    question: str
    wrong: bool
    #: Equal for two answers that repeat one number, which should count once.
    identity: Hashable
    #: For each cause that gives this answer: the log of how much better it accounts for it than chance does.
    gains: dict[int, float]
    #: The causes that come close to it: enough to be offered, not to be blamed.
    near: frozenset[int]
    #: The causes under which it would have come out otherwise.
    against: frozenset[int]


class Part:
    """One number or label of a question, with what each cause predicts for it."""

    def __init__(self, question: str, accepted: list[Outcome], predictions: dict[int, Prediction]) -> None:
        """`predictions` holds only the causes that change this part."""
        self._question = question
        self._right_numbers = [each.number for each in accepted if each.number is not None]
        self._right_labels = {each.label for each in accepted}
        self._changed_by = frozenset(predictions)
        # Many causes predict the same, and each distinct prediction is compared only once.
        self._causes: dict[Prediction, list[int]] = {}
        for cause, prediction in predictions.items():
            self._causes.setdefault(prediction, []).append(cause)

    def weigh(self, clue: Clue) -> Evidence:
        return self._weigh_label(clue) if clue.number is None else self._weigh_number(clue, clue.number)

    def _weigh_label(self, clue: Clue) -> Evidence:
        gains: dict[int, float] = {}
        against: list[int] = []
        for prediction, causes in self._causes.items():
            if clue.label in prediction.labels:
                if clue.wrong:
                    gains |= dict.fromkeys(causes, -math.log(clue.chance))
                continue
            # A cause that moves the value but still leads to the right option has no bearing on a wrong one.
            is_beside_the_point = clue.wrong and prediction.labels <= self._right_labels
            if not is_beside_the_point:
                against += causes
        # Unlike a number, the same label in two answers is two pieces of evidence.
        identity = (self, clue)
        return Evidence(self._question, clue.wrong, identity, gains, frozenset(), frozenset(against))

    def _weigh_number(self, clue: Clue, number: float) -> Evidence:
        step = precision(clue)
        distance = min([abs(number - right) for right in self._right_numbers], default=abs(number))
        match_within = near_within = step * _HALF
        if clue.wrong:
            near_within = max(match_within, NEAR * distance, clue.typed_step / 2)
        # An answer that is marked right still tells of a cause, if its extra digits are not those of the key.
        differs_from_key = clue.wrong or distance > step / 2

        gains: dict[int, float] = {}
        near: list[int] = []
        in_reach: list[int] = []
        lowest, highest = number - near_within, number + near_within
        for prediction, causes in self._causes.items():
            if not (prediction.low <= highest and lowest <= prediction.high):
                continue
            in_reach += causes
            if not prediction.low - match_within <= number <= prediction.high + match_within:
                near += causes
            elif differs_from_key:
                chance_range = min(CHANCE_SPREAD * max(distance, step), RAREST * clue.asked_step)
                density = min(prediction.density(number, step), GUESS_FINENESS / clue.typed_step)
                gains |= dict.fromkeys(causes, math.log(max(chance_range * density, LEAST_ODDS)))
        against = self._changed_by.difference(in_reach)
        return Evidence(self._question, clue.wrong, number, gains, frozenset(near), against)


def parts_of(question: AnyQuestion, bank: Bank, key: Key) -> list[Part]:
    """The question's parts, in the order of its clues: one for each cell of a table, and otherwise just one."""
    accepted_values = [question.outcomes(value) for value in key.accepted.get(question.id, [])]
    by_cause = list(predict(question, key.causes, bank, key))
    parts = []
    for place, accepted in enumerate(zip(*accepted_values, strict=True)):
        predictions = {cause: changed[place] for cause, changed in enumerate(by_cause) if place in changed}
        parts.append(Part(question.id, list(accepted), predictions))
    return parts

"""What one part of one answer says about each cause. A cause is known here by its index in the catalogue.

A *cost* is minus the log of the chance that a student types this, so costs add up, and infinity rules a thing out.
"""

from bisect import bisect_left, bisect_right
from math import inf, log
from typing import NamedTuple

from grader.diagnosis.catalogue import Catalogue
from grader.diagnosis.chance import LabelChance, NumberChance
from grader.diagnosis.predictions import Prediction, predict
from grader.questions import AnyQuestion
from grader.questions.base import Clue, Outcome
from grader.records import Key

#: Digits beyond this share of a number, or of the right one, differ between machines whatever the computation.
FINEST = 1e-6
#: How often a student gives one digit fewer than was asked for.
FEWER_DIGITS = 0.15
#: How often the digits beyond those asked for differ from the run's, through the machine or a harmless choice.
DRIFT = 0.1
#: They drift by at most this share of the number's distance from the key, or else by this share of the last digit.
DRIFT_OF_DISTANCE, DRIFT_OF_DIGIT = 0.1, 0.02
#: By its significant figures, how often people guess a round number where three or more figures were asked for.
ROUND_GUESSES = {1: 0.1, 2: 0.01}
#: Whatever else goes wrong, an answer stays right at least this often.
LEAST_STAYS_RIGHT = 0.3
#: Half of a step, with room for floating-point error.
_HALF = 0.500001


class Evidence(NamedTuple):
    """One part of a student's answer, set against every cause."""

    part: "Part"
    clue: Clue
    #: It is marked wrong, and not merely for want of digits.
    deviates: bool
    #: The cost if the student's work gave the right value.
    if_right: float
    #: The cost if they went wrong in a way that nobody has run.
    if_other: float
    #: The cost under each cause that changes the value and fits. Those that change it and do not fit are ruled out.
    if_cause: dict[int, float]
    #: Of those, the ones that miss by more than another machine would account for.
    rough: frozenset[int] = frozenset()
    #: For a number, the width of the range of values that it stands for.
    width: float = 0.0


class Part:
    """One number or label of a question, with what each cause predicts for it."""

    def __init__(
        self, question: str, accepted: list[Outcome], predictions: dict[int, Prediction], singles: int
    ) -> None:
        """`predictions` holds only the causes that change this part. The first `singles` causes are single ones."""
        self.question, self.predictions = question, predictions
        self.right_numbers = [each.number for each in accepted if each.number is not None]
        self._right_labels = {each.label for each in accepted}
        numeric = {cause: each for cause, each in predictions.items() if each.is_numeric}
        points = sorted((each.low, cause) for cause, each in numeric.items() if each.low == each.high)
        self._points, self._causes_at_points = [point for point, _ in points], [cause for _, cause in points]
        self._ranges = {cause: each for cause, each in numeric.items() if each.low < each.high}

        # Which pairs are run depends on the class, so chance goes by the single causes alone.
        alone = [each for cause, each in predictions.items() if cause < singles]
        self.number_chance = NumberChance(self.right_numbers, [point for point, cause in points if cause < singles])
        other_labels = [label for each in alone for label in each.labels - self._right_labels]
        self._label_chance = LabelChance(other_labels)
        changed = len(other_labels) if self._right_labels != {None} else len(alone)
        self._stays_right = -log(max(1 - changed / (singles + 1), LEAST_STAYS_RIGHT))

    def weigh(self, clue: Clue) -> Evidence:
        return self._weigh_label(clue) if clue.number is None else self._weigh_number(clue, clue.number)

    def _weigh_label(self, clue: Clue) -> Evidence:
        costs, rough = {}, set()
        for cause, prediction in self.predictions.items():
            if clue.label in prediction.labels or (not clue.wrong and prediction.labels & self._right_labels):
                costs[cause] = log(len(prediction.labels))
            elif cause in self._ranges and not clue.wrong:
                # A few runs do not show all that an unstable mistake can give.
                costs[cause] = -log(DRIFT)
                rough.add(cause)
        if not clue.wrong:
            return Evidence(self, clue, False, 0, self._stays_right, costs, frozenset(rough))
        return Evidence(self, clue, True, inf, -log(self._label_chance(clue.label or "", clue.chance)), costs)

    def _weigh_number(self, clue: Clue, number: float) -> Evidence:
        distance = min([abs(number - right) for right in self.right_numbers], default=abs(number))
        finest = FINEST * max(map(abs, (number, *self.right_numbers)))
        typed_step = max(clue.typed_step, finest)
        # A short number may be one of full length that ends in zeros. If it is right as far as it goes, it is right.
        agrees = distance <= typed_step * _HALF
        step = typed_step if agrees and clue.wrong else min(typed_step, max(clue.asked_step, finest))
        width = max(step, self.number_chance.grain)
        chance = self.number_chance(number, step, distance)
        if typed_step > step and not agrees:
            reach, rough_chance = typed_step * _HALF, FEWER_DIGITS ** log(typed_step / step, 10)
            chance = min(1, chance + rough_chance * self.number_chance(number, typed_step, distance))
        else:
            reach = max(min(DRIFT_OF_DISTANCE * distance, clue.asked_step / 2), DRIFT_OF_DIGIT * clue.asked_step)
            reach, rough_chance = max(reach, step * _HALF), DRIFT * min(1, width / (2 * reach))

        for figures, guessed in ROUND_GUESSES.items():
            is_round = float(f"{number:.{figures}g}") == number and not 0 < abs(number) < 100 * clue.asked_step
            chance = max(chance, guessed) if is_round else chance

        costs, rough = {}, []
        for place in range(bisect_left(self._points, number - reach), bisect_right(self._points, number + reach)):
            cause = self._causes_at_points[place]
            gap = abs(self._points[place] - number)
            costs[cause] = 0.0 if gap <= step * _HALF else -log(rough_chance)
            if gap > max(step * _HALF, DRIFT_OF_DIGIT * min(clue.asked_step, distance)):
                rough.append(cause)
        # However wide a range is, a number in it does not speak against it.
        for cause, prediction in self._ranges.items():
            if prediction.low - step * _HALF <= number <= prediction.high + step * _HALF:
                costs[cause] = -log(min(1, max(prediction.density(number, step) * width, chance)))

        if distance <= step * _HALF:
            return Evidence(self, clue, False, 0, min(self._stays_right, -log(chance)), costs, frozenset(rough), width)
        # An answer that is marked right still tells of a cause, if its extra digits are not those of the key.
        if_right = inf if clue.wrong else -log(DRIFT * min(1, width / (2 * max(distance, reach))))
        return Evidence(self, clue, clue.wrong, if_right, -log(chance), costs, frozenset(rough), width)


def parts_of(question: AnyQuestion, catalogue: Catalogue, key: Key) -> list[Part]:
    """The question's parts, in the order of its clues: one for each cell of a table, and otherwise just one."""
    accepted_values = [question.outcomes(question.plain(value)) for value in key.accepted.get(question.id, [])]
    by_cause = list(predict(question, catalogue.causes, catalogue, key))
    parts = []
    for place, accepted in enumerate(zip(*accepted_values, strict=True)):
        predictions = {cause: changed[place] for cause, changed in enumerate(by_cause) if place in changed}
        parts.append(Part(question.id, list(accepted), predictions, len(catalogue.singles)))
    return parts

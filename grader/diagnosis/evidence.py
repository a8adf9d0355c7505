"""What one part of one answer says about each cause. `diagnosis` weighs the whole sheet."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from grader.bank import Bank
from grader.questions import AnyQuestion
from grader.questions.base import Clue, Outcome
from grader.records import Cause, Key

#: Digits much finer than those asked for differ between machines, even for a stable computation.
FINEST = 1 / 50
#: A number that is wrong for another reason could fall anywhere in this many times its distance from the key,
SPREAD = 6
#: but wrong answers cluster, so no number is rarer than one in this many at the digits asked for.
RAREST = 100
#: Within this share of the mistake's effect, a number is near it: enough to offer the cause, not to blame it.
NEAR = 0.01
#: The least that an unstable mistake's value moves between machines, as a share of its effect.
LEAST_DRIFT = 0.03
#: How often an unstable mistake gives a student exactly one of the values that it gave us, or one among them.
REPEATS, WITHIN = 0.5, 0.75

_Runs = list[Sequence[Outcome]]


def precision(clue: Clue) -> float:
    """One unit of the last digit at which a typed number is compared with a computed one."""
    return max(min(clue.typed, clue.asked), clue.asked * FINEST, 1e-300)


class Prediction(NamedTuple):
    """What a cause gives for one part of an answer."""

    low: float = math.nan
    high: float = math.nan
    labels: frozenset[str] = frozenset()
    #: For an unstable cause, the numbers that its runs gave.
    samples: tuple[float, ...] = ()

    def density(self, number: float, step: float) -> float:
        """How thickly the cause's values lie around a number in its range."""
        low, high, _, samples = self
        densities = [1 / (high - low + step)]
        if samples:
            densities.append(REPEATS * sum(abs(number - each) <= step / 2 for each in samples) / len(samples) / step)
            if min(samples) <= number <= max(samples):
                densities.append(WITHIN / (max(samples) - min(samples) + step))
        return max(densities)


class Evidence(NamedTuple):
    question: str
    wrong: bool
    #: Equal for two answers that repeat one number, which should count once.
    identity: object
    #: By cause: the log of how much better it accounts for this than chance does.
    gains: dict[int, float]
    near: frozenset[int]
    #: Causes under which this would have come out otherwise.
    against: frozenset[int]


class Part:
    """One number or label of a question, with what each cause predicts for it."""

    def __init__(self, question: str, rights: list[Outcome], predictions: dict[int, Prediction]) -> None:
        self._question = question
        self._numbers = [each.number for each in rights if each.number is not None]
        self._labels = {each.label for each in rights}
        self._changed_by = frozenset(predictions)
        self._causes: dict[Prediction, list[int]] = {}
        for cause, prediction in predictions.items():
            self._causes.setdefault(prediction, []).append(cause)

    def weigh(self, clue: Clue) -> Evidence:
        gains: dict[int, float] = {}
        near: list[int] = []
        number = clue.number
        if number is None:
            against: list[int] = []
            for prediction, causes in self._causes.items():
                if clue.label in prediction.labels:
                    gains |= dict.fromkeys(causes if clue.wrong else (), -math.log(clue.chance))
                elif not (clue.wrong and prediction.labels <= self._labels):
                    against += causes
            return Evidence(self._question, clue.wrong, (self, clue), gains, frozenset(), frozenset(against))

        step = precision(clue)
        distance = min([abs(number - right) for right in self._numbers], default=abs(number))
        exact = step * 0.500001
        reach = max(exact, NEAR * distance, clue.typed / 2) if clue.wrong else exact
        least, most = number - reach, number + reach
        fitting: list[int] = []
        for prediction in [each for each in self._causes if each[0] <= most and least <= each[1]]:
            causes = self._causes[prediction]
            fitting += causes
            if not prediction.low - exact <= number <= prediction.high + exact:
                near += causes
            elif clue.wrong or distance > step / 2:
                spread = min(SPREAD * max(distance, step), RAREST * max(clue.asked, step))
                # A round number, such as 0.5 where three places were asked for, is what people guess.
                density = min(prediction.density(number, step), 10 / clue.typed)
                gains |= dict.fromkeys(causes, math.log(max(spread * density, 1.2)))
        return Evidence(
            self._question, clue.wrong, number, gains, frozenset(near), self._changed_by.difference(fitting)
        )


def parts_of(question: AnyQuestion, bank: Bank, key: Key) -> list[Part]:
    if question.id not in key.accepted:
        return []
    rights = list(zip(*map(question.outcomes, key.accepted[question.id]), strict=True))
    predicted = dict(enumerate(predict(question, key.causes, bank, key)))
    return [
        Part(
            question.id,
            list(right),
            {cause: p for cause, parts in predicted.items() if (p := parts.get(place))},
        )
        for place, right in enumerate(rights)
    ]


def predict(question: AnyQuestion, causes: Iterable[Cause], bank: Bank, key: Key) -> Iterator[dict[int, Prediction]]:
    """For each cause, what it gives in the parts that it changes, by their places in the answer."""
    rights = question.outcomes(key.answers[question.id]) if question.value else ()
    wavering = {
        name: _runs(question, cause) for name, cause in key.singles.items() if rights and bank.mistakes[name].unstable
    }
    for cause in causes:
        members = [wavering[name] for name in cause.mistakes if name in wavering]
        changed = rights and (members or cause.values[question.id] != key.answers[question.id])
        yield _predictions(rights, _runs(question, cause), members) if changed else {}


def _predictions(rights: Sequence[Outcome], own: _Runs, members: list[_Runs]) -> dict[int, Prediction]:
    """`members` has the runs of each unstable mistake in the cause, made by itself."""
    predictions = {}
    for place, right in enumerate(rights if own else ()):
        outcomes, lenders = [run[place] for run in own], [[run[place] for run in runs] for runs in members if runs]
        # Pairs are not run under each harmless edit. Where one gives what its unstable member gives, it
        # wavers in the same way; elsewhere, it borrows the width and cannot tell where in it the value lies.
        twin = next((each for each in lenders if _same(each[0], outcomes[0])), None)
        outcomes = twin or outcomes
        if all(_same(outcome, right) for outcome in outcomes):
            continue
        labels = frozenset(outcome.label for outcome in outcomes if outcome.label is not None)
        if not (numbers := _numbers(outcomes)):
            predictions[place] = Prediction(labels=labels)
        elif not lenders:
            predictions[place] = Prediction(numbers[0], numbers[0], labels)
        else:
            spreads = [numbers] if twin else [each for each in map(_numbers, lenders) if each]
            width = max([LEAST_DRIFT * abs(numbers[0] - (right.number or 0)), *(max(s) - min(s) for s in spreads)])
            margin, samples = (width, numbers) if twin or not spreads else (2 * width, _shifted(spreads[0], numbers[0]))
            predictions[place] = Prediction(min(numbers) - margin, max(numbers) + margin, labels, tuple(samples))
    return predictions


def _runs(question: AnyQuestion, cause: Cause) -> _Runs:
    runs = (question.outcomes(values[question.id]) for values in (cause.values, *cause.samples))
    return [outcomes for outcomes in runs if outcomes]


def _numbers(outcomes: list[Outcome]) -> list[float]:
    return [outcome.number for outcome in outcomes if outcome.number is not None]


def _shifted(numbers: list[float], first: float) -> list[float]:
    return [number - numbers[0] + first for number in numbers]


def _same(outcome: Outcome, right: Outcome) -> bool:
    if outcome.number is None or right.number is None:
        return outcome == right
    return math.isclose(outcome.number, right.number, rel_tol=1e-7, abs_tol=1e-13)

"""What each cause gives for each part of an answer: a label, a number, or a range if the cause is unstable."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from grader.diagnosis.catalogue import Catalogue
from grader.questions import AnyQuestion
from grader.questions.base import Outcome
from grader.records import Cause, Key

#: The least that an unstable mistake's value moves between machines, as a share of its distance from the key.
LEAST_DRIFT = 0.03
#: How often an unstable mistake gives a student exactly one of the values that its runs gave.
CHANCE_OF_REPEAT = 0.5
#: How often it gives one between the lowest and the highest of them.
CHANCE_WITHIN_SAMPLES = 0.75

#: What one run gives for one question, part by part.
_Run = Sequence[Outcome]


class Prediction(NamedTuple):
    """What a cause gives for one part of an answer. The bounds are NaN where that is not a number."""

    low: float = math.nan
    high: float = math.nan
    labels: frozenset[str] = frozenset()
    #: For an unstable cause, the numbers that its runs gave.
    samples: tuple[float, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return self.low <= self.high

    def density(self, number: float, step: float) -> float:
        """The probability density of the cause's values at a number in its range, which is known to within `step`."""
        density = 1 / (self.high - self.low + step)
        if samples := self.samples:
            repeats = sum(abs(number - sample) <= step / 2 for sample in samples)
            density = max(density, CHANCE_OF_REPEAT * repeats / len(samples) / step)
            if min(samples) <= number <= max(samples):
                density = max(density, CHANCE_WITHIN_SAMPLES / (max(samples) - min(samples) + step))
        return density


def predict(
    question: AnyQuestion, causes: Iterable[Cause], catalogue: Catalogue, key: Key
) -> Iterator[dict[int, Prediction]]:
    """For each cause, what it gives in the parts that it changes, by their places in the answer."""
    if not question.value:
        # The bank writes this answer out, so no edit of the reference changes it.
        yield from ({} for _ in causes)
        return
    right_value = key.answers[question.id]
    right = question.outcomes(right_value)
    unstable = {
        name: _runs(question, cause) for name, cause in catalogue.singles.items() if catalogue.deviations[name].unstable
    }
    for cause in causes:
        unstable_members = [unstable[name] for name in cause.mistakes if unstable.get(name)]
        # Only to save time: most causes leave most questions exactly as they are.
        if unstable_members or cause.values[question.id] != right_value:
            yield _predict_parts(right, _runs(question, cause), unstable_members)
        else:
            yield {}


def _runs(question: AnyQuestion, cause: Cause) -> list[_Run]:
    """The cause's plain run and then those under each harmless edit, less any whose value cannot be an answer."""
    runs = (question.outcomes(values[question.id]) for values in (cause.values, *cause.samples))
    return [run for run in runs if run]


def _predict_parts(right: _Run, runs: list[_Run], unstable_members: list[list[_Run]]) -> dict[int, Prediction]:
    """`unstable_members` has, for each unstable mistake in the cause, the runs in which it alone was made."""
    if not runs:
        return {}
    predictions = {}
    for place, right_outcome in enumerate(right):
        outcomes = [run[place] for run in runs]
        members = [[run[place] for run in member_runs] for member_runs in unstable_members]
        if prediction := _predict_part(right_outcome, outcomes, members):
            predictions[place] = prediction
    return predictions


def _predict_part(right: Outcome, outcomes: list[Outcome], members: list[list[Outcome]]) -> Prediction | None:
    """None if the cause leaves this part as it is.

    A pair is run only once, so how far its value moves between machines has to come from its unstable members.
    """
    members = [member for member in members if not all(_same(outcome, right) for outcome in member)]
    # Where a pair gives the same as one member alone, the other mistake has no effect, and that member's runs apply.
    deciding_member = next((member for member in members if _same(member[0], outcomes[0])), None)
    outcomes = deciding_member or outcomes
    if all(_same(outcome, right) for outcome in outcomes):
        return None
    labels = frozenset(outcome.label for outcome in outcomes if outcome.label is not None)
    numbers = _numbers(outcomes)
    if not numbers:
        return Prediction(labels=labels)
    value = numbers[0]
    if not members:
        return Prediction(value, value, labels)

    least_width = LEAST_DRIFT * abs(value - (right.number or 0))
    members_numbers = [each for each in map(_numbers, members) if each]
    if deciding_member or not members_numbers:
        margin = max(least_width, _width(numbers))
        samples = numbers
    else:
        # Take the pair to vary as widely as its members do. Its one value could be at either end of that
        # spread, so allow one width for the spread and another beyond it.
        margin = 2 * max(least_width, *map(_width, members_numbers))
        first_member = members_numbers[0]
        samples = [number - first_member[0] + value for number in first_member]
    return Prediction(min(numbers) - margin, max(numbers) + margin, labels, tuple(samples))


def _numbers(outcomes: list[Outcome]) -> list[float]:
    return [outcome.number for outcome in outcomes if outcome.number is not None]


def _width(numbers: list[float]) -> float:
    return max(numbers) - min(numbers)


def _same(one: Outcome, other: Outcome) -> bool:
    """Equal, but for the noise of floating-point arithmetic."""
    if one.number is None or other.number is None:
        return one == other
    return math.isclose(one.number, other.number, rel_tol=1e-7, abs_tol=1e-13)

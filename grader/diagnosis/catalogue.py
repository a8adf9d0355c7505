"""All the causes that diagnosis knows for one key: the bank's own, and those that the search has run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from grader.bank import Bank
from grader.key.build import passes
from grader.records import Cause, Deviation, Key, Sightings, Value

#: On the scale of the library's rates. An instructor knows their homework better than the library does.
LISTED_WEIGHT, COMMON_WEIGHT = 96, 384
#: A short list does not make each of its mistakes a good bet, so the weights count as adding up to at least this.
LEAST_TOTAL_WEIGHT = 800
#: Nor is any one of them more probable than this.
GREATEST_SHARE = 0.15
#: A class shares its lectures and its habits. Each student who probably made a deviation adds this to its weight,
#: but for the first, who may be the very one whose sheet is being judged.
WEIGHT_PER_CLASSMATE = 48
MOST_CLASSMATES = 8
#: A deviation that shows in a student's code is this much more probably there than not.
SIGHTED_ODDS = 3
#: One that does not show there is this share as probable as it was. Spotters miss about so many.
UNSIGHTED_SHARE = 0.2
#: So many built-in mistakes add about 2 KB to a compressed page.
CARRIED_BUILT_IN = 12


@dataclass(frozen=True, eq=False)
class Catalogue:
    #: By label, which for one of the bank's mistakes is its id.
    deviations: Mapping[str, Deviation]
    #: Each names one label or two. The single ones come first.
    causes: tuple[Cause, ...]
    #: The computed questions, in the order in which the reference works them out.
    order: tuple[str, ...]
    #: By label, how many students of the class probably made that deviation.
    classmates: Mapping[str, int] = field(default_factory=dict)
    #: For each of the class's notebooks, by its digest, what its code shows of the deviations, by label.
    sightings: Mapping[str, Mapping[str, Sightings]] = field(default_factory=dict)

    @cached_property
    def singles(self) -> dict[str, Cause]:
        return {cause.mistakes[0]: cause for cause in self.causes if len(cause.mistakes) == 1}

    @cached_property
    def surprise(self) -> dict[str, float]:
        """By label, minus the log of the chance that a student who goes wrong does so in this way."""
        weights = {
            label: each.weight + WEIGHT_PER_CLASSMATE * min(self.classmates.get(label, 1) - 1, MOST_CLASSMATES)
            for label, each in self.deviations.items()
        }
        total = max(sum(weights.values()), LEAST_TOTAL_WEIGHT, max(weights.values(), default=0) / GREATEST_SHARE)
        return {label: math.log(total / weight) for label, weight in weights.items()}

    def surprise_given(self, sightings: Mapping[str, Sightings]) -> dict[str, float]:
        """`surprise`, for a student whose code shows these deviations and no others."""
        kinds = {label: deviation.id.partition(".")[0] for label, deviation in self.deviations.items()}
        # Where a spotter saw a step done in one way, it was not also done in another way of that kind.
        seen_kinds = {kinds[label] for label in sightings}
        surprise = {
            label: each - math.log(UNSIGHTED_SHARE) * (2 if kinds[label] in seen_kinds else 1)
            for label, each in self.surprise.items()
        }
        # One sign may speak for several edits by the same operator, which then share its weight.
        totals: dict[str, float] = {}
        for deviation in map(self.deviations.__getitem__, sightings):
            totals[deviation.id] = totals.get(deviation.id, 0) + deviation.weight
        for label in sightings:
            deviation = self.deviations[label]
            surprise[label] = -math.log(SIGHTED_ODDS * deviation.weight / totals[deviation.id])
        return surprise

    def likeliest(self, bank: Bank, key: Key) -> dict[str, Cause]:
        """For a page or an LMS, which see one answer at a time: the bank's mistakes, and a few built-in ones."""
        chosen: dict[str, str] = {}
        room = CARRIED_BUILT_IN
        for label in sorted(self.singles, key=lambda each: (self.deviations[each].is_built_in, self.surprise[each])):
            deviation = self.deviations[label]
            if not deviation.is_built_in:
                chosen.setdefault(deviation.id, label)
            elif room and deviation.id not in chosen and wrong_under(self.singles[label], bank, key):
                chosen[deviation.id] = label
                room -= 1
        return {label: self.singles[label] for label in chosen.values()}


def wrong_under(cause: Cause, bank: Bank, key: Key) -> list[str]:
    """The questions that a student with this cause would get wrong."""
    return [
        name
        for name, value in cause.values.items()
        if value not in (None, key.answers[name])
        and not passes(bank.by_id[name], value, bank.by_id[name].solve(key.accepted[name]))
    ]


def listed(bank: Bank, key: Key) -> Catalogue:
    """Only what the bank lists, which the key has run."""
    deviations = {}
    for mistake in (bank.mistakes[name] for cause in key.causes for name in cause.mistakes):
        weight = COMMON_WEIGHT if mistake.common else LISTED_WEIGHT
        deviations[mistake.id] = Deviation(mistake.id, mistake.title, mistake.say, weight, unstable=mistake.unstable)
    return Catalogue(deviations, key.causes, tuple(each.id for each in bank.questions if each.value))


def fingerprint(value: Value) -> object:
    """Equal for values that differ only by the noise of floating-point arithmetic, nearly always."""
    if isinstance(value, float):
        return f"{value:.7g}" if abs(value) > 1e-13 else "0"
    if isinstance(value, dict):
        return tuple(map(fingerprint, value.values()))
    return tuple(map(fingerprint, value)) if isinstance(value, list) else str(value)

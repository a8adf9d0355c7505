"""How often an answer comes up by chance: from a student who went wrong in a way that nobody has run.

It is taken from the values that the runs themselves gave, since unknown mistakes land where known ones do.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from statistics import median

#: The density of values around a number is measured out to this many of the nearest.
NEIGHBOURS = 4
#: The runs are mixed with this many imagined ones, which is all there is to go by when the runs are few.
IMAGINED_RUNS = 10
#: An imagined run's number could fall anywhere in this many times its distance from the key.
SPREAD = 6
#: A share of more rows than this is as good as continuous.
_MOST_ROWS = 20_000


class NumberChance:
    def __init__(self, right: list[float], numbers: Iterable[float]) -> None:
        """`numbers` are those that the runs gave in place of the `right` ones."""
        self._numbers = sorted({float(f"{number:.7g}"): number for number in numbers}.values())
        #: The distance between the values that can occur at all. An accuracy on n rows has only n of them.
        self.grain = _grain(right, self._numbers[:: len(self._numbers) // 8 + 1])

    def __call__(self, number: float, step: float, distance: float) -> float:
        """The chance of a number that is known to within `step`, and lies at this distance from the key."""
        width, numbers = max(step, self.grain), self._numbers
        expected = IMAGINED_RUNS * width / (SPREAD * max(distance, width / 2))
        if len(numbers) >= NEIGHBOURS:
            place = bisect_left(numbers, number)
            nearest = [abs(each - number) for each in numbers[max(0, place - NEIGHBOURS) : place + NEIGHBOURS]]
            radius = max(sorted(nearest)[NEIGHBOURS - 1], width / 2)
            inside = bisect_right(numbers, number + radius) - bisect_left(numbers, number - radius)
            expected += max(inside, NEIGHBOURS) * width / (2 * radius)
        return min(1.0, expected / (IMAGINED_RUNS + len(numbers)))


def _grain(right: list[float], others: list[float]) -> float:
    numbers = [*right, *others]
    exact = list(filter(None, map(_denominator, numbers)))
    # One value, such as a written 0.25, may be a simple fraction by accident.
    if len(exact) <= max(2, len(numbers) / 2):
        return 0.0
    # Whatever the others suggest, the right value can occur.
    return 1 / max([median(exact), *map(_denominator, right)])


def _denominator(number: float) -> int:
    """0 if it is no share of some number of rows."""
    fraction = Fraction(number).limit_denominator(_MOST_ROWS)
    return fraction.denominator if float(fraction) == number else 0


class LabelChance:
    def __init__(self, labels: Iterable[str]) -> None:
        """`labels` are those that the runs gave in place of the right ones."""
        self._counts = Counter(labels)
        self._runs = self._counts.total()

    def __call__(self, label: str, by_guessing: float) -> float:
        # One of the runs that gave it is the very cause that is being judged.
        return (max(self._counts[label] - 1, 0) + IMAGINED_RUNS * by_guessing) / (self._runs + IMAGINED_RUNS)

"""Which answers a cause touched. A student may make a mistake in some questions and not in others.

A sheet is explained by a path over its answers, in the reference's order. At each answer the path is in one state:
right, under a cause, or "something else". Changing state has a cost, and Viterbi's algorithm finds the cheapest path.
"""

from collections.abc import Sequence

#: For beginning or ceasing to make a mistake part of the way through.
SWITCH = 3.2
#: For going wrong in a way that nobody has run, each time that the path does.
OTHER = 1.2
#: An unknown mistake may well be one that touches only a few answers, so its edges cost less than a switch.
OTHER_EDGE = 1.0
#: On a path, the state of "something else".
SOMETHING_ELSE = -1


class Paths:
    def __init__(self, if_known: Sequence[Sequence[float]], if_other: Sequence[float], doubt: float = 0) -> None:
        """`if_known` has, for each known state, the cost of each answer in it. `doubt` is added to OTHER."""
        self._entry = OTHER + doubt
        known, other = [0.0] * len(if_known), self._entry
        #: After each answer, the cost of the cheapest path that ends in each known state, and in something else.
        self._steps: list[tuple[list[float], float]] = []
        for known_costs, other_cost in zip(zip(*if_known, strict=True), if_other, strict=True):
            cheapest = min(known)
            arrival = min(cheapest + SWITCH, other + OTHER_EDGE)
            other = min(other, cheapest + self._entry + OTHER_EDGE) + other_cost
            known = [
                (so_far if so_far < arrival else arrival) + cost
                for so_far, cost in zip(known, known_costs, strict=True)
            ]
            self._steps.append((known, other))
        self.cost = min(*known, other)

    def cheapest(self) -> list[int]:
        """The state at each answer: an index into `if_known`, or SOMETHING_ELSE."""
        path: list[int] = []
        for known, other in reversed(self._steps):
            least = min(known)
            # Of equal states the last is taken, which has the most causes: a student is taken to keep to their ways.
            state = len(known) - 1 - known[::-1].index(least)
            if path and path[-1] == SOMETHING_ELSE:
                least += self._entry + OTHER_EDGE
            elif path:
                least, other = least + SWITCH, other + OTHER_EDGE
                if known[path[-1]] <= least:
                    state, least = path[-1], known[path[-1]]
            path.append(state if least <= other else SOMETHING_ELSE)
        return path[::-1]

from itertools import pairwise, product
from math import inf

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from grader.diagnosis.scope import OTHER, OTHER_EDGE, SOMETHING_ELSE, SWITCH, Paths

COSTS = st.sampled_from([0.0, 0.3, 2.0, 6.0, inf])


def cost_of(path, if_known, if_other, doubt):
    cost = sum((if_other if state == SOMETHING_ELSE else if_known[state])[place] for place, state in enumerate(path))
    cost += (OTHER + doubt) * (path[0] == SOMETHING_ELSE)
    for one, other in pairwise(path):
        if one != other:
            cost += OTHER_EDGE if SOMETHING_ELSE in (one, other) else SWITCH
            cost += (OTHER + doubt) * (other == SOMETHING_ELSE)
    return cost


@given(st.lists(st.tuples(COSTS, COSTS, COSTS, st.floats(0, 9)), min_size=1, max_size=5), st.sampled_from([0, 3.0]))
def test_the_path_is_the_cheapest_of_all(answers, doubt):
    *if_known, if_other = zip(*answers, strict=True)
    paths = Paths(if_known, if_other, doubt)
    every_path = product([0, 1, 2, SOMETHING_ELSE], repeat=len(answers))
    assert paths.cost == approx(min(cost_of(path, if_known, if_other, doubt) for path in every_path))
    assert cost_of(paths.cheapest(), if_known, if_other, doubt) == approx(paths.cost)


def test_a_mistake_is_taken_to_last_through_answers_that_it_leaves_alone():
    assert Paths([[0, inf, 0], [0, 0, 0]], [9, 9, 9]).cheapest() == [1, 1, 1]

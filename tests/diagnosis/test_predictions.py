import pytest
from pytest import approx
from support.causes import homework

from grader.diagnosis.catalogue import listed
from grader.diagnosis.predictions import Prediction, predict

pytestmark = pytest.mark.usefixtures("desk")
#: An unstable mistake whose x lies between 1.9 and 2.1.
WOBBLY = [{"x": 2.0}, {"x": 2.1}, {"x": 1.9}]


def last_cause(question, causes, unstable=()):
    """The predictions of the last of these causes, by their places in the answer."""
    made = homework(causes, unstable=unstable)
    predictions = list(predict(made.bank.by_id[question], made.key().causes, listed(made.bank, made.key()), made.key()))
    assert len(predictions) == len(causes)
    return predictions[-1]


def bounds(prediction):
    return prediction.low, prediction.high


def test_a_stable_mistake_predicts_one_number():
    assert last_cause("x", {"a": {"x": 1.5}}) == {0: Prediction(low=1.5, high=1.5)}


def test_only_the_cells_that_change_have_a_prediction():
    assert last_cause("cells", {"a": {"cells": [4.0, 6.0]}}) == {1: Prediction(low=6.0, high=6.0)}


def test_a_choice_predicts_a_label():
    (prediction,) = last_cause("metal", {"a": {"metal": "brass"}}).values()
    assert prediction.labels == {"option 1"}
    assert not prediction.is_numeric


@pytest.mark.parametrize(
    ("question", "changes"),
    [
        pytest.param("x", {"y": 9.0}, id="another question changes"),
        pytest.param("x", {"x": 1.0 + 1e-12}, id="floating-point noise"),
        pytest.param("metal", {"metal": "STEEL"}, id="the same option in another spelling"),
        pytest.param("cells", {"cells": [1.0, 2.0, 3.0]}, id="a table of another shape"),
        pytest.param("written", {"x": 9.0}, id="an answer that the bank writes out"),
    ],
)
def test_nothing_is_predicted(question, changes):
    assert last_cause(question, {"a": changes}) == {}


def test_a_value_that_is_no_number_is_a_change_with_no_range():
    assert not last_cause("x", {"a": {"x": None}})[0].is_numeric


def test_a_number_where_the_key_has_a_word_is_predicted():
    assert bounds(last_cause("metal", {"u": [{"metal": 100}]}, unstable=["u"])[0]) == approx((97, 103))


def test_an_unstable_range_is_its_samples_widened_by_their_width():
    prediction = last_cause("x", {"u": WOBBLY}, unstable=["u"])[0]
    assert bounds(prediction) == approx((1.7, 2.3))
    assert prediction.samples == (2.0, 2.1, 1.9)


def test_without_samples_the_range_is_a_share_of_the_effect():
    assert bounds(last_cause("x", {"u": [{"x": 3.0}]}, unstable=["u"])[0]) == approx((2.94, 3.06))


def test_an_unstable_mistake_counts_though_only_a_sample_differs_from_the_key():
    assert bounds(last_cause("x", {"u": [{}, {"x": 1.1}]}, unstable=["u"])[0]) == approx((0.9, 1.2))


def test_samples_that_cannot_be_answers_are_left_out():
    runs = [{"cells": [6.0, 5.0]}, {"cells": [1.0]}, {"cells": [None, 5.0]}]
    assert last_cause("cells", {"u": runs}, unstable=["u"])[0].samples == (6.0,)


def test_a_pair_that_gives_what_its_unstable_member_gives_has_that_range():
    causes = {"u": WOBBLY, "a": {"y": 9.0}, "u+a": {"x": 2.0, "y": 9.0}}
    assert bounds(last_cause("x", causes, unstable=["u"])[0]) == approx((1.7, 2.3))


def test_any_other_pair_takes_twice_its_members_width_around_its_own_value():
    prediction = last_cause("x", {"u": WOBBLY, "a": {"x": 4.0}, "u+a": {"x": 5.0}}, unstable=["u"])[0]
    assert bounds(prediction) == approx((4.6, 5.4))
    assert prediction.samples == approx((5.0, 5.1, 4.9))


@pytest.mark.parametrize(("member", "margin"), [(2.0, 0.24), (None, 0.12)])
def test_a_pair_whose_member_shows_no_width_takes_a_share_of_its_own_effect(member, margin):
    causes = {"u": [{"x": member}], "a": {"x": 4.0}, "u+a": {"x": 5.0}}
    assert bounds(last_cause("x", causes, unstable=["u"])[0]) == approx((5 - margin, 5 + margin))


def test_a_range_is_densest_at_its_samples_then_between_them():
    prediction = Prediction(low=1.7, high=2.3, samples=(2.0, 2.1, 1.9))
    at_a_sample, between, outside = (prediction.density(number, 0.001) for number in (2.1, 2.05, 2.25))
    assert at_a_sample > between > outside == approx(1 / 0.601)


def test_a_single_sample_has_a_finite_density():
    assert Prediction(low=1.9, high=2.1, samples=(2.0,)).density(2.0, step=0.001) == approx(750)


def test_a_pair_whose_value_cannot_be_an_answer_predicts_nothing():
    causes = {"u": [{"cells": [6.0, 5.0]}], "a": {}, "u+a": {"cells": [1.0]}}
    assert last_cause("cells", causes, unstable=["u"]) == {}


def test_an_unstable_member_gives_no_range_to_an_answer_that_it_leaves_alone():
    causes = {"u": WOBBLY, "a": {"y": 9.0}, "u+a": {"x": 2.0, "y": 9.0}}
    assert bounds(last_cause("y", causes, unstable=["u"])[0]) == (9.0, 9.0)

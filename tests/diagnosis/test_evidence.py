import math

import pytest
from pytest import approx
from support.causes import homework

from grader.diagnosis.evidence import Part, parts_of, precision
from grader.diagnosis.predictions import Prediction
from grader.questions.base import Clue, Outcome

pytestmark = pytest.mark.usefixtures("desk")


def weigh(made, name, typed):
    question, key = made.bank.by_id[name], made.key()
    (clue,) = question.clues(question.read(typed), question.solve(key.accepted[name]))
    (part,) = parts_of(question, made.bank, key)
    return part.weigh(clue)


def bearing(name, typed, value):
    """How a typed answer bears on a mistake that gives this value."""
    evidence = weigh(homework({"a": {name: value}}), name, typed)
    return [kind for kind in ("gains", "near", "against") if getattr(evidence, kind)]


def odds(typed, value):
    """How much better a mistake that gives this value accounts for x than chance does. The key is 1."""
    return math.exp(weigh(homework({"a": {"x": value}}), "x", typed).gains[0])


@pytest.mark.parametrize(
    ("typed", "value", "expected"),
    [
        pytest.param("1.234", 1.2342, ["gains"], id="rounds to it"),
        pytest.param("1.002", 1.0025, ["gains"], id="half a step away"),
        pytest.param("2.239", 2.234, ["near"], id="just above"),
        pytest.param("2.229", 2.234, ["near"], id="just below"),
        pytest.param("1.2", 1.234, ["near"], id="too few digits to tell"),
        pytest.param("1.05231234", 1.05231, ["gains"], id="digits that differ between machines"),
        pytest.param("1.00060001", 1.000608, ["gains"], id="the same, very close to the key"),
        pytest.param("2.3", 1.234, ["against"], id="far above"),
        pytest.param("1.1", 1.234, ["against"], id="far below"),
        pytest.param("1.234", 1.0, [], id="a number that the mistake leaves alone"),
        pytest.param("1.000", 1.234, ["against"], id="right, where the mistake is wrong"),
        pytest.param("1.000", 1.0002, [], id="right, and so is the mistake"),
        pytest.param("1.00021", 1.00021, ["gains"], id="right, with the extra digits of the mistake"),
    ],
)
def test_how_a_number_bears_on_a_mistake(typed, value, expected):
    assert bearing("x", typed, value) == expected


@pytest.mark.parametrize(
    ("name", "typed", "value", "expected"),
    [
        pytest.param("metal", "brass", "brass", ["gains"], id="its option"),
        pytest.param("metal", "bronze", "brass", ["against"], id="another wrong option"),
        pytest.param("metal", "steel", "brass", ["against"], id="right, where the mistake is wrong"),
        pytest.param("metal", "125", 125, ["gains"], id="a number, where the options are words"),
        pytest.param("size", "10", 11, [], id="right, and the mistake is nearest to that option"),
        pytest.param("size", "20", 11, [], id="wrong, and the mistake is nearest to the right option"),
    ],
)
def test_how_an_option_bears_on_a_mistake(name, typed, value, expected):
    assert bearing(name, typed, value) == expected


def test_one_right_option_speaks_against_a_mistake_that_gives_the_other():
    accepted = [Outcome(label="steel"), Outcome(label="iron")]
    part = Part("metal", accepted, {0: Prediction(labels=frozenset(["iron"]))})
    assert part.weigh(Clue(wrong=False, label="steel")).against == {0}


def test_an_option_is_as_surprising_as_one_pick_among_all():
    assert weigh(homework({"a": {"metal": "brass"}}), "metal", "brass").gains == {0: approx(math.log(3))}


def test_a_match_counts_for_more_further_from_the_key_up_to_a_limit():
    assert odds("1.002", 1.002) < odds("1.008", 1.008) < odds("1.234", 1.234)
    assert odds("1.234", 1.234) == approx(odds("9.876", 9.876)) == approx(100)


def test_extra_digits_count_and_round_numbers_do_not():
    assert odds("1.5", 1.5) < odds("1.234", 1.234) < odds("1.2345", 1.2345)


def test_a_match_with_a_wide_range_never_counts_against_it():
    made = homework({"u": [{"x": 1.5}, {"x": 9.0}]}, unstable=["u"])
    assert weigh(made, "x", "1.002").gains[0] > 0


def test_a_wrong_answer_counts_as_at_least_one_step_from_the_key():
    made = homework({"a": {"x": 1.0004}})
    (part,) = parts_of(made.bank.by_id["x"], made.bank, made.key())
    evidence = part.weigh(Clue(wrong=True, number=1.0004, typed_step=0.001, asked_step=0.001))
    assert math.exp(evidence.gains[0]) == approx(odds("1.001", 1.001))


def test_a_repeated_number_has_one_identity_and_a_repeated_option_has_two():
    made = homework({"a": {}})
    assert weigh(made, "x", "7.125").identity == weigh(made, "y", "7.1250").identity
    assert weigh(made, "metal", "brass").identity != weigh(made, "alloy", "brass").identity


@pytest.mark.parametrize(("typed_step", "expected"), [(0.1, 0.001), (0.0001, 0.0001), (1e-9, 0.00002)])
def test_numbers_are_compared_at_the_digits_typed_within_limits(typed_step, expected):
    assert precision(Clue(wrong=True, number=1.0, typed_step=typed_step, asked_step=0.001)) == approx(expected)


def test_precision_can_always_be_divided_by():
    assert precision(Clue(wrong=True, number=0.0)) > 0

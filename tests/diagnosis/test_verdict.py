"""What is said of a sheet, on keys that the tests write."""

import random

import pytest
from support.causes import homework, told

pytestmark = pytest.mark.usefixtures("desk")
A = {"x": 1.234567, "y": 2.765432, "z": 3.456789}
TYPED_A = {name: str(value) for name, value in A.items()}
RIGHT = {"x": "1.000", "y": "2.000", "z": "3.000"}


def test_a_number_that_no_cause_gives_is_left_unexplained():
    assert told(homework({"a": A}), x="1.777") == []


def test_enough_digits_make_a_cause_likely():
    made = homework({"a": {"x": 1.034567}})
    assert told(made, x="1.035") == ["a possible"]
    assert told(made, x="1.034567") == ["a likely"]


def test_a_diagnosis_gives_the_unrounded_values_of_the_questions_that_it_explains():
    (diagnosis,) = homework({"a": A}).mark({"x": "1.235", "y": "2.765", "size": "10"}).diagnoses
    assert (diagnosis.questions, diagnosis.gives) == (("x", "y"), {"x": A["x"], "y": A["y"]})


def test_rivals_that_give_the_same_are_only_possible_and_the_commoner_comes_first():
    assert told(homework({"a": A, "b": A}, common=["b"]), **TYPED_A) == ["b possible", "a possible"]


def test_at_most_three_rivals_are_offered():
    assert len(told(homework(dict.fromkeys("abcde", A)), **TYPED_A)) == 3


def test_many_built_in_rivals_are_not_offered_at_all():
    names = [f"kind.{each}" for each in "abcdefgh"]
    assert told(homework(dict.fromkeys(names, A), built_in=dict.fromkeys(names, 48)), **TYPED_A) == []


def test_the_instructors_mistake_takes_the_place_of_a_built_in_one_that_gives_this_sheet_the_same():
    made = homework({"a": A, "kind.b": A | {"size": 20}}, built_in={"kind.b": 48})
    assert told(made, **TYPED_A) == ["a likely"]


def test_a_mistake_may_be_made_in_some_questions_only():
    (diagnosis,) = homework({"a": A}).mark(TYPED_A | {"z": "3.000"}).diagnoses
    assert (diagnosis.confidence, diagnosis.questions) == ("likely", ("x", "y"))


def test_one_answer_out_of_a_mistakes_many_only_makes_it_possible():
    assert told(homework({"a": A}), **RIGHT | {"y": TYPED_A["y"]}) == ["a possible"]


def test_a_cause_that_misses_another_wrong_answer_may_be_a_cousin_of_the_real_one():
    assert told(homework({"a": A}), **TYPED_A | {"z": "3.999"}) == ["a possible"]


def test_a_wrong_answer_that_the_cause_leaves_alone_is_no_doubt_about_it():
    (diagnosis,) = homework({"a": {"x": A["x"]}}).mark({"x": TYPED_A["x"], "z": "3.999"}).diagnoses
    assert (diagnosis.confidence, diagnosis.questions) == ("likely", ("x",))


def test_two_causes_are_named_each_with_its_own_questions():
    (diagnosis,) = homework({"a": {"x": A["x"]}, "b": {"y": A["y"], "z": A["z"]}}).mark(TYPED_A).diagnoses
    assert diagnosis.confidence == "likely"
    assert [(each.deviation.id, each.questions) for each in diagnosis.blames] == [("a", ("x",)), ("b", ("y", "z"))]


def test_no_third_cause_is_named():
    found = homework({name: {question: A[question]} for name, question in zip("abc", A, strict=True)}).mark(TYPED_A)
    assert found.diagnoses
    assert all(len(each.mistakes) <= 2 for each in found.diagnoses)


def test_two_causes_in_the_same_answer_need_their_run():
    alone = {"a": {"x": 1.5}, "b": {"x": 1.7}}
    assert told(homework(alone), x=TYPED_A["x"]) == []
    assert told(homework(alone | {"a+b": {"x": A["x"], "y": A["y"]}}), x=TYPED_A["x"], y=TYPED_A["y"]) == ["a+b likely"]


def test_an_uncertain_second_cause_follows_the_likely_one():
    made = homework({"a": A, "b": {"size": 20}, "c": {"size": 20}}, common=["b", "c"])
    assert told(made, **TYPED_A, size="20")[0] == "a likely"


def test_a_second_cause_is_not_named_for_coming_a_little_closer():
    made = homework({"a": {"x": 9.1234}, "b": {"x": 1.001}, "a+b": {"x": 9.1230}})
    assert not any(each.startswith("a+b") for each in told(made, x="9.122700"))


def test_digits_that_another_machine_would_change_do_not_count_against_a_cause():
    assert told(homework({"a": A}), x="1.234571", y="2.765425", z="3.456796") == ["a likely"]


def test_coming_close_is_never_enough_to_blame():
    assert told(homework({"a": A}), x="1.234767", y="2.765232", z="3.456989") == ["a possible"]


@pytest.mark.parametrize(
    ("values", "confidence"),
    [
        pytest.param((1.512, 1.512, 1.512), "possible", id="the same number"),
        pytest.param((1.512, 2.512, 3.512), "possible", id="the same distance from the key"),
        pytest.param((1.512, 3.024, 4.536), "possible", id="the same multiple of it"),
        pytest.param((1.512, 0.173, 3.841), "likely", id="three numbers"),
    ],
)
def test_a_repeated_number_counts_once(values, confidence):
    made = homework({"a": dict(zip(A, values, strict=True))}, built_in={"a": 1})
    assert told(made, **dict(zip(A, map(str, values), strict=True))) == [f"a {confidence}"]


@pytest.mark.parametrize(("gives", "typed"), [(0.015, "0.010"), (1e-11, "0.43"), (1.5, "1.505")])
def test_a_cause_is_never_offered_for_a_number_that_it_does_not_give(gives, typed):
    assert told(homework({"a": {"x": gives}}, common=["a"]), x=typed) == []


def test_zero_but_for_noise_is_zero():
    assert told(homework({"a": {"x": 2e-11}}), x="3.5e-10") != []


def test_an_unstable_mistake_is_found_anywhere_in_its_range():
    runs = [A, {"x": 1.24, "y": 2.77, "z": 3.45}]
    typed = {"x": "1.238", "y": "2.762", "z": "3.459"}
    assert told(homework({"u": runs}, unstable=["u"]), **typed) == ["u likely"]
    assert told(homework({"u": runs}, unstable=["u"], built_in={"u": 48}), **typed) == ["u possible"]


def test_one_option_offers_the_instructors_mistake_but_no_built_in_one():
    assert told(homework({"a": {"metal": "brass"}}), metal="brass") == ["a possible"]
    assert told(homework({"a": {"metal": "brass"}}, built_in={"a": 8}), metal="brass") == []


def test_a_partly_right_table_is_diagnosed_from_the_cells_that_are_filled_in():
    assert told(homework({"a": {"cells": [4.5, 6.78912]}}), cells=("", "6.78912")) == ["a likely"]


def test_blank_and_unreadable_answers_are_no_evidence():
    assert told(homework({"a": {"x": 1.23456, "y": 9.0, "z": 9.0}}), x="1.23456", y="", z="no idea") == ["a likely"]


def test_a_right_sheet_gets_no_diagnosis():
    assert told(homework({"a": {"x": 1.0002}}), x="1.0002") == []


def test_random_numbers_are_hardly_ever_blamed_on_anything():
    rng = random.Random(3)
    causes = {f"kind.{n}": {name: right + rng.gauss(0, 0.05) for right, name in enumerate(A, 1)} for n in range(150)}
    made = homework(causes, built_in=dict.fromkeys(causes, 8))
    sheets = [{name: f"{right + rng.gauss(0, 0.05):.3f}" for right, name in enumerate(A, 1)} for _ in range(300)]
    assert sum("likely" in str(told(made, **sheet)) for sheet in sheets) <= 3

"""What is said of a sheet, given its evidence. Here a plain mistake starts at a score of -1.9, and a pair at -4.9."""

import pytest
from support.causes import homework, in_short, right, wrong

from grader.diagnosis.diagnoser import Diagnoser

A, B, C, D, COMMON, U, AB, AU = range(8)


@pytest.fixture
def diagnoser(desk):
    causes = {cause: {} for cause in ("a", "b", "c", "d", "common", "u", "a+b", "a+u")}
    made = homework(causes, common=["common"], unstable=["u"])
    return Diagnoser(made.bank, made.key())


@pytest.fixture
def told(diagnoser):
    return lambda *evidence, slip=False: in_short(diagnoser(evidence, one_slip_explains_all=slip))


def test_an_answer_that_no_cause_gives_is_left_unexplained(told):
    assert told(wrong(against=[A])) == []


def test_a_cause_must_beat_chance_by_far_to_be_likely(told):
    assert told(wrong({A: 9})) == ["a likely"]
    assert told(wrong({A: 5})) == ["a possible"]


def test_a_cause_must_beat_its_rivals_by_far_too(told):
    assert told(wrong({A: 20, B: 14})) == ["a likely"]
    assert told(wrong({A: 20, B: 18})) == ["a possible", "b possible"]


def test_a_near_miss_keeps_a_strong_cause_possible(told):
    assert told(wrong({A: 20}), wrong(near=[A])) == ["a possible"]


def test_a_cause_that_hundreds_of_answers_speak_against_is_not_blamed(told):
    assert told(wrong({A: 3}), *[right(against=[A])] * 2000) == ["a possible"]


def test_a_slip_that_explains_everything_takes_stronger_evidence_to_overrule(told):
    assert told(wrong({A: 9}), slip=True) == ["a possible"]
    assert told(wrong({A: 20}), slip=True) == ["a likely"]


def test_a_diagnosis_names_each_question_that_it_explains_once(diagnoser):
    sheet = [wrong({A: 9}, question="cells"), wrong({A: 9}, question="cells"), wrong(question="y"), wrong({A: 9})]
    assert diagnoser(sheet)[0].questions == ("cells", "x")


def test_the_certain_half_of_a_pair_is_blamed_alone(told):
    assert told(wrong({A: 20, AB: 20}), wrong({AB: 3})) == ["a+b possible", "a likely"]


@pytest.mark.parametrize(("gain_of_c", "gain_of_d"), [(9, 12), (12, 9)])
def test_mistakes_in_different_answers_are_found_together_in_the_banks_order(told, gain_of_c, gain_of_d):
    assert told(wrong({C: gain_of_c}), wrong({D: gain_of_d})) == ["c+d likely"]


@pytest.mark.parametrize(
    "shared_answer",
    [right({C: 1}, against=[D]), right({D: 1}, against=[C]), wrong(near=[C, D])],
    ids=["the lead matches it", "it is against the lead", "it is near both"],
)
def test_mistakes_that_change_the_same_answer_are_not_joined(told, shared_answer):
    assert told(wrong({C: 20}), wrong({D: 9}), shared_answer)[0].startswith("c ")


def test_a_second_mistake_must_explain_a_wrong_answer(told):
    assert told(wrong({C: 20}), wrong(), right({D: 9})) == ["c likely"]


def test_a_pair_that_was_run_is_judged_by_that_run(told):
    assert told(wrong({A: 20}, against=[AB]), wrong({B: 9}, against=[AB])) == ["a likely"]


def test_no_third_mistake_is_added_to_a_pair(told):
    assert told(wrong({AB: 20}), wrong({C: 9})) == ["a+b likely"]


def test_rivals_far_behind_the_best_are_not_offered(told):
    assert told(wrong({A: 20, B: 18, C: 12}), wrong({A: 1, B: 1, C: 1})) == ["a possible", "b possible"]


def test_at_most_three_rivals_are_offered(told):
    assert told(wrong({A: 5, B: 4, C: 3, D: 2})) == ["a possible", "b possible", "c possible"]


def test_a_weak_cause_is_offered_only_with_a_reason(told):
    assert told(wrong({A: 1}), wrong(), wrong()) == []
    assert told(wrong({A: 5}), wrong(), wrong()) == ["a possible"], "it beats chance"
    assert told(wrong({A: 0.5}), wrong({A: 0.5}), wrong()) == ["a possible"], "it explains most"
    assert told(wrong({A: 8}), wrong(against=[A]), wrong()) == ["a possible"], "its match is striking"


def test_one_wrong_answer_puts_common_mistakes_first(told):
    assert told(wrong({A: 5, COMMON: 2})) == ["common possible", "a possible"]
    assert told(wrong({A: 3, COMMON: 1}), wrong({A: 2, COMMON: 1})) == ["a possible", "common possible"]


def test_one_wrong_answer_puts_near_misses_and_pairs_last(told):
    assert told(wrong({A: 3}, near=[COMMON])) == ["a possible", "common possible"]
    assert told(wrong({AB: 8, C: 3})) == ["c possible", "a+b possible"]


def test_a_pair_is_offered_beside_its_own_mistake_only_if_it_fits_several_answers_better(told):
    assert told(wrong({A: 2, AB: 2}), wrong({A: 2, AB: 2})) == ["a possible"]
    assert told(wrong({A: 2, AB: 4}), wrong({A: 2, AB: 4})) == ["a+b possible", "a possible"]
    assert told(wrong({A: 4, AB: 8})) == ["a possible"]


def test_an_unstable_mistake_alone_is_offered_before_its_pair(told):
    assert told(wrong({AU: 4, U: 2, A: 1}), wrong({AU: 4, U: 2})) == ["u possible", "a+u possible"]


def test_it_is_offered_after_the_pair_when_it_fits_far_worse(told):
    sheet = [wrong({AU: 20, U: 2}), wrong(near=[AU])]
    assert told(*sheet) == ["a+u possible", "u possible"]


def test_it_is_not_offered_when_it_explains_nothing(told):
    assert told(wrong({AU: 4}), wrong({AU: 4})) == ["a+u possible"]


def test_a_pair_stands_alone_when_its_unstable_mistake_failed_to_run_by_itself(desk):
    made = homework({"a+u": {}}, unstable=["u"])
    assert in_short(Diagnoser(made.bank, made.key())([wrong({0: 6})])) == ["a+u possible"]


def test_a_mistake_that_is_in_some_pairs_is_still_joined_with_others(told):
    assert told(wrong({A: 20}), wrong({C: 9})) == ["a+c likely"]


def test_a_mistake_is_not_blamed_for_being_in_many_pairs_when_another_fits_best(desk):
    pairs = [f"b+m{n}" for n in range(150)]
    made = homework({cause: {} for cause in ["a+c", "b", *pairs]})
    gains = {0: 30.1, 1: 24.0} | dict.fromkeys(range(2, 152), 30.0)
    diagnoses = Diagnoser(made.bank, made.key())([wrong(gains)])
    assert {each.confidence for each in diagnoses} == {"possible"}

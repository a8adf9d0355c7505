import random

import pytest
from pytest import approx
from support.causes import homework, right, wrong

from grader.diagnosis.scoring import Penalty, Scorer

A, B, COMMON, UNSTABLE, PAIR = range(5)
MATCH = dict.fromkeys(range(5), 5.0)


def scorer_of(causes, **flags):
    made = homework({cause: {} for cause in causes}, **flags)
    return Scorer(made.bank, made.key())


@pytest.fixture
def scorer(desk):
    return scorer_of(["a", "b", "common", "unstable", "a+b"], common=["common"], unstable=["unstable"])


def effect(scorer, *answers, cause=A):
    """What these answers add to the score of a sheet with one match."""
    return scorer.explain([wrong(MATCH), *answers], cause).score - scorer.explain([wrong(MATCH)], cause).score


def test_a_common_mistake_starts_ahead_and_a_pair_behind(scorer):
    common, plain, pair = (scorer.explain([], cause).score for cause in (COMMON, A, PAIR))
    assert 0 > common > plain > pair


def test_a_long_list_dilutes_each_mistake_but_a_short_one_does_not_favour_any(desk):
    def start(count, **flags):
        return scorer_of([f"m{n}" for n in range(count)], **flags).explain([], 0).score

    assert start(1) == start(10) > start(40)
    assert start(40, harmless=["h"]) == start(40)


def test_a_match_adds_more_than_a_near_miss(scorer):
    assert effect(scorer, wrong(MATCH)) > effect(scorer, wrong(near=[A])) > 0


def test_a_clash_costs_most_then_a_spared_answer_then_an_untouched_one(scorer):
    clash, spared, untouched = (effect(scorer, each) for each in (wrong(against=[A]), right(against=[A]), wrong()))
    assert clash < spared < untouched < 0


@pytest.mark.parametrize("answer", [lambda: wrong(against=[A]), lambda: right(against=[A]), wrong])
def test_a_second_fault_of_one_kind_costs_less_than_the_first(scorer, answer):
    one, two = effect(scorer, answer()), effect(scorer, answer(), answer())
    assert 2 * one < two < one


def test_a_penalty_counts_the_first_answer_and_each_further_one():
    assert [Penalty(first=5, each_further=1).of(count) for count in range(4)] == [0, 5, 6, 7]


def test_faults_of_different_kinds_add_up(scorer):
    spared, untouched = right(against=[A]), wrong()
    assert effect(scorer, spared, untouched) == approx(effect(scorer, spared) + effect(scorer, untouched))


def test_a_clash_costs_an_unstable_mistake_less(scorer):
    clash = wrong(against=[A, UNSTABLE])
    assert effect(scorer, clash) < effect(scorer, clash, cause=UNSTABLE) < 0


def test_a_repeated_number_counts_once_at_its_best(scorer):
    precise, rounded = wrong({A: 6.0}, identity=1.5), wrong({A: 2.0}, identity=1.5)
    assert effect(scorer, precise, rounded) == effect(scorer, rounded, precise) == approx(6.0)
    clash = wrong(against=[A], identity=1.5)
    assert effect(scorer, clash, clash) == effect(scorer, clash)


def test_right_answers_help_a_little_up_to_a_limit(scorer):
    assert 0 < effect(scorer, right()) < effect(scorer, *[right()] * 30) == effect(scorer, *[right()] * 60)


@pytest.mark.parametrize("fault", [wrong(against=[A]), right(against=[A]), wrong()])
def test_right_answers_do_not_help_a_cause_that_anything_speaks_against(scorer, fault):
    assert effect(scorer, fault, right()) == effect(scorer, fault)


def test_only_wrong_answers_that_match_or_are_near_are_explained(scorer):
    sheet = [right(MATCH), wrong(MATCH), wrong(against=[A]), wrong(near=[A]), wrong()]
    assert scorer.explain(sheet, A).explains == (1, 3)


@pytest.mark.parametrize("miss", ["near", "against"])
@pytest.mark.parametrize(("cause", "needed"), [(A, 8), (UNSTABLE, 3)])
def test_a_miss_must_be_outweighed_by_matches(scorer, miss, cause, needed):
    sheet = [wrong(**{miss: [cause]}), *(wrong(MATCH) for _ in range(needed))]
    assert scorer.explain(sheet, cause).firm
    assert not scorer.explain(sheet[:-1], cause).firm


def test_two_causes_side_by_side_score_as_if_they_had_been_run_together(scorer):
    sheet = []
    for cause in (A, B):
        sheet += [wrong({cause: 4.0, PAIR: 4.0}), wrong(near=[cause, PAIR]), wrong(against=[cause, PAIR])]
    assert scorer.explain(sheet, A, beside=B) == scorer.explain(sheet, PAIR)


def test_the_shortcut_loses_no_cause_that_scoring_them_all_would_find(scorer):
    rng = random.Random(0)

    def answer():
        kinds = {cause: rng.choice(["gain", "near", "against", "", ""]) for cause in range(5)}
        gains = {cause: rng.uniform(0.2, 6) for cause in kinds if kinds[cause] == "gain"}
        near, against = ([cause for cause in kinds if kinds[cause] == kind] for kind in ("near", "against"))
        return wrong(gains, near=near, against=against) if rng.random() < 0.7 else right(gains, against=against)

    for _ in range(600):
        sheet = [answer() for _ in range(rng.randint(1, 4))] + [right()] * rng.choice([0, 20])
        explanations = [scorer.explain(sheet, cause) for cause in range(5)]
        everything = sorted((each for each in explanations if each.explains), reverse=True)
        found = scorer.contenders(sheet, margin=2)
        close = [each for each in everything if each.score >= everything[0].score - 2]
        assert found[: len(close)] == close
        assert set(found) <= set(everything)


def test_a_cause_that_cannot_come_close_is_not_scored(scorer):
    sheet = [wrong({A: 20.0, B: 20.0, COMMON: 1.0}), wrong({A: 1.0}, against=[B])]
    assert [each.mistakes for each in scorer.contenders(sheet, margin=7)] == [("a",)]


def test_a_poor_score_on_the_way_does_not_lower_the_bar(scorer):
    sheet = [wrong({A: 21.0, B: 20.0, COMMON: 1.0}), *[right(against=[B])] * 40]
    assert [each.mistakes for each in scorer.contenders(sheet, margin=7)] == [("a",), ("b",)]

"""Diagnosis on other subjects than the main homework."""

import pytest

from grader import Assignment


def diagnoses(**answers):
    return [(*each.mistakes, each.confidence) for each in Assignment("bank.yaml").mark(answers).diagnoses]


@pytest.mark.parametrize("guess", ["0.5", "0.500", "1/2"])
def test_the_obvious_guess_is_not_blamed_on_a_mistake(desk, guess):
    desk.write("dice.py", "rolls = 3\nany_six = 1 - (5 / 6) ** rolls")
    right = "".join(f"- {{id: q{n}, type: number, prompt: P, value: rolls + {n}}}\n" for n in range(4))
    desk.write(
        "bank.yaml",
        "reference: dice.py\nmistakes: [{id: added, replace: 1 - (5 / 6) ** rolls, with: rolls / 6, common: true}]\n"
        f"questions:\n- {{id: p, type: number, prompt: P, value: any_six, decimals: 3}}\n{right}",
    )
    assert diagnoses(p=guess, q0="3", q1="4") == [("added", "possible")]


def test_many_matching_digits_are_offered_though_another_answer_clashes(springs):
    assert diagnoses(mean="14.66666667", spread="9") == [("header", "possible")]


def test_extra_digits_make_one_number_enough(springs):
    assert diagnoses(spread="4.87") == [("sample", "possible")]
    assert diagnoses(spread="4.871259") == [("sample", "likely")]


def test_a_right_sheet_gets_no_diagnosis_whatever_its_digits_suggest(springs):
    springs.edit("bank.yaml", "with: stdev", "with: 'pstdev(values) + 0.0002 + 0 * statistics.pstdev'")
    assert diagnoses(mean="12.875", spread="4.218834") == []

"""A slip is judged on the same scale as a cause."""

import pytest

from grader import Assignment

REFERENCE = "share = 0.0353962\naccuracy = 205 / 293\nlater = 0.5206531\nspread = 0.0069894"
QUESTIONS = {"share": 2, "accuracy": 3, "later": 3, "spread": 3}


@pytest.fixture
def mark(desk):
    desk.write("work.py", REFERENCE)
    questions = [f"{{id: {n}, type: number, prompt: P, value: {n}, decimals: {d}}}" for n, d in QUESTIONS.items()]
    desk.write(
        "bank.yaml",
        f"""
        reference: work.py
        library: false
        mistakes:
          - {{id: one_seed, common: true, edits: [{{replace: "0.5206531", with: "0.5173"}}]}}
          - {{id: both, edits: [{{replace: "353962", with: "71234"}}, {{replace: "069894", with: "123456"}}]}}
          - {{id: negated, replace: "205 / 293", with: "-205 / 293"}}
        questions: [{", ".join(questions)}]
        """,
    )
    return lambda **answers: Assignment("bank.yaml").mark(answers)


def test_a_slip_that_chance_would_not_give_is_stated(mark):
    assert mark(later="52.07").marks["later"].slip.startswith("This is 100 times the right value.")


def test_one_that_chance_gives_now_and_then_is_hedged(mark):
    assert mark(share="0.04", later="0.271", spread="0.007").marks["later"].slip.startswith("This may be the square")


def test_a_neighbour_of_the_right_value_is_not_called_cut_short(mark):
    assert mark(share="0.03").marks["share"].slip == ""


def test_a_root_among_other_wrong_numbers_is_put_down_to_chance(mark):
    assert mark(share="0.09", accuracy="0.836", later="0.6").marks["accuracy"].slip == ""


def test_too_few_digits_are_said_to_be_that_and_blamed_on_nothing(mark):
    result = mark(later="0.52", spread="0.007")
    assert result.marks["later"].slip.startswith("This is the right value with too few digits")
    assert result.diagnoses == ()


def test_answers_with_too_few_digits_erase_no_diagnosis(mark):
    result = mark(share="0.071234", accuracy="0.7", later="0.52", spread="0.0123456")
    assert [(each.mistakes, each.confidence) for each in result.diagnoses] == [(("both",), "likely")]
    assert result.marks["later"].slip.startswith("This may be")


def test_a_cause_that_gives_the_slip_speaks_in_its_place(mark):
    result = mark(accuracy="-0.699659")
    assert (result.diagnoses[0].mistakes, result.marks["accuracy"].slip) == (("negated",), "")

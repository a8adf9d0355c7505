"""The contract that every question type keeps, and then what is particular to each."""

import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.paths import ROOT

from grader import Assignment
from grader.questions import TYPES

BANK = """
questions:
  - id: choice
    type: choice
    prompt: P
    letters: true
    options:
      - {text: Recall, correct: true}
      - {text: F1, credit: 0.5, feedback: Close.}
      - {text: Sensitivity, correct: true}
      - Epochs
  - {id: multiple, type: multiple, prompt: P, options: ["Red, dark", Red, Blue, Green], answer: ["Red, dark", Blue]}
  - {id: number, type: number, prompt: P, answer: 0.73182, decimals: 3}
  - {id: open, type: open, prompt: P, rubric: [Names the leak]}
  - {id: table, type: table, prompt: P, rows: [no, yes], columns: [a, b], answer: [[1253, 202], [12, 33]]}
  - {id: text, type: text, prompt: P, answer: [Cross-validation, k fold]}
  - {id: pair, type: table, prompt: P, columns: [mean, std], answer: [0.617, 0.019], decimals: 3}
  - {id: c, type: choice, prompt: P, options: [0.000001, 0.001, 1], answer: 0.001}
  - {id: near, type: choice, prompt: P, options: [10, 20], answer: 20, closest: true}
  - {id: coded, type: choice, prompt: P, options: [{text: The score, value: lead_score}, Income], answer: lead_score}
  - {id: star, type: text, prompt: P, answer: A*}
  - {id: digits, type: multiple, prompt: P, options: [3, 2, 1, 0], answer: [1, 0]}
  - {id: each, type: multiple, prompt: P, options: [1, 2, 3, 4], answer: [1, 2, 3], scheme: per_option}
  - {id: all, type: multiple, prompt: P, options: [1, 2, 3, 4], answer: [1, 2, 3], scheme: all_or_nothing}
"""
RIGHT = {
    "choice": "Recall",
    "multiple": ("Blue", "Red, dark"),
    "number": "0.732",
    "open": "In my own words",
    "table": (("1253", "202"), ("12", "33")),
    "text": "k fold",
}
texts = st.text(max_size=30) | st.text("0123456789.,-e/%^ []();±=*x\n", max_size=20)
answers = texts | st.lists(texts, max_size=5).map(tuple) | st.lists(st.lists(texts, max_size=3).map(tuple)).map(tuple)


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    path = tmp_path_factory.mktemp("types") / "bank.yaml"
    path.write_text(BANK)
    return Assignment(path)


def mark(quiz, name, answer):
    return quiz.mark({name: answer}).marks[name]


@pytest.mark.parametrize("kind", TYPES)
class TestContract:
    def test_it_has_a_template(self, kind):
        assert (ROOT / "templates" / "quiz" / "questions" / f"{kind}.html").is_file()

    def test_the_right_answer_earns_the_points_or_waits_for_staff(self, quiz, kind):
        result = mark(quiz, kind, RIGHT[kind])
        assert (result.status, result.points) == (("needs_review", 0) if kind == "open" else ("correct", 1))
        assert result.text == RIGHT[kind]

    @pytest.mark.parametrize("nothing", ["", " \u200b\n", (), ("", " "), (("",), ("", ""))])
    def test_nothing_is_blank(self, quiz, kind, nothing):
        assert mark(quiz, kind, nothing).status == "blank"

    def test_what_is_shown_as_read_reads_the_same_again(self, quiz, kind):
        first = mark(quiz, kind, RIGHT[kind])
        again = mark(quiz, kind, first.read_as)
        assert (again.read_as, again.status) == (first.read_as, first.status)

    def test_its_description_is_data_and_depends_on_no_answer(self, quiz, kind):
        question = quiz.bank.by_id[kind]
        assert not any(
            secret in json.dumps(question.describe()) for secret in ("0.73", "1253", "fold", "leak", "Close")
        )
        assert json.dumps(question.reveal(quiz.marker(quiz.key()).solutions[kind])) != "{}"

    @given(answer=answers)
    def test_any_answer_gets_a_status(self, quiz, kind, answer):
        result = mark(quiz, kind, answer)
        assert 0 <= result.points <= 1
        assert (result.status == "unreadable") == bool(result.problem)
        assert (result.status == "correct") == (result.points == 1)


@pytest.mark.parametrize(
    ("name", "answer", "expected"),
    [
        ("choice", " RECALL. ", 1),
        ("choice", "sensitivity", 1),
        ("choice", "(a)", 1),
        ("choice", "B. F1", Fraction(1, 2)),
        ("choice", "B. Recall", "unreadable"),
        ("choice", "E", "unreadable"),
        ("choice", "1", 0),
        ("c", "C=1e-03", 1),
        ("c", "0.0012", 1),
        ("c", "0,001", 1),
        ("c", "2", 0),
        ("c", "0.002", 0),
        ("c", "B", "unreadable"),
        ("c", "0.0 01", "unreadable"),
        ("near", "16", 1),
        ("coded", "`lead_score`", 1),
        ("coded", "the score", 1),
        ("multiple", "Red, dark, Blue", 1),
        ("multiple", "Blue;Red, dark;", 1),
        ("multiple", r"Red\, dark,Blue", 1),
        ("multiple", "Blue", Fraction(1, 2)),
        ("multiple", "Red, Blue", 0),
        ("multiple", "Red, dark; Red; Blue; Green", 0),
        ("multiple", "Blue; Pink", "unreadable"),
        ("star", "a *", 1),
        ("star", "A", 0),
        ("digits", "1,0", 1),
        ("text", "**k fold**", 1),
        ("each", "1,2,3", 1),
        ("each", "[1, 2, 3, 4]", Fraction(3, 4)),
        ("all", "1, 2 and 3", 1),
        ("all", "1,2", 0),
        ("table", "[[1253 202] [12 33]]", 1),
        ("table", "array([[1253,  202],\n       [  12,   33]])", 1),
        ("table", "1253,202,12,33", 1),
        ("table", "1253\t202\n12\t33", 1),
        ("table", ("1253 202", "12 33"), 1),
        ("table", "[[1253 12] [202 33]]", Fraction(1, 2)),
        ("table", (("1253", ""), ("", "")), Fraction(1, 4)),
        ("table", "1253 202 12", "unreadable"),
        ("table", (("1,253", "202"), ("12", "33")), "unreadable"),
        ("pair", "0.617 ± 0.019", 1),
        ("pair", "0,617 +- 0,019", 1),
        ("pair", "(np.float64(0.617), np.float64(0.019))", 1),
        ("text", "  CROSS-VALIDATION. ", 1),
        ("text", "kfold", 1),
        ("text", "bootstrap", 0),
    ],
)
def test_credit(quiz, name, answer, expected):
    result = mark(quiz, name, answer)
    assert (result.status if result.status == "unreadable" else result.points) == expected


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("73.2", "100 times"),
        ("0.00732", "hundredth"),
        ("731.8", "1,000 times"),
        ("0.268", "one minus"),
        ("-0.732", "opposite sign"),
        ("0.73", "too few digits"),
        ("0.536", "variance"),
    ],
)
def test_slips_are_named_and_earn_nothing(quiz, typed, words):
    result = mark(quiz, "number", typed)
    assert words in result.slip
    assert result.points == 0


@pytest.mark.parametrize("typed", ["0.612", "0.731"])
def test_an_ordinary_wrong_number_has_no_slip(quiz, typed):
    assert mark(quiz, "number", typed).slip == ""

"""A quiz in a notebook."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from support.quizzes import RIGHT, check, six_types, varied

from grader import GraderError, Quiz

CENSUS = np.array([[91253, 80202], [70012, 60033]])


@pytest.fixture
def quiz(tmp_path):
    return Quiz(six_types(tmp_path, practice=True))


@pytest.mark.parametrize(
    ("name", "answer", "status"),
    [
        *((name, answer, "correct") for name, answer in RIGHT.items()),
        ("bird", "C", "partial"),
        ("insects", {"bee", "ant, red"}, "correct"),
        ("insects", pd.Series({"bee": True, "ant, red": True, "spider": False}), "correct"),
        ("mass", np.float32(0.732), "correct"),
        ("mass", np.array([0.732]), "correct"),
        ("mass", 0.7, "wrong"),
        ("mass", float("nan"), "unreadable"),
        ("mass", None, "blank"),
        ("census", CENSUS, "correct"),
        ("census", CENSUS.T, "partial"),
        ("census", pd.DataFrame(CENSUS, ["spring", "autumn"], ["birds", "bees"]).iloc[::-1], "correct"),
        ("census", pd.Series([1, 2, 3]), "unreadable"),
        ("why", "For flowers.", "needs_review"),
    ],
)
def test_check_takes_text_and_values(quiz, name, answer, status):
    verdict = quiz.check(name, answer)
    assert (verdict.status, bool(verdict)) == (status, status == "correct")


def test_the_answer_shows_only_on_request_and_typed_text_stays_text(quiz):
    verdict = quiz.check("home", "<img src=x>")
    assert repr(verdict) == "✗ Wrong: <img src=x>"
    shown, on_request = verdict._repr_html_().split("<details>")
    assert "&lt;img src=x&gt;" in shown
    assert "Bee hive" not in shown and "Bee hive" in on_request


def test_a_wrong_answer_names_its_cause(tmp_path):
    assert "Stopped one short. `range` leaves 10 out." in repr(Quiz(varied(tmp_path, practice=True)).check("total", 45))


def test_bad_calls_get_a_message(quiz):
    with pytest.raises(GraderError, match="Did you mean 'mass'"):
        quiz.check("mas", 1)
    with pytest.raises(GraderError, match="cannot be an answer"):
        quiz.check("mass", print)


def test_a_graded_bank_shows_but_does_not_check(tmp_path):
    graded = Quiz(six_types(tmp_path, practice=False))
    assert "Which is a bird?" in graded._repr_html_()
    assert "Wrens have beaks" not in graded._repr_html_()
    with pytest.raises(GraderError, match="is graded"):
        graded.check("mass", 0.732)


def test_the_display_marks_and_fits(page, quiz):
    page.set_content(quiz._repr_html_())
    expect(check(page.frame_locator("iframe"), "mass", "0.732")).to_contain_text("Correct")
    assert page.locator("iframe").bounding_box()["height"] > 900

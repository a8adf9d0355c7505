"""What students and staff are told of causes that nobody listed."""

import re

import pytest
from bs4 import BeautifulSoup

from grader import Assignment

REFERENCE = """
import math

g = 9.81
mass = 3.7
height = 12.3
weight = mass * g
energy = weight * height
speed = math.sqrt(2 * energy / mass)
drop = height / speed
"""
PROMPTS = {
    "drop": "How long is the fall?",
    "weight": "What is its **weight**?",
    "energy": "Its energy?",
    "speed": "Its speed?",
}
RIGHT = {"weight": "36.297", "energy": "446.453", "speed": "15.535", "drop": "0.792"}
ROUGH_G = {"weight": "36.26", "energy": "445.998", "speed": "15.526751", "drop": "0.792181"}


@pytest.fixture
def fall(desk):
    desk.write("fall.py", REFERENCE)
    questions = "".join(
        f"- {{id: {n}, type: number, prompt: '{p}', value: {n}, decimals: 3}}\n" for n, p in PROMPTS.items()
    )
    desk.write("bank.yaml", f"reference: fall.py\nquestions:\n{questions}")
    return desk


def reports(answers, level="full"):
    """The words of the page above the list of answers, and the text."""
    homework = Assignment("bank.yaml")
    result = homework.mark(answers)
    page = (
        BeautifulSoup(homework.report(result, level), "html.parser").main.get_text(" ").partition("Your answers\n")[0]
    )
    return [" ".join(each.split()) for each in (page, homework.report(result, level, text=True))]


def test_questions_are_named_by_their_numbers_and_prompts(fall):
    for report in reports(RIGHT | {"speed": "241.326", "drop": "0.0509684"}):
        assert "A power or a root is wrong" in report
        assert re.search("In questions 1 ?, 4", report)
        assert "1. How long is the fall?" in report
        assert "without" in report.partition("What we tried:")[2]


def test_a_defensible_way_is_not_called_a_mistake(fall):
    for report in reports(ROUGH_G):
        assert "You likely took another way" in report
        assert "reasonable" in report
        assert not re.search("mistake|likely cause", report)


def test_staff_see_what_accepting_it_would_change(fall):
    rows = [["student", *RIGHT], ["a", *ROUGH_G.values()], ["b", *ROUGH_G.values()], ["c", *RIGHT.values()]]
    fall.write("class.csv", "\n".join(map(",".join, rows)))
    before = fall.grade("class.csv")
    page = fall.read("out/index.html")
    assert "2 would gain, 6 points in all" in page
    assert "What to teach again" not in page
    fall.write("bank.decisions.yaml", re.search(r"<code>(mistakes: .*?)</code>", page)[1])
    after = fall.grade("class.csv")
    assert sum(after[each]["score"] - before[each]["score"] for each in before) == 6


def test_with_no_cause_the_first_value_that_differs_is_named_in_the_order_of_the_work(fall):
    for report in reports(RIGHT | {"speed": "17.913", "drop": "0.687"}):
        first, _, before = re.split("(right in|right before it)", report)
        assert "4. Its speed?" in first
        assert "How long" not in first
        assert "2. What is its weight? 3. Its energy?" in before


def test_before_release_a_cause_shows_nothing_of_the_solution(fall):
    for report in reports(ROUGH_G, "marks"):
        assert "A rougher value of a constant" in report
        assert not re.search(r"What we tried|9\.8|36\.297", report)


def test_before_release_a_hint_that_would_give_the_answer_is_withheld(fall):
    squared = {"speed": "241.326"}
    assert all("root" in report for report in reports(squared))
    assert not any("root" in report for report in reports(squared, "marks"))


def test_before_release_a_built_in_text_that_holds_an_answer_is_withheld(fall):
    fall.append("bank.yaml", "- {id: word, type: text, prompt: What is g?, answer: constant}\n")
    assert not any("constant" in report for report in reports(ROUGH_G, "marks"))


def test_a_practice_page_and_moodle_carry_built_in_causes(fall):
    fall.append("bank.yaml", "practice: true\n")
    fall.run("render", "bank.yaml", "--out", "site")
    fall.run("export", "bank.yaml", "--to", "moodle", "--out", "quiz.xml")
    assert 0 < fall.read("site/index.html").count('data-mistake="') <= 12
    assert all("A power or a root is wrong" in fall.read(each) for each in ("site/index.html", "quiz.xml"))

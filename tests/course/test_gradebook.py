"""course.yaml, and the totals that it gives."""

import pytest
from support.browser import axe
from support.server import by_student

from grader import Course, GraderError, Quiz, load_bank

CLOSED, OPEN = "due: 2020-01-01 00:00", "due: 2999-01-01 00:00"
COURSE = """
title: Sample course
time_zone: Europe/Paris
roster: roster.csv
groups:
  homework: {weight: 70, banks: [hw1, hw2, hw3], drop_lowest: 1}
  quizzes: {weight: 30, banks: [quiz]}
"""


def bank(desk, name, points, policy=CLOSED, **answers):
    desk.write(
        f"questions/{name}.yaml",
        f"{policy}\nquestions: [{{id: x, type: number, prompt: X, answer: 2, points: {points}}}]",
    )
    for student, answer in answers.items():
        desk.write(f"submissions/{name}/{student}.yaml", f"student: {student}\nanswers: {{x: {answer}}}")


def book(desk, *options, status=0):
    desk.output = desk.run("gradebook", "--out", "book", *options, status=status).output
    return by_student(desk.read("book/course.csv"))


@pytest.fixture
def term(desk):
    desk.write("course.yaml", COURSE)
    desk.write("roster.csv", "student,name,email\nada,Sample Ada,ada@example.edu\nbo,<b>Sample</b> Bo,bo@example.edu")
    bank(desk, "hw1", 200, ada=2, bo=2)
    bank(desk, "hw2", 5, ada=0, bo=2)
    bank(desk, "hw3", 20, ada=0)
    bank(desk, "quiz", 1, OPEN, bo=0)
    return desk


def test_the_lowest_is_dropped_by_percentage_and_each_bank_weighs_the_same(term):
    rows = book(term)
    assert list(rows["ada"].values())[:7] == ["ada", "200", "0", "0", "", "50", "final"]
    assert list(rows["bo"].values())[:7] == ["bo", "200", "5", "0", "0", "70", "final"]
    assert term.read("book/moodle.csv").splitlines() == [
        "Email address,ID number,hw1,hw2,hw3,quiz",
        "ada@example.edu,ada,200,0,0,",
        "bo@example.edu,bo,200,5,,0",
    ]
    book(term, "--zeros")
    assert term.read("book/moodle.csv").splitlines()[2] == "bo@example.edu,bo,200,5,0,0"
    assert term.read("book/canvas.csv").splitlines()[1] == "    Points Possible,,,,,200,5,20,1"


@pytest.mark.parametrize(
    ("quiz_policy", "decisions", "total"),
    [
        (CLOSED, {}, "35"),
        (CLOSED, {"quiz": "extensions: {ada@example.edu: 2999-01-01 00:00}"}, "50"),
        (CLOSED, {"quiz": "excused: [ada@example.edu]"}, "50"),
        (CLOSED + "\nlate: {per_day: 0}", {}, "50"),
        ("", {}, "50"),
        ("", {"quiz": "missing: 0"}, "35"),
        ("", {"quiz": "released: 2020-01-01 00:00"}, "35"),
        (OPEN, {"hw2": "excused: [ada]"}, "100"),
        (OPEN, {"hw1": "excused: [ada]", "hw2": "excused: [ada]"}, "0"),
        (OPEN, dict.fromkeys(("hw1", "hw2", "hw3"), "excused: [ada]"), ""),
    ],
)
def test_missing_and_excused_work(term, quiz_policy, decisions, total):
    bank(term, "quiz", 1, quiz_policy)
    for name, text in decisions.items():
        term.write(f"questions/{name}.decisions.yaml", text)
    assert book(term)["ada"]["total"] == total


def test_a_held_grade_makes_the_total_provisional_and_keeps_it_from_the_lms(term):
    bank(term, "hw2", 5, ada="two")
    assert [row["status"] for row in book(term).values()] == ["provisional", "final"]
    assert "ada" not in term.read("book/canvas.csv") + term.read("book/moodle.csv")


@pytest.mark.parametrize(("sheet", "status"), [("student: b0\nanswers: {x: 2}", 0), ("student: [", 1)])
def test_no_zero_is_final_while_work_has_no_owner(term, sheet, status):
    term.write("submissions/hw3/whose.yaml", sheet)
    rows = book(term, status=status)
    assert (rows["ada"]["status"], rows["bo"]["status"]) == ("final", "provisional")


def test_a_closed_bank_whose_work_was_not_found_gives_nobody_a_final_zero(term):
    (term.path / "submissions/hw3").rename(term.path / "submissions/hw3.old")
    assert {row["status"] for row in book(term, "--zeros").values()} == {"provisional"}
    assert "submissions/hw3.old was not graded" in term.output
    assert term.read("book/moodle.csv").splitlines()[:2] == [
        "Email address,ID number,hw1,hw2,quiz",
        "ada@example.edu,ada,200,0,",
    ]


def test_a_bank_that_does_not_count_holds_nobody_back(term):
    bank(term, "warm-up", 1, "practice: true", ada="dunno", bo=2)
    assert book(term)["ada"]["status"] == "final"
    assert ("ada" in term.read("book/canvas.csv"), "warm-up" in term.read("book/canvas.csv")) == (True, False)


def test_what_grade_would_point_out_is_pointed_out(term):
    term.append("roster.csv", "\ncy,,")
    bank(term, "hw2", 5, ada=7, bo=7, cy=7)
    term.write("questions/hw3.decisions.yaml", "excused: [bbo]")
    book(term)
    for words in ("hw2: 3 of 3 answered 7", "bbo"):
        assert (words in term.output, words in term.read("book/index.html")) == (True, True)


def test_someone_who_left_a_course_with_no_server_is_dropped_by_excusing_them(term):
    bank(term, "hw3", 20, cy=2)
    term.write("questions/hw3.decisions.yaml", "excused: [cy]")
    assert {student: row["status"] for student, row in book(term).items()} == {"ada": "final", "bo": "final"}


def test_without_course_yaml_every_graded_bank_weighs_the_same(desk):
    bank(desk, "total", 10, "due: 2020-01-01T00:00:00Z", ada=2, bo=2)
    bank(desk, "two", 1, "due: 2020-01-01T00:00:00Z", ada=2)
    bank(desk, "warm-up", 1, "practice: true", ada=0)
    desk.write("submissions/tow/cy.yaml", "student: cy\nanswers: {x: 2}")
    assert [(row["total (bank)"], row["total"]) for row in book(desk).values()] == [("10", "100"), ("10", "50")]
    assert "submissions/tow was not graded" in desk.output
    assert [each.percent for each in Course().gradebook().totals] == [100, 50]


def test_a_bank_takes_the_defaults_that_it_does_not_set(term):
    term.append("course.yaml", "defaults: {attempts: 3, keep: best, late: {per_day: 0.1}}")
    bank(term, "hw2", 5, "attempts: null\nkeep: last")
    one, two = load_bank("questions/hw1.yaml"), load_bank("questions/hw2.yaml")
    assert (one.attempts, one.keep, float(one.late.per_day), one.due.isoformat()[-6:]) == (3, "best", 0.1, "+01:00")
    assert (two.attempts, two.keep, two.late) == (None, "last", None)


def test_grade_uses_the_roster_of_the_course(term):
    term.grade("submissions/hw3", bank="questions/hw3.yaml")
    assert by_student(term.read("out/grades.csv"))["bo"]["status"] == "missing"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("Europe/Paris", "Europe/Pariss", "course.yaml:2: There is no time zone 'Europe/Pariss'. Did you mean"),
        ("[quiz]", "[quizz]", "Did you mean 'quiz'"),
        ("[quiz]", "[hw1]", "listed twice"),
        ("weight: 30", "weight: -1", "course.yaml:6: 'weight' must be"),
        ("roster.csv", '"a\\0b"', "course.yaml:3:"),
        ("roster:", "rooster:", "Did you mean 'roster'"),
        ("roster.csv", "class.csv", "Cannot read the roster"),
    ],
)
def test_a_fault_in_course_yaml_is_named(term, old, new, words):
    term.edit("course.yaml", old, new)
    assert words in term.run("gradebook", status=1).stderr
    assert not (term.path / "out").exists()


def test_no_page_is_made_of_a_bank_before_it_opens(term):
    bank(term, "quiz", 1, "opens: 2998-01-01 09:00\n" + OPEN)
    assert "1 January 2998 at 09:00 CET" in term.run("render", "questions/quiz.yaml", "--out", "site", status=1).stderr
    with pytest.raises(GraderError, match="opens on"):
        Quiz("questions/quiz.yaml")
    term.write("mkdocs.yml", "site_name: Sample\nplugins: [grader]")
    term.write("docs/index.md", '<grader-quiz bank="questions/quiz.yaml"></grader-quiz>')
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    build(load_config("mkdocs.yml"))
    assert "This quiz opens on" in term.read("site/index.html")
    assert not (term.path / "site/quizzes").exists()


def test_the_page(term, new_page):
    bank(term, "hw2", 5, ada="two")
    book(term)
    page = new_page(viewport={"width": 380, "height": 760})
    page.goto((term.path / "book/index.html").as_uri())
    axe(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.get_by_label("Search").fill("bo@")
    assert page.locator("#students tbody tr").all_inner_texts()[0].split()[:4] == ["bo", "<b>Sample</b>", "Bo", "70.0%"]

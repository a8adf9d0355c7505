"""Late days, local times, and when reports may show the answers."""

from datetime import UTC, datetime, timedelta

import pytest

BANK = "questions/hw.yaml"
QUESTION = "\nquestions: [{id: x, type: number, prompt: P, answer: 73142, points: 10}]"


def grade(desk, policy, *rows, course="", status=0):
    desk.write("course.yaml", course)
    desk.write(BANK, policy + QUESTION)
    return desk.grade(desk.write("class.csv", "student,submitted,x\n" + "\n".join(rows)), bank=BANK, status=status)


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


@pytest.mark.parametrize(
    ("due", "sent", "score"),
    [
        ("2026-10-31 18:00", "2026-11-01 17:30", 9),
        ("2026-10-31 18:00", "2026-11-01T22:30:00Z", 9),
        ("2026-10-31T18:00:00-04:00", "2026/11/01 5:30:00 PM EST", 9),
        ("2026-10-31 18:00", "2026-11-01 18:01", 8),
        ("2026-10-31 18:00", "2026-10-31T22:00:00Z", 10),
        ("2027-03-13 18:00", "2027-03-14 18:30", 8),
        ("2027-03-13 18:00", "2027-03-14 18:00", 9),
    ],
)
def test_late_days_follow_the_calendar_of_the_course(desk, due, sent, score):
    policy = f"due: {due}\nlate: {{per_day: 0.1}}"
    assert grade(desk, policy, f"a,{sent},73142", course="time_zone: America/New_York")["a"]["score"] == score


@pytest.mark.parametrize(
    ("offset", "course", "sent", "score"),
    [
        ("+08:00", "", "9:00 PM CST", 10),
        ("+08:00", "", "10:01 PM CST", 5),
        ("+08:00", "", "9:00 PM PST", 10),
        ("+06:00", "", "9:00 PM BST", 10),
        ("", "time_zone: Asia/Taipei", "9:00 PM CST", 10),
        ("-06:00", "", "9:30 PM CST", 10),
        ("-05:00", "", "9:30 PM CST", 5),
        ("+01:00", "", "3:30 PM CST", 5),
    ],
)
def test_an_abbreviation_means_the_zone_of_the_course_where_it_can(desk, offset, course, sent, score):
    policy = f"due: 2026-01-15T22:00:00{offset}\nlate: {{per_day: 0.5}}"
    assert grade(desk, policy, f"a,2026/01/15 {sent},73142", course=course)["a"]["score"] == score


def test_an_abbreviation_that_could_be_two_places_is_not_guessed(desk):
    rows = ("a,2026/01/15 9:00 PM CST,1", "b,2026-01-15 10:00,1")
    assert list(grade(desk, "due: 2026-01-15T22:00:00+09:00", *rows, status=1)) == ["b"]
    assert "its zone could be several" in desk.output


@pytest.mark.parametrize(
    ("due", "words"),
    [("2026-11-01", "start or the end"), ("2026-11-01 01:30", "clocks change"), ("2027-03-14 02:30", "clocks change")],
)
def test_a_local_time_that_could_be_two_is_an_error(desk, due, words):
    desk.write("course.yaml", "time_zone: America/New_York")
    message = desk.run("check", desk.write(BANK, f"due: {due}{QUESTION}"), status=1).stderr
    assert (f"{BANK}:1:" in message, words in message) == (True, True)


@pytest.mark.parametrize(
    ("late", "days", "shown"),
    [
        ("{per_day: 0.1}", 0.04, False),
        ("{per_day: 0.1}", 8.9, False),
        ("{per_day: 0.1}", 9.1, True),
        ("{per_day: 0.3}", 2.9, False),
        ("{per_day: 0.3}", 3.1, True),
        ("{per_day: 1}", 0.04, True),
        ("{per_day: 0}", 500, False),
    ],
)
def test_answers_show_only_when_a_copy_would_earn_nothing(desk, late, days, shown):
    policy = f"due: {days_ago(days)}\nlate: {late}"
    results = grade(desk, policy, f"a,{days_ago(days + 1)},1", f"copier,{days_ago(0)},73142")
    assert ("73142" in desk.read("out/reports/a.html"), results["copier"]["score"] == 0) == (shown, shown)
    assert ("The reports show the answers" in desk.output, "are receipts" in desk.output) == (shown, not shown)


def test_a_local_extension_has_late_days_of_its_own(desk):
    desk.write("questions/hw.decisions.yaml", f"extensions: {{b: {days_ago(2)[:16]}}}")
    grade(desk, f"due: {days_ago(20)}\nlate: {{per_day: 0.1}}", "a,,1", "b,,1", course="time_zone: UTC")
    assert "Late work after b's extension runs until" in desk.output


@pytest.mark.parametrize("decision", ["released: {}", "shown: {{a: {0}, b: {0}}}"])
def test_work_from_after_the_answers_were_shown_does_not_count(desk, decision):
    desk.write("questions/hw.decisions.yaml", decision.format(days_ago(2)))
    results = grade(desk, "keep: best", f"a,{days_ago(3)},1", f"a,{days_ago(1)},73142", f"b,{days_ago(1)},73142")
    assert (results["a"]["score"], "held" in results["a"]) == (0, False)
    assert "after the answers were shown" in results["b"]["held"][0]


def test_a_deadline_in_the_year_9999_is_no_fault(desk):
    policy = "due: 9999-12-31T23:59:00-05:00\nlate: {per_day: 0.1}"
    assert grade(desk, policy, "a,2026-01-01 10:00,73142", "b,,1", course="time_zone: Asia/Tokyo")["a"]["score"] == 10

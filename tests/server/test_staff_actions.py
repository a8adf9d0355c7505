"""What students are shown and when, and how staff's marks meet later work."""

from datetime import UTC, datetime, timedelta

import pytest
from support.server import BANK, KEY, RIGHT, SKIPPED_ROW

from grader.server.store import Store

ESSAY = "  - {id: why, type: open, prompt: Why, rubric: [Hooke], points: 3}"


def shows_answers(site, student, path=""):
    return any(word in site.http.get(site.links[student] + path).text for word in KEY)


def test_full_disclosure_waits_until_nobody_can_use_the_answers(site):
    site.set("disclosure: full\ndue: 2999-01-01T00:00:00Z")
    reply = site.submit("ada", {"mean": "1"})
    assert (reply["level"], shows_answers(site, "ada", "/feedback")) == ("marks", False)
    site.desk.edit(BANK, "2999-01-01T00:00:00Z", reply["stored_at"])
    assert shows_answers(site, "ada")
    site.staff("/extension", 409, student="ada", until="2999-01-01T00:00")
    site.staff("/extension", student="bo", until="2999-01-01T00:00")
    assert not shows_answers(site, "ada", "/feedback")


def test_reopening_is_only_for_those_who_have_not_seen_the_answers(site):
    site.submit("ada", SKIPPED_ROW)
    site.staff("/release", released="yes")
    assert shows_answers(site, "ada")
    site.staff("/release", released="no")
    assert "shown the answers" in site.submit("ada", RIGHT, 409)["detail"]
    site.submit("bo", RIGHT)
    assert site.grades() == {"ada": "1", "bo": "3"}


@pytest.mark.parametrize(("per_day", "days_ago", "status"), [("0.1", 8.9, 409), ("0.1", 9.1, 303), ("0", 1, 303)])
def test_release_waits_for_late_work_that_still_earns_points(site, per_day, days_ago, status):
    site.set(f"due: {(datetime.now(UTC) - timedelta(days=days_ago)).isoformat()}\nlate: {{per_day: {per_day}}}")
    site.staff("/release", status, released="yes")


def test_nothing_shows_before_the_bank_opens(site):
    site.set("opens: 2999-01-01T00:00:00Z")
    for path in ("", "/files/stretches.txt", "/feedback"):
        reply = site.http.get(site.links["ada"] + path, headers={"Accept": "text/html"})
        assert (reply.status_code, "opens on 1 January 2999" in reply.text) == (403, True)
        assert "Springs" not in reply.text
    assert site.http.post(site.links["ada"] + "/check", json={"answers": {}}).status_code == 403
    site.submit("ada", RIGHT, 403)
    site.staff("/release", 409, released="yes")


@pytest.mark.parametrize(("points", "score"), [("3", "6"), ("0", "4")])
def test_a_second_essay_goes_to_review_and_the_better_one_counts(site, points, score):
    site.set(f"{ESSAY}\nkeep: best")
    site.submit("ada", RIGHT | {"why": "Because"})
    site.staff("/mark", student="ada", question="why", points="1", reason="Thin")
    site.submit("ada", RIGHT | {"why": "By Hooke's law"})
    assert (site.rows()["ada"]["status"], "By Hooke" in site.staff()) == ("held", True)
    site.staff("/mark", student="ada", question="why", points=points, reason="Read")
    assert (site.rows()["ada"]["status"], site.rows()["ada"]["score"]) == ("graded", score)


@pytest.mark.parametrize("keep", ["last", "best"])
def test_work_that_follows_a_final_score_goes_to_review(site, keep):
    site.set(f"due: 2020-01-01T00:00:00Z\nkeep: {keep}")
    site.staff("/mark", student="ada", points="0", reason="Missing")
    assert "Staff set the score: Missing" in site.rows()["ada"]["note"]
    site.staff("/extension", student="ada", until="2999-01-01T00:00")
    site.submit("ada", RIGHT)
    assert site.rows()["ada"]["status"] == "held"
    site.staff("/mark", student="ada", points="2", reason="Seen")
    assert (site.rows()["ada"]["status"], site.rows()["ada"]["score"]) == ("graded", "2")


@pytest.mark.parametrize(
    ("question", "points", "outcome"), [("mean", "0.5", ("graded", "3")), ("", "2.5", ("held", "2.5"))]
)
def test_a_mark_under_a_wrong_key_gives_way_and_a_deduction_stays(site, question, points, outcome):
    site.desk.edit("springs.py", "statistics.mean(", "statistics.median(")
    for student in ("ada", "bo"):
        site.submit(student, RIGHT)
    site.staff("/mark", student="ada", question=question, points=points, reason="Near the key")
    site.desk.edit("springs.py", "statistics.median(", "statistics.mean(")
    site.staff("/mark", student="bo", question=question, points=points, reason="No working")
    rows = site.rows()
    assert [(rows[each]["status"], rows[each]["score"]) for each in ("ada", "bo")] == [outcome, ("graded", "2.5")]


def test_a_final_score_stands_whatever_else_is_marked(site):
    site.set(f"{ESSAY}\nkeep: best")
    site.submit("ada", RIGHT | {"why": "Because"})
    site.submit("ada", {"why": "Copied"})
    site.staff("/mark", student="ada", points="0", reason="Plagiarism")
    site.staff("/mark", student="ada", question="why", points="3", reason="Read")
    assert (site.rows()["ada"]["status"], site.rows()["ada"]["score"]) == ("graded", "0")


def test_a_mark_on_paper_work_is_held_when_its_question_is_renamed(site):
    site.staff("/mark", student="ada", question="mean", points="1", reason="On paper")
    site.desk.edit(BANK, "id: mean", "id: average")
    assert site.rows()["ada"]["status"] == "held"


def test_the_command_heeds_what_staff_did_on_the_server(site):
    site.set("due: 2020-01-01T00:00:00Z")
    site.staff("/extension", student="bo", until="2999-01-01")
    site.desk.grade(site.desk.write("paper.csv", "student,mean,spread,stiffest\nADA,1,1,brass"), bank=BANK)
    assert "bo's extension runs until 1 January 2999 at 23:59" in site.desk.output
    assert not any(word in site.desk.read("out/reports/ada.html") + site.desk.output for word in KEY)


def test_a_missing_student_and_the_gradebook_agree(site):
    site.staff("/release", released="yes")
    page = site.http.get(site.links["ada"]).text
    assert ('class="score"' in page, "0/1" in page, ",ada," in site.staff("/moodle.csv")) == (False, False, False)
    site.staff("/zeros", zeros="yes")
    site.staff("/excuse", student="bo", excused="yes")
    assert "<b>0</b> / 3" in site.http.get(site.links["ada"]).text
    assert 'class="score"' not in site.http.get(site.links["bo"]).text
    assert ",ada,0" in site.staff("/moodle.csv")
    assert "Sample Bo,,bo,bo,,EX" in site.staff("/canvas.csv")


def test_each_action_says_who_took_it(site, database):
    site.staff("/zeros", zeros="yes")
    store = Store(site.desk.path, database)
    assert [(each.kind, each.author) for each in store.actions("springs")] == [("zeros", "staff")]
    store.engine.dispose()

"""One identity for each student, however the roster changes."""

import httpx
import pytest
from support.server import BANK, RIGHT, SKIPPED_ROW, by_student, issue_links, running

ROSTER = "student,name,email\n007,Sample Ada,ada@example.edu\n008,Sample Bo,bo@example.edu\n"


@pytest.fixture
def enrolled(site):
    site.desk.write("roster.csv", ROSTER)
    site.links = issue_links(site.desk, site.base)
    return site


@pytest.mark.parametrize(
    ("row", "lms_id"),
    [("7,Sample Ada,ada@example.edu", "007"), ("7,,", "007"), ("070,Ada Renamed,ADA@example.edu", "070")],
)
def test_another_spelling_of_an_id_is_the_same_student(enrolled, row, lms_id):
    enrolled.set("attempts: 1")
    enrolled.submit("007", RIGHT)
    enrolled.desk.edit("roster.csv", "007,Sample Ada,ada@example.edu", row)
    assert issue_links(enrolled.desk, enrolled.base) == enrolled.links
    assert "all of your attempts" in enrolled.submit("007", SKIPPED_ROW, 409)["detail"]
    assert enrolled.staff("/moodle.csv").lower().splitlines()[1:] == [f"ada@example.edu,{lms_id},3"]


def test_someone_else_with_a_similar_id_does_not_inherit_the_work(enrolled):
    enrolled.submit("007", RIGHT)
    enrolled.desk.edit("roster.csv", "007,Sample Ada,ada@example.edu", "7,Cy Example,cy@example.edu")
    assert issue_links(enrolled.desk, enrolled.base)["7"] != enrolled.links["007"]
    assert (enrolled.rows()["7"]["status"], enrolled.rows()["007"]["status"]) == ("missing", "dropped")


def test_a_dropped_student_is_out_of_the_gradebooks_and_keeps_their_work(enrolled):
    enrolled.submit("008", RIGHT)
    enrolled.desk.write("roster.csv", ROSTER.partition("008")[0])
    assert "008" in enrolled.desk.run("links", BANK, "roster.csv", "--base-url", enrolled.base).stderr
    assert "no longer on this course's roster" in enrolled.submit("008", SKIPPED_ROW, 403)["detail"]
    assert "008" not in enrolled.staff("/canvas.csv") + enrolled.staff("/moodle.csv")
    assert (enrolled.rows()["008"]["status"], enrolled.rows()["008"]["score"]) == ("dropped", "3")
    enrolled.desk.write("roster.csv", ROSTER)
    assert issue_links(enrolled.desk, enrolled.base) == enrolled.links
    assert ",008,3" in enrolled.staff("/moodle.csv")


def test_a_second_roster_only_adds(enrolled):
    enrolled.desk.write("latecomers.csv", "student\n009")
    enrolled.desk.run("links", BANK, "latecomers.csv", "--base-url", enrolled.base)
    issue_links(enrolled.desk, enrolled.base)
    assert list(enrolled.rows()) == ["007", "008", "009"]


def test_a_student_can_move_between_the_rosters_of_two_sections(enrolled):
    enrolled.desk.write("evening.csv", "student\n008")
    enrolled.desk.run("links", BANK, "evening.csv", "--base-url", enrolled.base)
    enrolled.desk.write("roster.csv", ROSTER.partition("008")[0])
    assert (
        "stays enrolled by evening.csv"
        in enrolled.desk.run("links", BANK, "roster.csv", "--base-url", "http://x").stderr
    )
    enrolled.submit("008", RIGHT)


@pytest.mark.parametrize("email", ["n/a", "office@example.edu"])
def test_a_shared_or_placeholder_address_makes_nobody_the_same_person(site, email):
    site.desk.write("roster.csv", f"student,name,email\n101,Sample Ada,{email}")
    first = issue_links(site.desk, site.base)
    site.desk.write("roster.csv", f"student,name,email\n201,Cy Example,{email}")
    assert issue_links(site.desk, site.base)["201"] != first["101"]


def test_the_roster_of_course_yaml_takes_effect_at_once(enrolled):
    enrolled.desk.write("course.yaml", "roster: roster.csv")
    enrolled.desk.write("roster.csv", "student\n7\n009")
    enrolled.submit("008", RIGHT, 403)
    enrolled.submit("007", RIGHT)
    assert {student: row["status"] for student, row in enrolled.rows().items()} == {"007": "graded", "009": "missing"}
    assert list(by_student(enrolled.desk.run("links", BANK, "--base-url", enrolled.base).stdout)) == ["007", "009"]
    enrolled.desk.write("roster.csv", "")
    enrolled.submit("007", SKIPPED_ROW)
    assert "roster.csv" in enrolled.staff("/grades.csv", 503)


def test_a_student_who_is_enrolled_while_it_runs_has_their_extension(site):
    site.desk.write("questions/springs.decisions.yaml", "extensions: {ada@example.edu: 2999-01-01T00:00:00Z}")
    site.set("due: 2020-01-01T00:00:00Z")
    site.desk.write("roster.csv", ROSTER)
    site.links = issue_links(site.desk, site.base)
    site.submit("007", RIGHT)
    site.submit("008", RIGHT, 409)


@pytest.mark.parametrize("broken", [BANK, "questions/springs.decisions.yaml", "course.yaml"])
def test_a_restart_with_a_typo_keeps_extensions_and_releases_nothing(course, database, monkeypatch, broken):
    course.append(BANK, "due: 2020-01-01T00:00:00Z\n")
    course.write("questions/springs.decisions.yaml", "extensions: {ada: 2999-01-01T00:00:00Z}\n")
    course.write("course.yaml", "title: Physics\n")
    links = issue_links(course, "http://x")
    staff = {"Authorization": f"Bearer {course.run('staff').stdout.strip()}"}
    course.append(broken, "titel: oops\n")
    monkeypatch.setenv("GRADER_CACHE", str(course.path / "an-empty-cache"))
    with running(course.path, database) as base, httpx.Client(base_url=base, trust_env=False) as http:
        assert http.post(links["ada"].removeprefix("http://x"), json={"answers": RIGHT}).status_code == 201
        refused = http.post("/staff/springs/release", data={"released": "yes"}, headers=staff)
        assert (refused.status_code, "titel" in refused.text) == (409, True)
        course.edit(broken, "titel: oops\n", "")
        assert ",ada,3" in http.get("/staff/springs/moodle.csv", headers=staff).text


def test_a_renamed_bank_is_served_again_once_it_has_its_id(site):
    site.desk.edit(BANK, "id: springs\n", "")
    site.submit("ada", RIGHT)
    (site.desk.path / BANK).rename(site.desk.path / "questions/week1.yaml")
    site.submit("bo", RIGHT)
    assert "add the line 'id: springs'" in site.desk.run("responses", "week1", status=1).stderr
    site.desk.append("questions/week1.yaml", "id: springs\n")
    assert site.grades() == {"ada": "3", "bo": "3"}


def test_the_gradebook_joins_the_server_and_the_files(enrolled):
    desk = enrolled.desk
    enrolled.submit("007", SKIPPED_ROW)
    enrolled.staff("/mark", student="007", question="mean", points="0.5", reason="Nearly")
    desk.write("submissions/springs/saved.csv", desk.run("responses", BANK).stdout_bytes)
    desk.write("submissions/springs/paper.csv", "email,mean,spread,stiffest\nbo@example.edu,12.875,4.219,steel")
    desk.run("gradebook", "--out", "book")
    rows = by_student(desk.read("book/course.csv"))
    assert {student: (row["springs"], row["total"]) for student, row in rows.items()} == {
        "007": ("1.5", "50"),
        "008": ("3", "100"),
    }

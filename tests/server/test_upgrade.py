"""What the first release stored opens whole. That release itself does the storing."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import pytest
from support.server import BANK, RIGHT, SKIPPED_ROW, by_student, running

from grader import Assignment

JSON = {"Accept": "application/json"}


@contextmanager
def served_by(release):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    server = subprocess.Popen([*release.command, "serve", "--port", str(port)], env=os.environ | release.environment)
    try:
        for _ in range(600):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def without_news(row):
    is_built_in = "." in row["diagnosis"]
    return row | {"note": ""} | ({"diagnosis": "", "confidence": ""} if is_built_in else {})


def test_a_served_course_opens_whole(course, database, release):
    plain = course.read(BANK)
    course.write("roster.csv", "student,name,email\n007,Sample Ada,ada@example.edu\nbo,Sample Bo,\ncy,Sample Cy,\ndi,,")
    course.append(BANK, "due: 2020-01-01T00:00:00Z\nlate: {per_day: 0.0001}\nattempts: 2\nvary: {load: [1, 2, 3]}\n")
    for name in ("released", "reopened"):
        course.write(f"questions/{name}.yaml", plain.replace("id: springs", f"id: {name}"))
    banks = ("springs", "released", "reopened")

    def links(run, bank, *options):
        printed = run("links", bank, "roster.csv", "--base-url", "http://x", *options)
        return {student: row["link"].removeprefix("http://x") for student, row in by_student(printed).items()}

    leaked = links(release.run, "springs")["bo"]
    link = {bank: links(release.run, bank) for bank in banks}
    link["springs"] = links(release.run, "springs", "--replace", "bo")
    secret = release.run("staff").strip()
    staff = {"Authorization": f"Bearer {secret}"}

    def seen(http):
        """What staff and students see, but for the wording of notes, and causes that the first release lacked."""
        files = [f"/staff/{bank}/{name}.csv" for bank in banks for name in ("grades", "canvas", "moodle")]
        tables = {file: http.get(file, headers=staff).raise_for_status().text for file in files}
        for file in files[::3]:
            tables[file] = {student: without_news(row) for student, row in by_student(tables[file]).items()}
        return tables, [http.get(each, headers=JSON).json()["variant"] for each in link["springs"].values()]

    with served_by(release) as base, httpx.Client(base_url=base, trust_env=False, timeout=60) as http:
        receipts = [
            http.post(link[bank][student], json={"answers": answers}).raise_for_status().json()["url"]
            for bank in banks
            for student, answers in (("007", SKIPPED_ROW), ("007", RIGHT), ("bo", RIGHT | {"mean": "about 13"}))
        ]
        for bank, action, form in [
            ("springs", "extension", {"student": "007", "until": "2999-01-01T00:00"}),
            ("springs", "mark", {"student": "bo", "question": "mean", "points": "0.5", "reason": "Close"}),
            ("springs", "mark", {"student": "cy", "points": "2", "reason": "On paper"}),
            ("released", "mark", {"student": "007", "question": "mean", "points": "0.5", "reason": "No working"}),
            ("released", "mark", {"student": "bo", "points": "1", "reason": "Withdrawn"}),
            ("released", "mark", {"student": "bo", "points": ""}),
            ("released", "release", {"released": "yes"}),
            ("reopened", "release", {"released": "yes"}),
            ("reopened", "release", {"released": "no"}),
        ]:
            assert http.post(f"/staff/{bank}/{action}", data=form, headers=staff).status_code == 303
        http.post(link["reopened"]["cy"], json={"answers": RIGHT}).raise_for_status()
        before = seen(http)
    assert before[0]["/staff/released/grades.csv"]["007"]["score"] == "2.5"

    with running(course.path, database) as base, httpx.Client(base_url=base, trust_env=False, timeout=60) as http:
        assert seen(http) == before
        assert [http.get(f"/s/{url}").status_code for url in receipts] == [200] * 9
        assert http.get(leaked).status_code == 403
        assert "all of your attempts" in http.post(link["springs"]["007"], json={"answers": {"mean": "1"}}).text
        assert http.post(link["springs"]["di"], json={"answers": RIGHT}).status_code == 201
        assert "squared deviation" in http.get(link["released"]["bo"]).text
        assert "shown the answers" in http.post(link["reopened"]["bo"], json={"answers": RIGHT}).text
        # A mark from then does not say what the key gave, so it goes to review once the key changes.
        http.post("/staff/released/release", data={"released": "no"}, headers=staff)
        course.append("springs.py", "# Corrected.")
        assert by_student(http.get("/staff/released/grades.csv", headers=staff).text)["007"]["status"] == "held"
    assert {bank: links(lambda *arguments: course.run(*arguments).stdout, bank) for bank in banks} == link
    assert course.run("staff").stdout.strip() == secret


def test_a_student_who_had_two_ids_is_one_again(course, database, release):
    course.write("questions/second.yaml", course.read(BANK).replace("id: springs", "id: second"))
    links = []
    for bank, student in (("springs", "007"), ("second", "7")):
        course.write("roster.csv", f"student,name\n{student},Sample Ada")
        links.append(by_student(release.run("links", bank, "roster.csv", "--base-url", "http://x"))[student]["link"])
    with served_by(release) as base:
        for link in links:
            httpx.post(link.replace("http://x", base), json={"answers": RIGHT}, trust_env=False).raise_for_status()
    course.write("course.yaml", "roster: roster.csv")
    course.run("gradebook", "--out", "book")
    assert course.read("book/moodle.csv").splitlines()[1:] == [",7,3,3"]


@pytest.mark.parametrize("command", [["grade", "bank.yaml", "class.csv"], ["render", "bank.yaml"]])
def test_an_output_folder_and_its_decisions_open_whole(springs, release, command):
    springs.append("bank.yaml", "vary: {load: [1, 2]}\n")
    springs.write("class.csv", "student,mean,spread,stiffest\na,12.875,4.219,steel\nb,twelve,1,brass")
    springs.write("bank.decisions.yaml", "marks: [{student: b, question: mean, points: 0.5, reason: Words}]")
    release.run(*command, "--out", "out")
    files = sorted((springs.path / "out").rglob("*"))
    assert "Since the last run" not in springs.run(*command, "--out", "out").output
    assert sorted((springs.path / "out").rglob("*")) == files


def test_copies_of_its_templates_still_override_ours(springs, release):
    for name in ("report.html", "report_question.html", "feedback.txt", "page.html", "class.html", "theme.css"):
        text = (release.folder / "templates" / name).read_text()
        springs.write(f"templates/{name}", text.replace("The likely cause", "Our guess").replace("--paper", "--ours"))
    springs.grade(springs.write("class.csv", "student,mean,spread,stiffest\na,14.667,3.300,steel\nb,twelve,1,brass"))
    assert all(words in springs.read("out/reports/a.html") for words in ("Our guess", "--ours"))
    assert "is unreadable" in springs.read("out/index.html")
    homework = Assignment("bank.yaml")
    assert "Our guess" in homework.report(homework.mark(SKIPPED_ROW), text=True)

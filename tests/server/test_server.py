"""The server over real HTTP, on SQLite and on PostgreSQL."""

import csv
import gc
import itertools
import json
import random
import socket
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from playwright.sync_api import expect
from support.browser import axe, serving
from support.server import BANK, KEY, MARKS, RIGHT, SKIPPED_ROW, issue_links, running

from grader.server.app import create_app
from grader.server.database import connect, metadata


def test_the_migrations_make_the_tables_that_the_code_expects(course, database):
    engine = connect(course.path, database)
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    engine.dispose()


def test_a_receipt_says_what_was_stored_and_how_it_was_read(site):
    answers = {"mean": " AUC = 12,5\0", "spread": "4,2", "stiffest": ""}
    receipt = site.submit("ada", answers)
    assert [(each["status"], each["read_as"]) for each in receipt["answers"].values()] == [
        ("unreadable", ""),
        ("stored", "4.2"),
        ("blank", ""),
    ]
    assert site.submit("ada", answers, 200)["receipt"] == receipt["receipt"]
    site.submit("ada", {name: text for name, text in answers.items() if text}, 200)
    site.submit("ada", RIGHT)
    site.submit("ada", answers)
    assert [row["mean"] for row in site.stored()] == [answers["mean"], "12.875", answers["mean"]]


def test_who_is_refused_on_each_route_and_no_answer_shows_before_release(site, course, database):
    receipt = site.submit("ada", SKIPPED_ROW)["receipt"]
    token = site.links["ada"].rpartition("/")[2]
    replaced = site.links["bo"].rpartition("/")[2]
    other = issue_links(course, site.base, "--replace", "bo")["bo"].rpartition("/")[2]
    forged = other.partition(".")[0] + "." + token.rpartition(".")[2]
    fields = {"bank": "springs", "receipt": receipt}
    app = create_app(course.path, database)
    routes = [(m.upper(), path) for path, methods in app.openapi()["paths"].items() for m in methods]
    app.state.services.store.engine.dispose()
    assert len(routes) == 20

    def call(method, path, token="", secret=None):
        url = site.base + path.format(**fields, token=token, name="grades" if "csv" in path else "stretches.txt")
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        body = (
            {"json": {"answers": SKIPPED_ROW}} if "{token}" in path else {"data": {"student": "ada", "released": "no"}}
        )
        query = {"id": "ada", "name": "work.py"}
        return site.http.request(method, url, headers=headers, params=query, **body if method == "POST" else {})

    for method, path in routes:
        if "{token}" in path:
            for stranger in ("nobody", forged, replaced, site.secret):
                assert call(method, path, stranger, site.secret).status_code == 403, (method, path)
            own = call(method, path, token)
            assert own.status_code == 200, (method, path)
            assert [word for word in KEY + MARKS if word in own.text.split("<script data-page")[0]] == [], path
            assert not any(word in own.text for word in KEY)
            if method == "GET":
                assert "14.667" not in call(method, path, other).text
        elif path.startswith("/staff"):
            for secret in (None, token, "wrong"):
                assert call(method, path, secret=secret).status_code == 401, (method, path)
            assert (call(method, path, secret=site.secret).status_code in (200, 303, 409)) == ("sign-in" not in path)
        else:
            assert call(method, path).status_code == 200
    for name in ("springs.py", "springs.yaml", "..%2Fsprings.py", "course.db", "%2Fetc%2Fpasswd"):
        assert site.http.get(f"{site.links['ada']}/files/{name}").status_code == 404


def test_a_staff_session_needs_its_form_token_and_ends_with_the_secret(site):
    assert site.http.post(f"{site.base}/staff/sign-in", data={"secret": site.secret}).status_code == 303
    assert site.http.get(f"{site.base}/staff/springs").status_code == 200
    assert site.http.post(f"{site.base}/staff/springs/release", data={"released": "yes"}).status_code == 403
    site.desk.run("staff", "--replace")
    assert site.http.get(f"{site.base}/staff/springs").status_code == 401


def test_release_shows_everything_and_closes_submissions(site):
    site.set("due: 2999-01-01T00:00:00Z")
    site.submit("ada", SKIPPED_ROW)
    assert "runs until" in site.staff("/release", 409, released="yes")
    site.desk.edit(BANK, "due: 2999-01-01T00:00:00Z", "")
    site.staff("/release", released="yes")
    page = site.http.get(site.links["ada"]).text
    assert all(words in page for words in ("12.875", "First row skipped", "squared deviation"))
    assert "released" in site.submit("bo", RIGHT, 409)["detail"]


def test_a_student_never_sees_the_override_of_someone_with_a_similar_id(site):
    site.desk.write("roster.csv", "student\nSam\nsam")
    site.links = issue_links(site.desk, site.base)
    for student in site.links:
        site.submit(student, SKIPPED_ROW)
    site.staff("/mark", student="Sam", points="3", reason="A private matter")
    site.staff("/release", released="yes")
    assert ["A private matter" in site.http.get(link).text for link in site.links.values()] == [True, False]


def test_marks_can_be_shown_without_the_key(site):
    site.set("disclosure: marks")
    reply = site.submit("ada", SKIPPED_ROW)
    page = site.http.get(f"{site.base}/s/{reply['url']}").text
    assert (reply["score"], reply["answers"]["mean"]["status"], "First row skipped" in page) == (1, "wrong", True)
    assert not any(word in page + json.dumps(reply) for word in KEY)


def test_the_attempt_limit_holds_across_servers_under_concurrent_requests(site, course, database):
    site.set("attempts: 3")
    with running(course.path, database) as second, ThreadPoolExecutor(16) as pool:
        links = [site.links["ada"], site.links["ada"].replace(site.base, second)]
        statuses = pool.map(
            lambda n: site.http.post(links[n % 2], json={"answers": {"mean": str(n)}}).status_code, range(32)
        )
        assert sorted(statuses) == [201] * 3 + [409] * 29
        links = [site.links["bo"], site.links["bo"].replace(site.base, second)]
        statuses = pool.map(lambda n: site.http.post(links[n % 2], json={"answers": RIGHT}).status_code, range(32))
        assert sorted(statuses) == [200] * 31 + [201]
    assert len(site.stored()) == 4


def test_deadlines_and_extensions_are_those_of_batch_grading(site):
    site.set("due: 2020-01-01T00:00:00Z")
    assert "closed on 1 January 2020" in site.submit("ada", RIGHT, 409)["detail"]
    site.staff("/extension", student="ada", until="2999-01-01T00:00")
    site.submit("ada", RIGHT)
    site.set("late: {per_day: 0.0001}")
    site.submit("bo", RIGHT)
    live = site.grades()
    assert float(live["bo"]) < float(live["ada"]) == 3
    site.desk.write("all.csv", site.desk.run("responses", BANK).stdout_bytes)
    site.desk.write("decided.yaml", site.desk.run("responses", BANK, "--decisions").stdout_bytes)
    results = site.desk.grade("all.csv", "--decisions", "decided.yaml", bank=BANK)
    assert {student: str(result["score"]) for student, result in results.items()} == live


def test_every_type_survives_the_trip_through_responses(site):
    more = """questions:
  - {id: ticks, type: multiple, prompt: P, options: ["a, b", a, c], answer: ["a, b", c]}
  - {id: grid, type: table, prompt: P, rows: [r, s], columns: [x, y], answer: [[1, 2], [3, -4]]}
  - {id: sum, type: text, prompt: P, answer: "=A1+1"}"""
    site.desk.edit(BANK, "questions:", more)
    site.submit("'=cy/../é", {"ticks": ["c", "a, b"], "grid": [["1", ""], ["3", "-4"]], "sum": "=A1+1"})
    site.submit("ada", {"grid": "[[1 2] [3 -4]]"})
    table = site.desk.run("responses", BANK).stdout_bytes
    assert b",'=A1+1" in table
    results = site.desk.grade(site.desk.write("all.csv", table), bank=BANK)
    assert {student: result["score"] for student, result in results.items()} == {"=cy/../é": 2.75, "ada": 1}


def test_a_mark_lapses_when_the_answer_changes(site):
    site.submit("ada", RIGHT | {"mean": "about 13"})
    assert "ada" not in site.staff("/moodle.csv")
    site.staff("/mark", 422, student="ada", question="mean", points="7")
    site.staff("/mark", student="ada", question="mean", points="0.5", reason="Close")
    assert ",ada,2.5" in site.staff("/moodle.csv")
    site.submit("ada", RIGHT)
    assert site.grades() == {"ada": "3"}


@pytest.mark.parametrize(
    ("file", "old", "new"), [("springs.py", "load = 1", "load = 1 / 0"), (BANK, "title:", "titel:")]
)
def test_submissions_are_taken_while_the_course_is_broken_and_regraded_after(site, file, old, new):
    site.set("disclosure: marks")
    site.submit("ada", RIGHT)
    site.desk.edit(file, old, new)
    assert site.submit("bo", {"mean": "25.75"})["level"] == "receipt"
    assert "2 stored" in site.staff("", 503)
    site.desk.edit(file, new, old)
    assert site.grades() == {"ada": "3", "bo": "0"}
    site.desk.edit("springs.py", "load = 1", "load = 2")
    assert site.grades() == {"ada": "1", "bo": "1"}


def test_variants_follow_the_link_and_cannot_be_moved(site, course, database):
    site.set("vary: {load: [1, 2, 3]}\ndisclosure: marks")
    load = site.http.get(site.links["ada"], headers={"Accept": "application/json"}).json()["variant"]["load"]
    site.submit("ada", {"mean": str(12.875 * load)})
    assert site.grades() == {"ada": "1"}
    site.desk.edit(BANK, "[1, 2, 3]", "[7, 8]")
    assert "would move 1 student" in site.staff("", 503)
    assert site.http.get(site.links["ada"], headers={"Accept": "application/json"}).json()["variant"] == {"load": load}
    assert "would move 1 student" in course.run("serve", status=1).stderr


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 422),
        (b"[]", 422),
        (b"\xff", 422),
        (b'{"answers": {"mean": 1, "men": 1}}', 422),
        (b"[" * 99_999, 422),
        (b" " * 1_000_001, 413),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_a_bad_body_is_refused_and_not_stored(site, body, status):
    assert site.http.post(site.links["ada"], content=body).status_code == status
    assert site.stored() == []


def test_the_rate_limit_is_for_each_link(course, database):
    with running(course.path, database, rate=3) as base, httpx.Client(trust_env=False) as http:
        links = issue_links(course, base)
        assert 429 in [http.get(links["ada"]).status_code for _ in range(7)]
        assert http.get(links["bo"]).status_code == 200


def test_submit_points_out_gaps_before_it_sends(site):
    sheet = site.desk.write("mine.yaml", "answers: {mean: 12.8750, spread: four}")
    refused = site.desk.run("submit", sheet, "--to", site.links["ada"], input="n\n", status=1).stderr
    assert "spread: It is not a number." in refused
    assert "stiffest: It is blank." in refused
    assert site.stored() == []
    printed = site.desk.run("submit", sheet, "--to", site.links["ada"], input="y\n").stdout
    assert f"Receipt {site.stored()[0]['receipt']}" in printed
    assert "12.8750" in printed
    assert "not valid" in site.desk.run("submit", sheet, "--to", site.links["ada"][:-3], status=1).stderr


def test_a_students_whole_path_and_the_staffs_in_a_browser(site, new_page):
    site.desk.append(BANK, "  - {id: why, type: open, prompt: Why do springs stretch, rubric: [Hooke]}\n")
    student, staff = new_page(viewport={"width": 380, "height": 760}), new_page()
    student.goto(site.links["ada"])
    with student.expect_download() as download:
        student.get_by_role("link", name="stretches.txt").click()
    assert download.value.path().read_text() == "7.5 11 14 19"
    for prompt, text in (("mean stretch", "14.667"), ("spread of", "3.300"), ("Why do", "<b>Hooke</b>")):
        student.get_by_role("textbox", name=prompt).fill(text)
    student.get_by_role("button", name="Submit").click()
    expect(student.get_by_role("button", name="Submit anyway")).to_be_visible()
    assert site.stored() == []
    student.get_by_role("radio", name="steel").check()
    student.get_by_role("button", name="Submit", exact=True).click()
    student.goto(student.get_by_role("link", name="Open your receipt").get_attribute("href"))
    expect(student.get_by_text(site.stored()[0]["receipt"])).to_be_visible()
    axe(student)
    student.get_by_role("link", name="Back to the homework").click()
    expect(student.get_by_role("link", name="the submission that counts")).to_be_visible()

    staff.expected_errors.append("401")
    staff.goto(f"{site.base}/staff")
    axe(staff)
    staff.get_by_label("Staff secret").fill(site.secret)
    staff.get_by_role("button", name="Sign in").click()
    staff.get_by_role("link", name="Springs").click()
    expect(staff.get_by_text("<b>Hooke</b>")).to_be_visible()
    axe(staff)
    staff.get_by_label("Points, of 1").fill("0.5")
    staff.get_by_label("Comment").fill("Say what the law states.")
    staff.get_by_role("button", name="Save").click()
    staff.get_by_role("checkbox").check()
    staff.get_by_role("button", name="Release feedback").click()
    expect(staff.get_by_text("Feedback is released")).to_be_visible()
    staff.get_by_role("link", name="ada").click()
    axe(staff)

    student.goto(site.links["ada"])
    for text in ("1.5 / 4", "First row skipped", "Say what the law states."):
        expect(student.get_by_text(text)).to_be_visible()


def test_an_embed_on_another_site_submits_here(site, page):
    site.desk.run("render", BANK, "--out", "site", "--server", site.base)
    with serving(site.desk.path / "site") as address:
        page.goto(address)
        page.get_by_label("link").fill(site.links["bo"])
        page.get_by_role("button", name="Continue").click()
        page.get_by_role("textbox", name="mean stretch").fill("12.875")
        page.get_by_role("button", name="Submit").click()
        page.get_by_role("button", name="Submit anyway").click()
        link = page.get_by_role("link", name="Open your receipt").get_attribute("href")
    assert site.http.get(link).status_code == 200
    assert [(row["student"], row["mean"]) for row in site.stored()] == [("bo", "12.875")]


def test_twenty_kills_under_load_lose_nothing_and_store_nothing_twice(course):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    links = issue_links(course, f"http://127.0.0.1:{port}")
    receipts, stop, give_up = {}, threading.Event(), time.monotonic() + 240

    def student(link):
        """Sends each sheet until it has a receipt, as a person would."""
        with httpx.Client(trust_env=False, timeout=10) as http:
            for number in itertools.count():
                while (link, number) not in receipts and not stop.is_set() and time.monotonic() < give_up:
                    with suppress(httpx.TransportError):
                        receipts[link, number] = http.post(link, json={"answers": {"mean": str(number)}}).json()[
                            "receipt"
                        ]
                        break
                    time.sleep(0.02)
                if (link, number) not in receipts:
                    return

    rng, log = random.Random(0), course.path / "server.log"
    with ThreadPoolExecutor(len(links)) as pool, open(log, "w") as output:
        students = [pool.submit(student, link) for link in links.values()]
        try:
            for _ in range(20):
                command = [sys.executable, "-m", "grader", "serve", "--port", str(port), "--rate", "100000"]
                server, target = (
                    subprocess.Popen(command, stdout=output, stderr=output),
                    len(receipts) + rng.randint(5, 40),
                )
                while len(receipts) < target and time.monotonic() < give_up and server.poll() is None:
                    time.sleep(0.001)
                server.kill()
                assert (server.wait(), len(receipts) >= target) == (-9, True)
        finally:
            stop.set()
        for each in students:
            each.result()
    rows = list(csv.DictReader(course.run("responses", BANK).stdout.splitlines()))
    assert {(str(number), receipt) for (_, number), receipt in receipts.items()} <= {
        (r["mean"], r["receipt"]) for r in rows
    }
    assert len({(row["student"], row["mean"]) for row in rows}) == len(rows)
    secrets = [course.run("staff").stdout.strip(), *(link.rpartition("/")[2] for link in links.values())]
    assert not any(secret in log.read_text() for secret in secrets)


def test_a_receipt_says_when_another_submission_counts(site):
    site.set("due: 2999-01-01T00:00:00Z\nlate: {per_day: 0}")
    first = site.submit("ada", SKIPPED_ROW)
    site.desk.edit(BANK, "2999-01-01T00:00:00Z", first["stored_at"])
    late = site.submit("ada", RIGHT)
    assert late["notes"][0] == f"This submission does not count. The one with receipt {first['receipt']} does."
    assert "does not count" in site.http.get(f"{site.base}/s/{late['url']}").text
    assert "does not count" not in site.http.get(f"{site.base}/s/{first['url']}").text


def test_a_restart_with_a_broken_bank_still_takes_submissions(course, database):
    links = issue_links(course, "http://127.0.0.1")
    course.append(BANK, "broken: [")
    with running(course.path, database) as base:
        link = links["ada"].replace("http://127.0.0.1", base)
        assert httpx.post(link, json={"answers": RIGHT}, trust_env=False).status_code == 201


def test_an_extension_cannot_shorten_a_deadline_and_paper_work_can_be_scored(site):
    site.set("due: 2999-01-01T00:00:00Z")
    assert "before the deadline" in site.staff("/extension", 422, student="ada", until="2020-01-01T00:00")
    site.staff("/mark", student="bo", points="2", reason="On paper")
    assert site.grades() == {"bo": "2"}


def test_an_unsent_edit_is_pointed_out_and_outlasts_a_submission_from_elsewhere(site, page):
    site.submit("ada", RIGHT)
    page.goto(site.links["ada"])
    warning, mean = (
        page.get_by_text("changes that you have not handed in"),
        page.get_by_role("textbox", name="mean stretch"),
    )
    expect(warning).to_be_hidden()
    mean.fill("13")
    site.submit("ada", RIGHT | {"spread": "5"})
    page.reload()
    expect(mean).to_have_value("13")
    expect(page.get_by_role("textbox", name="spread of")).to_have_value("5")
    expect(warning).to_be_visible()


def test_checked_drafts_are_not_kept_in_memory(site):
    def check(number):
        draft = {"answers": RIGHT | {"mean": f"{number} " + "pasted log " * 50_000}}
        return site.http.post(site.links["ada"] + "/check", json=draft).json()["problems"]

    assert check(0) == {"mean": "It is longer than 50,000 characters."}
    # A server may go long between collections, so freeing a draft must not wait for one.
    gc.disable()
    tracemalloc.start()
    try:
        for number in range(20):
            check(number)
        parsed = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/json/decoder.py")])
    finally:
        tracemalloc.stop()
        gc.enable()
    assert sum(trace.size for trace in parsed.traces) < 2_000_000

"""The server's keys: when they change, when one hangs, and when the cache is of no use."""

import re

import httpx
from support.browser import axe
from support.server import BANK, RIGHT, SKIPPED_ROW, issue_links, running

MEDIAN = ("springs.py", "statistics.mean(", "statistics.median(")


def test_staff_see_who_gained_and_lost_and_confirm_after_release(site, new_page):
    site.submit("ada", RIGHT)
    site.submit("bo", RIGHT | {"mean": "12.5"})
    site.staff()
    site.desk.edit(*MEDIAN)
    assert "1 gained and 1 lost" in site.staff()
    site.staff("/release", released="yes")
    site.desk.edit("springs.py", "statistics.median(", "statistics.mean(")
    assert site.grades() == {"ada": "2", "bo": "3"}
    assert "<b>2</b> / 3" in site.http.get(site.links["ada"]).text
    site.staff("/confirm-key", 409, key="of other files")

    page = new_page(extra_http_headers={"Authorization": f"Bearer {site.secret}"})
    page.goto(f"{site.base}/staff/springs")
    assert "1 would gain and 1 lose" in page.content()
    axe(page)
    page.get_by_role("button", name="Regrade with the new key").click()
    page.get_by_role("heading", name="The last change of key").wait_for()
    assert site.grades() == {"ada": "3", "bo": "2"}


def test_an_update_from_the_command_reaches_a_running_server(site):
    site.submit("ada", RIGHT)
    site.staff("/release", released="yes")
    site.desk.edit(*MEDIAN)
    assert site.grades() == {"ada": "3"}
    assert "would gain" in site.desk.run("gradebook").stderr
    site.desk.run("key", BANK, "--update")
    assert site.grades() == {"ada": "2"}


def test_a_bank_that_hangs_holds_up_no_other(site):
    flag = site.desk.path.parent / f"{site.desk.path.name}-go-on"
    site.desk.write("slow.py", f"import os, time\nwhile not os.path.exists('/'.join({flag.parts!r})): time.sleep(0.1)")
    question = "questions: [{id: x, type: number, prompt: X, value: '1'}]"
    site.desk.write("questions/slow.yaml", f"reference: ../slow.py\ndisclosure: marks\n{question}")
    printed = site.desk.run("links", "slow", "roster.csv", "--base-url", site.base).stdout
    try:
        slow = site.http.post(re.search(r"http\S+", printed)[0], json={"answers": {"x": "1"}})
        assert slow.json()["level"] == "receipt"
        site.set("disclosure: marks")
        assert site.submit("ada", SKIPPED_ROW)["score"] == 1
    finally:
        flag.touch()


def test_an_unwritable_cache_refuses_no_work(course, database, monkeypatch):
    links = issue_links(course, "http://x")
    monkeypatch.setenv("GRADER_CACHE", str(course.write("not-a-folder", "")))
    with running(course.path, database) as base, httpx.Client(base_url=base, trust_env=False) as http:
        course.edit(BANK, "What is the mean", "Give the mean")
        link = links["ada"].removeprefix("http://x")
        assert "Give the mean" in http.get(link).text
        assert http.post(link, json={"answers": RIGHT}).status_code == 201


def test_each_student_downloads_the_file_of_their_own_variant(site):
    site.desk.append("springs.py", "open('own.txt', 'w').write(str(load))\n")
    site.desk.edit(BANK, "files: [stretches]", "files: [../own.txt]\nvary: {load: [1, 2, 3, 4, 5]}")
    loads = [
        site.http.get(link, headers={"Accept": "application/json"}).json()["variant"] for link in site.links.values()
    ]
    files = [site.http.get(f"{link}/files/own.txt").text for link in site.links.values()]
    assert files == [str(each["load"]) for each in loads]
    assert len(set(files)) > 1

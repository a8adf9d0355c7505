"""Notebooks on the server, over real HTTP, on SQLite and on PostgreSQL."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
import sqlalchemy as sa
from support.server import BANK, KEY, RIGHT, SKIPPED_ROW, issue_links
from support.uploads import code, mixed, notebook, picture, stating

from grader.records import Attachment
from grader.server import notebooks, reading, uploads
from grader.server.store import Store
from grader.submissions.notebook import read_notebook, remarks_on

#: For what does not depend on the database.
sqlite_only = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


@pytest.fixture
def store(site, database):
    opened = Store(site.desk.path, database)
    yield opened
    opened.engine.dispose()


def upload(site, content, name="work.ipynb", student="ada", status=200):
    response = site.http.post(f"{site.links[student]}/notebook", params={"name": name}, content=content)
    assert response.status_code == status, response.text
    return response.json()


def kept(store):
    with store.engine.connect() as connection:
        return sorted(connection.scalars(sa.text("SELECT name FROM notebooks")))


@contextmanager
def statements():
    seen = []

    def note(_connection, _cursor, statement, *_):
        seen.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    yield seen
    sa.event.remove(sa.Engine, "before_cursor_execute", note)


def test_a_notebook_is_handed_in_only_with_answers_and_comes_back_whole(site, store):
    content = stating(also=[picture(), code("def é(:\0", "é\0"), picture(3)])
    sent = upload(site, content, "wörk\0.ipynb")
    assert store.sheets("springs") == []
    receipt = site.submit("ada", RIGHT, notebook=sent["id"])
    for shown in (receipt["notes"][0], site.http.get(f"{site.base}/s/{receipt['url']}").text):
        assert "Notebook received: wörk\ufffd.ipynb" in shown
    (sheet,), original = store.sheets("springs", pictures=True), read_notebook("wörk\ufffd.ipynb", content)
    assert sheet.attachment == Attachment(original, remarks=remarks_on(original))
    assert "not valid Python" in sheet.attachment.remarks[0]
    assert tuple(sheet.notebook.cells) == original.cells


@sqlite_only
def test_what_is_found_does_not_depend_on_the_key(site):
    before = upload(site, mixed(spread="3.300"))
    assert [(each["certainty"], each.get("answer")) for each in before["found"].values()] == [
        ("stated", "12.875"),
        ("shown", "3.300"),
        ("unsure", None),
    ]
    assert not any(word in str(before) for word in KEY[1:])
    site.desk.write("stretches.txt", "11 14 19")
    site.staff()
    assert upload(site, mixed(spread="3.300")) == before


def test_a_new_notebook_costs_no_attempt_and_makes_nothing_late(site, store):
    site.set("attempts: 1\ndue: 2999-01-01T00:00:00Z")
    first = site.submit("ada", RIGHT, notebook=upload(site, stating(), "first.ipynb")["id"])
    site.desk.edit(BANK, "2999-01-01T00:00:00Z", first["stored_at"])
    second = site.submit("ada", RIGHT, 200, notebook=upload(site, mixed(), "second.ipynb")["id"])
    assert (second["receipt"], second["stored_at"]) == (first["receipt"], first["stored_at"])
    assert (site.rows()["ada"]["note"], site.grades(), kept(store)) == ("", {"ada": "3"}, ["second.ipynb"])
    assert site.submit("ada", RIGHT, 200)["notebook"]["name"] == "second.ipynb"
    assert "closed" in upload(site, stating(), student="bo", status=409)["detail"]

    waiting = upload(site, stating(), "third.ipynb")["id"]
    site.staff("/release", released="yes")
    assert "have been shown" in upload(site, stating(), status=409)["detail"]
    refused = site.submit("ada", RIGHT, 200, notebook=waiting)
    assert ("have been shown" in refused["notebook_problem"], refused["notebook"]["name"]) == (True, "second.ipynb")


def test_answers_are_stored_whatever_notebook_they_name(site):
    someone_elses = upload(site, stating(), student="bo")["id"]
    for number, named in enumerate((someone_elses, "\0", ["a"])):
        receipt = site.submit("ada", {"mean": str(number)}, notebook=named)
        assert (receipt["notebook"], "no longer has" in receipt["notebook_problem"]) == (None, True)
    assert len(site.stored()) == 3


def test_one_upload_waits_and_the_oldest_notebooks_make_room(site, store, monkeypatch):
    monkeypatch.setattr(notebooks, "ROOM_BYTES", 35_000)
    for number in range(3):
        sent = upload(site, stating(also=[picture(10_000)]), f"{number}.ipynb")
        site.submit("ada", {"mean": str(number)}, notebook=sent["id"])
    for name in ("abandoned.py", "waiting.py"):
        upload(site, b"x = 1", name)
    assert kept(store) == ["1.ipynb", "2.ipynb", "waiting.py"]
    assert store.sheets("springs")[0].attachment == notebooks.NO_LONGER_KEPT
    assert site.submit("ada", {"mean": "2"}, 200, notebook="")["notebook"] is None
    assert kept(store) == ["1.ipynb"]


@sqlite_only
def test_a_bad_notebook_is_refused_with_its_cause(site, store, monkeypatch):
    for name, content, cause in [
        ("a.ipynb", stating()[:-20], "cut short"),
        ("a.ipynb", notebook(code("x <- 1"), language="R"), "is in R"),
        ("a.ipynb", notebook(*[code("", "0123456\n" * 2000)] * 400), "too long to keep"),
        ("a.pdf", b"%PDF", "Only a notebook"),
    ]:
        assert cause in upload(site, content, name, status=422)["detail"]
    monkeypatch.setattr(reading, "MOST_SECONDS", 0.001)
    assert "took over" in upload(site, stating(), status=422)["detail"]
    monkeypatch.setattr(uploads, "MAX_NOTEBOOK_BYTES", 100)
    assert "over the limit" in upload(site, iter([b" " * 60] * 2), status=413)["detail"]
    assert kept(store) == []


@sqlite_only
def test_a_large_upload_or_a_replaced_link_is_refused_before_the_body_comes(site):
    def status(link, size):
        address = urlsplit(link)
        with socket.create_connection((address.hostname, address.port), timeout=10) as connection:
            head = f"POST {address.path}/notebook?name=a.ipynb HTTP/1.1\r\nHost: x\r\nContent-Length: {size}\r\n\r\n"
            connection.sendall(head.encode())
            return connection.recv(100).split()[1]

    issue_links(site.desk, site.base, "--replace", "bo")
    assert (status(site.links["ada"], 50_000_001), status(site.links["bo"], 1000)) == (b"413", b"403")


@sqlite_only
def test_answers_are_taken_while_a_notebook_is_being_read(site, monkeypatch):
    def read_after_a_submission(file):
        with ThreadPoolExecutor() as other:
            other.submit(site.submit, "ada", RIGHT).result()
        return reading.read_upload(file)

    monkeypatch.setattr(uploads, "read_upload", read_after_a_submission)
    upload(site, stating())
    assert len(site.stored()) == 1


def test_only_a_students_own_staff_page_loads_pictures(site):
    site.submit("ada", RIGHT, notebook=upload(site, mixed())["id"])
    with statements() as seen:
        site.submit("ada", RIGHT, 200)
        assert ">notebook</a>" in site.staff()
        assert not any("notebooks.cells" in each for each in seen)
        site.submit("bo", SKIPPED_ROW, notebook=upload(site, mixed(), student="bo")["id"])
        site.staff()
        assert not any("notebooks.pictures" in each for each in seen)
    assert "data:image/png" in site.staff("/student?id=ada")


def test_grading_an_export_finds_the_notebooks_in_the_database(site):
    site.submit("ada", RIGHT, notebook=upload(site, stating(also=[picture(), code("def (")]))["id"])
    site.submit("bo", RIGHT)
    exported = site.desk.run("responses", BANK)
    assert "Notebooks are not in the table" in exported.stderr
    site.desk.write("decisions.yaml", site.desk.run("responses", BANK, "--decisions").stdout)
    site.desk.grade(site.desk.write("responses.csv", exported.stdout), "--decisions", "decisions.yaml", bank=BANK)
    assert [each.name for each in (site.desk.path / "out/notebooks").iterdir()] == ["ada.html"]
    assert "data:image/png" in site.desk.read("out/notebooks/ada.html")
    assert "not valid Python" in site.rows()["ada"]["note"]
    assert site.desk.read("out/grades.csv").splitlines() == site.staff("/grades.csv").lstrip("\ufeff").splitlines()


@sqlite_only
def test_submit_has_a_notebooks_answers_confirmed(site):
    def run(file, *options, **more):
        return site.desk.run("submit", file, "--to", site.links["ada"], *options, **more)

    work = site.desk.write("work.ipynb", mixed())
    assert "answer to spread, stiffest, and --yes confirms no guess" in run(work, "--yes", status=1).stderr
    declined = run(work, input="n\n", status=1).stderr
    assert 'spread: "4.219"  # Taken from cell 3' in declined
    assert 'stiffest: ""  # The notebook does not say clearly' in declined
    assert "cut short" in run(site.desk.write("bad.ipynb", "{"), "--yes", status=1).stderr
    assert site.stored() == []
    assert "Notebook received: work.ipynb" in run(work, input="y\n").stdout
    script = "# Question 1\n# Answer: 1.5\n# Question 2\n# Answer: 2.5\n# Question 3\n# Answer: brass\n"
    assert "Script received: work.py" in run(site.desk.write("work.py", script), "--yes").stdout
    assert [(row["spread"], row["stiffest"]) for row in site.stored()] == [("4.219", ""), ("2.5", "brass")]


@sqlite_only
def test_submit_sends_a_sheet_whatever_is_beside_it(site):
    sheet = site.desk.write("mine.yaml", "answers: {mean: 1, spread: 2, stiffest: brass}")
    arguments = ("--to", site.links["ada"])
    without = site.desk.run("submit", sheet, site.desk.write("bad.ipynb", "{"), *arguments)
    assert ("cut short" in without.stderr, without.stdout.startswith("Stored")) == (True, True)
    added = site.desk.run("submit", site.desk.write("work.ipynb", stating()), sheet, *arguments).stdout
    assert (added.startswith("Already stored"), "Notebook received: work.ipynb" in added) == (True, True)
    assert [row["mean"] for row in site.stored()] == ["1"]
    assert "one of each" in site.desk.run("submit", "work.ipynb", "bad.ipynb", *arguments, status=2).stderr

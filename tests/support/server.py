"""A course with a real server, on SQLite and on PostgreSQL."""

import csv
import os
import socket
import threading
import uuid
from contextlib import contextmanager

import httpx
import pytest
import sqlalchemy as sa
import uvicorn

from grader.server.app import create_app
from support.browser import unavailable

BANK = "questions/springs.yaml"
RIGHT = {"mean": "12.875", "spread": "4.219", "stiffest": "steel"}
SKIPPED_ROW = {"mean": "14.667", "spread": "3.300", "stiffest": "steel"}
KEY = ("12.875", "4.219", "4.218", "squared deviation")
MARKS = ("First row skipped", '"wrong"', '"correct"', "✗", "Score")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, monkeypatch):
    if request.param == "sqlite":
        yield None
        return
    if not (url := os.environ.get("GRADER_TEST_POSTGRES")):
        unavailable("Set GRADER_TEST_POSTGRES to the URL of a PostgreSQL server, as .ci/run does.")
    address, name = sa.make_url(url), f"test_{uuid.uuid4().hex}"
    engine = sa.create_engine(address.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as admin:
        admin.exec_driver_sql(f"CREATE DATABASE {name}")
        monkeypatch.setenv("GRADER_DATABASE_URL", address.set(database=name).render_as_string(hide_password=False))
        yield os.environ["GRADER_DATABASE_URL"]
        admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@contextmanager
def running(folder, database, **options):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        app = create_app(folder, database, **options)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
            app.state.services.store.engine.dispose()


def by_student(table):
    return {row["student"]: row for row in csv.DictReader(table.removeprefix("\ufeff").splitlines())}


def issue_links(desk, base, *options):
    printed = desk.run("links", BANK, "roster.csv", "--base-url", base, *options).stdout
    return {student: row["link"] for student, row in by_student(printed).items()}


@pytest.fixture
def course(springs, database):
    text = springs.read("bank.yaml").replace("springs.py", "../springs.py").replace("stretches.txt", "../stretches.txt")
    springs.write(BANK, text)
    springs.write("roster.csv", "student,name\nada,Sample Ada\nbo,Sample Bo\n=cy/../é,Sample Cy")
    return springs


class Site:
    def __init__(self, desk, base, http):
        self.desk, self.base, self.http = desk, base, http
        self.links = issue_links(desk, base)
        self.secret = desk.run("staff").stdout.strip()

    def submit(self, student, answers, status=201, **extra):
        response = self.http.post(self.links[student], json={"answers": answers, **extra})
        assert response.status_code == status, response.text
        return response.json()

    def staff(self, path="", status=None, **form):
        headers = {"Authorization": f"Bearer {self.secret}"}
        response = self.http.request(
            "POST" if form else "GET", f"{self.base}/staff/springs{path}", headers=headers, data=form
        )
        assert response.status_code == (status or (303 if form else 200)), response.text
        return response.text

    def grades(self):
        return {student: row["score"] for student, row in self.rows().items() if row["score"]}

    def rows(self):
        return by_student(self.staff("/grades.csv"))

    def stored(self):
        return list(csv.DictReader(self.desk.run("responses", BANK).stdout.splitlines()))

    def set(self, setting):
        self.desk.append(BANK, f"{setting}\n")
        self.staff()  # Waits for the key.


@pytest.fixture
def site(course, database):
    with running(course.path, database) as base, httpx.Client(trust_env=False, timeout=30) as http:
        yield Site(course, base, http)

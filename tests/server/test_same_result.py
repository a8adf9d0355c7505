"""For any class, policy and staff actions, the server and the command give the same grades."""

import itertools
import shutil
import time
from datetime import UTC, datetime, timedelta

import httpx
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from support.server import by_student, running

BANK = """
title: Dice
reference: ../dice.py
mistakes: [{id: no_one, replace: sides + 1, with: sides}]
questions:
  - {id: mean, type: number, prompt: The mean, value: mean, decimals: 1}
  - {id: even, type: multiple, prompt: The even, options: ["2", "3", "4, too"], answer: ["2", "4, too"]}
  - {id: ends, type: table, prompt: The ends, columns: [low, high], value: "[1, sides]"}
  - {id: name, type: open, prompt: Why so, rubric: [Symmetry], points: 2}
"""
ROSTER = """student,name,email
007,Sample Zoë,zoe@example.edu
Sam,Sam Sample,sam1@example.edu
sam,Sam Sample,sam2@example.edu
=di,,
"""
students = st.sampled_from(["007", "Sam", "sam", "=di"])
answers = st.fixed_dictionaries(
    {},
    optional={
        "mean": st.sampled_from(["3.5", "4.5", "3,5", "3", "three", "=3.5", '"3.5"', ["3.5", "4"]]),
        "even": st.sampled_from([["2", "4, too"], ["2"], "2; 3", '["2"]']),
        "ends": st.sampled_from([[["1", "6"]], [["1", ""]], "1 8", ["1", "6"], [["1"], ["6"], ["9"]]]),
        "name": st.sampled_from(["Because", "It is\nsymmetric", "'quoted", "-"]),
    },
)
switch = st.sampled_from(["yes", "no"])
submissions = st.tuples(st.just("submit"), st.fixed_dictionaries({"student": students, "answers": answers}))
marks = st.fixed_dictionaries(
    {
        "student": students,
        "question": st.sampled_from(["", "mean", "name"]),
        "points": st.sampled_from(["", "0", "0.5", "1"]),
        "reason": st.sampled_from(["", "No: see 2", "null"]),
    }
)
steps = st.one_of(
    submissions,
    submissions.map(tuple),
    st.tuples(st.just("mark"), marks),
    st.tuples(st.just("extension"), st.fixed_dictionaries({"student": students, "until": st.just("2999-01-01T00:00")})),
    st.tuples(st.just("excuse"), st.fixed_dictionaries({"student": students, "excused": switch})),
    st.tuples(st.just("zeros"), st.fixed_dictionaries({"zeros": switch})),
    st.tuples(st.just("release"), st.fixed_dictionaries({"released": switch})),
    st.tuples(st.sampled_from(["look", "leave"]), st.fixed_dictionaries({"student": students})),
)
PAST = (datetime.now(UTC) - timedelta(hours=30)).isoformat()
policies = st.tuples(
    st.sampled_from(["", "due: 2999-01-01T00:00:00Z", f"due: {PAST}", f"due: {PAST}\nlate: {{per_day: 0.1}}"]),
    st.sampled_from(["", "keep: first", "keep: best"]),
    st.sampled_from(["", "attempts: 2"]),
    st.sampled_from(["", "disclosure: marks", "disclosure: full"]),
    st.sampled_from(["", "vary: {sides: [6, 8]}"]),
).map("\n".join)
decisions = st.lists(
    st.sampled_from(
        [
            "marks: [{student: sam2@example.edu, points: 1, reason: On paper}]",
            "drop: [even]",
            "unreadable: 0.5",
            "mistakes: {no_one: 0.5}",
            "accept: [{question: mean, answer: 3}]",
            "excused: [zoe@example.edu]",
        ]
    ),
    unique=True,
    max_size=2,
).map("\n".join)
later_edits = st.sampled_from(
    [("", ""), ("id: even", "id: evens"), ("id: ends", "id: range"), ("id: name", "id: why"), ("1}", "0}")]
)
_numbers = itertools.count()


# Each example starts a server, so shrinking a failure would take many minutes.
@settings(max_examples=25, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(policies, decisions, st.lists(submissions, min_size=2, max_size=5), st.lists(steps, max_size=10), later_edits)
def test_the_server_and_the_command_agree(desk, database, policy, decided, first, later, edit):
    bank = f"dice{next(_numbers)}"
    path = f"questions/{bank}.yaml"
    shutil.rmtree(desk.path / "questions", ignore_errors=True)
    desk.write("dice.py", "sides = 6\nmean = (sides + 1) / 2")
    desk.write(path, f"id: {bank}{BANK}{policy}")
    desk.write(f"questions/{bank}.decisions.yaml", decided)
    desk.write("roster.csv", ROSTER)

    def enrol():
        return by_student(desk.run("links", path, "roster.csv", "--base-url", "http://x").stdout.replace("'=", "="))

    links = {student: row["link"].removeprefix("http://x") for student, row in enrol().items()}
    staff = {"Authorization": f"Bearer {desk.run('staff').stdout.strip()}"}
    with running(desk.path, database) as base, httpx.Client(base_url=base, trust_env=False, timeout=60) as http:
        for kind, form in (*first, *later):
            if kind == "submit":
                reply = http.post(links[form["student"]], json={"answers": form["answers"]})
            elif kind == "look":
                reply = http.get(links[form["student"]])
            elif kind == "leave":
                desk.write("roster.csv", "\n".join(r for r in ROSTER.split("\n") if not r.startswith(form["student"])))
                enrol()
                continue
            else:
                reply = http.post(f"/staff/{bank}/{kind}", data=form, headers=staff)
            assert reply.status_code in (200, 201, 303, 403, 409), reply.text
        if "drop" not in decided:
            desk.edit(path, *edit)
        deadline = time.monotonic() + 60
        while "has not seen every sheet" in http.get(f"/staff/{bank}", headers=staff).text:
            assert time.monotonic() < deadline, "The search for causes never ended."
        names = ("grades.csv", "canvas.csv", "moodle.csv")
        online = [http.get(f"/staff/{bank}/{name}", headers=staff).raise_for_status().content for name in names]

    # Elsewhere, with neither the database nor the roster.
    shutil.rmtree(desk.path / "offline", ignore_errors=True)
    desk.write("offline/dice.py", desk.read("dice.py"))
    desk.write("offline/questions/bank.yaml", desk.read(path))
    desk.write("offline/responses.csv", desk.run("responses", path).stdout_bytes)
    desk.write("offline/decisions.yaml", desk.run("responses", path, "--decisions").stdout_bytes)
    files = ("offline/questions/bank.yaml", "offline/responses.csv", "--decisions", "offline/decisions.yaml")
    desk.run("grade", *files, "--gradebook", "canvas", "--gradebook", "moodle", "--out", "offline/out")
    assert [(desk.path / "offline/out" / name).read_bytes() for name in names] == online

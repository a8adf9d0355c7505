import json
import subprocess
import sys
import zipfile
from decimal import Decimal
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement
from support.uploads import mixed, stating

OTHER_TYPES = """\
  - {id: ticks, type: multiple, prompt: "a < b & $x^2$", options: [p, q, r, s, t], answer: [p, q], scheme: per_option}
  - {id: part, type: choice, prompt: P, options: [{text: u, correct: true}, {text: v, credit: 0.45, feedback: Near}]}
  - {id: word, type: text, prompt: P, answer: [A*, a star]}
  - {id: grid, type: table, prompt: P, columns: [low, high], answer: [1, 2]}
  - {id: why, type: open, prompt: P, rubric: [Hooke]}
"""


@pytest.fixture
def everything(springs):
    springs.append("bank.yaml", OTHER_TYPES)
    springs.edit("bank.yaml", "mistakes:\n", "mistakes:\n  - {id: alike, replace: spread =, with: spread = 0.6522 +}\n")
    return springs


def moodle_grade(question, number):
    """The first answer that matches, as Moodle's numerical question finds it."""
    for answer in question.iter("answer"):
        text = answer.findtext("text")
        if text == "*" or abs(Decimal(number) - Decimal(text)) <= Decimal(answer.findtext("tolerance")):
            return answer.get("fraction"), answer.findtext("feedback/text")


def test_moodle_xml(everything):
    notes = everything.run("export", "bank.yaml", "--to", "moodle", "--out", "quiz.xml").stdout
    questions = {each.findtext("name/text"): each for each in ElementTree.parse("quiz.xml").iter("question")}
    assert [each.get("type") for each in questions.values()] == [
        *("category", "description", "numerical", "numerical", "multichoice", "multichoice", "multichoice"),
        *("shortanswer", "numerical", "numerical", "essay"),
    ]
    spread = questions["spread"]
    assert [moodle_grade(spread, typed)[0] for typed in ("4.219", "4.2185", "4.2195", "4.871", "9")] == [
        "100",
        "100",
        "0",
        "0",
        "0",
    ]
    feedback = moodle_grade(spread, "4.871")[1]
    assert all(words in feedback for words in ("Things to check", "Sample spread", "Alike"))
    ranges = sorted(
        (Decimal(a.findtext("text")), Decimal(a.findtext("tolerance"))) for a in spread.findall("answer")[:-1]
    )
    assert all(one + reach < other - other_reach for (one, reach), (other, other_reach) in pairwise(ranges))
    assert [a.get("fraction") for a in questions["ticks"].iter("answer")] == ["50", "50", *["-33.33333"] * 3]
    assert questions["word"].findtext("answer/text") == r"A\*"
    assert questions["Instructions"].find("questiontext/file").get("name") == "stretches.txt"
    for name in ("ticks: The scheme", "part: A share of credit", "word: The LMS ignores", "grid: A table"):
        assert name in notes


def test_qti_carries_the_key_only(everything):
    notes = everything.run("export", "bank.yaml", "--to", "qti", "--out", "quiz.zip").stdout
    with zipfile.ZipFile("quiz.zip") as package:
        files = {name: ElementTree.fromstring(package.read(name)) for name in package.namelist()}
    listed = [each.get("href") for each in files["imsmanifest.xml"].iterfind(".//{*}file")]
    assert {*listed, "imsmanifest.xml"} == files.keys()
    items = {item.get("title"): item for item in files[listed[0]].iterfind(".//{*}item")}
    assert len(items) == 9
    bounds = [each.text for each in items["spread"].iterfind(".//{*}conditionvar/*") if each.text]
    assert [round(float(each), 5) for each in bounds] == [4.21813, 4.2195]
    assert "a &lt; b &amp; <span" in items["ticks"].findtext(".//{*}mattext")
    assert len(items["ticks"].findall(".//{*}and/{*}not")) == 3
    labels = {
        each.get("ident"): each.findtext(".//{*}mattext") for each in items["stiffest"].iterfind(".//{*}response_label")
    }
    assert [labels[each.text] for each in items["stiffest"].iterfind(".//{*}varequal")] == ["steel"]
    for words in ("Mistakes are left out", "Upload stretches.txt", "part: Canvas has no part credit"):
        assert words in notes


def _link_library(name, folder):
    library = distribution(name)
    for top in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
        if not (folder / top).exists():
            (folder / top).symlink_to(library.locate_file(top))
    for needed in map(Requirement, library.requires or ()):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            _link_library(needed.name, folder)


@pytest.fixture
def autograder(springs):
    springs.append("bank.yaml", "due: 2026-03-01T00:00:00Z\nlate: {per_day: 0.5}\n")
    # A classmate's decisions travel in the zip too, and must not touch this student's result.
    roster = springs.write("roster.csv", "student,email\ns1,b@example.edu\ns2,a@example.edu")
    marks = "marks: [{student: s1, points: 2.75, reason: On paper}]"
    springs.write("bank.decisions.yaml", f"extensions: {{b@example.edu: 2026-03-11T12:00:00-04:00}}\n{marks}")
    springs.run("export", "bank.yaml", "--roster", roster, "--to", "gradescope", "--out", "autograder.zip")
    root = springs.path / "autograder"
    with zipfile.ZipFile("autograder.zip") as package:
        package.extractall(root / "source")
        assert all(package.getinfo(name).external_attr >> 16 & 0o111 for name in ("setup.sh", "run_autograder"))
    # As after setup.sh, only what the zip asks for can be imported.
    for name in springs.read("autograder/source/requirements.txt").split():
        _link_library(name, root / "source")
    springs.write("autograder/source/venv/bin/python", f'#!/bin/sh\nexec "{sys.executable}" -S "$@"').chmod(0o755)
    for name in ("bank.yaml", "springs.py", "stretches.txt"):
        (springs.path / name).unlink()

    def run(name, content, time="2026-02-28T10:00:00.123456-08:00"):
        metadata = {"id": 1, "created_at": time, "users": [{"email": "a@example.edu", "id": 1, "name": "Sample A"}]}
        springs.write("autograder/submission_metadata.json", json.dumps(metadata))
        springs.write(f"autograder/submission/{name}", content)
        path = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
        subprocess.run(["bash", "source/run_autograder"], cwd=root, env=path, check=True)
        return json.loads((root / "results" / "results.json").read_text())

    return run


def test_gradescope_marks_without_the_course_and_hides_the_answers(autograder):
    sheet = "answers: {mean: 14.667, spread: 3.300, stiffest: steel}"
    results = autograder("answers.yaml", sheet)
    assert (results["score"], results["visibility"], results["stdout_visibility"]) == (1, "after_published", "hidden")
    assert "First row skipped" in json.dumps(results)
    visible = json.dumps([test for test in results["tests"] if test["visibility"] == "visible"])
    assert "14.667" in visible
    assert not any(secret in visible for secret in ("12.875", "4.219", "skipped", "score", "Score"))
    assert autograder("answers.yaml", sheet, "2026-02-28T17:00:00-08:00")["score"] == 0.5


def test_gradescope_tells_a_student_at_once_that_a_file_is_unreadable(autograder):
    results = autograder("answers.yaml", "answers: [")
    assert results["output"].startswith("NOT GRADED")
    assert "not valid YAML" in results["output"]


def _received(results):
    return "".join(test["output"] for test in results["tests"] if test["visibility"] == "visible")


def test_gradescope_takes_a_notebook_alone(autograder):
    right, wrong = (autograder("work.ipynb", mixed(spread)) for spread in ("4.219", "3.300"))
    assert (right["score"], wrong["score"]) == (2, 1)
    assert _received(right).replace("4.219", "3.300") == _received(wrong)
    assert "does not state its answer to spread, stiffest" in _received(wrong)
    assert "spread, needs_review: 3.300\nTaken from cell 3" in wrong["tests"][-1]["output"]
    with_bad_sheet = autograder("answers.yaml", "answers: [")
    assert "not valid YAML" in _received(with_bad_sheet)
    assert "cannot be read" in with_bad_sheet["extra_data"]["held"][0]


def test_gradescope_grades_the_sheet_whatever_notebook_is_beside_it(autograder):
    assert "work.ipynb: The notebook is damaged" in autograder("work.ipynb", "{")["output"]
    broken = autograder("answers.yaml", "answers: {mean: 12.875, spread: 3.300, stiffest: steel}")
    assert (broken["score"], "work.ipynb was not used" in _received(broken)) == (2, True)
    whole = autograder("work.ipynb", stating())
    assert (whole["score"], "Notebook received: work.ipynb" in _received(whole)) == (2, True)
    assert "one of 2 from this student" in _received(autograder("copy.ipynb", mixed()))

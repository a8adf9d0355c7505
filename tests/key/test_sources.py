"""What a kept key rests on, and when open keys are out of date."""

import json
import shutil

import pytest
from support.references import in_a_course, notebook, one_question

from grader import Assignment
from grader.key import sources

HARMLESS = "mistakes:\n  - {id: other_way, harmless: true, replace: .mean, with: .fmean}\n"


def source_digest(bank="bank.yaml"):
    homework = Assignment(bank)
    digest = homework.key_set.source_digest()
    assert homework.runner.executed == 0
    return digest


@pytest.mark.parametrize(
    ("file", "old", "new", "changes"),
    [
        ("springs.py", "load = 1", "load = 2", True),
        ("stretches.txt", "7.5", "7.6", True),
        ("bank.yaml", "value: mean,", "value: mean * 2,", True),
        ("bank.yaml", "value: mean,", "value: mean, accept: '[1]',", True),
        ("bank.yaml", "mistakes:\n", HARMLESS, True),
        ("bank.yaml", "mistakes:\n", "edits: [{replace: '80', with: '81'}]\nmistakes:\n", True),
        ("bank.yaml", "What is the mean stretch?", "Mean?", False),
        ("bank.yaml", "decimals: 3", "decimals: 2", False),
        ("bank.yaml", "value: mean,", "value: mean, unit: cm,", False),
        ("bank.yaml", "with: stdev", "with: variance", False),
        ("bank.yaml", "mistakes:\n", "time_limit: 5\nvary: {load: [1, 2]}\nmistakes:\n", False),
    ],
)
def test_the_source_digest_changes_only_with_what_decides_the_answers(springs, file, old, new, changes):
    before = source_digest()
    springs.edit(file, old, new)
    assert (source_digest() != before) == changes


def test_the_source_digest_survives_a_move_and_needs_no_download(desk, tmp_path_factory):
    top = f"data: {{a: ../data/a.csv, b: {{url: 'http://127.0.0.1:1/b.csv', sha256: '{'0' * 64}'}}}}"
    bank = in_a_course(desk, "import helper\na = b = x = 1", top)
    desk.write("data/a.csv", "1")
    desk.write("reference/helper.py", "")
    moved = shutil.copytree(desk.path, tmp_path_factory.mktemp("elsewhere") / "course")
    assert source_digest(moved / "questions/hw.yaml") == source_digest(bank)
    desk.write("reference/helper.py", "y = 2")
    assert source_digest(moved / "questions/hw.yaml") != source_digest(bank)


def test_the_source_digest_ignores_a_notebooks_prose_and_outputs(desk):
    one_question(desk, notebook("x = 1"), name="solution.ipynb")
    before, content = source_digest(), json.loads(desk.read("solution.ipynb"))
    content["cells"][0]["source"] = ["Other words"]
    content["cells"][1]["outputs"] = [{"output_type": "stream", "text": ["1"]}]
    desk.write("solution.ipynb", json.dumps(content))
    assert source_digest() == before


@pytest.fixture
def corpus(desk):
    """Open keys, of a reference that reads many files."""
    for number in range(200):
        desk.write(f"reference/corpus/{number}.txt", "a")
    desk.write("reference/helper.py", "")
    desk.write("reference/stop.txt", "")
    script = "import glob, helper\nstop = ''\nx = len(glob.glob('corpus/*'))\nopen('log.txt', 'w').close()"
    homework = Assignment(in_a_course(desk, script, "data: {stop: ../reference/stop.txt}"))
    homework.key()
    assert not homework.key_set.are_stale()
    return homework.key_set


@pytest.mark.parametrize("file", ["ref.py", "helper.py", "stop.txt", "corpus/new.txt"])
def test_keys_are_stale_at_once_after_an_edit(desk, corpus, file):
    desk.write(f"reference/{file}", "# other")
    assert corpus.are_stale()


def test_many_files_are_not_searched_on_every_request_but_in_time(desk, corpus, monkeypatch):
    now, searches, take_view = [sources.time.monotonic()], [], sources.take_view
    monkeypatch.setattr(sources.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(sources, "take_view", lambda *arguments: searches.append(1) or take_view(*arguments))
    assert not any(corpus.are_stale() for _ in range(50))
    assert len(searches) <= 1
    desk.write("reference/corpus/7.txt", "bb")
    now[0] += 61
    assert corpus.are_stale()

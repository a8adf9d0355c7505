"""What `grader render` writes, and what it keeps out."""

import gzip
import hashlib

import pytest
from support.paths import ROOT
from support.quizzes import render, run, six_types, varied

from grader import Assignment, load_bank
from grader.quiz.page import quiz_page

QUESTIONS = ROOT / "questions"
SECRETS = ["0.732", "0.7313", "91253", "Bee hive", "beehive", "Wrens have", "Weighed", "a mammal", "pollinat"]


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def found(secrets, folder):
    everything = b"".join(contents(folder).values()).decode()
    return [text for text in secrets if text in everything or hashlib.sha256(text.encode()).hexdigest() in everything]


def test_turning_a_bank_graded_leaves_no_answer_and_keeps_foreign_files(tmp_path):
    out = tmp_path / "out"
    render(six_types(tmp_path, practice=True), out)
    assert found(SECRETS, out) == SECRETS
    (out / "mine.txt").write_text("mine")
    bank = six_types(tmp_path, practice=False)
    bank.write_text(bank.read_text().replace("files: [birds.csv]", ""))
    render(bank, out)
    assert found(SECRETS, out) == []
    assert set(contents(out)) == {"index.html", "quiz.js", "content.js", "mine.txt", ".grader-output.json"}


def test_a_graded_quiz_is_the_same_whatever_the_key(tmp_path):
    bank = six_types(tmp_path, practice=False)
    render(bank, tmp_path / "first")
    text = bank.read_text()
    for old, new in (
        ("correct: true, feedback: Feathers settle it.", "value: tweet"),
        ("credit: 0.5", "correct: true"),
        ("bee, correct: true", "bee"),
        ("0.73182", "12.5"),
        ("Bee hive", "skep"),
        ("91253", "4"),
        ("Wrens have beaks.", "Other words."),
        ("pollination", "honey"),
    ):
        assert old in text
        text = text.replace(old, new)
    bank.write_text(text)
    render(bank, tmp_path / "second")
    assert contents(tmp_path / "first") == contents(tmp_path / "second")


def test_the_homework_gives_away_no_explanation_mistake_or_figure(tmp_path):
    bank = load_bank(QUESTIONS / "lead-scoring.yaml")
    render(bank.path, tmp_path)
    texts = [q.explanation[:30] for q in bank.questions if q.explanation] + [m.title for m in bank.mistakes.values()]
    assert found([*texts, "data:image", "figure:"], tmp_path) == []
    assert "files/leads.csv" in contents(tmp_path)


def test_a_graded_bank_renders_without_its_reference(tmp_path):
    bank = varied(tmp_path, practice=False)
    (tmp_path / "sums.py").write_text("raise SystemExit('never run')")
    render(bank, tmp_path / "out")
    assert found(["Add the numbers", "Stopped one short", "Pair 1"], tmp_path / "out") == ["Add the numbers"]


def test_the_servers_page_holds_no_key_even_for_practice(tmp_path):
    bank = load_bank(six_types(tmp_path, practice=True))
    page = quiz_page(bank, variant={}, student="ada", submit_url="submit", file_urls={})
    assert "Which is a bird?" in page
    assert [text for text in SECRETS if text in page] == []


@pytest.mark.parametrize("files", [("index.html", "quiz.js"), ("content.js", "quiz.js")])
def test_roc_basics_is_under_30_kb_compressed(tmp_path, files):
    render(QUESTIONS / "roc-basics.yaml", tmp_path)
    assert {path.name for path in tmp_path.glob("[!.]*")} == {"index.html", "content.js", "quiz.js"}
    assert sum(len(gzip.compress((tmp_path / name).read_bytes())) for name in files) < 30_000


def test_a_variant_adds_only_its_values_to_a_graded_page(tmp_path):
    sizes = []
    for count in (2, 502):
        bank = varied(tmp_path, practice=False, values=f"{{from: 1, to: {count}}}")
        more = (
            f"  - {{id: q{i}, type: number, prompt: 'Is ${i}x = {{{{ n }}}}$?', value: total}}\n" for i in range(20)
        )
        bank.write_text(bank.read_text() + "".join(more))
        render(bank, tmp_path / "out")
        sizes.append((tmp_path / "out/index.html").stat().st_size)
    assert sizes[1] - sizes[0] < 500 * 35


def test_one_students_page_has_only_their_variant(tmp_path):
    bank = varied(tmp_path, practice=False, values="[111111, 222222, 333333]")
    render(bank, tmp_path / "out", "--student", "ada")
    assert found(["111111", "222222", "333333"], tmp_path / "out") == [str(Assignment(bank).variant("ada")["n"])]


def test_a_capped_practice_quiz_says_so(tmp_path):
    said = run("render", varied(tmp_path, practice=True), "--out", tmp_path / "out", "--variants", 2)
    assert "the first 2 of the bank's 3 variants" in said


@pytest.mark.parametrize(
    ("practice", "server", "message"),
    [(True, "https://grader.example", "submits nothing"), (False, "grader.example", "whole address")],
)
def test_a_server_that_cannot_work_is_refused(tmp_path, practice, server, message):
    bank = six_types(tmp_path, practice=practice)
    assert message in run("render", bank, "--out", tmp_path / "out", "--server", server, status=1)


def test_a_quiz_never_replaces_grades(tmp_path):
    bank, out = six_types(tmp_path, practice=False), tmp_path / "out"
    (tmp_path / "ada.yaml").write_text("{student: ada, answers: {mass: 1}}")
    run("grade", bank, tmp_path / "ada.yaml", "--out", out)
    assert "another command's output" in run("render", bank, "--out", out, status=1)
    assert (out / "grades.csv").exists()

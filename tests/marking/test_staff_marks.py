"""Marks in the decisions file, when the work or the key has changed since."""

import pytest
from support.server import by_student

BANK = """
due: 2026-03-01T00:00:00Z
questions:
  - {id: x, type: number, prompt: X, answer: 2}
  - {id: why, type: open, prompt: Why, rubric: [Because], points: 3}
"""


def grade(desk, decisions, *rows, policy=""):
    desk.write("bank.yaml", BANK + policy)
    desk.write("bank.decisions.yaml", decisions)
    result = desk.grade(desk.write("class.csv", "student,submitted,x,why\n" + "\n".join(rows)))["a"]
    return result["score"], "held" in result


@pytest.mark.parametrize(
    ("marks", "outcome"),
    [
        (["points: 1, answer: Thin"], (1, True)),
        (["points: 1"], (2, True)),
        (["points: 3, answer: Thin"], (4, False)),
        (["points: 1, answer: Thin", "points: 2, answer: Better"], (3, False)),
        (["points: 1", "points: 0, answer: Better"], (2, False)),
    ],
)
def test_the_best_sheet_is_not_final_while_another_could_beat_it(desk, marks, outcome):
    decisions = "marks:\n" + "".join(f"- {{student: a, question: why, reason: r, {each}}}\n" for each in marks)
    assert grade(desk, decisions, "a,2026-02-01,2,Thin", "a,2026-02-02,2,Better", policy="keep: best") == outcome


@pytest.mark.parametrize(
    ("mark", "outcome"),
    [
        ("points: 0.5", (0.5, True)),
        ("points: 0.5, lowers: true", (0.5, False)),
        ("points: 0.5, lowers: false", (1, False)),
        ("points: 0", (0, False)),
    ],
)
def test_a_mark_below_the_key_must_be_meant(desk, mark, outcome):
    assert grade(desk, f"marks: [{{student: a, question: x, reason: r, {mark}}}]", "a,2026-02-01,2,") == outcome


@pytest.mark.parametrize(
    ("more", "row", "outcome"),
    [
        ("", "a,2026-03-05,2,", (1, True)),
        ("", "a,,2,", (1, True)),
        ("", "a,2026-03-05,1,An essay", (0, True)),
        ("", "a,2026-02-01,2,", (0, False)),
        ("", "a,2026-05-01,2,", (0, False)),
        (", lowers: true", "a,2026-03-05,2,", (0, False)),
        (", at: 2026-03-06T00:00:00Z", "a,2026-03-05,2,", (0, False)),
        (", at: 2026-01-01T00:00:00Z", "a,2026-02-01,2,", (1, True)),
    ],
)
def test_a_final_score_does_not_hide_later_work(desk, more, row, outcome):
    decisions = f"extensions: {{a: 2026-04-01T00:00:00Z}}\nmarks: [{{student: a, points: 0, reason: Missing{more}}}]"
    assert grade(desk, decisions, row) == outcome
    assert "staff set the score" in by_student(desk.read("out/grades.csv"))["a"]["note"].lower()


def test_zeros_for_missing_work_are_the_staffs_choice_and_wait_for_an_extension(desk):
    desk.write("bank.yaml", BANK)
    files = [desk.write("class.csv", "student,x,why\na,2,\nb,1,An essay"), "--gradebook", "canvas"]
    files += ["--roster", desk.write("roster.csv", "student\na\nb\nc\nd\ne")]

    def uploaded():
        desk.grade(*files)
        return {row[0]: row.split(",")[-1] for row in desk.read("out/canvas.csv").splitlines()[2:]}

    assert uploaded() == {"a": "1"}
    desk.write("bank.decisions.yaml", "missing: 0\nexcused: [b, d]\nextensions: {e: 2999-01-01T00:00:00Z}")
    assert uploaded() == {"a": "1", "b": "EX", "c": "0", "d": "EX"}

import random
import re

import pytest
import yaml
from support.paths import ROOT
from support.styles import write_homework

from grader import Assignment


def test_a_new_course_grades_and_checks_at_once(desk, monkeypatch):
    desk.write("course/.gitignore", "mine")
    desk.run("init", "course")
    assert {"mine", ".grader/"} <= set(desk.read("course/.gitignore").split())
    assert "exists already" in desk.run("init", "course", status=1).stderr
    monkeypatch.chdir("course")
    assert (
        "Missing values filled with zero" in desk.run("grade", "questions/rentals.yaml", "submissions/rentals").stdout
    )
    desk.run("check", "questions/rentals.yaml")


@pytest.mark.parametrize("bank", ["lead-scoring", "roc-basics", "fraud-metrics", "class-imbalance", "overfitting"])
def test_our_banks_pass(desk, bank):
    assert "No faults." in desk.run("check", ROOT / "questions" / f"{bank}.yaml").stdout


def test_options_are_checked_against_the_data_that_is_passed(springs):
    springs.append("bank.yaml", "  - {id: longest, type: choice, prompt: P, options: [21, 23], value: max(values)}\n")
    assert "none of the options" in springs.run("check", "bank.yaml", status=1).stderr
    springs.write("other.txt", "7.5 11 14 23")
    assert "No faults." in springs.run("check", "bank.yaml", "--data", "stretches=other.txt").stdout


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("replace: pstdev", "replace: pstdevv", "bank.yaml:7: Mistake 'sample': 'pstdevv' is not in the reference"),
        ("with: stdev", "with: nothing", "bank.yaml:7: 'sample' is left out, because its run failed"),
        ("Divide by n.", "You should see 4.219.", "bank.yaml:7: Mistake 'sample': its 'say' holds '4.219'"),
        ("Divide by n.", "'It is $1.2875\\times10^{1}$.'", "which answers 'mean'"),
        ("Divide by n.", "Think of steel.", "holds 'steel', which answers 'stiffest'"),
        ("    decimals: 3", "    abs: 1", "bank.yaml:16: Question 'spread': 'abs: 1' lets 4.9 pass for 4.2"),
        ("    decimals: 3", "    rel: 0.2", "'sample' passes on every question that it changes. Use 'decimals: 1'"),
        ("The root", "See ![it](figure:plot). The root", "draws no figure 'plot'"),
        ("value: mean,", "value: mean / 50, unit: '%',", "If you mean 25.8%"),
        ("files: [stretches]", "files: [springs.py]", "holds the answers"),
    ],
)
def test_check_fails_on_a_fault(springs, old, new, words):
    springs.edit("bank.yaml", old, new)
    assert words in springs.run("check", "bank.yaml", status=1).stderr


def test_check_finds_a_tables_cell_in_what_is_said(springs):
    springs.append("bank.yaml", "  - {id: t, type: table, prompt: P, rows: [a], columns: [b, c], answer: [[17, 23]]}\n")
    springs.edit("bank.yaml", "Divide by n.", "There are 23 of them.")
    assert "holds '23', which answers 't'" in springs.run("check", "bank.yaml", status=1).stderr


def test_check_says_what_the_bank_can_and_cannot_tell(springs):
    more = """mistakes:
  - {id: nothing, replace: load = 1, with: load = 1.0}
  - {id: twin, replace: "stiffest = max", with: "stiffness['brass'] = 99; stiffest = max"}
"""
    springs.edit("bank.yaml", "mistakes:\n", more)
    springs.append(
        "bank.yaml",
        "  - {id: top, type: number, prompt: P, value: \"stiffness['brass'] + 0.25\", decimals: 1, points: 0}\n",
    )
    printed = springs.run("check", "bank.yaml").stdout
    assert "spread: sample, header" in printed
    assert "No question catches\n  nothing" in printed
    assert "twin and softest: separated by top" in printed
    assert "'top' is 40.25, on a rounding edge" in printed
    assert "recommended" in printed


def test_suggest_finds_a_dropped_argument_in_a_regression(desk):
    desk.write(
        "ridge.py",
        """
        import numpy as np

        rng = np.random.default_rng(3)
        x = rng.uniform(0, 10, size=60)
        y = 2 + x**1.5 + rng.normal(0, 1 + x)
        slope, intercept = np.polyfit(x[:40], y[:40], 1, w=1 / (1 + x[:40]))
        errors = y[40:] - (slope * x[40:] + intercept)
        rmse = np.sqrt(np.mean(errors**2))
        """,
    )
    questions = "".join(
        f"- {{id: {n}, type: number, prompt: P, value: {n}, decimals: 3}}\n" for n in ("slope", "intercept", "rmse")
    )
    desk.write("bank.yaml", f"reference: ridge.py\nquestions:\n{questions}")
    theirs = {}
    exec(desk.read("ridge.py").replace(", w=1 / (1 + x[:40])", ""), theirs)
    row = "{slope:.3f},{intercept:.3f},{rmse:.3f}".format(**theirs)
    desk.write("class.csv", f"student,slope,intercept,rmse\na,{row}\nb,{row}\nc,1,2,3")
    printed = desk.run("suggest", "bank.yaml", "class.csv").stdout
    assert printed.splitlines()[0] == "# model.argument_left_out: without `w=`"
    assert printed.splitlines()[2] == "# Explains 2 students, 2 to the digit."

    desk.write("pasted.yaml", printed)
    desk.append("bank.yaml", "mistakes: pasted.yaml\n")
    desk.run("check", "bank.yaml")
    assert desk.grade("class.csv")["a"]["diagnoses"][0]["mistakes"] == ["model_argument_left_out"]


def test_suggest_finds_the_solver_without_a_mistakes_file(desk):
    bank = (ROOT / "questions" / "lead-scoring.yaml").read_text().replace("../reference", str(ROOT / "reference"))
    desk.write("bank.yaml", bank.replace("\nmistakes:", "\n# mistakes:"))
    printed = desk.run("suggest", "bank.yaml", ROOT / "submissions" / "lead-scoring", "--top", "40").stdout
    entries = yaml.safe_load(printed)
    solver = next(each for each in entries if each["id"] == "model_default_solver")
    assert (solver["replace"], solver["with"], solver["unstable"]) == ('solver="liblinear", ', "", True)
    assert [each.get("unstable", False) for each in entries] == sorted(each.get("unstable", False) for each in entries)


def test_suggest_finds_a_seed_that_is_passed_by_position_and_offers_nothing_unseeded(desk):
    desk.write(
        "draws.py",
        """
        import random

        def draw(seed=None):
            return random.Random(seed).random()

        x = draw(7)
        ys = [draw(n) for n in (3, 4)]
        """,
    )
    desk.write(
        "bank.yaml",
        """
        reference: draws.py
        questions:
          - {id: x, type: number, prompt: P, value: x, decimals: 6}
          - {id: y, type: number, prompt: P, value: sum(ys), decimals: 6}
        """,
    )
    desk.write("class.csv", f"student,x,y\na,{random.Random(42).random()},")
    (entry,) = yaml.safe_load(desk.run("suggest", "bank.yaml", "class.csv").stdout)
    assert entry["with"] == "x = draw(42)"
    everything = desk.run("suggest", "bank.yaml", "--top", "99").stdout
    assert "draw()" not in everything
    desk.write("pasted.yaml", everything)
    desk.edit("bank.yaml", "questions:", "mistakes: pasted.yaml\nquestions:")
    assert Assignment("bank.yaml").key().failed_mistakes == ()


def test_check_says_which_working_would_tell_causes_apart(desk):
    write_homework(desk.path, "formulas")
    question = "{id: fast, type: choice, prompt: P, options: [1, 100], closest: true, value: reach + energy}"
    desk.write("bank.yaml", f"reference: reference.py\nquestions:\n  - {question}\n")
    printed = desk.run("check", "bank.yaml").stdout
    now, *with_each = map(int, re.findall(r"(?:tell|With it,) (\d+) of", printed))
    assert 1 <= len(with_each) <= 4
    assert now < with_each[0] <= with_each[-1]

    desk.append("bank.yaml", printed[printed.index("  - id:") : printed.rindex("points: 0")] + "points: 0\n")
    assert int(re.search(r"tell (\d+) of", desk.run("check", "bank.yaml").stdout + "tell 999 of")[1]) >= with_each[-1]
    assert {"reach", "energy"} & desk.key().keys()

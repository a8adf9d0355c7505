"""The main homework on the repository's own data, against a solution that shares no code with its reference."""

import re
import subprocess
import sys
from itertools import pairwise

import cohort
import pandas as pd
import pytest
import yaml
from baselines import course_style
from scoring import score
from support.examples import accused_guessers, assignment, diagnoses
from support.paths import ROOT

from grader import Assignment
from grader.diagnosis.catalogue import listed

#: Each cause costs a second, so these stand for the pairs and the unlisted mistakes. benchmarks/accuracy.py has them
#: all, among them the cousins of listed mistakes that docs/diagnosis.md says are misnamed.
SOME_OTHERS = [("lbfgs", "hard_labels"), ("split_60_40", "sample_std"), ("three_folds",), ("split_seed_0",)]


@pytest.fixture(scope="module")
def course():
    return assignment("lead-scoring")


@pytest.fixture(scope="module")
def solved():
    """The student-style solution's answers, by cause."""
    return cohort.solve_causes(causes=cohort.SINGLES + SOME_OTHERS)


def sheet(values, questions=cohort.QUESTIONS):
    return {name: cohort.as_typed(name, values[name], places=3) for name in questions}


@pytest.fixture(scope="module")
def right(solved):
    return sheet(solved[cohort.RIGHT])


def test_the_reference_agrees_with_the_instructions_followed_the_long_way(course, solved):
    assert course.key().answers == pytest.approx(solved[cohort.RIGHT], abs=1e-5)


def test_every_mistake_is_run_alone_and_every_two_common_ones_together(course):
    causes = {frozenset(cause.mistakes) for cause in course.key().causes}
    assert causes == set(map(frozenset, cohort.SINGLES + cohort.PAIRS))


def test_each_stable_mistake_gives_what_a_student_who_made_it_gets(course, solved):
    for name, cause in listed(course.bank, course.key()).singles.items():
        if not course.bank.mistakes[name].unstable:
            assert cause.values == pytest.approx(solved[(name,)], abs=1e-4), name


def test_a_table_can_ask_for_the_folds(course, desk):
    desk.write(
        "bank.yaml",
        f"""
        reference: {course.bank.reference}
        data: {{leads: {course_style.LEADS}}}
        questions:
          - {{id: folds, type: table, prompt: P, columns: [1, 2, 3, 4, 5], value: "aucs[1]", decimals: 3}}
        """,
    )
    switches = course_style.Switches()
    rows = course_style.split(course_style.prepare(course_style.LEADS, switches), switches)
    typed = " ".join(f"{auc:.3f}" for auc in course_style.fold_aucs(rows["full_train"], 1, switches))
    assert Assignment("bank.yaml").mark({"folds": typed}).score == 1


@pytest.mark.parametrize("threshold", ["0.38", "0.39", "0.40", "0.41", "0.42"])
@pytest.mark.parametrize("auc", ["0.801", "0.802"])
def test_lbfgs_is_likely_wherever_it_stops(course, solved, auc, threshold):
    answers = sheet(solved[("lbfgs",)]) | {"val_auc": auc, "f1_threshold": threshold}
    assert diagnoses(course, **answers) == [("lbfgs", "likely")]


@pytest.mark.parametrize("answered", [[], cohort.QUESTIONS, ["val_auc", "best_c"]])
def test_a_lone_std_offers_lbfgs_first_and_accuses_nobody(course, right, answered):
    found = diagnoses(course, **{name: right[name] for name in answered} | {"cv_std": "0.016"})
    assert found[0] == ("lbfgs", "possible")
    assert {each[-1] for each in found} == {"possible"}


def test_the_target_as_an_answer_is_wrong_and_diagnosed(course, right):
    answers = right | {"best_feature": "converted"}
    assert course.mark(answers).marks["best_feature"].status == "wrong"
    assert course.mark({"best_feature": "industry"}).marks["best_feature"].status == "unreadable"
    assert diagnoses(course, **answers) == [("target_in_scan", "likely")]


def test_mistakes_that_were_never_run_together_are_found_side_by_side(course, solved):
    answers = sheet(solved[("doubled_std",)]) | {"best_feature": "converted"}
    assert diagnoses(course, **answers)[0][:2] == ("target_in_scan", "doubled_std")


def test_a_student_who_cuts_digits_off_is_not_accused(course, solved, right):
    numbers = [name for name in cohort.QUESTIONS if name not in cohort.CHOICES]
    result = course.mark(right | {name: f"{solved[cohort.RIGHT][name]:.6f}"[:5] for name in numbers})
    assert "cut short" in result.marks["cv_std"].slip
    assert all(each.confidence == "possible" for each in result.diagnoses)


def test_guessing_is_not_accused(course):
    assert accused_guessers(course, 2000) <= 10


def test_a_generated_class_is_marked_and_diagnosed_as_labelled(course, solved, tmp_path):
    students = cohort.make_cohort([solved], count=1000, seed=0)
    sheets = course.read(cohort.write_cohort(students, tmp_path / "class.csv"))
    course.write(course.grade(sheets), tmp_path / "out", reports=False)
    results = tmp_path / "out" / "results.jsonl"
    assert [measure for measure in score(students, results).values() if not measure.met] == []

    # The scorer must be able to fail: give each student the label of the next.
    mislabelled = [other._replace(id=one.id) for one, other in pairwise(students)]
    assert [name for name, measure in score(mislabelled, results).items() if measure.met] == []


def test_the_pandas_baseline_has_the_right_key(solved, tmp_path):
    pd.DataFrame(
        [
            {"student": "right", **sheet(solved[cohort.RIGHT])},
            {"student": "one wrong", **sheet(solved[("doubled_std",)])},
        ]
    ).to_csv(tmp_path / "class.csv", index=False)
    script = ROOT / "benchmarks" / "baselines" / "pandas_grader.py"
    subprocess.run([sys.executable, script, tmp_path / "class.csv", tmp_path / "grades.csv"], check=True)
    assert pd.read_csv(tmp_path / "grades.csv")["score"].tolist() == [6, 5]


@pytest.fixture(scope="module")
def with_options(course, tmp_path_factory):
    """The bank of six choices, with options that suit our data. It shares the key of the bank of numbers."""
    bank = yaml.safe_load((ROOT / "questions" / "zoomcamp-2026-hw4.yaml").read_text())
    bank["reference"] = str(course.bank.reference)
    bank["mistakes"] = str(ROOT / "reference" / "lead_scoring.mistakes.yaml")
    options = {
        "val_auc": [0.497, 0.597, 0.697, 0.797],
        "crossing": [0.38, 0.58, 0.68, 0.88],
        "f1_threshold": [0.2, 0.5, 0.7, 0.9],
        "cv_std": [0.004, 0.015, 0.02, 0.09],
    }
    for question in bank["questions"]:
        question["options"] = options.get(question["id"], question["options"])
    path = tmp_path_factory.mktemp("options") / "bank.yaml"
    path.write_text(yaml.safe_dump(bank))
    return Assignment(path, data={"leads": course_style.LEADS}, keys=[course.key()])


def test_a_right_number_picks_its_option_however_it_is_typed(with_options, right):
    result = with_options.mark(right | {"val_auc": "0.6972", "best_c": "C=1e-3"})
    assert (result.score, result.diagnoses) == (6, ())


@pytest.mark.parametrize("mistake", ["lbfgs", "hard_labels", "target_in_scan", "zero_crossing"])
def test_options_alone_make_a_cause_possible(with_options, solved, mistake):
    nearest = {question.id: question.typed(solved[(mistake,)][question.id]) for question in with_options.bank.questions}
    assert diagnoses(with_options, **nearest)[0] == (mistake, "possible")


def test_numbers_typed_in_place_of_options_make_a_cause_likely(with_options, solved):
    answers = {name: cohort.as_typed(name, solved[("split_seed_42",)][name], places=4) for name in cohort.GRADED}
    assert diagnoses(with_options, **answers) == [("split_seed_42", "likely")]


def test_the_sample_lbfgs_report_has_its_figures_and_needs_no_other_file(course):
    page = course.report(course.grade(course.read(ROOT / "submissions/lead-scoring/lbfgs.yaml")).results[0])
    assert page.index("/ 6") < page.index("Default solver instead of liblinear") < page.index("Your answers")
    assert page.count('<img src="data:image/svg+xml') == page.count("<img") == 3


def test_the_package_knows_nothing_of_this_homework():
    sources = {path: path.read_text().lower() for path in (ROOT / "grader").rglob("*.py")}
    assert [word for word in ("lead_scor", "annual_income") if word in " ".join(sources.values())] == []
    # Only the library of mistakes, and the code that remembers calls, have reason to know scikit-learn.
    knowing = {path.parent.name for path, text in sources.items() if re.search("sklearn|lbfgs|liblinear", text)}
    assert knowing == {"runs", "kit", "library", "operators"}

"""Extras that need other people's data: ML Zoomcamp's file and its published figures, and labelled cohorts.

conftest.py leaves this file out when their folder is absent. The other files test the same behaviour on our own data.
"""

import csv
import subprocess
import sys

import pytest
from support.examples import accused_guessers, diagnoses, graded_samples, told_as_likely
from support.paths import OUTSIDE, ROOT
from support.typed_numbers import statuses

from grader import Assignment

COURSE_FILE = OUTSIDE / "data" / "course_lead_scoring_2026.csv"
COHORTS = OUTSIDE / "cohorts"
ZOOMCAMP = ROOT / "questions" / "zoomcamp-2026-hw4.yaml"
PUBLISHED = {
    **{"best_feature": "lead_score", "auc_annual_income": "0.608", "auc_number_of_courses_viewed": "0.723"},
    **{"auc_interaction_count": "0.765", "auc_lead_score": "0.788", "val_auc": "0.732", "crossing": "0.63"},
    **{"f1_threshold": "0.41", "f1": "0.758", "cv_mean": "0.732", "cv_std": "0.007"},
    **{"mean_c_small": "0.617", "std_c_small": "0.019", "mean_c_medium": "0.749", "std_c_medium": "0.010"},
    **{"mean_c_large": "0.732", "std_c_large": "0.007", "best_c": "0.001"},
}


@pytest.fixture(scope="module")
def course():
    return Assignment(ROOT / "questions" / "lead-scoring.yaml", data={"leads": COURSE_FILE})


@pytest.fixture(scope="module")
def zoomcamp():
    return Assignment(ZOOMCAMP, data={"leads": COURSE_FILE})


@pytest.fixture(scope="module")
def samples(zoomcamp):
    return graded_samples(zoomcamp, ZOOMCAMP.stem)


def test_the_published_figures(course):
    answers = course.key().answers
    assert {name: course.bank.by_id[name].typed(value) for name, value in answers.items()} == PUBLISHED
    assert (answers["val_auc"], answers["cv_std"]) == pytest.approx((0.7318222288, 0.0068532332), abs=5e-6)
    assert sum(len(cause.mistakes) == 1 for cause in course.key().causes) == 24
    assert sum(len(cause.mistakes) == 2 for cause in course.key().causes) == 21


def test_the_published_folds_and_crossing(course, desk):
    desk.write(
        "bank.yaml",
        f"""
        reference: {course.bank.reference}
        data: {{leads: {course.data.path("leads")}}}
        questions:
          - {{id: folds, type: table, prompt: P, columns: [1, 2, 3, 4, 5], value: "aucs[1]", decimals: 3}}
          - {{id: at, type: table, prompt: P, columns: [p, r], value: "precision[63], recall[63]", decimals: 3}}
        """,
    )
    assert Assignment("bank.yaml").mark({"folds": "0.731 0.730 0.736 0.741 0.721", "at": "0.733 0.725"}).score == 2


@pytest.mark.parametrize("threshold", ["0.32", "0.36", "0.40", "0.41", "0.43"])
@pytest.mark.parametrize("auc", ["0.786", "0.787", "0.788", "0.789"])
def test_lbfgs_with_its_other_values_is_likely(course, auc, threshold):
    sheet = {"val_auc": auc, "crossing": "0.55", "f1_threshold": threshold, "cv_std": "0.013", "best_c": "1"}
    found = diagnoses(course, **sheet)
    if auc == "0.788" and threshold in ("0.40", "0.41"):
        # Scaling the numerical columns gives every wrong answer of these two sheets too.
        assert {("features.scaled", "possible"), ("lbfgs", "possible")} <= set(found)
    else:
        assert found == [("lbfgs", "likely")]


@pytest.mark.parametrize("others", [{}, PUBLISHED, {name: PUBLISHED[name] for name in ("val_auc", "best_c")}])
def test_a_lone_std_offers_lbfgs_first_and_accuses_nobody(course, others):
    found = diagnoses(course, **others | {"cv_std": "0.013"})
    assert found[0] == ("lbfgs", "possible")
    assert {each[-1] for each in found} == {"possible"}


def test_the_target_as_an_answer_is_wrong_and_diagnosed(course):
    sheet = PUBLISHED | {"best_feature": "converted"}
    assert course.mark(sheet).marks["best_feature"].status == "wrong"
    assert course.mark({"best_feature": "industry"}).marks["best_feature"].status == "unreadable"
    assert diagnoses(course, **sheet) == [("target_in_scan", "likely")]


def test_mistakes_that_were_never_run_together_are_found_side_by_side(course):
    stds = {"cv_std": "0.014", "std_c_small": "0.037", "std_c_medium": "0.020", "std_c_large": "0.014"}
    found = diagnoses(course, **PUBLISHED | stds | {"best_feature": "converted"})
    assert found[0][:2] == ("target_in_scan", "doubled_std")


def test_a_student_who_cuts_digits_off_is_not_accused(course):
    found = diagnoses(course, **PUBLISHED | {"val_auc": "0.731", "f1": "0.757"})
    assert all(each[-1] == "possible" for each in found)


def test_guessing_is_not_accused(course):
    assert accused_guessers(course, 2000) <= 10


@pytest.mark.parametrize("cohort", ["real", "simulated"])
def test_the_labelled_cohorts(course, tmp_path, cohort):
    course.write(course.grade(course.read(COHORTS / f"{cohort}.csv")), tmp_path, reports=False)
    command = [sys.executable, COHORTS / "score.py", tmp_path / "results.jsonl", COHORTS / f"{cohort}.labels.json"]
    scored = subprocess.run(command, capture_output=True, text=True)
    assert scored.returncode == 0, scored.stdout


def test_the_labelled_typed_numbers(desk):
    with open(COHORTS / "numbers.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    cases = [(f"answer: {row['answer']}, {row['tolerance']}", row["typed"]) for row in rows]
    assert statuses(desk, cases) == [row["status"] for row in rows]


def test_zoomcamp_key(zoomcamp):
    assert zoomcamp.key().answers == {
        "best_feature": "lead_score",
        "val_auc": pytest.approx(0.7318222288, abs=1e-6),
        "crossing": 0.63,
        "f1_threshold": 0.41,
        "cv_std": pytest.approx(0.0068532332, abs=1e-6),
        "best_c": 0.001,
    }
    assert not zoomcamp.key().failed_mistakes


def test_the_zoomcamp_bank_passes_its_check(desk):
    assert "No faults." in desk.run("check", ZOOMCAMP, "--data", f"leads={COURSE_FILE}").stdout


def test_zoomcamp_samples_are_told_of_the_mistakes_that_they_made(samples):
    assert told_as_likely(samples) == {"05": {"target_in_scan"}, "06": {"split_seed_42"}}


@pytest.mark.parametrize(
    ("student", "mistake"),
    [("02", "lbfgs"), ("04", "hard_labels"), ("08", "zero_crossing"), ("lbfgs", "lbfgs")],
)
def test_zoomcamp_options_make_a_cause_possible(samples, student, mistake):
    first = samples[student].diagnoses[0]
    assert (first.mistakes, first.confidence) == ((mistake,), "possible")


@pytest.mark.parametrize("student", ["01", "03"])
def test_right_zoomcamp_sheets_are_right_however_they_are_typed(samples, student):
    result = samples[student]
    assert {mark.status for mark in result.marks.values()} == {"correct"}
    assert result.score == 6
    assert not result.diagnoses

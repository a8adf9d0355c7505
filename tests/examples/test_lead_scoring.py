import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from support.paths import ROOT

from grader import Assignment

BANK = ROOT / "questions" / "lead-scoring.yaml"
PUBLISHED = {
    **{"best_feature": "lead_score", "auc_annual_income": "0.608", "auc_number_of_courses_viewed": "0.723"},
    **{"auc_interaction_count": "0.765", "auc_lead_score": "0.788", "val_auc": "0.732", "crossing": "0.63"},
    **{"f1_threshold": "0.41", "f1": "0.758", "cv_mean": "0.732", "cv_std": "0.007"},
    **{"mean_c_small": "0.617", "std_c_small": "0.019", "mean_c_medium": "0.749", "std_c_medium": "0.010"},
    **{"mean_c_large": "0.732", "std_c_large": "0.007", "best_c": "0.001"},
}


@pytest.fixture(scope="module")
def course(shared):
    return Assignment(BANK, data={"leads": shared / "data" / "course_lead_scoring_2026.csv"})


def diagnoses(course, **answers):
    return [(*each.mistakes, each.confidence) for each in course.mark(answers).diagnoses]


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
    assert diagnoses(course, **sheet) == [("lbfgs", "likely")]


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
    rng, names = np.random.default_rng(0), ["val_auc", "crossing", "f1_threshold", "cv_std"]
    guesses = rng.uniform([0.55, 0.3, 0.2, 0.002], [0.9, 0.8, 0.7, 0.04], (2000, 4))
    sheets = [{n: course.bank.by_id[n].typed(float(v)) for n, v in zip(names, row, strict=True)} for row in guesses]
    assert sum(each[-1] == "likely" for sheet in sheets for each in diagnoses(course, **sheet)) <= 10


@pytest.mark.parametrize("cohort", ["real", "simulated"])
def test_the_shared_cohorts(course, shared, tmp_path, cohort):
    cohorts = shared / "cohorts"
    course.write(course.grade(course.read(cohorts / f"{cohort}.csv")), tmp_path, reports=False)
    command = [sys.executable, cohorts / "score.py", tmp_path / "results.jsonl", cohorts / f"{cohort}.labels.json"]
    scored = subprocess.run(command, capture_output=True, text=True)
    assert scored.returncode == 0, scored.stdout


def test_the_reference_agrees_with_the_instructions_followed_the_long_way():
    table = pd.read_csv(ROOT / "reference" / "data" / "leads.csv")
    table = table.fillna({name: 0 if table[name].dtype.kind in "if" else "NA" for name in table})
    rest, _ = train_test_split(table, test_size=0.2, random_state=1)
    train, val = train_test_split(rest, test_size=0.25, random_state=1)

    def records(rows):
        return rows.drop(columns="converted").to_dict("records")

    def model(C):
        return make_pipeline(DictVectorizer(sparse=False), LogisticRegression(solver="liblinear", C=C, max_iter=1000))

    scores = model(1).fit(records(train), train.converted).predict_proba(records(val))[:, 1]
    folds = KFold(5, shuffle=True, random_state=1)
    aucs = cross_val_score(model(0.001), records(rest), rest.converted, cv=folds, scoring="roc_auc")
    expected = {
        "val_auc": roc_auc_score(val.converted, scores),
        "f1": max(f1_score(val.converted, scores >= step / 100) for step in range(101)),
        "mean_c_medium": aucs.mean(),
        "std_c_medium": aucs.std(),
    }
    answers = Assignment(BANK).key().answers
    assert {name: answers[name] for name in expected} == pytest.approx(expected, abs=1e-5)


def test_the_sample_lbfgs_report_has_its_figures_and_needs_no_other_file():
    homework = Assignment(BANK)
    page = homework.report(homework.grade(homework.read(ROOT / "submissions/lead-scoring/lbfgs.yaml")).results[0])
    assert page.index("/ 6") < page.index("Default solver instead of liblinear") < page.index("Your answers")
    assert page.count('<img src="data:image/svg+xml') == page.count("<img") == 3


def test_the_package_knows_nothing_of_this_homework():
    sources = " ".join(path.read_text() for path in (ROOT / "grader").rglob("*.py")).lower()
    assert [word for word in ("lbfgs", "liblinear", "lead_scor", "sklearn") if word in sources] == []

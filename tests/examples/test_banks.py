"""The example course: its keys, its instructions and its sample classes."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import resample
from support.examples import assignment, graded_samples, told_as_likely
from support.paths import ROOT

# By bank, the mistakes that each sample student must be told of as likely. Nobody else may be.
LIKELY = {
    "lead-scoring": {
        "02": {"lbfgs"},
        "04": {"hard_labels"},
        "06": {"lbfgs"},
        "07": {"sample_std"},
        "10": {"split_seed_42"},
        "12": {"lbfgs"},
        "13": {"scores_not_reset"},
        "16": {"target_as_feature"},
        "18": {"lbfgs"},
        "20": {"lbfgs", "hard_labels"},
        "22": {"split_60_40"},
        "24": {"target_in_scan"},
        "hard-labels": {"hard_labels"},
        "lbfgs": {"lbfgs"},
    },
    "roc-basics": {},
    "fraud-metrics": {
        "02": {"no_class_weight"},
        "03": {"transposed_matrix"},
        "04": {"no_stratify"},
        "06": {"scored_on_train"},
        "07": {"precision_for_recall"},
        "08": {"wrong_class"},
        "09": {"macro_for_weighted"},
        "no-class-weight": {"no_class_weight"},
    },
    "class-imbalance": {
        "02": {"resampled_before_split"},
        "03": {"inverted_weights"},
        "05": {"resampled_test"},
        "06": {"hard_labels"},
        "07": {"no_stratify"},
        "resampled-first": {"resampled_before_split"},
    },
    "overfitting": {
        "02": {"plain_kfold"},
        "03": {"default_scoring"},
        "04": {"cv_on_all_rows"},
        "05": {"doubled_std"},
        "07": {"no_shuffle"},
        "08": {"sample_std"},
        "default-scoring": {"default_scoring"},
    },
}


@cache
def samples(bank):
    return graded_samples(assignment(bank), bank)


def key(bank):
    return assignment(bank).key().answers


def assert_correct(bank, answers):
    marks = assignment(bank).mark(answers).marks
    assert {question: marks[question].status for question in answers} == dict.fromkeys(answers, "correct")


def at_three_places(*numbers):
    return tuple(f"{number:.3f}" for number in numbers)


def test_roc_basics_is_a_practice_quiz_of_every_type():
    bank = assignment("roc-basics").bank
    assert bank.practice and not bank.reference and not bank.images
    assert {each.type for each in bank.questions} == {"choice", "multiple", "number", "table", "text", "open"}
    assert bank.questions[0].id == "roc_curve"


@pytest.mark.parametrize(
    ("letter", "status", "feedback"),
    [("A", "correct", "threshold"), ("B", "wrong", "learning curve"), ("C", "wrong", "chance")],
)
def test_roc_curve_options(letter, status, feedback):
    mark = assignment("roc-basics").mark({"roc_curve": letter}).marks["roc_curve"]
    assert mark.status == status
    assert feedback in mark.feedback[0]


def test_roc_basics_arithmetic():
    spam, flagged = [1] * 50 + [0] * 150, [1] * 30 + [0] * 20 + [1] * 10 + [0] * 140
    answers = {
        "matrix": metrics.confusion_matrix(spam, flagged),
        "precision": 20 / 25,
        "recall": 18 / 24,
        "f1": 2 / (1 / 0.9 + 1 / 0.1),
        "auc_by_hand": metrics.roc_auc_score([1, 1, 0, 0, 0], [0.9, 0.4, 0.7, 0.3, 0.1]),
        "costs": 10 / (10 + 90),
    }
    assert_correct("roc-basics", {question: str(value) for question, value in answers.items()})


def test_fraud_metrics_key():
    answers = key("fraud-metrics")
    assert answers["baseline_matrix"] == [[1455, 0], [45, 0]]
    assert answers["matrix"] == [[1253, 202], [12, 33]]
    assert answers["prefers_model"] == ["recall", "f1", "macro_f1"]
    scores = {
        "baseline_accuracy": 0.97,
        "precision": 0.140,
        "recall": 0.733,
        "f1": 0.236,
        "accuracy": 0.857,
        "macro_f1": 0.579,
        "weighted_f1": 0.901,
    }
    assert {question: round(answers[question], 3) for question in scores} == scores


def test_class_imbalance_counts():
    answers = key("class-imbalance")
    assert answers["majority_accuracy"] == pytest.approx(0.955)
    assert round(answers["study_recall"], 2) == 0.19
    assert [round(weight, 2) for weight in answers["study_weights"]] == [0.53, 8.75]


@pytest.mark.parametrize("remedy", ["oversampled", "undersampled", "weighted"])
def test_rebalancing_trades_precision_and_accuracy_for_recall(remedy):
    answers = key("class-imbalance")
    change = {metric: answers[remedy][metric] - plain for metric, plain in answers["plain"].items()}
    assert change["recall"] > 0.5
    assert change["precision"] < -0.3
    assert change["accuracy"] < -0.1
    assert abs(change["auc"]) < 0.01


def test_class_imbalance_instructions_give_the_key():
    df = pd.read_csv(ROOT / "reference" / "data" / "pumps.csv")
    assert len(df) == 2000 and df["failed"].mean() == pytest.approx(0.05, abs=0.005)
    train, test = train_test_split(df, test_size=0.3, stratify=df["failed"], random_state=3)
    sound, failed = train.query("failed == 0"), train.query("failed == 1")
    more = resample(failed, replace=True, n_samples=len(sound), random_state=3)
    fewer = resample(sound, replace=False, n_samples=len(failed), random_state=3)
    answers = {}
    for name, rows, weight in [
        ("plain", train, None),
        ("oversampled", pd.concat([sound, more]), None),
        ("undersampled", pd.concat([fewer, failed]), None),
        ("weighted", train, "balanced"),
    ]:
        model = LogisticRegression(max_iter=1000, class_weight=weight).fit(rows.iloc[:, :5], rows["failed"])
        tn, fp, fn, tp = metrics.confusion_matrix(test["failed"], model.predict(test.iloc[:, :5])).ravel()
        auc = metrics.roc_auc_score(test["failed"], model.predict_proba(test.iloc[:, :5])[:, 1])
        answers[name] = at_three_places((tn + tp) / len(test), tp / (tp + fp), tp / (tp + fn), auc)
    assert_correct("class-imbalance", answers)


def test_overfitting_shows_what_its_explanations_say():
    answers = key("overfitting")
    models = ["deep", "shallow", "logistic"]
    assert sorted(models, key=lambda name: -answers[name]["train"]["auc"]) == models
    assert sorted(models, key=lambda name: answers[name]["test"]["auc"]) == models
    assert sorted(models, key=lambda name: answers["cv"][name]["mean"]) == models
    assert answers["deep"]["train"]["auc"] - answers["deep"]["test"]["auc"] > 0.3
    assert answers["logistic"]["train"]["auc"] - answers["logistic"]["test"]["auc"] < 0.02
    assert answers["better_forest"] == "shallow"


def test_overfitting_instructions_give_the_key():
    X = pd.read_csv(ROOT / "reference" / "data" / "payments.csv")
    y = X.pop("fraud")
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=5)
    answers = {"cv": ()}
    for name, model in [
        ("deep", RandomForestClassifier(n_estimators=50, max_depth=20, random_state=5)),
        ("shallow", RandomForestClassifier(n_estimators=50, max_depth=5, random_state=5)),
        ("logistic", make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=1000))),
    ]:
        model.fit(X_train, y_train)
        answers[name] = tuple(
            at_three_places(model.score(rows, labels), metrics.roc_auc_score(labels, model.predict_proba(rows)[:, 1]))
            for rows, labels in [(X_train, y_train), (X_test, y_test)]
        )
        aucs = []
        for fit, held in StratifiedKFold(n_splits=5, shuffle=True, random_state=5).split(X_train, y_train):
            model.fit(X_train.iloc[fit], y_train.iloc[fit])
            aucs.append(metrics.roc_auc_score(y_train.iloc[held], model.predict_proba(X_train.iloc[held])[:, 1]))
        answers["cv"] += (at_three_places(np.mean(aucs), np.std(aucs)),)
    assert_correct("overfitting", answers)


@pytest.mark.parametrize("bank", LIKELY)
def test_sample_class_is_told_of_the_mistakes_that_it_made(bank):
    assert told_as_likely(samples(bank)) == LIKELY[bank]
    assert not assignment(bank).key().failed_mistakes


def test_thin_evidence_makes_a_cause_possible():
    first = samples("lead-scoring")["23"].diagnoses[0]
    assert (first.mistakes, first.confidence) == (("sample_std",), "possible")


@pytest.mark.parametrize(
    ("bank", "students"),
    [
        ("lead-scoring", ["01", "03", "05", "08", "11", "15", "19", "25", "right"]),
        ("roc-basics", ["01", "03"]),
        ("fraud-metrics", ["01", "05"]),
        ("class-imbalance", ["01", "04"]),
        ("overfitting", ["01"]),
    ],
)
def test_right_sheets_are_right_however_they_are_typed(bank, students):
    for student in students:
        result = samples(bank)[student]
        for question in assignment(bank).bank.questions:
            right = {"needs_review"} if question.type == "open" else {"correct"}
            assert result.marks[question.id].status in (right if question.points else {*right, "blank"})
        assert not result.diagnoses


@pytest.mark.parametrize(
    ("bank", "student", "question", "status", "slip"),
    [
        ("lead-scoring", "09", "val_auc", "wrong", "100 times"),
        ("lead-scoring", "14", "val_auc", "wrong", ""),
        ("lead-scoring", "17", "crossing", "unreadable", ""),
        ("lead-scoring", "21", "cv_std", "blank", ""),
        ("roc-basics", "04", "costs", "partial", ""),
        ("roc-basics", "05", "auc_by_hand", "wrong", "one minus"),
        ("fraud-metrics", "10", "accuracy", "wrong", "100 times"),
        ("class-imbalance", "08", "study_recall", "wrong", ""),
    ],
)
def test_answers_that_no_mistake_explains(bank, student, question, status, slip):
    result = samples(bank)[student]
    mark = result.marks[question]
    assert mark.status == status
    assert slip in mark.slip if slip else not mark.slip
    assert not result.diagnoses

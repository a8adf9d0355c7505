"""The lead-scoring homework, solved step by step as a student would: course_style.py [DATA.csv [MISTAKE ...]].

It shares no code with reference/lead_scoring.py, so it is both the yardstick for speed and an independent source of
right and wrong answers. It is slow on purpose: like a notebook, it encodes the rows again for each model, and calls
scikit-learn once for each threshold.
"""

import json
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import metrics, model_selection
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

LEADS = Path(__file__).parents[2] / "reference" / "data" / "leads.csv"
TARGET = "converted"
TEXT_COLUMNS = ("lead_source", "industry", "employment_status", "location")
NUMBER_COLUMNS = ("annual_income", "number_of_courses_viewed", "interaction_count", "lead_score")
C_VALUES = {"small": 0.000001, "medium": 0.001, "large": 1}


@dataclass(frozen=True)
class Switches:
    """Each place where a student can leave the instructions. The defaults follow them."""

    #: What a missing number becomes: "zero", "text zero", "mean", "median", or "drop" for its whole row.
    missing: str = "zero"
    left_out: tuple[str, ...] = ()
    target_is_feature: bool = False
    standardise: bool = False

    split_seed: int = 1
    validation_share: float = 0.25
    halve_forty_percent: bool = False
    stratify_split: bool = False
    evaluate_on: str = "validation"

    scan_on: str = "train"
    scan_target: bool = False

    solver: str = "liblinear"
    intercept: bool = True
    stopping_tolerance: float = 1e-4
    auc_of_classes: bool = False
    cross_at_zero: bool = False

    cross_validate_on: str = "full_train"
    folds: int = 5
    #: None leaves the rows unshuffled.
    fold_seed: int | None = 1
    stratify_folds: bool = False
    ddof: int = 0
    std_multiple: int = 1
    one_list_of_scores: bool = False
    ignore_c: bool = False


#: The mistakes that the bank lists, by its ids.
LISTED = {
    "mean_fill": {"missing": "mean"},
    "text_zero_fill": {"missing": "text zero"},
    "numeric_only": {"left_out": TEXT_COLUMNS},
    "target_as_feature": {"target_is_feature": True},
    "scaled_features": {"standardise": True},
    "split_60_40": {"halve_forty_percent": True},
    "val_size_20": {"validation_share": 0.2},
    "split_seed_42": {"split_seed": 42},
    "stratified_split": {"stratify_split": True},
    "scored_on_test": {"evaluate_on": "test"},
    "target_in_scan": {"scan_target": True},
    "scan_on_full_train": {"scan_on": "full_train"},
    "lbfgs": {"solver": "lbfgs"},
    "hard_labels": {"auc_of_classes": True},
    "zero_crossing": {"cross_at_zero": True},
    "fold_seed_42": {"fold_seed": 42},
    "no_shuffle": {"fold_seed": None},
    "stratified_folds": {"stratify_folds": True},
    "cv_on_all_rows": {"cross_validate_on": "all"},
    "cv_on_train": {"cross_validate_on": "train"},
    "sample_std": {"ddof": 1},
    "doubled_std": {"std_multiple": 2},
    "scores_not_reset": {"one_list_of_scores": True},
    "c_not_passed": {"ignore_c": True},
}
#: Mistakes that the bank does not list. Several are close cousins of one that it does.
UNLISTED = {
    "median_fill": {"missing": "median"},
    "dropped_rows": {"missing": "drop"},
    "three_folds": {"folds": 3},
    "four_folds": {"folds": 4},
    "split_seed_0": {"split_seed": 0},
    "split_seed_11": {"split_seed": 11},
    "split_seed_123": {"split_seed": 123},
    "fold_seed_0": {"fold_seed": 0},
    "fold_seed_2": {"fold_seed": 2},
    "fold_seed_123": {"fold_seed": 123},
    "val_size_30": {"validation_share": 0.3},
    "no_location": {"left_out": ("location",)},
    "no_income": {"left_out": ("annual_income",)},
    "no_intercept": {"intercept": False},
    "loose_tolerance": {"stopping_tolerance": 0.01},
}


def prepare(path, switches):
    leads = pd.read_csv(path)
    if switches.missing == "drop":
        return leads.dropna()
    for column in TEXT_COLUMNS:
        leads[column] = leads[column].fillna("NA")
    for column in NUMBER_COLUMNS:
        values = leads[column]
        if switches.missing == "text zero":
            leads[column] = values.astype(object).fillna("0.0")
        else:
            fillers = {"zero": 0, "mean": values.mean(), "median": values.median()}
            leads[column] = values.fillna(fillers[switches.missing])
    return leads


def split(leads, switches):
    """The sets of rows, by name."""

    def set_aside(frame, share):
        classes = frame[TARGET] if switches.stratify_split else None
        return model_selection.train_test_split(
            frame, test_size=share, stratify=classes, random_state=switches.split_seed
        )

    if switches.halve_forty_percent:
        train, others = set_aside(leads, 0.4)
        validation, test = set_aside(others, 0.5)
        full_train = pd.concat([train, validation])
    else:
        full_train, test = set_aside(leads, 0.2)
        train, validation = set_aside(full_train, switches.validation_share)
    return {"all": leads, "full_train": full_train, "train": train, "validation": validation, "test": test}


def fit_and_predict(train, held_out, c, switches):
    """Each held-out lead's probability of converting."""
    features = [column for column in TEXT_COLUMNS + NUMBER_COLUMNS if column not in switches.left_out]
    if switches.target_is_feature:
        features.append(TARGET)
    encoder = DictVectorizer(sparse=False)
    x_train = encoder.fit_transform(train[features].to_dict(orient="records"))
    x_held_out = encoder.transform(held_out[features].to_dict(orient="records"))
    if switches.standardise:
        scaler = StandardScaler()
        x_train = scaler.fit_transform(x_train)
        x_held_out = scaler.transform(x_held_out)
    model = LogisticRegression(
        solver=switches.solver, C=c, max_iter=1000, fit_intercept=switches.intercept, tol=switches.stopping_tolerance
    )
    model.fit(x_train, train[TARGET])
    return model.predict_proba(x_held_out)[:, 1]


def model_auc(held_out, probabilities, switches):
    if switches.auc_of_classes:
        return metrics.roc_auc_score(held_out[TARGET], probabilities > 0.5)
    return metrics.roc_auc_score(held_out[TARGET], probabilities)


def scan_features(frame, switches):
    columns = list(NUMBER_COLUMNS)
    if switches.scan_target:
        columns.append(TARGET)
    aucs = {}
    for column in columns:
        aucs[column] = metrics.roc_auc_score(frame[TARGET], frame[column].astype(float))
        if aucs[column] < 0.5:
            aucs[column] = metrics.roc_auc_score(frame[TARGET], -frame[column].astype(float))
    answers = {f"auc_{column}": aucs[column] for column in NUMBER_COLUMNS}
    answers["best_feature"] = max(columns, key=aucs.get)
    return answers


def evaluate(train, held_out, switches):
    probabilities = fit_and_predict(train, held_out, 1, switches)
    gaps, f1_scores = {}, {}
    for percent in range(101):
        threshold = percent / 100
        flagged = probabilities >= threshold
        precision = metrics.precision_score(held_out[TARGET], flagged, zero_division=0)
        recall = metrics.recall_score(held_out[TARGET], flagged)
        if precision or recall:
            gaps[threshold] = abs(precision - recall)
            f1_scores[threshold] = 2 * precision * recall / (precision + recall)
        elif switches.cross_at_zero:
            gaps[threshold] = 0
    return {
        "val_auc": model_auc(held_out, probabilities, switches),
        "crossing": min(gaps, key=gaps.get),
        "f1_threshold": max(f1_scores, key=f1_scores.get),
        "f1": max(f1_scores.values()),
    }


def fold_aucs(frame, c, switches):
    kind = model_selection.StratifiedKFold if switches.stratify_folds else model_selection.KFold
    kfold = kind(n_splits=switches.folds, shuffle=switches.fold_seed is not None, random_state=switches.fold_seed)
    aucs = []
    for train_index, held_out_index in kfold.split(frame, frame[TARGET]):
        train, held_out = frame.iloc[train_index], frame.iloc[held_out_index]
        aucs.append(model_auc(held_out, fit_and_predict(train, held_out, c, switches), switches))
    return aucs


def cross_validate(frame, switches):
    def spread(aucs):
        return float(np.std(aucs, ddof=switches.ddof)) * switches.std_multiple

    answers, ranking, scores = {}, [], []
    for size, c in C_VALUES.items():
        aucs = fold_aucs(frame, 1 if switches.ignore_c else c, switches)
        if c == 1:
            answers["cv_mean"], answers["cv_std"] = float(np.mean(aucs)), spread(aucs)
        if not switches.one_list_of_scores:
            scores.clear()
        scores.extend(aucs)
        mean, std = float(np.mean(scores)), spread(scores)
        answers[f"mean_c_{size}"], answers[f"std_c_{size}"] = mean, std
        ranking.append((-round(mean, 3), round(std, 3), c))
    _, _, answers["best_c"] = min(ranking)
    return answers


def solve(path=LEADS, mistakes=()):
    """The answer to each question, by its id, with the named mistakes made."""
    settings = {}
    for name in mistakes:
        settings.update((LISTED | UNLISTED)[name])
    switches = Switches(**settings)
    rows = split(prepare(path, switches), switches)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return {
            **scan_features(rows[switches.scan_on], switches),
            **evaluate(rows["train"], rows[switches.evaluate_on], switches),
            **cross_validate(rows[switches.cross_validate_on], switches),
        }


if __name__ == "__main__":
    data, *names = sys.argv[1:] or [LEADS]
    print(json.dumps(solve(data, names), indent=2))

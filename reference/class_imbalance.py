"""Three ways to make a model attend to a rare class, and what each of them costs."""

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.utils import resample

pumps = "data/pumps.csv"
seed = 3


def balanced_weights(counts):
    """From the rows in each class, the weights under which all classes count the same."""
    counts = np.asarray(counts)
    weights = counts.sum() / (len(counts) * counts)
    return dict(enumerate(weights))


# Part 1: last year's study, from its counts alone.
test_rows, test_failures, caught = 600, 27, 5
train_rows, train_failures = 1400, 80

majority_accuracy = (test_rows - test_failures) / test_rows
study_recall = caught / test_failures
study_weights = balanced_weights([train_rows - train_failures, train_failures])


# Part 2: this year's inspections.
def split(rows):
    return train_test_split(rows, test_size=0.3, stratify=rows["failed"], random_state=seed)


def by_class(rows):
    return rows[rows["failed"] == 0], rows[rows["failed"] == 1]


def oversample(rows):
    sound, failed = by_class(rows)
    return pd.concat([sound, resample(failed, replace=True, n_samples=len(sound), random_state=seed)])


def undersample(rows):
    sound, failed = by_class(rows)
    return pd.concat([resample(sound, replace=False, n_samples=len(failed), random_state=seed), failed])


def evaluate(fit_rows, new_rows, class_weight=None):
    model = LogisticRegression(class_weight=class_weight, max_iter=1000)
    model.fit(fit_rows.drop(columns="failed"), fit_rows["failed"])
    X, actual = new_rows.drop(columns="failed"), new_rows["failed"]
    predicted = model.predict(X)
    return {
        "accuracy": metrics.accuracy_score(actual, predicted),
        "precision": metrics.precision_score(actual, predicted, zero_division=0),
        "recall": metrics.recall_score(actual, predicted),
        "auc": metrics.roc_auc_score(actual, model.predict_proba(X)[:, 1]),
    }


df = pd.read_csv(pumps)
train, test = split(df)

# Only the training rows are rebalanced. The test rows stay as the world supplies them.
plain = evaluate(train, test)
oversampled = evaluate(oversample(train), test)
undersampled = evaluate(undersample(train), test)
weighted = evaluate(train, test, class_weight=balanced_weights(np.bincount(train["failed"])))

scores = pd.DataFrame({"plain": plain, "oversampled": oversampled, "undersampled": undersampled, "weighted": weighted})
change = scores["weighted"] - scores["plain"]

print(f"majority accuracy {majority_accuracy:.3f}, recall {study_recall:.2f}")
print(f"weights {study_weights[0]:.2f} (sound) and {study_weights[1]:.2f} (failed)")
print(scores.T.round(3))

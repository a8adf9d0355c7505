"""Evaluating a lead-scoring classifier: ROC AUC, precision and recall, and cross-validation."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn import metrics, model_selection
from sklearn.linear_model import LogisticRegression

leads = "data/leads.csv"
seed = 1

categorical = ["lead_source", "industry", "employment_status", "location"]
numeric = ["annual_income", "number_of_courses_viewed", "interaction_count", "lead_score"]

df = pd.read_csv(leads)
df[categorical] = df[categorical].fillna("NA")
df[numeric] = df[numeric].fillna(0)
y = df["converted"].to_numpy()

# One-hot encoding learns nothing but the categories' names, so it can be done once for all rows.
# In sorted order, the columns are those of a DictVectorizer.
features = pd.get_dummies(df[categorical + numeric], prefix_sep="=")
X = features.sort_index(axis=1).to_numpy(dtype=float)


def split(rows, share):
    return model_selection.train_test_split(rows, test_size=share, random_state=seed)


def predict(fit_rows, rows, C):
    """Fit on some rows, and give the others' probabilities of converting."""
    X_fit, X_new = X[fit_rows], X[rows]
    model = LogisticRegression(solver="liblinear", C=C, max_iter=1000)
    return model.fit(X_fit, y[fit_rows]).predict_proba(X_new)[:, 1]


def area_under_roc(labels, scores):
    """What `roc_auc_score` computes, in its two steps."""
    false_rate, true_rate, _ = metrics.roc_curve(labels, scores)
    return metrics.auc(false_rate, true_rate)


def model_auc(rows, probabilities):
    return area_under_roc(y[rows], probabilities)


everyone = np.arange(len(df))
full_train, test = split(everyone, 0.2)
train, val = split(full_train, 0.25)

# Each numeric column, used as a score on its own.
scanned = df.iloc[train]
feature_auc = {}
for column in numeric:
    auc = area_under_roc(scanned["converted"], scanned[column].astype(float))
    feature_auc[column] = max(auc, 1 - auc)
best_feature = max(feature_auc, key=feature_auc.get)

# The model, and its precision and recall at each threshold.
val_scores = predict(train, val, C=1.0)
val_auc = model_auc(val, val_scores)

thresholds = np.arange(101) / 100
flagged = val_scores >= thresholds[:, np.newaxis]
caught = (flagged & (y[val] == 1)).sum(axis=1)
precision = caught / np.maximum(flagged.sum(axis=1), 1)
recall = caught / y[val].sum()

both_zero = precision + recall == 0
gap = np.where(both_zero, np.inf, np.abs(precision - recall))
crossing = thresholds[gap.argmin()]

f1_scores = 2 * precision * recall / np.where(both_zero, 1, precision + recall)
f1_threshold = thresholds[f1_scores.argmax()]

# Five-fold cross-validation, for each C.
pool = full_train
kfold = model_selection.KFold(5, shuffle=True, random_state=seed)
folds = [(pool[fit], pool[held]) for fit, held in kfold.split(pool, y[pool])]


def fold_aucs(C):
    return [model_auc(held, predict(fit, held, C)) for fit, held in folds]


def summarise(scores):
    return np.mean(scores), np.std(scores)


aucs = {C: fold_aucs(C) for C in (0.000001, 0.001, 1)}
cv_mean, cv_std = summarise(aucs[1])

means, stds = {}, {}
for C in aucs:
    means[C], stds[C] = summarise(aucs[C])
best_c = min(aucs, key=lambda C: (-round(means[C], 3), round(stds[C], 3), C))

print(f"best feature {best_feature}, validation AUC {val_auc:.3f}")
print(f"precision meets recall at {crossing}, F1 peaks at {f1_threshold}")
print(f"cross-validated AUC {cv_mean:.3f} ± {cv_std:.3f}, best C {best_c}")

false_positive_rate = (flagged & (y[val] == 0)).sum(axis=1) / (y[val] == 0).sum()
plt.figure("roc", figsize=(4.2, 3.2))
plt.plot(false_positive_rate, recall, label="the model")
plt.plot([0, 1], [0, 1], "--", color="grey", label="chance")
plt.xlabel("False positive rate")
plt.ylabel("True positive rate")
plt.legend()

plt.figure("precision-recall", figsize=(4.8, 3.2))
plt.plot(thresholds[~both_zero], precision[~both_zero], label="precision")
plt.plot(thresholds[~both_zero], recall[~both_zero], "--", label="recall")
plt.axvline(crossing, color="grey", linewidth=0.8)
plt.xlabel("Threshold")
plt.legend()

plt.figure("auc-by-c", figsize=(4.2, 3.0))
plt.errorbar([f"{C:g}" for C in aucs], list(means.values()), list(stds.values()), fmt="o", capsize=4)
plt.xlabel("C")
plt.ylabel("AUC, mean ± std of five folds")
plt.margins(x=0.25)
plt.show()

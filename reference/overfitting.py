"""A deep forest, a shallow one and a penalised linear model: how much of each one's fit carries over to new rows."""

import numpy as np
import pandas as pd
from sklearn import metrics, model_selection
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

payments = "data/payments.csv"
seed = 5

df = pd.read_csv(payments)
X, y = df.drop(columns="fraud").to_numpy(), df["fraud"].to_numpy()
X_train, X_test, y_train, y_test = model_selection.train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)

models = {
    "deep": RandomForestClassifier(n_estimators=50, max_depth=20, random_state=seed),
    "shallow": RandomForestClassifier(n_estimators=50, max_depth=5, random_state=seed),
    # Inside the pipeline, the scaler is fitted anew on each fold's training rows.
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=1000)),
}


def measure(model, rows, labels):
    return {
        "accuracy": metrics.accuracy_score(labels, model.predict(rows)),
        "auc": metrics.roc_auc_score(labels, model.predict_proba(rows)[:, 1]),
    }


def cross_validate(model):
    folds = model_selection.StratifiedKFold(n_splits=5, shuffle=True, random_state=seed)
    scores = model_selection.cross_val_score(model, X_train, y_train, cv=folds, scoring="roc_auc")
    return {"mean": np.mean(scores), "std": np.std(scores)}


fit, cv = {}, {}
for name, model in models.items():
    model.fit(X_train, y_train)
    fit[name] = {"train": measure(model, X_train, y_train), "test": measure(model, X_test, y_test)}
    cv[name] = cross_validate(model)
    print(name, pd.DataFrame(fit[name]).T.round(3), sep="\n")
    print(f"five-fold AUC {cv[name]['mean']:.3f} ± {cv[name]['std']:.3f}\n")

better_forest = max(["deep", "shallow"], key=lambda name: fit[name]["test"]["auc"])
print(f"the {better_forest} forest generalises better")

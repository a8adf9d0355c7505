"""What an edited run costs beside a plain one, and what a large data file costs: runs.py [edits] [data]."""

import json
import os
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

from harness import ROOT, show

from grader import Assignment, Runner
from grader.diagnosis.plan import plan_for
from grader.runs.execute import stop_workers
from grader.runs.job import Purpose

STUDENT_STYLE = """
import numpy as np
import pandas as pd
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score, roc_auc_score
from sklearn.model_selection import KFold, train_test_split

df = pd.read_csv("leads.csv")
categorical = ["lead_source", "industry", "employment_status", "location"]
numerical = ["annual_income", "number_of_courses_viewed", "interaction_count", "lead_score"]
df[categorical] = df[categorical].fillna("NA")
df[numerical] = df[numerical].fillna(0)
print(df.describe())

df_full_train, df_test = train_test_split(df, test_size=0.2, random_state=1)
df_train, df_val = train_test_split(df_full_train, test_size=0.25, random_state=1)
y_train = df_train.converted.values
y_val = df_val.converted.values

aucs = {}
for column in numerical:
    auc = roc_auc_score(y_train, df_train[column])
    if auc < 0.5:
        auc = roc_auc_score(y_train, -df_train[column])
    aucs[column] = auc
best_feature = max(aucs, key=aucs.get)


def train(df_train, y_train, C=1.0):
    dicts = df_train[categorical + numerical].to_dict(orient="records")
    dv = DictVectorizer(sparse=False)
    X_train = dv.fit_transform(dicts)
    model = LogisticRegression(solver="liblinear", C=C, max_iter=1000)
    model.fit(X_train, y_train)
    return dv, model


def predict(df, dv, model):
    dicts = df[categorical + numerical].to_dict(orient="records")
    X = dv.transform(dicts)
    return model.predict_proba(X)[:, 1]


dv, model = train(df_train, y_train)
y_pred = predict(df_val, dv, model)
val_auc = roc_auc_score(y_val, y_pred)

rows = []
for t in np.arange(0, 1.01, 0.01):
    p = precision_score(y_val, y_pred >= t, zero_division=0)
    r = recall_score(y_val, y_pred >= t)
    rows.append((t, p, r))
curve = pd.DataFrame(rows, columns=["t", "p", "r"])
curve = curve[curve.p + curve.r > 0]
crossing = curve.t[(curve.p - curve.r).abs().idxmin()]
f1_threshold = curve.t[(2 * curve.p * curve.r / (curve.p + curve.r)).idxmax()]


def cross_validate(C):
    scores = []
    for train_idx, val_idx in KFold(n_splits=5, shuffle=True, random_state=1).split(df_full_train):
        fold_train = df_full_train.iloc[train_idx]
        fold_val = df_full_train.iloc[val_idx]
        dv, model = train(fold_train, fold_train.converted.values, C=C)
        scores.append(roc_auc_score(fold_val.converted.values, predict(fold_val, dv, model)))
    return scores


cv_std = np.std(cross_validate(1.0))

means = {}
for C in [0.000001, 0.001, 1]:
    means[C] = np.mean(cross_validate(C))
best_c = max(means, key=means.get)
"""
ANSWERS = ("val_auc", "crossing", "f1_threshold", "cv_std", "best_c")


def homework(folder, script, values, **settings):
    (folder / "reference.py").write_text(script)
    questions = [{"id": name, "type": "number", "prompt": name, "value": name, "decimals": 3} for name in values]
    (folder / "bank.yaml").write_text(json.dumps({"reference": "reference.py", **settings, "questions": questions}))
    return Assignment(folder / "bank.yaml", runner=Runner(jobs=1))


def cpu_seconds(work):
    """Of this process, the worker and its runs. The worker starts afresh, with nothing remembered."""

    def so_far():
        stop_workers()
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    before = so_far()
    result = work()
    return so_far() - before, result


def edited_runs(folder):
    shutil.copy(ROOT / "reference" / "data" / "leads.csv", folder)
    builder = homework(folder, STUDENT_STYLE, ANSWERS).builder
    plan = plan_for(builder)
    edits = [each.splices for each in plan.mutants.values()]
    right = builder.job({})
    builder.runner.run([right])
    plain_cpu, runs = cpu_seconds(lambda: builder.runner.run([right, *(builder.job({}, each) for each in edits)])[1:])
    show(f"A plain run of each of {len(edits)} edits, CPU time", f"{1000 * plain_cpu / len(edits):.0f} ms")

    cheap_cpu, trials = cpu_seconds(lambda: builder.try_changes({}, edits, modules=plan.modules))
    figure = f"{1000 * cheap_cpu / len(edits):.0f} ms"
    show("A cheap run, for all five values", figure, cheap_cpu / plain_cpu, at_most=0.333)
    same, other = 0, 0
    for changes, run, trial in zip(edits, runs, trials, strict=True):
        if not run.error and builder.values(run) == trial.values:
            same += 1
        elif not run.error:
            # An edit that drops a seed differs between two plain runs as well.
            again = builder.runner.run([right, builder.job({}, changes, Purpose.REPEAT)])[1]
            other += again.values == run.values
    show("Repeatable edits that give other values when cheap", f"{other} of {same + other}", other)
    for name in ("val_auc", "cv_std"):
        cpu, _ = cpu_seconds(lambda name=name: builder.try_changes({}, edits, modules=plan.modules, questions=[name]))
        show(f"A cheap run, for {name} alone", f"{1000 * cpu / len(edits):.0f} ms", cpu / plain_cpu, at_most=0.333)


def large_data(folder):
    """Each run reports which copy of the file it read."""
    (folder / "big.bin").write_bytes(os.urandom(10**6) * 200)
    script = "import os\nn = 0\nmade = os.stat('big.bin').st_ctime_ns // 1000 % 10**12\n"
    assignment = homework(folder, script, ["made"], vary={"n": {"from": 1, "to": 100}})
    jobs = [assignment.builder.job(variant) for variant in assignment.bank.variants]
    start = time.perf_counter()
    copies = len({run.values[0] for run in assignment.runner.run(jobs)})
    show("100 runs beside a 200 MB file, on one worker", f"{time.perf_counter() - start:.2f} s")
    show("Copies made of that file", str(copies), copies, at_most=1)


if __name__ == "__main__":
    parts = {"edits": edited_runs, "data": large_data}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["GRADER_CACHE"] = f"{scratch}/cache"
            parts[part](Path(scratch))

"""The script that a TA would write instead of using the grader: pandas_grader.py ANSWERS.csv GRADES.csv.

It is a yardstick for speed. Its key is typed in, for reference/data/leads.csv. It explains nothing, writes no reports,
and gives no point for a number that pandas cannot read.
"""

import sys

import pandas as pd

BEST_FEATURE = "lead_score"
NUMBERS = {"val_auc": 0.697, "crossing": 0.58, "f1_threshold": 0.5, "cv_std": 0.02, "best_c": 0.001}

answers_path, grades_path = sys.argv[1:]
sheets = pd.read_csv(answers_path, dtype=str)

grades = sheets[["student"]].copy()
grades["best_feature"] = sheets["best_feature"].eq(BEST_FEATURE).astype(int)
for question, right in NUMBERS.items():
    given = pd.to_numeric(sheets[question], errors="coerce")
    grades[question] = given.round(3).eq(right).astype(int)
grades["score"] = grades[["best_feature", *NUMBERS]].sum(axis="columns")
grades.to_csv(grades_path, index=False)

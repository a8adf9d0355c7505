"""The example course's banks, each opened once, since a key takes many runs."""

from functools import cache

import numpy as np

from grader import Assignment
from support.paths import ROOT


@cache
def assignment(bank):
    return Assignment(ROOT / "questions" / f"{bank}.yaml")


def graded_samples(homework, bank):
    """Each sample student's result, by what follows `sample-` in their id."""
    batch = homework.read(ROOT / "submissions" / bank)
    assert not batch.failures
    results = homework.grade(batch).results
    assert len(results) == len(batch.sheets), "an id occurs twice"
    return {result.student.removeprefix("sample-"): result for result in results}


def told_as_likely(results):
    """The mistakes that each student is blamed for, if any."""
    return {
        student: set(diagnosis.mistakes)
        for student, result in results.items()
        for diagnosis in result.diagnoses
        if diagnosis.confidence == "likely"
    }


def diagnoses(homework, **answers):
    return [(*each.mistakes, each.confidence) for each in homework.mark(answers).diagnoses]


def accused_guessers(homework, count):
    """How many of `count` students who guess the four numbers of lead-scoring are blamed for a mistake."""
    names = ["val_auc", "crossing", "f1_threshold", "cv_std"]
    guesses = np.random.default_rng(0).uniform([0.55, 0.3, 0.2, 0.002], [0.9, 0.8, 0.7, 0.04], (count, 4))
    accused = 0
    for row in guesses.tolist():
        sheet = {name: homework.bank.by_id[name].typed(value) for name, value in zip(names, row, strict=True)}
        accused += any(each.confidence == "likely" for each in homework.mark(sheet).diagnoses)
    return accused

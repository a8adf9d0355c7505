"""A bank whose key is written by the test, so that diagnosis is tried on chosen values and nothing is run."""

import json

from grader import Assignment
from grader.diagnosis.evidence import Evidence
from grader.records import Cause, Key

RIGHT = {"x": 1.0, "y": 2.0, "z": 3.0, "metal": "steel", "alloy": "steel", "size": 10, "cells": [4.0, 5.0]}
METALS = ["steel", "brass", "bronze"]
FIELDS = {
    "x": {"type": "number", "decimals": 3},
    "y": {"type": "number", "decimals": 3},
    "z": {"type": "number", "decimals": 3},
    "metal": {"type": "choice", "options": METALS},
    "alloy": {"type": "choice", "options": METALS},
    "size": {"type": "choice", "options": [10, 20, 30], "closest": True},
    "cells": {"type": "table", "columns": ["left", "right"], "decimals": 3},
}


def homework(causes, *, common=(), unstable=(), harmless=()):
    """Writes bank.yaml in the current folder.

    `causes` maps "a" or "a+b" to the values that differ from RIGHT. An unstable mistake has a list of those: its
    plain run, and then one for each harmless edit.
    """
    names = dict.fromkeys([*(name for cause in causes for name in cause.split("+")), *harmless])
    flags = {"common": common, "unstable": unstable, "harmless": harmless}
    questions = [{"id": name, "prompt": "P", "value": name, **fields} for name, fields in FIELDS.items()]
    questions.append({"id": "written", "prompt": "P", "type": "number", "answer": 7})
    mistakes = [{"id": name, "replace": "a", "with": "b"} | {f: name in flags[f] for f in flags} for name in names]
    with open("never_run.py", "w"), open("bank.yaml", "w") as bank:
        json.dump({"reference": "never_run.py", "mistakes": mistakes, "questions": questions}, bank)

    made = []
    for cause, changes in causes.items():
        plain, *samples = [RIGHT | each for each in (changes if isinstance(changes, list) else [changes])]
        made.append(Cause(tuple(cause.split("+")), plain, tuple(samples)))
    accepted = {name: [value] for name, value in RIGHT.items()} | {"written": ["7"]}
    return Assignment("bank.yaml", keys=[Key(accepted, causes=tuple(made))])


def wrong(gains=None, *, near=(), against=(), identity=None, question="x"):
    """The evidence in a wrong answer. Causes go by their indexes."""
    return Evidence(question, True, identity or object(), gains or {}, frozenset(near), frozenset(against))


def right(gains=None, **options):
    return wrong(gains, **options)._replace(wrong=False)


def in_short(diagnoses):
    """Such as ["a+b possible", "a likely"]."""
    return [f"{'+'.join(each.mistakes)} {each.confidence}" for each in diagnoses]

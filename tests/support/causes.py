"""A bank whose key is written by the test, so that diagnosis is tried on chosen values and nothing is run."""

import json
from dataclasses import replace

from grader import Assignment
from grader.diagnosis.catalogue import listed
from grader.diagnosis.diagnoser import Diagnoser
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


def homework(causes, *, common=(), unstable=(), harmless=(), built_in=None):
    """Writes bank.yaml in the current folder.

    `causes` maps "a" or "a+b" to the values that differ from RIGHT. An unstable mistake has a list of those: its
    plain run, and then one for each harmless edit. `built_in` gives the weights of those that stand for built-in ones.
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
    assignment = Assignment("bank.yaml", keys=[Key(accepted, causes=tuple(made))])
    marker = assignment.marker(assignment.key())
    catalogue = listed(assignment.bank, marker.key)
    changed = {
        name: catalogue.deviations[name]._replace(is_built_in=True, weight=weight)
        for name, weight in (built_in or {}).items()
    }
    marker.use(Diagnoser(marker, replace(catalogue, deviations=catalogue.deviations | changed)), searched=None)
    return assignment


def in_short(diagnoses):
    """Such as ["a likely", "a+b possible"]."""
    return [f"{'+'.join(each.mistakes)} {each.confidence}" for each in diagnoses]


def told(assignment, **answers):
    return in_short(assignment.mark(answers).diagnoses)

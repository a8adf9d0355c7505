"""The smallest banks that run a reference."""

import json

from grader import Assignment


def one_question(desk, script, value="x", top="", name="ref.py"):
    """A bank, a reference and whatever else the test writes, all in one folder."""
    desk.write(name, script)
    question = f"questions:\n- {{id: x, type: number, prompt: P, decimals: 3, value: {json.dumps(value)}}}"
    desk.write("bank.yaml", f"reference: {name}\n{top}\n{question}")


def in_a_course(desk, script, top=""):
    """The same, laid out as `grader init` does. Returns the bank's path."""
    desk.write("reference/ref.py", script)
    question = "questions:\n- {id: x, type: number, prompt: P, decimals: 3, value: x}"
    return desk.write("questions/hw.yaml", f"reference: ../reference/ref.py\n{top}\n{question}")


def notebook(*cells):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": ["# Title"]}, *cells]})


def runs_needed(bank="bank.yaml"):
    assignment = Assignment(bank)
    assignment.key()
    return assignment.runner.executed


def answers(bank="bank.yaml", **options):
    """The right `x` of each variant."""
    assignment = Assignment(bank, **options)
    return [key.answers["x"] for key in assignment.keys(assignment.bank.variants, "answers")]

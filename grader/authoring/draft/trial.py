"""Try a draft as `grader key` and `grader check` will, and take out the questions that they would refuse."""

import math
import os
from dataclasses import replace

from grader.authoring.draft.bank_text import Draft
from grader.authoring.draft.entries import Entry
from grader.bank.build import BankBuilder
from grader.errors import FieldError, GraderError
from grader.key.build import KeyBuilder, passes
from grader.key.data import DataFiles
from grader.key.sources import Sources
from grader.questions import AnyQuestion
from grader.records import Value
from grader.runs.job import Purpose
from grader.runs.runner import Runner

#: As in `grader check`.
_ROUNDING_NOISE = 1e-9


def builder_for(draft: Draft, runner: Runner) -> KeyBuilder:
    """The draft is read from a file beside where it will lie, so that its paths and its course are the same."""
    if not draft.entries:
        stand_in = {"id": "none", "type": "text", "prompt": "None yet.", "answer": "none"}
        draft = replace(draft, entries=[Entry(stand_in, draft.solution.place(1))])
    path = draft.path.with_name(f".{draft.path.stem}.{os.getpid()}.yaml")
    try:
        path.write_text(draft.text(), encoding="utf-8")
        bank = BankBuilder(path).build()
    finally:
        path.unlink(missing_ok=True)
    return KeyBuilder(Sources(bank, draft.solution.path, DataFiles(bank, {})), runner)


def faults(draft: Draft, runner: Runner) -> dict[str, str]:
    """By id, why a question cannot stay. Raises GraderError if the solution fails."""
    builder = builder_for(draft, runner)
    purposes = (Purpose.ANSWERS, Purpose.REPEAT, Purpose.OTHER_DAY)
    runs = runner.run([builder.job({}, purpose=purpose)._replace(tolerant=True) for purpose in purposes])
    for run in runs:
        if run.error:
            message = f"The solution failed when it was run again, so no bank was written. {run.error}"
            raise GraderError(message, builder.reference.where(run.line))
    right, again, later = map(builder.values, runs)
    found = {}
    for entry in (each for each in draft.entries if each.id in right):
        value = right[entry.id]
        if value is None:
            found[entry.id] = "no expression was found that gives its value"
        elif not _agree(value, again[entry.id]) or not _agree(value, entry.shown):
            found[entry.id] = "its value differs from run to run. Seed whatever is random in it"
        elif not _agree(value, later[entry.id]):
            found[entry.id] = "its value changes with the date, or from run to run"
        elif fault := _rejection(builder.bank.by_id[entry.id], value):
            found[entry.id] = fault
    return found


def _rejection(question: AnyQuestion, value: Value) -> str:
    try:
        return "" if passes(question, value, question.solve([value])) else "it would reject its own answer"
    except FieldError as error:
        return str(error).rstrip(".")


def _agree(first: Value, second: Value) -> bool:
    first, second = (list(each.values()) if isinstance(each, dict) else each for each in (first, second))
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_agree, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=_ROUNDING_NOISE)
    return bool(first == second)

"""Something is left over from an earlier step, by the flow of the code or by the order in which cells ran."""

import ast
from collections.abc import Iterator

from grader.diagnosis.spotting.code import SHUFFLING, Code
from grader.diagnosis.spotting.rows import (
    ALL,
)
from grader.diagnosis.spotting.sign import Sign, spots
from grader.notebooks.flow import Read
from grader.notebooks.steps import Kind, Step

_CHANGING_STATE = ("state.left_over", "state.not_rebuilt", "state.rows_already_shuffled", "state.not_emptied")


@spots("state.index_not_reset")
def index_not_reset(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.calls("shuffle"):
        if step.arguments and step.arguments[0].is_call("shuffle"):
            yield Sign(step, "shuffles what an earlier shuffle left")


@spots("state.rows_already_shuffled")
def rows_already_shuffled(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.steps:
        is_shuffling = step.is_call("sample") or (step.kind is Kind.LOOKUP and _is_an_order(step.inputs[1]))
        table = step.inputs[0] if is_shuffling and step.inputs else None
        if table and theirs.rows(table) == ALL and table.made_by(*SHUFFLING):
            yield Sign(step, "starts from rows that had been shuffled already")


def _is_an_order(index: Step) -> bool:
    return index.is_call(*SHUFFLING) or (index.kind is Kind.LOOKUP and index.inputs[0].is_call(*SHUFFLING))


@spots("state.not_emptied")
def not_emptied(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.calls("mean", "std"):
        appends, last = [], step.inputs[0] if step.inputs else step
        while last.is_call("append", "array") and last.inputs:
            appends += [last] if last.name == "append" else []
            last = last.inputs[0]
        # Each was added in the innermost loop. If what is around that differs, the list has outlived its purpose.
        if len({(each.run_from, each.loops[:-1]) for each in appends}) > 1:
            yield Sign(appends[0], "adds to a list that still holds earlier results")


@spots("state.loop_variable_unused")
def loop_variable_unused(theirs: Code, ours: Code) -> Iterator[Sign]:
    for use in theirs.uses("score"):
        for loop, round_ in use.step.loops:
            reaches_it = any(each.kind is Kind.EACH and each.node is loop for each in use.step.upstream())
            seeds = [each.argument("seed", 0) for each in theirs.calls("seed") if (loop, round_) in each.loops]
            if (
                round_
                and isinstance(loop, ast.For)
                and not reaches_it
                and all(seed and seed.has_literal for seed in seeds)
            ):
                variable = next(each for each in theirs.flow.steps if each.node is loop)
                yield Sign(variable, "has a variable that never reaches the model")


@spots("state.left_over")
def left_by_a_loop(theirs: Code, ours: Code) -> Iterator[Sign]:
    inputs = {step for use in theirs.uses("fit", "score") for step in use.step.upstream()}
    reading_lines = {step.place for step in inputs}
    modelling = {loop for use in theirs.uses("fit") for loop, _ in use.step.loops}
    for read in theirs.flow.reads:
        value = read.value
        ended = {loop for loop, _ in value.loops[:1]} - {loop for loop, _ in read.loops}
        is_data = (theirs.rows(value) or value.is_call("fit")) and value in inputs
        if is_data and ended & modelling and read.name in value.names and read.place in reading_lines:
            yield Sign(_at(read), "still holds what the last round of an earlier loop left in it")


@spots("state.not_rebuilt", "state.left_over")
def from_another_split(theirs: Code, ours: Code) -> Iterator[Sign]:
    """One step is given rows from two different shuffles."""
    for step in (*theirs.calls("fit", "dot"), *(use.step for use in theirs.uses("score"))):
        deals = {
            each.made_by(*SHUFFLING) or each.made_by("train_test_split") for each in step.inputs if theirs.rows(each)
        }
        if len(deals - {None}) > 1:
            yield Sign(step.caller or step, "mixes rows from this split with rows from an earlier one")
    latest, scores = None, {use.step for use in theirs.uses("score")}
    for step in theirs.steps:
        if step.is_call(*SHUFFLING):
            latest = step
        elif step in scores and latest and (deal := step.made_by(*SHUFFLING)) and deal.run_from != latest.run_from:
            yield Sign(step.caller or step, "is given rows from an earlier split")


@spots(*_CHANGING_STATE)
def out_of_order(theirs: Code, ours: Code) -> Iterator[Sign]:
    """A cell further down had run, and changed a variable, before this one read it."""
    run_order = {cell.number: cell.run_order for cell in theirs.notebook.cells if cell.run_order}
    used = set(theirs.steps)
    for read in theirs.flow.reads:
        here, meant = read.place.cell, read.value.run_from.cell
        if (
            here in run_order
            and meant in run_order
            and meant != here
            and read.value in used
            and theirs.rows(read.value)
        ):
            for other in sorted(theirs.flow.writers.get(read.name, ())):
                if other > here and run_order[meant] < run_order.get(other, 0) < run_order[here]:
                    yield Sign(_at(read), f"had been changed by cell {other}, which ran before this cell did")


def _at(read: Read) -> Step:
    return Step(Kind.UNKNOWN, read.name, [], read.place, read.node, read.place, read.loops)

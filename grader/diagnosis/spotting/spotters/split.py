"""The rows are divided in another way, or by other random numbers."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.diagnosis.spotting.code import SHUFFLING, Code
from grader.diagnosis.spotting.rows import (
    ALL,
    HELD_OUT,
    JOINING,
    POOL,
    TEST,
    TRAIN,
    VALIDATION,
    Rows,
    named_part,
    slice_in,
    split_of,
)
from grader.diagnosis.spotting.sign import Sign, spots
from grader.notebooks.steps import Kind, Step


def _splits(code: Code, whole: Rows | None = None) -> list[Step]:
    """The calls of `train_test_split`: all, or those that divide these rows."""
    return [
        each for each in code.calls("train_test_split") if each.inputs and whole in (None, code.rows(each.inputs[0]))
    ]


def _slices(code: Code) -> list[Step]:
    return [step for step in code.steps if slice_in(step)]


def _held_out_share(split: Step) -> float | None:
    test, train = split.argument("test_size"), split.argument("train_size")
    return test.number if test else 1 - train.number if train and train.number else None


@spots("split.rest_in_halves")
def rest_in_halves(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from (Sign(each, "divides what the first split held out") for each in _splits(theirs, HELD_OUT))


@spots("split.share_of_the_rest")
def share_of_the_rest(theirs: Code, ours: Code) -> Iterator[Sign]:
    for second in _splits(theirs, POOL):
        first = second.inputs[0].made_by("train_test_split")
        if first and _held_out_share(first) == _held_out_share(second):
            yield Sign(second, "takes the same share as the first split, but of fewer rows")


@spots("split.validation_first")
def validation_first(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.flow.steps:
        split, is_picked = split_of(step), step.kind is Kind.LOOKUP
        if split and theirs.rows(step) == VALIDATION and theirs.rows(split.inputs[0]) == ALL and _splits(theirs, POOL):
            yield Sign(split, "takes the validation rows off first")
        ends = (slice_in(step) or slice_in(step.inputs[1])) if is_picked else None
        if ends and "start" not in ends.keywords and named_part(step) in (VALIDATION, TEST):
            yield Sign(step, "takes held-out rows from the start")


@spots("split.other_tool")
def other_tool(theirs: Code, ours: Code) -> Iterator[Sign]:
    if _slices(ours) and not _splits(ours):
        for split in _splits(theirs, ALL):
            detail = "after a shuffle" if split.made_by(*SHUFFLING) else ""
            yield Sign(split, "splits with scikit-learn, where the task slices", detail)
    elif _splits(ours) and not _splits(theirs):
        yield from (Sign(each, "slices, where the task calls `train_test_split`") for each in _slices(theirs))


@spots("split.one_split")
def one_split(theirs: Code, ours: Code) -> Iterator[Sign]:
    if _splits(ours, POOL) or any(slice_in(each) and ours.rows(each) == VALIDATION for each in ours.steps):
        for first in _splits(theirs, ALL):
            if not any(each.inputs[0].made_by("train_test_split") is first for each in _splits(theirs)):
                yield Sign(first, "is not followed by a second split")


@spots("split.not_asked_for")
def not_asked_for(theirs: Code, ours: Code) -> Iterator[Sign]:
    def fits_on_all(code: Code) -> int:
        return len({use.step.run_from for use in code.uses("fit") if use.rows == ALL})

    if fits_on_all(theirs) < fits_on_all(ours):
        yield from (
            Sign(use.called_as, "fits on a part of the rows") for use in theirs.uses("fit") if use.rows == TRAIN
        )


@spots("split.sizes_rounded")
def sizes_rounded(theirs: Code, ours: Code) -> Iterator[Sign]:
    def rounding(code: Code) -> dict[tuple[str, bool], Step]:
        """Each way that a part's size is rounded, and whether that part is the large one."""
        found = {}
        for step in code.calls("int", "round", "floor", "ceil"):
            shares = [each.number for each in step.inputs[0].inputs if each.number] if step.inputs else []
            if shares and 0 < shares[0] < 1 and step.made_by("len"):
                found[step.name, shares[0] > 0.5] = step
        return found

    our_ways = rounding(ours)
    for way, step in rounding(theirs).items():
        if our_ways and way not in our_ways:
            yield Sign(step, "rounds a part's size in another way")


@spots("split.not_shuffled", also_by_traits=True)
def not_shuffled(theirs: Code, ours: Code) -> Iterator[Sign]:
    if ours.calls(*SHUFFLING, "train_test_split") and not _splits(theirs):
        for use in theirs.uses("fit"):
            if use.rows == TRAIN and not use.step.made_by(*SHUFFLING):
                yield Sign(use.called_as, "is given rows that were not shuffled")


@spots("split.shuffled_first")
def shuffled_first(theirs: Code, ours: Code) -> Iterator[Sign]:
    for split in _splits(theirs, ALL):
        if shuffle := split.made_by(*SHUFFLING):
            yield Sign(shuffle, "shuffles the rows before they are split")


@spots("split.rows_reordered")
def rows_reordered(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.calls(*JOINING):
        if theirs.rows(step) == POOL:
            yield Sign(step, "joins the two parts again, in another order than they had")


@spots("split.other_folds", also_by_traits=True)
def other_folds(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.calls("cross_val_score", "cross_validate", "GridSearchCV"):
        folds = step.argument("cv")
        if ours.calls("KFold") and (folds is None or folds.has_literal):
            yield Sign(step, "makes folds of its own")


@spots("seed.set_once")
def set_once(theirs: Code, ours: Code) -> Iterator[Sign]:
    is_seeded = True
    for step in theirs.calls("seed", "default_rng", "RandomState", "shuffle", "permutation"):
        if not is_seeded and step.name in SHUFFLING:
            yield Sign(step, "draws again, with no seed set since the last draw")
        is_seeded = step.name not in SHUFFLING


@spots("seed.other", also_by_traits=True)
def seed_of_another_question(theirs: Code, ours: Code) -> Iterator[Sign]:
    """The task has several seeds, and one of them is missing."""

    def seeds(code: Code) -> dict[object, Step]:
        given = {step: step.argument("seed", 0) for step in code.calls("seed", "default_rng", "RandomState")}
        given |= {step: step.argument("random_state") for step in code.calls("train_test_split", "KFold", "sample")}
        return {seed.literal: step for step, seed in given.items() if seed and seed.number is not None}

    if seeds(ours).keys() - seeds(theirs).keys():
        for seed, step in seeds(theirs).items():
            yield Sign(step, "has another seed than the task gives for this step", f"the seed {seed}")


@spots("seed.set_too_late")
def set_too_late(theirs: Code, ours: Code) -> Iterator[Sign]:
    for draw, seeding in pairwise(theirs.calls("seed", *SHUFFLING)):
        if seeding.name == "seed" != draw.name and (draw.run_from, draw.loops) == (seeding.run_from, seeding.loops):
            yield Sign(seeding, "comes after the shuffle")


@spots("seed.other_generator", also_by_traits=True)
def other_generator(theirs: Code, ours: Code) -> Iterator[Sign]:
    def is_pythons_own(step: Step) -> bool:
        return isinstance(step.node, ast.Call) and ast.unparse(step.node.func) == "random.seed"

    if ours.calls("seed"):
        for step in (*theirs.calls("default_rng"), *filter(is_pythons_own, theirs.calls("seed"))):
            yield Sign(step, "starts another generator than the task's")

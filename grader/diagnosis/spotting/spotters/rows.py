"""A step works on other rows than it does in the reference."""

from collections.abc import Iterator

from grader.diagnosis.spotting.code import Code
from grader.diagnosis.spotting.rows import (
    ALL,
    POOL,
    TEST,
    TRAIN,
    VALIDATION,
    Rows,
)
from grader.diagnosis.spotting.sign import Sign, spots
from grader.notebooks.steps import COMPARISONS

_IN_WORDS = {
    TRAIN: "the training rows alone",
    VALIDATION: "the validation rows",
    TEST: "the test rows",
    POOL: "the training and the validation rows together",
    ALL: "all the rows",
}
_LEARNING = ("fit", "folds", "fill", "scan", "mutual information", "correlation")


def _in_place_of(
    theirs: Code, ours: Code, purposes: tuple[str, ...], used: list[Rows], meant: list[Rows]
) -> Iterator[Sign]:
    """The steps that work on one of the `used` sets of rows, where the reference works on one of the `meant`."""
    for purpose in purposes:
        our_rows = [use.rows for use in ours.uses(purpose)]
        uses = [use for use in theirs.uses(purpose) if use.rows in used]
        if not set(meant).intersection(our_rows):
            continue
        # The reference may use those rows too, in another question. Then only a surplus of such steps is a sign.
        lacks_the_meant = not any(use.rows in meant for use in theirs.uses(purpose))
        our_places = {use.step.run_from for use in ours.uses(purpose) if use.rows in used}
        if lacks_the_meant or len({use.step.run_from for use in uses}) > len(our_places):
            yield from (Sign(use.called_as, f"works on {_IN_WORDS[use.rows]}") for use in uses)


def _held_out(code: Code) -> list[Rows]:
    """With only two parts, it is all one what the second is called."""
    return [VALIDATION] if any(use.rows == VALIDATION for use in code.uses("score")) else [VALIDATION, TEST]


@spots("rows.with_validation")
def with_validation(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from _in_place_of(theirs, ours, _LEARNING, [POOL], [TRAIN])


@spots("rows.whole_data")
def whole_data(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from _in_place_of(theirs, ours, _LEARNING, [ALL], [TRAIN, POOL])


@spots("rows.part_of_the_data")
def part_of_the_data(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from _in_place_of(theirs, ours, _LEARNING, [TRAIN, POOL], [ALL])


@spots("rows.without_validation")
def without_validation(theirs: Code, ours: Code) -> Iterator[Sign]:
    for purpose in _LEARNING:
        if any(use.rows == POOL for use in ours.uses(purpose)) and all(
            use.rows != POOL for use in theirs.uses(purpose)
        ):
            alone = [use for use in reversed(theirs.uses(purpose)) if use.rows == TRAIN]
            yield from (Sign(use.called_as, f"works on {_IN_WORDS[TRAIN]}") for use in alone)


@spots("rows.fitted_on_held_out")
def fitted_on_held_out(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from _in_place_of(theirs, ours, _LEARNING, [VALIDATION, TEST], [TRAIN, POOL])


@spots("rows.scored_on_training")
def scored_on_training(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from _in_place_of(theirs, ours, ("score",), [TRAIN, POOL], _held_out(ours))


@spots("rows.scored_on_test")
def scored_on_test(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from _in_place_of(theirs, ours, ("score",), [TEST], [VALIDATION])


@spots("rows.scored_on_validation")
def scored_on_validation(theirs: Code, ours: Code) -> Iterator[Sign]:
    scores = theirs.uses("score")
    if any(use.rows == TEST for use in ours.uses("score")) and all(use.rows != TEST for use in scores):
        yield from (
            Sign(use.called_as, "works on the validation rows") for use in reversed(scores) if use.rows == VALIDATION
        )


@spots("rows.scored_on_all")
def scored_on_all(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from _in_place_of(theirs, ours, ("score",), [ALL], _held_out(ours))


@spots("rows.mismatched_target")
def mismatched_target(theirs: Code, ours: Code) -> Iterator[Sign]:
    for use in theirs.uses("score"):
        if {VALIDATION, TEST} <= set(map(theirs.rows, use.step.inputs)):
            yield Sign(use.called_as, "compares validation rows with test rows")


@spots("rows.transformer_refitted")
def transformer_refitted(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.calls("fit_transform"):
        if theirs.rows(step) in (VALIDATION, TEST):
            yield Sign(step, "learns again, from held-out rows")


@spots("rows.transformer_saw_all")
def transformer_saw_all(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.calls("fit_transform", "fit"):
        is_scaling = step.inputs and step.inputs[0].name.endswith(("Scaler", "Imputer"))
        if is_scaling and theirs.rows(step.argument("X", 0)) == ALL:
            yield Sign(step, "learns from all the rows")


@spots("rows.header", also_by_traits=True)
def header(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in theirs.calls("read_csv", "read_excel", "loadtxt", "genfromtxt"):
        if step.keywords.keys() & {"skiprows", "skip_header", "header", "names"}:
            yield Sign(step, "says where the data starts")


@spots("rows.not_filtered", also_by_traits=True)
def not_filtered(theirs: Code, ours: Code) -> Iterator[Sign]:
    def conditions(code: Code) -> set[object]:
        """The values that a column is compared with."""
        tests = [step for step in code.steps if step.name in COMPARISONS and code.rows(step)]
        return {each.literal for step in tests for each in step.inputs if each.has_literal}

    if conditions(ours) - conditions(theirs) and not theirs.calls("query", "isin", "between"):
        for step in theirs.calls("mean", "median", "sum", "std", "count", "max", "min", "len"):
            if step.inputs and theirs.rows(step.inputs[0]):
                yield Sign(step, "covers rows that the question leaves out")

"""Edits that carry a student's own settings over to the reference, where the library has not tried those values.

Only plain literals cross, and only into the settings of models, splits and seeds. Nothing else of a student's is run.
"""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.diagnosis.library.editing import replace, set_keyword
from grader.diagnosis.library.learning import estimators
from grader.diagnosis.library.parts import seed_arguments
from grader.diagnosis.library.script import Script
from grader.diagnosis.spotting.code import Code
from grader.diagnosis.spotting.sign import Sign
from grader.notebooks.steps import Step
from grader.runs.edits import Splice

_SPLITTING = ("train_test_split", "KFold", "StratifiedKFold", "cross_val_score", "cross_validate")
_SEEDING = ("seed", "default_rng", "RandomState")
_OPERATORS = {
    "random_state": "seed.other",
    "test_size": "split.other_size",
    "n_splits": "split.fold_count",
    "cv": "split.fold_count",
    "solver": "model.other_solver",
    "drop": "features.first_level",
    "strategy": "fill.other_statistic",
    "degree": "features.other_degree",
}
#: They change no result, or they name files or start processes.
_NEVER_CARRIED = re.compile(
    r".*(jobs|thread|verbos|sparse|memory|cache|path|file|dir|input|device|dispatch|copy|unknown).*"
)
_WORD = re.compile(r"[A-Za-z][\w-]{0,29}", re.ASCII)


class Proposal(NamedTuple):
    operator: str
    splices: list[Splice]
    detail: str
    sign: Sign


def proposals(script: Script, theirs: Code) -> Iterator[Proposal]:
    yield from _seeds(script, theirs)
    ours: dict[str, list[ast.Call]] = {}
    for call in (*estimators(script), *script.calls(*_SPLITTING)):
        ours.setdefault(script.name(call), []).append(call)
    for name, calls in ours.items():
        their_calls = [each for each in theirs.calls(name) if not any(round_ for _, round_ in each.loops)]
        for turn, step in enumerate(their_calls):
            # Where several calls differ by design, as two splits do, each of theirs goes with ours of the same turn.
            targets = [calls[turn % len(calls)]] if name in _SPLITTING else calls
            for setting, given in step.keywords.items():
                if _is_plain(given) and setting.isidentifier() and not _NEVER_CARRIED.fullmatch(setting):
                    yield from _setting(script, targets, setting, step)


def _is_plain(given: Step) -> bool:
    return given.has_literal and (not isinstance(given.literal, str) or bool(_WORD.fullmatch(given.literal)))


def _setting(script: Script, calls: list[ast.Call], name: str, step: Step) -> Iterator[Proposal]:
    literal = step.keywords[name].literal
    passed = [given for call in calls if (given := script.argument(call, name, 0 if name == "n_splits" else None))]
    constants = [constant for value in passed for constant in script.literals(value)]
    if (passed and not constants) or any(each.value == literal for each in constants):
        return
    if literal is None and name == "random_state":
        return  # No run could repeat that.
    splices = [replace(script, each, repr(literal)) for each in constants]
    splices = splices or [set_keyword(script, call, name, repr(literal)) for call in calls]
    operator = _OPERATORS.get(name, "model.other_setting" if passed else "model.extra_setting")
    if name in _OPERATORS or step.name not in _SPLITTING:
        yield Proposal(operator, splices, f"`{name}={literal!r}`", Sign(step, f"sets `{name}` otherwise than the task"))


def _seeds(script: Script, theirs: Code) -> Iterator[Proposal]:
    """A seed that the reference has nowhere, in place of each of its own in turn, and of them all."""
    by_value: dict[object, list[ast.Constant]] = {}
    for constant in (each for seed in seed_arguments(script) for each in script.literals(seed)):
        by_value.setdefault(constant.value, []).append(constant)
    for step in theirs.calls(*_SEEDING, *_SPLITTING, "sample"):
        given = step.argument("seed", 0) if step.name in _SEEDING else step.argument("random_state")
        if given and type(given.literal) is int and given.has_literal and given.literal not in by_value:
            for constants in (*by_value.values(), [each for group in by_value.values() for each in group]):
                splices = [replace(script, each, str(given.literal)) for each in constants]
                yield Proposal(
                    "seed.other", splices, f"the seed {given.literal}", Sign(step, "has another seed than the task")
                )

"""The random numbers are other ones."""

import ast
from collections.abc import Iterator

from grader.diagnosis.library.editing import replace, wrap
from grader.diagnosis.library.operator import Change, Rate, operator
from grader.diagnosis.library.parts import (
    seed_arguments,
)
from grader.diagnosis.library.patterns import other_names
from grader.diagnosis.library.script import Script

#: Those that tutorials use, with their shares.
_FAVOURITES = {42: 1.0, 1: 1.0, 0: 0.4, 2: 0.4, 123: 0.1, 11: 0.05, 10: 0.05}


def _by_purpose(script: Script) -> list[list[ast.expr]]:
    """The seeds that are fixed numbers, grouped by the function that they are given to."""
    groups: dict[str, list[ast.expr]] = {}
    for seed in seed_arguments(script):
        call = script.within(seed, ast.Call, ast.Dict)
        # This model's seed matters only to solvers that are rarely used.
        if script.literals(seed) and not (isinstance(call, ast.Call) and script.name(call) == "LogisticRegression"):
            groups.setdefault(script.name(call) if isinstance(call, ast.Call) else "", []).append(seed)
    return list(groups.values())


@operator(
    "seed.other",
    "Another seed",
    "The numbers are those of another seed. Any seed is as good as the next, but only the task's gives the task's "
    "answers. Look for one that came along with code from a lecture or from an earlier question.",
    Rate.COMMON,
)
def other(script: Script) -> Iterator[Change]:
    groups = _by_purpose(script)
    literals = list(dict.fromkeys(each for group in groups for seed in group for each in script.literals(seed)))
    literals = [each for each in literals if each.value is not None]  # Such as a parameter's default.
    own = dict.fromkeys((each.value for each in literals if isinstance(each.value, int)), 1.0)
    for value, share in (_FAVOURITES | own).items():
        detail = f"the seed {value}"
        yield Change([replace(script, each, str(value)) for each in literals if each.value != value], detail, share)
        if share < _FAVOURITES[0]:
            continue
        # The seed of one kind of step, or of the first or the second of two splits.
        some = [*groups, *([seed] for group in groups if len(group) == 2 for seed in group)]
        for seeds in some if len(some) > 1 else ():
            changed = [seed for seed in seeds if script.fact(seed).number != value]
            yield Change([replace(script, seed, str(value)) for seed in changed], f"{detail}, in one step", share / 3)
        if len(own) > 1:
            for each in literals:
                yield Change([replace(script, each, str(value))] if each.value != value else [], detail, share)


@operator(
    "seed.set_once",
    "The seed was set once, not before each use",
    "A generator moves on with every draw, so the same seed gives the same numbers only when it is set again just "
    "before them. Set it inside the loop or the function.",
)
def set_once(script: Script) -> Iterator[Change]:
    calls = [call for call in script.calls("seed") if call.args]
    once = [wrap(script, call, "kit.is_first('seeding') and {}") for call in calls]
    yield Change(once if len(calls) > 1 or any(script.fact(call).times > 1 for call in calls) else [])
    generators = [call for call in script.calls("default_rng", "RandomState") if script.fact(call).times > 1]
    yield Change([wrap(script, call, "kit.first('generator', {})") for call in generators])


@operator(
    "seed.set_too_late",
    "The seed was set after the shuffle",
    "A seed fixes only the draws that come after it. Here each shuffle used the seed of the round before.",
    Rate.RARE,
)
def set_too_late(script: Script) -> Iterator[Change]:
    repeated = [seed for seed in seed_arguments(script) if script.fact(seed).times > 1]
    yield Change(
        [wrap(script, seed, "kit.lagging('seed', {})") for seed in repeated if not script.within(seed, ast.keyword)]
    )


@operator(
    "seed.other_generator",
    "Another random generator",
    "`np.random.seed`, `default_rng` and Python's `random` are different generators, and give different numbers from "
    "the same seed. Use the one that the task names if you want its numbers.",
    defensible=True,
)
def other_generator(script: Script) -> Iterator[Change]:
    yield from other_names(
        script, {"default_rng": ["numpy.random.RandomState"], "RandomState": ["numpy.random.default_rng"]}
    )
    seeding = [call for call in script.calls("seed") if call.args]
    draws = [call for call in script.find(ast.Call) if ".random." in ast.unparse(call.func) and call not in seeding]
    for generator in ("numpy.random.default_rng", "__import__('random').Random") if seeding and draws else ():
        splices = [
            replace(script, call, f"kit.keep('generator', {generator}({script.code(call.args[0])}))")
            for call in seeding
        ]
        splices += [replace(script, call.func, f"kit.kept('generator').{script.name(call)}") for call in draws]
        yield Change(splices, share=1 if "numpy" in generator else 0.3)

"""All the edits that the library can make to one reference, each with how probable it is."""

import logging
from collections.abc import Iterable, Iterator

from grader.diagnosis.library import operators  # noqa: F401
from grader.diagnosis.library.editing import completed, modules_named, wrap
from grader.diagnosis.library.learning import library_fits
from grader.diagnosis.library.operator import OPERATORS, Change, Operator
from grader.diagnosis.library.script import Script
from grader.diagnosis.plan import Mutant
from grader.records import Deviation
from grader.runs.edits import Splice, apply

#: How often an unstable edit is run again with jitter.
_JITTERED_RUNS = 3


def mutants(script: Script) -> list[Mutant]:
    """The most probable first. Where two operators make the same edit, it goes to the more probable."""
    distinct: dict[tuple[Splice, ...], Mutant] = {}
    found = [each for operator in OPERATORS.values() for each in _of(operator, script)]
    for mutant in sorted(found, key=lambda each: -each.deviation.weight):
        distinct.setdefault(mutant.splices, mutant)
    return list(distinct.values())


def jitters(script: Script) -> list[tuple[Splice, ...]]:
    features = [fit.features for fit in library_fits(script)]
    seeds = range(_JITTERED_RUNS if features else 0)
    return [
        completed(script, [wrap(script, each, f"kit.jittered({{}}, {seed})") for each in features]) for seed in seeds
    ]


def modules(splices: Iterable[Splice]) -> tuple[str, ...]:
    """What these edits import, by themselves or through the kit."""
    splices = list(splices)
    splits_again = any("kit.part(" in splice.new for splice in splices)
    return (*modules_named(splices), *(["sklearn.model_selection"] if splits_again else []))


def changes_of(operator: Operator, script: Script) -> list[Change]:
    """Those that alter the text, ready to run."""
    changes = [each._replace(splices=completed(script, each.splices)) for each in operator.find(script) if each.splices]
    return [each for each in changes if apply(script.texts, each.splices) != list(script.texts)]


def _of(operator: Operator, script: Script) -> Iterator[Mutant]:
    try:
        changes = changes_of(operator, script)
    except Exception:
        # A reference may hold any code at all, and one operator's surprise must not stop the marking.
        logging.getLogger("grader").exception("The built-in mistake %s was left out.", operator.id)
        return
    # More sites are more chances to go wrong, though not in proportion.
    spread = max(1, sum(change.share for change in changes)) ** 0.5
    for change in changes:
        yield Mutant(deviation_of(operator, change.detail, change.share / spread), tuple(change.splices))


def deviation_of(operator: Operator, detail: str, share: float) -> Deviation:
    """One edit by an operator, with this share of its rate."""
    return Deviation(
        id=operator.id,
        title=operator.title,
        say=operator.say,
        weight=operator.rate * share,
        detail=detail,
        is_built_in=True,
        defensible=operator.defensible,
        unstable=operator.unstable,
    )

"""What the library would try on a reference. Working that out takes a run and all the operators, so it is cached."""

import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grader.files import cache_folder, write_to_cache
from grader.key.build import KeyBuilder
from grader.records import Deviation
from grader.runs.digests import text_digest
from grader.runs.edits import Splice
from grader.runs.job import Purpose

if TYPE_CHECKING:
    from grader.diagnosis.library.script import Script

#: An edit may make a loop endless. It is stopped after so many seconds, and so many times as long as the reference.
_LEAST_SECONDS, _MOST_SLOWDOWN = 10, 20


class Mutant(NamedTuple):
    deviation: Deviation
    splices: tuple[Splice, ...]


class Plan(NamedTuple):
    #: A digest of the reference, its files, the libraries and the code of diagnosis.
    name: str
    #: By label, the most probable first.
    mutants: dict[str, Mutant]
    #: Changes that disturb only the last digits of each fit. On top of an unstable edit, they show its range.
    jitters: list[tuple[Splice, ...]]
    #: What any of them imports.
    modules: tuple[str, ...]
    #: The computed questions, in the order in which the reference works them out.
    order: tuple[str, ...]
    time_limit: float


def plan_for(builder: KeyBuilder) -> Plan:
    """Raises GraderError if the reference fails."""
    job = builder.job(builder.bank.variants[0], purpose=Purpose.TRACE)
    asked = [[each.question.id, each.field] for each in builder.sources.expressions]
    digest = text_digest([builder.runner.name(job), asked, _library_version()])
    file = cache_folder("plans") / f"{digest}.pickle"
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        plan: Plan = pickle.loads(file.read_bytes())
        return plan

    from grader.diagnosis.library.mutants import jitters, modules, mutants
    from grader.diagnosis.order import places_in_script

    script = traced(builder)
    found = {f"{each.deviation.id} {number}": each for number, each in enumerate(mutants(script))}
    places = zip(asked, places_in_script(builder.texts[0], builder.texts[1:]), strict=True)
    place_of = {name: place for (name, field), place in places if field == "value"}
    plan = Plan(
        name=digest,
        mutants=found,
        jitters=jitters(script),
        modules=modules(splice for each in found.values() for splice in each.splices),
        order=tuple(sorted(place_of, key=place_of.__getitem__)),
        time_limit=_LEAST_SECONDS + _MOST_SLOWDOWN * script.seconds,
    )
    write_to_cache(file, pickle.dumps(plan))
    return plan


def traced(builder: KeyBuilder) -> "Script":
    """The reference as operators read it. Raises GraderError if it fails."""
    from grader.diagnosis.library.script import Script
    from grader.runs.trace import read_trace

    job = builder.job(builder.bank.variants[0], purpose=Purpose.TRACE)
    (run,) = builder.runner.run([job])
    if run.error:
        raise builder.failure(run, job.variant)
    return Script(builder.texts, read_trace(run.values[0]))


@cache
def _library_version() -> list[int]:
    here = Path(__file__).parent
    files = [*here.rglob("*.py"), *here.with_name("notebooks").glob("*.py"), here.with_name("records.py")]
    return [file.stat().st_mtime_ns for file in sorted(files)]

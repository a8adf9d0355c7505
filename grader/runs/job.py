"""A run of the reference: what is asked for, and what comes back."""

from enum import StrEnum
from typing import NamedTuple

from grader.records import Value
from grader.runs.edits import Splice
from grader.runs.view import View


class Purpose(StrEnum):
    #: A plain run whose values marks depend on: the right answers, or those of a harmless edit.
    ANSWERS = "answers"
    #: The right run once more, in another interpreter, to see whether it agrees. It also draws the figures.
    REPEAT = "repeat"
    #: The right run with the clock put forward.
    OTHER_DAY = "other day"
    #: The right run, for the files that it writes for students.
    HANDOUTS = "handouts"
    #: A run with a mistake made. No mark depends on it, so it alone may take shortcuts.
    DIAGNOSIS = "diagnosis"
    #: The right run, for what each of its expressions gives. Its one value is a `Trace`.
    TRACE = "trace"


class Failure(StrEnum):
    #: The code raised an error, and would do so again.
    ERROR = "error"
    #: It was stopped at its time limit or its memory limit.
    OVER_LIMIT = "over limit"
    #: The machine failed it: it was killed, or ran out of memory or disk.
    KILLED = "killed"
    #: One of the instructor's real files changed while it ran.
    CHANGED_INPUT = "changed input"
    #: It was never started.
    SKIPPED = "skipped"


class DataFile(NamedTuple):
    path: str
    #: The string of the reference that the path replaces. Without one, it replaces an assignment.
    replaces: str | None


class Job(NamedTuple):
    #: Where the reference lies.
    path: str
    #: The script, then each expression.
    texts: tuple[str, ...]
    changes: tuple[Splice, ...]
    variant: dict[str, Value]
    data: dict[str, DataFile]
    view: View
    purpose: Purpose
    #: In seconds.
    time_limit: float
    #: In megabytes. None is half of the machine's memory.
    memory_limit: float | None
    #: The expressions to evaluate, as indexes into `texts`.
    wanted: tuple[int, ...]
    #: The unit in which to give a quantity, by its expression's index into `texts`.
    units: dict[int, str]
    #: The paths to send back if the run writes them.
    handouts: tuple[str, ...] = ()
    #: The hash seed of the run that this one repeats, which it must not share.
    avoid_hash_seed: int | None = None
    #: The versions that the machine must have.
    libraries: dict[str, str] | None = None
    #: The folders of the machine's other workers, whose remembered calls it may use too.
    other_workers: tuple[str, ...] = ()
    #: Modules that edits import, for the worker to import ahead as it does the reference's.
    edits_import: tuple[str, ...] = ()
    #: An expression that fails gives None, and the others still count.
    tolerant: bool = False

    @property
    def draws(self) -> bool:
        return self.purpose in (Purpose.REPEAT, Purpose.HANDOUTS)


class Run(NamedTuple):
    """It passes between processes and into the cache as JSON."""

    #: One for each of `Job.wanted`.
    values: list[Value]
    figures: dict[str, str]
    #: The content, in Base64, of each of `Job.handouts` that it wrote.
    handouts: dict[str, str]
    #: The version of each library that it imported.
    libraries: dict[str, str]
    #: By real path, the digest of each file that it read, folder that it listed and path that it found missing,
    #: beyond its view and the libraries.
    outside_inputs: dict[str, str]
    hash_seed: int | None = None
    #: False if a file changed between the taking of the view and the run.
    matches_view: bool = True
    failure: Failure | None = None
    error: str = ""
    #: Where it failed: a line of the script, an index into `Job.texts`, or a key of the bank.
    line: int | None = None
    text_index: int = 0
    bank_key: tuple[str, ...] = ()

    @property
    def was_cut_short(self) -> bool:
        """Whether it ended for a reason that says nothing about its values."""
        return self.failure in (Failure.OVER_LIMIT, Failure.KILLED)


def failed(failure: Failure, error: str, line: int | None = None) -> Run:
    return Run(
        values=[], figures={}, handouts={}, libraries={}, outside_inputs={}, failure=failure, error=error, line=line
    )


class Misfit(Exception):
    """The bank asks for something that the reference does not have."""

    def __init__(self, message: str, *bank_key: str) -> None:
        super().__init__(message)
        self.bank_key = bank_key

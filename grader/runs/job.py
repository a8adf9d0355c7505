"""A run of the reference: what is asked for, and what comes back."""

import os
import re
import sys
from typing import NamedTuple

from grader.records import Value
from grader.runs.edits import Splice

_DISTRIBUTION = re.compile(r"(.+?)-([^-]+?)(?:-py.*)?\.(?:dist|egg)-info")


class Job(NamedTuple):
    path: str
    #: The script, then each expression.
    texts: tuple[str, ...]
    changes: tuple[Splice, ...]
    variant: dict[str, Value]
    #: Name to path, and the string literal that it replaces, if it does not replace an assignment.
    data: dict[str, tuple[str, str | None]]
    #: The one run that draws the figures. It doubles as the check that a second run agrees.
    draw: bool
    time_limit: float
    #: Files to unpack in a private folder, for a run that cannot use the course's own. None is a folder.
    bundle: dict[str, bytes | None] | None = None
    #: The versions that the machine must have.
    libraries: dict[str, str] | None = None


class Run(NamedTuple):
    #: One for each expression.
    values: list[Value]
    figures: dict[str, str]
    inputs: dict[str, str]
    written: list[str]
    libraries: dict[str, str]
    error: str = ""
    #: Where it failed: a line of the script, an index into `Job.texts`, or a key of the bank.
    line: int | None = None
    text: int = 0
    key: tuple[str, ...] = ()


def failed(error: str, line: int | None = None) -> Run:
    return Run([], {}, {}, [], {}, error, line)


def library_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def installed() -> dict[str, str]:
    """Library versions, from folder names: importlib.metadata takes longer than grading a sheet."""
    versions = {"python": "{}.{}".format(*sys.version_info)}
    for folder in sys.path:
        if os.path.basename(folder).endswith("-packages") and os.path.isdir(folder):
            for match in filter(None, map(_DISTRIBUTION.fullmatch, os.listdir(folder))):
                versions.setdefault(library_name(match[1]), match[2])
    return versions

"""The digests of many files, without reading again those that have not changed."""

import hashlib
import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from grader.files import cache_folder, write_to_cache

#: A file system's clock may be this coarse, so a file that is younger could change again and keep its stamp.
_SETTLED_NANOSECONDS = 2 * 10**9


class Stamp(NamedTuple):
    """What changes whenever a file is written."""

    size: int
    modified: int
    changed: int


class Content(NamedTuple):
    stamp: Stamp
    sha256: str


def stamp(path: str | os.PathLike[str]) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def text_digest(value: object) -> str:
    """The SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def contents(paths: Iterable[str], owner: str) -> dict[str, Content]:
    """Each file that can be read. The cache keeps a list of known digests for each `owner`."""
    list_file = cache_folder("digests") / f"{text_digest(owner)}.json"
    known: dict[str, Content] = {}
    with suppress(OSError, ValueError, TypeError):
        listed = json.loads(list_file.read_bytes())
        known = {path: Content(Stamp(*numbers), sha256) for path, numbers, sha256 in listed}
    settled_before = time.time_ns() - _SETTLED_NANOSECONDS
    found: dict[str, Content] = {}
    learned: dict[str, Content] = {}
    for path in paths:
        now = stamp(path)
        if path in known and known[path].stamp == now:
            found[path] = known[path]
        elif now:
            with suppress(OSError), open(path, "rb") as file:
                found[path] = Content(now, hashlib.file_digest(file, "sha256").hexdigest())
                if max(now.modified, now.changed) < settled_before:
                    learned[path] = found[path]
    if learned:
        rows = [(path, *content) for path, content in (known | learned).items()]
        write_to_cache(list_file, json.dumps(rows).encode())
    return found

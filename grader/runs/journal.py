"""What a run has done beyond its view. All its processes append to one file, which its worker reads afterwards."""

import json
import os
from contextlib import suppress
from enum import StrEnum

from grader.runs.digests import Stamp, stamp


class Event(StrEnum):
    #: The run's values may depend on this real file, on this folder's names, or on there being nothing at this path.
    READ = "read"
    #: From now on the private tree alone says what is at this path and under it, be that nothing.
    SETTLED = "settled"
    #: The run wrote to this real path, and was sent to its private copy.
    DIVERTED = "diverted"
    #: The run wrote to the real file, as to a log outside the course.
    PASSED = "passed"
    #: The run tried to read one of the grader's own files.
    REFUSED = "refused"


class Journal:
    def __init__(self, file: str | os.PathLike[str]) -> None:
        self._file, self._position = file, 0
        #: For each event, the real paths that it befell, with their stamps when it first did.
        self.paths: dict[Event, dict[str, Stamp | None]] = {event: {} for event in Event}

    def note(self, event: Event, path: str) -> None:
        if path not in self.paths[event]:
            self.paths[event][path] = stamp(path)
            with open(self._file, "ab", buffering=0) as file:
                file.write(json.dumps([event, path, self.paths[event][path]]).encode() + b"\n")

    def catch_up(self) -> None:
        """Learn what other processes have noted."""
        with suppress(FileNotFoundError), open(self._file, "rb") as file:
            file.seek(self._position)
            for line in file:
                if line.endswith(b"\n"):
                    self._position += len(line)
                    event, path, numbers = json.loads(line)
                    self.paths[Event(event)].setdefault(path, numbers and Stamp(*numbers))

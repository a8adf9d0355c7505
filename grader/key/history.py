"""The keys that have marked a bank's students, kept with the course in .grader/keys/."""

import json
from dataclasses import fields
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

from grader.bank import Bank
from grader.bank.variants import variant_name
from grader.errors import GraderError
from grader.files import STATE_FOLDER, shown, state_folder, write_whole
from grader.key.build import Depth
from grader.records import Cause, Key, Variant
from grader.runs.digests import text_digest


class Kept(NamedTuple):
    key: Key
    depth: Depth
    #: A digest of the mistakes that its causes come from.
    mistakes: str


class Shelf(NamedTuple):
    """A folder with one key for each variant, all from the same state of the instructor's files."""

    #: A digest of those files.
    source: str
    name: str


class KeyHistory:
    def __init__(self, bank: Bank) -> None:
        self._course = bank.course_folder
        self._folder = self._course / STATE_FOLDER / "keys" / text_digest(bank.id)[:16]
        self.index_file = self._folder / "index.json"

    def shelves(self) -> list[Shelf]:
        """In the order in which they came into force, so the last is in force now."""
        return [Shelf(**each) for each in _read(self.index_file) or []]

    def shelf_for(self, source: str) -> Shelf:
        """Going back to earlier files brings their key back too."""
        return next((each for each in reversed(self.shelves()) if each.source == source), Shelf(source, source[:16]))

    def new_shelf(self, source: str) -> Shelf:
        return Shelf(source, token_hex(8))

    def put_in_force(self, shelf: Shelf) -> None:
        shelves = self.shelves()
        if shelves[-1:] != [shelf]:
            self._write(self.index_file, [each._asdict() for each in (*shelves, shelf)])

    def load(self, shelf: Shelf, variant: Variant) -> Kept | None:
        record = _read(self._file(shelf, variant))
        if record is None:
            return None
        causes = tuple(
            Cause(tuple(names), values, tuple(samples)) for names, values, samples in record["key"]["causes"]
        )
        tuples = {"variant": variant, "causes": causes, "failed_mistakes": tuple(record["key"]["failed_mistakes"])}
        return Kept(Key(**record["key"] | tuples), record["depth"], record["mistakes"])

    def save(self, shelf: Shelf, kept: Kept) -> None:
        key = {each.name: getattr(kept.key, each.name) for each in fields(Key)}
        self._write(self._file(shelf, kept.key.variant), kept._asdict() | {"key": key})

    def _file(self, shelf: Shelf, variant: Variant) -> Path:
        return self._folder / shelf.name / f"{text_digest(variant_name(variant))[:16]}.json"

    def _write(self, path: Path, record: object) -> None:
        state_folder(self._course)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(record).encode())


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError):
        message = "This holds a key that has marked students, and cannot be read. Restore it, or delete its folder."
        raise GraderError(message, shown(path)) from None

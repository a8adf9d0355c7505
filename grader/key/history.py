"""The keys that have marked a bank's students, kept with the course in .grader/keys/."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

from grader.bank import Bank
from grader.bank.variants import variant_name
from grader.errors import GraderError
from grader.files import STATE_FOLDER, digest, shown, state_folder, write_whole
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

    name: str
    #: A digest of the files in view, and of the bank's part in the answers.
    source: str
    #: The digest of each further file that the runs turned out to use.
    outside: dict[str, str]

    def is_current(self, source: str) -> bool:
        return self.source == source and all(digest(path) == known for path, known in self.outside.items())


class KeyHistory:
    def __init__(self, bank: Bank, swapped_data: Mapping[str, str | Path]) -> None:
        """A trial on other data has a history of its own, so that it cannot become the course's key."""
        self._course = bank.course_folder
        swaps = sorted((name, Path(path).name) for name, path in swapped_data.items())
        self._folder = self._course / STATE_FOLDER / "keys" / text_digest([bank.id, swaps])[:16]
        self._index = self._folder / "index.json"

    def shelves(self) -> list[Shelf]:
        """In the order in which they came into force, so the last is in force now."""
        return [Shelf(**each) for each in _read(self._index) or []]

    def files_to_watch(self) -> list[Path]:
        """While these and the files in view stay the same, so does the key in force."""
        with suppress(GraderError):
            return [self._index, *(Path(path) for shelf in self.shelves()[-1:] for path in shelf.outside)]
        return [self._index]

    def shelf_for(self, source: str) -> Shelf:
        """Going back to earlier files brings their key back too."""
        shelves = self.shelves()
        current = [shelf for shelf in shelves if shelf.is_current(source)]
        # Named alike by two commands that start at once.
        return current[-1] if current else Shelf(f"{source[:16]}-{len(shelves)}", source, {})

    def new_shelf(self, source: str) -> Shelf:
        return Shelf(token_hex(8), source, {})

    def state_of_files(self, source: str) -> str:
        """What staff confirm: a digest of all the instructor's files that the key is known to depend on."""
        outside = sorted({path for shelf in self.shelves() for path in shelf.outside})
        return text_digest([source, list(map(digest, outside))])

    def put_in_force(self, shelf: Shelf) -> None:
        shelves = self.shelves()
        earlier = shelves
        if shelves and shelves[-1].name == shelf.name:
            *earlier, last = shelves
            shelf = shelf._replace(outside=last.outside | shelf.outside)
        if [*earlier, shelf] != shelves:
            self._write(self._index, json.dumps([each._asdict() for each in (*earlier, shelf)]).encode())

    def load_handouts(self, shelf: Shelf, variant: Variant) -> dict[str, Path] | None:
        """The files that the reference wrote for this variant, by name."""
        folder = self._file(shelf, variant).with_suffix("")
        names = _read(folder.with_suffix(".files"))
        return None if names is None else {name: folder / name for name in names}

    def save_handouts(self, shelf: Shelf, variant: Variant, files: Mapping[str, Path]) -> None:
        folder = self._file(shelf, variant).with_suffix("")
        for name, path in files.items():
            self._write(folder / name, path.read_bytes())
        self._write(folder.with_suffix(".files"), json.dumps(list(files)).encode())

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
        self._write(self._file(shelf, kept.key.variant), json.dumps(kept._asdict() | {"key": key}).encode())

    def _file(self, shelf: Shelf, variant: Variant) -> Path:
        return self._folder / shelf.name / f"{text_digest(variant_name(variant))[:16]}.json"

    def _write(self, path: Path, content: bytes) -> None:
        state_folder(self._course)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError):
        message = "This holds a key that has marked students, and cannot be read. Restore it, or delete its folder."
        raise GraderError(message, shown(path)) from None

"""An output folder that is replaced whole or not at all, and in which only our own files are ever deleted."""

import hashlib
import json
import os
import re
import shutil
import signal
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.files import OUTPUT_MARKER, shown, write_whole

_DRAFT = ".grader-draft-"
_UNSAFE = re.compile(r"(?i)[^a-z0-9_@.+-]|^[.+@-]|\.$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.ASCII)


def file_names(students: Iterable[str]) -> dict[str, str]:
    """A name for each student that is safe everywhere, and distinct even where case is ignored."""
    stems = {student: _UNSAFE.sub("_", student[:60]) for student in students}
    users = Counter(map(str.lower, stems.values()))
    return {
        student: stem if users[stem.lower()] == 1 else f"{stem}~{hashlib.sha256(student.encode()).hexdigest()[:12]}"
        for student, stem in stems.items()
    }


class OutputFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        try:
            #: What the last run noted down, with its `files`.
            self.previous: dict[str, Any] = dict(json.loads((self.path / OUTPUT_MARKER).read_bytes()))
        except (OSError, ValueError, TypeError):
            self.previous = {}
        self._ours = set(self.previous.get("files", ()))
        self._written: list[str] = []

    def old_lines(self, name: str) -> Iterator[str]:
        if name in self._ours and (self.path / name).is_file():
            with open(self.path / name, encoding="utf-8", errors="replace") as file:
                yield from file

    def write(self, name: str, content: str | bytes | Iterable[str]) -> None:
        """`name` is a file in the folder, or in one of its own folders."""
        if name not in self._ours and os.path.lexists(f"{self.path}/{name}"):
            message = "The grader did not write this file, and will not replace it. Move it, or use another --out."
            raise GraderError(message, shown(self.path / name))
        if "/" in name:
            os.makedirs(f"{self._draft}/new/{name.partition('/')[0]}", exist_ok=True)
        with open(f"{self._draft}/new/{name}", "wb") as file:
            if isinstance(content, str | bytes):
                file.write(content.encode() if isinstance(content, str) else content)
            else:
                file.writelines(map(str.encode, content))
        self._written.append(name)

    @contextmanager
    def rewriting(self, **notes: object) -> Iterator[None]:
        """Write into a draft, which takes the place of the last output only once it is complete."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            for abandoned in self.path.glob(f"{_DRAFT}*"):
                self._discard(abandoned)
            self._draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=self.path))
            try:
                for side in ("new", "old"):
                    (self._draft / side).mkdir()
                yield
                self._publish(notes)
            finally:
                self._discard(self._draft)
        except OSError as error:
            raise GraderError(
                f"Cannot write here: {error.strerror}. The last output is as it was.", shown(self.path)
            ) from None

    def _discard(self, draft: Path) -> None:
        # A run that was killed between two renames left a folder of the last output in its draft.
        for folder in draft.glob("old/*"):
            if not os.path.lexists(self.path / folder.name):
                folder.rename(self.path / folder.name)
        shutil.rmtree(draft, ignore_errors=True)

    def _publish(self, notes: dict[str, object]) -> None:
        new, old = self._draft / "new", self._draft / "old"
        tops = {name.partition("/")[0] for name in (*self._ours, *self._written)}
        tops = {top for top in tops if top.strip(".") and Path(top).name == top}
        for folder in (top for top in tops if (self.path / top).is_dir()):
            ours = [name for name in os.listdir(self.path / folder) if f"{folder}/{name}" in self._ours]
            shutil.copytree(
                self.path / folder,
                new / folder,
                symlinks=True,
                ignore=lambda parent, _, top=self.path / folder, ours=ours: ours if Path(parent) == top else (),
                dirs_exist_ok=True,
            )
        # Until the swap is over, the files of both runs are ours.
        both = {**self.previous, "files": sorted({*self._ours, *self._written})}
        (self._draft / OUTPUT_MARKER).write_text(json.dumps({**notes, "files": self._written}))
        write_whole(self.path / OUTPUT_MARKER, json.dumps(both).encode())
        with _uninterrupted():
            for top in sorted(tops):
                if (self.path / top).is_dir():
                    (self.path / top).rename(old / top)
                if (new / top).exists():
                    (new / top).replace(self.path / top)
                else:
                    (self.path / top).unlink(missing_ok=True)
            (self._draft / OUTPUT_MARKER).replace(self.path / OUTPUT_MARKER)
        for folder in (self.path / top for top in tops):
            if folder.is_dir() and not any(folder.iterdir()):
                shutil.rmtree(old / folder.name, ignore_errors=True)
                folder.rmdir()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)

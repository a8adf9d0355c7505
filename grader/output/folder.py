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
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.files import OUTPUT_MARKER, shown, write_whole

_DRAFT = ".grader-draft-"
_LOCK = ".grader-draft.lock"
_WAIT_SECONDS = 30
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
    """A draft of the folder's next content."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            #: What the last run noted down, with its `files`.
            self.previous: dict[str, Any] = dict(json.loads((path / OUTPUT_MARKER).read_bytes()))
        except (OSError, ValueError, TypeError):
            self.previous = {}
        #: What this run notes down for the next.
        self.notes: dict[str, object] = {}
        self._ours = set(self.previous.get("files", ()))
        self._written: list[str] = []
        for abandoned in path.glob(f"{_DRAFT}*"):
            self._discard(abandoned)
        self._draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=path))
        for side in ("new", "old"):
            (self._draft / side).mkdir()

    def old_lines(self, name: str) -> Iterator[bytes]:
        if name in self._ours and (self.path / name).is_file():
            with open(self.path / name, "rb") as file:
                yield from file

    def write(self, name: str, content: str | bytes | Iterable[bytes]) -> None:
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
                file.writelines(content)
        self._written.append(name)

    def publish(self) -> None:
        """Put the draft in the place of the last output."""
        new, old = self._draft / "new", self._draft / "old"
        tops = {name.partition("/")[0] for name in (*self._ours, *self._written)}
        tops = {top for top in tops if top.strip(".") and Path(top).name == top}
        for top in tops:
            if (self.path / top).is_dir():
                self._carry_over_others_files(top)
        # Until the swap is over, the files of both runs are ours.
        both = {**self.notes, **self.previous, "files": sorted({*self._ours, *self._written})}
        (self._draft / OUTPUT_MARKER).write_text(json.dumps({**self.notes, "files": self._written}))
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

    def close(self) -> None:
        self._discard(self._draft)

    def _carry_over_others_files(self, top: str) -> None:
        """A folder such as reports/ is swapped whole, so what others put in it must move to the new one."""
        folder = self.path / top

        def ours(parent: str, names: list[str]) -> list[str]:
            return [name for name in names if f"{top}/{name}" in self._ours] if Path(parent) == folder else []

        shutil.copytree(folder, self._draft / "new" / top, symlinks=True, ignore=ours, dirs_exist_ok=True)

    def _discard(self, draft: Path) -> None:
        # A run that was killed between two renames left a folder of the last output in its draft.
        for folder in draft.glob("old/*"):
            if not os.path.lexists(self.path / folder.name):
                folder.rename(self.path / folder.name)
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def rewriting(path: str | Path, owner: tuple[str, str | None]) -> Iterator[OutputFolder]:
    """A draft that takes the place of the folder's last output, once it is complete.

    `owner` is the kind of output, such as `bank`, and which one. With None, any of that kind may be replaced.
    """
    path, (kind, name) = Path(path), owner
    try:
        path.mkdir(parents=True, exist_ok=True)
        with _locked(path), closing(OutputFolder(path)) as folder:
            previous = folder.previous
            if previous.get("files") and (kind not in previous or name not in (None, previous[kind])):
                other = f"the output of '{previous[kind]}'" if kind in previous else "another command's output"
                raise GraderError(f"This folder holds {other}. Use another --out.", shown(path))
            folder.notes[kind] = name
            yield folder
            folder.publish()
    except OSError as error:
        raise GraderError(f"Cannot write here: {error.strerror}. The last output is as it was.", shown(path)) from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Commands that write to the same folder take turns."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(folder / _LOCK).acquire(_WAIT_SECONDS)
    except Timeout:
        raise GraderError("Another command is writing here. Try again when it has ended.", shown(folder)) from None
    with held:
        try:
            yield
        finally:
            # The folder may be published as it is. A command that was waiting locks a new file.
            with suppress(OSError):
                (folder / _LOCK).unlink()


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

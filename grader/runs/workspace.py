"""A worker's private copy of the files in view.

It is copied once. Before each further run, only what the last run changed is put back, so a large file that runs only
read costs one copy for each worker, however many runs there are.
"""

import base64
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.runs.boundary import under
from grader.runs.digests import Stamp, stamp
from grader.runs.view import View


class _Copy(NamedTuple):
    sha256: str
    #: Of the copy, when it was made.
    stamp: Stamp | None


class Workspace:
    def __init__(self, folder: Path) -> None:
        #: Files lie under it as they do under the machine's root, so that every relative path still holds.
        self.root = folder / "files"
        self.temporary = folder / "tmp"
        #: On a cluster, the content that came with the jobs, by digest.
        self.delivered = folder / "delivered"
        #: The results of library calls, for runs that take shortcuts.
        self.remembered = folder / "remembered"
        #: Copies of the files that runs have needed beyond their view.
        self.brought_in = folder / "brought-in"
        #: What a Python process that a run starts needs, to have the same overlay.
        self.startup = folder / "startup"
        #: What the worker and the run tell each other.
        self.job_file = folder / "job"
        self.run_file = folder / "run"
        self.trace_file = folder / "trace"
        self.imports_file = folder / "imports"
        self.journal_file = folder / "journal"
        self._copies: dict[str, _Copy] = {}

    def private(self, path: str) -> str:
        """Where a run finds its copy of a path."""
        return under(self.root, path)

    def was_written(self, path: str) -> bool:
        """Whether the run has written this file, be it with the same content."""
        private = os.path.realpath(self.private(path))
        copy = self._copies.get(private)
        return os.path.isfile(private) and (copy is None or copy.stamp != stamp(private))

    def encoded(self, path: str) -> str:
        """The content of the run's copy of a file, in Base64."""
        return base64.b64encode(Path(self.private(path)).read_bytes()).decode()

    def prepare(self, view: View) -> bool:
        """Make it hold the view and nothing else. False if a file is no longer as the view has it."""
        for path in (self.run_file, self.trace_file, self.imports_file, self.journal_file, self.temporary):
            remove(path)
        self.temporary.mkdir()
        originals = {self.private(path): path for path in view.files}
        folders = {str(self.root)}
        links = {self.private(path): self.private(target) for path, target in view.links.items()}
        for folder in {*map(self.private, view.folders), *map(os.path.dirname, [*originals, *links])}:
            folder = os.path.normpath(folder)
            while folder not in folders:
                folders.add(folder)
                folder = os.path.dirname(folder)
        self._copies = {
            private: copy
            for private, copy in self._copies.items()
            if private in originals and copy == _Copy(view.files[originals[private]].sha256, stamp(private))
        }
        for folder in sorted(folders):
            os.makedirs(folder, exist_ok=True)
            for entry in list(os.scandir(folder)):
                belongs = entry.path in (folders if entry.is_dir() else self._copies)
                if entry.is_symlink() or not belongs:
                    remove(Path(entry.path))
        for link, target in links.items():
            os.symlink(target, link, target_is_directory=os.path.isdir(target))
        copied = [self._copy(path, view) for private, path in originals.items() if not os.path.exists(private)]
        return all(copied)

    def _copy(self, path: str, view: View) -> bool:
        private, content = self.private(path), view.files[path]
        delivered = self.delivered / content.sha256
        if delivered.exists():
            shutil.copy2(delivered, private)
        else:
            with suppress(FileNotFoundError):
                shutil.copy2(path, private)
            if stamp(path) != content.stamp:
                return False
        self._copies[private] = _Copy(content.sha256, stamp(private))
        return True


def remove(path: Path) -> None:
    """A file or a folder, even one that a run has made read-only."""
    if path.is_symlink():
        path.unlink()
    elif path.is_dir():
        path.chmod(stat.S_IRWXU)
        for entry in path.iterdir():
            remove(entry)
        path.rmdir()
    elif path.exists():
        if os.name == "nt":
            path.chmod(stat.S_IWRITE)
        path.unlink()

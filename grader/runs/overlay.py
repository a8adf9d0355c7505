"""Which file a run gets when Python asks for a path.

The view is a guess, made before the run. This makes up for it: the private tree is filled in from the real one on
demand, real files that are read are noted as inputs, and writes to the instructor's files go to private copies.
"""

import errno
import os
import shutil
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from grader.files import OUTPUT_MARKER
from grader.runs.boundary import Boundary, is_inside
from grader.runs.digests import text_digest
from grader.runs.journal import Event, Journal


class Access(Enum):
    #: Ask whether it exists, or how large it is.
    LOOK = auto()
    READ = auto()
    #: Make it the working folder.
    ENTER = auto()
    #: Write it afresh.
    REPLACE = auto()
    #: Make it, unless it exists.
    CREATE = auto()
    #: Change it without reading it, as by appending to it or deleting it.
    ALTER = auto()
    #: Read and change it.
    UPDATE = auto()
    #: Rename it, with all that is in it.
    MOVE = auto()


class Overlay:
    def __init__(self, boundary: Boundary, journal_file: str, store: str) -> None:
        """`store` keeps the copies that are brought in, from one run to the next."""
        self.boundary, self._journal, self._store = boundary, Journal(journal_file), store
        self._noted = self._journal.paths

    def concerns(self, path: str) -> bool:
        return is_inside(path, self.boundary.root) or not self.boundary.is_the_machines(path)

    def resolve(self, path: str, access: Access, follows_link: bool = True) -> str:
        """The path to use in place of this absolute one."""
        is_private = is_inside(path, self.boundary.root)
        if is_private and access in (Access.LOOK, Access.READ, Access.ENTER) and os.path.exists(path):
            return path
        self._journal.catch_up()
        named = self.boundary.real(path) if is_private else path
        real = self._without_links(path, follows_link)
        if not is_private and self.boundary.is_the_machines(real):
            return path
        private = self.boundary.private(real)
        if access in (Access.LOOK, Access.READ):
            if named != real and os.path.isfile(named):
                self._note_input(named)  # The link may come to lead elsewhere.
            found = self._to_read(real, access, is_private)
            return path if found == real and not is_private else found
        if not is_private and not self._must_divert(real, access):
            if access != Access.ENTER and not os.path.isdir(real):
                self._journal.note(Event.PASSED, real)
            return path
        self._make_folder(os.path.dirname(real))
        # That a new file was not there before is no input: its name may be a random one.
        is_new = access == Access.CREATE and not os.path.lexists(real)
        if not is_new and (access != Access.REPLACE or os.path.isdir(real)):
            self._bring_in(real, whole=access == Access.MOVE)
        if not is_private and access != Access.ENTER:
            self._journal.note(Event.DIVERTED, real)
        return private

    def settle(self, used: str) -> None:
        """After the run has deleted or renamed something, so that it is not brought in again."""
        if is_inside(used, self.boundary.root):
            self._journal.note(Event.SETTLED, self.boundary.real(used))

    def listing(self, path: str) -> dict[str, str] | None:
        """The names in a folder, each with the path at which it now lies. None if the folder itself has them all."""
        self._journal.catch_up()
        real = self._without_links(path, follows_link=True)
        private, is_private = self.boundary.private(real), is_inside(path, self.boundary.root)
        has_copy = os.path.isdir(private)
        entries = {name: os.path.join(private, name) for name in os.listdir(private)} if has_copy else {}
        if real in self.boundary.whole_folders or self._is_settled(real):
            if not has_copy:
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
            return None if is_private else entries
        if self.boundary.is_the_graders(real):
            if os.path.isdir(real) and not set(os.listdir(real)) <= {*entries, OUTPUT_MARKER}:
                raise self._refusal(real)
            return entries if has_copy else None
        if os.path.isdir(real) or not has_copy:
            self._note_input(real)
        if not os.path.isdir(real):
            return entries if has_copy else None
        for name in os.listdir(real):
            entry = os.path.join(real, name)
            if not self.boundary.is_set_aside(entry):
                if not self._is_settled(entry):
                    entries.setdefault(name, entry)
            elif os.path.isdir(entry) and self.boundary.is_the_graders(entry):
                entries.pop(name, None)  # A walk through the course must not be refused for entering it.
        return entries

    def bring_in_module(self, folder: str, name: str) -> bool:
        """Whether a private folder lacked a module or a package of this name, and now has it."""
        stem = os.path.join(self.boundary.real(folder), name)
        candidates = (f"{stem}.py", stem, os.path.join(stem, "__init__.py"))
        lacking = [
            real
            for real in candidates
            if (os.path.isdir if real == stem else os.path.isfile)(real)
            and not os.path.lexists(self.boundary.private(real))
        ]
        if lacking:
            self._journal.catch_up()
        for real in lacking:
            self._bring_in(real)
        return bool(lacking)

    def _without_links(self, path: str, follows_link: bool) -> str:
        """The real path that a private or a real one leads to."""
        if not follows_link:
            folder, name = os.path.split(path)
            return os.path.join(self._without_links(folder, follows_link=True), name)
        path = os.path.realpath(path)
        if not is_inside(path, self.boundary.root):
            return path
        real = self.boundary.real(path)
        return real if os.path.lexists(path) or self._is_settled(real) else os.path.realpath(real)

    def _to_read(self, real: str, access: Access, is_private: bool) -> str:
        private = self.boundary.private(real)
        if os.path.isdir(real) and not self._is_settled(real):
            # An empty copy would let a compiled reader find no files in it, where a missing one makes it fail.
            return real
        if os.path.lexists(private) or self._is_settled(real):
            return private
        if self.boundary.is_the_graders(real):
            if access == Access.READ and os.path.isfile(real):
                raise self._refusal(real)
            return real
        if os.path.islink(real) or (os.path.exists(real) and not os.path.isfile(real)):
            return real
        if is_private:
            self._bring_in(real)
            return private
        self._note_input(real)
        return real

    def _must_divert(self, real: str, access: Access) -> bool:
        if real in self._noted[Event.PASSED]:
            return False
        if self._is_settled(real) or self.boundary.is_protected(real) or real in self.boundary.whole_folders:
            return True
        folder = os.path.dirname(real)
        if os.path.isdir(self.boundary.private(folder)) and not os.path.isdir(folder):
            return True
        if access in (Access.UPDATE, Access.MOVE):
            return os.path.isfile(real) or os.path.isdir(real)
        if access == Access.ENTER:
            return False
        inputs = self._noted[Event.READ]
        if os.path.isdir(real):
            return any(is_inside(each, real) for each in (*inputs, *self.boundary.files))
        # A folder that the run has listed, or read a file from, holds the instructor's data.
        return any(was and folder in (each, os.path.dirname(each)) for each, was in inputs.items())

    def _is_settled(self, real: str) -> bool:
        if real in self.boundary.files:
            return True
        settled = self._noted[Event.SETTLED]
        return bool(settled) and (real in settled or any(str(each) in settled for each in Path(real).parents))

    def _note_input(self, real: str) -> None:
        # The view's own digest changes when a file appears in a whole folder, unless it is one that a view leaves out.
        would_be_in_view = os.path.dirname(real) in self.boundary.whole_folders and not os.path.lexists(real)
        if would_be_in_view and not real.endswith((".py", ".ipynb")) and not self.boundary.is_set_aside(real):
            return
        if not self.boundary.is_the_machines(real) and not self.boundary.is_the_graders(real):
            self._journal.note(Event.READ, real)

    def _refusal(self, real: str) -> OSError:
        self._journal.note(Event.REFUSED, real)
        return PermissionError(errno.EACCES, os.strerror(errno.EACCES), real)

    def _make_folder(self, real: str) -> None:
        if os.path.isdir(real) and not self._is_settled(real):
            os.makedirs(self.boundary.private(real), exist_ok=True)

    def _bring_in(self, real: str, whole: bool = False) -> None:
        """Give the private tree a file or a folder that it lacks. Only with `whole` does a folder come filled."""
        private = self.boundary.private(real)
        if self._is_settled(real):
            return
        if os.path.isdir(real):
            self._make_folder(real)
            for name in (self.listing(private) or {}) if whole and not os.path.islink(real) else ():
                self._bring_in(os.path.join(real, name), whole)
        elif not os.path.lexists(private) and not self.boundary.is_the_graders(real):
            self._note_input(real)
            if os.path.isfile(real):
                self._make_folder(os.path.dirname(real))
                self._copy(real, private)
                self._journal.note(Event.SETTLED, real)

    def _copy(self, real: str, private: str) -> None:
        """By way of the store, so that a large file that runs only read is copied once for each worker."""
        original = os.stat(real)
        stored = os.path.join(self._store, text_digest([real, original.st_ctime_ns]))
        if not os.path.exists(stored) or _state(os.stat(stored)) != _state(original):
            os.makedirs(self._store, exist_ok=True)
            os.replace(shutil.copy2(real, f"{stored}.{os.urandom(8).hex()}"), stored)
        # Another of the run's processes may have been quicker.
        with suppress(FileExistsError):
            try:
                os.link(stored, private)
            except PermissionError:  # The file system has no hard links.
                os.replace(stored, private)


def _state(status: os.stat_result) -> tuple[int, ...]:
    """What a copy shares with its original until a run changes it."""
    return status.st_size, status.st_mtime_ns, status.st_mode

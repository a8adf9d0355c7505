"""The files that a run can see.

A run is given a copy of exactly these, and is cached under their digest. So however it reads them, in whatever process
or language, its result cannot outlive a change to one. docs/references.md says where the boundary lies, and why.
"""

import glob
import os
import re
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.bank import Bank
from grader.files import OUTPUT_MARKER, cache_folder
from grader.runs.digests import Content, contents, stamp, text_digest
from grader.runs.mentions import Mentions, find_mentions

#: A named file up to this size may be a list of other files or hold settings, so its own mentions are followed.
_SMALL_BYTES = 16_000
_TOOL_NAMES = re.compile(r"\.(?!env$).*|.*~|node_modules|__pycache__|Thumbs\.db|desktop\.ini")
#: A folder that holds one of these is the grader's output, or a virtual environment.
_TOOL_MARKERS = (OUTPUT_MARKER, "pyvenv.cfg", "conda-meta")
_GRADERS_NAMES = re.compile(r".*\.(decisions|mistakes)\.ya?ml")
_GRADERS_IN_A_COURSE = ("questions", "submissions", "templates", "course.yaml", "roster.csv")
_SYSTEM_FOLDERS = ("/bin", "/dev", "/etc", "/lib", "/proc", "/sbin", "/sys", "/usr/bin", "/usr/lib", "/usr/share")


class View(NamedTuple):
    """All paths are absolute. The reference itself is not among them: each run writes its own edited script."""

    files: dict[str, Content]
    folders: tuple[str, ...]
    #: How each absolute path in the code starts, and the place that it means. A run is sent to its own copy of that.
    redirects: dict[str, str]
    #: The files that the bank or the code names one by one.
    named: tuple[str, ...]
    #: The text of the local modules and scripts among the files.
    local_code: str
    digest: str


def real_path(path: str | Path) -> str:
    """With the links among its folders resolved. A link to a file keeps its own name."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def take_view(bank: Bank, reference: str, code: str, data: Iterable[str]) -> View:
    """What a reference can see now, given all the `code` that it may run and the paths of its `data`."""
    search = _Search(bank, reference)
    for path in data:
        search.add_named(path)
    search.follow(code)
    files = contents(sorted(search.files - {reference}), owner=reference)
    folders = tuple(sorted(search.folders))
    digest = text_digest([{path: each.sha256 for path, each in files.items()}, folders, search.redirects])
    return View(files, folders, search.redirects, tuple(sorted(search.named)), "\n".join(search.local_code), digest)


class _Search:
    def __init__(self, bank: Bank, reference: str) -> None:
        self._folder = os.path.dirname(reference)
        self._course = os.path.realpath(bank.course_folder)
        self._graders = {real_path(path) for path in (*bank.own_files, cache_folder("runs").parent)}
        self._graders.update(os.path.join(self._course, name) for name in _GRADERS_IN_A_COURSE)
        self._temporary = {os.path.realpath(path) for path in ("/tmp", "/var/tmp", tempfile.gettempdir())}
        self._walked: set[str] = set()
        self._followed = {reference}
        self.files: set[str] = set()
        self.folders = {self._folder}
        self.named: set[str] = set()
        self.redirects: dict[str, str] = {}
        self.local_code: list[str] = []

        # A course's reference/ holds nothing but material for references. Any other folder may hold anything.
        bank_folder = os.path.realpath(bank.path.parent)
        is_course = bank.path.parent.name == "questions" or os.path.basename(self._folder) == "reference"
        if is_course and is_inside(self._folder, self._course) and not is_inside(bank_folder, self._folder):
            for entry in self._entries(self._folder):
                # The other homeworks' solutions are seen only if this one imports or names them.
                if not entry.name.endswith((".py", ".ipynb")):
                    self._add(entry.path)

    def add_named(self, path: str) -> None:
        """A file or folder that is surely meant. If it does not exist, a run may want to write it."""
        self._add_folder_of(path)
        if os.path.isdir(path):
            self._add(path)
        elif os.path.isfile(path):
            self.named.add(path)
            self.files.add(path)
            # Some formats are several files: shop.db and shop.db-wal, or roads.shp and roads.dbf.
            stem, extension = os.path.splitext(path)
            self._add_matches(f"{glob.escape(path)}[-.]*")
            if extension.lower() in (".shp", ".hdr", ".tif"):
                self._add_matches(f"{glob.escape(stem)}.*")

    def follow(self, code: str) -> None:
        """Add what the code mentions, then what the modules and small files among that mention, and so on."""
        texts = [code]
        while texts:
            self._locate(find_mentions("\n".join(texts)))
            modules = {path for path in self.files if path.endswith(".py")}
            small = {path for path in self.named if (found := stamp(path)) and found.size <= _SMALL_BYTES}
            texts = []
            for path in sorted((modules | small) - self._followed):
                self._followed.add(path)
                with suppress(OSError):
                    texts.append(Path(path).read_bytes().decode(errors="replace"))
                    if path in modules:
                        self.local_code.append(texts[-1])

    def _locate(self, mentions: Mentions) -> None:
        starts = [self._folder, *(self._folders_above() if mentions.climbs else [])]
        if mentions.lists_own_folder:
            for folder in starts:
                if folder == self._folder or is_inside(folder, self._course):
                    self._add(folder)
        if mentions.uses_home:
            starts.append(os.path.realpath(Path.home()))
        absolute = {path for path in mentions.paths if os.path.isabs(path) or path.startswith("~/")}
        for path in absolute:
            expanded = os.path.expanduser(path)
            if any(is_inside(os.path.normpath(expanded), each) for each in (*_SYSTEM_FOLDERS, sys.prefix)):
                continue
            if os.path.isdir(expanded) and self._is_too_wide(os.path.realpath(expanded)):
                starts.append(os.path.realpath(expanded))
            self._look_up("", expanded, path in mentions.literals)
            self._redirect(path.partition("*")[0])
        for start in starts:
            for path in mentions.paths - absolute:
                self._look_up(start, path, path in mentions.literals)
        if mentions.lists_a_folder and not self._walked:
            # It names no folder, so its own is the one that it may be listing.
            self._add(self._folder)

    def _folders_above(self) -> list[str]:
        parents = [str(parent) for parent in Path(self._folder).parents]
        return parents[:1] + [parent for parent in parents[1:] if is_inside(parent, self._course)]

    def _look_up(self, start: str, mention: str, is_literal: bool) -> None:
        path = os.path.normpath(os.path.join(start, mention))
        if "/" in mention:
            self._add_folder_of(path.partition("*")[0])
        if re.search(r"[*?[]", mention):
            self._add_matches(os.path.normpath(os.path.join(glob.escape(start), mention)))
        if os.path.isdir(path):
            if not self._is_too_wide(path) and not self._is_set_aside(path):
                self._add(path)
        elif os.path.isfile(path) and (is_literal or not self._is_set_aside(path)):
            self.add_named(path)
        if os.path.isfile(f"{path}.py"):
            self.add_named(f"{path}.py")

    def _redirect(self, start: str) -> None:
        """Send a run to its own copy of a place, if that is the course's, in view, or a scratch file."""
        path = real_path(os.path.expanduser(start))
        nearest = next((str(each) for each in (Path(path), *Path(path).parents) if os.path.isdir(each)), "")
        in_course = is_inside(path, self._course) or is_inside(path, self._folder)
        if in_course or path in self.files or path in self._walked or nearest in self._temporary:
            self.folders.add(nearest)
            self.redirects[start] = path

    def _add_folder_of(self, path: str) -> None:
        folder = os.path.dirname(path)
        if os.path.isdir(folder) and not is_inside(self._folder, folder):
            self.folders.add(folder)

    def _add_matches(self, pattern: str) -> None:
        for path in glob.glob(pattern, recursive=True):
            path = os.path.normpath(path)
            # What lies between the pattern's fixed start and the match may be set aside too.
            between = [str(each) for each in Path(path).parents if not is_inside(pattern, glob.escape(str(each)))]
            if not self._is_too_wide(path) and not any(map(self._is_set_aside, [path, *between])):
                self._add(path)

    def _add(self, path: str, ancestors: tuple[str, ...] = ()) -> None:
        """A file, or a folder with all in it that is not set aside. `ancestors` stop a link that leads in a circle."""
        if os.path.isfile(path):
            self.files.add(path)
        elif os.path.isdir(path) and path not in self._walked and (real := os.path.realpath(path)) not in ancestors:
            self._walked.add(path)
            self.folders.add(path)
            for entry in self._entries(path):
                self._add(entry.path, (*ancestors, real))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return [entry for entry in entries if not self._is_set_aside(entry.path, entry.is_dir())]
        except OSError:
            return []

    def _is_too_wide(self, folder: str) -> bool:
        """A path to one of these says where to start looking, not that all in it is needed."""
        return is_inside(self._folder, folder) or folder in self._temporary or folder == str(Path.home())

    def _is_set_aside(self, path: str, may_be_folder: bool = True) -> bool:
        """Whether it is the grader's or another tool's. Such files change all the time, and are no input."""
        name = os.path.basename(path)
        if path in self._graders or _TOOL_NAMES.fullmatch(name) or _GRADERS_NAMES.fullmatch(name):
            return True
        return may_be_folder and any(os.path.exists(os.path.join(path, marker)) for marker in _TOOL_MARKERS)

"""The files that a run can see.

A run starts with a copy of these, and is cached under their digest. So however it reads them, in whatever process or
language, its result cannot outlive a change to one. What Python asks for beyond them is the overlay's concern.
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
from grader.files import GRADERS_IN_A_COURSE, belongs_to_a_tool, cache_folder
from grader.runs.boundary import SYSTEM_FOLDERS, is_inside
from grader.runs.digests import Content, contents, stamp, text_digest
from grader.runs.mentions import Mentions, find_mentions

#: A named file up to this size may be a list of other files or hold settings, so its own mentions are followed.
_SMALL_BYTES = 16_000
#: Folders under the home folder that hold all sorts.
_CATCH_ALLS = ("Desktop", "Documents", "Downloads", "Dropbox", "OneDrive")


class View(NamedTuple):
    """All paths are absolute. The reference itself is not among them: each run writes its own edited script."""

    files: dict[str, Content]
    folders: tuple[str, ...]
    #: Those of the folders whose every entry is in view or set aside.
    whole_folders: frozenset[str]
    #: Each link on the way to a file or a folder, and where it leads. No other path in a view has a link in it.
    links: dict[str, str]
    #: How each absolute path in the code starts, and the place that it means. A run is sent to its own copy of that.
    redirects: dict[str, str]
    #: The files that the bank or the code names one by one.
    named: tuple[str, ...]
    course: str
    #: The bank's own files, the cache, and the grader's files and folders in the course.
    graders_paths: frozenset[str]
    #: The text of the local modules and scripts among the files.
    local_code: str
    digest: str


def real_path(path: str | Path) -> str:
    """With the links among its folders resolved. A link to a file keeps its own name."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)


def take_view(bank: Bank, reference: str, code: str, data: Iterable[str]) -> View:
    """What a reference can see now, given all the `code` that it may run and the paths of its `data`."""
    search = _Search(bank, reference)
    for path in data:
        search.add_named(path)
    search.follow(code)
    links = _Links()
    script = links.follow(reference)
    files = contents(sorted({*map(links.follow, search.files)} - {script}), owner=reference)
    folders = tuple(sorted({*map(links.follow, search.folders), os.path.dirname(script)}))
    whole_folders = sorted({*map(links.follow, search.whole_folders)})
    hashes = {path: each.sha256 for path, each in files.items()}
    return View(
        files=files,
        folders=folders,
        whole_folders=frozenset(whole_folders),
        links=links.targets,
        redirects=search.redirects,
        named=tuple(sorted(map(links.follow, search.named))),
        course=search.course,
        graders_paths=frozenset(search.graders_paths),
        local_code="\n".join(search.local_code),
        digest=text_digest([hashes, folders, whole_folders, links.targets, search.redirects]),
    )


class _Links:
    """Resolves paths, and keeps the links that it meets on the way."""

    def __init__(self) -> None:
        self.targets: dict[str, str] = {}
        self._resolved: dict[str, str] = {}

    def follow(self, path: str) -> str:
        if path not in self._resolved:
            folder, name = os.path.split(path)
            place = os.path.join(self.follow(folder), name) if name else path
            if os.path.islink(place):
                self.targets[place] = os.path.realpath(place)
            self._resolved[path] = self.targets.get(place, place)
        return self._resolved[path]


class _Search:
    def __init__(self, bank: Bank, reference: str) -> None:
        self._folder = os.path.dirname(reference)
        self.course = os.path.realpath(bank.course_folder)
        self.graders_paths = {real_path(path) for path in (*bank.own_files, cache_folder("runs").parent)}
        self.graders_paths.update(os.path.join(self.course, name) for name in GRADERS_IN_A_COURSE)
        self._temporary = {os.path.realpath(path) for path in ("/tmp", "/var/tmp", tempfile.gettempdir())}
        home = os.path.realpath(Path.home())
        self._home_folders = {str(Path.home()), home, *(os.path.join(home, name) for name in _CATCH_ALLS)}
        self._walked: set[str] = set()
        self._followed = {reference}
        self.files: set[str] = set()
        self.folders = {self._folder}
        self.whole_folders: set[str] = set()
        self.named: set[str] = set()
        self.redirects: dict[str, str] = {}
        self.local_code: list[str] = []

        # A course's reference/ holds nothing but material for references. Any other folder may hold anything.
        bank_folder = os.path.realpath(bank.path.parent)
        is_course = bank.path.parent.name == "questions" or os.path.basename(self._folder) == "reference"
        if is_course and is_inside(self._folder, self.course) and not is_inside(bank_folder, self._folder):
            self.whole_folders.add(self._folder)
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
        if mentions.reads_own_folder:
            self._add(self._folder)
        elif mentions.lists_a_folder and self._folder not in self._walked:
            # Its copy lacks the other scripts, which a listing should show.
            self.whole_folders.discard(self._folder)
        if mentions.uses_home:
            starts += self._folders_from_home(mentions.literals)
        absolute = {path for path in mentions.paths if os.path.isabs(path) or path.startswith("~/")}
        for path in absolute:
            expanded = os.path.expanduser(path)
            if any(is_inside(os.path.normpath(expanded), each) for each in (*SYSTEM_FOLDERS, sys.prefix)):
                continue
            if os.path.isdir(expanded) and self._is_too_wide(os.path.realpath(expanded)):
                starts.append(os.path.realpath(expanded))
            self._look_up("", expanded, path in mentions.literals)
            self._redirect(path.partition("*")[0])
        for start in starts:
            for path in mentions.paths - absolute - mentions.vague:
                self._look_up(start, path, path in mentions.literals)

    def _folders_above(self) -> list[str]:
        parents = [str(parent) for parent in Path(self._folder).parents]
        return parents[:1] + [parent for parent in parents[1:] if is_inside(parent, self.course)]

    def _folders_from_home(self, names: set[str]) -> list[str]:
        """Where a path such as `Path.home() / "Downloads" / "scores.csv"` may pass on its way."""
        folders = [os.path.realpath(Path.home())]
        for folder in folders:  # It grows as it is read.
            inner = {os.path.normpath(os.path.join(folder, name)) for name in names} - set(folders)
            folders += [each for each in sorted(inner) if is_inside(each, folder) and self._is_too_wide(each)]
        return folders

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
        in_course = is_inside(path, self.course) or is_inside(path, self._folder)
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
            self.whole_folders.add(path)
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
        return is_inside(self._folder, folder) or folder in self._temporary or folder in self._home_folders

    def _is_set_aside(self, path: str, may_be_folder: bool = True) -> bool:
        """Whether it is the grader's or another tool's. Such files change all the time, and are no input."""
        return path in self.graders_paths or belongs_to_a_tool(path, may_be_folder)

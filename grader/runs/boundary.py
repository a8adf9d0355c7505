"""Where a run's private files lie, and which of the real ones are whose."""

import os
import sys
from functools import cached_property
from pathlib import Path

from grader.files import GRADERS_NAMES, OUTPUT_MARKER, STATE_FOLDER, belongs_to_a_tool
from grader.runs.libraries import is_library

SYSTEM_FOLDERS = (
    *("/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run/systemd", "/sbin", "/sys", "/var/cache", "/var/db"),
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/sbin", "/usr/share", "/usr/local/bin", "/usr/local/lib"),
    *("/usr/local/share/fonts", "/usr/X11R6", "/Library", "/System", "/private/etc", "C:\\Windows"),
)
#: How the paths start, under the home folder, at which libraries keep their settings and caches.
_LIBRARIES_AT_HOME = (".", "AppData", "Library/Caches", "Library/Fonts", "Library/Preferences")
#: These move such folders elsewhere.
_LIBRARY_VARIABLES = ("MPLCONFIGDIR", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def under(root: str | Path, path: str) -> str:
    """Where an absolute path lies in a tree that stands for the whole machine."""
    drive, rest = os.path.splitdrive(path)
    return os.path.join(root, drive.strip(":\\/"), rest.lstrip("\\/"))


class Boundary:
    """All that a run's processes need to know of its view. Paths are real ones unless they are called private."""

    def __init__(
        self,
        *,
        root: str,
        workspaces: tuple[str, ...],
        course_folders: tuple[str, ...],
        files: frozenset[str],
        whole_folders: frozenset[str],
        graders_paths: frozenset[str],
        handouts: tuple[str, ...],
    ) -> None:
        #: The top of the private tree.
        self.root = root
        #: The files in view, and the script.
        self.files = files
        #: The folders whose every entry is in view or set aside.
        self.whole_folders = whole_folders
        self._workspaces, self._course_folders = workspaces, course_folders
        self._graders_paths, self._handouts = graders_paths, handouts

    def private(self, path: str) -> str:
        return under(self.root, path)

    def real(self, private: str) -> str:
        rest = private[len(self.root) :]
        if os.name == "nt":
            return f"{rest[1:2]}:{rest[2:] or os.sep}"
        return rest or os.sep

    def is_the_machines(self, path: str) -> bool:
        """Whether it belongs to a library, the system or a worker, and so is none of the instructor's inputs."""
        return is_library(path) or ".egg-info" in path or os.path.join(path, "").startswith(self._machines_starts)

    @cached_property
    def _machines_starts(self) -> tuple[str, ...]:
        folders = (*SYSTEM_FOLDERS, sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]), *self._workspaces)
        moved = filter(None, map(os.environ.get, _LIBRARY_VARIABLES))
        starts = [os.path.join(folder, "") for folder in (*folders, *moved)]
        starts += [os.path.join(os.path.expanduser("~"), start) for start in _LIBRARIES_AT_HOME]
        course_folders = [os.path.join(folder, "") for folder in self._course_folders]
        return tuple(start for start in starts if not any(folder.startswith(start) for folder in course_folders))

    def is_protected(self, path: str) -> bool:
        """Whether no run may write it, whatever that run has read."""
        folder = os.path.dirname(path)
        if path in self._handouts or folder in self.whole_folders or folder in self._folders_of_files:
            return True
        return any(is_inside(path, each) for each in self._course_folders)

    @cached_property
    def _folders_of_files(self) -> set[str]:
        return set(map(os.path.dirname, self.files))

    def is_set_aside(self, path: str) -> bool:
        """Whether a listing leaves it out."""
        return path in self._graders_paths or belongs_to_a_tool(path)

    def is_the_graders(self, path: str) -> bool:
        """Whether it changes as the course is run, or lies in a folder that does."""
        if GRADERS_NAMES.fullmatch(os.path.basename(path)):
            return True
        for each in map(str, (Path(path), *Path(path).parents)):
            if any(is_inside(folder, each) for folder in self._course_folders):
                break
            name = os.path.basename(each)
            if each in self._graders_paths and name != "templates":
                return True
            if name == STATE_FOLDER or os.path.exists(os.path.join(each, OUTPUT_MARKER)):
                return True
        return False

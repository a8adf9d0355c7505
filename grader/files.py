"""Files and terminals, read and written the same way in every stage."""

import hashlib
import os
import re
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from grader.errors import GraderError

#: Marks a folder as our output, and lists the files in it that are ours.
OUTPUT_MARKER = ".grader-output.json"
STATE_FOLDER = ".grader"
GRADERS_NAMES = re.compile(r".*\.(decisions|mistakes)\.ya?ml")
GRADERS_IN_A_COURSE = ("questions", "submissions", "templates", "course.yaml", "roster.csv")
_TOOL_NAMES = re.compile(r"\.(?!env$).*|.*~|node_modules|__pycache__|Thumbs\.db|desktop\.ini")
#: A folder that holds one of these is the grader's output, or a virtual environment.
_TOOL_MARKERS = (OUTPUT_MARKER, "pyvenv.cfg", "conda-meta")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def decode(content: bytes, encoding: str | None = None) -> str:
    """Text from UTF-8, UTF-16 or Windows-1252, unless another encoding is named."""
    from bs4 import UnicodeDammit

    likely = [encoding] if encoding else ["utf-8", "cp1252"]
    # It would log an empty file as one that it cannot decode.
    return str(UnicodeDammit(content, user_encodings=likely).unicode_markup) if content else ""


def cache_folder(name: str) -> Path:
    """A folder of the cache. It may not exist, or not be writable: nothing may fail because of that."""
    root = os.environ.get("GRADER_CACHE")
    if not root:
        from platformdirs import user_cache_dir

        root = user_cache_dir("quiz-grader")
    folder = Path(root, name).absolute()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def state_folder(course: Path) -> Path:
    """Where the grader keeps what belongs to a course, and is not the instructor's to edit. Made on first use."""
    folder = course / STATE_FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
    return folder


def write_to_cache(path: Path, content: bytes) -> None:
    """What cannot be cached is worked out again next time."""
    with suppress(OSError):
        write_whole(path, content)


def writable_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """For files that must lie somewhere: `fill` a folder of the cache, or failing that a temporary one."""
    with suppress(OSError):
        fill(folder := cache_folder(name))
        return folder
    folder = Path(_spare_cache().name, name)
    folder.mkdir(parents=True, exist_ok=True)
    fill(folder)
    return folder


@cache
def _spare_cache() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="grader-")


def write_whole(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def belongs_to_a_tool(path: str, may_be_folder: bool = True) -> bool:
    """Whether it is the grader's or another tool's. Such files change all the time, and are no input."""
    name = os.path.basename(path)
    if _TOOL_NAMES.fullmatch(name) or GRADERS_NAMES.fullmatch(name):
        return True
    return may_be_folder and any(os.path.exists(os.path.join(path, marker)) for marker in _TOOL_MARKERS)


def digest(path: str | Path) -> str:
    """SHA-256 of a file, or of the names in a folder. Empty if there is neither.

    What comes and goes as a course is run does not count: the grader's output folders, its other files and tools'.
    """
    try:
        if os.path.isdir(path):
            return _folder_digest(str(path))
        stat = os.stat(path)
        return _file_digest(str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    except OSError:
        return ""


def _folder_digest(folder: str) -> str:
    with os.scandir(folder) as scan:
        entries = list(scan)
    if any(entry.name == OUTPUT_MARKER for entry in entries):
        return ""
    names = {entry.name for entry in entries if not belongs_to_a_tool(entry.path, entry.is_dir())}
    may_be_course = "questions" in names or any(name.endswith((".yaml", ".yml")) for name in names)
    if may_be_course:
        names.difference_update(GRADERS_IN_A_COURSE)
    return hashlib.sha256(repr(sorted(names)).encode()).hexdigest()


@lru_cache(maxsize=4096)
def _file_digest(path: str, *_version: int) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def shown(path: Path) -> str:
    """A path as the user would type it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def read_text(path: Path, where: str = "") -> str:
    """An instructor's file. `where` is the place that names it."""
    try:
        return decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise GraderError(f"Cannot read {shown(path)}: {error.strerror}. Check the path.", where) from None


def printable(text: object) -> str:
    """Without the characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", str(text))


def without_fence(text: str) -> str:
    """A file pasted from a chat or a forum may still have its Markdown fence. The lines keep their numbers."""
    fenced = re.fullmatch(r"(\s*)```\w*[ \r]*(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text

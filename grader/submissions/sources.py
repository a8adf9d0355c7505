"""The files among what a TA collected: in folders, in zips, and in an LMS's bulk download."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.errors import GraderError
from grader.files import OUTPUT_MARKER, shown
from grader.records import Failure, Sheet
from grader.submissions.limits import MAX_UNPACKED_BYTES, ZIP_ERRORS, check_unpacked_size

_CLUTTER = re.compile(r"(?i)(^|/)(\.[^/.]|~\$|__MACOSX/|__pycache__/|thumbs\.db$|desktop\.ini$|readme(\.\w+)?$)")
#: name_user_attachment_file, but not name_2027_03_01.
_CANVAS = re.compile(r"(?:^|/)([^\W\d_A-Z]+?)(_LATE)?_([1-9]\d*)_(?:[1-9]\d{2,}_[^/]+|text\.html|link\.html)$")
_CANVAS_ANONYMOUS = re.compile(r"(?:^|/)(LATE_)?(anon_[A-Za-z0-9]+)_[^/]+$")
_MOODLE = re.compile(r"(?:^|/)([^/_]+)_(\d+)_assignsubmission_")


class SubmittedFile(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]
    #: A sheet without answers: who the LMS says handed the file in.
    owner: Sheet | None = None
    #: How many folders down it lies in the folder or the zip that the TA named.
    depth: int = 0


def find_files(path: Path) -> Iterator[SubmittedFile | Failure]:
    if not path.exists():
        raise GraderError("There is no such file or folder.", shown(path))
    if not path.is_dir():
        yield from _file(path, path.name)
        return
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(each for each in folders if not Path(folder, each, OUTPUT_MARKER).exists())
        for file in (Path(folder, name) for name in sorted(names)):
            if not _CLUTTER.search(inner := file.relative_to(path).as_posix()):
                yield from _file(file, inner)


def _file(path: Path, inner: str) -> Iterator[SubmittedFile | Failure]:
    name, owner = shown(path).encode(errors="replace").decode(), _owner(inner)
    try:
        if path.suffix.lower() != ".zip" or owner:
            size = path.stat().st_size
            yield (
                SubmittedFile(name, size, path.read_bytes, owner, inner.count("/"))
                if path.is_file()
                else Failure(name, "It is not a file.")
            )
            return
        with zipfile.ZipFile(path) as archive:
            check_unpacked_size(name, archive, MAX_UNPACKED_BYTES)
            for member in sorted(archive.infolist(), key=lambda each: each.filename):
                inner = member.filename.replace("\\", "/")
                if not member.is_dir() and not _CLUTTER.search(inner):
                    yield SubmittedFile(
                        f"{name}/{inner}",
                        member.file_size,
                        partial(archive.read, member),
                        _owner(inner),
                        inner.count("/"),
                    )
    except GraderError as error:
        yield Failure(error.where, error.message)
    except ZIP_ERRORS as error:
        yield Failure(name, f"It cannot be opened: {getattr(error, 'strerror', None) or error}.")


def _owner(inner: str) -> Sheet | None:
    if match := _MOODLE.search(inner):
        # The number belongs to this assignment, not to the user, but it keeps namesakes apart.
        return Sheet(f"{match[1]} ({match[2]})", {}, name=match[1])
    if match := _CANVAS_ANONYMOUS.search(inner):
        return Sheet(match[2], {}, flagged_late=bool(match[1]))
    if match := _CANVAS.search(inner):
        return Sheet(match[3], {}, name=match[1], canvas_id=match[3], flagged_late=bool(match[2]))
    return None

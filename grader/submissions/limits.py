"""Limits on submitted files, set well above what a class brings."""

import zipfile
import zlib

from grader.errors import GraderError

MB = 1_000_000
MAX_SHEET_BYTES = 1 * MB
MAX_NOTEBOOK_BYTES = 50 * MB
#: Of the code and the Markdown in a notebook, less the pictures that were pasted into it.
MAX_NOTEBOOK_TEXT = 1 * MB
MAX_NOTEBOOK_CELLS = 5000
MAX_TABLE_BYTES = 200 * MB
MAX_UNPACKED_WORKBOOK_BYTES = 500 * MB
MAX_UNPACKED_BYTES = 2000 * MB
MAX_ZIP_MEMBERS = 200_000
MAX_CELLS = 20_000_000
#: What zipfile raises on a damaged, encrypted or unusual archive.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, RuntimeError, EOFError, ValueError)


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise GraderError(f"It holds {size / MB:,.1f} MB, over the limit of {limit // MB:,} MB.", name)


def check_unpacked_size(name: str, archive: zipfile.ZipFile, limit: int = MAX_UNPACKED_WORKBOOK_BYTES) -> None:
    """zipfile never yields more than a member's declared size, so the declared sizes can be trusted."""
    members = archive.infolist()
    if len(members) > MAX_ZIP_MEMBERS:
        raise GraderError(f"It holds more than the limit of {MAX_ZIP_MEMBERS:,} files.", name)
    check_size(f"{name}, unpacked", sum(member.file_size for member in members), limit)

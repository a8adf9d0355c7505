"""Reading an uploaded notebook, in a process of its own.

Parsing JSON or Python holds the interpreter's lock, so on a thread it would stop every other request. A process can
also be ended, and gives its memory back.
"""

import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO, NamedTuple

from grader.bank import Bank
from grader.errors import GraderError
from grader.records import Found
from grader.server.packing import Packed, pack
from grader.submissions.limits import MB, check_size

MOST_SECONDS = 20
MOST_MEMORY_BYTES = 1000 * MB
#: Of the code, the Markdown and the outputs' text that are kept of one notebook.
MOST_TEXT_BYTES = 5 * MB


class Upload(NamedTuple):
    packed: Packed
    found: dict[str, Found]
    remarks: tuple[str, ...]


def start_file(file: IO[bytes], bank: Bank, name: str) -> None:
    """Write what the process needs to know. The notebook's bytes are to follow it."""
    pickle.dump((bank, name), file)


def read_upload(file: IO[bytes]) -> Upload:
    """Raises GraderError, with a message for the student, if the notebook cannot be used."""
    file.seek(0)
    try:
        # With -P, a file in the course folder cannot take the place of a module.
        command = [sys.executable, "-P", "-c", f"from {__name__} import _main; _main()"]
        process = subprocess.run(command, stdin=file, stdout=subprocess.PIPE, timeout=MOST_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        raise GraderError(f"Reading it took over {MOST_SECONDS} seconds. Clear its longest outputs.") from None
    except (subprocess.CalledProcessError, OSError):
        raise GraderError("The server failed to read it.") from None
    outcome: Upload | GraderError = pickle.loads(process.stdout)
    if isinstance(outcome, GraderError):
        raise outcome
    return outcome


def _read(bank: Bank, name: str, content: bytes) -> Upload:
    from grader.submissions.finding import Finder
    from grader.submissions.notebook import read_notebook, remarks_on

    notebook = read_notebook(name, content)
    remarks = remarks_on(notebook)
    packed = pack(notebook, remarks)
    try:
        check_size(name, len(packed.cells.encode()), MOST_TEXT_BYTES)
    except GraderError as error:
        raise GraderError(f"Its text is too long to keep. {error.message} Clear its longest outputs.") from None
    return Upload(packed, Finder(bank)(notebook), remarks)


def _main() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit may be lower already.
            resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY_BYTES, MOST_MEMORY_BYTES))
    bank, name = pickle.load(sys.stdin.buffer)
    outcome: Upload | GraderError
    try:
        outcome = _read(bank, name, sys.stdin.buffer.read())
    except GraderError as error:
        outcome = GraderError(error.message)
    except MemoryError:
        outcome = GraderError("Reading it takes too much memory. Clear its longest outputs.")
    pickle.dump(outcome, sys.stdout.buffer)

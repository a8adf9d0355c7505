"""Taking in a student's notebook: within limits, and without holding up anyone else."""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryFile

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from grader.bank import Bank
from grader.errors import GraderError
from grader.files import printable
from grader.runs.runner import cores
from grader.server.reading import Upload, read_upload, start_file
from grader.submissions import NOTEBOOKS
from grader.submissions.limits import MAX_NOTEBOOK_BYTES, MB

_LONGEST_NAME = 120
#: So many of one student's notebooks may be on their way at once. Over a poor connection, some never arrive.
_MOST_AT_ONCE = 4


class Uploads:
    def __init__(self) -> None:
        # It leaves a core for the requests.
        self._readers = ThreadPoolExecutor(min(4, max(1, cores() - 1)))
        self._under_way: defaultdict[str, int] = defaultdict(int)
        #: A student has one place in the readers' queue, however many notebooks they send.
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def receive(self, request: Request, bank: Bank, student: str, name: str) -> Upload:
        """The request's body is the file. It goes to disk, so that a rush of large ones takes no memory."""
        name = _file_name(name)
        _check_size(int(request.headers.get("content-length", 0)))
        if self._under_way[student] >= _MOST_AT_ONCE:
            raise HTTPException(429, "Several of your notebooks are still on their way. Try again in a minute.")
        self._under_way[student] += 1
        try:
            with TemporaryFile() as file:
                start_file(file, bank, name)
                size = 0
                async for chunk in request.stream():
                    size += len(chunk)
                    _check_size(size)
                    await run_in_threadpool(file.write, chunk)
                async with self._turns[student]:
                    return await asyncio.wrap_future(self._readers.submit(read_upload, file))
        except GraderError as error:
            raise HTTPException(422, error.message) from None
        except ClientDisconnect:
            raise HTTPException(400, "The upload was cut short.") from None
        except OSError:
            raise HTTPException(503, "The server has no room for it just now.") from None
        finally:
            self._under_way[student] -= 1


def _file_name(given: str) -> str:
    if not given.lower().endswith(NOTEBOOKS):
        raise HTTPException(422, "Only a notebook (.ipynb) or a Python script (.py) is read.")
    name = " ".join(printable(given).split())
    return name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}"


def _check_size(size: int) -> None:
    if size > MAX_NOTEBOOK_BYTES:
        raise HTTPException(413, f"It is over the limit of {MAX_NOTEBOOK_BYTES // MB} MB. Clear its largest outputs.")

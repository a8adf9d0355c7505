"""What the students' and the staff's routes share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from fastapi import HTTPException, Request
from fastapi.responses import HTMLResponse

from grader.output.templating import base_environment
from grader.server.identity import Links, RateLimit, Staff
from grader.server.served import Edition, ServedCourse
from grader.server.store import Store, Version
from grader.server.uploads import Uploads
from grader.submissions.limits import MAX_SHEET_BYTES

T = TypeVar("T")


@dataclass
class Services:
    store: Store
    course: ServedCourse
    links: Links
    staff: Staff
    rate: RateLimit
    #: SQLite takes one writer at a time, and makes any other sleep. A queue is fairer and faster.
    writers: ThreadPoolExecutor
    uploads: Uploads = field(default_factory=Uploads)

    async def write(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.writers.submit(work))

    def edition(self, bank: str, status: int = 404, version: Version | None = None) -> Edition:
        if (edition := self.course.edition(bank, version)) is None:
            raise HTTPException(status, "This homework is not available. If it should be, tell the staff.")
        return edition


def services(request: Request) -> Services:
    found: Services = request.app.state.services
    return found


def page(template: str, **context: object) -> HTMLResponse:
    """A page that belongs to no bank."""
    return HTMLResponse(base_environment().get_template(f"server/{template}").render(context))


async def read_body(request: Request) -> bytes:
    """Starlette's own limit answers in plain text, which the quiz page would report as a lost connection."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_SHEET_BYTES:
            raise HTTPException(413, f"That is over the limit of {MAX_SHEET_BYTES:,} bytes. Nothing was stored.")
    return bytes(body)


async def marked(edition: Edition, work: Callable[[], T], seconds: float) -> T | None:
    """None while the key is broken or takes longer than this to build. The build goes on regardless."""
    if edition.fault:
        return None
    try:
        return await asyncio.wait_for(asyncio.wrap_future(edition.opened.marking(work)), seconds)
    except TimeoutError:
        return None

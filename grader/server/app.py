"""The web application."""

import logging
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

import sqlalchemy as sa
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.errors import GraderError
from grader.server import sessions, staff, students
from grader.server.identity import Links, RateLimit, Staff
from grader.server.served import ServedCourse
from grader.server.store import Revoked, Store
from grader.server.web import Services, page

log = logging.getLogger("grader")

# A link is a credential: it must reach no cache, and no other site by way of the Referer.
_EVERYWHERE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}


class _SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_EVERYWHERE)
                if not scope["path"].startswith("/s/"):
                    headers["X-Frame-Options"] = "DENY"
            await send(message)

        await self._app(scope, receive, with_headers)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Revoked):
        error = HTTPException(403, "This link has been replaced. Use the newest one that you were sent.")
    elif not isinstance(error, HTTPException):
        # The details may hold a path, or a value of the key.
        log.error("%s", error)
        error = HTTPException(503, "The server could not do that just now. Please try again.")
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    response = page("sign_in.html" if error.status_code == 401 else "message.html", message=error.detail)
    response.status_code = error.status_code
    response.headers.update(error.headers or {})
    return response


def create_app(
    folder: Path, database: str | None = None, data: Mapping[str, str] | None = None, rate: int = 120
) -> FastAPI:
    store = Store(folder, database)
    course = ServedCourse(folder, store, data or {})
    faults = course.scan()
    if not course.banks:
        store.engine.dispose()
        raise faults[0] if faults else GraderError("There is no bank to serve in questions/.")
    for fault in faults:
        log.error("Not served: %s", fault)
    editions = [bank.current() for bank in course.banks.values()]
    for name in set(data or ()).difference(*(edition.bank.data for edition in editions)):
        raise GraderError(f"No bank has the data '{name}'.", "--data")
    for edition in editions:
        if edition.roster.people:
            edition.opened.marking(edition.prepare)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        for bank in course.banks.values():
            bank.close()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    writers = ThreadPoolExecutor(1 if store.engine.name == "sqlite" else 4)
    app.state.services = Services(store, course, Links(store), Staff(store), RateLimit(rate), writers)
    # Any course site may embed a quiz, since its link is the only credential. No other site can use a staff cookie.
    app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "POST"])
    app.add_middleware(_SecurityHeaders)
    for kind in (HTTPException, Revoked, GraderError, sa.exc.SQLAlchemyError):
        app.add_exception_handler(kind, _refuse)
    for router in (students.router, sessions.router, staff.router):
        app.include_router(router)

    @app.get("/")
    def home() -> Response:
        return page("message.html", message="To submit homework, open the personal link that your course sent you.")

    @app.get("/health")
    def health() -> Response:
        store.version("")
        return JSONResponse({"status": "ok"})

    return app

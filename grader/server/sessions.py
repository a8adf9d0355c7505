"""Signing staff in, and knowing them again."""

import hashlib
import hmac

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse, Response

from grader.server.identity import SESSION_SECONDS
from grader.server.web import services

COOKIE = "grader_staff"
#: The author of an action by anyone who has the staff secret.
STAFF = "staff"
router = APIRouter()


def form_token(request: Request) -> str:
    """Proves that a form is one of ours: another site can make the browser send the cookie, but not read it."""
    return hashlib.sha256(request.cookies.get(COOKIE, "").encode()).hexdigest()


async def read_form(request: Request) -> dict[str, str]:
    return {name: str(value) for name, value in (await request.form(max_files=0, max_fields=20)).items()}


async def require_staff(request: Request) -> None:
    staff = services(request).staff
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and await run_in_threadpool(staff.is_secret, secret):
        return
    if not await run_in_threadpool(staff.is_session, request.cookies.get(COOKIE, "")):
        raise HTTPException(401, "This page is for staff. Sign in first.", {"WWW-Authenticate": "Bearer"})
    if request.method == "POST":
        given = (await read_form(request)).get("form_token", "")
        if not hmac.compare_digest(given.encode(), form_token(request).encode()):
            raise HTTPException(403, "This form has expired. Go back, reload the page and try again.")


@router.post("/staff/sign-in")
async def sign_in(request: Request) -> Response:
    staff = services(request).staff
    if not await run_in_threadpool(staff.is_secret, (await read_form(request)).get("secret", "")):
        raise HTTPException(401, "That is not the staff secret.", {"WWW-Authenticate": "Bearer"})
    response = RedirectResponse("/staff", 303)
    session, secure = await run_in_threadpool(staff.new_session), request.url.scheme == "https"
    response.set_cookie(COOKIE, session, SESSION_SECONDS, path="/staff", secure=secure, httponly=True, samesite="lax")
    return response

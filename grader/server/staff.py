"""The staff's pages: the live class page, marking, extensions, release and downloads."""

import hashlib
import hmac
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from typing import Any, TypeVar
from urllib.parse import parse_qsl, quote, urlencode

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from grader.course.assignment import Assignment
from grader.questions.base import as_text
from grader.records import Batch, Graded, Person, Sheet
from grader.reports.class_page import class_page
from grader.reports.overview import Overview
from grader.reports.tables import GRADEBOOKS, grades_table
from grader.server.homework import Edition, spelled_time
from grader.server.identity import SESSION_SECONDS
from grader.server.store import sheets_or_blank
from grader.server.web import marked, page, read_body, services

T = TypeVar("T")
COOKIE = "grader_staff"
PATIENCE = 20.0


def _form_token(request: Request) -> str:
    """Proves that a form is one of ours: another site can make the browser send the cookie, but not read it."""
    return hashlib.sha256(request.cookies.get(COOKIE, "").encode()).hexdigest()


async def _form(request: Request) -> dict[str, str]:
    if not hasattr(request.state, "form"):
        request.state.form = dict(
            parse_qsl((await read_body(request)).decode(errors="replace"), keep_blank_values=True)
        )
    return dict(request.state.form)


async def _require_staff(request: Request) -> None:
    staff = services(request).staff
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and await run_in_threadpool(staff.is_secret, secret):
        return
    if not await run_in_threadpool(staff.is_session, request.cookies.get(COOKIE, "")):
        raise HTTPException(401, "This page is for staff. Sign in first.", {"WWW-Authenticate": "Bearer"})
    if request.method == "POST":
        given = (await _form(request)).get("form_token", "")
        if not hmac.compare_digest(given.encode(), _form_token(request).encode()):
            raise HTTPException(403, "This form has expired. Go back, reload the page and try again.")


door = APIRouter()
router = APIRouter(prefix="/staff", dependencies=[Depends(_require_staff)])


@door.post("/staff/sign-in")
async def sign_in(request: Request) -> Response:
    staff = services(request).staff
    if not await run_in_threadpool(staff.is_secret, (await _form(request)).get("secret", "")):
        raise HTTPException(401, "That is not the staff secret.", {"WWW-Authenticate": "Bearer"})
    response = RedirectResponse("/staff", 303)
    session, secure = await run_in_threadpool(staff.new_session), request.url.scheme == "https"
    response.set_cookie(COOKIE, session, SESSION_SECONDS, path="/staff", secure=secure, httponly=True, samesite="lax")
    return response


@router.get("")
def banks(request: Request) -> Response:
    course = services(request).course
    faults = course.scan()
    return page("banks.html", editions=[each.current() for each in course.homeworks.values()], faults=faults)


def _address(edition: Edition, student: str = "") -> str:
    return f"/staff/{quote(edition.bank.id)}" + (f"/student?{urlencode({'id': student})}" if student else "")


async def _edition(request: Request) -> Edition:
    return await run_in_threadpool(services(request).edition, request.path_params["bank"])


async def _person(request: Request, edition: Edition, student: str) -> Person:
    roster = await run_in_threadpool(services(request).store.roster, edition.bank.id)
    if (person := next((each for each in roster if each.student == student), None)) is None:
        raise HTTPException(404, "No such student has a link for this homework.")
    return person


async def _or_unavailable(edition: Edition, work: Callable[[Assignment], T], stored: int) -> T:
    if (outcome := await marked(edition, work, PATIENCE)) is None:
        why = edition.fault or "The key is being built, and this page reloads by itself."
        message = f"Nothing can be marked just now. {why} Submissions are still accepted: {stored} stored."
        raise HTTPException(503, message, {"Refresh": "3"})
    return outcome


async def _graded(request: Request, edition: Edition) -> Graded:
    store, bank = services(request).store, edition.bank.id
    batch = Batch([each.sheet for each in await run_in_threadpool(store.submissions, bank)], [], [])
    roster = await run_in_threadpool(store.roster, bank)
    graded = await _or_unavailable(
        edition, lambda assignment: assignment.grade(batch, roster=roster), len(batch.sheets)
    )
    graded.level = edition.level
    return graded


async def _sheets(request: Request, edition: Edition, person: Person) -> list[Sheet]:
    stored = await run_in_threadpool(services(request).store.submissions, edition.bank.id, person)
    return sheets_or_blank(stored, person)


def _context(request: Request, edition: Edition) -> dict[str, Any]:
    return {"edition": edition, "address": _address(edition), "form_token": _form_token(request), "time": spelled_time}


@router.get("/{bank}")
async def overview(request: Request) -> Response:
    edition = await _edition(request)
    graded = await _graded(request, edition)
    students = [each.student for each in graded.results] + [each.student for each in graded.missing]
    links = {student: _address(edition, student) for student in students}

    def render() -> str:
        figures = Overview(edition.bank, graded.results)
        return class_page(edition.bank, graded, figures, links, [], "server/class.html", **_context(request, edition))

    return HTMLResponse(await run_in_threadpool(render))


@router.get("/{bank}/student")
async def student(request: Request, id: str = "") -> Response:
    edition = await _edition(request)
    person = await _person(request, edition, id)
    sheets = await _sheets(request, edition, person)
    # An extension can be given while nothing can be marked.
    found = await marked(edition, lambda assignment: assignment.grade_student(sheets, edition.policy), PATIENCE)
    result = found or edition.policy.result(sheets, edition.reader)
    reporter = edition.reporters["full" if found else "receipt"]
    return HTMLResponse(reporter.page(result, "server/student.html", result=result, **_context(request, edition)))


@router.get("/{bank}/{name}.csv")
async def download(request: Request, name: str) -> Response:
    if name != "grades" and name not in GRADEBOOKS:
        raise HTTPException(404, "There is no such download.")
    edition = await _edition(request)
    graded = await _graded(request, edition)
    table = grades_table(edition.bank, graded) if name == "grades" else GRADEBOOKS[name](edition.bank, graded.results)
    return Response(table, media_type="text/csv", headers={"Content-Disposition": f'attachment; filename="{name}.csv"'})


async def _act(request: Request, edition: Edition, back: str, **action: object) -> Response:
    app = services(request)
    await app.write(lambda: app.store.act(edition.bank.id, action))
    return RedirectResponse(back, 303)


@router.post("/{bank}/mark")
async def mark(request: Request) -> Response:
    """Points for one answer or for the whole sheet. With none, an earlier mark is withdrawn."""
    edition, form = await _edition(request), await _form(request)
    person = await _person(request, edition, form.get("student", ""))
    question = form.get("question") or None
    back = f"{_address(edition)}#review" if "from_queue" in form else _address(edition, person.student)
    if question is not None and question not in edition.bank.by_id:
        raise HTTPException(422, "There is no such question.")
    if not form.get("points", "").strip():
        return await _act(request, edition, back, kind="unmark", student=person.student, question=question)
    most = edition.bank.by_id[question].points if question else Decimal(999_999)
    try:
        points = Decimal(form["points"]).quantize(Decimal("0.0001")).normalize()
        if not 0 <= points <= most:
            raise InvalidOperation
    except InvalidOperation:
        raise HTTPException(422, f"The points must be a number from 0 to {most}.") from None
    sheets = await _sheets(request, edition, person)
    result = await _or_unavailable(edition, lambda each: each.grade_student(sheets, edition.policy), len(sheets))
    if form.get("source", result.sheet.source) != result.sheet.source:
        raise HTTPException(409, "The student has submitted again since this page was loaded. Go back and reload it.")
    answer = as_text(result.marks[question].text) if question else None
    details = {"student": person.student, "question": question, "answer": answer, "reason": form.get("reason", "")}
    return await _act(request, edition, back, kind="mark", points=f"{points:f}", **details)


@router.post("/{bank}/extension")
async def extension(request: Request) -> Response:
    edition, form = await _edition(request), await _form(request)
    person = await _person(request, edition, form.get("student", ""))
    if edition.bank.due is None:
        raise HTTPException(409, "This homework has no deadline to extend.")
    if edition.closed:
        raise HTTPException(409, "The answers have been released, so it is too late to extend. Set the score instead.")
    try:
        until = datetime.fromisoformat(form.get("until", ""))
    except ValueError:
        raise HTTPException(422, "Give a time such as 2027-03-03T23:59.") from None
    until = until.replace(tzinfo=until.tzinfo or edition.bank.due.tzinfo)
    if until < edition.bank.due.replace(second=0):
        raise HTTPException(422, f"That is before the deadline, {spelled_time(edition.bank.due)}.")
    back = _address(edition, person.student)
    return await _act(request, edition, back, kind="extension", student=person.student, until=until.isoformat())


@router.post("/{bank}/release")
async def release(request: Request) -> Response:
    edition, released = await _edition(request), (await _form(request)).get("released") != "no"
    if released and edition.policy.level(datetime.now(UTC)) != "full" and (last := edition.policy.last_deadline()):
        whose = [f"{student}'s extension" for student, time in edition.policy.extensions.items() if time == last]
        raise HTTPException(
            409, f"{next(iter(whose), 'The deadline')} runs until {spelled_time(last)}. Release after that."
        )
    return await _act(request, edition, _address(edition), kind="release", released=released)

"""The staff's pages: the live class page, marking, extensions, release and downloads."""

import asyncio
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from grader.bank.decisions import Override
from grader.bank.times import in_zone, with_offset
from grader.course.key_changes import key_change
from grader.formats.gradebooks import GRADEBOOKS, column_of
from grader.records import Batch, Graded, Person, Result, Sheet
from grader.reports.class_page import class_page
from grader.reports.disclosure import why_not_yet
from grader.reports.overview import Overview
from grader.reports.tables import grades_table
from grader.server.actions import Action, Kind
from grader.server.handover import stored_sheets
from grader.server.served import Edition
from grader.server.sessions import STAFF, form_token, read_form, require_staff
from grader.server.web import marked, page, services

T = TypeVar("T")
#: Staff wait this many seconds for a key to be built, and then get a page that reloads by itself.
PATIENCE = 20.0
#: A search whose runs are cached ends within this many seconds. Staff do not wait for any other.
SEARCH_PATIENCE = 0.5
#: A file does not reload as a page does, so a download waits until the search has run for this long.
DOWNLOAD_PATIENCE = 10.0
router = APIRouter(prefix="/staff", dependencies=[Depends(require_staff)])


def _address(edition: Edition, student: str = "") -> str:
    address = f"/staff/{quote(edition.bank.id)}"
    return f"{address}/student?{urlencode({'id': student})}" if student else address


async def _edition(request: Request) -> Edition:
    return await run_in_threadpool(services(request).edition, request.path_params["bank"])


def _person(edition: Edition, student: str) -> Person:
    if student not in edition.roster.people:
        raise HTTPException(404, "There is no such student in this course.")
    return edition.roster.people[student]


async def _sheets(request: Request, edition: Edition, person: Person, pictures: bool = False) -> list[Sheet]:
    ids = edition.grading.ids_of(person.student)
    return await run_in_threadpool(services(request).store.sheets, edition.bank.id, ids, pictures)


async def _or_unavailable(edition: Edition, work: Callable[[], T], stored: int) -> T:
    if (outcome := await marked(edition, work, PATIENCE)) is None:
        why = edition.fault or "The key is being built, and this page reloads by itself."
        message = f"Nothing can be marked just now. {why} Submissions are still accepted: {stored} stored."
        raise HTTPException(503, message, {"Refresh": "3"})
    return outcome


async def _batch(request: Request, edition: Edition) -> Batch:
    sheets = await run_in_threadpool(stored_sheets, services(request).store, edition.bank.id, edition.roster)
    return Batch(sheets, [], [])


async def _graded(request: Request, edition: Edition, batch: Batch, is_download: bool = False) -> Graded:
    now = datetime.now(UTC)

    def grade() -> Graded:
        # Staff should hear of a broken reference before anyone has submitted.
        edition.build_key()
        return edition.grading.everyone(batch, now, search=False)

    graded = await _or_unavailable(edition, grade, len(batch.sheets))
    if await _searched_meanwhile(request, edition, graded.results, is_download):
        graded = await _or_unavailable(edition, grade, len(batch.sheets))
    graded.level = edition.level(now)
    return graded


async def _searched_meanwhile(
    request: Request, edition: Edition, results: Iterable[Result], is_download: bool = False
) -> bool:
    """Start the search if these results wait for one, and say whether it ended within a moment."""
    if not any(each.diagnoses.await_search for each in results):
        return False
    search = asyncio.wrap_future(edition.start_search(services(request).store, at_once=True))
    left = DOWNLOAD_PATIENCE - edition.opened.search.seconds_busy() if is_download else 0
    finished, _ = await asyncio.wait([search], timeout=max(SEARCH_PATIENCE, left))
    return bool(finished)


def _context(request: Request, edition: Edition) -> dict[str, Any]:
    return {
        "edition": edition,
        "address": _address(edition),
        "form_token": form_token(request),
        "time": edition.time,
        "in_zone": lambda time: in_zone(time, edition.bank.zone),
        "released": edition.grading.deadlines.is_released(datetime.now(UTC)),
    }


def _action(kind: Kind, **details: Any) -> Action:
    return Action(kind, author=STAFF, taken=datetime.now(UTC), **details)


async def _act(request: Request, edition: Edition, action: Action, back: str = "") -> Response:
    """Record the action, and go back to the page of its student, or else of the class."""
    app = services(request)
    await app.write(lambda: app.store.act(edition.bank.id, action))
    return RedirectResponse(back or _address(edition, action.student), 303)


@router.get("")
def banks(request: Request) -> Response:
    course = services(request).course
    faults = course.scan()
    editions = [each.current() for each in course.banks.values()]
    return page("banks.html", editions=editions, faults=faults, now=datetime.now(UTC))


@router.get("/{bank}")
async def overview(request: Request) -> Response:
    edition = await _edition(request)
    batch, today = await _batch(request, edition), edition.opened.assignment.key_set
    graded = await _graded(request, edition, batch)
    change = await marked(
        edition, lambda: key_change(edition.grading, today, batch, graded, datetime.now(UTC)), PATIENCE
    )
    students = (grade.person.student for grade in graded.grades)
    links = {student: _address(edition, student) for student in students}
    notebook_links = {each.student: links[each.student] for each in graded.results if each.sheet.notebook}

    def render() -> str:
        figures = Overview(edition.bank, graded.results)
        scores, context = change.scores if change else [], _context(request, edition) | {"key_change": change}
        return class_page(edition.bank, graded, figures, links, notebook_links, scores, "server/class.html", **context)

    return HTMLResponse(await run_in_threadpool(render))


@router.get("/{bank}/student")
async def student(request: Request, id: str = "") -> Response:
    edition = await _edition(request)
    person, grading = _person(edition, id), edition.grading
    sheets = await _sheets(request, edition, person, pictures=True)
    # An extension can be given while nothing can be marked.
    mark = partial(grading.one, person, sheets, datetime.now(UTC))
    found = await marked(edition, mark, PATIENCE)
    if found and await _searched_meanwhile(request, edition, [found]):
        found = await marked(edition, mark, PATIENCE)
    result = found or grading.unmarked(person, sheets, edition.opened.reader)
    reporter = edition.opened.reporter("full" if found else "receipt")

    def render() -> str:
        notebooks, sheet = services(request).store.notebooks, result.sheet
        uploaded = notebooks.uploaded(edition.bank.id, sheet.source.receipt) if sheet.notebook else None
        return reporter.staff_page(result, "server/student.html", uploaded=uploaded, **_context(request, edition))

    return HTMLResponse(await run_in_threadpool(render))


@router.get("/{bank}/{name}.csv")
async def download(request: Request, name: str) -> Response:
    if name != "grades" and name not in GRADEBOOKS:
        raise HTTPException(404, "There is no such download.")
    edition = await _edition(request)
    bank, grades = (
        edition.bank,
        (await _graded(request, edition, await _batch(request, edition), is_download=True)).grades,
    )
    table = grades_table(bank, grades) if name == "grades" else GRADEBOOKS[name]([column_of(bank, grades)])
    return Response(table, media_type="text/csv", headers={"Content-Disposition": f'attachment; filename="{name}.csv"'})


@router.post("/{bank}/mark")
async def mark(request: Request) -> Response:
    """Points for one answer or for the whole sheet. With none, an earlier mark is withdrawn."""
    edition, form = await _edition(request), await read_form(request)
    person, question = _person(edition, form.get("student", "")), form.get("question") or None
    back = f"{_address(edition)}#review" if "from_queue" in form else ""
    if question is not None and question not in edition.bank.by_id:
        raise HTTPException(422, "There is no such question.")
    if not form.get("points", "").strip():
        return await _act(request, edition, _action("unmark", student=person.student, question=question), back)
    points = _points(form["points"], most=edition.bank.by_id[question].points if question else Decimal(999_999))
    # Timed before the sheets are read, so that one which arrives meanwhile counts as later work.
    action = _action("mark", student=person.student, question=question, points=f"{points:f}")
    sheets = await _sheets(request, edition, person)

    def describe() -> Override:
        counted = str(edition.grading.one(person, sheets, action.taken).sheet.source)
        if form.get("source", counted) != counted:
            raise HTTPException(
                409, "The student has submitted again since this page was loaded. Go back and reload it."
            )
        given = Override(student=person.student, question=question, points=points, reason="")
        return edition.grading.staff_mark(person, sheets, given, action.taken)

    given = await _or_unavailable(edition, describe, len(sheets))
    action = action._replace(reason=form.get("reason", ""), answer=given.answer, lowers=given.lowers)
    if given.key_gave is not None:
        action = action._replace(key_gave=str(given.key_gave))
    return await _act(request, edition, action, back)


def _points(text: str, most: Decimal) -> Decimal:
    try:
        points = Decimal(text).quantize(Decimal("0.0001")).normalize()
        if 0 <= points <= most:
            return points
    except InvalidOperation:
        pass
    raise HTTPException(422, f"The points must be a number from 0 to {most}.")


@router.post("/{bank}/extension")
async def extension(request: Request) -> Response:
    edition, form = await _edition(request), await read_form(request)
    person, bank = _person(edition, form.get("student", "")), edition.bank
    if bank.due is None:
        raise HTTPException(409, "This homework has no deadline to extend.")
    text = form.get("until", "")
    try:
        # A date alone gives the whole of that day.
        until = with_offset(datetime.fromisoformat(text if ":" in text else f"{text}T23:59:59"), bank.zone)
    except ValueError:
        raise HTTPException(422, "Give a time such as 2027-03-03T23:59.") from None
    if until < bank.due.replace(second=0):
        raise HTTPException(422, f"That is before the deadline, {edition.time(bank.due)}.")
    shown = await run_in_threadpool(services(request).store.shown, bank.id)
    has_answers = edition.grading.deadlines.is_released(datetime.now(UTC)) or person.student in shown
    if has_answers and not bank.practice:
        raise HTTPException(409, "The answers have been released, so it is too late to extend. Set the score instead.")
    return await _act(request, edition, _action("extension", student=person.student, until=until.isoformat()))


@router.post("/{bank}/excuse")
async def excuse(request: Request) -> Response:
    edition, form = await _edition(request), await read_form(request)
    person = _person(edition, form.get("student", ""))
    return await _act(request, edition, _action("excuse", student=person.student, excused=form.get("excused") != "no"))


@router.post("/{bank}/zeros")
async def zeros(request: Request) -> Response:
    """Whether students who handed in nothing get a 0, or no score."""
    edition, form = await _edition(request), await read_form(request)
    return await _act(request, edition, _action("zeros", zeros=form.get("zeros") != "no"))


@router.post("/{bank}/release")
async def release(request: Request) -> Response:
    edition, released = await _edition(request), (await read_form(request)).get("released") != "no"
    if released and edition.fault:
        raise HTTPException(409, f"Nothing can be released until this is mended: {edition.fault}")
    if released and (reason := why_not_yet(edition.grading.deadlines, datetime.now(UTC))):
        raise HTTPException(409, f"{reason} Release after that.")
    if not released and edition.opened.assignment.decisions.released:
        raise HTTPException(409, "The decisions file releases this homework. Remove 'released:' there.")
    if released:
        # Grading puts the key in force that is being released.
        await _graded(request, edition, await _batch(request, edition))
    return await _act(request, edition, _action("release", released=released))


@router.post("/{bank}/confirm-key")
async def confirm_key(request: Request) -> Response:
    """After release, let a changed key take over. The form names the files whose changes staff were shown."""
    edition, form = await _edition(request), await read_form(request)
    today = edition.opened.assignment.key_set
    if form.get("key") != await run_in_threadpool(lambda: today.history.state_of_files(today.source_digest())):
        raise HTTPException(409, "The files have changed again since this page was loaded. Go back and reload it.")
    return await _act(request, edition, _action("confirm_key", key=form["key"]))

"""What a student's link opens: the quiz, its files, submitting, receipts and feedback."""

from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, PlainTextResponse, Response

from grader.errors import GraderError, did_you_mean
from grader.marking.marker import read
from grader.questions.base import is_blank
from grader.quiz.page import for_the_form, quiz_page
from grader.records import Certainty, Sheet
from grader.server.served import Edition
from grader.server.store import Link, Progress, Submitting
from grader.server.visit import Outcome, Visit, admitted
from grader.server.web import read_body, services
from grader.submissions.sheets import parse_sheet, to_sheet

router = APIRouter(prefix="/s/{token}")


def _link(request: Request) -> Link:
    app = services(request)
    if (link := app.links.read(request.path_params["token"])) is None:
        raise HTTPException(403, "This link is not valid. Copy the whole of it from the message that you were sent.")
    if not app.rate.allows(link):
        raise HTTPException(429, "Too many requests from this link. Try again in a minute.", {"Retry-After": "60"})
    return link


async def _visit(request: Request) -> Visit:
    app, link, now = services(request), _link(request), datetime.now(UTC)

    def load() -> Visit:
        progress, edition = app.store.progress(link), app.edition(link.bank, 503)
        return Visit(app, link, edition, admitted(link, edition, now), progress, now)

    return await run_in_threadpool(load)


class _Sent(NamedTuple):
    sheet: Sheet
    #: The id of an uploaded notebook. Empty takes a stored one away, and None leaves it.
    notebook: str | None


def _sent(body: bytes, edition: Edition, student: str, now: datetime) -> _Sent:
    """The link says whose it is, whatever the sheet claims."""
    try:
        data = parse_sheet(".json", body.decode(errors="replace"))
        sheet = to_sheet("", data, edition.bank, student)
    except GraderError as error:
        raise HTTPException(422, f"{error.message} Nothing was stored.") from None
    for name in sheet.answers.keys() - edition.bank.by_id.keys():
        hint = did_you_mean(name[:60], edition.bank.by_id)
        raise HTTPException(422, f"There is no question '{name:.60}'. {hint} Nothing was stored.")
    # The page sends blanks and a file leaves them out. Either way, the same answers are a repeat.
    answers = {name: answer for name, answer in sheet.answers.items() if not is_blank(answer)}
    notebook = data.get("notebook")
    sheet = sheet._replace(student=student, answers=answers, submitted=now)
    return _Sent(sheet, None if notebook is None else str(notebook))


def _attach(turn: Submitting, notebook: str | None, refusal: str) -> str:
    """Give the last submission its notebook, or say why not. Its answers are stored either way."""
    if notebook is None or notebook == turn.progress.notebook:
        return ""
    if refusal:
        return refusal
    if notebook and not turn.notebooks.has(notebook):
        return "The server no longer has that notebook. Send it again with the same answers, which uses no attempt."
    turn.attach(notebook)
    return ""


def _last_notebook(progress: Progress) -> dict[str, Any] | None:
    """The one that came with the last submission, as the form needs it."""
    attachment = progress.sheets[-1].attachment if progress.sheets else None
    if not attachment or not attachment.notebook:
        return None
    return {"id": progress.notebook, "name": attachment.notebook.name, "remarks": attachment.remarks}


def _report(visit: Visit, outcome: Outcome, back: str) -> Response:
    edition, (result, level) = visit.edition, outcome
    sheet = result.sheet
    stored = {"receipt": sheet.source.receipt, "received": sheet.submitted} if sheet.submitted else None
    context = {"stored": stored, "time": edition.time, "delayed": level != visit.level, "back": back}
    return HTMLResponse(edition.opened.reporter(level).page(result, "server/receipt.html", **context))


@router.get("")
async def quiz(request: Request, token: str) -> Response:
    visit = await _visit(request)
    assignment, student, sheets = visit.edition.opened.assignment, visit.person.student, visit.progress.sheets
    bank, variant = assignment.bank, assignment.variant(student)
    if "application/json" in request.headers.get("accept", ""):
        return JSONResponse({"student": student, "bank": bank.id, "variant": variant, "notes": visit.standing()})
    if visit.level == "full" and not bank.practice:
        return _report(visit, await visit.counted(), back="")
    handouts = await run_in_threadpool(visit.handouts)
    page = await run_in_threadpool(
        quiz_page,
        bank,
        variant=variant,
        student=student,
        submit_url=token,
        file_urls={name: f"{token}/files/{quote(name)}" for name in handouts},
        answers=sheets[-1].answers if sheets else None,
        notebook=_last_notebook(visit.progress),
        notes=visit.standing(),
        feedback_url=f"{token}/feedback" if sheets else "",
    )
    return HTMLResponse(page)


@router.get("/files/{name}")
async def handout(request: Request, name: str) -> Response:
    handouts = await run_in_threadpool((await _visit(request)).handouts)
    if (path := handouts.get(name)) is None:
        raise HTTPException(404, "This homework has no such file.")
    return FileResponse(path, filename=name)


@router.get("/feedback")
async def feedback(request: Request, token: str) -> Response:
    """The submission that counts."""
    visit = await _visit(request)
    if not visit.progress.sheets:
        raise HTTPException(404, "You have not submitted anything yet.")
    return _report(visit, await visit.counted(), back=f"../{token}")


@router.get("/receipts/{receipt}")
async def receipt(request: Request, token: str, receipt: str) -> Response:
    visit = await _visit(request)
    for sheet in visit.progress.sheets:
        if sheet.source.receipt == receipt:
            return _report(visit, await visit.by_itself(sheet), back=f"../../{token}")
    raise HTTPException(404, "You have no submission with this receipt.")


@router.post("/notebook")
async def notebook(request: Request, name: str = "") -> Response:
    """The answers that a notebook gives, for the student to confirm. It is not handed in until a sheet names it."""
    visit = await _visit(request)
    app, bank, student = visit.app, visit.edition.bank, visit.person.student
    if refusal := visit.edition.notebook_refusal(student, visit.progress, visit.now):
        raise HTTPException(409, refusal)
    upload = await app.uploads.receive(request, bank, student, name)

    def hold() -> None:
        with app.store.submitting(visit.link) as turn:
            turn.notebooks.hold(upload.packed, datetime.now(UTC))

    await app.write(hold)
    found: dict[str, dict[str, Any]] = {}
    for question, each in upload.found.items():
        found[question] = {"certainty": each.certainty.name.lower(), "note": each.note}
        if each.certainty is not Certainty.UNSURE:
            found[question]["answer"], found[question]["read_as"] = for_the_form(bank.by_id[question], each.answer)
    reply = {"id": upload.packed.id, "name": upload.packed.name, "remarks": upload.remarks, "found": found}
    return JSONResponse(reply | {"graded": [each.id for each in bank.questions if each.points]})


@router.post("/check")
async def check(request: Request) -> Response:
    """How a sheet would be read. Nothing is stored or marked."""
    visit, body = await _visit(request), await read_body(request)
    bank, student = visit.edition.bank, visit.person.student

    def problems() -> dict[str, str]:
        # Not through a Reader, whose caches would keep every draft in memory.
        sheet, found = _sent(body, visit.edition, student, visit.now).sheet, {}
        for question in bank.questions:
            mark, _ = read(question, sheet.answers.get(question.id, ""), sheet.decimal_comma)
            if question.points and mark.status in ("blank", "unreadable"):
                found[question.id] = mark.problem or "It is blank."
        return found

    return JSONResponse({"student": student, "problems": await run_in_threadpool(problems), "notes": visit.standing()})


@router.post("")
async def submit(request: Request, token: str) -> Response:
    app, link = services(request), _link(request)
    body, now = await read_body(request), datetime.now(UTC)

    def commit() -> tuple[Visit, bool, str]:
        with app.store.submitting(link) as turn:
            edition = app.edition(link.bank, 503, turn.version)
            person = admitted(link, edition, now)
            sheet, notebook = _sent(body, edition, link.student, now)
            is_new = not turn.repeats_the_last(sheet)
            if is_new:
                if refusal := edition.refusal(link.student, turn.progress, now):
                    raise HTTPException(409, f"{refusal} These answers were not stored.")
                turn.add(sheet, dealt=edition.opened.assignment.variant(link.student))
            problem = _attach(turn, notebook, edition.notebook_refusal(link.student, turn.progress, now))
        return Visit(app, link, edition, person, turn.progress, now), is_new, problem

    visit, is_new, notebook_problem = await app.write(commit)
    sheet, status = visit.progress.sheets[-1], 201 if is_new else 200
    assert sheet.submitted
    result, level = await visit.by_itself(sheet)
    reporter = visit.edition.opened.reporter(level)
    if "text/plain" in request.headers.get("accept", ""):
        stored = "Stored" if is_new else "Already stored"
        lines = [f"{stored} on {visit.edition.time(sheet.submitted)}. Receipt {sheet.source.receipt}."]
        if visit.attempts_left is not None:
            lines.append(f"Attempts left: {visit.attempts_left}.")
        if notebook_problem:
            lines.append(f"The notebook was not stored. {notebook_problem}")
        return PlainTextResponse("\n".join([*lines, "", reporter.text(result)]), status)
    shown = reporter.disclose(result)
    reply = {
        "receipt": sheet.source.receipt,
        "stored_at": sheet.submitted.isoformat(),
        "repeat": not is_new,
        "attempts_left": visit.attempts_left,
        # Relative to the link, so that it holds behind any proxy.
        "url": f"{token}/receipts/{sheet.source.receipt}",
        "level": level,
        "score": shown.score,
        "max_score": shown.max_score,
        "answers": {
            each.id: {"text": each.typed, "read_as": each.read_as, "problem": each.problem, "status": each.status}
            for each in shown.items
        },
        "notes": shown.notes,
        "notebook": _last_notebook(visit.progress),
        "notebook_problem": notebook_problem,
        "standing": visit.standing(),
    }
    return JSONResponse(reply, status)

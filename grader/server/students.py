"""What a student's link opens: the quiz, its files, submitting, receipts and feedback."""

from datetime import UTC, datetime
from fractions import Fraction
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, PlainTextResponse, Response

from grader.errors import GraderError, did_you_mean
from grader.marking.marker import is_blank
from grader.quiz.page import quiz_page
from grader.records import Key, Level, Person, Result, Sheet, rounded
from grader.server.homework import Edition, spelled_time
from grader.server.store import Link, Stored, sheets_or_blank
from grader.server.web import marked, read_body, services
from grader.submissions.sheets import parse_sheet, to_sheet

router = APIRouter(prefix="/s/{token}")
#: A student does not wait longer than this for the key: they get a receipt, and marks later.
PATIENCE = 2.0


def _link(request: Request) -> Link:
    app = services(request)
    if (link := app.links.read(request.path_params["token"])) is None:
        raise HTTPException(403, "This link is not valid. Copy the whole of it from the message that you were sent.")
    if not app.rate.allows(link):
        raise HTTPException(429, "Too many requests from this link. Try again in a minute.", {"Retry-After": "60"})
    return link


async def _open(request: Request) -> tuple[Edition, Person, list[Stored]]:
    app, link = services(request), _link(request)

    def load() -> tuple[Edition, Person, list[Stored]]:
        person = app.store.person(link)
        return app.edition(link.bank, 503), person, app.store.submissions(link.bank, person)

    return await run_in_threadpool(load)


def _sheet(body: bytes, edition: Edition, student: str, now: datetime | None = None) -> Sheet:
    """The link says whose it is, whatever the sheet claims."""
    try:
        sheet = to_sheet("", parse_sheet(".json", body.decode(errors="replace")), edition.bank, student)
    except GraderError as error:
        raise HTTPException(422, f"{error.message} Nothing was stored.") from None
    for name in sheet.answers.keys() - edition.bank.by_id.keys():
        hint = did_you_mean(name[:60], edition.bank.by_id)
        raise HTTPException(422, f"There is no question '{name:.60}'. {hint} Nothing was stored.")
    # The page sends blanks and a file leaves them out. Either way, the same answers are a repeat.
    answers = {name: answer for name, answer in sheet.answers.items() if not is_blank(answer)}
    return sheet._replace(student=student, answers=answers, submitted=now)


async def _result(edition: Edition, sheets: list[Sheet]) -> tuple[Result, Level]:
    """As much as this student may see, and as the key allows at the moment."""
    if edition.level != "receipt":
        result = await marked(edition, lambda assignment: assignment.grade_student(sheets, edition.policy), PATIENCE)
        if result:
            return result, edition.level
    # Unmarked, the policy still says which sheet counts.
    unmarked = await run_in_threadpool(edition.policy.result, sheets, edition.reader)
    key = Key({}, edition.assignment.variant(unmarked.student))
    return (unmarked.latest or unmarked)._replace(key=key), "receipt"


async def _result_of(edition: Edition, one: Stored, everything: list[Stored]) -> tuple[Result, Level]:
    """One submission by itself, saying so if another counts instead."""
    result, level = await _result(edition, [one.sheet])
    if len(everything) > 1:
        counted, _ = await _result(edition, [each.sheet for each in everything])
        if counted.sheet.answers != one.sheet.answers and (level != "receipt" or edition.bank.keep != "best"):
            note = f"This submission does not count. The one with {counted.sheet.source} does."
            result = result._replace(notes=(note, *result.notes), held=())
    return result, level


def _standing(edition: Edition, student: str, stored: list[Stored]) -> list[str]:
    """What the student has handed in, and what they still can."""
    bank, deadline = edition.bank, edition.policy.deadline(student)
    notes = [f"You last submitted on {spelled_time(each.received)}." for each in stored[-1:]]
    if deadline:
        notes.append(f"Due {spelled_time(deadline)}.")
    if bank.late:
        closes, percent = edition.policy.closes(student), rounded(Fraction(bank.late.per_day) * 100)
        late = f"Late work is taken until {spelled_time(closes)}" if closes else "Late work is taken"
        penalty = f", loses {percent}% for each day or part of one," if percent else ""
        notes.append(f"{late}{penalty} and counts only if you submitted nothing on time.")
    if refusal := edition.refusal(student, len(stored), datetime.now(UTC)):
        return [*notes, refusal]
    if bank.attempts:
        notes.append(f"Attempts left: {bank.attempts - len(stored)} of {bank.attempts}.")
    if bank.attempts != 1:
        notes.append(f"If you submit more than once, the {bank.keep} counts.")
    return notes


def _report(edition: Edition, outcome: tuple[Result, Level], stored: list[Stored], back: str) -> Response:
    result, level = outcome
    shown = next((each for each in stored if each.sheet.source == result.sheet.source), None)
    context = {"stored": shown, "time": spelled_time, "delayed": level != edition.level, "back": back}
    return HTMLResponse(edition.reporters[level].page(result, "server/receipt.html", **context))


@router.get("")
async def quiz(request: Request, token: str) -> Response:
    edition, person, stored = await _open(request)
    bank, variant = edition.bank, edition.assignment.variant(person.student)
    notes = _standing(edition, person.student, stored)
    if "application/json" in request.headers.get("accept", ""):
        return JSONResponse({"student": person.student, "bank": bank.id, "variant": variant, "notes": notes})
    if edition.closed:
        return _report(edition, await _result(edition, sheets_or_blank(stored, person)), stored, "")
    handouts = await run_in_threadpool(edition.handouts)
    page = await run_in_threadpool(
        quiz_page,
        bank,
        variant=variant,
        student=person.student,
        submit_url=token,
        file_urls={name: f"{token}/files/{quote(name)}" for name in handouts},
        answers=stored[-1].sheet.answers if stored else None,
        notes=notes,
        feedback_url=f"{token}/feedback" if stored else "",
    )
    return HTMLResponse(page)


@router.get("/files/{name}")
async def handout(request: Request, name: str) -> Response:
    edition, _, _ = await _open(request)
    if (path := (await run_in_threadpool(edition.handouts)).get(name)) is None:
        raise HTTPException(404, "This homework has no such file.")
    return FileResponse(path, filename=name)


@router.get("/feedback")
async def feedback(request: Request, token: str) -> Response:
    """The submission that counts."""
    edition, _, stored = await _open(request)
    if not stored:
        raise HTTPException(404, "You have not submitted anything yet.")
    return _report(edition, await _result(edition, [each.sheet for each in stored]), stored, f"../{token}")


@router.get("/receipts/{receipt}")
async def receipt(request: Request, token: str, receipt: str) -> Response:
    edition, _, stored = await _open(request)
    if not (found := [each for each in stored if each.receipt == receipt]):
        raise HTTPException(404, "You have no submission with this receipt.")
    return _report(edition, await _result_of(edition, found[0], stored), found, f"../../{token}")


@router.post("/check")
async def check(request: Request) -> Response:
    """How a sheet would be read. Nothing is stored or marked."""
    edition, person, stored = await _open(request)
    body = await read_body(request)
    result = await run_in_threadpool(lambda: edition.reader(_sheet(body, edition, person.student)))
    items = edition.reporters["receipt"].disclose(result).items
    problems = {i.id: i.problem or "It is blank." for i in items if i.worth and i.status != "stored"}
    notes = _standing(edition, person.student, stored)
    return JSONResponse({"student": person.student, "problems": problems, "notes": notes})


@router.post("")
async def submit(request: Request, token: str) -> Response:
    app, link = services(request), _link(request)
    body, now = await read_body(request), datetime.now(UTC)

    def commit() -> tuple[Edition, list[Stored], bool]:
        edition = app.edition(link.bank, 503)

        def admit(attempts: int) -> None:
            if refusal := edition.refusal(link.student, attempts, now):
                raise HTTPException(409, f"{refusal} These answers were not stored.")

        sheet = _sheet(body, edition, link.student, now)
        return edition, *app.store.submit(link, sheet, edition.assignment.variant(link.student), admit)

    edition, everything, is_new = await app.write(commit)
    stored, received = everything[-1], everything[-1].received
    result, level = await _result_of(edition, stored, everything)
    reporter, status = edition.reporters[level], 201 if is_new else 200
    left = edition.bank.attempts and max(0, edition.bank.attempts - len(everything))
    if "text/plain" in request.headers.get("accept", ""):
        lines = [f"{'Stored' if is_new else 'Already stored'} on {spelled_time(received)}. Receipt {stored.receipt}."]
        lines += [f"Attempts left: {left}."] * (left is not None)
        return PlainTextResponse("\n".join([*lines, "", reporter.text(result)]), status)
    shown = reporter.disclose(result)
    answers = {
        i.id: {"text": i.typed, "read_as": i.read_as, "problem": i.problem, "status": i.status} for i in shown.items
    }
    return JSONResponse(
        {
            "receipt": stored.receipt,
            "stored_at": received.isoformat(),
            "repeat": not is_new,
            "attempts_left": left,
            # Relative to the link, so that it holds behind any proxy.
            "url": f"{token}/receipts/{stored.receipt}",
            "level": level,
            "score": shown.score,
            "max_score": shown.max_score,
            "answers": answers,
            "notes": shown.notes,
            "standing": _standing(edition, link.student, everything),
        },
        status,
    )

"""What a student's link opens: the quiz, its files, submitting, receipts and feedback."""

from datetime import UTC, datetime
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, PlainTextResponse, Response

from grader.errors import GraderError, did_you_mean
from grader.output.quiz import quiz_page
from grader.records import Key, Level, Person, Result, Sheet
from grader.server.homework import Edition, in_words
from grader.server.store import Link, Stored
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
    return sheet._replace(student=student, submitted=now)


async def _result(edition: Edition, sheets: list[Sheet]) -> tuple[Result, Level]:
    """As much as this student may see, and as the key allows at the moment."""
    student = sheets[0].student
    level = edition.level(student)
    person = Person(student, sheets[0].name, sheets[0].email, sheets[0].canvas_id)
    if level != "receipt" and (
        graded := await marked(edition, sheets, [edition.people.get(student, person)], PATIENCE)
    ):
        return graded.results[0], level
    # Unmarked, the policy still says which sheet counts. Under `keep: best` that is simply the last.
    result = edition.policy.result(sheets[-1:] if edition.bank.keep == "best" else sheets, edition.reader)
    return result._replace(key=Key({}, edition.assignment.variant(student))), "receipt"


def _notes(edition: Edition, student: str, attempts: int) -> list[str]:
    bank, notes = edition.bank, []
    if deadline := edition.policy.deadline(student):
        notes.append(f"Due {in_words(deadline)}.")
        if bank.late and bank.late.per_day:
            notes.append(
                f"Late work loses {bank.late.per_day * 100:.3g}% for each day or part of one.".replace(".0%", "%")
            )
    if refusal := edition.refusal(student, attempts, datetime.now(UTC)):
        return [*notes, refusal]
    if bank.attempts:
        notes.append(f"Attempts left: {bank.attempts - attempts} of {bank.attempts}.")
    if bank.attempts != 1:
        notes.append(f"You may submit again; your {bank.keep} submission{' on time' if deadline else ''} counts.")
    return notes


async def _report(edition: Edition, stored: list[Stored], back: str) -> Response:
    result, level = await _result(edition, [each.sheet for each in stored])
    shown = next(each for each in stored if each.sheet.source == result.sheet.source)
    page = edition.reporters[level].page(
        result,
        "server/receipt.html",
        receipt=shown.receipt,
        received=in_words(shown.sheet.submitted or datetime.now(UTC)),
        delayed=level != edition.level(result.student),
        back=back,
    )
    return HTMLResponse(page)


@router.get("")
async def quiz(request: Request, token: str) -> Response:
    edition, person, stored = await _open(request)
    bank, variant = edition.bank, edition.assignment.variant(person.student)
    notes = _notes(edition, person.student, len(stored))
    if "application/json" in request.headers.get("accept", ""):
        return JSONResponse({"student": person.student, "bank": bank.id, "variant": variant, "notes": notes})
    if stored and edition.released and edition.level(person.student) == "full" and not bank.practice:
        return await _report(edition, stored, "")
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
    return await _report(edition, stored, f"../{token}")


@router.get("/receipts/{receipt}")
async def receipt(request: Request, token: str, receipt: str) -> Response:
    edition, _, stored = await _open(request)
    if not (found := [each for each in stored if each.receipt == receipt]):
        raise HTTPException(404, "You have no submission with this receipt.")
    return await _report(edition, found, f"../../{token}")


@router.post("/check")
async def check(request: Request) -> Response:
    """How a sheet would be read. Nothing is stored or marked."""
    edition, person, stored = await _open(request)
    sheet = _sheet(await read_body(request), edition, person.student)
    items = edition.reporters["receipt"].disclose(edition.reader(sheet)).items
    problems = {i.id: i.problem or "It is blank." for i in items if i.worth and i.status != "stored"}
    notes = _notes(edition, person.student, len(stored))
    return JSONResponse({"student": person.student, "problems": problems, "notes": notes})


@router.post("")
async def submit(request: Request, token: str) -> Response:
    app, link = services(request), _link(request)
    body, now = await read_body(request), datetime.now(UTC)

    def commit() -> tuple[Edition, Stored, int, bool]:
        edition = app.edition(link.bank, 503)

        def admit(attempts: int) -> None:
            if refusal := edition.refusal(link.student, attempts, now):
                raise HTTPException(409, f"{refusal} These answers were not stored.")

        sheet = _sheet(body, edition, link.student, now)
        return edition, *app.store.submit(link, sheet, edition.assignment.variant(link.student), admit)

    edition, stored, attempt, is_new = await app.write(commit)
    result, level = await _result(edition, [stored.sheet])
    reporter, status = edition.reporters[level], 201 if is_new else 200
    received = stored.sheet.submitted or now
    left = edition.bank.attempts and max(0, edition.bank.attempts - attempt)
    if "text/plain" in request.headers.get("accept", ""):
        lines = [f"{'Stored' if is_new else 'Already stored'} on {in_words(received)}. Receipt {stored.receipt}."]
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
        },
        status,
    )

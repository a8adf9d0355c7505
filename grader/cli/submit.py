"""grader submit. It needs no extra, so that a student's installation stays small."""

import json
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import click

from grader import GraderError
from grader.cli.shared import PATH, say, warn
from grader.files import read_text, shown
from grader.submissions import NOTEBOOKS
from grader.submissions.limits import MAX_NOTEBOOK_BYTES, check_size
from grader.submissions.sheets import parse_sheet

_NOT_A_LINK = "That is not a grader's link. Nothing was submitted."


class _Uploaded(NamedTuple):
    """How the server read a notebook."""

    id: str
    #: By question: a `certainty`, a `note` and, unless it is unsure, an `answer`.
    found: dict[str, dict[str, Any]]
    #: The questions that earn points.
    graded: list[str]
    remarks: list[str]


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--to", "link", required=True, metavar="LINK", help="Your personal link.")
@click.option("--yes", is_flag=True, help="Submit even if answers are blank or unreadable. It confirms no guess.")
def submit(files: tuple[Path, ...], link: str, yes: bool) -> None:
    """Send a YAML or JSON sheet, a notebook or script, or one of each to the course's server, and print the receipt."""
    link = link.strip().rstrip("/")
    if not link.startswith(("http://", "https://")):
        raise click.BadParameter("paste the whole link, from https:// on", param_hint="--to")
    notebooks = [each for each in files if each.name.lower().endswith(NOTEBOOKS)]
    sheets = [each for each in files if each not in notebooks]
    if len(notebooks) > 1 or len(sheets) > 1:
        raise click.UsageError("Give one sheet, one notebook or script, or one of each.")
    if sheets:
        sheet = parse_sheet(shown(sheets[0]), read_text(sheets[0]))
        sheet["notebook"] = _id_beside_a_sheet(notebooks[0], link) if notebooks else None
    else:
        sheet = _sheet_from(notebooks[0], link, yes)
    try:
        reading = json.loads(_post(f"{link}/check", sheet))
        student, problems = reading["student"], reading["problems"]
    except (ValueError, KeyError, TypeError):
        raise GraderError(_NOT_A_LINK) from None
    if sheet.get("student", student) != student:
        warn(f"The link is {student}'s, so the sheet is submitted under that id.")
    for name, problem in problems.items():
        warn(f"{name}: {problem}")
    if not sheets and not yes:
        advice = "To change an answer, save those lines as a sheet, and submit it with the notebook."
        _confirm(reading["notes"], "Submit these as your answers?", advice)
    elif problems and not yes:
        _confirm(reading["notes"], "Submit anyway?", "Mend those answers, or pass --yes.")
    say(_post(link, sheet, accept="text/plain"))


def _confirm(notes: list[str], question: str, advice: str) -> None:
    try:
        click.confirm(f"{' '.join(notes)}\n{question}".strip(), abort=True, err=True)
    except click.Abort:
        raise GraderError(f"Nothing was submitted. {advice}") from None


def _id_beside_a_sheet(notebook: Path, link: str) -> str | None:
    """It adds no answer, so that sending the same sheet with a new notebook uses no attempt."""
    try:
        return _upload(notebook, link).id
    except GraderError as error:
        warn(f"{error} Going on without the notebook. To add it later, send it with the same sheet.")
        return None


def _sheet_from(notebook: Path, link: str, yes: bool) -> dict[str, Any]:
    """The answers that a notebook gives. They are printed as a sheet, for the student to confirm or to mend."""
    uploaded = _upload(notebook, link)
    answers = {name: each["answer"] for name, each in uploaded.found.items() if "answer" in each}
    warn("answers:")
    for name in dict.fromkeys([*uploaded.graded, *uploaded.found]):
        answer = json.dumps(answers.get(name, ""), ensure_ascii=False)
        note = uploaded.found[name]["note"] if name in uploaded.found else "No answer was found."
        warn(f"  {name}: {answer}  # {' '.join(note.split())}")
    advice = 'Under a heading such as "Question 1", write "Answer:" and the answer, or submit a sheet with it.'
    if not answers:
        raise GraderError(f"It gives no clear answer, so nothing was submitted. {advice}", shown(notebook))
    guessed = [
        name for name, each in uploaded.found.items() if name in uploaded.graded and each["certainty"] != "stated"
    ]
    if yes and guessed:
        raise GraderError(
            f"It does not state its answer to {', '.join(guessed)}, and --yes confirms no guess, so nothing was "
            f"submitted. Run this without --yes. Or: {advice}",
            shown(notebook),
        )
    return {"answers": answers, "notebook": uploaded.id}


def _upload(notebook: Path, link: str) -> _Uploaded:
    name = notebook.name.encode(errors="replace")
    try:
        check_size("", notebook.stat().st_size, MAX_NOTEBOOK_BYTES)
        reply = json.loads(_post(f"{link}/notebook?{urlencode({'name': name})}", notebook.read_bytes()))
        uploaded = _Uploaded(**{field: reply[field] for field in _Uploaded._fields})
    except GraderError as error:
        raise GraderError(error.message, shown(notebook)) from None
    except OSError as error:
        raise GraderError(f"It cannot be opened: {error.strerror}.", shown(notebook)) from None
    except (ValueError, KeyError, TypeError):
        raise GraderError(_NOT_A_LINK) from None
    for remark in uploaded.remarks:
        warn(remark)
    return uploaded


def _post(url: str, body: dict[str, Any] | bytes, accept: str = "application/json") -> str:
    import httpx

    content: dict[str, Any] = {"content": body} if isinstance(body, bytes) else {"json": body}
    try:
        response = httpx.post(url, **content, headers={"Accept": accept}, timeout=60)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise GraderError(
            f"The server gave no receipt ({error}). Try again: sending the same answers twice stores them once."
        ) from None
    if response.is_success:
        return response.text
    if response.is_redirect:
        raise GraderError("The link leads elsewhere, and nothing was submitted. Try it with https://.")
    try:
        detail = response.json()["detail"]
    except (ValueError, KeyError, TypeError):
        detail = f"The server answered {response.status_code}. There is no receipt, so try again."
    raise GraderError(str(detail))

"""grader submit. It needs no extra, so that a student's installation stays small."""

import json
from pathlib import Path
from typing import Any

import click

from grader import GraderError
from grader.cli.shared import PATH, say, warn
from grader.files import read_text, shown
from grader.submissions.sheets import parse_sheet


@click.command()
@click.argument("answers", type=PATH)
@click.option("--to", "link", required=True, metavar="LINK", help="Your personal link.")
@click.option("--yes", is_flag=True, help="Submit even if answers are blank or unreadable.")
def submit(answers: Path, link: str, yes: bool) -> None:
    """Send a YAML or JSON sheet to the course's server, and print the receipt."""
    link = link.strip().rstrip("/")
    if not link.startswith(("http://", "https://")):
        raise click.BadParameter("paste the whole link, from https:// on", param_hint="--to")
    sheet = parse_sheet(shown(answers), read_text(answers))
    try:
        reading = json.loads(_post(f"{link}/check", sheet, "application/json"))
        student, problems = reading["student"], reading["problems"]
    except (ValueError, KeyError, TypeError):
        raise GraderError("That is not a grader's link. Nothing was submitted.") from None
    if sheet.get("student", student) != student:
        warn(f"The link is {student}'s, so the sheet is submitted under that id.")
    for name, problem in problems.items():
        warn(f"{name}: {problem}")
    if problems and not yes:
        try:
            click.confirm(f"{' '.join(reading['notes'])}\nSubmit anyway?".strip(), abort=True, err=True)
        except click.Abort:
            raise GraderError("Nothing was submitted. Mend those answers, or pass --yes.") from None
    say(_post(link, sheet, "text/plain"))


def _post(url: str, sheet: dict[str, Any], accept: str) -> str:
    import httpx

    try:
        response = httpx.post(url, json=sheet, headers={"Accept": accept}, timeout=60)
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

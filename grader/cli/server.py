"""grader serve, links, staff and responses. Each is run in the course folder."""

import gc
import sys
from pathlib import Path

import click

from grader import Assignment, Bank, GraderError, Person, load_bank, read_roster
from grader.bank.decisions import decisions_text
from grader.cli.shared import PATH, data_option, say, warn
from grader.cli.stored import database_option, listed_in, open_store, require_server
from grader.course.notes import some
from grader.course.renames import refuse_if_renamed
from grader.course.roster import Roster
from grader.files import printable, shown
from grader.output.spreadsheet import cell, to_csv
from grader.submissions.stored import stored_rows


def _open(path: Path) -> Bank:
    """A bank of this course, by its path or its name."""
    if not path.suffix and not path.is_file():
        spellings = [Path("questions", f"{path}{ending}") for ending in (".yaml", ".yml")]
        path = next(filter(Path.exists, spellings), spellings[0])
    bank = load_bank(path)
    if bank.path.parent.resolve() != Path("questions").resolve():
        raise GraderError("The server serves only the banks in questions/. Move this one there.", str(path))
    refuse_if_renamed(bank)
    return bank


def _print_file(text: str) -> None:
    click.echo(printable(text.replace("\r\n", "\n")) if sys.stdout.isatty() else text.encode(), nl=False)


@click.command()
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--rate", default=120, show_default=True, type=click.IntRange(min=1), help="Requests a minute for a link."
)
@database_option
@data_option
def serve(port: int, host: str, rate: int, database: str | None, data: dict[str, str]) -> None:
    """Take submissions online."""
    folder = Path.cwd()
    require_server(folder)
    import uvicorn

    from grader.server.app import create_app

    app = create_app(folder, database, data, rate)
    say(f"Serving {', '.join(app.state.services.course.banks)} at http://{host}:{port}")
    say(f"Students need links from `grader links`. Staff sign in at http://{host}:{port}/staff; see `grader staff`.")
    # What is loaded by now lasts as long as the server, and a request leaves few cycles. So collect less, and seldom.
    gc.freeze()
    gc.set_threshold(20_000)
    # An access log would hold the students' links.
    uvicorn.run(app, host=host, port=port, access_log=False, log_level="warning", ws="none", server_header=False)


@click.command()
@click.argument("bank", type=PATH)
@click.argument("roster", type=PATH, required=False)
@click.option("--base-url", required=True, metavar="URL", help="Where students reach the server.")
@click.option("--replace", multiple=True, metavar="ID", help="Give this student a new link; the old one stops working.")
@click.option("--contacts", is_flag=True, help="Add each student's name and email.")
@database_option
def links(
    bank: Path, roster: Path | None, base_url: str, replace: tuple[str, ...], contacts: bool, database: str | None
) -> None:
    """Print each student's personal link, as CSV for a mail merge. ROSTER defaults to that of course.yaml."""
    if not base_url.startswith(("http://", "https://")):
        raise click.BadParameter("start it with https:// or http://", param_hint="--base-url")
    store, opened = open_store(database), _open(bank)
    from grader.server.enrolling import issue_links
    from grader.server.identity import Links
    from grader.server.opened import note_served

    roster = roster or opened.course.roster
    if roster is None:
        raise click.UsageError("Give a ROSTER, or name one under 'roster:' in course.yaml.")
    listed = read_roster(roster)
    if opened.course.roster:
        _require_on_roster(listed, opened.course.roster)
    issued = issue_links(store, opened.id, listed, Path(shown(roster.absolute())).as_posix(), replace)
    note_served(opened)
    for row, person in zip(listed, issued.people, strict=True):
        if row.student != person.student:
            warn(f"'{row.student}' is enrolled as '{person.student}', and keeps that id, link and work.")
    for student, others in issued.left.items():
        if others:
            warn(f"'{student}' has left {shown(roster)}, but stays enrolled by {' and '.join(others)}.")
    if dropped := [student for student, others in issued.left.items() if not others]:
        warn(
            f"{len(dropped)} student(s) have left {shown(roster)}: {some(dropped)}. "
            "Their links have stopped working, and their work is kept. To undo that, list them again."
        )
    signer = Links(store)
    rows = [("student", "link", "name", "email")]
    for person, link in zip(issued.people, issued.links, strict=True):
        rows.append((cell(person.student), signer.url(base_url, link), cell(person.name), cell(person.email)))
    _print_file(to_csv(rows if contacts else [row[:2] for row in rows]))


def _require_on_roster(people: list[Person], course_roster: Path) -> None:
    roster = Roster(read_roster(course_roster))
    if strangers := [each.student for each in people if not roster.with_id(each.student)]:
        message = f"Only those on the course's roster can submit. Add {some(strangers)} to it."
        raise GraderError(message, shown(course_roster))


@click.command()
@click.option("--replace", is_flag=True, help="Make a new secret, and sign everyone out.")
@database_option
def staff(replace: bool, database: str | None) -> None:
    """Print the secret with which staff sign in."""
    say(open_store(database).secret("staff", replace))


@click.command()
@click.argument("bank", type=PATH)
@click.option(
    "--decisions", is_flag=True, help="Print the roster and the staff's decisions instead, for `grade --decisions`."
)
@database_option
def responses(bank: Path, decisions: bool, database: str | None) -> None:
    """Print every stored submission, as a table for `grader grade`."""
    store, opened = open_store(database), _open(bank)
    from grader.server.handover import class_roster, portable_decisions, stored_grading, stored_sheets

    roster = class_roster(store, listed_in(opened.course))
    if decisions:
        _print_file(decisions_text(portable_decisions(stored_grading(store, Assignment(opened), roster))))
        return
    sheets = stored_sheets(store, opened.id, roster)
    _print_file(to_csv(list(map(cell, row)) for row in stored_rows(opened, sheets)))
    if any(sheet.notebook for sheet in sheets):
        warn("Notebooks are not in the table. `grader grade` takes them from the database, wherever it can reach that.")
    warn("To grade these as the server does, with its roster and the staff's actions, also save --decisions.")

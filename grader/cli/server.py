"""grader serve, links, staff and responses. Each is run in the course folder."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader import Bank, GraderError, load_bank, read_roster
from grader.cli.shared import PATH, data_option, say, warn
from grader.errors import missing_extra
from grader.files import printable
from grader.reports.tables import cell, to_csv

if TYPE_CHECKING:
    from grader.server.store import Store

database_option = click.option(
    "--database", envvar="GRADER_DATABASE_URL", show_envvar=True, metavar="URL", help="PostgreSQL, in place of SQLite."
)


def _course_folder() -> Path:
    if not all(map(find_spec, ("fastapi", "uvicorn", "sqlalchemy", "alembic", "itsdangerous"))):
        raise missing_extra("server")
    if not Path("questions").is_dir():
        raise GraderError("There is no questions/ here. Run this in the course folder.")
    return Path.cwd()


def _store(database: str | None) -> "Store":
    folder = _course_folder()
    from grader.server.store import Store

    store = Store(folder, database)
    click.get_current_context().call_on_close(store.engine.dispose)
    return store


def _bank(path: Path) -> Bank:
    bank = load_bank(path if path.suffix or path.is_file() else Path("questions", f"{path}.yaml"))
    if bank.path.parent.resolve() != Path("questions").resolve():
        raise GraderError("The server serves only the banks in questions/. Move this one there.", str(path))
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
    folder = _course_folder()
    import uvicorn

    from grader.server.app import create_app

    app = create_app(folder, database, data, rate)
    say(f"Serving {', '.join(app.state.services.course.homeworks)} at http://{host}:{port}")
    say(f"Students need links from `grader links`. Staff sign in at http://{host}:{port}/staff; see `grader staff`.")
    # An access log would hold the students' links.
    uvicorn.run(app, host=host, port=port, access_log=False, log_level="warning", ws="none", server_header=False)


@click.command()
@click.argument("bank", type=PATH)
@click.argument("roster", type=PATH)
@click.option("--base-url", required=True, metavar="URL", help="Where students reach the server.")
@click.option("--replace", multiple=True, metavar="ID", help="Give this student a new link; the old one stops working.")
@click.option("--contacts", is_flag=True, help="Add each student's name and email.")
@database_option
def links(
    bank: Path, roster: Path, base_url: str, replace: tuple[str, ...], contacts: bool, database: str | None
) -> None:
    """Print each student's personal link, as CSV for a mail merge."""
    if not base_url.startswith(("http://", "https://")):
        raise click.BadParameter("start it with https:// or http://", param_hint="--base-url")
    store, people = _store(database), read_roster(roster)
    from grader.server.identity import Links

    for student in set(replace) - {person.student for person in people}:
        raise GraderError(f"'{student}' is not on this roster.", "--replace")
    signer = Links(store)
    rows = [("student", "link", "name", "email")]
    for person, link in zip(people, store.enrol(_bank(bank).id, people, replace), strict=True):
        rows.append((cell(person.student), signer.url(base_url, link), cell(person.name), cell(person.email)))
    _print_file(to_csv(row[: 4 if contacts else 2] for row in rows))


@click.command()
@click.option("--replace", is_flag=True, help="Make a new secret, and sign everyone out.")
@database_option
def staff(replace: bool, database: str | None) -> None:
    """Print the secret with which staff sign in."""
    say(_store(database).secret("staff", replace))


@click.command()
@click.argument("bank", type=PATH)
@click.option("--decisions", is_flag=True, help="Print the staff's decisions instead, for `grade --decisions`.")
@database_option
def responses(bank: Path, decisions: bool, database: str | None) -> None:
    """Print every stored submission, as a table for `grader grade`."""
    store, opened = _store(database), _bank(bank)
    from grader.bank.decisions import load_decisions
    from grader.server.homework import with_actions
    from grader.server.responses import decisions_file, responses_table

    actions = store.actions(opened.id)
    if decisions:
        return _print_file(decisions_file(with_actions(opened, load_decisions(opened), actions)))
    _print_file(responses_table(opened, store.submissions(opened.id)))
    if any(action["kind"] != "release" for action in actions):
        warn("Staff have given marks or extensions on the server. To grade with them, also save --decisions.")

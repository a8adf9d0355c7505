"""The course's database, for the commands that need it and for those that must heed it if there is one."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader import Assignment, Bank, GraderError, Person, read_roster
from grader.bank.model import CourseSettings
from grader.errors import missing_extra
from grader.files import STATE_FOLDER
from grader.records import Batch
from grader.server import DATABASE_FILE

if TYPE_CHECKING:
    from grader.server.store import Store

_URL_VARIABLE = "GRADER_DATABASE_URL"
_SERVER_NEEDS = ("alembic", "fastapi", "itsdangerous", "limits", "python_multipart", "sqlalchemy", "uvicorn")

database_option = click.option(
    "--database", envvar=_URL_VARIABLE, show_envvar=True, metavar="URL", help="PostgreSQL, in place of SQLite."
)


def require_server(folder: Path) -> None:
    if not all(map(find_spec, _SERVER_NEEDS)):
        raise missing_extra("server")
    if not (folder / "questions").is_dir():
        raise GraderError("There is no questions/ here. Run this in the course folder.")


def has_database(folder: Path, url: str | None) -> bool:
    return bool(url) or (folder / STATE_FOLDER / DATABASE_FILE).exists()


def open_store(url: str | None, folder: Path | None = None) -> "Store":
    folder = folder or Path.cwd()
    require_server(folder)
    from grader.server.store import Store

    store = Store(folder, url)
    click.get_current_context().call_on_close(store.engine.dispose)
    return store


def listed_in(course: CourseSettings) -> list[Person] | None:
    return read_roster(course.roster) if course.roster else None


def heed_server(assignment: Assignment) -> None:
    """Add the server's roster and what staff did there to the decisions, if the course has a server.

    Otherwise a command could show answers during an extension, or deal a student another variant.
    """
    bank, url = assignment.bank, os.environ.get(_URL_VARIABLE)
    # Decisions that carry a roster came from the server already.
    if assignment.decisions.enrolled or bank.path.parent.name != "questions":
        return
    if has_database(bank.course_folder, url):
        store = open_store(url, bank.course_folder)
        from grader.server.handover import class_roster, portable_decisions, stored_grading

        roster = class_roster(store, listed_in(bank.course))
        assignment.decisions = portable_decisions(stored_grading(store, assignment, roster))


def add_stored_notebooks(bank: Bank, batch: Batch) -> None:
    """Give the sheets that were exported from the course's server the notebooks that it holds for them."""
    url = os.environ.get(_URL_VARIABLE)
    if bank.path.parent.name != "questions" or not has_database(bank.course_folder, url):
        return
    if not any(sheet.source.receipt for sheet in batch.sheets):
        return
    try:
        store = open_store(url, bank.course_folder)
    except GraderError as error:
        # An export can be graded on a copy of the course, far from its server.
        batch.notes.append(f"Any notebooks on the server were left out. {error}")
        return
    from grader.server.handover import with_stored_notebooks

    batch.sheets[:] = with_stored_notebooks(store, bank.id, batch.sheets)

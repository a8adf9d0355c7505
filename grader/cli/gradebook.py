"""grader gradebook"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader import Assignment, Course, GraderError, Sheet
from grader.cli.running import make_runner
from grader.cli.shared import (
    PATH,
    data_option,
    date_and_encoding_options,
    pause_garbage_collection,
    running_options,
    say,
    say_some,
    say_table,
    warn,
)
from grader.cli.stored import database_option, has_database, listed_in, open_store
from grader.course.course import Stored
from grader.course.grading import Grading
from grader.formats.gradebooks import GRADEBOOKS

if TYPE_CHECKING:
    from grader.reports.course_tables import Gradebook


@click.command()
@click.option("--out", type=PATH, default="out/course", show_default=True, help="Where to write.")
@click.option(
    "--gradebook",
    "gradebooks",
    multiple=True,
    default=list(GRADEBOOKS),
    type=click.Choice(list(GRADEBOOKS)),
    help="Write this import file alone.  [default: both]",
)
@click.option("--zeros", is_flag=True, help="In those files too, give 0 for missing work in banks that have closed.")
@database_option
@data_option
@running_options
@date_and_encoding_options
def gradebook(
    out: Path,
    gradebooks: tuple[str, ...],
    zeros: bool,
    database: str | None,
    data: dict[str, str],
    jobs: int | None,
    cluster: str | None,
    encoding: str | None,
    day_first: bool | None,
) -> None:
    """Grade every bank of the course, and add up each student's total."""
    pause_garbage_collection()
    course = Course(data=data, runner=make_runner(jobs, cluster))
    has_server = has_database(course.folder, database)
    book = course.gradebook(_stored(course, database) if has_server else None, encoding=encoding, day_first=day_first)
    for failure in book.failures:
        warn(f"Not graded: {failure.source}: {failure.reason}")
    for note in (*book.bank_notes, *book.notes):
        warn(note)
    if not book.totals:
        raise GraderError("There is no roster, and no work on the server or in submissions/, so nothing was written.")
    book.write(out, gradebooks, zeros=zeros)
    _summarise(book)
    if not zeros and any(grade.standing == "overdue" for each in book.columns for grade in each.grades.values()):
        say("\nMissing work counts as 0 in the total. The files for an LMS leave it empty, unless you pass --zeros.")
    paths = [("Page", "index.html"), ("Totals", "course.csv")]
    paths += [(f"For {name.title()}", f"{name}.csv") for name in gradebooks]
    say()
    say_table([(f"{label}:", out / name) for label, name in paths], indent="")
    if book.failures:
        raise GraderError(f"{len(book.failures)} file(s) or row(s) could not be read. They are listed above.")


def _stored(course: Course, database: str | None) -> Stored:
    store = open_store(database)
    from grader.bank.variants import refuse_moves
    from grader.server.handover import class_roster, stored_grading, stored_sheets

    for bank in sorted(store.banks_with_work() - course.assignments.keys()):
        warn(f"The server holds work for '{bank}', which was not graded, because no bank has that id.")
    roster = class_roster(store, listed_in(course.settings))

    def of_bank(assignment: Assignment) -> tuple[Grading, list[Sheet]]:
        refuse_moves(assignment.bank, store.variants(assignment.bank.id), "stored")
        return stored_grading(store, assignment, roster), stored_sheets(store, assignment.bank.id, roster)

    return of_bank


def _summarise(book: "Gradebook") -> None:
    mean = "" if book.mean is None else f" Mean total {book.mean:.1f}%."
    say(f"Graded {len(book.totals):,} students in {len(book.columns):,} bank(s).{mean}", bold=True)
    if book.alarms:
        say("\nThe key may be wrong:", fg="red", bold=True)
        say_some(book.alarms, "on the page")
    if waiting := [f"{each.person.student}: {', '.join(each.waiting)}" for each in book.totals if each.waiting]:
        say(f"\nProvisional until settled: {len(waiting):,}", bold=True)
        say_some(waiting, "on the page")

"""grader grade"""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader import Assignment, Graded, GraderError, read_roster
from grader.cli.shared import (
    PATH,
    pause_garbage_collection,
    reading_options,
    say,
    say_some,
    say_table,
    warn,
    with_assignment,
)
from grader.cli.stored import add_stored_notebooks, heed_server
from grader.formats.gradebooks import GRADEBOOKS
from grader.reports.disclosure import why_not_yet

if TYPE_CHECKING:
    from grader.reports.results import Written


@click.command()
@with_assignment
@click.argument("submissions", nargs=-1, required=True, type=PATH)
@click.option("--out", type=PATH, help="Where to write.  [default: out/ and the bank's id; nowhere for one sheet]")
@click.option("--reports/--no-reports", default=True, help="Write a page for each student.")
@click.option("--search/--no-search", default=True, help="Search for built-in mistakes.")
@click.option("--roster", type=PATH, help="A table of the class, if not the one that course.yaml names.")
@click.option("--gradebook", multiple=True, type=click.Choice(list(GRADEBOOKS)), help="Also write this import file.")
@reading_options
def grade(
    assignment: Assignment,
    submissions: tuple[Path, ...],
    out: Path | None,
    reports: bool,
    search: bool,
    roster: Path | None,
    gradebook: tuple[str, ...],
    **reading: Any,
) -> None:
    """Grade sheets, tables, notebooks, folders and zips of them."""
    pause_garbage_collection()
    from_server = bool(assignment.decisions.enrolled)
    heed_server(assignment)
    people = read_roster(roster, reading["encoding"]) if roster else None
    batch = assignment.read(*submissions, roster=people, **reading)
    add_stored_notebooks(assignment.bank, batch)
    for source, reason, _ in batch.failures:
        warn(f"Not graded: {source}: {reason}")
    # A server may hold no sheets, and yet have marks for work on paper.
    if not batch.sheets and (batch.failures or not from_server):
        raise GraderError("No submission could be read, so nothing was written.")
    # Hundreds of runs can take minutes, so the marks are written before any of the search's is made.
    assignment.search_runner.only_cached = True
    graded = assignment.grade(batch, roster=people, figures=reports, search=search)
    alone = len(graded.results) == 1
    if gradebook or not alone:
        out = out or Path("out", assignment.bank.id)
    write = partial(assignment.write, out=out, reports=reports, gradebooks=gradebook) if out else None
    written = write(graded) if write else None
    notes = graded.notes
    if search and any(result.diagnoses.await_search for result in graded.results):
        where = f"The marks are in {out}. " if out else ""
        warn(f"{where}Searching for the causes of wrong answers; Ctrl-C skips that.")
        assignment.search_runner.only_cached = False
        try:
            graded = assignment.grade(batch, roster=people, figures=reports)
        except KeyboardInterrupt:
            warn("The search was stopped. Run this again to go on with it.")
        else:
            graded.notes = list(dict.fromkeys([*notes, *graded.notes]))
            written = write(graded, earlier=written) if write else None
    for note in graded.notes:
        warn(note)
    if alone:
        say(assignment.report(graded.results[0], graded.level, text=True))
    if out and written:
        _summarise(graded, written, out)
        if reports:
            say(f"\n{_what_reports_show(assignment, graded)}")
        paths = [("Class page", "index.html"), ("Grades", "grades.csv")]
        if reports:
            paths.append(("Reports", "reports"))
        paths += [(f"For {name.title()}", f"{name}.csv") for name in gradebook]
        say()
        say_table([(f"{label}:", out / name) for label, name in paths], indent="")
    if batch.failures:
        raise GraderError(f"{len(batch.failures)} file(s) or row(s) could not be read. They are listed above.")


def _summarise(graded: Graded, written: "Written", out: Path) -> None:
    overview, changes = written
    if len(graded.results) > 1:
        say(
            f"Graded {len(graded.results):,} students. Mean {overview.mean:.2f} of {overview.max_score}.",
            bold=True,
        )
        say_table([(f"{row.likely:>4}", row.mistake.title) for row in overview.commonest[:5] if row.likely])
    if overview.alarms:
        say("\nThe key may be wrong:", fg="red", bold=True)
        say_some(overview.alarms, "on the class page")
    if changes:
        gained, lost = sum(each.gain > 0 for each in changes), sum(each.gain < 0 for each in changes)
        say(f"\nSince the last run, {gained:,} gained and {lost:,} lost:", bold=True)
        say_some([f"{c.student}: {c.before} → {c.after}: {c.why}" for c in changes], f"in {out / 'changes.csv'}")
    if held := [f"{result.student}: {'; '.join(map(str, result.held))}" for result in graded.results if result.held]:
        say(f"\nHeld back from the gradebooks until settled in the decisions file: {len(held):,}", bold=True)
        say_some(held, "on the class page")
    if graded.missing:
        say(f"\nMissing, with no submission: {len(graded.missing):,}", bold=True)
        say_some([f"{person.student} {person.name}" for person in graded.missing], "on the class page")


def _what_reports_show(assignment: Assignment, graded: Graded) -> str:
    if graded.level == "full":
        if assignment.bank.due or assignment.bank.practice:
            return "The reports show the answers."
        return "The reports show the answers. The bank has no deadline, so hand them out only when all work is in."
    if reason := why_not_yet(assignment.grading(assignment.roster()).deadlines, datetime.now(UTC)):
        return f"The reports are receipts, with no marks or answers. {reason} Run this again after that."
    return "The reports are receipts, since late work earns points for ever. To end that, give 'late:' an 'until:'."

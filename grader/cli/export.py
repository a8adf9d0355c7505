"""grader export"""

from pathlib import Path

import click

from grader import Assignment, read_roster
from grader.cli.shared import PATH, say, with_assignment
from grader.cli.stored import heed_server
from grader.files import write_whole


@click.command()
@with_assignment
@click.option("--to", "target", required=True, type=click.Choice(["moodle", "qti", "gradescope"]))
@click.option("--out", required=True, type=PATH, help="The file to write.")
@click.option("--roster", type=PATH, help="For Gradescope: turns its email addresses into your ids.")
def export(assignment: Assignment, target: str, out: Path, roster: Path | None) -> None:
    """Write Moodle XML, a QTI package for Canvas, or a Gradescope autograder."""
    bank = assignment.bank
    heed_server(assignment)
    if target == "gradescope":
        from grader.integrations.gradescope import autograder_zip

        content = autograder_zip(assignment, read_roster(roster) if roster else None)
        notes = []
        if bank.due and not bank.practice:
            notes.append("Publishing grades shows the answers, so wait until extensions and late work have ended.")
        if bank.attempts or bank.keep != "last":
            notes.append(
                "Gradescope counts the submission that the student activates, so 'attempts' and 'keep' do not apply."
            )
        if len(bank.variants) > 1 and not (roster or assignment.roster()):
            notes.append("Variants follow each student's email address. If you use other ids, pass --roster.")
    else:
        from grader.formats.moodle import moodle_xml
        from grader.formats.qti import qti_zip

        keys = assignment.keys(bank.variants, "mistakes")
        handouts = assignment.handouts(bank.variants)
        if target == "moodle":
            catalogues = {assignment.marker(key).key: assignment.catalogue(key) for key in keys}
            content, notes = moodle_xml(bank, catalogues, handouts)
        else:
            content, notes = qti_zip(bank, [assignment.marker(key).key for key in keys], handouts)
    if bank.opens:
        notes.append("The opening time is not carried. Set it there.")
    assignment.guard_id()
    out.parent.mkdir(parents=True, exist_ok=True)
    write_whole(out, content)
    say(f"Wrote {out}.")
    for note in notes:
        say(f"- {note}")

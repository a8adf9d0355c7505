"""grader render"""

from pathlib import Path

import click

from grader import Assignment
from grader.cli.shared import PATH, say, say_table, warn, with_assignment
from grader.cli.stored import heed_server
from grader.course.assignment import PRACTICE_VARIANTS


@click.command()
@with_assignment
@click.option("--out", type=PATH, required=True, help="The folder to write, for your site to serve.")
@click.option("--student", metavar="ID", help="Render this student's variant alone.")
@click.option("--server", metavar="URL", default="", help="Submit to this `grader serve`, with a personal link.")
@click.option(
    "--variants",
    type=click.IntRange(min=1),
    default=PRACTICE_VARIANTS,
    show_default=True,
    help="The most variants that a practice quiz carries.",
)
def render(assignment: Assignment, out: Path, student: str | None, server: str, variants: int) -> None:
    """Write a quiz that embeds in any site."""
    if student:
        heed_server(assignment)
    for note in assignment.render(out, student=student, server=server, variants=variants):
        warn(note)
    if assignment.bank.practice:
        say("A practice quiz: it marks in the browser, so its files hold the answers.")
    else:
        say("A graded quiz: its files hold no answer.")
    rows = [("Page, or iframe:", out / "index.html"), ("In any page:", f'<script src="{out.name}/quiz.js"></script>')]
    say_table(rows, indent="")

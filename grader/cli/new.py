"""grader new"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader import GraderError
from grader.cli.running import make_runner
from grader.cli.shared import PATH, say, say_table

if TYPE_CHECKING:
    from grader.authoring.draft.bank_text import Draft


@click.command()
@click.argument("solution", type=PATH)
@click.option("--out", required=True, metavar="BANK", type=PATH, help="The YAML file to write. It must not exist.")
@click.option(
    "--seconds",
    default=15.0,
    show_default=True,
    type=click.FloatRange(min=0),
    help="How long to search for working that tells mistakes apart. 0 skips that.",
)
@click.option(
    "--time-limit", default=300, show_default=True, type=click.IntRange(min=1), help="Seconds for one run of SOLUTION."
)
@click.option("--jobs", type=click.IntRange(min=1), help="Runs at a time.  [default: all cores]")
def new(solution: Path, out: Path, seconds: float, time_limit: int, jobs: int | None) -> None:
    """Draft a bank from your solution, a notebook or a script. The solution is run, and is not changed."""
    from grader.authoring.draft.drafting import with_working, write_draft

    runner = make_runner(jobs, cluster=None)
    draft, solution_seconds = write_draft(solution, out, runner, time_limit)
    notes = [*draft.notes]
    if seconds:
        try:
            draft = with_working(draft, runner, solution_seconds, seconds)
        except (Exception, KeyboardInterrupt) as error:  # The draft is written, and is of use without this step.
            reason = error.message if isinstance(error, GraderError) else f"It ended with {type(error).__name__}."
            notes.append(f"The search for working was given up. {reason} 'grader check' makes it in full.")
    _describe(draft, out, notes)


def _describe(draft: "Draft", out: Path, notes: list[str]) -> None:
    graded = sum(entry.is_graded for entry in draft.entries)
    say(f"Wrote {out}, with {graded} graded question(s) and {len(draft.entries) - graded} of optional working.\n")
    rows = [("question", "from", "answer", "")]
    for entry in draft.entries:
        value = entry.fields.get("answer", entry.shown)
        answer = "a table" if isinstance(value, list) else f"{value:.6g}" if isinstance(value, float) else str(value)
        rows.append((entry.id, draft.solution.in_words(entry.place), answer, "" if entry.is_graded else "working"))
    say_table(rows)
    if notes:
        say("\n" + "\n".join(notes))
    bank = shlex.quote(str(out))
    say("\nRead the prompts as a student would, and check the lines that are marked 'Guess'. Then:\n")
    say(f"  grader check {bank}\n  grader grade {bank} SUBMISSIONS")

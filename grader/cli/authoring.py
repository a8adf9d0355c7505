"""grader init, check, suggest and schema"""

import json
import shlex
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader import Assignment, GraderError, Result
from grader.cli.shared import PATH, reading_options, say, say_some, say_table, warn, with_assignment

if TYPE_CHECKING:
    from grader.authoring.check import Confusable, Findings


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
def init(folder: Path) -> None:
    """Start a small course that grades at once."""
    from grader.authoring.starter import start_course

    start_course(folder)
    say(f"Started a course. Try it:\n\n  cd {shlex.quote(str(folder))}")
    say("  grader grade questions/rentals.yaml submissions/rentals")


@click.command()
@click.argument("name", type=click.Choice(["bank", "course", "mistakes", "decisions"]))
def schema(name: str) -> None:
    """Print a JSON Schema, for an editor to complete and check files."""
    from grader.bank.schema import json_schema

    click.echo(json.dumps(json_schema(name), indent=1))


def _results(
    assignment: Assignment, submissions: tuple[Path, ...], reading: dict[str, Any], search: bool
) -> list[Result]:
    batch = assignment.read(*submissions, **reading)
    for failure in batch.failures:
        warn(f"Not read: {failure.source}: {failure.reason}")
    return assignment.grade(batch, figures=False, search=search).results if batch.sheets else []


@click.command()
@with_assignment
@click.argument("submissions", nargs=-1, type=PATH)
@reading_options
def check(assignment: Assignment, submissions: tuple[Path, ...], **reading: Any) -> None:
    """Look for faults in a bank, and show what it catches."""
    from grader.authoring.check import check as check_bank
    from grader.reports.overview import Overview

    findings = check_bank(assignment)
    say(assignment.bank.title, bold=True)
    _describe(assignment, findings)
    if submissions and not findings.faults:
        overview = Overview(assignment.bank, _results(assignment, submissions, reading, search=True))
        _section("The key may be wrong", overview.alarms)
        rows = [f"{count:>4} × {name} = {value}" for name, value, count in overview.unexplained()]
        if rows:
            say("\nWrong answers with no likely cause", bold=True)
            say_some(rows, "values")
    say()
    for fault in findings.faults[:-1]:
        warn(f"Error: {fault}")
    if findings.faults:
        raise findings.faults[-1]
    say("No faults.", fg="green")


def _section(heading: str, lines: list[str]) -> None:
    if lines:
        say(f"\n{heading}", bold=True)
        for line in lines:
            say(
                textwrap.fill(
                    line,
                    100,
                    initial_indent="  ",
                    subsequent_indent="      ",
                    break_long_words=False,
                    break_on_hyphens=False,
                )
            )


def _how_to_separate(group: "Confusable") -> str:
    names = " and ".join(group.mistakes)
    if group.separated_by:
        return f"{names}: separated by {', '.join(group.separated_by[:4])}"
    return f"{names}: no question separates them; ask for a step where they differ"


def _describe(assignment: Assignment, findings: "Findings") -> None:
    from grader.authoring.working import as_yaml

    if assignment.bank.mistakes:
        catches = [f"{name}: {', '.join(caught) or 'none'}" for name, caught in findings.catches.items()]
        _section("What each question catches", catches)
    if findings.uncaught:
        _section("No question catches", [", ".join(findings.uncaught)])
    if findings.costless:
        _section("Only optional working catches, so these cost no points", [", ".join(findings.costless)])
    _section("The graded answers cannot tell these apart", list(map(_how_to_separate, findings.confusable)))
    if findings.tolerances and findings.catches and assignment.bank.mistakes:
        say("\nTolerances", bold=True)
        rows = [
            (name, assignment.bank.by_id[name].describe()["rule"], best) for name, best in findings.tolerances.items()
        ]
        say_table([("question", "now", "recommended"), *rows])
    if (working := findings.working) and working.expressions:
        say("\nWorking to ask for", bold=True)
        say(f"  Your questions tell {working.told_apart_now} of {working.causes} causes from all others.")
        say("  To tell more, add these to the bank's questions, and word their prompts as your task does.\n")
        for line in as_yaml(working, list(assignment.bank.by_id)):
            say(f"  {line}")
    _section("Worth a look", findings.advice)


@click.command()
@with_assignment
@click.argument("submissions", nargs=-1, type=PATH)
@click.option("--seconds", type=click.FloatRange(min=1), help="Stop the search after this long.")
@click.option("--top", default=10, show_default=True, type=click.IntRange(min=1), help="How many to print.")
@reading_options
def suggest(
    assignment: Assignment, submissions: tuple[Path, ...], seconds: float | None, top: int, **reading: Any
) -> None:
    """Print the built-in mistakes that a class made, as YAML to keep and reword."""
    from grader.authoring.suggest import as_yaml
    from grader.authoring.suggest import suggest as find_suggestions

    results = _results(assignment, submissions, reading, search=False)
    if submissions and not results:
        raise GraderError("No submission could be read.")
    suggestions = find_suggestions(assignment, results, top, seconds)
    for text in as_yaml(assignment.bank, suggestions.found, bool(results)):
        say(text)
    warn(f"# {suggestions.known} built-in edits make an answer wrong. {len(suggestions.found)} are shown.")
    if suggestions.untried:
        warn(f"# There was no time for {suggestions.untried} runs. Run this again to go on, or raise --seconds.")
    if results:
        warn(f"# {suggestions.unexplained} student(s) have wrong answers that nothing explains.")

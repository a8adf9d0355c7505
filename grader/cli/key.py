"""grader key"""

import json

import click

from grader import Assignment, GraderError, Key
from grader.bank.variants import in_words
from grader.cli.shared import say, say_table, warn, with_assignment
from grader.cli.stored import heed_server
from grader.key.advice import advice
from grader.questions.base import as_text
from grader.records import Value


@click.command()
@with_assignment
@click.option("--json", "as_json", is_flag=True, help='Print {"answers": {id: value}, ...}.')
@click.option("--student", metavar="ID", help="The key of this student's variant.")
@click.option("--update", is_flag=True, help="Replace the key that has marked students with what the files give today.")
def key(assignment: Assignment, as_json: bool, student: str | None, update: bool) -> None:
    """Build the key, and show what each question accepts."""
    bank = assignment.bank
    heed_server(assignment)
    if update:
        assignment.update_key()
        warn("Today's key is in force. Grade again, or open the server's class page, to see who gained and lost.")
    keys = assignment.keys(assignment.variants(student), "answers" if len(bank.variants) > 1 else "mistakes")
    for note in (*advice(assignment.builder), *keys[0].failed_mistakes, *_differences_today(assignment, keys)):
        warn(note)
    if as_json:
        first = _as_json(assignment, keys[0]) | {"inputs": keys[0].inputs, "libraries": keys[0].libraries}
        if len(keys) > 1:
            first["variants"] = [_as_json(assignment, each) for each in keys]
        click.echo(json.dumps(first, indent=2))
        return
    say(bank.title, bold=True)
    if len(keys) > 1:
        graded = [question for question in bank.questions if question.points and question.value]
        rows = [(in_words(k.variant), *(as_text(q.typed(k.accepted[q.id][0])) for q in graded)) for k in keys]
        say_table([("variant", *(question.id for question in graded)), *rows])
        return
    if keys[0].variant:
        say(f"Variant: {in_words(keys[0].variant)}")
    marker, answers = assignment.marker(keys[0]), keys[0].answers
    rows = [
        (q.id, f"{q.points}", _short(answers[q.id]) if q.value else "", " ".join(marker.accepts(q.id).split()))
        for q in bank.questions
    ]
    say_table([("question", "points", "value", "accepts"), *rows])


def _differences_today(assignment: Assignment, in_force: list[Key]) -> list[str]:
    kept = "This is the key that has marked students, and it stays in force."
    try:
        today = assignment.key_set.get([each.variant for each in in_force], "answers")
    except GraderError as error:
        return [f"{kept} Today there is no other: {error}"]
    for old, new in zip(in_force, today, strict=True):
        for name, value in new.answers.items():
            if value != old.answers.get(name):
                difference = f"Today '{name}' comes out as {_short(value)}, not {_short(old.answers.get(name))}."
                return [f"{kept} {difference} To regrade with today's key, pass --update."]
    return []


def _as_json(assignment: Assignment, key: Key) -> dict[str, Value]:
    answers = {name: assignment.bank.by_id[name].plain(value) for name, value in key.answers.items()}
    return {"answers": answers} | ({"variant": key.variant} if key.variant else {})


def _short(value: Value) -> str:
    text = f"{value:.10g}" if isinstance(value, float) else " ".join(str(value).split())
    return text if len(text) <= 32 else f"{text[:31]}…"

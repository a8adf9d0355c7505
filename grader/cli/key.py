"""grader key"""

import json

import click

from grader import Assignment, Key
from grader.bank.variants import in_words
from grader.cli.shared import say, say_table, warn, with_assignment
from grader.key.advice import advice
from grader.questions.base import as_text
from grader.records import Value


@click.command()
@with_assignment
@click.option("--json", "as_json", is_flag=True, help='Print {"answers": {id: value}, ...}.')
@click.option("--student", metavar="ID", help="The key of this student's variant.")
def key(assignment: Assignment, as_json: bool, student: str | None) -> None:
    """Build the key, and show what each question accepts."""
    bank = assignment.bank
    variants = assignment.variants(student)
    keys = assignment.keys(variants, "answers" if len(bank.variants) > 1 else "mistakes")
    for note in (*advice(assignment.builder), *keys[0].failed_mistakes):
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


def _as_json(assignment: Assignment, key: Key) -> dict[str, Value]:
    answers = {name: assignment.bank.by_id[name].plain(value) for name, value in key.answers.items()}
    return {"answers": answers} | ({"variant": key.variant} if key.variant else {})


def _short(value: Value) -> str:
    text = f"{value:.10g}" if isinstance(value, float) else " ".join(str(value).split())
    return text if len(text) <= 32 else f"{text[:31]}…"

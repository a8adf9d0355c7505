"""From the chosen values to the questions of a bank."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from grader.authoring.draft.candidates import Candidate, Kind, bracketed, is_number
from grader.authoring.draft.choosing import Chosen
from grader.authoring.draft.giveaways import Secret, mentions, safe_prompt
from grader.authoring.draft.parts import Part
from grader.authoring.draft.prompts import name_for, prompts
from grader.authoring.draft.rounding import Rounding, guessed_rounding
from grader.authoring.draft.task import Task
from grader.notebooks.outline import Place
from grader.notebooks.terms import NUMBER
from grader.records import Value

_MOST_RIVALS = 15


@dataclass
class Entry:
    """One question of the draft."""

    #: The keys of a bank's question, in the order in which they are written.
    fields: dict[str, Any]
    place: Place
    #: What the solution showed. None if the bank writes the answer out.
    shown: Value = None
    #: By key, what was guessed about it.
    guesses: dict[str, str] = field(default_factory=dict)
    #: What the instructor should be told at once.
    warning: str = ""

    @property
    def id(self) -> str:
        return str(self.fields["id"])

    @property
    def is_graded(self) -> bool:
        return "points" not in self.fields


def entries_for(part: Part, task: Task, chosen: Chosen, secrets: list[Secret]) -> Iterator[Entry]:
    """Their ids may still clash with those of other parts."""
    stem = f"q{part.label.replace('.', '_')}" if part.label else ""
    if not chosen.answers and (entry := _written_out(part, task, stem, secrets)):
        yield entry
    candidates = [*chosen.answers, *chosen.working]
    for candidate, prompt in zip(candidates, prompts(part, task, chosen, secrets), strict=True):
        is_answer = candidate in chosen.answers
        is_only_answer = chosen.answers == [candidate]
        name = "" if stem and is_only_answer else name_for(candidate, "" if stem else prompt.ask) or "value"
        fields = {"id": "_".join(filter(None, (stem, name))), "type": "number", "prompt": prompt.text}
        entry = Entry(fields, candidate.place, candidate.value)
        if prompt.guess:
            entry.guesses["prompt"] = prompt.guess
        _add_type(entry, candidate, task if is_answer else Task(), is_only_answer)
        if not is_answer:
            entry.fields["points"] = 0
            entry.guesses["points"] = "this is working, and not an answer"
        elif candidate.kind in (Kind.WINNER, Kind.EXTREME):
            extreme = "highest" if candidate.direction == "max" else "lowest"
            entry.guesses["value"] = f"the {extreme} of what the solution shows"
        elif candidate.kind is not Kind.VALUE:
            entry.guesses["value"] = "this part of what the solution shows"
        if is_only_answer and _contradicts(task, candidate):
            entry.warning = f"{entry.id} takes what the code gives, though the text says: {task.stated:.60}"
        yield entry


def _contradicts(task: Task, candidate: Candidate) -> bool:
    if (stated := task.option_for(task.stated)) is not None:
        return stated != task.option_for(candidate.value, closest=True)
    if candidate.rivals and not mentions(task.stated, candidate.value):
        return any(mentions(task.stated, rival) for rival in candidate.rivals)
    return bool(
        is_number(candidate.value) and NUMBER.search(task.stated) and not mentions(task.stated, candidate.value)
    )


def _add_type(entry: Entry, candidate: Candidate, task: Task, is_only_answer: bool) -> None:
    fields, value = entry.fields, candidate.value
    if is_only_answer and candidate.kind is not Kind.TABLE and _add_options(entry, candidate, task):
        fields["type"] = "choice"
    elif isinstance(value, bool):
        fields.update(type="choice", options=["Yes", "No"])
    elif 1 < len(candidate.rivals) <= _MOST_RIVALS:
        # The solution's order may be that of their ranks.
        rivals = sorted(candidate.rivals, key=lambda each: (0, each, "") if is_number(each) else (1, 0, str(each)))
        fields.update(
            type="choice", options=[f"{each:.12g}" if isinstance(each, float) else str(each) for each in rivals]
        )
        entry.guesses["options"] = "all that the solution compares"
    elif isinstance(value, str):
        fields["type"] = "text"
    elif candidate.kind is Kind.TABLE:
        fields.update(type="table", rows=list(candidate.rows))
        if candidate.columns:
            fields["columns"] = list(candidate.columns)
    fields["value"] = candidate.expression
    if fields["type"] in ("number", "table"):
        _add_tolerance(entry, candidate, task)


def _add_options(entry: Entry, candidate: Candidate, task: Task) -> bool:
    """Whether the task's options fit the value."""
    if not task.options:
        return False
    options: list[Any] = [*task.options]
    if task.as_choice().matching(candidate.value):
        entry.fields["options"] = options
    elif task.option_for(candidate.value) is not None:
        for value in candidate.rivals or [candidate.value]:
            if (index := task.option_for(value)) is not None:
                options[index] = {"text": task.options[index], "value": str(value)}
        entry.fields["options"] = options
    elif task.is_near_an_option(candidate.value):
        entry.fields.update(options=options, closest=True)
        entry.guesses["closest"] = "the nearest option, since the value rounds to none"
    else:
        entry.guesses["type"] = "not a choice, since the value is none of the listed options"
    return "options" in entry.fields


def _add_tolerance(entry: Entry, candidate: Candidate, task: Task) -> None:
    shown_as = candidate.shown.site.rounding
    if shown_as and shown_as.is_percentage and isinstance(candidate.value, float) and not candidate.rivals:
        entry.shown = 100 * candidate.value
        entry.fields.update(value=f"100 * {bracketed(candidate.expression)}", unit="%")
    elif shown_as and shown_as.is_percentage:
        shown_as = Rounding("decimals", shown_as.amount + 2)
    numbers = _flat(entry.shown)
    guess = guessed_rounding(numbers)
    if guess is None:
        return
    stated = None if candidate.kind is Kind.WINNER else task.rounding or shown_as
    # Rounded to zero, a small p-value would accept any other.
    if (
        stated
        and stated.key == "decimals"
        and not task.rounding
        and 0 < max(map(abs, numbers)) < 10**-stated.amount / 2
    ):
        stated = None
    rounding: Rounding = stated or guess
    entry.fields[rounding.key] = rounding.amount
    if not stated:
        entry.guesses[rounding.key] = "the solution states no rounding"


def _flat(value: Value) -> list[float]:
    return [number for each in value for number in _flat(each)] if isinstance(value, list) else [value]


def _written_out(part: Part, task: Task, stem: str, secrets: list[Secret]) -> Entry | None:
    """A question whose answer only the text gives: one of its options, or one number."""
    option, numbers = task.option_for(task.stated), NUMBER.findall(task.stated)
    fields: dict[str, Any] = {"id": stem or "answer", "type": "number", "prompt": ""}
    if option is not None:
        fields.update(type="choice", options=task.options, answer=task.options[option])
    elif len(numbers) == 1 and re.fullmatch(r"-?[\d.]+", numbers[0]) and len(task.stated.split()) <= 4:
        fields["answer"] = numbers[0]
        if "." in numbers[0]:
            fields["decimals"] = len(numbers[0].partition(".")[2])
    else:
        return None
    stated = float(numbers[0]) if option is None else fields["answer"].strip("`")
    text = safe_prompt(task.text, [Secret(stated, tuple(each.strip("`") for each in task.options))], secrets)
    fields["prompt"] = text or f"What is your answer to question {part.label}?"
    return Entry(fields, part.start, guesses={"answer": "from the solution's text; no code shows it"})

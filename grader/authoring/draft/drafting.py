"""The steps from a solution to a draft bank."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from grader.authoring.draft.bank_text import Draft
from grader.authoring.draft.choosing import choose
from grader.authoring.draft.data import find_inputs
from grader.authoring.draft.entries import Entry, entries_for
from grader.authoring.draft.giveaways import Secret, safe_prompt
from grader.authoring.draft.observing import Shown, observe
from grader.authoring.draft.parts import find_parts
from grader.authoring.draft.solution import Solution
from grader.authoring.draft.task import read_task
from grader.authoring.draft.trial import builder_for, faults
from grader.authoring.working import SIGNIFICANT_FIGURES, prompt_for, working_to_ask
from grader.errors import GraderError
from grader.files import shown, write_whole
from grader.runs.runner import Runner
from grader.syntax import assigned, names_in, parse

#: A bank's time limit is this many times what the solution took here, if that is more than the default.
_SLOWER_MACHINE, _DEFAULT_TIME_LIMIT = 4, 60
#: With time for fewer runs than this, the search for working would learn nothing.
_LEAST_RUNS = 4


def write_draft(solution_path: Path, out: Path, runner: Runner, time_limit: int) -> tuple[Draft, float]:
    """Write a bank with a question for each answer that the solution shows.

    :param time_limit: The seconds that the solution may take.
    :return: The draft, and the seconds that the solution took.
    """
    out = Path(os.path.abspath(out))
    if os.path.lexists(out):
        raise GraderError("This exists already, so nothing was written. Give --out a new name.", shown(out))
    if out.suffix not in (".yaml", ".yml"):
        raise GraderError("A bank is one YAML file. Give --out a name that ends in .yaml.", shown(out))
    solution = Solution(Path(os.path.abspath(solution_path)))
    draft = Draft(solution, out, solution.path.stem, find_inputs(solution), time_limit)
    with _folder_for(out):
        observed = observe(solution, builder_for(draft, runner))
        _add_questions(draft, observed.shown)
        if draft.entries:
            _leave_out(draft, faults(draft, runner))
        if not any(entry.is_graded for entry in draft.entries):
            advice = "Print each answer, or end a cell with it, under a heading or a comment such as 'Question 1'."
            lines = [f"No answer was found, so no bank was written. {advice}", *draft.notes]
            raise GraderError("\n".join(lines), shown(solution.path))
        needed = math.ceil(_SLOWER_MACHINE * observed.seconds)
        draft.time_limit = needed if needed > _DEFAULT_TIME_LIMIT else None
        with open(out, "x", encoding="utf-8") as file:
            file.write(draft.text())
    return draft, observed.seconds


@contextmanager
def _folder_for(out: Path) -> Iterator[None]:
    """Make the bank's folder, and remove it again if it stays empty."""
    made = [folder for folder in out.parents if not folder.exists()]
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            for folder in made:
                folder.rmdir()


def _add_questions(draft: Draft, all_shown: list[Shown]) -> None:
    parts = find_parts(draft.solution, all_shown)
    tasks = list(map(read_task, parts))
    choices = [choose(task, part.shown) for part, task in zip(parts, tasks, strict=True)]
    secrets = [Secret(answer.value, answer.rivals) for chosen in choices for answer in chosen.answers]
    answered = set()
    for part, task, chosen in zip(parts, tasks, choices, strict=True):
        for entry in entries_for(part, task, chosen, secrets):
            _append(draft, entry)
            if entry.warning:
                draft.notes.append(entry.warning)
            if entry.is_graded:
                answered.add(part.label)
    labels = dict.fromkeys(part.label for part in parts if part.label)
    unanswered = [label for label in labels if not any(f"{each}.".startswith(f"{label}.") for each in answered)]
    if unanswered:
        draft.notes.append(f"No answer was found for question {', '.join(unanswered)}. Add any that you need by hand.")
    first_cell = draft.solution.notebook.cells[0] if draft.solution.notebook.cells else None
    heading = first_cell and not first_cell.is_code and re.match(r"\s*#{1,3} +([^<\n]+)", first_cell.source)
    if heading and not any(part.start.cell == 1 and part.label and part.start.line <= 2 for part in parts):
        draft.title = safe_prompt([[heading[1].strip("*# ")]], [], secrets) or draft.title


def _append(draft: Draft, entry: Entry) -> None:
    """Under an id that is still free."""
    taken = {"student", *(each.id.casefold() for each in draft.entries)}
    stem, count = entry.id, 1
    while entry.id.casefold() in taken:
        count += 1
        entry.fields["id"] = f"{stem}_{count}"
    draft.entries.append(entry)


def _leave_out(draft: Draft, reasons: dict[str, str]) -> None:
    for entry in draft.entries:
        if entry.id in reasons and entry.is_graded:
            draft.notes.append(f"Left out {entry.id}, of {draft.solution.in_words(entry.place)}: {reasons[entry.id]}.")
    draft.entries = [entry for entry in draft.entries if entry.id not in reasons]


def with_working(draft: Draft, runner: Runner, solution_seconds: float, seconds: float) -> Draft:
    """Add to a written draft the values that tell most mistakes apart, as far as `seconds` of search can tell.

    If this raises, the file is as it was.
    """
    if _LEAST_RUNS * solution_seconds > seconds:
        raise GraderError("The solution takes too long.")
    builder = builder_for(draft, runner)
    (key,) = builder.build([{}], "answers")
    if isinstance(key, GraderError):
        raise key
    working = working_to_ask(builder, key, seconds)
    longer = replace(draft, entries=[*draft.entries])
    for expression in working.expressions:
        _append(longer, _working_entry(draft, expression, working.values[expression]))
    if working.expressions:
        refused = faults(longer, runner)
        longer.entries = [entry for entry in longer.entries if entry in draft.entries or entry.id not in refused]
        write_whole(draft.path, longer.text().encode())
    return longer


def _working_entry(draft: Draft, expression: str, value: float) -> Entry:
    names = names_in(parse(expression))
    line = next(node.lineno for node in draft.solution.tree.body if names.intersection(assigned(node)))
    name = re.sub(r"\W+", "_", expression).strip("_")
    fields = {"id": name or "working", "type": "number", "prompt": prompt_for(expression), "value": expression}
    guesses = {"prompt": "word it as your task does", "points": "optional working that tells mistakes apart"}
    return Entry({**fields, "sig": SIGNIFICANT_FIGURES, "points": 0}, draft.solution.place(line), value, guesses)

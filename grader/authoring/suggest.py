"""Mistakes that nobody has listed: mutants of the reference that change an answer."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import yaml

from grader.authoring.mutations import Mutant, mutants
from grader.bank import Bank
from grader.course.assignment import Assignment
from grader.diagnosis.evidence import precision
from grader.diagnosis.unexplained import unexplained
from grader.errors import FieldError, GraderError
from grader.key.build import passes
from grader.marking.marker import Marker
from grader.questions.base import Clue, Outcome, as_text
from grader.records import Result, Value
from grader.runs.edits import locate
from grader.runs.runner import OUT_OF_TIME

#: Nothing says yet whether a mutant is stable, so a number may miss by this share of the mutant's effect.
DRIFT = 0.15
#: A mutant explains a sheet when it accounts for this share of it.
LEAST_FIT = 0.6


class Suggestion(NamedTuple):
    mutant: Mutant
    #: The answers that it changes, as a student would type them.
    answers: dict[str, str]
    explains: int
    #: Of those, how many it reproduces digit for digit.
    exactly: int
    fit: float


class Suggestions(NamedTuple):
    found: list[Suggestion]
    tried: int
    untried: int
    unexplained: int


def suggest(assignment: Assignment, results: Sequence[Result], seconds: float) -> Suggestions:
    bank, builder = assignment.bank, assignment.builder
    if builder is None:
        raise GraderError("There is no reference to mutate. Add 'reference:'.", bank.where())
    puzzles = [result for result in results if unexplained(result)]
    # Every variant would need the mutants run again, so take the one with the most to explain.
    key = Counter(each.key for each in puzzles).most_common(1)[0][0] if puzzles else assignment.key()
    marker = assignment.marker(key)
    puzzles = [each for each in puzzles if each.key is key]
    sheets = Counter(_clues(marker, each) for each in puzzles)

    candidates, change_sets = [], []
    for mutant in mutants(builder.reference.source):
        try:
            change_sets.append(locate(mutant.edits, builder.texts))
        except FieldError:
            continue
        candidates.append(mutant)
    trials = builder.try_changes(key.variant, change_sets, time_limit=seconds / 3, seconds=seconds)

    known = {_typed(bank, cause.values) for cause in key.causes}
    found = []
    for mutant, trial in zip(candidates, trials, strict=True):
        values = trial.values
        changed = [name for name in values if not passes(bank.by_id[name], values[name], marker.solutions[name])]
        if changed and _typed(bank, values) not in known and "NaN" not in json.dumps(values):
            known.add(_typed(bank, values))
            outcomes = {name: bank.by_id[name].outcomes(value) for name, value in values.items()}
            fits = [(*_fit(clues, outcomes), count) for clues, count in sheets.items()]
            good = [each for each in fits if each[0] >= LEAST_FIT]
            found.append(
                Suggestion(
                    mutant,
                    {name: as_text(bank.by_id[name].typed(values[name])) for name in changed},
                    sum(count for _, _, count in good),
                    sum(count for _, exact, count in good if exact),
                    sum(fit * count for fit, _, count in good),
                )
            )
    found.sort(key=lambda each: (-each.explains, -each.exactly, -each.fit))
    untried = sum(trial.run is OUT_OF_TIME for trial in trials)
    return Suggestions(found, len(trials) - untried, untried, len(puzzles))


def _typed(bank: Bank, values: dict[str, Value]) -> tuple[object, ...]:
    return tuple(bank.by_id[name].typed(value) for name, value in values.items())


#: For each part of each answer: the question, the place in it, what was typed, and what is right.
_Clues = tuple[tuple[str, int, Clue, Outcome], ...]


def _clues(marker: Marker, result: Result) -> _Clues:
    clues = []
    for name, mark in result.marks.items():
        question = marker.bank.by_id[name]
        if question.value and mark.reading is not None:
            parts = zip(
                question.clues(mark.reading, marker.solutions[name]),
                question.outcomes(marker.key.answers[name]),
                strict=True,
            )
            clues += [(name, place, clue, right) for place, (clue, right) in enumerate(parts) if clue]
    return tuple(clues)


def _fit(clues: _Clues, outcomes: dict[str, Sequence[Outcome]]) -> tuple[float, bool]:
    """The share of a sheet that a mutant accounts for, and whether it gives every digit."""
    matched, total, exact = 0, 0.0, True
    for name, place, clue, right in clues:
        made = outcomes[name][place] if outcomes[name] else Outcome()
        if clue.number is None or made.number is None:
            same = near = clue.label is not None and clue.label == made.label
        else:
            miss = abs(clue.number - made.number) - precision(clue) / 2
            same, near = miss <= 0, miss <= DRIFT * abs(made.number - (right.number or 0))
        exact &= same
        matched += clue.wrong and near
        # A mistake may cover only part of the homework, so a right answer counts little against it.
        total += 1 if clue.wrong else 0 if near else 0.25
    # Coming near one number explains nothing.
    return matched / (total or 1) if exact or matched > 1 else 0.0, exact


def as_yaml(bank: Bank, suggestions: Sequence[Suggestion], with_counts: bool) -> Iterator[str]:
    """Entries to paste into the mistakes file."""
    taken = set(bank.mistakes)
    for (title, edits), answers, explains, exactly, _ in suggestions:
        stem = re.sub(r"\W+", "_", title.lower()).strip("_")[:40]
        name = next(each for n in range(1, len(taken) + 3) if (each := f"{stem}_{n}" if n > 1 else stem) not in taken)
        taken.add(name)
        fields = [
            {"replace": e.replace, "with": e.with_} | ({"occurrence": e.occurrence} if e.occurrence else {})
            for e in edits
        ]
        entry = {"id": name, "title": title, **(fields[0] if len(fields) == 1 else {"edits": fields})}
        gives = ", ".join(f"{question} {' '.join(value.split())}" for question, value in list(answers.items())[:6])
        yield f"# Gives {gives}, …" if len(answers) > 6 else f"# Gives {gives}"
        if with_counts:
            students = "1 student" if explains == 1 else f"{explains} students"
            yield f"# Explains {students}, {exactly} to the digit." if explains else f"# Explains {students}"
        yield yaml.safe_dump([entry], sort_keys=False, allow_unicode=True, width=1000)

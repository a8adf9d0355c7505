"""What the search found, as mistakes for the instructor to keep and reword."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import yaml

from grader.bank import Bank
from grader.bank.model import Edit
from grader.course.assignment import Assignment
from grader.diagnosis.catalogue import fingerprint, wrong_under
from grader.diagnosis.search import Search, wrong_sheets
from grader.diagnosis.verdict import Verdict
from grader.errors import GraderError
from grader.key.build import KeyBuilder
from grader.marking.marker import FAULTY
from grader.questions.base import as_text
from grader.records import Cause, Deviation, Key, Result
from grader.runs.edits import Splice, as_edits


class Suggestion(NamedTuple):
    deviation: Deviation
    edits: list[Edit]
    #: The answers that it makes wrong, as a student would type them.
    answers: dict[str, str]
    #: The students whose first diagnosis names it.
    explains: int
    #: Of those, how many it reproduces digit for digit wherever it applies.
    exactly: int


class Suggestions(NamedTuple):
    found: list[Suggestion]
    #: How many built-in edits make an answer wrong in a way that the bank does not list.
    known: int
    untried: int
    #: The students who have wrong answers and no cause at all.
    unexplained: int


def suggest(assignment: Assignment, results: Sequence[Result], most: int, seconds: float | None) -> Suggestions:
    """With no results, the built-in mistakes that are most probable beforehand."""
    bank, builder = assignment.bank, assignment.builder
    if builder is None:
        raise GraderError("There is no reference to edit. Add 'reference:'.", bank.where())
    if not bank.search_runs:
        raise GraderError("The built-in mistakes are turned off. Remove 'library: false'.", bank.where("library"))
    wrong = [each for each in results if any(mark.status in FAULTY for mark in each.marks.values())]
    # An edit is the same in every variant, so take the one with the most to explain.
    key = Counter(each.key for each in wrong).most_common(1)[0][0] if wrong else assignment.key()
    marker, search = assignment.marker(key), Search(builder, seconds)
    sheets = wrong_sheets(marker, [each.sheet for each in wrong if each.key is key])
    diagnoser = search.for_class(marker, sheets)
    catalogue, labels = diagnoser.catalogue, list(diagnoser.catalogue.singles)

    explains: Counter[str] = Counter()
    exactly: Counter[str] = Counter()
    unexplained = 0
    for marks, names in sheets.items():
        case, students = diagnoser.case(marks), len(names)
        named = Verdict(case).named()
        unexplained += students if case.deviating and not named else 0
        for first, _ in named[:1]:
            for member in first.members:
                explains[labels[member]] += students
                exactly[labels[member]] += students if first.is_exact(member) else 0

    new = {
        label: wrong_under(catalogue.singles[label], bank, marker.key)
        for label in labels
        if catalogue.deviations[label].is_built_in
    }
    ranked = sorted(
        (label for label, names in new.items() if (explains[label] if results else names)),
        key=lambda label: (
            catalogue.deviations[label].unstable,
            -exactly[label],
            -explains[label],
            catalogue.surprise[label],
        ),
    )
    found: list[Suggestion] = []
    for label in ranked:
        cause, deviation, splices = catalogue.singles[label], catalogue.deviations[label], search.splices([label])
        if len(found) < most and _is_repeatable(builder, marker.key, splices, cause):
            answers = {name: as_text(bank.by_id[name].typed(cause.values[name])) for name in new[label]}
            found.append(
                Suggestion(deviation, as_edits(splices, builder.texts), answers, explains[label], exactly[label])
            )
    return Suggestions(found, sum(map(bool, new.values())), search.untried, unexplained)


def _is_repeatable(builder: KeyBuilder, key: Key, splices: Sequence[Splice], cause: Cause) -> bool:
    """Whether a plain run gives what the search's did. An edit may leave something unseeded, or an answer undefined."""
    run = builder.runner.run([builder.job(key.variant), builder.job(key.variant, splices)])[1]
    return not run.error and (bool(cause.samples) or fingerprint(builder.values(run)) == fingerprint(cause.values))


def as_yaml(bank: Bank, suggestions: Sequence[Suggestion], with_counts: bool) -> Iterator[str]:
    """Entries to paste into the mistakes file."""
    taken = set(bank.mistakes)
    for deviation, edits, answers, explains, exactly in suggestions:
        stem = deviation.id.replace(".", "_")
        name = next(each for n in range(1, len(taken) + 3) if (each := f"{stem}_{n}" if n > 1 else stem) not in taken)
        taken.add(name)
        fields = [
            {"replace": e.replace, "with": e.with_} | ({"occurrence": e.occurrence} if e.occurrence else {})
            for e in edits
        ]
        entry: dict[str, object] = {"id": name, "title": deviation.title}
        entry |= fields[0] if len(fields) == 1 else {"edits": fields}
        entry["say"] = deviation.say
        if deviation.unstable:
            entry["unstable"] = True
        gives = ", ".join(f"{question} {' '.join(value.split())}" for question, value in list(answers.items())[:6])
        yield f"# {deviation.id}: {' '.join(deviation.detail.split())}" if deviation.detail else f"# {deviation.id}"
        if answers:
            yield f"# Gives {gives}, …" if len(answers) > 6 else f"# Gives {gives}"
        if with_counts:
            yield f"# Explains {'1 student' if explains == 1 else f'{explains} students'}, {exactly} to the digit."
        if deviation.defensible:
            yield "# A defensible other way. To accept its answers, add `harmless: true`."
        yield yaml.safe_dump([entry], sort_keys=False, allow_unicode=True, width=1000)

"""Who gained or lost between two gradings, and why."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from grader.bank import Bank
from grader.bank.variants import variant_name
from grader.questions.base import as_text
from grader.records import Result, Value, rounded
from grader.reports.tables import result_lines


class ScoreChange(NamedTuple):
    student: str
    before: float
    after: float
    why: str
    #: As a share of the maximum, which moves when a question is dropped.
    gain: float


def records(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """The lines of an earlier results.jsonl. One that was damaged since is skipped."""
    for line in lines:
        with suppress(ValueError):
            record = json.loads(line)
            if isinstance(record, dict) and {"student", "score", "answers"} <= record.keys():
                yield record


def keys_used(results: Iterable[Result]) -> list[list[Value]]:
    """Each variant that marked someone, paired with its right answers."""
    return [[key.variant, key.answers] for key in dict.fromkeys(result.key for result in results)]


def compare(
    bank: Bank, old: Iterable[dict[str, Any]], results: Iterable[Result], old_keys: list[list[Value]]
) -> list[ScoreChange]:
    """`old` are lines of results.jsonl, and `old_keys` is what `keys_used` gave for them."""
    by_student = {record["student"]: record for record in old}
    old_answers = {variant_name(variant): answers for variant, answers in old_keys}
    changes = []
    for result in results:
        record = by_student.get(result.student)
        if record and record["score"] != rounded(result.score):
            why = "; ".join(_reasons(bank, record, result, old_answers.get(variant_name(result.key.variant), {})))
            before, after = record["score"], rounded(result.score)
            gain = after / (rounded(result.max_score) or 1) - before / (record.get("max_score") or 1)
            changes.append(ScoreChange(result.student, before, after, why, gain))
    return changes


def between(bank: Bank, before: Sequence[Result], after: Sequence[Result]) -> list[ScoreChange]:
    return compare(bank, records(result_lines(before)), after, keys_used(before))


def _reasons(bank: Bank, record: dict[str, Any], result: Result, old_key: Mapping[str, Value]) -> Iterator[str]:
    for name, mark in result.marks.items():
        old = record["answers"].get(name, {"points": 0, "text": ""})
        if old["points"] == rounded(mark.points):
            continue
        before, after = _spelled(bank, name, old_key), _spelled(bank, name, result.key.answers)
        if json.dumps(old["text"]) != json.dumps(mark.text):
            cause = "another answer counts"
        elif mark.comment != old.get("comment", ""):
            cause = f"staff: {mark.comment or 'a decision was withdrawn'}"
        elif before != after:
            cause = f"the key moved from {before} to {after}"
        else:
            cause = "what it accepts changed" if old.get("status") != mark.status else "its points changed"
        yield f"{name} {old['points']} → {rounded(mark.points)} ({cause})"
    yield from (
        f"{name} was removed" for name, old in record["answers"].items() if old["points"] and name not in result.marks
    )
    notes, old_notes = result.remarks, record.get("notes", [])
    yield from (note for note in notes if note not in old_notes)
    yield from (f"no longer: {note}" for note in old_notes if note not in notes)


def _spelled(bank: Bank, question: str, answers: Mapping[str, Value]) -> str:
    return as_text(bank.by_id[question].typed(answers[question])) if question in answers else ""

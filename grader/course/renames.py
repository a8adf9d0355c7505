"""Noticing that a bank's file was renamed. By default its name is its id, on which variants and stored work depend."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.bank import Bank
from grader.errors import GraderError
from grader.files import STATE_FOLDER, shown, state_folder, write_whole


class _InUse(NamedTuple):
    """A bank as it was when students last met it."""

    id: str
    file: str
    #: A digest of each question's id and prompt, by which the bank is recognised under another name.
    questions: list[str]


def note_in_use(bank: Bank) -> None:
    content = json.dumps(_describe(bank)._asdict()).encode()
    # A course that cannot be written to can still be graded.
    with suppress(OSError):
        path = state_folder(bank.course_folder) / "banks" / f"{_digest(bank.id)}.json"
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(exist_ok=True)
            write_whole(path, content)


def refuse_if_renamed(bank: Bank) -> None:
    """Stop if a new name would deal new variants, or leave stored work or decisions behind."""
    earlier = list(_noted(bank))
    if not earlier or any((each.id, each.file) == (bank.id, bank.path.name) for each in earlier):
        return
    questions = set(_describe(bank).questions)
    for old in earlier:
        old_path = bank.path.with_name(old.file)
        is_gone = old_path == bank.path or not old_path.exists()
        if not is_gone or 2 * len(questions.intersection(old.questions)) < len(old.questions):
            continue
        if old.id != bank.id and ("id",) not in bank.places:
            raise GraderError(
                f"This bank was in use with the id '{old.id}', and its file's name now makes that '{bank.id}'. "
                f"To keep each student's variant, stored work and your decisions, add the line 'id: {old.id}'. "
                f"If it is a new bank, add 'id: {bank.id}'.",
                shown(bank.path),
            )
        if old.id == bank.id:
            _refuse_decisions_left_behind(bank, old_path)


def _refuse_decisions_left_behind(bank: Bank, old_path: Path) -> None:
    for ending in (".yaml", ".yml"):
        decisions = old_path.with_name(f"{old_path.stem}.decisions{ending}")
        if decisions.exists() and decisions not in bank.decisions_paths:
            message = f"Its bank is now {bank.path.name}. Rename this file to {bank.decisions_paths[0].name}."
            raise GraderError(message, shown(decisions))


def _noted(bank: Bank) -> Iterator[_InUse]:
    for path in sorted((bank.course_folder / STATE_FOLDER).glob("banks/*.json")):
        with suppress(OSError, ValueError, TypeError):
            yield _InUse(**json.loads(path.read_bytes()))


def _describe(bank: Bank) -> _InUse:
    return _InUse(bank.id, bank.path.name, [_digest(f"{each.id} {each.prompt}") for each in bank.questions])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]

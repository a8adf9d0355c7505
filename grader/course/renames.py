"""Noticing that a bank's file was renamed. By default its name is its id, on which variants and stored work depend."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.bank import Bank, load_bank
from grader.bank.decisions import decisions_file
from grader.errors import GraderError
from grader.files import STATE_FOLDER, shown, state_folder, write_whole


class _InUse(NamedTuple):
    """A bank as it was when students last met it."""

    id: str
    file: str
    #: A digest of each question's id and prompt, by which the bank is recognised under another name.
    questions: list[str]


def note_in_use(bank: Bank) -> None:
    noted = _describe(bank)
    content = json.dumps(noted._asdict()).encode()
    # A course that cannot be written to can still be graded.
    with suppress(OSError):
        path = state_folder(bank.course_folder) / "banks" / f"{_digest(repr([noted.id, noted.questions]))}.json"
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(exist_ok=True)
            write_whole(path, content)


def refuse_if_renamed(bank: Bank) -> None:
    """Stop if a new name would deal new variants, or leave stored work or decisions behind."""
    now = _describe(bank)
    earlier = [each for each in _noted(bank) if _is_same_bank(each, now)]
    if any((each.id, each.file) == (bank.id, bank.path.name) for each in earlier):
        return
    for old in earlier:
        old_path = bank.path.with_name(old.file)
        if old_path != bank.path and _still_holds(old_path, old):
            continue  # This one is a copy.
        if old.id == bank.id:
            _refuse_decisions_left_behind(bank, old_path)
        elif ("id",) not in bank.places:
            raise GraderError(
                f"This bank was in use with the id '{old.id}', and its file's name now makes that '{bank.id}'. "
                f"To keep each student's variant, stored work and your decisions, add the line 'id: {old.id}'. "
                f"If it is a new bank, add 'id: {bank.id}'.",
                shown(bank.path),
            )


def _is_same_bank(old: _InUse, now: _InUse) -> bool:
    """Whether it has at least half of the questions that the other had."""
    return 2 * len(set(now.questions).intersection(old.questions)) >= len(old.questions)


def _still_holds(path: Path, old: _InUse) -> bool:
    """When homework is renumbered, another bank takes over the old name."""
    try:
        return _is_same_bank(old, _describe(load_bank(path)))
    except GraderError:
        return path.exists()


def _refuse_decisions_left_behind(bank: Bank, old_path: Path) -> None:
    for ending in (".yaml", ".yml"):
        decisions = old_path.with_name(f"{old_path.stem}.decisions{ending}")
        if decisions.exists() and decisions != decisions_file(bank):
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

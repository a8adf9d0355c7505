"""YAML to a typed, validated Bank."""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from grader.bank.model import Bank, Mistake
from grader.files import cache_folder, digest, write_to_cache

__all__ = ["Bank", "Mistake", "code_version", "load_bank"]


def load_bank(path: str | Path) -> Bank:
    """Validating and rendering take longer than grading a sheet, so the outcome is cached."""
    path = Path(os.path.abspath(path))
    bank = _cached(path)
    if bank and all(digest(file) == known for file, known in bank.inputs.items()):
        return bank

    from grader.bank.build import BankBuilder

    built = BankBuilder(path).build()
    write_to_cache(_cache_file(path), pickle.dumps(built))
    return built


def _cached(path: Path) -> Bank | None:
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        bank: Bank = pickle.loads(_cache_file(path).read_bytes())
        return bank
    return None


def _cache_file(path: Path) -> Path:
    return cache_folder("banks") / f"{hashlib.sha256(f'{path} {code_version()}'.encode()).hexdigest()}.pickle"


@cache
def code_version() -> str:
    """A pickled bank can be used only by the code that wrote it."""
    package = Path(__file__).parent.parent
    sources = sorted(file for folder in (".", "bank", "questions") for file in (package / folder).glob("*.py"))
    return repr([sys.version, *((str(file), file.stat().st_mtime_ns) for file in sources)])

"""YAML to a typed, validated Bank."""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from grader.bank.model import Bank, Mistake
from grader.files import cache_folder, digest, write_whole

__all__ = ["Bank", "Mistake", "load_bank"]


def load_bank(path: str | Path) -> Bank:
    """Validating and rendering take longer than grading a sheet, so the outcome is cached."""
    path = Path(os.path.abspath(path))
    name = hashlib.sha256(f"{path} {_code_version()}".encode()).hexdigest()
    cached = cache_folder("banks") / f"{name}.pickle"
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        bank = pickle.loads(cached.read_bytes())
        if isinstance(bank, Bank) and all(digest(file) == known for file, known in bank.inputs.items()):
            return bank

    from grader.bank.build import BankBuilder

    built = BankBuilder(path).build()
    write_whole(cached, pickle.dumps(built))
    return built


@cache
def _code_version() -> str:
    package = Path(__file__).parent.parent
    sources = sorted(file for folder in (".", "bank", "questions") for file in (package / folder).glob("*.py"))
    return repr([sys.version, *((str(file), file.stat().st_mtime_ns) for file in sources)])

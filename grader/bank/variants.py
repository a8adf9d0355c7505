"""Which variant a student gets."""

import hashlib
import json
from collections.abc import Mapping

from grader.bank.model import PLACEHOLDER, Bank
from grader.errors import GraderError
from grader.records import Variant

_PRIME = 2**61 - 1


def variant_name(variant: Variant) -> str:
    """One spelling for each variant, whatever the order of its names."""
    return json.dumps(variant, sort_keys=True)


def in_words(variant: Variant) -> str:
    return ", ".join(f"{name} = {value}" for name, value in variant.items())


def fill(text: str, variant: Variant) -> str:
    """Put the variant's values in place of {{ name }}."""
    if not variant:
        return text
    return PLACEHOLDER.sub(lambda match: str(variant.get(match[1], match[0])), text)


class Lottery:
    """Rendezvous hashing: adding or removing a variant moves only those who gain or lose that one.

    Stored work depends on this arithmetic, so it must never change.
    """

    def __init__(self, bank: Bank) -> None:
        self._bank_id = bank.id
        self._variants = {_number(variant_name(variant)): variant for variant in bank.variants}

    def __call__(self, student: str) -> Variant:
        if len(self._variants) == 1:
            return next(iter(self._variants.values()))
        # One product per pair scores as evenly as one hash per pair, and is far cheaper.
        ticket = _number(f"{self._bank_id}\0{student}")
        return self._variants[max(self._variants, key=lambda number: number * ticket % _PRIME)]


def _number(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8]) % _PRIME


def refuse_moves(bank: Bank, known: Mapping[str, Variant], where: str) -> None:
    """Stop if `vary:` now gives another variant to someone who has already worked on theirs."""
    lottery = Lottery(bank)
    moved = [student for student, variant in known.items() if lottery(student) != variant]
    if moved:
        before, after = (in_words(each) or "no variant" for each in (known[moved[0]], lottery(moved[0])))
        raise GraderError(
            f"This would move {len(moved)} student(s) whose work is already {where}: {moved[0]} from {before} "
            f"to {after}. Restore 'vary' and 'leave_out', or start afresh under a new 'id'.",
            bank.where("vary"),
        )

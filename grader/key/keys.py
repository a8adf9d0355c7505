"""A bank's keys: one for each variant, each built when it is first needed and only as far as it is needed."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from grader.bank import Bank
from grader.bank.variants import variant_name
from grader.errors import GraderError
from grader.files import digest
from grader.key.build import Depth, KeyBuilder, written_key
from grader.key.data import DataFiles
from grader.records import Key, Variant
from grader.runs.runner import Runner

_DEPTHS: tuple[Depth, ...] = ("answers", "figures", "mistakes")


class Keys:
    def __init__(self, bank: Bank, data: Mapping[str, str | Path], runner: Runner, ready: Sequence[Key] = ()) -> None:
        """`data` swaps the bank's data files by name. `ready` keys were built elsewhere, and need no reference."""
        self._bank, self._runner = bank, runner
        self.data = DataFiles(bank, data)
        self._built: dict[str, Key] = {variant_name(key.variant): key for key in ready}
        self._depths: dict[str, Depth] = dict.fromkeys(self._built, "mistakes")
        named = [bank.reference, *data.values(), *(each.path for each in bank.data.values())]
        self._digests = {str(path): digest(path) for path in named if path}

    @cached_property
    def builder(self) -> KeyBuilder | None:
        reference = self._bank.reference
        return KeyBuilder(self._bank, reference, self.data, self._runner) if reference else None

    def get(self, variants: Sequence[Variant], depth: Depth) -> list[Key]:
        """Each variant's key, built at least to this depth."""
        by_name = {variant_name(variant): variant for variant in variants}
        enough = _DEPTHS[_DEPTHS.index(depth) :]
        lacking = {name: variant for name, variant in by_name.items() if self._depths.get(name) not in enough}
        if lacking:
            self._build(lacking, depth)
        return [self._built[variant_name(variant)] for variant in variants]

    def are_stale(self) -> bool:
        """Whether a file that the keys come from has changed since they were opened."""
        return any(digest(path) != known for path, known in self._digests.items())

    def _build(self, variants: Mapping[str, Variant], depth: Depth) -> None:
        if self.builder is None:
            for name, variant in variants.items():
                self._built[name], self._depths[name] = written_key(self._bank, variant), "mistakes"
            return
        if self.builder.stale:
            raise self.builder.stale[0]
        for name, key in zip(variants, self.builder.build(list(variants.values()), depth), strict=True):
            if isinstance(key, GraderError):
                raise key
            self._built[name], self._depths[name] = key, depth
            self._digests = self._digests | key.inputs

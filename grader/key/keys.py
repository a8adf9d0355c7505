"""A bank's keys: one for each variant, each built when it is first needed and only as far as it is needed."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from grader.bank import Bank
from grader.bank.variants import variant_name
from grader.errors import GraderError
from grader.key.build import Depth, KeyBuilder, written_key
from grader.key.data import DataFiles
from grader.key.handouts import Handouts
from grader.key.history import KeyHistory
from grader.key.sources import Sources, ViewWatch
from grader.records import Key, Variant
from grader.runs.digests import stamp, text_digest
from grader.runs.runner import Runner

_DEPTHS: tuple[Depth, ...] = ("answers", "figures", "mistakes")


def is_deep_enough(built: Depth | None, wanted: Depth) -> bool:
    return built in _DEPTHS[_DEPTHS.index(wanted) :]


class Keys:
    def __init__(self, bank: Bank, data: Mapping[str, str | Path], runner: Runner, ready: Sequence[Key] = ()) -> None:
        """`data` swaps the bank's data files by name. `ready` keys were built elsewhere, and need no reference."""
        self._bank, self._runner = bank, runner
        self.data = DataFiles(bank, data)
        self.history = KeyHistory(bank, data)
        self.came_ready = bool(ready)
        self._built: dict[str, Key] = {variant_name(key.variant): key for key in ready}
        self._depths: dict[str, Depth] = dict.fromkeys(self._built, "mistakes")
        self._handouts = Handouts(bank, self.data, lambda: self.builder)
        named = [bank.reference, *self.data.local_paths().values()]
        self._stamps = {str(path): stamp(path) for path in named if path}
        self._builder: KeyBuilder | None = None
        self._watch: ViewWatch | None = None
        self._opening = threading.Lock()

    @property
    def builder(self) -> KeyBuilder | None:
        """What runs the reference, which is read only now. None for a bank that has none."""
        with self._opening:
            if self._builder is None and self._bank.reference:
                sources = Sources(self._bank, self._bank.reference, self.data)
                self._watch = ViewWatch(sources)
                self._builder = KeyBuilder(sources, self._runner)
        return self._builder

    def get(self, variants: Sequence[Variant], depth: Depth) -> list[Key]:
        """Each variant's key, built at least to this depth."""
        by_name = {variant_name(variant): variant for variant in variants}
        lacking = {
            name: variant for name, variant in by_name.items() if not is_deep_enough(self._depths.get(name), depth)
        }
        if lacking:
            self._build(lacking, depth)
        return [self._built[variant_name(variant)] for variant in variants]

    def handouts(self, variant: Variant) -> dict[str, Path]:
        """What a student with this variant is given, by file name. It runs the reference only if that may write one."""
        return self.all_handouts([variant])[0]

    def all_handouts(self, variants: Sequence[Variant]) -> list[dict[str, Path]]:
        """The same for several variants, whose runs are then made side by side."""
        return self._handouts.of(variants)

    def writes_handouts(self) -> bool:
        """Whether the reference may write any of them."""
        return self._handouts.need_a_run()

    def source_digest(self) -> str:
        """A digest of the instructor's own inputs to the right answers. It needs no run and no download.

        It covers the reference's code, the files that it can see, the `value:` and `accept:` expressions, the harmless
        edits and the answers that the bank writes out. It does not depend on libraries, the date, where the course
        lies, wording, tolerances, limits, a notebook's outputs or the other mistakes.
        """
        return self._source_digest

    @cached_property
    def _source_digest(self) -> str:
        sources = self.builder.sources.digest() if not self.came_ready and self.builder else None
        return text_digest([sources, written_key(self._bank, {}).accepted])

    def are_stale(self) -> bool:
        """Whether a file that the keys come from has changed since they were opened."""
        if any(stamp(path) != known for path, known in self._stamps.items()):
            return True
        if self._builder and self._builder.outside_watch.has_changed():
            return True
        return self._watch is not None and self._watch.has_changed()

    def _build(self, variants: Mapping[str, Variant], depth: Depth) -> None:
        if self.builder is None:
            for name, variant in variants.items():
                self._built[name], self._depths[name] = written_key(self._bank, variant), "mistakes"
            return
        if self.builder.sources.misplaced:
            raise self.builder.sources.misplaced[0]
        for name, key in zip(variants, self.builder.build(list(variants.values()), depth), strict=True):
            if isinstance(key, GraderError):
                raise key
            self._built[name], self._depths[name] = key, depth

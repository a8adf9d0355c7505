"""The keys in force. Once a key has marked a student, no new library and no other day can move it."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from grader.bank import Bank
from grader.bank.variants import variant_name
from grader.errors import FieldError, GraderError
from grader.key.build import Depth, written_key
from grader.key.history import Kept, Shelf
from grader.key.keys import Keys, is_deep_enough
from grader.records import Cause, Key, Value, Variant
from grader.runs.digests import text_digest

#: So many of a shelf's variants are run again to see whether changed files still give their answers.
_SAMPLES = 5


class KeptKeys:
    """The keys of one shelf. What the shelf lacks comes from the reference as it runs today."""

    def __init__(self, bank: Bank, today: Keys, shelf: Shelf) -> None:
        self.shelf, self._bank, self._today, self._history = shelf, bank, today, today.history
        #: Why a key could not be written, if one could not.
        self.fault = ""
        self._ready: dict[str, Kept] = {}
        self._unsaved: set[str] = set()
        self._is_in_force = False
        # A server marks on one thread, and hands files out on others.
        self._lock = threading.RLock()

    @cached_property
    def is_outdated(self) -> bool:
        """Whether the instructor's files have changed since this shelf's keys were made."""
        return not self.shelf.is_current(self._today.source_digest())

    def get(self, variants: Sequence[Variant], depth: Depth) -> list[Key]:
        """Each variant's key, built at least to this depth."""
        with self._lock:
            to_build: dict[str, Variant] = {}
            on_shelf: dict[str, Kept] = {}
            for variant in variants:
                name = variant_name(variant)
                if name in self._ready and is_deep_enough(self._ready[name].depth, depth):
                    continue
                kept = self._history.load(self.shelf, variant)
                if kept and (served := self._without_runs(kept, depth)):
                    self._ready[name] = served
                    continue
                to_build[name] = variant
                if kept:
                    on_shelf[name] = kept
            if to_build:
                self._build(to_build, on_shelf, depth)
            return [self._ready[variant_name(variant)].key for variant in variants]

    def keep(self, keys: Iterable[Key]) -> None:
        """Students have met these keys."""
        if self.is_outdated or (self._is_in_force and not self._unsaved):
            return
        with self._lock:
            names = self._unsaved.intersection(variant_name(key.variant) for key in keys)
            if self._is_in_force and not names:
                return
            new = [self._ready[name] for name in names]
            try:
                self._keep_handouts([kept.key.variant for kept in new])
                for kept in new:
                    self._history.save(self.shelf, kept)
                self._history.put_in_force(self.shelf._replace(outside=self.shelf.outside | _own_files(new)))
            except OSError as error:
                self.fault = f"The key cannot be kept in .grader/ ({error.strerror}), so a library could move grades."
                return
            self._unsaved -= names
            self._is_in_force = True

    def handouts(self, variants: Sequence[Variant]) -> list[dict[str, Path]]:
        """For a reference that writes them. A file must match its key, so handing it out puts that key in force."""
        listed = self._today.data.handouts()
        if new := [each for each in variants if self._history.load_handouts(self.shelf, each) is None]:
            self.keep(self.get(new, "answers"))
        kept = [self._history.load_handouts(self.shelf, each) for each in variants]
        return [
            self._today.handouts(variant) if written is None else listed | written
            for variant, written in zip(variants, kept, strict=True)
        ]

    def _keep_handouts(self, variants: list[Variant]) -> None:
        new = [each for each in variants if self._history.load_handouts(self.shelf, each) is None]
        # A fault in the handouts is reported where they are asked for, and stops no grading.
        with suppress(GraderError):
            if new and self._today.writes_handouts():
                listed = self._today.data.handouts()
                for variant, files in zip(new, self._today.all_handouts(new), strict=True):
                    written = {name: path for name, path in files.items() if path != listed[name]}
                    self._history.save_handouts(self.shelf, variant, written)

    def _without_runs(self, kept: Kept, depth: Depth) -> Kept | None:
        """The kept key, if no run of today's files can or need add to it."""
        if not self.is_outdated:
            return kept if self._is_whole(kept, depth) and not kept.key.failed_mistakes else None
        if is_deep_enough(kept.depth, depth):
            return kept._replace(key=self._fitted(kept.key))
        if self._files_still_agree:
            return None
        lacks_other_ways = depth == "mistakes" and any(each.harmless for each in self._bank.mistakes.values())
        return kept._replace(key=replace(self._fitted(kept.key), unconfirmed=lacks_other_ways), depth=depth)

    @cached_property
    def _files_still_agree(self) -> bool:
        """Whether today's files give the answers on this shelf, so that they can stand in for what it lacks."""
        on_shelf = (self._history.load(self.shelf, variant) for variant in self._bank.variants)
        samples = [kept.key for kept in islice(filter(None, on_shelf), _SAMPLES)]
        try:
            today = self._today.get([key.variant for key in samples], "answers")
        except GraderError:
            return False
        return [key.answers for key in today] == [key.answers for key in samples]

    @cached_property
    def _mistakes(self) -> str:
        return text_digest(
            [[each.id, each.common, each.unstable, repr(each.edits)] for each in self._bank.mistakes.values()]
        )

    def _is_whole(self, kept: Kept, depth: Depth) -> bool:
        """Whether it serves as it is."""
        same_mistakes = kept.depth != "mistakes" or kept.mistakes == self._mistakes
        return is_deep_enough(kept.depth, depth) and same_mistakes and self._usable(kept.key) == kept.key.accepted

    def _usable(self, key: Key) -> dict[str, list[Value]]:
        """The key's values that still answer a question of the bank."""
        usable = {}
        for name, values in key.accepted.items():
            try:
                self._bank.by_id[name].solve(values)
                usable[name] = values
            except (KeyError, FieldError):
                continue
        return usable

    def _build(self, variants: dict[str, Variant], on_shelf: dict[str, Kept], depth: Depth) -> None:
        # A key is never made shallower, since it would lose the values of the harmless edits.
        if any(kept.depth == "mistakes" for kept in on_shelf.values()):
            depth = "mistakes"
        try:
            keys = self._today.get(list(variants.values()), depth)
        except GraderError:
            # These were only being built to try a failed mistake again.
            if not all(name in on_shelf and self._is_whole(on_shelf[name], depth) for name in variants):
                raise
            self._ready |= on_shelf
            return
        for name, key in zip(variants, keys, strict=True):
            if name in on_shelf:
                key = self._with_kept_answers(key, on_shelf[name])
            if self.is_outdated and not self._files_still_agree:
                key = replace(key, unconfirmed=True)
            self._ready[name] = Kept(key, depth, self._mistakes)
            self._unsaved.add(name)

    def _with_kept_answers(self, today: Key, kept: Kept) -> Key:
        """Today's figures and causes, around the answers that were kept."""
        accepted = today.accepted | self._usable(kept.key)
        if kept.depth != "mistakes":
            for name, (_, *other_ways) in today.accepted.items():
                accepted[name] = accepted[name] + [each for each in other_ways if each not in accepted[name]]

        def rebased(values: dict[str, Value]) -> dict[str, Value]:
            """An answer that a mistake leaves alone is the kept one."""
            return {name: accepted[name][0] if each == today.answers[name] else each for name, each in values.items()}

        causes = (
            Cause(each.mistakes, rebased(each.values), tuple(map(rebased, each.samples))) for each in today.causes
        )
        return replace(today, accepted=accepted, causes=tuple(causes))

    def _fitted(self, old: Key) -> Key:
        """A key from earlier files, for the bank as it is now. Only a question that it cannot answer takes today's."""
        accepted = self._usable(old)
        written = written_key(self._bank, old.variant).accepted
        needed = [each.id for each in self._bank.questions if each.value or each.id in written]
        if not all(name in accepted for name in needed):
            accepted = self._today.get([old.variant], "mistakes")[0].accepted | accepted
        computed = {each.id for each in self._bank.questions if each.value}
        causes = tuple(
            each
            for each in old.causes
            if computed == each.values.keys() and all(name in self._bank.mistakes for name in each.mistakes)
        )
        return replace(old, accepted={name: accepted[name] for name in needed}, causes=causes)


def _own_files(keys: Iterable[Kept]) -> dict[str, str]:
    """The files outside the view that these keys came from, but for libraries that were installed on a path."""
    used = {path: known for kept in keys for path, known in kept.key.outside_inputs.items()}
    return {path: known for path, known in used.items() if not any(p.endswith("-packages") for p in Path(path).parts)}


def update(bank: Bank, today: Keys) -> None:
    """Put in force what the instructor's files give today."""
    history = today.history
    if shelves := history.shelves():
        in_use = [variant for variant in bank.variants if history.load(shelves[-1], variant)]
        fresh = KeptKeys(bank, today, history.new_shelf(today.source_digest()))
        fresh.keep(fresh.get(in_use, "mistakes" if len(bank.variants) == 1 else "answers"))
        if fresh.fault:
            raise GraderError(fresh.fault)

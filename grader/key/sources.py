"""All that a bank's runs are made from: the reference, the expressions, the edits and the files in view."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from grader.bank import Bank
from grader.errors import FieldError, GraderError
from grader.files import digest
from grader.key.data import DataFiles
from grader.questions import AnyQuestion
from grader.runs.boundary import is_inside
from grader.runs.digests import stamp, text_digest
from grader.runs.edits import Splice, apply, locate
from grader.runs.reference import load_reference
from grader.runs.view import View, real_path, take_view

#: So many files and folders can be looked at on every request to a server.
_FEW = 50
#: A search of all the files in view is repeated after this many times as long as it took, and at least a second.
_REST_FACTOR = 100


class Expression(NamedTuple):
    question: AnyQuestion
    #: `value` or `accept`.
    field: str


class Sources:
    def __init__(self, bank: Bank, path: Path, data: DataFiles) -> None:
        self.bank, self.data = bank, data
        self.reference = load_reference(bank, path)
        self.path = real_path(path)
        self.expressions = [
            Expression(question, field)
            for question in bank.questions
            for field in ("value", "accept")
            if getattr(question, field) is not None
        ]
        #: The script, then each expression.
        self.texts = (self.reference.source, *(getattr(each.question, each.field) for each in self.expressions))
        #: What each mistake or harmless edit changes, by its id.
        self.changes: dict[str, list[Splice]] = {}
        #: A fault for each one whose text is no longer in the reference.
        self.misplaced: list[GraderError] = []
        for mistake in bank.mistakes.values():
            try:
                self.changes[mistake.id] = locate(mistake.edits, self.texts)
            except FieldError as error:
                where = bank.where("mistakes", mistake.id, error.field)
                self.misplaced.append(GraderError(f"Mistake '{mistake.id}': {error}", where))

    def view(self, data_paths: Iterable[str], edit_ids: Iterable[str] | None = None) -> View:
        """What the runs can see now, under these edits or else under all of the bank's."""
        lines = dict.fromkeys("\n".join(self.texts).split("\n"))
        for name in self.changes if edit_ids is None else edit_ids:
            lines.update(dict.fromkeys("\n".join(apply(self.texts, self.changes[name])).split("\n")))
        lines.update(dict.fromkeys(repr(value) for variant in self.bank.variants for value in variant.values()))
        return take_view(self.bank, self.path, "\n".join(lines), data_paths)

    def units(self, view: View) -> dict[int, str]:
        """The questions' units, by index into `texts`. Unless the reference uses Pint, they are only wording."""
        if "pint" not in self.texts[0] and "pint" not in view.local_code:
            return {}
        return {index: getattr(each.question, "unit", "") or "" for index, each in enumerate(self.expressions, 1)}

    def digest(self) -> str:
        """See `Keys.source_digest`."""
        harmless = [name for name in self.changes if self.bank.mistakes[name].harmless]
        local_data = self.data.local_paths()
        view = self.view(local_data.values(), harmless)
        course, folder = os.path.realpath(self.bank.course_folder), os.path.dirname(self.path)

        def label(path: str) -> str:
            """A name for a file that stays the same when the course moves."""
            if is_inside(path, course) or is_inside(path, folder):
                return Path(os.path.relpath(path, folder)).as_posix()
            return os.path.basename(path)

        files = sorted((label(path), content.sha256) for path, content in view.files.items())
        files += sorted((label(link), label(target)) for link, target in view.links.items() if is_inside(link, course))
        data = {
            name: [label(local_data[name]) if name in local_data else source.sha256, source.replaces]
            for name, source in self.bank.data.items()
        }
        units = self.units(view)
        expressions = sorted(
            (each.question.id, each.field, self.texts[index].strip(), units.get(index, ""))
            for index, each in enumerate(self.expressions, 1)
        )
        edits = sorted(
            [(edit.replace, edit.with_, edit.occurrence or 0) for edit in self.bank.mistakes[name].edits]
            for name in harmless
        )
        return text_digest([self.reference.source, files, data, expressions, edits])


class OutsideWatch:
    """Tells whether what runs have used from beyond their view has changed. Many files are checked only at times."""

    def __init__(self) -> None:
        self._digests: dict[str, str] = {}
        self._next_check = 0.0
        self._has_changed = False

    def add(self, digests: dict[str, str]) -> None:
        """The first digest of a path stays, since keys may have been built from it."""
        if not digests.keys() <= self._digests.keys():
            self._digests = digests | self._digests

    def has_changed(self) -> bool:
        started = time.monotonic()
        if not self._has_changed and (len(self._digests) <= _FEW or started > self._next_check):
            self._has_changed = any(digest(path) != known for path, known in self._digests.items())
            self._next_check = _after_a_rest(started)
        return self._has_changed


class ViewWatch:
    """Tells whether the files in view have changed, cheaply enough to be asked on every request.

    A few are looked at each time: all of a small view, and of a large one those that are named. The rest are searched
    again as often as takes a hundredth of the time.
    """

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._digest = self._search()
        self._has_changed = False

    def has_changed(self) -> bool:
        is_due = time.monotonic() > self._next_search
        if not self._has_changed and (is_due or any(stamp(path) != was for path, was in self._stamps.items())):
            self._has_changed = self._search() != self._digest
        return self._has_changed

    def _search(self) -> str:
        started = time.monotonic()
        view = self._sources.view(self._sources.data.local_paths().values())
        files = view.files if len(view.files) <= _FEW else [path for path in view.named if path in view.files][:_FEW]
        # A folder's stamp changes when a file in it appears, goes or is saved by renaming.
        self._stamps = {path: stamp(path) for path in view.folders[:_FEW]} | {
            path: view.files[path].stamp for path in files
        }
        self._next_search = _after_a_rest(started)
        return view.digest


def _after_a_rest(started: float) -> float:
    return time.monotonic() + min(60, max(1, (time.monotonic() - started) * _REST_FACTOR))

"""When the search for built-in mistakes is made, and what becomes of grading when it cannot be."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property

from grader.diagnosis.diagnoser import Diagnoser
from grader.diagnosis.marker import DiagnosingMarker
from grader.diagnosis.search import Search, wrong_sheets
from grader.errors import GraderError
from grader.key.build import KeyBuilder
from grader.records import Sheet
from grader.runs.runner import NotCached


class Searcher:
    """No fault of the search stops a mark: diagnosis then goes by the bank's own mistakes."""

    def __init__(self, builder: Callable[[], KeyBuilder] | None) -> None:
        """`builder` is called when a search is first needed. It is None if there is to be none."""
        self._builder, self.is_wanted = builder, builder is not None
        #: Why the search could not be made, by the marker that it was for.
        self.faults: dict[DiagnosingMarker, str] = {}

    @cached_property
    def _search(self) -> Search | None:
        return Search(self._builder()) if self._builder else None

    def with_singles(self, marker: DiagnosingMarker) -> Diagnoser:
        """A diagnoser that knows each single edit, and nothing of any class."""
        return self._guarded(marker, lambda search: search.with_singles(marker)) or marker.diagnoser

    def for_class(self, marker: DiagnosingMarker, sheets: Sequence[Sheet], has_built_in_credit: bool) -> None:
        """From now on, have the marker diagnose by a search over these sheets."""
        if not self.is_wanted or not (students := wrong_sheets(marker, sheets)):
            return
        from grader.diagnosis import memo  # Gradescope, where there is no search, lacks its libraries.

        try:
            diagnoser = self._guarded(marker, lambda search: memo.for_class(search, marker, students))
        except NotCached:
            return
        if diagnoser:
            marker.use(diagnoser, searched={sheet.source for sheet in sheets})
        elif not has_built_in_credit:
            # No score depends on what was not found.
            marker.use(marker.diagnoser, searched=None)

    def _guarded(self, marker: DiagnosingMarker, work: Callable[[Search], Diagnoser]) -> Diagnoser | None:
        try:
            return work(self._search) if marker not in self.faults and self._search else None
        except NotCached:
            raise
        except Exception as error:
            if not isinstance(error, GraderError):
                logging.getLogger("grader").exception("The search for causes failed.")
            self.faults[marker] = f"The built-in mistakes were not tried, which changes no mark. {error}"
            return None

"""Who gained and lost when the key last changed, or who would if staff confirmed a change."""

from datetime import datetime
from typing import NamedTuple

from grader.course.grading import Grading
from grader.course.markers import Markers
from grader.course.notes import some
from grader.errors import GraderError
from grader.key.history import Shelf
from grader.key.keys import Keys
from grader.records import Batch, Graded
from grader.reports.changes import ScoreChange, between


class KeyChange(NamedTuple):
    scores: list[ScoreChange]
    #: After release: the digest of the files whose key waits for staff. The scores have then not changed yet.
    waiting: str = ""
    #: Why the changed files give no key at all.
    fault: str = ""

    @property
    def summary(self) -> str:
        gains = sum(each.gain > 0 for each in self.scores)
        losses = len(self.scores) - gains
        return f"{gains:,} would gain and {losses:,} lose" if self.waiting else f"{gains:,} gained and {losses:,} lost"


def key_change(grading: Grading, today: Keys, batch: Batch, graded: Graded, now: datetime) -> KeyChange | None:
    """`graded` is what `grading` gave for the batch. None if the key has never changed."""
    bank, history = grading.bank, today.history

    def under(shelf: Shelf) -> Graded:
        markers = Markers(bank, today, grading.decisions, lambda: shelf, grading.markers.searcher, keeps=False)
        other = Grading(bank, markers, grading.decisions, grading.roster)
        return other.everyone(batch, now, figures=False, search=grading.scores_need_search)

    if not graded.results:
        return None
    if grading.markers.keys.is_outdated:
        source = today.source_digest()
        try:
            proposed = under(history.shelf_for(source))
        except GraderError as error:
            return KeyChange([], history.state_of_files(source), str(error))
        # Files that changed without changing any answer leave nothing to confirm.
        if _answers(proposed) != _answers(graded) or any(result.key.unconfirmed for result in graded.results):
            return KeyChange(between(bank, graded.results, proposed.results), history.state_of_files(source))
    shelves = history.shelves()
    return KeyChange(between(bank, under(shelves[-2]).results, graded.results)) if len(shelves) > 1 else None


def grade_noting_key_change(
    grading: Grading, today: Keys, batch: Batch, now: datetime, figures: bool, search: bool
) -> Graded:
    """Grade everyone, with a note if the key changes with this very call, or if a change waits for staff."""
    history = today.history
    before = history.shelves()
    graded = grading.everyone(batch, now, figures, search)
    has_changed = len(history.shelves()) > len(before)
    if today.came_ready or not before or not graded.results or not (has_changed or grading.markers.keys.is_outdated):
        return graded
    change = key_change(grading, today, batch, graded, now)
    if change is None:
        return graded
    who = f": {some(each.student for each in change.scores)}" if change.scores else ""
    if change.fault:
        graded.notes.append(f"The released key stays in force. Your files have changed, and give none: {change.fault}")
    elif change.waiting:
        graded.notes.append(
            f"The released key stays in force, though your files now give another. With that, {change.summary}{who}. "
            "To confirm it, run `grader key --update` on this bank."
        )
    elif has_changed and change.scores:
        graded.notes.append(f"The key has changed with your files, so {change.summary}{who}.")
    return graded


def _answers(graded: Graded) -> list[object]:
    return [result.key.accepted for result in graded.results]

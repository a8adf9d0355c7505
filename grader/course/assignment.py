"""One bank with its key and the staff's decisions: what a program opens in order to grade."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grader.bank import Bank, load_bank
from grader.bank.decisions import Decisions, load_decisions
from grader.bank.times import spelled_time
from grader.bank.variants import Lottery
from grader.course.enrolment import enrol
from grader.course.grading import Grading
from grader.course.key_changes import grade_noting_key_change
from grader.course.markers import Markers
from grader.course.renames import note_in_use, refuse_if_renamed
from grader.course.roster import Roster
from grader.course.searching import Searcher
from grader.diagnosis.catalogue import Catalogue
from grader.diagnosis.marker import DiagnosingMarker
from grader.errors import GraderError
from grader.key.build import Depth, KeyBuilder
from grader.key.history import Shelf
from grader.key.kept import update
from grader.key.keys import Keys
from grader.marking.policy import without_dropped
from grader.records import Answer, Batch, Graded, Key, Level, Person, Result, Sheet, Variant
from grader.reports.disclosure import level_at
from grader.runs.runner import Runner
from grader.submissions import SubmissionReader, read_roster

if TYPE_CHECKING:
    from grader.reports.results import Written

#: Each variant on a practice page costs a whole key, and its own figures.
PRACTICE_VARIANTS = 10


class Assignment:
    """A bank with its key and the staff's decisions, as they stood when it was opened."""

    def __init__(
        self,
        bank: str | Path | Bank,
        *,
        data: Mapping[str, str | Path] | None = None,
        decisions: str | Path | Decisions | None = None,
        runner: Runner | None = None,
        keys: Iterable[Key] = (),
        search_runner: Runner | None = None,
    ) -> None:
        """
        :param bank: The bank, or the path of its file.
        :param data: Files to use in place of those under the bank's `data:`, by name.
        :param decisions: The staff's decisions, if not those in the file beside the bank.
        :param runner: Says where the reference runs, and on how many cores.
        :param keys: Keys that were built elsewhere. With them, the reference is not needed.
        :param search_runner: For the search for built-in mistakes, if not `runner`.
        """
        bank = bank if isinstance(bank, Bank) else load_bank(bank)
        refuse_if_renamed(bank)
        if not isinstance(decisions, Decisions):
            decisions = load_decisions(bank, Path(decisions) if decisions else None)
        self.decisions = decisions
        self.bank = without_dropped(bank, decisions)
        self.runner = runner or Runner()
        self.key_set = Keys(self.bank, data or {}, self.runner, list(keys))
        self.data = self.key_set.data
        #: A student's variant, from their id.
        self.variant = Lottery(bank)
        self._markers = cache(self._make_markers)
        self.search_runner = search_runner or self.runner
        has_search = self.bank.search_runs and not self.key_set.came_ready
        self._searcher = Searcher(self._builder_for_search if has_search else None)

    def _builder_for_search(self) -> KeyBuilder:
        assert self.builder, "Only a bank with a reference has a search."
        return KeyBuilder(self.builder.sources, self.search_runner)

    def markers(self, decisions: Decisions) -> Markers:
        """Those of the key in force. After release, a changed key takes over only once staff have confirmed it."""
        released = decisions.released is not None and decisions.released <= datetime.now(UTC)
        return self._markers(released and not self.bank.practice, decisions.confirmed_key)

    def _make_markers(self, released: bool, confirmed_key: str | None) -> Markers:
        def in_force() -> Shelf:
            history, source = self.key_set.history, self.key_set.source_digest()
            if self.key_set.came_ready:
                return history.new_shelf(source)
            shelves = history.shelves()
            if released and shelves and history.state_of_files(source) != confirmed_key:
                return shelves[-1]
            return history.shelf_for(source)

        return Markers(
            self.bank, self.key_set, self.decisions, in_force, self._searcher, keeps=not self.key_set.came_ready
        )

    @property
    def builder(self) -> KeyBuilder | None:
        return self.key_set.builder

    def variants(self, student: str | None) -> list[Variant]:
        """The student's own variant, by any of their ids on the roster. Without a student, all of them."""
        if student is None or len(self.bank.variants) == 1:
            return self.bank.variants
        roster = self.roster()
        return [self.variant(roster.student(student) if roster else student)]

    def keys(self, variants: Sequence[Variant], depth: Depth = "mistakes") -> list[Key]:
        """Each variant's key in force, built at least to this depth."""
        return self.markers(self.decisions).keys.get(variants, depth)

    def handouts(self, variants: Sequence[Variant]) -> list[dict[str, Path]]:
        """What students are given, by file name, for each variant."""
        return self.markers(self.decisions).handouts(variants)

    def update_key(self) -> None:
        """Put in force the key that the files give today, in place of the one that has marked students so far."""
        update(self.bank, self.key_set)
        self._markers.cache_clear()

    def key(self, student: str | None = None, depth: Depth = "mistakes") -> Key:
        """The student's key. Without one, that of the first variant."""
        return self.keys(self.variants(student)[:1], depth)[0]

    def marker(self, key: Key) -> DiagnosingMarker:
        return self.markers(self.decisions).for_key(key)

    def catalogue(self, key: Key) -> Catalogue:
        """The bank's own mistakes and each single built-in one, with what they give. The first call runs them."""
        return self._searcher.with_singles(self.marker(key)).catalogue

    def mark(self, answers: Mapping[str, Answer], student: str | None = "") -> Result:
        """One set of answers by question id, marked and diagnosed, with no course policy applied.

        :param student: Whose variant they answer. None is the first.
        """
        marker, sheet = self.marker(self.key(student)), Sheet(student or "", answers)
        is_wrong = marker.needs_diagnosis(marker.marks(sheet))
        return marker.result(sheet, self._searcher.with_singles(marker) if is_wrong else marker.diagnoser)

    def read(
        self,
        *paths: str | Path,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        day_first: bool | None = None,
        roster: Iterable[Person] | None = None,
    ) -> Batch:
        """The sheets and notebooks in these files, folders and zips.

        :param encoding: That of text files, if not UTF-8, UTF-16 or Windows-1252.
        :param columns: The header of the column that holds a question, `student` or `submitted`.
        :param day_first: How to read 3/2/2027, if the file cannot tell.
        :param roster: The class, if not the one that course.yaml names. It tells whose a notebook is.
        """
        people = cache(lambda: self.roster(roster) or Roster([]))
        reader = SubmissionReader(
            self.bank,
            encoding=encoding,
            columns=columns,
            day_first=day_first,
            on_roster=lambda text: people().listed(text),
        )
        return reader.read(paths)

    def roster(self, listed: Iterable[Person] | None = None) -> Roster | None:
        """The class: those `listed`, or else the course's roster, under the ids that they are enrolled with."""
        if listed is None:
            listed = self._listed
        enrolled = [Person(**asdict(each)) for each in self.decisions.enrolled]
        if listed is not None:
            return Roster(enrol(enrolled, list(listed)).everyone)
        return Roster(enrolled) if enrolled else None

    @cached_property
    def _listed(self) -> list[Person] | None:
        return read_roster(self.bank.course.roster) if self.bank.course.roster else None

    def grading(self, roster: Roster | None) -> Grading:
        return Grading(self.bank, self.markers(self.decisions), self.decisions, roster)

    def grade(
        self,
        batch: Batch,
        *,
        roster: Iterable[Person] | None = None,
        now: datetime | None = None,
        figures: bool = True,
        search: bool = True,
    ) -> Graded:
        """A result for each student, under the course's policy.

        :param batch: The sheets, from `read`.
        :param roster: The class, if not the one that course.yaml names.
        :param now: The time by which to judge whether the bank has closed.
        :param figures: Whether to draw the reference's figures, which only reports show.
        :param search: Whether to search for built-in mistakes. The first time, that takes hundreds of runs.
        """
        grading = self.grading(self.roster(roster))
        graded = grade_noting_key_change(grading, self.key_set, batch, now or datetime.now(UTC), figures, search)
        self.guard_id()
        return graded

    def guard_id(self) -> None:
        """Call it when students meet the bank, so that a later change of its id cannot pass unnoticed."""
        if len(self.bank.variants) > 1 or self.decisions != Decisions():
            note_in_use(self.bank)

    def write(
        self,
        graded: Graded,
        out: str | Path,
        *,
        reports: bool = True,
        gradebooks: Iterable[str] = (),
        earlier: "Written | None" = None,
    ) -> "Written":
        """Write grades.csv, results.jsonl and the class page into the folder `out`.

        :param reports: Whether to write a page for each student too.
        :param gradebooks: The import files to write: `canvas`, `moodle` or both.
        :param earlier: What was written there a moment ago, whose changes of score are still to be listed.
        """
        from grader.reports.results import write_results

        return write_results(self.bank, graded, out, reports, gradebooks, earlier.changes if earlier else [])

    def require_open(self) -> None:
        """A page that has left our hands cannot wait for `opens:`, so none is made before then."""
        if self.bank.opens and not self.bank.is_open(datetime.now(UTC)):
            raise GraderError(
                f"This bank opens on {spelled_time(self.bank.opens, self.bank.zone)}, and nothing of it may show "
                "before. Try again then, or set 'opens: null'.",
                self.bank.where("opens"),
            )

    def render(
        self, out: str | Path, *, student: str | None = None, server: str = "", variants: int = PRACTICE_VARIANTS
    ) -> list[str]:
        """Write a quiz for a course site into the folder `out`, and return notes for its author.

        :param student: Render this student's variant alone.
        :param server: The address of the `grader serve` to which it submits.
        :param variants: The most variants that a practice quiz carries.
        """
        from grader.quiz.page import write_quiz
        from grader.quiz.practice_key import PracticeKey

        self.require_open()
        self.guard_id()
        chosen = self.variants(student)
        key, notes = None, []
        if self.bank.practice:
            if len(chosen) > variants:
                notes.append(f"The quiz carries the first {variants} of the bank's {len(chosen):,} variants.")
            chosen = chosen[:variants]
            keys = self.keys(chosen)
            key = PracticeKey({self.marker(each): self.catalogue(each) for each in keys})
            notes += dict.fromkeys(note for each in keys for note in each.failed_mistakes)
        handouts = self.handouts(chosen)
        write_quiz(self.bank, chosen, out, key=key, handouts=handouts, student=student or "", server=server)
        return notes

    def report(self, result: Result, level: Level | None = None, *, text: bool = False) -> str:
        """A student's feedback, as a page or as `text`. The level defaults to what the deadlines allow now."""
        from grader.output.templating import template_faults
        from grader.reports.reporter import Reporter

        level = level or level_at(self.grading(None).deadlines, datetime.now(UTC), by_staff=True)
        reporter = Reporter(self.bank, level)
        with template_faults():
            return reporter.text(result) if text else reporter.page(result)

"""The one place that joins the stages, and decides which runs of the reference are needed."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from grader.bank import Bank, load_bank
from grader.bank.decisions import Decisions, load_decisions
from grader.bank.variants import Lottery
from grader.course.roster import Roster, identify
from grader.diagnosis.marker import DiagnosingMarker
from grader.key.build import Depth, KeyBuilder
from grader.key.keys import Keys
from grader.marking.marker import Marker
from grader.marking.policy import Policy, with_accepted, without_dropped
from grader.records import Answer, Batch, Graded, Key, Level, Person, Result, Sheet, Variant
from grader.runs.runner import Runner
from grader.submissions import SubmissionReader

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
    ) -> None:
        """`keys` were built elsewhere; with them, the reference is not needed."""
        bank = bank if isinstance(bank, Bank) else load_bank(bank)
        if not isinstance(decisions, Decisions):
            decisions = load_decisions(bank, Path(decisions) if decisions else None)
        self.decisions = decisions
        self.bank = without_dropped(bank, decisions)
        self.runner = runner or Runner()
        self.key_set = Keys(self.bank, data or {}, self.runner, list(keys))
        self.data = self.key_set.data
        #: A student's variant, from their id.
        self.variant = Lottery(bank)
        self._marker = cache(lambda key: DiagnosingMarker(self.bank, with_accepted(key, self.decisions)))

    @property
    def builder(self) -> KeyBuilder | None:
        return self.key_set.builder

    def variants(self, student: str | None) -> list[Variant]:
        """The student's own variant. Without a student, all of them."""
        return self.bank.variants if student is None else [self.variant(student)]

    def keys(self, variants: Sequence[Variant], depth: Depth = "mistakes") -> list[Key]:
        """Each variant's key, built at least to this depth."""
        return self.key_set.get(variants, depth)

    def key(self, student: str | None = None, depth: Depth = "mistakes") -> Key:
        """The student's key. Without one, that of the first variant."""
        return self.keys(self.variants(student)[:1], depth)[0]

    def marker(self, key: Key) -> Marker:
        return self._marker(key)

    def mark(self, answers: Mapping[str, Answer], student: str = "") -> Result:
        """One set of answers, marked and diagnosed, with no course policy applied."""
        return self.marker(self.key(student))(Sheet(student, answers))

    def read(
        self,
        *paths: str | Path,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        day_first: bool | None = None,
    ) -> Batch:
        """The sheets in these files, folders and zips."""
        return SubmissionReader(self.bank, encoding=encoding, columns=columns, day_first=day_first).read(paths)

    def grade(
        self,
        batch: Batch,
        *,
        roster: Iterable[Person] | None = None,
        now: datetime | None = None,
        figures: bool = True,
    ) -> Graded:
        """A result for each student, under the course's policy. Only reports need the `figures`."""
        people = None if roster is None else Roster(roster)
        resolve = people.student if people else str
        policy = Policy(self.bank, self.decisions, resolve)
        sheets, doubts = identify(batch.sheets, people, self.decisions.ids)
        failures = [
            each._replace(student=resolve(self.decisions.ids.get(each.student, each.student)))
            for each in batch.failures
        ]
        for failure in failures:
            doubts.setdefault(failure.student, f"handed in {failure.source}, which cannot be read")
        # Staff may have marked work that is on paper, or in a file that cannot be read.
        for student in policy.overrides.keys() - sheets.keys():
            if person := (people and people.people.get(student)) or (student in doubts and Person(student)):
                sheets[student] = [Sheet(student, {}, "marked by staff", *person[1:4])]
        markers = self._markers_for(sheets, figures)
        results = [policy.result(sheets[each], markers[each], doubts.get(each, "")) for each in sorted(sheets)]

        notes = [*batch.notes, *policy.notes(sheets)]
        notes += dict.fromkeys(
            note for marker in dict.fromkeys(markers.values()) for note in marker.key.failed_mistakes
        )
        missing = (
            [p for p in people.people.values() if p.student not in sheets and p.student not in doubts] if people else []
        )
        return Graded(results, failures, missing, notes, policy.level(now or datetime.now(UTC)))

    def grade_student(self, sheets: list[Sheet], policy: Policy) -> Result:
        """One known student's sheets, under a policy that was set up for the whole class."""
        student = sheets[0].student
        return policy.result(sheets, self._markers_for({student: sheets}, True)[student])

    def _markers_for(self, sheets: Mapping[str, list[Sheet]], figures: bool) -> dict[str, Marker]:
        if len(self.bank.variants) == 1:
            return dict.fromkeys(sheets, self.marker(self.key()))
        groups: dict[int, list[str]] = {}
        for student in sorted(sheets):
            groups.setdefault(id(self.variant(student)), []).append(student)
        variants = [self.variant(students[0]) for students in groups.values()]
        # Mistakes and harmless edits cost dozens of runs, and matter only where an answer is not right.
        doubtful = [
            key.variant
            for key, students in zip(self.keys(variants, "answers"), groups.values(), strict=True)
            if any(self.marker(key).finds_fault(sheet) for student in students for sheet in sheets[student])
        ]
        self.keys(doubtful, "mistakes")
        keys = self.keys(variants, "figures" if figures and self.bank.names_figures else "answers")
        return {s: self.marker(key) for key, students in zip(keys, groups.values(), strict=True) for s in students}

    def write(
        self, graded: Graded, out: str | Path, *, reports: bool = True, gradebooks: Iterable[str] = ()
    ) -> "Written":
        """grades.csv, results.jsonl, the class page, the reports, and gradebooks for `canvas` or `moodle`."""
        from grader.reports.results import write_results

        return write_results(self.bank, graded, out, reports, gradebooks)

    def render(
        self, out: str | Path, *, student: str | None = None, server: str = "", variants: int = PRACTICE_VARIANTS
    ) -> list[str]:
        """A quiz for a course site, and notes for its author. The key is built only for a practice bank."""
        from grader.quiz.page import write_quiz
        from grader.quiz.practice_key import PracticeKey

        chosen = self.variants(student)
        key, notes = None, []
        if self.bank.practice:
            if len(chosen) > variants:
                notes.append(f"The quiz carries the first {variants} of the bank's {len(chosen):,} variants.")
            chosen = chosen[:variants]
            keys = self.keys(chosen)
            key = PracticeKey(list(map(self.marker, keys)))
            notes += dict.fromkeys(note for each in keys for note in each.failed_mistakes)
        handouts = self.key_set.all_handouts(chosen)
        write_quiz(self.bank, chosen, out, key=key, handouts=handouts, student=student or "", server=server)
        return notes

    def report(self, result: Result, level: Level | None = None, *, text: bool = False) -> str:
        """A student's feedback, as a page or as text. The level defaults to what the deadlines allow now."""
        from grader.output.templating import template_faults
        from grader.reports.reporter import Reporter

        reporter = Reporter(self.bank, level or Policy(self.bank, self.decisions).level(datetime.now(UTC)))
        with template_faults():
            return reporter.text(result) if text else reporter.page(result)

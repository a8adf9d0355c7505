"""The search for built-in mistakes: each single edit, and then one round of pairs for the whole class.

Its budget is counted in runs, so the same bank and sheets give the same diagnoses on a slow machine as on a fast one.
"""

import heapq
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import combinations, islice
from typing import TYPE_CHECKING

from grader.diagnosis.catalogue import Catalogue, fingerprint, listed
from grader.diagnosis.diagnoser import Diagnoser, Work
from grader.diagnosis.explanation import Explanation
from grader.diagnosis.marker import DiagnosingMarker
from grader.diagnosis.plan import Mutant, Plan, plan_for, traced
from grader.diagnosis.verdict import Verdict
from grader.errors import GraderError
from grader.key.build import KeyBuilder, passes
from grader.records import Cause, Deviation, Key, Notebook, Sheet, Sightings, Value, Variant
from grader.runs.edits import Splice, overlap
from grader.runs.job import Failure
from grader.runs.runner import OUT_OF_TIME

if TYPE_CHECKING:
    from grader.diagnosis.spotting.lookout import Seen

#: The share of the bank's `search_runs` that single edits may take. Pairs may take the rest.
SINGLES_SHARE = 0.6
#: On top of that, edits that students' code calls for may take this share.
SIGHTED_SHARE = 0.5
#: With variants, they all share this many times `search_runs`, though each gets at least this share of it.
ALL_VARIANTS, LEAST_SHARE = 8, 0.1
#: No sheet is worth more pairs than this.
PAIRS_PER_SHEET = 30
#: A run that does not converge is slow, and counts as this many.
UNSTABLE_RUN = 8
#: Of a large class, the commonest so many wrong sheets choose the pairs.
MOST_SHEETS = 120
#: What so many notebooks show is remembered, for a server that searches again after each submission.
MOST_NOTEBOOKS = 500

Values = dict[str, Value]


class Search:
    def __init__(self, builder: KeyBuilder, seconds: float | None = None) -> None:
        """With `seconds`, runs that have not been made by then are left out."""
        self._deadline = None if seconds is None else time.monotonic() + seconds
        #: How many runs were left out for that reason.
        self.untried = 0
        #: How many the machine failed, so that another try might give their values.
        self.killed = 0
        self._builder, self._bank = builder, builder.bank
        share = min(1.0, max(LEAST_SHARE, ALL_VARIANTS / len(self._bank.variants)))
        self._budget = int(share * self._bank.search_runs)
        #: For each key, what the unedited reference gives today.
        self._right: dict[Key, Values] = {}
        #: A diagnoser for a marker that knows every single edit. It raises GraderError if the reference fails.
        self.with_singles = cache(lambda marker: Diagnoser(marker, self.singles(marker.key)))

    @cached_property
    def plan(self) -> Plan:
        return plan_for(self._builder)

    @cached_property
    def _mutants(self) -> dict[str, Mutant]:
        """The library's edits, and those that students' code has proposed since."""
        return dict(self.plan.mutants)

    @cached_property
    def _look_at(self) -> Callable[[Notebook], "Seen"]:
        from grader.diagnosis.spotting.lookout import Lookout

        return lru_cache(MOST_NOTEBOOKS)(Lookout(traced(self._builder), self.plan.mutants))

    def splices(self, labels: Iterable[str]) -> list[Splice]:
        """The edits of the bank's mistakes and of built-in ones."""
        listed, built_in = self._builder.sources.changes, self._mutants
        return [each for label in labels for each in (listed[label] if label in listed else built_in[label].splices)]

    def _run(self, variant: Variant, change_sets: Sequence[Sequence[Splice]]) -> list[Values]:
        """The values of each run, which are empty if it failed."""
        plan, seconds = self.plan, None if self._deadline is None else self._deadline - time.monotonic()
        trials = self._builder.try_changes(
            variant, change_sets, time_limit=plan.time_limit, seconds=seconds, modules=plan.modules
        )
        self.untried += sum(trial.run is OUT_OF_TIME for trial in trials)
        self.killed += sum(trial.run.failure == Failure.KILLED for trial in trials)
        return [trial.values for trial in trials]

    def _unedited(self, variant: Variant) -> Values:
        (run,) = self._builder.runner.run([self._builder.job(variant)])
        if run.error:
            raise self._builder.failure(run, variant)
        return self._builder.values(run)

    @cached_property
    def _worth_running(self) -> list[str]:
        """The labels of the single edits for each variant. With many variants, the first shows which do anything."""
        allowed = [label for label, each in self.plan.mutants.items() if each.deviation.id not in self._bank.left_out]
        labels = allowed[: int(SINGLES_SHARE * self._bank.search_runs)]
        if self._budget < self._bank.search_runs:
            right = self._unedited(self._bank.variants[0])
            runs = self._run(self._bank.variants[0], [self.splices([label]) for label in labels])
            labels = [
                label for label, run in zip(labels, runs, strict=True) if run and fingerprint(run) != fingerprint(right)
            ]
        return labels[: int(SINGLES_SHARE * self._budget)]

    def singles(self, key: Key, sightings: Mapping[str, Mapping[str, Sightings]] | None = None) -> Catalogue:
        """The bank's own causes, and each built-in edit that gives values of its own or that a notebook shows."""
        sighted = Counter(label for each in (sightings or {}).values() for label in each)
        further = [
            label
            for label in sorted(sighted, key=lambda each: (-sighted[each], each))
            if label not in self._worth_running
        ]
        known, labels = listed(self._bank, key), [*self._worth_running, *further[: int(SIGHTED_SHARE * self._budget)]]
        right = self._right[key] = self._unedited(key.variant)
        for name, value in right.items():
            question = self._bank.by_id[name]
            if not passes(question, value, question.solve(key.accepted[name])):
                raise GraderError("The reference no longer gives the answers of the key in force.")
        runs = self._run(key.variant, [self.splices([label]) for label in labels])

        deviations, causes = dict(known.deviations), list(known.singles.values())
        listed_by_values = {fingerprint(cause.values): cause for cause in reversed(causes)}
        taken: set[tuple[str, object]] = set()
        listed_as: dict[str, Cause] = {}
        #: For each built-in edit that an instructor's mistake has taken the place of, that one's id.
        stand_ins: dict[str, str] = {}
        for label, run in zip(labels, runs, strict=True):
            deviation, values = self._mutants[label].deviation, self._around_key(run, key)
            kind, looks = deviation.id.partition(".")[0], fingerprint(values)
            does_nothing = looks == fingerprint({name: key.answers[name] for name in right})
            twin = None if does_nothing else listed_by_values.get(looks)
            if twin:
                stand_ins[label] = twin.mistakes[0]
            if twin and deviation.unstable:
                listed_as.setdefault(deviation.id, twin)
            # A rule of selection stays in any case, since on top of another edit it may do something of its own.
            is_new = kind == "selection" or not (does_nothing or ((kind, looks) in taken and label not in sighted))
            if not run or not is_new or (twin and (twin.samples or not deviation.unstable)):
                continue
            taken.add((kind, looks))
            if deviation.id in listed_as:
                # Values that wander cannot tell one form of a mistake from another, so the instructor's covers all.
                theirs = deviations[listed_as[deviation.id].mistakes[0]]
                deviation = theirs._replace(weight=deviation.weight, unstable=True)
            deviations[label] = deviation
            causes.append(Cause((label,), values))
        causes = self._with_ranges(causes, deviations, key)
        kept = {label: label for label in deviations} | stand_ins
        return Catalogue(
            deviations,
            (*causes, *known.causes[len(known.singles) :]),
            self.plan.order,
            sightings={
                digest: {kept[label]: sighting for label, sighting in each.items() if label in kept}
                for digest, each in (sightings or {}).items()
            },
        )

    def _around_key(self, values: Values, key: Key) -> Values:
        """A kept key may differ from today's run in its last digits. What an edit leaves alone is the key's."""
        right = self._right[key]
        return {name: key.answers[name] if value == right[name] else value for name, value in values.items()}

    def _with_ranges(self, causes: list[Cause], deviations: dict[str, Deviation], key: Key) -> list[Cause]:
        """Run the unstable edits again with jitter. One whose values stay the same is stable after all."""
        jitters = self.plan.jitters
        labels = [label for label in deviations if deviations[label].unstable and label in self._mutants]
        runs = iter(
            self._run(key.variant, [[*self.splices([label]), *jitter] for label in labels for jitter in jitters])
        )
        samples = {label: [self._around_key(run, key) for run in islice(runs, len(jitters)) if run] for label in labels}
        ranged = []
        for cause in causes:
            (label,) = cause.mistakes
            if label in samples and all(fingerprint(each) == fingerprint(cause.values) for each in samples[label]):
                deviations[label] = deviations[label]._replace(unstable=False)
            elif label in samples:
                cause = cause._replace(samples=tuple(samples[label]))
            ranged.append(cause)
        return ranged

    def for_class(self, marker: DiagnosingMarker, students: Mapping[Work, Collection[str]]) -> Diagnoser:
        """A diagnoser that also knows what is common in a class, and the pairs that its sheets call for.

        `students` has those who gave each distinct sheet with a wrong answer.
        """
        sightings = self._sightings({work.notebook for work in students if work.notebook})
        singles = Diagnoser(marker, self.singles(marker.key, sightings)) if sightings else self.with_singles(marker)
        # By this order, it does not matter in which the sheets came.
        commonest = heapq.nsmallest(MOST_SHEETS, students, key=lambda each: (-len(students[each]), min(students[each])))
        labels = list(singles.catalogue.singles)
        classmates: Counter[str] = Counter()
        puzzles = []
        for work in commonest:
            count = len(students[work])
            verdict = Verdict(case := singles.case(work))
            classmates.update({labels[member]: count for member in verdict.probable_causes()})
            is_settled = verdict.likely and len(verdict.best.members) == 1 and not verdict.best.leaves_open
            if case.deviating and labels and not is_settled:
                puzzles.append((verdict.best, count))
        catalogue = replace(singles.catalogue, classmates=classmates)
        pairs = self._pairs(catalogue, marker.key, puzzles) if puzzles else []
        return Diagnoser(marker, replace(catalogue, causes=(*catalogue.causes, *pairs)))

    def _sightings(self, notebooks: Iterable[Notebook]) -> dict[str, dict[str, Sightings]]:
        """By each notebook's digest, and then by label."""
        found = {}
        for notebook in notebooks:
            seen = self._look_at(notebook)
            self._mutants.update(seen.proposed)
            found[notebook.digest] = {
                label: sighting
                for label, sighting in seen.sightings.items()
                if self._mutants[label].deviation.id not in self._bank.left_out
            }
        return found

    def _pairs(self, catalogue: Catalogue, key: Key, puzzles: list[tuple[Explanation, int]]) -> list[Cause]:
        """`puzzles` has the best that single causes can do for each unsettled sheet, and its number of students."""
        from grader.diagnosis.pairs import wishes  # It imports NumPy, which takes longer than grading a sheet.

        labels = list(catalogue.singles)
        surprises = [catalogue.surprise[label] for label in labels]
        hopes: Counter[tuple[str, str]] = Counter()
        for best, students in puzzles:
            causes = best.case.causes
            wished = wishes(best, causes.surprise[: len(labels)] if any(causes.sightings) else surprises)
            # Two deviations that both show in a student's code are worth a run, whatever they do alone.
            sighted = [index for index, each in enumerate(causes.sightings) if each]
            together = [(a, b) for a, b in combinations(sighted, 2) if causes.ids[a] != causes.ids[b]]
            wished |= {pair: wished.get(pair, 0) + 1 / len(together) for pair in together}
            hopes.update({(labels[one], labels[other]): hope * students for (one, other), hope in wished.items()})

        def price(pair: tuple[str, str]) -> int:
            return UNSTABLE_RUN if any(catalogue.deviations[label].unstable for label in pair) else 1

        budget = min(self._budget - len(self._worth_running), PAIRS_PER_SHEET * len(puzzles))
        were_run = {frozenset(cause.mistakes) for cause in catalogue.causes}
        chosen = []
        for pair in sorted(hopes, key=lambda pair: -hopes[pair] / price(pair)):
            if price(pair) <= budget and frozenset(pair) not in were_run and not overlap(self.splices(pair)):
                chosen.append(pair)
                budget -= price(pair)
        runs = self._run(key.variant, list(map(self.splices, chosen))) if chosen else []
        return [Cause(pair, self._around_key(run, key)) for pair, run in zip(chosen, runs, strict=True) if run]


def wrong_sheets(marker: DiagnosingMarker, sheets: Iterable[Sheet]) -> dict[Work, set[str]]:
    """Each distinct piece of work that has a wrong computed answer, with the students who handed it in."""
    students: dict[Work, set[str]] = {}
    for sheet in sheets:
        students.setdefault(Work(marker.marks(sheet), sheet.notebook), set()).add(sheet.student)
    return {work: students[work] for work in students if marker.needs_diagnosis(work.marks)}

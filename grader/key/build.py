"""From runs to keys."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Literal, NamedTuple

from grader.bank import Bank
from grader.bank.variants import in_words
from grader.errors import FieldError, GraderError, Unreadable
from grader.key.data import DataFiles
from grader.questions import AnyQuestion
from grader.records import Cause, Key, Value, Variant
from grader.runs.edits import Splice, locate, overlap
from grader.runs.job import Job, Run
from grader.runs.reference import load_reference
from grader.runs.runner import Runner

#: How much of a key to compute. Each includes those before it.
Depth = Literal["answers", "figures", "mistakes"]


class _Step(NamedTuple):
    """One run of a key: the mistakes made, and a harmless edit."""

    mistakes: tuple[str, ...] = ()
    harmless: str = ""
    draw: bool = False


def written_key(bank: Bank, variant: Variant) -> Key:
    """The part of the key that the bank writes out."""
    written = ((question.id, question.literal()) for question in bank.questions)
    return Key({name: [value] for name, value in written if value is not None}, variant)


class KeyBuilder:
    def __init__(self, bank: Bank, path: Path, data: DataFiles, runner: Runner) -> None:
        self.bank, self.runner = bank, runner
        self.reference = load_reference(bank, path)
        self._data = {name: (str(data.path(name)), source.replaces) for name, source in bank.data.items()}
        self._fields = [
            (q, name) for q in bank.questions for name in ("value", "accept") if getattr(q, name) is not None
        ]
        self.texts = (self.reference.source, *(getattr(question, name) for question, name in self._fields))
        self._changes: dict[str, list[Splice]] = {"": []}
        #: One for each mistake whose text is no longer in the reference.
        self.stale: list[GraderError] = []
        for mistake in bank.mistakes.values():
            try:
                self._changes[mistake.id] = locate(mistake.edits, self.texts)
            except FieldError as error:
                where = bank.where("mistakes", mistake.id, error.field)
                self.stale.append(GraderError(f"Mistake '{mistake.id}': {error}", where))

    def job(self, variant: Variant, changes: Sequence[Splice] = (), draw: bool = False) -> Job:
        path = str(self.reference.path)
        return Job(path, self.texts, tuple(changes), dict(variant), self._data, draw, self.bank.time_limit)

    def build(self, variants: Sequence[Variant], depth: Depth) -> list[Key | GraderError]:
        """A key for each variant, or the fault that prevents it."""
        steps = list(self._steps(depth))
        # Even bare answers are run twice for one variant, to catch a reference that is not repeatable.
        plans = [steps if index or depth != "answers" else [*steps, _Step(draw=True)] for index in range(len(variants))]
        jobs = [
            self.job(variant, self._changes_of(step), step.draw)
            for variant, plan in zip(variants, plans, strict=True)
            for step in plan
        ]
        runs = self.runner.run(jobs)
        if runs[0].error:
            # The others were not run. The fault may be this variant's own.
            own = self._failure(runs[0], variants[0])
            if len(variants) == 1 or self.runner.run([self.job(variants[1])])[0].error:
                raise own
            return [own, *self.build(variants[1:], depth)]
        remaining = iter(runs)
        keys: list[Key | GraderError] = []
        for variant, plan in zip(variants, plans, strict=True):
            try:
                keys.append(self._assemble(variant, {step: next(remaining) for step in plan}))
            except GraderError as fault:
                keys.append(fault)
        return keys

    def _changes_of(self, step: _Step) -> list[Splice]:
        return [change for name in (*step.mistakes, step.harmless) for change in self._changes[name]]

    def _steps(self, depth: Depth) -> Iterator[_Step]:
        yield _Step()
        if depth != "answers":
            yield _Step(draw=True)
        if depth != "mistakes":
            return
        usable = [mistake for mistake in self.bank.mistakes.values() if mistake.id in self._changes]
        harmless = [mistake.id for mistake in usable if mistake.harmless]
        steps = [_Step((m.id,), edit) for m in usable if m.unstable for edit in harmless]
        steps += [_Step(pair) for pair in combinations((m.id for m in usable if m.common), 2)]
        steps += [_Step((m.id,)) for m in usable if not m.harmless] + [_Step((), edit) for edit in harmless]
        # Unstable runs tend to be the slow ones. Starting with them keeps every core busy to the end.
        steps.sort(key=lambda step: not any(self.bank.mistakes[name].unstable for name in step.mistakes))
        yield from (step for step in steps if not overlap(self._changes_of(step)))

    def values(self, run: Run) -> dict[str, Value]:
        fields = zip(self._fields, run.values, strict=True)
        return {question.id: value for (question, name), value in fields if name == "value"}

    def _accepted(self, run: Run, variant: Variant) -> dict[str, list[Value]]:
        accepted = written_key(self.bank, variant).accepted
        for (question, name), value in zip(self._fields, run.values, strict=True):
            listed = value if name == "accept" and isinstance(value, list) else [value]
            accepted.setdefault(question.id, []).extend(listed)
        return {question.id: accepted[question.id] for question in self.bank.questions if question.id in accepted}

    def _assemble(self, variant: Variant, runs: dict[_Step, Run]) -> Key:
        right = runs[_Step()]
        second = runs.get(_Step(draw=True), right)
        for run in (right, second):
            if run.error:
                raise self._failure(run, variant)
        accepted, again = self._accepted(right, variant), self.values(second)
        for name, values in accepted.items():
            self._check(self.bank.by_id[name], values, again.get(name, values[0]), variant)

        failed_mistakes: list[str] = []
        made = {step: run for step, run in runs.items() if step.mistakes or step.harmless}
        for step, run in made.items():
            names = [*step.mistakes, *filter(None, [step.harmless])]
            error = run.error or ("" if step.mistakes else self._also_accept(accepted, run, variant))
            if error and len(names) == 1:
                where = self.bank.where("mistakes", names[0])
                failed_mistakes.append(f"{where}: '{names[0]}' is left out, because its run failed. {error}")
        order = list(self.bank.mistakes).index
        values_of = {step: self.values(run) for step, run in made.items() if step.mistakes and not run.error}
        samples: dict[tuple[str, ...], list[dict[str, Value]]] = {}
        for step, found in values_of.items():
            if step.harmless:
                samples.setdefault(step.mistakes, []).append(found)
        causes = [
            Cause(step.mistakes, found, tuple(samples.get(step.mistakes, ())))
            for step, found in values_of.items()
            if not step.harmless
        ]
        causes.sort(key=lambda cause: (len(cause.mistakes), *map(order, cause.mistakes)))
        return Key(
            accepted, variant, tuple(causes), second.figures, right.inputs, right.libraries, tuple(failed_mistakes)
        )

    def _also_accept(self, accepted: dict[str, list[Value]], run: Run, variant: Variant) -> str:
        """Add a harmless edit's values, or say why they cannot be answers."""
        others = self._accepted(run, variant)
        try:
            for name, values in others.items():
                self.bank.by_id[name].solve(values)
        except FieldError as error:
            return str(error)
        for name, values in others.items():
            accepted[name] += [value for value in values if value not in accepted[name]]
        return ""

    def _check(self, question: AnyQuestion, values: list[Value], again: Value, variant: Variant) -> None:
        try:
            solution = question.solve(values)
            if again != values[0] and not passes(question, again, solution):
                raise FieldError(
                    "value",
                    f"Two runs of the reference gave {values[0]!r:.60} and {again!r:.60}. "
                    "Seed whatever is random in it, or widen the tolerance.",
                )
        except FieldError as error:
            raise self.bank.fault(question, FieldError(error.field, _about(variant) + str(error))) from None

    def _failure(self, run: Run, variant: Variant) -> GraderError:
        error = _about(variant) + run.error
        if run.text:
            question, name = self._fields[run.text - 1]
            return self.bank.fault(question, FieldError(name, f"Its '{name}' cannot be evaluated. {error}"))
        if run.key:
            return GraderError(run.error, self.bank.where(*run.key))
        if self.reference.cells and run.error.startswith("NameError"):
            error += ". Cells run from the top; mend their order with 'edits:' in the bank."
        return GraderError(f"The reference failed, so nothing was marked. {error}", self.reference.where(run.line))


def passes(question: AnyQuestion, value: Value, solution: object) -> bool:
    """Whether a student who arrived at this value would get full marks."""
    try:
        return question.credit(question.read(question.typed(value)), solution) == 1
    except Unreadable:
        return False


def _about(variant: Variant) -> str:
    return f"With {in_words(variant)}: " if variant else ""

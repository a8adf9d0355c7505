"""From runs to keys."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from grader.bank import Bank
from grader.bank.variants import in_words
from grader.errors import FieldError, GraderError, Unreadable
from grader.files import digest
from grader.key.sources import OutsideWatch, Sources
from grader.questions import AnyQuestion
from grader.records import Cause, Key, Value, Variant
from grader.runs.edits import Splice, overlap
from grader.runs.job import DataFile, Job, Purpose, Run
from grader.runs.runner import Runner
from grader.runs.view import real_path

#: How much of a key to compute. Each includes those before it.
Depth = Literal["answers", "figures", "mistakes"]
_FILE_NOT_FOUND = re.compile(r"FileNotFoundError|No such file|No files found")


class _Step(NamedTuple):
    """One run of a key."""

    purpose: Purpose
    mistakes: tuple[str, ...] = ()
    #: The id of a harmless edit, if one is made.
    harmless: str | None = None

    @property
    def edit_ids(self) -> tuple[str, ...]:
        return (*self.mistakes, self.harmless) if self.harmless else self.mistakes


_RIGHT, _REPEAT = _Step(Purpose.ANSWERS), _Step(Purpose.REPEAT)


class Trial(NamedTuple):
    """What the reference gave with some changes made."""

    #: By question. Empty if the run failed.
    values: dict[str, Value]
    run: Run


def written_key(bank: Bank, variant: Variant) -> Key:
    """The part of the key that the bank writes out."""
    written = ((question.id, question.literal()) for question in bank.questions)
    return Key({name: [value] for name, value in written if value is not None}, variant)


class KeyBuilder:
    def __init__(self, sources: Sources, runner: Runner) -> None:
        self.sources, self.runner = sources, runner
        self.bank, self.reference, self.texts = sources.bank, sources.reference, sources.texts
        #: All that the runs so far have used from outside both the view and the libraries.
        self.outside_watch = OutsideWatch()
        self._template: Job | None = None

    def refresh_view(self) -> Job:
        """Look at the files again, and return the job that later ones are made from."""
        data = {
            name: DataFile(real_path(self.sources.data.path(name)), source.replaces)
            for name, source in self.bank.data.items()
        }
        view = self.sources.view(each.path for each in data.values())
        self._template = Job(
            path=self.sources.path,
            texts=self.texts,
            changes=(),
            variant={},
            data=data,
            view=view,
            purpose=Purpose.ANSWERS,
            time_limit=self.bank.time_limit,
            memory_limit=self.bank.memory_limit,
            wanted=tuple(range(1, len(self.texts))),
            units=self.sources.units(view),
        )
        return self._template

    def job(self, variant: Variant, changes: Sequence[Splice] = (), purpose: Purpose = Purpose.ANSWERS) -> Job:
        template = self._template or self.refresh_view()
        return template._replace(variant=dict(variant), changes=tuple(changes), purpose=purpose)

    def try_changes(
        self,
        variant: Variant,
        change_sets: Sequence[Sequence[Splice]],
        *,
        questions: Collection[str] | None = None,
        time_limit: float | None = None,
        seconds: float | None = None,
        modules: tuple[str, ...] = (),
    ) -> list[Trial]:
        """Cheap runs for diagnosis: one for each set of changes. A value that cannot be evaluated is None.

        Only what the values of `questions` need is run; the default is all. `time_limit` lowers the bank's for each
        run, `seconds` bounds them all together, and `modules` are those that the changes import.
        """
        self.refresh_view()
        wanted = {
            index: each.question.id
            for index, each in enumerate(self.sources.expressions, 1)
            if each.field == "value" and (questions is None or each.question.id in questions)
        }
        template = self.job(variant, purpose=Purpose.DIAGNOSIS)._replace(
            wanted=tuple(wanted),
            time_limit=min(self.bank.time_limit, time_limit or self.bank.time_limit),
            edits_import=modules,
            tolerant=True,
        )
        jobs = [template._replace(changes=tuple(changes)) for changes in change_sets]
        right, *runs = self.runner.run([self.job(variant), *jobs], seconds)
        if right.error:
            raise self.failure(right, variant)
        return [Trial({} if run.error else dict(zip(wanted.values(), run.values, strict=True)), run) for run in runs]

    def build(self, variants: Sequence[Variant], depth: Depth) -> list[Key | GraderError]:
        """A key for each variant, or the fault that prevents it."""
        self.refresh_view()
        plans = [list(self._steps(depth))] * len(variants)
        if depth == "answers":
            # Even bare answers are run twice for one variant, to catch a reference that is not repeatable.
            plans[0] = [_RIGHT, _REPEAT]
        jobs = [
            self.job(variant, self._changes_of(step), step.purpose)
            for variant, plan in zip(variants, plans, strict=True)
            for step in plan
        ]
        runs = self.runner.run(jobs)
        if runs[0].error:
            # The others were not run. The fault may be this variant's own.
            own = self.failure(runs[0], variants[0])
            if len(variants) == 1 or self.runner.run([self.job(variants[1])])[0].error:
                raise own
            return [own, *self.build(variants[1:], depth)]
        inputs = {path: content.sha256 for path, content in jobs[0].view.files.items()}
        inputs[self.sources.path] = digest(self.sources.path)
        inputs |= {path: known for path, known in runs[0].outside_inputs.items() if os.path.isfile(path)}
        for run in runs:
            self.outside_watch.add(run.outside_inputs)
        remaining = iter(runs)
        keys: list[Key | GraderError] = []
        for variant, plan in zip(variants, plans, strict=True):
            try:
                keys.append(self._assemble(variant, {step: next(remaining) for step in plan}, inputs))
            except GraderError as fault:
                keys.append(fault)
        return keys

    def _changes_of(self, step: _Step) -> list[Splice]:
        return [change for name in step.edit_ids for change in self.sources.changes[name]]

    def _steps(self, depth: Depth) -> Iterator[_Step]:
        yield _RIGHT
        if depth != "answers":
            yield _REPEAT
        if depth != "mistakes":
            return
        usable = [each for each in self.bank.mistakes.values() if each.id in self.sources.changes]
        harmless = [each.id for each in usable if each.harmless]
        common = [each.id for each in usable if each.common]
        steps = [_Step(Purpose.DIAGNOSIS, (each.id,)) for each in usable if not each.harmless]
        steps += [_Step(Purpose.DIAGNOSIS, (each.id,), edit) for each in usable if each.unstable for edit in harmless]
        steps += [_Step(Purpose.DIAGNOSIS, pair) for pair in combinations(common, 2)]
        steps += [_Step(Purpose.ANSWERS, harmless=edit) for edit in harmless]
        # Unstable runs tend to be the slow ones. Starting with them keeps every core busy to the end.
        steps.sort(key=lambda step: not any(self.bank.mistakes[name].unstable for name in step.mistakes))
        yield from (step for step in steps if not overlap(self._changes_of(step)))

    def values(self, run: Run) -> dict[str, Value]:
        """Each question's `value:`, from a run that evaluated every expression."""
        pairs = zip(self.sources.expressions, run.values, strict=True)
        return {expression.question.id: value for expression, value in pairs if expression.field == "value"}

    def _accepted(self, run: Run, variant: Variant) -> dict[str, list[Value]]:
        accepted = written_key(self.bank, variant).accepted
        for expression, value in zip(self.sources.expressions, run.values, strict=True):
            listed = value if expression.field == "accept" and isinstance(value, list) else [value]
            accepted.setdefault(expression.question.id, []).extend(listed)
        return {question.id: accepted[question.id] for question in self.bank.questions if question.id in accepted}

    def _assemble(self, variant: Variant, runs: dict[_Step, Run], inputs: dict[str, str]) -> Key:
        right = runs[_RIGHT]
        repeat = runs.get(_REPEAT, right)
        for run in (right, repeat):
            if run.error:
                raise self.failure(run, variant)
        accepted, again = self._accepted(right, variant), self.values(repeat)
        for name, values in accepted.items():
            self._check(self.bank.by_id[name], values, again.get(name, values[0]), variant)

        failed_mistakes: list[str] = []
        for step, run in runs.items():
            if len(step.edit_ids) != 1:
                continue
            name, error = step.edit_ids[0], run.error
            where = self.bank.where("mistakes", name)
            if step.harmless and run.was_cut_short:
                # Without its values, students who took that other way would be marked wrong.
                message = f"The run of the harmless edit '{name}' was cut short, so nothing was marked."
                raise GraderError(f"{message} {_about(variant)}{error}", where)
            if step.harmless and not error:
                error = self._also_accept(accepted, run, variant)
            if error:
                failed_mistakes.append(f"{where}: '{name}' is left out, because its run failed. {error}")
        return Key(
            accepted=accepted,
            variant=variant,
            causes=self._causes(runs),
            figures=repeat.figures,
            inputs=inputs,
            outside_inputs={
                path: known
                for step, run in runs.items()
                if step.purpose == Purpose.ANSWERS
                for path, known in run.outside_inputs.items()
            },
            libraries=right.libraries,
            failed_mistakes=tuple(failed_mistakes),
        )

    def _causes(self, runs: dict[_Step, Run]) -> tuple[Cause, ...]:
        values_of = {step: self.values(run) for step, run in runs.items() if step.mistakes and not run.error}
        samples: dict[tuple[str, ...], list[dict[str, Value]]] = {}
        for step, values in values_of.items():
            if step.harmless:
                samples.setdefault(step.mistakes, []).append(values)
        causes = [
            Cause(step.mistakes, values, tuple(samples.get(step.mistakes, ())))
            for step, values in values_of.items()
            if not step.harmless
        ]
        place_in_bank = list(self.bank.mistakes).index
        return tuple(sorted(causes, key=lambda cause: (len(cause.mistakes), *map(place_in_bank, cause.mistakes))))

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
                raise FieldError("value", runs_differ(values[0], again))
        except FieldError as error:
            raise self.bank.fault(question, FieldError(error.field, _about(variant) + str(error))) from None

    def failure(self, run: Run, variant: Variant) -> GraderError:
        """The fault to report for a failed run of the unedited reference."""
        error = _about(variant) + run.error
        if run.text_index:
            question, field = self.sources.expressions[run.text_index - 1]
            return self.bank.fault(question, FieldError(field, f"Its '{field}' cannot be evaluated. {error}"))
        if run.bank_key:
            return GraderError(run.error, self.bank.where(*run.bank_key))
        if self.reference.cells and run.error.startswith("NameError"):
            error += ". Cells run from the top; mend their order with 'edits:' in the bank."
        if _FILE_NOT_FOUND.search(run.error):
            error += ". If the file exists, spell its path out in the reference, be it in a comment: compiled libraries"
            error += " and other programs find only the files that the code names."
        return GraderError(f"The reference failed, so nothing was marked. {error}", self.reference.where(run.line))


def runs_differ(first: Value, second: Value) -> str:
    return f"Two runs of the reference gave {first!r:.60} and {second!r:.60}. Seed whatever is random in it."


def passes(question: AnyQuestion, value: Value, solution: object) -> bool:
    """Whether a student who arrived at this value would get full marks."""
    try:
        return question.credit(question.read(question.typed(value)), solution) == 1
    except Unreadable:
        return False


def _about(variant: Variant) -> str:
    return f"With {in_words(variant)}: " if variant else ""

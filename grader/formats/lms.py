"""A bank in the few shapes that an LMS has, with a note for whatever does not fit."""

from collections.abc import Iterator, Mapping
from decimal import Decimal, localcontext
from html import escape
from typing import Any, NamedTuple

from grader.bank import Bank
from grader.bank.variants import in_words
from grader.diagnosis.catalogue import Catalogue
from grader.diagnosis.predictions import predict
from grader.output.templating import Prose
from grader.questions import AnyQuestion
from grader.questions.table import TableQuestion
from grader.questions.tolerance import Tolerance
from grader.questions.typed import EXACT
from grader.records import Answer, Deviation, Key, Variant

#: A question's `describe()` and `reveal()` together.
_Facts = dict[str, Any]


class Bounds(NamedTuple):
    """The numbers from `low` to `high`, both included."""

    low: Decimal
    high: Decimal


class MistakenRange(NamedTuple):
    """Wrong numbers, with the mistakes that give them."""

    bounds: Bounds
    causes: list[Deviation]


class LmsOption(NamedTuple):
    html: str
    credit: float
    feedback: str
    #: The mistakes that lead to it.
    causes: list[Deviation]


class LmsQuestion(NamedTuple):
    """One LMS question. Its kind is that of a question type; a table becomes a `number` for each cell."""

    kind: str
    name: str
    html: str
    points: float
    explanation: str
    #: The numbers that are accepted.
    ranges: tuple[Bounds, ...] = ()
    #: Numbers that mistakes give, without overlaps.
    mistaken: tuple[MistakenRange, ...] = ()
    options: tuple[LmsOption, ...] = ()
    spellings: tuple[str, ...] = ()
    rubric: str = ""


class Flattener:
    """Turns a bank's questions into LmsQuestions, and collects notes for the instructor on what is lost."""

    def __init__(self, bank: Bank, catalogues: Mapping[Key, Catalogue]) -> None:
        """`catalogues` has the causes to carry for each key. It is empty for an LMS that cannot hold any."""
        self.bank, self.prose, self._catalogues = bank, Prose(bank), catalogues
        self._carried = {key: each.likeliest(bank, key) for key, each in catalogues.items()}
        #: Each message, with the names of the questions that it is about.
        self._notes: dict[str, list[str]] = {}
        if bank.due or bank.attempts:
            self.note("The deadline, late penalty and attempt limit are not carried. Set them in the LMS.")
        if not bank.practice:
            self.note("The file holds the answers. In the quiz's settings, hide feedback until it has closed.")

    def note(self, message: str, question: str = "") -> None:
        names = self._notes.setdefault(message, [])
        if question and question not in names:
            names.append(question)

    @property
    def notes(self) -> list[str]:
        return [f"{', '.join(names)}: {text}" if names else text for text, names in self._notes.items()]

    def instructions(self, variant: Variant) -> str:
        values = f"<p>Your values: {escape(in_words(variant))}</p>" if variant else ""
        return str(self.prose.block(self.bank.instructions, variant)) + values

    def questions(self, key: Key) -> Iterator[LmsQuestion]:
        """One variant's questions. The method named after each type adds what is particular to it."""
        for question in self.bank.questions:
            facts = question.describe() | question.reveal(question.solve(key.accepted.get(question.id, [])))
            html = str(self.prose.block(question.prompt, key.variant))
            if "rule" in facts:
                hint = f"{facts['unit']}, {facts['rule']}" if facts.get("unit") else facts["rule"]
                html += f"<p>({escape(hint)})</p>"
            base = LmsQuestion(
                kind=question.type,
                name=question.id,
                html=html,
                points=facts["points"],
                explanation=str(self.prose.block(question.explanation, key.variant, key.figures)),
            )
            yield from getattr(self, f"_{question.type}")(base, question, facts, key)

    def _number(self, base: LmsQuestion, question: AnyQuestion, facts: _Facts, key: Key) -> Iterator[LmsQuestion]:
        ranges = tuple(map(_closed, facts["intervals"]))
        yield base._replace(ranges=ranges, mistaken=self._mistaken(question, key, place=0))

    def _table(self, base: LmsQuestion, question: TableQuestion, facts: _Facts, key: Key) -> Iterator[LmsQuestion]:
        self.note("A table becomes one numeric question for each cell, which share its points.", question.id)
        labels = question.cell_labels()
        for place, label in enumerate(labels):
            yield base._replace(
                kind="number",
                name=f"{base.name} ({label})",
                html=f"{base.html}<p>Give the value for: <b>{escape(label)}</b></p>",
                points=base.points / len(labels),
                ranges=tuple(dict.fromkeys(_closed(grid[place]) for grid in facts["grids"])),
                mistaken=self._mistaken(question, key, place),
            )

    def _choice(self, base: LmsQuestion, question: AnyQuestion, facts: _Facts, key: Key) -> Iterator[LmsQuestion]:
        yield base._replace(options=self._options(question, facts, facts["credits"], key))

    def _multiple(self, base: LmsQuestion, question: AnyQuestion, facts: _Facts, key: Key) -> Iterator[LmsQuestion]:
        if facts["scheme"] != "right_minus_wrong":
            self.note(f"The scheme '{facts['scheme']}' is replaced by the LMS's own part credit.", question.id)
        if len(facts["sets"]) > 1:
            self.note("Only the first of the right sets of options is carried.", question.id)
        if question.value and key.causes:
            self.note("Mistakes are not carried for this type.", question.id)
        # The right options share all of the credit, and the wrong ones share an equal loss.
        right, count = facts["sets"][0]["right"], len(facts["options"])
        credits = [1 / len(right) if index in right else -1 / (count - len(right)) for index in range(count)]
        yield base._replace(options=self._options(question, facts, credits, key))

    def _text(self, base: LmsQuestion, question: AnyQuestion, facts: _Facts, key: Key) -> Iterator[LmsQuestion]:
        self.note("The LMS ignores case, but not spacing. List the other spacings that you accept.", question.id)
        if question.value and key.causes:
            self.note("Mistakes are not carried for this type.", question.id)
        yield base._replace(spellings=tuple(facts["spellings"]))

    def _open(self, base: LmsQuestion, question: AnyQuestion, facts: _Facts, key: Key) -> Iterator[LmsQuestion]:
        criteria = "".join(f"<li>{self.prose.inline(text, key.variant)}</li>" for text in facts["rubric"])
        yield base._replace(rubric=f"<ul>{criteria}</ul>")

    def _options(self, question: AnyQuestion, facts: _Facts, credits: list[float], key: Key) -> tuple[LmsOption, ...]:
        causes_of: dict[Answer, list[Deviation]] = {}
        for label, cause in self._carried.get(key, {}).items():
            if cause.values.get(question.id) is not None:
                picked = question.typed(cause.values[question.id])
                causes_of.setdefault(picked, []).append(self._catalogues[key].deviations[label])
        return tuple(
            LmsOption(
                html=str(self.prose.inline(text, key.variant)),
                credit=credit,
                feedback=str(self.prose.block(feedback, key.variant)),
                causes=causes_of.get(text, []) if credit < 1 else [],
            )
            for text, credit, feedback in zip(facts["options"], credits, facts["feedback"], strict=True)
        )

    def _mistaken(self, question: AnyQuestion, key: Key, place: int) -> tuple[MistakenRange, ...]:
        """What single mistakes give for a number, or for the cell of a table at this place."""
        assert isinstance(question, Tolerance)
        if key not in self._catalogues:
            return ()
        catalogue, carried = self._catalogues[key], self._carried[key]
        right = [question.outcomes(question.plain(value))[place] for value in key.accepted[question.id]]
        accepted = [question.interval(outcome.number) for outcome in right]
        ranges = []
        for label, predictions in zip(carried, predict(question, carried.values(), catalogue, key), strict=True):
            mistake, prediction = catalogue.deviations[label], predictions.get(place)
            if prediction is None or not prediction.is_numeric:
                continue
            typed = question.covering(prediction.low, prediction.high)
            # A stable mistake whose value is accepted never shows in an answer.
            if mistake.unstable or not any(each.holds((typed.low + typed.high) / 2) for each in accepted):
                ranges.append(MistakenRange(Bounds(typed.low, typed.high), [mistake]))
        return _merged(ranges)


def _merged(ranges: list[MistakenRange]) -> tuple[MistakenRange, ...]:
    """An LMS gives the feedback of only one range, so those that overlap become one, with all of their mistakes."""
    merged: list[MistakenRange] = []
    for current in sorted(ranges, key=lambda each: each.bounds):
        if merged and current.bounds.low <= merged[-1].bounds.high:
            previous = merged.pop()
            bounds = Bounds(previous.bounds.low, max(previous.bounds.high, current.bounds.high))
            merged.append(MistakenRange(bounds, previous.causes + current.causes))
        else:
            merged.append(current)
    return tuple(merged)


def _closed(bounds: list[str]) -> Bounds:
    """From `Interval.bounds()`. An LMS includes both bounds, so one that is excluded moves a hair inwards."""
    low, high, *excluded = map(Decimal, bounds)
    with localcontext(EXACT):
        hair = Decimal(1).scaleb((high - low).adjusted() - 6)
        if low in excluded:
            low += hair
        if high in excluded:
            high -= hair
    return Bounds(low, high)

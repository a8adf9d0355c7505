"""A bank in the few shapes that an LMS has, with a note for whatever does not fit."""

from collections.abc import Iterator
from decimal import Decimal, localcontext
from html import escape
from typing import Any, NamedTuple

from grader.bank import Bank, Mistake
from grader.bank.variants import in_words
from grader.diagnosis.evidence import predict
from grader.output.templating import Prose
from grader.questions import AnyQuestion
from grader.questions.base import Outcome
from grader.questions.table import TableQuestion
from grader.questions.tolerance import Tolerance
from grader.questions.typed import EXACT
from grader.records import Key, Variant

Bounds = tuple[Decimal, Decimal]


class LmsOption(NamedTuple):
    html: str
    credit: float
    feedback: str
    #: The mistakes that lead to it.
    causes: list[Mistake]


class LmsQuestion(NamedTuple):
    """One LMS question. Its kind is that of a question type; a table becomes a `number` for each cell."""

    kind: str
    name: str
    html: str
    points: float
    explanation: str
    ranges: tuple[Bounds, ...] = ()
    #: Numbers that mistakes give, without overlaps.
    mistaken: tuple[tuple[Bounds, list[Mistake]], ...] = ()
    options: tuple[LmsOption, ...] = ()
    spellings: tuple[str, ...] = ()
    rubric: str = ""


class Flattener:
    def __init__(self, bank: Bank) -> None:
        self.bank, self.prose = bank, Prose(bank)
        self._notes: dict[str, dict[str, None]] = {}
        if bank.due or bank.attempts:
            self.note("The deadline, late penalty and attempt limit are not carried. Set them in the LMS.")
        if not bank.practice:
            self.note("The file holds the answers. In the quiz's settings, hide feedback until it has closed.")

    def note(self, message: str, question: str = "") -> None:
        self._notes.setdefault(message, {})[question] = None

    @property
    def notes(self) -> list[str]:
        return [f"{', '.join(names)}: {text}" if any(names) else text for text, names in self._notes.items()]

    def instructions(self, variant: Variant) -> str:
        values = f"<p>Your values: {escape(in_words(variant))}</p>" if variant else ""
        return str(self.prose.block(self.bank.instructions, variant)) + values

    def items(self, key: Key) -> Iterator[LmsQuestion]:
        for question in self.bank.questions:
            facts = question.describe() | question.reveal(question.solve(key.accepted.get(question.id, [])))
            explanation = self.prose.block(question.explanation, key.variant, key.figures)
            html = str(self.prose.block(question.prompt, key.variant))
            if "rule" in facts:
                html += f"<p>({escape(', '.join(filter(None, [facts.get('unit'), facts['rule']])))})</p>"
            item = LmsQuestion(question.type, question.id, html, facts["points"], str(explanation))
            yield from getattr(self, f"_{question.type}")(item, question, facts, key)

    def _number(
        self, item: LmsQuestion, question: AnyQuestion, facts: dict[str, Any], key: Key
    ) -> Iterator[LmsQuestion]:
        yield item._replace(ranges=tuple(map(_closed, facts["intervals"])), mistaken=self._mistaken(question, key, 0))

    def _table(
        self, item: LmsQuestion, question: TableQuestion, facts: dict[str, Any], key: Key
    ) -> Iterator[LmsQuestion]:
        self.note("A table becomes one numeric question for each cell, which share its points.", question.id)
        labels = question.cell_labels()
        for place, label in enumerate(labels):
            yield item._replace(
                kind="number",
                name=f"{item.name} ({label})",
                html=f"{item.html}<p>Give the value for: <b>{escape(label)}</b></p>",
                points=item.points / len(labels),
                ranges=tuple(dict.fromkeys(_closed(grid[place]) for grid in facts["grids"])),
                mistaken=self._mistaken(question, key, place),
            )

    def _options(
        self, question: AnyQuestion, facts: dict[str, Any], credits: list[float], key: Key
    ) -> tuple[LmsOption, ...]:
        causes: dict[object, list[Mistake]] = {}
        for cause in key.singles.values():
            if question.id in cause.values:
                causes.setdefault(question.typed(cause.values[question.id]), []).append(
                    self.bank.mistakes[cause.mistakes[0]]
                )
        return tuple(
            LmsOption(
                str(self.prose.inline(text, key.variant)),
                credit,
                str(self.prose.block(feedback, key.variant)),
                causes.get(text, []) if credit < 1 else [],
            )
            for text, credit, feedback in zip(facts["options"], credits, facts["feedback"], strict=True)
        )

    def _choice(
        self, item: LmsQuestion, question: AnyQuestion, facts: dict[str, Any], key: Key
    ) -> Iterator[LmsQuestion]:
        yield item._replace(options=self._options(question, facts, facts["credits"], key))

    def _multiple(
        self, item: LmsQuestion, question: AnyQuestion, facts: dict[str, Any], key: Key
    ) -> Iterator[LmsQuestion]:
        if facts["scheme"] != "right_minus_wrong":
            self.note(f"The scheme '{facts['scheme']}' is replaced by the LMS's own part credit.", question.id)
        if len(facts["sets"]) > 1:
            self.note("Only the first of the right sets of options is carried.", question.id)
        if question.value and key.causes:
            self.note("Mistakes are not carried for this type.", question.id)
        right, count = facts["sets"][0]["right"], len(facts["options"])
        credits = [1 / len(right) if index in right else -1 / (count - len(right)) for index in range(count)]
        yield item._replace(options=self._options(question, facts, credits, key))

    def _text(self, item: LmsQuestion, question: AnyQuestion, facts: dict[str, Any], key: Key) -> Iterator[LmsQuestion]:
        self.note("The LMS ignores case, but not spacing. List the other spacings that you accept.", question.id)
        if question.value and key.causes:
            self.note("Mistakes are not carried for this type.", question.id)
        yield item._replace(spellings=tuple(facts["spellings"]))

    def _open(self, item: LmsQuestion, question: AnyQuestion, facts: dict[str, Any], key: Key) -> Iterator[LmsQuestion]:
        criteria = "".join(f"<li>{self.prose.inline(text, key.variant)}</li>" for text in facts["rubric"])
        yield item._replace(rubric=f"<ul>{criteria}</ul>")

    def _mistaken(self, question: AnyQuestion, key: Key, place: int) -> tuple[tuple[Bounds, list[Mistake]], ...]:
        assert isinstance(question, Tolerance)
        spans: list[tuple[Bounds, list[Mistake]]] = []
        for name, predictions in zip(key.singles, predict(question, key.singles.values(), self.bank, key), strict=True):
            prediction = predictions.get(place)
            if prediction and prediction.low <= prediction.high:
                span = question.covering(prediction.low, prediction.high)[1:3]
                spans.append((span, [self.bank.mistakes[name]]))
        rights: list[Outcome] = [question.outcomes(question.plain(value))[place] for value in key.accepted[question.id]]
        accepted = [question.interval(right.number) for right in rights]
        merged: list[tuple[Bounds, list[Mistake]]] = []
        for (start, end), causes in sorted(spans, key=lambda each: each[0]):
            # One that rounds to the key's own digits shows in no answer.
            if not causes[0].unstable and any(each.holds((start + end) / 2) for each in accepted):
                continue
            if merged and start <= merged[-1][0][1]:
                (start, before), earlier = merged.pop()
                end, causes = max(end, before), earlier + causes
            merged.append(((start, end), causes))
        return tuple(merged)


def _closed(bounds: list[str]) -> Bounds:
    """An LMS includes both bounds, so one that is excluded moves a hair inwards."""
    low, high, *excluded = map(Decimal, bounds)
    with localcontext(EXACT):
        hair = Decimal(1).scaleb((high - low).adjusted() - 6)
        return low + hair * (low in excluded), high - hair * (high in excluded)

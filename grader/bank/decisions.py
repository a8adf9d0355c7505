"""What staff have decided. The grader reads this file and never writes it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from grader.bank.model import Bank, zoned
from grader.errors import FieldError, GraderError, did_you_mean
from grader.files import read_text, shown
from grader.questions.base import Strict


@dataclass(kw_only=True)
class Override(Strict):
    student: str
    question: str | None = None
    """Without it, 'points' is the student's final score."""
    points: Decimal
    reason: str
    """The student sees it."""
    answer: str | None = None
    """The text that was marked. If the student has since changed it, this mark lapses."""

    def __post_init__(self) -> None:
        if not 0 <= self.points < 10**6:
            raise FieldError("points", "'points' must be 0 or more, and under a million.")


@dataclass(kw_only=True)
class Accept(Strict):
    question: str
    answer: Any


@dataclass(kw_only=True)
class Decisions(Strict):
    marks: list[Override] = field(default_factory=list)
    drop: list[str] = field(default_factory=list)
    """Questions that count for nobody."""
    accept: list[Accept] = field(default_factory=list)
    """Further right answers, for everyone."""
    mistakes: dict[str, Decimal] = field(default_factory=dict)
    """The share of the points for each wrong answer that this mistake likely produced."""
    unreadable: Decimal | None = None
    """The share of the points for every unreadable answer."""
    extensions: dict[str, datetime] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)
    """Who a mistyped or ambiguous id is."""

    def __post_init__(self) -> None:
        self.extensions = {student: zoned("extensions", time) for student, time in self.extensions.items()}
        for name, shares in (("mistakes", self.mistakes.values()), ("unreadable", [self.unreadable or 0])):
            if not all(0 <= share <= 1 for share in shares):
                raise FieldError(name, f"'{name}' takes a share of the points. Use 0 to 1.")

    def check(self, bank: Bank, where: Callable[..., str]) -> None:
        """`where` gives the file and line of a path of keys."""
        named = [(name, ("drop", index)) for index, name in enumerate(self.drop)]
        named += [(each.question, ("accept", index)) for index, each in enumerate(self.accept)]
        named += [(each.question, ("marks", index)) for index, each in enumerate(self.marks) if each.question]
        for name, place in named:
            if name not in bank.by_id:
                raise GraderError(f"There is no question '{name}'. {did_you_mean(name, bank.by_id)}", where(*place))
        for name in self.mistakes.keys() - bank.mistakes.keys():
            message = f"There is no mistake '{name}'. {did_you_mean(name, bank.mistakes)}"
            raise GraderError(message, where("mistakes", name))
        for index, each in enumerate(self.accept):
            try:
                bank.by_id[each.question].solve([each.answer])
            except FieldError as error:
                raise GraderError(str(error), where("accept", index)) from None
        for index, mark in enumerate(self.marks):
            if mark.question and mark.points > (worth := bank.by_id[mark.question].points):
                message = f"'{mark.question}' is worth {worth}. For a bonus, set the score: leave 'question' out."
                raise GraderError(message, where("marks", index, "points"))
        if self.extensions and not bank.due:
            raise GraderError("An extension needs a deadline. Add 'due:' to the bank.", where("extensions"))


def load_decisions(bank: Bank, path: Path | None = None) -> Decisions:
    if path is None:
        path = bank.decisions_path
        if not path.exists():
            return Decisions()
    from grader.bank.validation import validate
    from grader.yamltext import Document

    document = Document(read_text(path), shown(path))
    # A heading with nothing under it yet is not a fault.
    if isinstance(document.data, dict):
        document.data = {name: given for name, given in document.data.items() if given != ""}
    decisions: Decisions = validate(Decisions, document) if document.data else Decisions()
    decisions.check(bank, document.where)
    return decisions

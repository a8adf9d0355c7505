"""What staff have decided. The grader reads this file and never writes it."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from grader.bank.library_ids import BUILT_IN_IDS, no_such_mistake
from grader.bank.model import Bank
from grader.bank.times import written_time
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
    lowers: bool | None = None
    """Whether it is meant to give less than the key does. If false, a key that gives an answer more takes its place."""
    at: datetime | None = None
    """When it was given. Work that comes after a final score goes to review."""
    key_gave: Decimal | None = None
    """For a final score: the points that the key gave at the time. If it comes to give more, that goes to review."""

    def __post_init__(self) -> None:
        if not 0 <= self.points < 10**6:
            raise FieldError("points", "'points' must be 0 or more, and under a million.")


@dataclass(kw_only=True)
class Accept(Strict):
    question: str
    answer: Any


@dataclass(kw_only=True)
class Enrolled(Strict):
    """A student as the server knows them. The fields are those of a Person."""

    student: str
    name: str = ""
    email: str = ""
    canvas_id: str = ""
    aliases: tuple[str, ...] = ()
    new_id: str = ""
    dropped: bool = False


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
    missing: Decimal | None = None
    """The share of the points, usually 0, for students who handed in nothing. Without it they get no score."""
    extensions: dict[str, datetime] = field(default_factory=dict)
    excused: list[str] = field(default_factory=list)
    """Students for whom this bank does not count."""
    ids: dict[str, str] = field(default_factory=dict)
    """Who a mistyped or ambiguous id is."""
    released: datetime | None = None
    """When the answers went out to everyone. No later work counts."""
    shown: dict[str, datetime] = field(default_factory=dict)
    """When a student was first shown the answers. No later work of theirs counts."""
    confirmed_key: str | None = None
    """The digest of a changed key that staff confirmed on the server, after release."""
    enrolled: list[Enrolled] = field(default_factory=list)
    """The server's roster, as `grader responses --decisions` writes it."""

    def __post_init__(self) -> None:
        shares = [("unreadable", self.unreadable), ("missing", self.missing)]
        shares += [("mistakes", share) for share in self.mistakes.values()]
        for name, share in shares:
            if share is not None and not 0 <= share <= 1:
                raise FieldError(name, f"'{name}' takes a share of the points. Use 0 to 1.")

    def check(self, bank: Bank, where: Callable[..., str]) -> None:
        """`where` gives the file and line of a path of keys."""
        named = [(name, ("drop", index)) for index, name in enumerate(self.drop)]
        named += [(each.question, ("accept", index)) for index, each in enumerate(self.accept)]
        # A dated mark may be older than its question's name. Grading holds that student.
        undated = [(index, each) for index, each in enumerate(self.marks) if each.at is None]
        named += [(each.question, ("marks", index)) for index, each in undated if each.question]
        for name, place in named:
            if name not in bank.by_id:
                raise GraderError(f"There is no question '{name}'. {did_you_mean(name, bank.by_id)}", where(*place))
        known = [*bank.mistakes, *BUILT_IN_IDS]
        for name in self.mistakes.keys() - known:
            raise GraderError(no_such_mistake(name, known), where("mistakes", name))
        for index, each in enumerate(self.accept):
            try:
                bank.by_id[each.question].solve([each.answer])
            except FieldError as error:
                raise GraderError(str(error), where("accept", index)) from None
        for index, mark in enumerate(self.marks):
            question = bank.by_id.get(mark.question or "")
            if question and mark.points > question.points:
                message = (
                    f"'{question.id}' is worth {question.points}. For a bonus, set the score: leave 'question' out."
                )
                raise GraderError(message, where("marks", index, "points"))
        if self.extensions and not bank.due:
            raise GraderError("An extension needs a deadline. Add 'due:' to the bank.", where("extensions"))


def load_decisions(bank: Bank, path: Path | None = None) -> Decisions:
    """From this file, or else from the one beside the bank, if there is one."""
    path = path or decisions_file(bank)
    if path is None:
        return Decisions()
    from grader.bank.validation import validate
    from grader.yamltext import Document

    document = Document(read_text(path), shown(path))
    # A heading with nothing under it yet is not a fault.
    if isinstance(document.data, dict):
        document.data = {name: given for name, given in document.data.items() if given != ""}
    decisions: Decisions = validate(Decisions, document) if document.data else Decisions()

    def fixed(time: datetime, *location: str | int) -> datetime:
        return written_time(time, document.at(*location), bank.course.time_zone, document.where(*location))

    decisions.extensions = {who: fixed(time, "extensions", who) for who, time in decisions.extensions.items()}
    decisions.shown = {who: fixed(time, "shown", who) for who, time in decisions.shown.items()}
    if decisions.released:
        decisions.released = fixed(decisions.released, "released")
    for index, mark in enumerate(decisions.marks):
        if mark.at:
            mark.at = fixed(mark.at, "marks", index, "at")
    decisions.check(bank, document.where)
    return decisions


def decisions_file(bank: Bank) -> Path | None:
    found = [path for path in bank.decisions_paths if path.exists()]
    # A file that is named after this bank's id belongs to another bank, if one has that name.
    found = [path for path in found if _owner(path) in (None, bank.path.stem)]
    if len(found) > 1:
        raise GraderError(f"{shown(found[1])} also holds this bank's decisions. Merge the two.", shown(found[0]))
    return found[0] if found else None


def stray_decisions_files(bank: Bank) -> list[Path]:
    """Files beside a bank that has no decisions, which no bank would read. It may have been renamed from them."""
    if decisions_file(bank):
        return []
    return [path for path in sorted(bank.path.parent.glob("*.decisions.y*ml")) if _owner(path) is None]


def _owner(decisions: Path) -> str | None:
    """The name of the bank's file that a decisions file is named after, if there is such a bank."""
    stem = decisions.stem.removesuffix(".decisions")
    exists = any(decisions.with_name(stem + ending).exists() for ending in (".yaml", ".yml"))
    return stem if exists else None


def decisions_text(decisions: Decisions) -> str:
    """YAML that `load_decisions` reads as the same decisions."""
    import yaml

    def given(pairs: list[tuple[str, object]]) -> dict[str, object]:
        return {name: value for name, value in pairs if value not in (None, [], {}, ())}

    plain = json.loads(json.dumps(asdict(decisions, dict_factory=given), default=str))
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True)

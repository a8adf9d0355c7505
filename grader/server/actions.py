"""What staff do on the server's pages, and how it adds to the decisions file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Literal, NamedTuple

from grader.bank import Bank
from grader.bank.decisions import Decisions, Override
from grader.marking.staff_marks import same_answer

Kind = Literal["mark", "unmark", "extension", "excuse", "zeros", "release", "confirm_key", "enrol"]


class Action(NamedTuple):
    """Stored as JSON under these names. Each kind uses only some of the fields."""

    kind: Kind
    author: str
    taken: datetime
    student: str = ""
    #: For a mark: as in an Override.
    question: str | None = None
    points: str = ""
    reason: str = ""
    answer: str | None = None
    lowers: bool | None = None
    key_gave: str = ""
    #: For an extension.
    until: str = ""
    #: For a confirmation: the digest of the files that the key comes from.
    key: str = ""
    #: For the kinds that switch something on or off.
    released: bool = False
    excused: bool = False
    zeros: bool = False


def with_actions(
    bank: Bank, from_file: Decisions, actions: Sequence[Action], resolve: Callable[[str], str]
) -> Decisions:
    """The decisions file, and then what staff did. `resolve` gives the student whom an id stands for."""
    marks: dict[str, list[Override]] = {}
    for mark in from_file.marks:
        marks.setdefault(resolve(mark.student), []).append(mark)
    extensions = {resolve(student): time for student, time in from_file.extensions.items()}
    excused = dict.fromkeys(map(resolve, from_file.excused), True)
    missing, confirmed_key, released = from_file.missing, from_file.confirmed_key, None
    for action in actions:
        student = resolve(action.student)
        if action.kind in ("mark", "unmark"):
            marks[student] = _after(action._replace(student=student), marks.get(student, []), bank)
        elif action.kind == "extension" and bank.due:
            extensions[student] = datetime.fromisoformat(action.until)
        elif action.kind == "excuse":
            excused[student] = action.excused
        elif action.kind == "zeros":
            missing = Decimal(0) if action.zeros else None
        elif action.kind == "confirm_key":
            confirmed_key = action.key
        elif action.kind == "release":
            released = (released or action.taken) if action.released else None
    return replace(
        from_file,
        marks=[mark for own in marks.values() for mark in own],
        extensions=extensions,
        excused=[student for student, is_excused in excused.items() if is_excused],
        missing=missing,
        confirmed_key=confirmed_key,
        released=min(filter(None, (released, from_file.released)), default=None),
    )


def with_shown(decisions: Decisions, shown: Mapping[str, datetime]) -> Decisions:
    """The decisions, with the times at which the server showed students the answers."""
    earliest = {student: min(time, decisions.shown.get(student, time)) for student, time in shown.items()}
    return replace(decisions, shown=decisions.shown | earliest)


def _after(action: Action, marks: list[Override], bank: Bank) -> list[Override]:
    """One student's marks, after a mark is given or withdrawn."""

    def remains(mark: Override) -> bool:
        if mark.question != action.question:
            return True
        # When the best sheet counts, a mark on another of the student's answers is still needed.
        return mark.answer is not None and action.answer is not None and not same_answer(mark.answer, action.answer)

    kept = list(filter(remains, marks))
    if action.kind == "unmark":
        return kept
    points = Decimal(action.points)
    if question := bank.by_id.get(action.question or ""):
        points = min(points, question.points)
    given = Override(
        student=action.student,
        question=action.question,
        points=points,
        reason=action.reason,
        answer=action.answer,
        lowers=action.lowers,
        at=action.taken,
        key_gave=Decimal(action.key_gave) if action.key_gave else None,
    )
    return [*kept, given]

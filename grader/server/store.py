"""Reading and writing what the server keeps."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from secrets import token_hex, token_urlsafe
from typing import Any, NamedTuple

import sqlalchemy as sa

from grader.records import Person, Sheet, Source, Variant
from grader.server.actions import Action
from grader.server.database import actions, connect, links, people, secrets, submissions

#: In the table of actions, the bank of those that concern every bank.
WHOLE_COURSE = ""


class Link(NamedTuple):
    bank: str
    student: str
    number: int


class Progress(NamedTuple):
    """What one student has done in one bank."""

    #: Oldest first.
    sheets: list[Sheet]
    #: When they were first shown the answers.
    shown: datetime | None


class Version(NamedTuple):
    """How many actions there have been. While it stays the same, so do the roster and the staff's decisions."""

    course: int
    bank: int


class Revoked(Exception):
    """The link has been replaced, or its student is not in this database."""


# Built once: composing a statement takes longer than running it.
_THE_STUDENT = (links.c.bank == sa.bindparam("b")) & (links.c.student == sa.bindparam("s"))
_THE_LINK = _THE_STUDENT & (links.c.number == sa.bindparam("n"))
_SHOWN = sa.select(links.c.shown).where(_THE_LINK)
_NOTE_SHOWN = links.update().where(_THE_STUDENT & links.c.shown.is_(None)).values(shown=sa.bindparam("time"))
_COUNTS = (
    sa.select(sa.func.count()).where(actions.c.bank == WHOLE_COURSE).scalar_subquery(),
    sa.select(sa.func.count()).where(actions.c.bank == sa.bindparam("b")).scalar_subquery(),
)
_VERSION = sa.select(*_COUNTS)
# Writing to the link's row holds back the student's other requests, on any server, until this one commits.
_LOCK = links.update().where(_THE_LINK).values(number=links.c.number).returning(links.c.shown, *_COUNTS)
_IN_ORDER = submissions.select().order_by(submissions.c.student, submissions.c.attempt)
_OF_BANK = _IN_ORDER.where(submissions.c.bank == sa.bindparam("b"))
_OF_STUDENT = _OF_BANK.where(submissions.c.student == sa.bindparam("s"))
_INSERT = submissions.insert()


class Submitting:
    """One student's turn to submit. Their other requests wait until it is over."""

    def __init__(self, connection: sa.Connection, link: Link) -> None:
        self._connection, self._link = connection, link
        who = {"b": link.bank, "s": link.student}
        locked = connection.execute(_LOCK, who | {"n": link.number}).first()
        if locked is None:
            raise Revoked
        shown, *counts = locked
        self.version = Version(*counts)
        self._earlier = list(connection.execute(_OF_STUDENT, who).mappings())
        self.progress = Progress(list(map(_to_sheet, self._earlier)), _time(shown))

    def repeats_the_last(self, sheet: Sheet) -> bool:
        return bool(self._earlier) and _content(sheet).items() <= dict(self._earlier[-1]).items()

    def add(self, sheet: Sheet, dealt: Variant) -> None:
        received = sheet.submitted or datetime.now(UTC)
        if self._earlier:
            # Time orders a student's sheets, so it must move on even if two servers' clocks disagree.
            received = max(received, datetime.fromisoformat(self._earlier[-1]["received"]) + timedelta(microseconds=1))
        row = _content(sheet) | {
            "bank": self._link.bank,
            "student": self._link.student,
            "attempt": len(self._earlier) + 1,
            "receipt": token_hex(8),
            "received": _text(received),
            "variant": json.dumps(dealt),
        }
        self._connection.execute(_INSERT, row)
        self.progress.sheets.append(_to_sheet(row))


class Store:
    def __init__(self, course: Path, url: str | None = None) -> None:
        self.engine = connect(course, url)

    def _rows(self, statement: sa.Executable, **values: object) -> list[Any]:
        with self.engine.connect() as connection:
            return list(connection.execute(statement, values))

    def secret(self, name: str, replace: bool = False) -> str:
        """Generated on first use. It lives in the database, so servers that share one need no set-up."""
        if not replace and (rows := self._rows(sa.select(secrets.c.value).where(secrets.c.name == name))):
            return str(rows[0].value)
        with suppress(sa.exc.IntegrityError), self.engine.begin() as connection:
            if replace:
                connection.execute(secrets.delete().where(secrets.c.name == name))
            connection.execute(secrets.insert().values(name=name, value=token_urlsafe(32)))
        return self.secret(name)

    def people(self) -> list[Person]:
        return sorted(map(to_person, self._rows(people.select())))

    def progress(self, link: Link) -> Progress:
        if not (rows := self._rows(_SHOWN, b=link.bank, s=link.student, n=link.number)):
            raise Revoked
        return Progress(self.sheets(link.bank, [link.student]), _time(rows[0].shown))

    @contextmanager
    def submitting(self, link: Link) -> Iterator[Submitting]:
        """What is added is committed at the end, unless there is an exception."""
        with self.engine.begin() as connection:
            yield Submitting(connection, link)

    def sheets(self, bank: str, students: Collection[str] | None = None) -> list[Sheet]:
        """Those of these students, or everyone's. Each student's come oldest first."""
        if students is None:
            rows = self._rows(_OF_BANK, b=bank)
        else:
            rows = [row for student in students for row in self._rows(_OF_STUDENT, b=bank, s=student)]
        return [_to_sheet(row._mapping) for row in rows]

    def variants(self, bank: str) -> dict[str, Variant]:
        """The variant that was dealt to each student who has submitted."""
        query = sa.select(submissions.c.student, submissions.c.variant).where(submissions.c.bank == bank).distinct()
        return {student: json.loads(variant) for student, variant in self._rows(query)}

    def banks_with_work(self) -> set[str]:
        return {row.bank for row in self._rows(sa.select(submissions.c.bank).distinct())}

    def note_shown(self, link: Link, time: datetime) -> None:
        with self.engine.begin() as connection:
            connection.execute(_NOTE_SHOWN, {"b": link.bank, "s": link.student, "time": _text(time)})

    def shown(self, bank: str) -> dict[str, datetime]:
        rows = self._rows(links.select().where(links.c.bank == bank).order_by(links.c.student))
        return {row.student: datetime.fromisoformat(row.shown) for row in rows if row.shown}

    def act(self, bank: str, action: Action) -> None:
        with self.engine.begin() as connection:
            record_action(connection, bank, action)

    def actions(self, bank: str) -> list[Action]:
        rows = self._rows(actions.select().where(actions.c.bank == bank).order_by(actions.c.id))
        return [
            Action(author=row.author, taken=datetime.fromisoformat(row.taken), **json.loads(row.action)) for row in rows
        ]

    def version(self, bank: str) -> Version:
        return Version(*self._rows(_VERSION, b=bank)[0])


def record_action(connection: sa.Connection, bank: str, action: Action) -> None:
    used = {name: getattr(action, name) for name in Action._field_defaults}
    details = {"kind": action.kind} | {
        name: each for name, each in used.items() if each != Action._field_defaults[name]
    }
    row = {"bank": bank, "author": action.author, "taken": _text(action.taken), "action": json.dumps(details)}
    connection.execute(actions.insert(), row)


def to_person(row: Any) -> Person:
    return Person(
        student=row.student,
        name=row.name,
        email=row.email,
        canvas_id=row.canvas_id,
        aliases=tuple(json.loads(row.aliases)),
        new_id=row.new_id,
        dropped=row.dropped,
    )


def _content(sheet: Sheet) -> dict[str, Any]:
    return {"answers": json.dumps(sheet.answers, sort_keys=True), "claimed_variant": json.dumps(sheet.variant)}


def _to_sheet(row: Any) -> Sheet:
    return Sheet(
        student=row["student"],
        answers={name: _answer(value) for name, value in json.loads(row["answers"]).items()},
        source=Source(receipt=row["receipt"]),
        submitted=datetime.fromisoformat(row["received"]),
        variant=json.loads(row["claimed_variant"]) or json.loads(row["variant"]) or None,
    )


def _answer(value: Any) -> Any:
    return value if isinstance(value, str) else tuple(map(_answer, value))


def _text(time: datetime) -> str:
    return time.isoformat(timespec="microseconds")


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None

"""Reading and writing what the server keeps."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from secrets import token_hex, token_urlsafe
from typing import Any, NamedTuple

import sqlalchemy as sa

from grader.records import Attachment, Person, Sheet, Source, Variant
from grader.server.actions import Action
from grader.server.database import actions, connect, links, people, secrets, submissions
from grader.server.notebooks import WITH_NOTEBOOKS, OwnNotebooks, StoredNotebooks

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
    #: The id of the notebook that came with the last sheet. Empty if none did.
    notebook: str = ""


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
_IN_ORDER = WITH_NOTEBOOKS.order_by(submissions.c.student, submissions.c.attempt)
_OF_BANK = _IN_ORDER.where(submissions.c.bank == sa.bindparam("b"))
_OF_STUDENT = _OF_BANK.where(submissions.c.student == sa.bindparam("s"))
_INSERT = submissions.insert()


class Submitting:
    """One student's turn to submit. Their other requests wait until it is over."""

    def __init__(self, connection: sa.Connection, link: Link, stored: StoredNotebooks) -> None:
        self._connection, self._link, self._stored = connection, link, stored
        who = {"b": link.bank, "s": link.student}
        locked = connection.execute(_LOCK, who | {"n": link.number}).first()
        if locked is None:
            raise Revoked
        shown, *counts = locked
        self.version = Version(*counts)
        self.notebooks = OwnNotebooks(connection, link.bank, link.student)
        self._load(_time(shown))

    def _load(self, shown: datetime | None) -> None:
        rows = self._connection.execute(_OF_STUDENT, {"b": self._link.bank, "s": self._link.student})
        self._earlier = list(rows.mappings())
        self.progress = _progress(self._earlier, shown, self._stored)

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
        self.progress = Progress([*self.progress.sheets, _to_sheet(row)], self.progress.shown)

    def attach(self, notebook: str) -> None:
        """Give the last submission this notebook, or with an empty id none. Its time and its receipt stay."""
        own = submissions.update().filter_by(bank=self._link.bank, student=self._link.student)
        self._connection.execute(own.filter_by(attempt=len(self.progress.sheets)).values(notebook=notebook or None))
        self.notebooks.make_room()
        self._load(self.progress.shown)


class Store:
    def __init__(self, course: Path, url: str | None = None) -> None:
        self.engine = connect(course, url)
        self.notebooks = StoredNotebooks(self.engine)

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
        own = [row._mapping for row in self._rows(_OF_STUDENT, b=link.bank, s=link.student)]
        return _progress(own, _time(rows[0].shown), self.notebooks)

    @contextmanager
    def submitting(self, link: Link) -> Iterator[Submitting]:
        """What is added is committed at the end, unless there is an exception."""
        with self.engine.begin() as connection:
            yield Submitting(connection, link, self.notebooks)

    def sheets(self, bank: str, students: Collection[str] | None = None, pictures: bool = False) -> list[Sheet]:
        """Those of these students, or everyone's. Each student's come oldest first.

        Their notebooks have `pictures` only if asked, since only a page that shows a notebook needs them.
        """
        if students is None:
            rows = self._rows(_OF_BANK, b=bank)
        else:
            rows = [row for student in students for row in self._rows(_OF_STUDENT, b=bank, s=student)]
        mappings = (row._mapping for row in rows)
        return [_to_sheet(row, self.notebooks.attachment(row, pictures)) for row in mappings]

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


def _progress(rows: list[Any], shown: datetime | None, stored: StoredNotebooks) -> Progress:
    sheets = [_to_sheet(row, stored.attachment(row, pictures=False)) for row in rows]
    return Progress(sheets, shown, rows[-1]["notebook"] if sheets and sheets[-1].notebook else "")


def _to_sheet(row: Any, attachment: Attachment | None = None) -> Sheet:
    return Sheet(
        student=row["student"],
        answers={name: _answer(value) for name, value in json.loads(row["answers"]).items()},
        source=Source(receipt=row["receipt"]),
        submitted=datetime.fromisoformat(row["received"]),
        variant=json.loads(row["claimed_variant"]) or json.loads(row["variant"]) or None,
        attachment=attachment,
    )


def _answer(value: Any) -> Any:
    return value if isinstance(value, str) else tuple(map(_answer, value))


def _text(time: datetime) -> str:
    return time.isoformat(timespec="microseconds")


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None

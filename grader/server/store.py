"""Reading and writing what the server keeps."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from secrets import token_hex, token_urlsafe
from typing import Any, NamedTuple

import sqlalchemy as sa

from grader.records import Person, Sheet, Variant
from grader.server.database import actions, connect, secrets, students, submissions


class Link(NamedTuple):
    bank: str
    student: str
    number: int


class Stored(NamedTuple):
    receipt: str
    received: datetime
    sheet: Sheet


class Revoked(Exception):
    """The link has been replaced, or its student is not in this database."""


# Built once: composing a statement takes longer than running it.
_THE_STUDENT = (students.c.bank == sa.bindparam("b")) & (students.c.student == sa.bindparam("s"))
_THE_LINK = _THE_STUDENT & (students.c.link == sa.bindparam("n"))
_VERSION = sa.select(sa.func.count()).where(actions.c.bank == sa.bindparam("b"))
_PERSON = sa.select(students.c.person).where(_THE_LINK)
# Writing to the student's row holds back their other requests, on any server, until this one commits.
_LOCK = students.update().where(_THE_LINK).values(link=students.c.link).returning(students.c.person)
_IN_ORDER = submissions.select().order_by(submissions.c.student, submissions.c.attempt)
_OF_BANK = _IN_ORDER.where(submissions.c.bank == sa.bindparam("b"))
_OF_STUDENT = _OF_BANK.where(submissions.c.student == sa.bindparam("s"))
_INSERT = submissions.insert()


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

    def enrol(self, bank: str, people: Iterable[Person], replace: Iterable[str] = ()) -> list[Link]:
        """Everyone keeps the link that they have, unless they are named in `replace`."""
        links, replaced = [], set(replace)
        with self.engine.begin() as connection:
            numbers = {
                row.student: row.link for row in connection.execute(students.select().where(students.c.bank == bank))
            }
            new: list[dict[str, object]] = []
            known: list[dict[str, object]] = []
            for person in people:
                links.append(Link(bank, person.student, numbers.get(person.student, 1) + (person.student in replaced)))
                row = {"b": bank, "s": person.student, "person": json.dumps(person), "link": links[-1].number}
                (known if person.student in numbers else new).append(row)
            if new:
                connection.execute(students.insert().values(bank=sa.bindparam("b"), student=sa.bindparam("s")), new)
            if known:
                connection.execute(students.update().where(_THE_STUDENT), known)
        return links

    def roster(self, bank: str) -> list[Person]:
        return sorted(_person(row.person) for row in self._rows(students.select().where(students.c.bank == bank)))

    def person(self, link: Link) -> Person:
        if not (rows := self._rows(_PERSON, b=link.bank, s=link.student, n=link.number)):
            raise Revoked
        return _person(rows[0].person)

    def submit(
        self, link: Link, sheet: Sheet, variant: Variant, admit: Callable[[int], None]
    ) -> tuple[list[Stored], bool]:
        """Commit a sheet, unless it repeats the student's last. Returns all of theirs, and whether this one is new.

        `admit` is given the number of earlier attempts, and raises to refuse this one.
        """
        who = {"b": link.bank, "s": link.student}
        row = {"answers": json.dumps(sheet.answers, sort_keys=True), "claimed_variant": json.dumps(sheet.variant)}
        with self.engine.begin() as connection:
            if (person := connection.scalar(_LOCK, who | {"n": link.number})) is None:
                raise Revoked
            rows: list[Any] = list(connection.execute(_OF_STUDENT, who).mappings())
            if is_new := not rows or any(rows[-1][name] != text for name, text in row.items()):
                admit(len(rows))
                # Time orders a student's sheets, so it must move on even if two servers' clocks disagree.
                after = [datetime.fromisoformat(each["received"]) + timedelta(microseconds=1) for each in rows[-1:]]
                received = _text(max([sheet.submitted or datetime.now(UTC), *after]))
                row |= {"bank": link.bank, "student": link.student, "receipt": token_hex(8), "received": received}
                rows.append({**row, "variant": json.dumps(variant), "attempt": len(rows) + 1})
                connection.execute(_INSERT, rows[-1])
        return [_stored(each, _person(person)) for each in rows], is_new

    def submissions(self, bank: str, person: Person | None = None) -> list[Stored]:
        """One student's, or everyone's, oldest first."""
        rows = self._rows(_OF_STUDENT if person else _OF_BANK, b=bank, s=person.student if person else None)
        people = {each.student: each for each in ([person] if person else self.roster(bank))}
        return [_stored(row._mapping, people[row.student]) for row in rows]

    def variants(self, bank: str) -> dict[str, Variant]:
        query = sa.select(submissions.c.student, submissions.c.variant).where(submissions.c.bank == bank).distinct()
        return {student: json.loads(variant) for student, variant in self._rows(query)}

    def act(self, bank: str, action: dict[str, Any]) -> None:
        with self.engine.begin() as connection:
            connection.execute(
                actions.insert().values(bank=bank, taken=_text(datetime.now(UTC)), action=json.dumps(action))
            )

    def actions(self, bank: str) -> list[dict[str, Any]]:
        rows = self._rows(sa.select(actions.c.action).where(actions.c.bank == bank).order_by(actions.c.id))
        return [json.loads(row.action) for row in rows]

    def action_count(self, bank: str) -> int:
        return int(self._rows(_VERSION, b=bank)[0][0])


def _text(time: datetime) -> str:
    return time.isoformat(timespec="microseconds")


def _person(text: str) -> Person:
    student, name, email, canvas_id, aliases = json.loads(text)
    return Person(student, name, email, canvas_id, tuple(aliases))


def _answer(value: Any) -> Any:
    return value if isinstance(value, str) else tuple(map(_answer, value))


def sheets_or_blank(stored: list[Stored], person: Person) -> list[Sheet]:
    """An empty one for a student who submitted nothing, and may have handed in on paper."""
    return [each.sheet for each in stored] or [Sheet(person.student, {}, name=person.name)]


def _stored(row: Any, person: Person) -> Stored:
    answers = {name: _answer(value) for name, value in json.loads(row["answers"]).items()}
    variant = json.loads(row["claimed_variant"]) or json.loads(row["variant"]) or None
    source, time = f"receipt {row['receipt']}", datetime.fromisoformat(row["received"])
    return Stored(row["receipt"], time, Sheet(person.student, answers, source, *person[1:4], time, variant=variant))

"""Bringing the database up to date with a roster, and giving each student on it their link to a bank."""

import json
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from grader.course.enrolment import enrol
from grader.errors import GraderError
from grader.records import Person
from grader.server.actions import Action
from grader.server.database import links, lock_course, people
from grader.server.store import WHOLE_COURSE, Link, Store, record_action, to_person

#: For someone who was enrolled before the database recorded from which file.
_USUAL_ROSTER = "roster.csv"


class Issued(NamedTuple):
    #: One of each for each row of the roster.
    people: list[Person]
    links: list[Link]
    #: Those who have left this file since it was last read, and the other files that still list each of them.
    left: dict[str, list[str]]


class _Row(NamedTuple):
    person: Person
    rosters: list[str]


def issue_links(store: Store, bank: str, rows: Sequence[Person], roster: str, replace: Collection[str]) -> Issued:
    """Everyone keeps the link that they have, unless they are named in `replace`.

    `roster` names the file. A student is dropped when the last file that listed them no longer does, so a course can
    have a roster for each section.
    """
    with store.engine.begin() as connection:
        lock_course(connection)
        before = {
            row.student: _Row(to_person(row), json.loads(row.rosters)) for row in connection.execute(people.select())
        }
        listed, unlisted = enrol([row.person for row in before.values()], rows)
        after = []
        for person in listed:
            others = before[person.student].rosters if person.student in before else []
            after.append(_Row(person, sorted({*others, roster})))
        left = {}
        for person in unlisted:
            rosters = before[person.student].rosters or [_USUAL_ROSTER]
            if roster in rosters and not person.dropped:
                left[person.student] = others = [each for each in rosters if each != roster]
                after.append(_Row(person._replace(dropped=not others), others))
        if changed := [row for row in after if row != before.get(row.person.student)]:
            _save(connection, changed)
            record_action(connection, WHOLE_COURSE, Action("enrol", author="command line", taken=datetime.now(UTC)))

        ids = {row.student: person.student for row, person in zip(rows, listed, strict=True)}
        ids |= {person.student: person.student for person in listed}
        for student in set(replace) - ids.keys():
            raise GraderError(f"'{student}' is not on this roster.", "--replace")
        issued = _links(connection, bank, listed, {ids[student] for student in replace})
    return Issued(listed, issued, left)


def _save(connection: sa.Connection, changed: Sequence[_Row]) -> None:
    earlier = people.delete().where(people.c.student == sa.bindparam("s"))
    connection.execute(earlier, [{"s": row.person.student} for row in changed])
    rows = [
        person._asdict() | {"aliases": json.dumps(person.aliases), "rosters": json.dumps(rosters)}
        for person, rosters in changed
    ]
    connection.execute(people.insert(), rows)


def _links(connection: sa.Connection, bank: str, listed: Sequence[Person], replace: set[str]) -> list[Link]:
    of_bank = links.c.bank == bank
    known = set(connection.scalars(sa.select(links.c.student).where(of_bank)))
    if new := [Link(bank, person.student, 1)._asdict() for person in listed if person.student not in known]:
        connection.execute(links.insert(), new)
    connection.execute(links.update().where(of_bank & links.c.student.in_(replace)).values(number=links.c.number + 1))
    numbers = {row.student: row.number for row in connection.execute(links.select().where(of_bank))}
    return [Link(bank, person.student, numbers[person.student]) for person in listed]

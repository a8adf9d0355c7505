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


class Issued(NamedTuple):
    #: One of each for each row of the roster.
    people: list[Person]
    links: list[Link]
    #: Those who have left the roster since it was last read.
    dropped: list[Person]


def issue_links(store: Store, bank: str, rows: Sequence[Person], roster: str, replace: Collection[str]) -> Issued:
    """Everyone keeps the link that they have, unless they are named in `replace`.

    `roster` names the file. Whoever it listed before, and no longer does, is dropped. Another file only adds people,
    so a course can have a roster for each section, or one for latecomers.
    """
    with store.engine.begin() as connection:
        lock_course(connection)
        stored = {row.student: row for row in connection.execute(people.select())}
        known = {student: to_person(row) for student, row in stored.items()}
        listed, unlisted = enrol(list(known.values()), rows)
        dropped = [each for each in unlisted if stored[each.student].roster == roster and not each.dropped]
        changed = [each for each in listed if each != known.get(each.student)]
        changed += [each._replace(dropped=True) for each in dropped]
        if changed:
            listed_by = {each.student: stored[each.student].roster for each in changed if each.student in stored}
            _save(connection, changed, [listed_by.get(each.student, roster) for each in changed])
            record_action(connection, WHOLE_COURSE, Action("enrol", author="command line", taken=datetime.now(UTC)))

        ids = {row.student: person.student for row, person in zip(rows, listed, strict=True)}
        ids |= {person.student: person.student for person in listed}
        for student in set(replace) - ids.keys():
            raise GraderError(f"'{student}' is not on this roster.", "--replace")
        issued = _links(connection, bank, listed, {ids[student] for student in replace})
    return Issued(listed, issued, dropped)


def _save(connection: sa.Connection, changed: Sequence[Person], rosters: Sequence[str]) -> None:
    earlier = people.delete().where(people.c.student == sa.bindparam("s"))
    connection.execute(earlier, [{"s": person.student} for person in changed])
    rows = [
        person._asdict() | {"aliases": json.dumps(person.aliases), "roster": roster}
        for person, roster in zip(changed, rosters, strict=True)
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

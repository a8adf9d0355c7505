"""Matching a new copy of the roster with the people who are already known, so that nobody gets a second identity."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.course.roster import Roster
from grader.errors import GraderError
from grader.records import Person
from grader.submissions.people import loose_id, loose_name


class Enrolment(NamedTuple):
    #: One for each row, in order. Someone who was known keeps their id, and takes the row's other details.
    listed: list[Person]
    #: Those who were known, and whom no row stands for.
    unlisted: list[Person]

    @property
    def everyone(self) -> list[Person]:
        """The class, if these rows are the whole of it."""
        return [*self.listed, *(person._replace(dropped=True) for person in self.unlisted)]


def enrol(known: Sequence[Person], rows: Sequence[Person]) -> Enrolment:
    if not known:
        return Enrolment(list(rows), [])
    unclaimed = {person.student: person for person in known}
    same_id = {row.student: unclaimed.pop(row.student) for row in rows if row.student in unclaimed}
    # Only someone whose id has gone from the roster can have come back under another.
    vanished = Roster(unclaimed.values())
    listed = []
    for row in rows:
        earlier = same_id.get(row.student) or _under_another_id(row, vanished)
        if earlier and row.student not in same_id and unclaimed.pop(earlier.student, None) is None:
            raise GraderError(f"Two rows of the roster could be '{earlier.student}'. Give the right one that id.")
        listed.append(_updated(earlier, row) if earlier else row)
    return Enrolment(listed, list(unclaimed.values()))


def second_identities(roster: Roster) -> dict[str, str]:
    """The dropped ids that are really a student who is still in the class, and that student.

    A student has two if a spreadsheet changed their id before the database knew people across banks.
    """
    found = {}
    if dropped := [person for person in roster.people.values() if person.dropped]:
        still_here = Roster(person for person in roster.people.values() if not person.dropped)
        for person in dropped:
            same = [each for each in still_here.with_id(person.student) if not _are_two_people(each, person)]
            if len(same) == 1 and person.student.lstrip("0") == same[0].student.lstrip("0"):
                found[person.student] = same[0].student
    return found


def _under_another_id(row: Person, vanished: Roster) -> Person | None:
    found = vanished.with_canvas_id(row.canvas_id)
    # A roster may say 'n/a' for a missing address.
    address = [row.email] if "@" in row.email else []
    for ids in (address, [row.student, *row.aliases]):
        if not found:
            alike = dict.fromkeys(person for text in ids for person in vanished.with_id(text))
            found = [person for person in alike if not _are_two_people(person, row)]
    if len(found) > 1:
        either = " or ".join(f"'{person.student}'" for person in found)
        raise GraderError(f"'{row.student}' on the roster could be {either}. Give them that id again.")
    return found[0] if found else None


def _are_two_people(one: Person, other: Person) -> bool:
    """Whether what is known of them, beside the id, says so."""
    if one.name and other.name:
        return set(loose_name(one.name).split()).isdisjoint(loose_name(other.name).split())
    return bool(one.email and other.email) and loose_id(one.email) != loose_id(other.email)


def _updated(earlier: Person, row: Person) -> Person:
    """Old ids and addresses stay as aliases, since sheets and decisions may use them."""
    email = row.email or earlier.email
    aliases = dict.fromkeys([*row.aliases, *earlier.aliases, row.student, earlier.email])
    # A spreadsheet that drops zeros has not given anyone a new id.
    lost_zeros = row.student == earlier.student.lstrip("0")
    return Person(
        student=earlier.student,
        name=row.name or earlier.name,
        email=email,
        canvas_id=row.canvas_id or earlier.canvas_id,
        aliases=tuple(each for each in aliases if each in row.aliases or each not in ("", earlier.student, email)),
        new_id="" if row.student == earlier.student or lost_zeros else row.student,
    )

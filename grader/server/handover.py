"""What the server knows of a bank, in the form that grading takes. Its own pages are graded from the same."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from grader.bank.decisions import Decisions, Enrolled
from grader.course.assignment import Assignment
from grader.course.enrolment import enrol, second_identities
from grader.course.grading import Grading
from grader.course.owners import as_from
from grader.course.roster import Roster
from grader.errors import GraderError
from grader.records import Person, Sheet
from grader.server.actions import Action, with_actions, with_shown
from grader.server.store import Store


def class_roster(store: Store, listed: list[Person] | None) -> Roster:
    """Everyone who was ever given a link. If course.yaml names a roster, those `listed` there are the class."""
    enrolled = store.people()
    return Roster(enrolled if listed is None else enrol(enrolled, listed).everyone)


def stored_grading(store: Store, assignment: Assignment, roster: Roster) -> Grading:
    bank = assignment.bank
    merged = second_identities(roster)

    def resolve(given_id: str) -> str:
        student = roster.student(given_id)
        return merged.get(student, student)

    decisions = replace(assignment.decisions, ids=merged | assignment.decisions.ids)
    decisions = with_actions(bank, decisions, _actions(store, assignment), resolve)
    decisions = with_shown(decisions, {resolve(student): time for student, time in store.shown(bank.id).items()})
    return Grading(bank, assignment.markers(decisions), decisions, roster if roster.people else None)


def _actions(store: Store, assignment: Assignment) -> list[Action]:
    """Marks from before migration 0002 do not say what the key gave. They stand as meant until the key changes."""
    actions = store.actions(assignment.bank.id)

    def is_undocumented(action: Action) -> bool:
        return action.kind == "mark" and action.question is not None and action.lowers is None

    if not any(map(is_undocumented, actions)):
        return actions
    with suppress(GraderError):
        shelves, source = assignment.key_set.history.shelves(), assignment.key_set.source_digest()
        if len(shelves) > 1 or not all(shelf.is_current(source) for shelf in shelves):
            return actions
    return [each._replace(lowers=True) if is_undocumented(each) else each for each in actions]


def stored_sheets(store: Store, bank: str, roster: Roster) -> list[Sheet]:
    """Every submission, with its owner's name and email address."""
    return [as_from(roster.people.get(sheet.student, Person(sheet.student)), sheet) for sheet in store.sheets(bank)]


def with_stored_notebooks(store: Store, bank: str, sheets: Iterable[Sheet]) -> list[Sheet]:
    """An exported table cannot carry notebooks, so its rows get theirs back by their receipts."""
    stored = {each.source.receipt: each.attachment for each in store.sheets(bank, pictures=True)}
    return [each._replace(attachment=stored.get(each.source.receipt) or each.attachment) for each in sheets]


def portable_decisions(grading: Grading) -> Decisions:
    """With the roster in them, so that `grader grade` needs nothing more to give the same result."""
    people = grading.roster.people.values() if grading.roster else ()
    return replace(grading.decisions, enrolled=[Enrolled(**person._asdict()) for person in people])

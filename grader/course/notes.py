"""What staff should know about how a class was graded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from grader.bank.decisions import stray_decisions_files
from grader.files import shown
from grader.marking.policy import Policy
from grader.records import Grade, Sheet


def staff_notes(policy: Policy, sheets: Mapping[str, Sequence[Sheet]], grades: Sequence[Grade]) -> Iterator[str]:
    bank, deadlines = policy.bank, policy.deadlines
    for path in stray_decisions_files(bank):
        yield f"{shown(path)} is named after no bank. Unless it was passed with --decisions, it is not used."
    if repeated := [student for student, own in sheets.items() if len(own) > 1]:
        which = f"the {bank.keep} on time" if bank.due else f"the {bank.keep}"
        yield f"{len(repeated)} student(s) submitted more than once, and {which} counts: {some(repeated)}."
    named = (policy.overrides.keys() | deadlines.extensions.keys()) - sheets.keys()
    if policy.excused:
        named |= policy.excused - {grade.person.student for grade in grades}
    if named:
        yield f"Staff decisions name {len(named)} student(s) with no submission here: {some(named)}."
    if extended := [student for student in deadlines.extensions if deadlines.due(student) != bank.due]:
        yield f"{len(extended)} student(s) have an extension: {some(extended)}."
    if dropped := [grade.person.student for grade in grades if grade.standing == "dropped"]:
        yield f"{len(dropped)} student(s) have left the roster. Their work is in grades.csv only: {some(dropped)}."
    most = bank.max_score
    if over := [grade.person.student for grade in grades if (grade.score or 0) > most]:
        yield f"{len(over)} student(s) have a staff score above the maximum: {some(over)}."
    if bank.due:
        handed_in = [sheet for own in sheets.values() for sheet in own if sheet.answers or sheet.submitted]
        if untimed := sum(sheet.submitted is None for sheet in handed_in):
            yield f"{untimed} submission(s) carry no time, and count as on time unless an LMS calls them late."
        if not bank.course.time_zone and any(each.submitted and not each.submitted.tzinfo for each in handed_in):
            yield f"Times without a zone were read in that of the deadline, UTC{bank.due:%z}."


def some(students: Iterable[str]) -> str:
    """The first few, for a message."""
    ordered = sorted(students)
    return ", ".join([*ordered[:10], "…"] if len(ordered) > 10 else ordered)

"""The wrong answers that diagnosis has not accounted for."""

from grader.marking.marker import FAULTY
from grader.records import Result


def unexplained(result: Result) -> list[str]:
    """The questions whose wrong answers no likely cause, slip or staff comment accounts for."""
    blamed = [name for each in result.diagnoses if each.confidence == "likely" for name in each.questions]
    return [
        name
        for name, mark in result.marks.items()
        if mark.status in FAULTY and not (mark.slip or mark.comment or name in blamed)
    ]

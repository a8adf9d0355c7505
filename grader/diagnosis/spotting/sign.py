"""What a spotter is: a way for one operator of the library to recognise itself in a student's code."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from grader.diagnosis.spotting.code import Code
from grader.notebooks.steps import Step


class Sign(NamedTuple):
    step: Step
    #: Markdown that follows the step's code in a sentence. It holds no value of the reference, and no student's text.
    remark: str
    #: It speaks only for the operator's edits whose `detail` has this in it.
    detail: str = ""


#: It is given the student's code, and then the reference's.
Spotter = Callable[[Code, Code], Iterable[Sign]]
#: By the operator's id. One that has none is spotted by the traits of its own edits.
SPOTTERS: dict[str, list[Spotter]] = {}
#: The operators that have a spotter, and go by those traits too.
ALSO_BY_TRAITS: set[str] = set()


def spots(*operators: str, also_by_traits: bool = False) -> Callable[[Spotter], Spotter]:
    """Make the decorated function a spotter of these operators. If it finds signs in the reference too, none count."""

    def add(spotter: Spotter) -> Spotter:
        for each in operators:
            SPOTTERS.setdefault(each, []).append(spotter)
        if also_by_traits:
            ALSO_BY_TRAITS.update(operators)
        return spotter

    return add

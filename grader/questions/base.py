"""What every question type provides."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from grader.errors import FieldError, Unreadable, did_you_mean
from grader.questions.typed import visible
from grader.records import Answer, Points, Value, exact

Reading = TypeVar("Reading")
Solution = TypeVar("Solution")


class Strict:
    """Settings for pydantic, spelled out so that a cached bank loads without importing it."""

    __pydantic_config__ = {  # noqa: RUF012
        "extra": "forbid",
        "use_attribute_docstrings": True,
        "alias_generator": lambda name: name.rstrip("_"),
    }

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: Any) -> Any:
        from pydantic_core.core_schema import no_info_before_validator_function

        return no_info_before_validator_function(cls._refuse_unknown_keys, handler(source))

    @classmethod
    def _refuse_unknown_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        # A field whose name is a Python keyword ends in an underscore, which its key in the bank does not have.
        known = [name.rstrip("_") for name in getattr(cls, "__dataclass_fields__", ())]
        for key in given:
            if key not in known:
                raise FieldError(key, f"Unknown key '{key}'. {did_you_mean(key, known)}")
        return given


class Slip(NamedTuple):
    """A fault in writing the right value down, such as a factor of 100."""

    #: The end of a sentence that begins "This is".
    what: str
    #: How often a student with the right value makes it.
    chance: float
    #: The width of the range of numbers that would be taken for it. With 0, only the typed digits would.
    width: float = 0.0
    #: The number is the right one but for its last digit, as many numbers are by chance.
    in_last_digit: bool = False

    def worded(self, is_likely: bool) -> str:
        return f"This is {self.what}" if is_likely else f"This may be {self.what}"


class Clue(NamedTuple):
    """One part of an answer, as evidence: a number with its precision, or a label."""

    wrong: bool
    number: float | None = None
    #: One unit of the last digit typed: 0.01 for 0.25.
    typed_step: float = 0.0
    #: One unit of the last digit that the question asks for.
    asked_step: float = 0.0
    label: str | None = None
    #: How often a student who is wrong for some other reason would give this label.
    chance: float = 1.0
    slip: Slip | None = None


class Outcome(NamedTuple):
    """One part of a computed value, in the form in which clues are compared with it."""

    number: float | None = None
    label: str | None = None


class Cell(NamedTuple):
    """One part of an answer that is marked part by part."""

    name: str
    typed: str
    right: bool
    accepted: str


@dataclass(kw_only=True)
class Question(Strict, Generic[Reading, Solution]):
    """A question of any type. Marking an answer takes three steps, which each type provides.

    `read` turns what was typed into a Reading, and needs no key. `solve` turns the key's values into a Solution, which
    says what is accepted. `credit` compares the two.
    """

    type: str
    id: str
    """Names the answer in submissions and results."""
    prompt: str
    """Markdown, with $math$."""
    points: Decimal = Decimal(1)
    """0 makes it optional working."""
    explanation: str = ""
    """Markdown. ![what it shows](figure:NAME) places a figure that the reference draws."""
    value: str | None = None
    """A Python expression for the right answer, evaluated after the reference has run."""
    accept: str | None = None
    """A Python expression that lists further right answers."""
    column: str | None = None
    """The header of this question's column in a table of answers, if neither its id nor its prompt."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]*", self.id) or self.id.casefold() == "student":
            raise FieldError("id", "An id is letters, digits, '_' and '-', and is not 'student'. Rename it.")
        if not 0 <= self.points < 10**6:
            raise FieldError("points", "'points' must be 0 or more, and under a million.")
        if self.value is not None and self.literal() is not None:
            raise FieldError("value", "The right answer is both computed by 'value' and written out. Keep one.")
        self.check()

    @cached_property
    def worth(self) -> Points:
        """The points, in the exact form in which scores are added up."""
        return exact(Fraction(self.points))

    def check(self) -> None:
        """Raise FieldError if the fields do not fit together."""
        if self.value is None and self.literal() is None:
            raise FieldError("id", "There is no right answer. Add 'value:' to compute it, or 'answer:'.")

    def literal(self) -> Value:
        """The right answer, if the bank writes it out."""
        return None

    def plain(self, value: Value) -> Value:
        """A right value for a program to read: a number as a number, however the bank wrote it."""
        return value

    def markdown(self) -> Iterator[str]:
        """Every text of this question that is shown as Markdown."""
        yield from (self.prompt, self.explanation)

    def read(self, answer: Answer, decimal_comma: bool = False) -> Reading:
        """Make sense of an answer that is not blank, or raise Unreadable."""
        raise NotImplementedError

    def recognise(self, answer: Answer, mistaken: Sequence[Value]) -> Reading | None:
        """Read an otherwise unreadable answer, if it is one of the values that mistakes give."""
        return None

    def show(self, reading: Reading) -> str:
        """How the answer was read, in words for the student."""
        raise NotImplementedError

    def solve(self, values: Sequence[Value]) -> Solution:
        """What the right values accept. Raise FieldError if one of them cannot be an answer."""
        raise NotImplementedError

    def credit(self, reading: Reading, solution: Solution) -> Points | None:
        """From 0 to 1, or None when a person has to decide."""
        raise NotImplementedError

    def feedback(self, reading: Reading) -> tuple[str, ...]:
        """What the bank says, in Markdown, to a student who gives this answer."""
        return ()

    def cells(self, reading: Reading, solution: Solution) -> Sequence[Cell]:
        """The verdict on each part, for a type that is marked part by part."""
        return ()

    def accepts(self, solution: Solution) -> str:
        """What is accepted, in words."""
        raise NotImplementedError

    def typed(self, value: Value) -> Answer:
        """What a student who arrived at this value would submit."""
        raise NotImplementedError

    def clues(self, reading: Reading, solution: Solution) -> Sequence[Clue | None]:
        """The answer as evidence, part by part."""
        return ()

    def outcomes(self, value: Value) -> Sequence[Outcome]:
        """A computed value, in the same parts as `clues`. Empty if it cannot be an answer."""
        return ()

    def describe(self) -> dict[str, Any]:
        """What a page or an LMS needs to ask the question. It holds no answer."""
        return {"id": self.id, "type": self.type, "prompt": self.prompt, "points": float(self.points)}

    def reveal(self, solution: Solution) -> dict[str, Any]:
        """What a page or an LMS needs to mark it, as JSON data."""
        raise NotImplementedError


AnyQuestion = Question[Any, Any]


def one_text(answer: Answer) -> str:
    """The text of an answer that should be a single one."""
    if isinstance(answer, str):
        return answer
    if len(answer) != 1:
        raise Unreadable("It is a list, but this question takes one answer.")
    return one_text(answer[0])


def as_text(answer: Answer) -> str:
    """An answer on one line, for people to read."""
    if isinstance(answer, str):
        return answer
    return "; ".join(part if isinstance(part, str) else ", ".join(part) for part in answer)


def is_blank(answer: Answer) -> bool:
    return not visible(answer) if isinstance(answer, str) else all(map(is_blank, answer))

"""Plain data that passes between the stages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

#: How deeply the values in a YAML or JSON file may be nested.
MAX_DEPTH = 20

#: What a `value:` gave, as JSON holds it: a number, text, or a list or mapping of them.
Value: TypeAlias = Any
#: An answer as typed: text, ticked options, or a table's rows. Tuples, so that marks can be reused.
Answer: TypeAlias = str | tuple[str, ...] | tuple[tuple[str, ...], ...]
#: Exact, and an int wherever possible, because fractions are slow to add.
Points: TypeAlias = int | Fraction
#: One student's values of the names under `vary:`. Empty when the bank has none.
Variant: TypeAlias = Mapping[str, Value]
Status: TypeAlias = Literal["correct", "partial", "wrong", "blank", "unreadable", "needs_review"]
Level: TypeAlias = Literal["receipt", "marks", "full"]


def exact(points: Points) -> Points:
    return points.numerator if points.denominator == 1 else points


def rounded(points: Points) -> int | float:
    """Points for output: the one place where they are rounded, to two places, halves up."""
    if points.denominator == 1:
        return points.numerator
    return (200 * points.numerator + points.denominator) // (2 * points.denominator) / 100


class Cause(NamedTuple):
    """What the reference gives when one mistake, or a pair, is made on purpose."""

    mistakes: tuple[str, ...]
    values: dict[str, Value]
    #: For an unstable mistake: its values under each harmless edit.
    samples: tuple[dict[str, Value], ...] = ()


@dataclass(frozen=True, eq=False)
class Key:
    """Everything that marking needs from the reference, for one variant."""

    #: Per question, the right value and then any others that are accepted.
    accepted: dict[str, list[Value]]
    variant: Variant = field(default_factory=dict)
    causes: tuple[Cause, ...] = ()
    #: Figure name to `data:` URL.
    figures: dict[str, str] = field(default_factory=dict)
    #: The SHA-256 of the reference, and of each file that it could see.
    inputs: dict[str, str] = field(default_factory=dict)
    #: The version of each library that it imported.
    libraries: dict[str, str] = field(default_factory=dict)
    #: One message for each mistake that was left out because its edit or its run failed.
    failed_mistakes: tuple[str, ...] = ()

    @cached_property
    def singles(self) -> dict[str, Cause]:
        """The causes that are one mistake, by its id."""
        return {cause.mistakes[0]: cause for cause in self.causes if len(cause.mistakes) == 1}

    @cached_property
    def answers(self) -> dict[str, Value]:
        return {question: values[0] for question, values in self.accepted.items()}


class Sheet(NamedTuple):
    """One submission, as typed."""

    student: str
    answers: Mapping[str, Answer]
    #: File, and line where there is one.
    source: str = ""
    name: str = ""
    email: str = ""
    canvas_id: str = ""
    #: Without a time zone, it is taken to be in that of the bank's `due:`.
    submitted: datetime | None = None
    #: The LMS called it late, but gave no time.
    flagged_late: bool = False
    #: From a semicolon-separated file, where the comma in 1,253 is a decimal mark.
    decimal_comma: bool = False
    #: The variant that the quiz page says it showed. Never trusted.
    variant: Variant | None = None
    #: The student's own spelling of their id, where the roster corrected it.
    typed_id: str = ""


class Failure(NamedTuple):
    """A file or row that could not be read."""

    source: str
    reason: str
    #: Whose it is, when the file's name or the row tells.
    student: str = ""


class Batch(NamedTuple):
    sheets: list[Sheet]
    failures: list[Failure]
    #: What the TA should know about how the files were read, such as which column is which question.
    notes: list[str]


class Person(NamedTuple):
    """A row of the roster."""

    student: str
    name: str = ""
    email: str = ""
    canvas_id: str = ""
    #: Other ids that mean this student, such as a login.
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, slots=True)
class Mark:
    """The verdict on one answer. Students who typed the same share one, so it hashes by identity."""

    text: Answer
    status: Status
    points: Points = 0
    #: How the text was read, or why it could not be. Neither depends on the key.
    read_as: str = ""
    problem: str = ""
    #: Markdown: the feedback on the options that were picked.
    feedback: tuple[str, ...] = ()
    #: A slip that would explain it, such as a factor of 100. It gives the key away.
    slip: str = ""
    #: What staff decided about it, and why.
    comment: str = ""
    #: The question type's own form of the answer, kept for diagnosis.
    reading: Any = None


class Diagnosis(NamedTuple):
    mistakes: tuple[str, ...]
    confidence: Literal["likely", "possible"]
    #: The questions whose answers it explains.
    questions: tuple[str, ...]


class Result(NamedTuple):
    """One student's outcome: the record behind the terminal, reports, gradebooks and the server."""

    student: str
    sheet: Sheet
    key: Key
    marks: Mapping[str, Mark]
    score: Points
    max_score: Points
    diagnoses: tuple[Diagnosis, ...] = ()
    #: For the student: which submission counts, and that it was late.
    notes: tuple[str, ...] = ()
    #: For the student, once marks show: what changed the score beyond the marks.
    adjustments: tuple[str, ...] = ()
    #: For staff: why the score is not final. Any reason keeps it out of the gradebooks.
    held: tuple[str, ...] = ()
    #: When the best sheet counts, the last one. A receipt shows this, since which is best tells of the key.
    latest: "Result | None" = None


@dataclass
class Graded:
    """A class's results, and who is not among them."""

    results: list[Result]
    failures: list[Failure] = field(default_factory=list)
    #: On the roster, with no submission.
    missing: list[Person] = field(default_factory=list)
    #: For staff: how files were read, and how policy was applied.
    notes: list[str] = field(default_factory=list)
    #: What students may see now.
    level: Level = "full"

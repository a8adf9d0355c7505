"""Plain data that passes between the stages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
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
Confidence: TypeAlias = Literal["likely", "possible"]
Level: TypeAlias = Literal["receipt", "marks", "full"]
#: Only the course gradebook has `overdue`: missing from a bank that has closed, with no score from staff.
Standing: TypeAlias = Literal["graded", "held", "failed", "missing", "overdue", "excused", "dropped"]


def exact(points: Points) -> Points:
    return points.numerator if points.denominator == 1 else points


def rounded(points: Points) -> int | float:
    """Points for output: the one place where they are rounded, to two places, halves up."""
    if points.denominator == 1:
        return points.numerator
    return (200 * points.numerator + points.denominator) // (2 * points.denominator) / 100


class Deviation(NamedTuple):
    """One way to depart from the reference: a mistake that the bank lists, or one edit by a built-in mistake."""

    #: Several edits by one built-in mistake share it.
    id: str
    title: str
    say: str
    #: How probable it is beside the others, before any answer is seen.
    weight: float
    #: Markdown that says what the edit changes. It may quote the reference.
    detail: str = ""
    is_built_in: bool = False
    #: Not an error, unless the task said otherwise.
    defensible: bool = False
    #: Its values differ between machines.
    unstable: bool = False


class Cause(NamedTuple):
    """What the reference gives when one mistake, or a pair, is made on purpose."""

    #: The ids of the bank's mistakes. A catalogue has labels of its own for built-in ones.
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
    #: The same for the instructor's files that it turned out to use from outside its view, such as their own modules.
    outside_inputs: dict[str, str] = field(default_factory=dict)
    #: The version of each library that it imported.
    libraries: dict[str, str] = field(default_factory=dict)
    #: One message for each mistake that was left out because its edit or its run failed.
    failed_mistakes: tuple[str, ...] = ()
    #: The released key lacks this variant, or its harmless edits, and the files now give another key.
    unconfirmed: bool = False

    @cached_property
    def answers(self) -> dict[str, Value]:
        return {question: values[0] for question, values in self.accepted.items()}


class Source(NamedTuple):
    """Where a sheet came from: a file, a row of one, or the server. All empty if nothing was handed in."""

    file: str = ""
    row: int | None = None
    #: The server's receipt. With one, a personal link has proved whose sheet it is.
    receipt: str = ""

    def __str__(self) -> str:
        if self.receipt:
            return f"receipt {self.receipt}"
        return self.file if self.row is None else f"{self.file}, row {self.row}"


class Output(NamedTuple):
    """Something that a cell showed. A picture's text is a `data:` URL, or empty if it was too large to keep."""

    kind: Literal["printed", "result", "warning", "error", "picture"]
    text: str


class NotebookCell(NamedTuple):
    #: Its place among all the cells, from 1.
    number: int
    is_code: bool
    source: str
    #: Its place in the order in which the cells were last run. None if it was not run.
    run_order: int | None = None
    outputs: tuple[Output, ...] = ()


@dataclass(frozen=True)
class Notebook:
    """A notebook, or a script, which is one cell. Two are equal if their cells are."""

    #: Of the cells.
    digest: str
    #: Those of a notebook that the server holds are loaded when they are read.
    cells: Sequence[NotebookCell] = field(compare=False, repr=False)
    #: Its file's name, without the folder.
    name: str = field(compare=False)
    language: str = field(default="python", compare=False)

    @property
    def is_script(self) -> bool:
        return not self.name.lower().endswith(".ipynb")

    def place(self, cell: int, line: int = 1) -> str:
        return f"line {line}" if self.is_script else f"cell {cell}"


class Certainty(Enum):
    STATED = "the student wrote that this is their answer"
    SHOWN = "it is the one value in the notebook that fits the question"
    UNSURE = "several values fit, or none"


class Found(NamedTuple):
    """What a notebook gives for one question. It does not depend on the key."""

    #: The best candidate. Empty if there is none.
    answer: Answer
    certainty: Certainty
    #: For people: where it stands, or the candidates.
    note: str


class Attachment(NamedTuple):
    """The notebook that came with a sheet, or in place of one."""

    #: None if it could not be used.
    notebook: Notebook | None
    #: By question, the answers that were taken from it and that the student has not confirmed.
    found: Mapping[str, Found] = MappingProxyType({})
    #: For the student: what could not be read, and why.
    remarks: tuple[str, ...] = ()


class Sheet(NamedTuple):
    """One submission, as typed."""

    student: str
    answers: Mapping[str, Answer]
    source: Source = Source()
    name: str = ""
    email: str = ""
    canvas_id: str = ""
    #: Without a time zone, it is taken to be in the bank's.
    submitted: datetime | None = None
    #: The LMS called it late, but gave no time.
    flagged_late: bool = False
    #: From a semicolon-separated file, where the comma in 1,253 is a decimal mark.
    decimal_comma: bool = False
    #: The variant that the student seems to have answered. It never chooses the key.
    variant: Variant | None = None
    #: The id that the sheet gave, where that is not the one by which the roster knows the student.
    typed_id: str = ""
    attachment: Attachment | None = None

    @property
    def notebook(self) -> Notebook | None:
        return self.attachment.notebook if self.attachment else None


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
    """One student, in every bank of the course."""

    #: Their id. Stored work and their variants depend on it, so it stays as it was first enrolled.
    student: str
    name: str = ""
    email: str = ""
    canvas_id: str = ""
    #: Other ids that mean this student, such as a login.
    aliases: tuple[str, ...] = ()
    #: Their id on today's roster, if that is no longer `student`. The LMS knows them by it.
    new_id: str = ""
    #: They have left the roster. Their work is kept, but stays out of the gradebooks.
    dropped: bool = False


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
    #: For an answer from a notebook: where it stands, or the candidates. It does not depend on the key.
    found: str = ""


class Sighting(NamedTuple):
    """Where a deviation shows in a student's own code."""

    #: Such as "cell 14".
    place: str
    #: Their code, as plain text.
    code: str
    #: Markdown that follows the code, such as "has no `solver=`". It holds no value of the reference.
    remark: str
    #: The numbers that are shown from there on, up to the next sighting of the same. They tell which one to quote.
    shown_after: frozenset[float] = frozenset()


#: Those of one deviation in one notebook, the most telling first.
Sightings: TypeAlias = tuple[Sighting, ...]


class Blame(NamedTuple):
    """One deviation's part in a diagnosis."""

    deviation: Deviation
    #: The questions that it touched.
    questions: tuple[str, ...]
    #: Where it shows in the student's code, if that edit of the reference gives an answer of theirs.
    sighting: Sighting | None = None
    #: With a sighting, the question whose answer bears it out best.
    borne_out_by: str = ""


class Diagnosis(NamedTuple):
    #: One or two ids, of the bank's mistakes or of built-in ones.
    mistakes: tuple[str, ...]
    confidence: Confidence
    #: The questions whose answers it explains.
    questions: tuple[str, ...]
    #: The unrounded value that it gives for each of them.
    gives: Mapping[str, Value]
    #: One for each of `mistakes`.
    blames: tuple[Blame, ...]
    #: For an unstable mistake, what its other runs gave for each question.
    also_gives: Mapping[str, tuple[Value, ...]]

    def __hash__(self) -> int:
        return hash((self.mistakes, self.confidence, self.questions))


class Diagnoses(tuple[Diagnosis, ...]):
    """A sheet's diagnoses, best first, with what a report needs to know when there are none."""

    #: The computed questions, in the order in which the reference works them out.
    order: tuple[str, ...] = ()
    #: The search for built-in mistakes has yet to see this sheet, so they may change.
    await_search: bool = False


class HoldKind(Enum):
    IDENTITY = "it is not certain whose sheet this is"
    UNREADABLE_FILE = "the student also handed in a file that cannot be read"
    ORDER = "nothing says which of several sheets counts"
    ANSWER = "a graded answer is unreadable or needs review"
    STRAY_ANSWER = "an answer names no question, and a graded one is blank"
    VARIANT = "the student answered another variant than their own"
    KEY = "the released key cannot judge the sheet, and staff have not confirmed the new one"
    TOO_LATE = "the work came when it could no longer count, or is late by an unknown time"
    SEARCH = "staff give credit for a mistake, and the search for mistakes has not seen this sheet"
    STAFF_MARK = "a staff mark may have been meant for other work, or for another key"


class Hold(NamedTuple):
    """For staff: a reason why a score is not final. Rules go by its kind, never by its wording."""

    kind: HoldKind
    reason: str

    def __str__(self) -> str:
        return self.reason


class AdjustmentKind(Enum):
    DROPPED_QUESTION = "a question counts for nobody"
    LATE_PENALTY = "a share of the score was taken for lateness"
    STAFF_SCORE = "staff set the whole score"
    LAPSED_MARK = "a staff mark no longer applies"
    EXCUSED = "the bank does not count for this student"
    MISSING = "nothing was handed in, and staff gave such work a score"
    NO_SCORE = "nothing was handed in, and there is no score"


class Adjustment(NamedTuple):
    """For the student, once marks show: something that bears on the score beyond the marks."""

    kind: AdjustmentKind
    text: str

    def __str__(self) -> str:
        return self.text


class Result(NamedTuple):
    """One student's outcome: the record behind the terminal, reports, gradebooks and the server."""

    student: str
    sheet: Sheet
    key: Key
    marks: Mapping[str, Mark]
    score: Points
    max_score: Points
    diagnoses: Diagnoses = Diagnoses()
    #: For the student: which submission counts, and that it was late.
    notes: tuple[str, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    #: Any hold keeps the score out of the gradebooks.
    held: tuple[Hold, ...] = ()
    #: When the best sheet counts, the last one. A receipt shows this, since which is best tells of the key.
    latest: "Result | None" = None

    @property
    def remarks(self) -> tuple[str, ...]:
        """The notes and the adjustments, as text."""
        return (*self.notes, *map(str, self.adjustments))

    def has(self, kind: AdjustmentKind) -> bool:
        return any(each.kind is kind for each in self.adjustments)


class Grade(NamedTuple):
    """Where one student stands in one bank: a row of grades.csv."""

    person: Person
    standing: Standing
    score: Points | None = None
    note: str = ""
    result: Result | None = None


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
    #: Everyone's standing, whether or not they have a result.
    grades: list[Grade] = field(default_factory=list)

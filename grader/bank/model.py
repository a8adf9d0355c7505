"""A bank after validation. It is cached as a pickle, so nothing here imports pydantic."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from grader.errors import FieldError, GraderError
from grader.files import shown
from grader.questions import AnyQuestion
from grader.questions.base import Strict
from grader.records import Level, Points, Variant, exact

FIGURE = re.compile(r'<img src="figure:([^"]*)"[^>]*>')
PLACEHOLDER = re.compile(r"\{\{\s*([A-Za-z_]\w*)\s*\}\}")


@dataclass(kw_only=True)
class Edit(Strict):
    replace: str
    """Text of the reference, exactly as it stands there."""
    with_: str
    occurrence: int | None = None
    """Edit this occurrence alone, counting from 1."""

    def __post_init__(self) -> None:
        if not self.replace:
            raise FieldError("replace", "'replace' is empty. Copy the text to replace from the reference.")
        if self.occurrence is not None and self.occurrence < 1:
            raise FieldError("occurrence", "'occurrence' counts from 1.")


@dataclass(kw_only=True)
class Mistake(Strict):
    id: str
    title: str = ""
    say: str = ""
    """Markdown for the student: what went wrong, and the fix. It must give no answer away."""
    replace: str | None = None
    """Text of the reference, exactly as it stands there."""
    with_: str | None = None
    occurrence: int | None = None
    """Edit this occurrence alone, counting from 1."""
    edits: list[Edit] = field(default_factory=list)
    """Several replacements, made together."""
    common: bool = False
    """Ranked first, and tried in pairs with other common mistakes."""
    unstable: bool = False
    """Its values differ between machines, so a range is kept."""
    harmless: bool = False
    """A legitimate other way. Its values are accepted too."""

    def __post_init__(self) -> None:
        if self.replace is not None and self.with_ is not None:
            self.edits = [
                Edit(replace=self.replace, with_=self.with_, occurrence=self.occurrence),
                *self.edits,
            ]
        elif (self.replace, self.with_, self.occurrence) != (None, None, None) or not self.edits:
            raise FieldError("id", "Give both 'replace:' and 'with:' (with: '' deletes), or a list of 'edits:'.")
        if self.harmless and (self.common or self.unstable):
            raise FieldError("harmless", "A harmless edit is not a mistake. Remove 'common' and 'unstable'.")
        self.title = self.title or self.id.replace("_", " ").capitalize()


@dataclass(kw_only=True)
class Data(Strict):
    path: str | None = None
    url: str | None = None
    """Downloaded on first use."""
    sha256: str | None = None
    replaces: str | None = None
    """A string literal of the reference to swap for this file's path."""

    def __post_init__(self) -> None:
        if (self.path is None) == (self.url is None):
            raise FieldError("path", "Give either 'path:' or 'url:'.")
        if self.url and not re.fullmatch("[0-9a-fA-F]{64}", self.sha256 or ""):
            raise FieldError("url", "A download needs its checksum. Add 'sha256:' with 64 hex digits.")


@dataclass(kw_only=True)
class Late(Strict):
    per_day: Decimal = Decimal(0)
    """The share of the score lost for each day or part of one, from 0 to 1."""
    until: datetime | None = None
    """No work is accepted after this time."""

    def __post_init__(self) -> None:
        if not 0 <= self.per_day <= 1:
            raise FieldError("per_day", "'per_day' is a share of the score. For 10%, write 0.1.")


@dataclass(kw_only=True)
class Group(Strict):
    weight: Decimal
    """Its share of the course total, against the weights of the other groups."""
    banks: list[str]
    """The ids of its banks. Each weighs the same, by percentage."""
    drop_lowest: int = 0
    """How many of a student's lowest percentages to leave out. One always remains."""

    def __post_init__(self) -> None:
        if not 0 <= self.weight < 10**6:
            raise FieldError("weight", "'weight' must be 0 or more, and under a million.")
        if self.drop_lowest < 0:
            raise FieldError("drop_lowest", "'drop_lowest' must be 0 or more.")


@dataclass(kw_only=True)
class CourseSettings:
    """What course.yaml says, beyond the defaults that each bank has taken from it."""

    title: str = ""
    time_zone: ZoneInfo | None = None
    roster: Path | None = None
    groups: dict[str, Group] = field(default_factory=dict)


@dataclass(kw_only=True, eq=False)
class Bank:
    path: Path
    course: CourseSettings
    id: str
    title: str
    instructions: str
    questions: list[AnyQuestion]
    #: Names under `data`, or absolute paths.
    files: list[str]
    reference: Path | None
    edits: list[Edit]
    mistakes: dict[str, Mistake]
    #: The ids of the built-in mistakes that are not tried.
    left_out: frozenset[str]
    #: The most runs that the search for built-in mistakes may make. With 0 there is no search.
    search_runs: int
    #: Each `path` is absolute.
    data: dict[str, Data]
    practice: bool
    #: Like every time in a bank, it has a fixed offset from UTC.
    opens: datetime | None
    due: datetime | None
    late: Late | None
    attempts: int | None
    keep: Literal["last", "first", "best"]
    #: What the server shows before staff release the feedback.
    disclosure: Level
    time_limit: float
    #: In megabytes. None is half of the machine's memory.
    memory_limit: float | None
    #: Every variant in use; one empty variant when nothing varies.
    variants: list[Variant]
    #: Markdown to HTML, rendered once on loading.
    html: dict[str, str]
    #: Each image that the Markdown names, as a `data:` URL.
    images: dict[str, str]
    #: Every file that it was built from, with its digest.
    inputs: dict[str, str]
    #: File and line of each key, by its path: ("questions", id, field), ("mistakes", id) or (field,).
    places: dict[tuple[str, ...], tuple[Path, int]]
    #: The questions that had points until staff dropped them.
    dropped: frozenset[str] = frozenset()

    @cached_property
    def by_id(self) -> dict[str, AnyQuestion]:
        return {question.id: question for question in self.questions}

    @cached_property
    def max_score(self) -> Points:
        return exact(sum(question.worth for question in self.questions))

    @property
    def own_files(self) -> set[Path]:
        """The bank, its mistakes, its decisions and its reference: each gives answers away."""
        named = {file for file, _ in self.places.values()}
        return {self.path, *self.decisions_paths, *named, *filter(None, [self.reference])}

    @cached_property
    def decisions_paths(self) -> list[Path]:
        """Where its decisions file may lie: beside it, named after its file or its id."""
        stems = dict.fromkeys([self.path.stem, self.id])
        return [self.path.parent / f"{stem}.decisions{ending}" for stem in stems for ending in (".yaml", ".yml")]

    @property
    def zone(self) -> tzinfo:
        """The zone of times that name none, and of the calendar by which late days are counted."""
        return self.course.time_zone or (self.due.tzinfo if self.due else None) or UTC

    @property
    def course_folder(self) -> Path:
        """The folder that holds questions/, or the bank's own if it lies elsewhere."""
        folder = self.path.parent
        return folder.parent if folder.name == "questions" else folder

    @property
    def templates(self) -> Path:
        return self.course_folder / "templates"

    @property
    def names_figures(self) -> bool:
        return any(FIGURE.search(self.html[question.explanation]) for question in self.questions)

    def is_open(self, now: datetime) -> bool:
        return self.opens is None or now >= self.opens

    def where(self, *path: str) -> str:
        while path and path not in self.places:
            path = path[:-1]
        file, line = self.places.get(path, (self.path, 1))
        return f"{shown(file)}:{line}"

    def fault(self, question: AnyQuestion, error: FieldError) -> GraderError:
        name = "answer" if error.field == "value" and question.value is None else error.field
        return GraderError(f"Question '{question.id}': {error}", self.where("questions", question.id, name))

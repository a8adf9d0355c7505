"""The bank, the course and the mistakes file as their authors write them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union

from pydantic import Field, TypeAdapter

from grader.bank.decisions import Decisions
from grader.bank.library_ids import BUILT_IN_IDS, no_such_mistake
from grader.bank.model import Data, Edit, Group, Late, Mistake
from grader.errors import FieldError
from grader.questions import TYPES, AnyQuestion
from grader.questions.base import Strict
from grader.records import Level

if TYPE_CHECKING:
    TypedQuestion = AnyQuestion
else:
    TypedQuestion = Annotated[Union[*TYPES.values()], Field(discriminator="type")]


@dataclass(kw_only=True)
class WholeNumbers(Strict):
    from_: int
    to: int
    """Included."""
    step: Annotated[int, Field(gt=0)] = 1


@dataclass(kw_only=True)
class PolicyKeys(Strict):
    """What a bank may leave to the 'defaults' of its course."""

    opens: datetime | None = None
    """Before this time, students see nothing of the bank."""
    due: datetime | None = None
    """With its time zone, unless course.yaml has a 'time_zone'."""
    late: Late | None = None
    """Without it, late work is not accepted."""
    attempts: Annotated[int, Field(gt=0)] | None = None
    keep: Literal["last", "first", "best"] = "last"
    """Which of a student's submissions counts."""
    disclosure: Level | None = None
    """What the server shows before staff release the feedback. The default is 'receipt'."""


@dataclass(kw_only=True)
class CourseFile(Strict):
    title: str = ""
    time_zone: str | None = None
    """Such as America/New_York. Times may then be local, and late days follow its calendar."""
    roster: Annotated[str, Field(pattern=r"^[^\x00]*$")] | None = None
    """A table of the class. The path is relative to this file."""
    defaults: PolicyKeys = field(default_factory=PolicyKeys)
    """For every bank that does not set them itself."""
    groups: dict[str, Group] = field(default_factory=dict)
    """How the banks add up to the course total. Without groups, every graded bank weighs the same."""


@dataclass(kw_only=True)
class BankFile(PolicyKeys):
    title: str = ""
    id: str = ""
    """Keys stored work and each student's variant. The default is the file's name."""
    instructions: str = ""
    """The task, in Markdown."""
    files: list[str] = field(default_factory=list)
    """Names under 'data', or paths: all that students are given."""
    reference: str | None = None
    """The solution: a Python script or a Jupyter notebook. Paths are relative to this file."""
    edits: list[Edit] = field(default_factory=list)
    """Made to the reference before anything else. Its file stays unchanged."""
    mistakes: list[Mistake] | str = field(default_factory=list)
    """A file of mistakes, or the list itself."""
    library: bool | list[str] = True
    """Whether to search for built-in mistakes too, or the ids of those to leave out."""
    search_runs: Annotated[int, Field(gt=0, le=100_000)] = 600
    """The most runs of the reference that this search may make."""
    data: dict[str, Data | str] = field(default_factory=dict)
    """Each name replaces the reference's top-level assignment of it with the file's path."""
    vary: dict[str, list[Any] | WholeNumbers] = field(default_factory=dict)
    """Top-level names of the reference, and the values from which each student gets one."""
    leave_out: list[dict[str, Any]] = field(default_factory=list)
    """Variants that nobody gets, such as {seed: 7}."""
    time_limit: Annotated[float, Field(gt=0, le=86400)] = 60
    """Seconds for one run of the reference."""
    memory_limit: Annotated[float, Field(gt=0)] | None = None
    """Megabytes for one run of the reference. The default is half of the machine's memory."""
    practice: bool = False
    """Answers may be shown at once."""
    questions: list[TypedQuestion]

    def __post_init__(self) -> None:
        if not self.questions:
            raise FieldError("questions", "There are no questions. Add one.")
        for name in self.library if isinstance(self.library, list) else ():
            if name not in BUILT_IN_IDS:
                raise FieldError("library", no_such_mistake(name, BUILT_IN_IDS))
        for name in ("edits", "mistakes", "vary"):
            if getattr(self, name) and not self.reference:
                raise FieldError(name, f"'{name}' applies to a reference solution. Add 'reference:'.")


SCHEMAS: dict[str, Any] = {"bank": BankFile, "course": CourseFile, "mistakes": list[Mistake], "decisions": Decisions}


def json_schema(name: str) -> dict[str, Any]:
    schema = TypeAdapter(SCHEMAS[name]).json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_as_editors_see_it(schema)}


def _as_editors_see_it(node: Any) -> Any:
    """We read every scalar as text, but an editor takes `0.001` for a number, so text must allow both."""
    if isinstance(node, list):
        return list(map(_as_editors_see_it, node))
    if not isinstance(node, dict):
        return node
    if node.get("format") == "date-time":
        # That format demands a zone, which a local time lacks.
        return {key: value for key, value in node.items() if key != "format"}
    if node.get("type") == "string" and not node.keys() & {"const", "enum", "format"}:
        return {**node, "type": ["string", "number", "boolean"]}
    return {key: _as_editors_see_it(value) for key, value in node.items()}

"""An answer in the student's own words, which staff mark against a rubric."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from grader.errors import FieldError
from grader.questions.base import Question, as_text
from grader.records import Answer, Value


@dataclass(kw_only=True)
class OpenQuestion(Question[str, None]):
    type: Literal["open"]
    rubric: list[str] | str
    """What a full answer says, as Markdown. Students see it with the explanation."""

    @property
    def criteria(self) -> list[str]:
        return [self.rubric] if isinstance(self.rubric, str) else self.rubric

    def check(self) -> None:
        if self.value is not None or self.accept is not None:
            raise FieldError("value", "Staff mark an open question. Remove 'value' and 'accept'.")
        if not any(self.criteria):
            raise FieldError("rubric", "The rubric is empty. List what a full answer says.")

    def markdown(self) -> Iterator[str]:
        yield from super().markdown()
        yield from self.criteria

    def read(self, answer: Answer, decimal_comma: bool = False) -> str:
        return as_text(answer)

    def show(self, reading: str) -> str:
        return reading

    def solve(self, values: Sequence[Value]) -> None:
        return None

    def credit(self, reading: str, solution: None) -> None:
        return None

    def accepts(self, solution: None) -> str:
        return " · ".join(self.criteria)

    def reveal(self, solution: None) -> dict[str, Any]:
        return {"rubric": self.criteria}

"""The question types. A new one is a module here, a template, and a line in TYPES."""

from grader.questions.base import AnyQuestion, Question
from grader.questions.choice import ChoiceQuestion
from grader.questions.multiple import MultipleQuestion
from grader.questions.number import NumberQuestion
from grader.questions.open import OpenQuestion
from grader.questions.table import TableQuestion
from grader.questions.text import TextQuestion

TYPES: dict[str, type[AnyQuestion]] = {
    "choice": ChoiceQuestion,
    "multiple": MultipleQuestion,
    "number": NumberQuestion,
    "open": OpenQuestion,
    "table": TableQuestion,
    "text": TextQuestion,
}

__all__ = ["TYPES", "AnyQuestion", "Question"]

"""What to look for in a notebook, for each of a bank's questions."""

import re
from dataclasses import dataclass, field

from grader.bank import Bank
from grader.notebooks.terms import METRICS, SUPERLATIVES, Terms, outermost, terms
from grader.questions import AnyQuestion
from grader.questions.options import OptionsQuestion

_MENTIONED_NUMBER = re.compile(r"(?i)^\W*(?:q|question|exercise|problem|task) ?(\d+[a-z]?)\b")
_NUMBERED_ID = re.compile(r"(?i)(?:q|question|ex|exercise|problem|task)[_-]?0?(\d+[a-z]?)(?:[_-].*)?")
_PART = re.compile(r"^\D+\d+[_-](\d+)(?:[_-]|$)")
_INSTRUCTIONS = re.compile(r"(?i)\w+ (?:decimal|significant|digit)\w*(?: (?:places?|figures?|digits?))?|\{\{.*?\}\}")
_SUBSCRIPT = re.compile(r"\[([^\[\]]*)\]")


@dataclass(eq=False)
class Asked:
    question: AnyQuestion
    #: The number that it has in a notebook, if that can be told.
    label: str
    #: It is a question of the homework, and not optional working. It stays one if staff drop it.
    is_graded: bool
    #: Those of the sentence that asks, and those of the whole prompt.
    terms: Terms
    context: Terms
    #: The terms that say which of a series of values it is, such as a column's name or a setting. All must be shown.
    keys: Terms
    #: The other questions about the same measure, which its value must be told from.
    siblings: "list[Asked]" = field(default_factory=list)
    #: The other graded questions that have its number.
    other_parts: "list[Asked]" = field(default_factory=list)

    @property
    def is_numbered_by_place(self) -> bool:
        """Its label is a guess, which the notebook's own words overrule."""
        return not _own_label(self.question)

    @property
    def part_label(self) -> str:
        """`2.1`, for the id `q2_1`. A notebook may head it so, or only with the 2."""
        match = _PART.search(self.question.id)
        return f"{self.label}.{match[1]}" if match and self.label else ""

    @property
    def metrics(self) -> Terms:
        return self.terms & METRICS

    @property
    def derived(self) -> Terms:
        return outermost(self.terms - self.keys)

    @property
    def takes_a_number(self) -> bool:
        """Whether a measured number answers it. "Which C is best?" has numbers for options, but is a choice."""
        if isinstance(self.question, OptionsQuestion):
            is_selection = self.terms & SUPERLATIVES and not self.derived and not self.question.closest
            return self.question.type == "choice" and bool(self.question.numbers) and not is_selection
        return self.question.type == "number"


def asked_in(bank: Bank) -> list[Asked]:
    graded = [question.id for question in bank.questions if question.points or question.id in bank.dropped]
    labels = {question.id: _own_label(question) for question in bank.questions}
    if not any(labels[name] for name in graded):
        # A notebook numbers the questions that earn points, and not the working in between.
        labels |= {name: str(number) for number, name in enumerate(graded, 1)}
    all_asked = [_asked(question, labels[question.id], question.id in graded) for question in bank.questions]
    for one in all_asked:
        one.siblings = [other for other in all_asked if _are_siblings(one, other)]
        one.other_parts = [
            each for each in all_asked if each is not one and each.is_graded and each.label == one.label != ""
        ]
    return all_asked


def _own_label(question: AnyQuestion) -> str:
    match = _MENTIONED_NUMBER.match(question.prompt) or _NUMBERED_ID.fullmatch(question.id)
    return match[1].lower() if match else ""


def _asked(question: AnyQuestion, label: str, is_graded: bool) -> Asked:
    # A long prompt describes the whole task, and ends with what it asks for.
    prompt = _INSTRUCTIONS.sub(" ", _MENTIONED_NUMBER.sub("", question.prompt)).strip()
    sentences = re.split(r"(?<=[.?!])\s+", prompt)
    sentence = next((each for each in reversed(sentences) if each.endswith("?")), sentences[0])
    in_prompt = terms(sentence)
    subscripts = map(terms, _SUBSCRIPT.findall(question.value or ""))
    keys = frozenset(term for each in subscripts if each <= in_prompt for term in each)
    return Asked(question, label, is_graded, in_prompt, terms(prompt), keys)


def _are_siblings(one: Asked, other: Asked) -> bool:
    is_same_value = one is other or (one.question.value and one.question.value == other.question.value)
    is_same_measure = one.derived == other.derived and (one.metrics == other.metrics or one.derived)
    return bool(other.takes_a_number and is_same_measure and not is_same_value)

"""A diagnosis as a student is told of it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from grader.bank import Bank
from grader.bank.variants import fill
from grader.marking.marker import REMEMBERED
from grader.questions.base import as_text
from grader.questions.tolerance import as_decimal
from grader.records import Blame, Deviation, Diagnosis, Key, Level, Result, Value
from grader.reports.giveaways import answers_held, follows_simply

_LONGEST_NAME = 60


class QuestionName(NamedTuple):
    """A question as the student saw it."""

    number: int
    #: The start of its prompt, as plain text.
    text: str

    def __str__(self) -> str:
        return f"{self.number}. {self.text}"


class Comparison(NamedTuple):
    id: str
    number: int
    yours: str
    mistaken: str
    right: str


class Quote(NamedTuple):
    """The student's own code, in which a mistake shows."""

    #: Such as "cell 14".
    place: str
    #: Plain text.
    code: str
    #: Markdown that follows the code.
    remark: str
    #: A sentence of plain text: what the solution gives with the same change.
    proof: str


class Scope(NamedTuple):
    """What is said of a mistake beyond its title and its `say`."""

    #: The questions that it touched.
    questions: list[QuestionName]
    #: Markdown: what was changed in the solution to get the student's numbers.
    detail: str
    defensible: bool
    quote: Quote | None


class Finding(NamedTuple):
    likely: bool
    #: Each mistake's title, and what its author says about it.
    mistakes: list[tuple[str, str]]
    #: One for each of `mistakes`.
    scopes: list[Scope]
    comparisons: list[Comparison]
    #: It would come on top of the likely cause.
    is_additional: bool

    @property
    def defensible(self) -> bool:
        return all(each.defensible for each in self.scopes)

    @property
    def heading(self) -> str:
        if self.likely:
            return "You likely took another way" if self.defensible else "The likely cause"
        return "You may have taken another way" if self.defensible else "Worth checking"


class Findings:
    def __init__(self, bank: Bank, level: Level) -> None:
        self._bank, self._level = bank, level
        self._numbers = {name: number for number, name in enumerate(bank.by_id, 1)}
        self.name = lru_cache(REMEMBERED)(self._name)
        self._holds_answer = lru_cache(REMEMBERED)(self._find_answer)
        self._written = lru_cache(REMEMBERED, typed=True)(lambda name, value: as_text(bank.by_id[name].typed(value)))

    def __call__(self, result: Result) -> list[Finding]:
        findings: list[Finding] = []
        sure = {name for each in result.diagnoses if each.confidence == "likely" for name in each.mistakes}
        for diagnosis in result.diagnoses:
            is_likely = diagnosis.confidence == "likely"
            blames = [each for each in diagnosis.blames if is_likely or each.deviation.id not in sure]
            if self._level != "full":
                blames = [each for each in blames if not self._gives_away(each, diagnosis, result.key)]
            if blames:
                findings.append(
                    Finding(
                        likely=is_likely,
                        mistakes=[(each.deviation.title, each.deviation.say) for each in blames],
                        scopes=[self._scope(each, result, len(diagnosis.blames)) for each in blames],
                        comparisons=self._comparisons(diagnosis, blames, result) if self._level == "full" else [],
                        is_additional=not is_likely and any(each.likely for each in findings),
                    )
                )
        return findings

    def _name(self, question: str, key: Key) -> QuestionName:
        prompt = fill(self._bank.by_id[question].prompt, key.variant)
        plain = " ".join(re.sub(r"!?\[([^\]]*)\]\([^)]*\)|[`$]|\*\*", r"\1", prompt).split())
        if len(plain) > _LONGEST_NAME:
            plain = plain[:_LONGEST_NAME].rpartition(" ")[0] + "…"
        return QuestionName(self._numbers[question], plain)

    def _scope(self, blame: Blame, result: Result, changes: int) -> Scope:
        return Scope(
            questions=sorted(self.name(each, result.key) for each in blame.questions),
            detail=blame.deviation.detail if self._level == "full" else "",
            defensible=blame.deviation.defensible,
            quote=_quote(blame, result, changes),
        )

    def _gives_away(self, blame: Blame, diagnosis: Diagnosis, key: Key) -> bool:
        """`check` holds the bank's own texts to this. A built-in one was written for no bank, so it is judged here."""
        if not blame.deviation.is_built_in:
            return False
        is_one_step_away = any(follows_simply(diagnosis.gives[name], key.answers[name]) for name in blame.questions)
        return is_one_step_away or self._holds_answer(blame.deviation, key)

    def _find_answer(self, deviation: Deviation, key: Key) -> bool:
        return any(answers_held(f"{deviation.title}. {deviation.say}", self._bank, key))

    def _comparisons(self, diagnosis: Diagnosis, blames: list[Blame], result: Result) -> list[Comparison]:
        comparisons = []
        for name in sorted({name for each in blames for name in each.questions}, key=self._numbers.__getitem__):
            mark, values = result.marks[name], (diagnosis.gives[name], *diagnosis.also_gives[name])
            mistaken = _range_of(self._as_typed(name, each) for each in values)
            right = self._as_typed(name, result.key.answers[name])
            comparisons.append(
                Comparison(name, self._numbers[name], mark.read_as or as_text(mark.text), mistaken, right)
            )
        return comparisons

    def _as_typed(self, name: str, value: Value) -> str:
        is_hashable = not isinstance(value, list | dict)
        return self._written(name, value) if is_hashable else as_text(self._bank.by_id[name].typed(value))


def _quote(blame: Blame, result: Result, changes: int) -> Quote | None:
    if blame.sighting is None:
        return None
    mark = result.marks[blame.borne_out_by]
    gives = "can give" if blame.deviation.unstable else "gives"
    made = "that change" if changes == 1 else "that change and one other"
    proof = f"With {made}, our solution {gives} your {mark.read_as or as_text(mark.text):.60}."
    return Quote(blame.sighting.place, blame.sighting.code, blame.sighting.remark, proof)


def _range_of(written: Iterable[str]) -> str:
    """What a cause's runs gave. Those of an unstable mistake differ."""
    texts = list(dict.fromkeys(written))
    numbers = sorted((number, text) for text in texts if len(texts) > 1 and (number := as_decimal(text)) is not None)
    return f"{numbers[0][1]} to {numbers[-1][1]}" if len(numbers) == len(texts) else " or ".join(texts)

"""Which of the reference's intermediate values are worth asking for, because they tell causes apart."""

import ast
import json
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from math import log
from typing import NamedTuple

from grader.diagnosis.catalogue import Catalogue
from grader.diagnosis.search import Search
from grader.key.build import KeyBuilder
from grader.questions.tolerance import Tolerance
from grader.records import Key
from grader.runs.job import Purpose
from grader.syntax import assigned, parse

#: Students will fill in a few more fields, but not many.
MOST_VALUES = 4
SIGNIFICANT_FIGURES = 4
#: In nats. A value that says less than this about the cause is not worth a field.
LEAST_INFORMATION = 0.02
_NUMBERS_OF = "__import__('grader.runs.values').runs.values.numbers_among(globals(), {names})"


class Working(NamedTuple):
    #: Each with how many causes can be told from all others, once it and those before it are asked for.
    expressions: dict[str, int]
    told_apart_now: int
    causes: int
    #: What each of the expressions gives.
    values: dict[str, float]


def working_to_ask(builder: KeyBuilder, key: Key, seconds: float | None = None) -> Working:
    """With `seconds`, it goes by the commonest causes, as many as can be run in that time."""
    # Each cause is run twice: for the answers, and then for the working.
    half = None if seconds is None else seconds / 2
    search, bank = Search(builder, half), builder.bank
    catalogue = search.singles(key)
    right, *by_cause = _numbers(builder, search, catalogue, key, half)
    # The right work is one of the things to tell a cause from.
    answers = [key.answers, *(cause.values for cause in catalogue.singles.values())]
    computed = [question for question in bank.questions if question.value]
    seen: list[Hashable] = [tuple(question.typed(values[question.id]) for question in computed) for values in answers]
    weights = [0.0, *(catalogue.deviations[label].weight for label in catalogue.singles)]
    weights[0] = sum(weights) or 1

    def with_value(expression: str) -> list[Hashable]:
        values = (each.get(expression, right[expression]) for each in (right, *by_cause))
        return [(before, f"{value:.{SIGNIFICANT_FIGURES}g}") for before, value in zip(seen, values, strict=True)]

    asked = {ast.unparse(parse(each.value.strip())) for each in computed if each.value and isinstance(each, Tolerance)}
    candidates = [expression for expression in right if expression not in asked]
    now = _told_apart(seen)
    chosen: dict[str, int] = {}
    while candidates and len(chosen) < MOST_VALUES:
        best = max(candidates, key=lambda each: _entropy(with_value(each), weights))
        if _entropy(with_value(best), weights) < _entropy(seen, weights) + LEAST_INFORMATION:
            break
        seen = with_value(best)
        chosen[best] = _told_apart(seen)
    return Working(chosen, now, len(by_cause), {each: right[each] for each in chosen})


def _numbers(
    builder: KeyBuilder, search: Search, catalogue: Catalogue, key: Key, seconds: float | None
) -> list[dict[str, float]]:
    """The candidates' values by their expressions: without an edit, and then under each single cause."""
    expression = _NUMBERS_OF.format(names=_named_once(builder.texts[0]))
    job = builder.job(key.variant, purpose=Purpose.DIAGNOSIS)._replace(
        texts=(*builder.texts, expression),
        wanted=(len(builder.texts),),
        time_limit=min(builder.bank.time_limit, search.plan.time_limit),
        edits_import=search.plan.modules,
    )
    edited = [job._replace(changes=tuple(search.splices([label]))) for label in catalogue.singles]
    runs = builder.runner.run([builder.job(key.variant), job, *edited], seconds)[1:]
    return [{} if run.error else run.values[0] for run in runs]


def _named_once(source: str) -> list[str]:
    """The top-level names with one meaning. What a loop leaves behind is no value that a student could be asked for."""
    body = parse(source).body
    everywhere = Counter(
        name
        for each in body
        if not isinstance(each, ast.FunctionDef)
        for node in ast.walk(each)
        for name in assigned(node)
    )
    return [
        name
        for each in body
        if isinstance(each, ast.Assign | ast.AnnAssign)
        for name in assigned(each)
        if everywhere[name] == 1
    ]


def _entropy(seen: Sequence[Hashable], weights: Sequence[float]) -> float:
    shares: dict[Hashable, float] = {}
    total = sum(weights)
    for answers, weight in zip(seen, weights, strict=True):
        shares[answers] = shares.get(answers, 0) + weight / total
    return -sum(share * log(share) for share in shares.values())


def _told_apart(seen: Sequence[Hashable]) -> int:
    counts = Counter(seen)
    return sum(counts[each] == 1 for each in seen[1:])


def prompt_for(expression: str) -> str:
    return f"What is your value of `{expression}`?"


def as_yaml(working: Working, taken: Sequence[str]) -> Iterator[str]:
    """Entries for the bank's `questions:`, whose ids are not among those `taken`."""
    taken = [*taken]
    for expression, told_apart in working.expressions.items():
        name = re.sub(r"\W+", "_", expression).strip("_")
        while name.casefold() in map(str.casefold, (*taken, "student")):
            name += "_value"
        taken.append(name)
        yield f"- id: {name}  # With it, {told_apart} of {working.causes}."
        yield "  type: number"
        yield f"  prompt: {json.dumps(prompt_for(expression), ensure_ascii=False)}"
        yield f"  value: {json.dumps(expression, ensure_ascii=False)}"
        yield f"  sig: {SIGNIFICANT_FIGURES}"
        yield "  points: 0"

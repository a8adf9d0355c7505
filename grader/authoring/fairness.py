"""Keys that a student who did everything right could still miss: ties, and values on a rounding edge."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from grader.diagnosis.library.ties import last_among_equals
from grader.key.build import KeyBuilder, passes
from grader.questions import AnyQuestion
from grader.questions.options import OptionsQuestion
from grader.questions.tolerance import Tolerance, round_to
from grader.records import Key
from grader.runs.edits import overlap

#: As shares of the last digit asked for: near enough to mention, and near enough for a CPU to decide.
NEAR_EDGE, ON_EDGE = Decimal("0.05"), Decimal("0.01")


def edges(question: AnyQuestion, key: Key, within: Decimal) -> Iterator[str]:
    """A message for each right value that is `within` this share of a digit of rounding the other way."""
    if isinstance(question, Tolerance) and question.value:
        outcomes = question.outcomes(key.accepted[question.id][0])
        for outcome in outcomes:
            value = Decimal(repr(outcome.number))
            step = question.step(value)
            if step and step / 2 - abs(value - round_to(value, step)) <= step * within:
                what = f"a cell of '{question.id}'" if len(outcomes) > 1 else f"'{question.id}'"
                yield f"{what} is {value:.8g}, on a rounding edge at {question.rule}"


def ties(builder: KeyBuilder, keys: Sequence[Key]) -> list[list[str]]:
    """For each key, the options that are right only because they come first among equals.

    The reference is run once more with every search for a maximum or minimum going backwards.
    """
    questions = [each for each in builder.bank.questions if isinstance(each, OptionsQuestion) and each.value]
    changes = last_among_equals(builder.texts)
    found: list[list[str]] = [[] for _ in keys]
    if not questions or not changes or not keys or overlap(changes):
        return found
    jobs = [builder.job(keys[0].variant), *(builder.job(key.variant, changes) for key in keys)]
    for key, run, messages in zip(keys, builder.runner.run(jobs)[1:], found, strict=True):
        if run.error:
            continue
        for question in questions:
            other, accepted = builder.values(run)[question.id], key.accepted[question.id]
            if not passes(question, other, question.solve(accepted)):
                messages.append(
                    f"'{question.id}' is a tie between {question.typed(accepted[0])} and {question.typed(other)}"
                )
    return found

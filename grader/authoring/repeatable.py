"""Whether the reference gives the same answers on every run and on every day, in every variant."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.bank.variants import in_words
from grader.errors import FieldError, GraderError
from grader.key.build import KeyBuilder, runs_differ
from grader.records import Value, Variant
from grader.runs.job import Purpose

#: Sums that threads add up in another order differ by less than this share.
_ROUNDING_NOISE = 1e-9
_CLOCK_WORDS = re.compile(r"\b(today|now|utcnow|time|time_ns|localtime|gmtime|strftime)\b")


class _Difference(NamedTuple):
    variant: Variant
    first: Value
    second: Value


def unrepeatable(builder: KeyBuilder, variants: Sequence[Variant]) -> Iterator[GraderError]:
    """A fault for each expression whose value changes from run to run, or with the date, whatever the tolerance."""
    random = _differences(builder, variants, Purpose.REPEAT)
    names_the_clock = any(map(_CLOCK_WORDS.search, builder.texts))
    dated = _differences(builder, variants if names_the_clock else variants[:1], Purpose.OTHER_DAY)
    for index, (question, field) in enumerate(builder.sources.expressions):
        if index in random:
            difference = random[index]
            message = runs_differ(difference.first, difference.second)
        elif index in dated:
            difference = dated[index]
            message = (
                f"It depends on the date or the clock: the reference gave {difference.first!r:.60}, and "
                f"{difference.second!r:.60} with the clock put forward. Write the date out, and tell students which."
            )
        else:
            continue
        if difference.variant:
            message = f"With {in_words(difference.variant)}: {message}"
        yield builder.bank.fault(question, FieldError(field, message))


def _differences(builder: KeyBuilder, variants: Sequence[Variant], purpose: Purpose) -> dict[int, _Difference]:
    """By the expression's index, the first variant in which a run for this purpose differs from the right run."""
    jobs = [builder.job(variant, purpose=each) for variant in variants for each in (Purpose.ANSWERS, purpose)]
    runs = builder.runner.run(jobs) if jobs else []
    found: dict[int, _Difference] = {}
    for variant, right, other in zip(variants, runs[::2], runs[1::2], strict=True):
        if other.error:
            if purpose == Purpose.OTHER_DAY:
                other = other._replace(error=f"With the date put forward by a year: {other.error}")
            raise builder.failure(other, variant)
        for index, (first, second) in enumerate(zip(right.values, other.values, strict=True)):
            if not _agree(first, second):
                found.setdefault(index, _Difference(variant, first, second))
    return found


def _agree(first: Value, second: Value) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=_ROUNDING_NOISE) or (math.isnan(first) and math.isnan(second))
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_agree(first[name], second[name]) for name in first)
    if isinstance(first, list) and isinstance(second, list):
        if all(isinstance(item, str) for item in (*first, *second)):
            # Ticked options may come in any order. Where the order counts, building the key has compared them.
            return sorted(first) == sorted(second)
        return len(first) == len(second) and all(map(_agree, first, second))
    return bool(first == second)

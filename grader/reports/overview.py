"""The figures behind the class page."""

import math
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from operator import sub
from statistics import correlation, median
from typing import NamedTuple

from grader.bank import Bank
from grader.diagnosis.unexplained import unexplained
from grader.marking.marker import FAULTY
from grader.marking.staff_marks import credit_for_mistakes
from grader.questions import AnyQuestion
from grader.questions.base import as_text
from grader.questions.number import NumberQuestion
from grader.records import Deviation, Mark, Points, Result, rounded

#: Fewer students than this agree by chance too often to doubt the key.
ALARM_QUORUM = 3
MAX_BARS = 12


class QuestionRow(NamedTuple):
    question: AnyQuestion
    answered: int
    #: The share of answers that are right.
    right: float | None
    #: The correlation between this question's points and those of the others.
    discrimination: float | None


class MistakeRow(NamedTuple):
    mistake: Deviation
    likely: int
    possible: int


class OtherWay(NamedTuple):
    """A defensible way that students took, and what full credit for it would change."""

    row: MistakeRow
    students_gaining: int
    points_gained: float


class Overview:
    def __init__(self, bank: Bank, results: Sequence[Result]) -> None:
        self._bank, self._results = bank, results
        self._value = cache(lambda name, mark: _value(bank.by_id[name], mark))
        self.max_score = rounded(bank.max_score)
        scores = sorted(float(result.score) for result in results)
        self.mean = sum(scores) / len(scores) if scores else 0.0
        self.median = median(scores) if scores else 0.0
        self.distribution = self._distribution(scores)
        self.alarms: list[str] = []
        self.questions = self._questions()
        #: Every cause that was named, and of those the ones that are errors.
        self.commonest = self._mistakes()
        self.mistakes = [row for row in self.commonest if not row.mistake.defensible]
        self.other_ways = [self._other_way(row) for row in self.commonest if row.mistake.defensible]
        self.awaits_search = any(result.diagnoses.await_search for result in results)

    def _distribution(self, scores: list[float]) -> list[tuple[str, int]]:
        """A label and a count for each bar of the histogram."""
        width = max(1, math.ceil(self.max_score / MAX_BARS))
        counts = Counter(int(score // width) for score in scores)
        # A bonus can lie beyond the maximum.
        last_bar = max([int(self.max_score // width), *counts])
        one_score_each = width == 1 and all(score.is_integer() for score in scores)
        bars = []
        for bar in range(min(last_bar + 1, 2 * MAX_BARS)):
            start = bar * width
            is_exact = one_score_each or start >= self.max_score
            bars.append((f"{start}" if is_exact else f"{start}+", counts[bar]))
        return bars

    def _questions(self) -> list[QuestionRow]:
        if not self._results:
            return []
        questions = self._bank.questions
        columns = zip(*(result.marks.values() for result in self._results), strict=True)
        marks = dict(zip(self._bank.by_id, columns, strict=True))
        points = {each.id: [float(mark.points) for mark in marks[each.id]] for each in questions if each.points}
        totals = list(map(math.fsum, zip(*points.values(), strict=True)))
        rows = []
        for question in questions:
            given = Counter(marks[question.id])
            counts = {mark: count for mark, count in given.items() if mark.status not in ("blank", "needs_review")}
            answered = sum(counts.values())
            right = sum(count for mark, count in counts.items() if mark.status == "correct")
            if answered > 2 * right:
                self._raise_alarm(question, counts, answered)
            discrimination = _item_rest(points[question.id], totals) if question.points else None
            rows.append(QuestionRow(question, answered, right / answered if answered else None, discrimination))
        return rows

    def _raise_alarm(self, question: AnyQuestion, counts: dict[Mark, int], answered: int) -> None:
        rejected: Counter[str] = Counter()
        for mark, count in counts.items():
            if mark.status != "correct" and not mark.comment:
                rejected[self._value(question.id, mark)] += count
        copied = ""
        if len(self._bank.variants) > 1 and question.value:
            copied = " With different variants, they may have shared it."
        for value, count in rejected.most_common(1):
            if count >= ALARM_QUORUM and count > answered / 2:
                self.alarms.append(
                    f"{count} of {answered} answered {value} to '{question.id}', which the key rejects.{copied}"
                )

    def _mistakes(self) -> list[MistakeRow]:
        likely: Counter[str] = Counter()
        possible: Counter[str] = Counter()
        named: dict[str, Deviation] = {}
        for diagnoses, count in Counter(result.diagnoses for result in self._results).items():
            named.update({blame.deviation.id: blame.deviation for each in diagnoses for blame in each.blames})
            sure = {name for each in diagnoses if each.confidence == "likely" for name in each.mistakes}
            likely.update(dict.fromkeys(sure, count))
            possible.update(dict.fromkeys({name for each in diagnoses for name in each.mistakes} - sure, count))
        rows = [MistakeRow(m, likely[name], possible[name]) for name, m in named.items()]
        rows.sort(key=lambda row: (-row.likely, -row.possible, row.mistake.id))
        # Students with different variants, or an unstable mistake, agree on a cause but not on a value.
        if rows and not self.alarms and rows[0].likely >= max(ALARM_QUORUM, len(self._results) // 2 + 1):
            what = "took the same other way" if rows[0].mistake.defensible else "made the same mistake"
            self.alarms.append(f"{rows[0].likely} of {len(self._results)} {what}: {rows[0].mistake.title}.")
        return rows

    def _other_way(self, row: MistakeRow) -> OtherWay:
        gains: list[Points] = []
        for result in self._results if row.likely else ():
            shares = credit_for_mistakes(result, {row.mistake.id: Decimal(1)})
            wrong = [name for name, share in shares.items() if share and result.marks[name].status in FAULTY]
            if gain := sum(self._bank.by_id[name].worth - result.marks[name].points for name in wrong):
                gains.append(gain)
        return OtherWay(row, len(gains), rounded(sum(gains)))

    def unexplained(self) -> list[tuple[str, str, int]]:
        """The class's unexplained answers: question, value and count, commonest first."""
        alike: dict[tuple[Mark, ...], list[Result]] = {}
        for result in self._results:
            alike.setdefault(tuple(result.marks.values()), []).append(result)
        counts: Counter[tuple[str, str]] = Counter()
        for group in alike.values():
            for name in unexplained(group[0]):
                counts[name, self._value(name, group[0].marks[name])] += len(group)
        return [(name, value, count) for (name, value), count in counts.most_common()]


def _value(question: AnyQuestion, mark: Mark) -> str:
    """An answer at the digits that were asked for, so that 0.0128 and 0.013 are counted together."""
    if isinstance(question, NumberQuestion) and mark.reading:
        return question.written(mark.reading.value)
    return (mark.read_as or as_text(mark.text).strip())[:80]


def _item_rest(points: list[float], totals: list[float]) -> float | None:
    """The correlation of a question's points with the rest of the score. None if either never varies."""
    rest = list(map(sub, totals, points))
    # Noise in the subtraction is not variation.
    both_vary = min(max(points) - min(points), max(rest) - min(rest)) > 1e-9
    return correlation(points, rest) if both_vary else None

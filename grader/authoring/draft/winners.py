"""The answer to "which is best?", which a solution often leaves to be read off a table or a loop's prints."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.authoring.draft.candidates import Candidate, Kind, bracketed, is_number, settings_beside, singles
from grader.authoring.draft.observing import Shown, seen
from grader.authoring.draft.task import Task
from grader.records import Value

#: A correlation matrix pairs each column with itself, which is no answer.
_BELOW_ONE = 0.999999


class Ranking(NamedTuple):
    """Numbers by name."""

    #: It gives a Series, or else pairs of a name and a number.
    expression: str
    numbers: dict[Value, Value]
    is_series: bool = False
    #: The column of a table that it is.
    detail: str = ""


def winners_in(all_shown: list[Shown], task: Task) -> Iterator[Candidate]:
    for shown in all_shown:
        for ranking in _rankings(shown, all_shown):
            numbers = {name: value for name, value in ranking.numbers.items() if None not in (name, value)}
            if numbers and all(map(is_number, numbers.values())) and ".describe(" not in shown.site.text:
                yield from _winners(ranking._replace(numbers=numbers), shown, task)


def _rankings(shown: Shown, all_shown: list[Shown]) -> Iterator[Ranking]:
    if len(shown.contents) > 1:
        if not shown.is_given and (settings := settings_beside(shown, all_shown)):
            numbers = dict(zip(singles(settings), singles(shown), strict=True))
            is_pair = (
                shown.site.pair
                and shown.site.pair == settings.site.pair
                and settings.site.node.col_offset < shown.site.node.col_offset
            )
            # The pair is safer: a mistake may change how often either variable is assigned.
            pairs = seen(shown.site.pair) if is_pair else f"zip({settings.all_of_them}, {shown.all_of_them})"
            yield Ranking(pairs, numbers)
        return
    content, code = shown.contents[0], bracketed(shown.expressions[0])
    keys = [tuple(key) if isinstance(key, list) else key for key in content.keys]
    if content.kind == "series":
        yield Ranking(code, dict(zip(keys, content.values, strict=True)), is_series=True)
    elif content.kind == "mapping":
        yield Ranking(f"{code}.items()", dict(zip(keys, content.values, strict=True)))
    elif content.kind == "matrix" and len(content.values[0]) == 2:
        yield Ranking(code, dict(content.values))
    elif content.kind == "frame" and content.keys == content.columns and len(keys) > 2:
        cells = {(row, column): content.values[i][j] for i, row in enumerate(keys) for j, column in enumerate(keys)}
        yield Ranking(f"{code}.stack()", cells, is_series=True)
    elif content.kind == "frame":
        named = zip(content.columns, *content.values, strict=True)
        columns = {name: column for name, *column in named if isinstance(name, str)}
        # An index of whole numbers most often only counts the rows.
        if len(columns) > 1 and all(isinstance(key, int) for key in keys):
            first = next(iter(columns))
            code, keys = f"{code}.set_index({first!r})", columns.pop(first)
        for name, column in columns.items():
            yield Ranking(f"{code}[{name!r}]", dict(zip(keys, column, strict=True)), is_series=True, detail=name)


def _winners(ranking: Ranking, shown: Shown, task: Task) -> Iterator[Candidate]:
    """Its highest and its lowest: the name of each, and its value."""
    code, numbers = ranking.expression, ranking.numbers
    tuples = [name for name in numbers if isinstance(name, tuple)]
    if tuples:
        if not ranking.is_series or not all(
            len(pair) == 2 and all(isinstance(n, str) for n in pair) for pair in tuples
        ):
            return
        numbers = {pair: numbers[pair] for pair in tuples if pair[0] < pair[1]}
    listed = [name for name in numbers if task.option_for(_written(name)) is not None]
    if len(listed) == len(task.options) > 0 and len(listed) < len(ranking.numbers):
        numbers = {name: numbers[name] for name in listed}
        code = f"{code}.loc[{listed}]" if ranking.is_series else f"[pair for pair in {code} if pair[0] in {listed}]"
    elif tuples:
        code = f"{code}.loc[lambda r: r < {_BELOW_ONE}]"
    rounding = task.rounding or shown.site.rounding
    digits = int(rounding.amount) if rounding and rounding.key == "decimals" and not rounding.is_percentage else None
    for choose in (max, min) if numbers else ():
        direction = choose.__name__
        winner = choose(numbers, key=numbers.__getitem__)
        after_rounding = (
            choose(numbers, key=lambda name: round(numbers[name], digits)) if digits is not None else winner
        )
        # Rounding is written out only where it decides.
        decides = after_rounding != winner
        if ranking.is_series:
            name_code = f"{code}{f'.round({digits})' if decides else ''}.idx{direction}()"
            value_code = f"{code}.{direction}()"
        else:
            number = f"round(pair[1], {digits})" if decides else "pair[1]"
            name_code = f"{direction}({code}, key=lambda pair: {number})[0]"
            value_code = f"{direction}(number for _, number in {code})"
        if tuples:
            name_code = f"' and '.join(sorted({name_code}))"
        extreme = Candidate(Kind.EXTREME, value_code, numbers[winner], shown, ranking.detail, direction)
        rivals = tuple(map(_written, numbers))
        yield extreme._replace(kind=Kind.WINNER, expression=name_code, value=_written(after_rounding), rivals=rivals)
        yield extreme


def _written(name: Value) -> Value:
    return " and ".join(name) if isinstance(name, tuple) else name

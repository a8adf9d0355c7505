"""The values in an output's text, each with the words that label it there."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from grader.notebooks.tables import Table
from grader.notebooks.terms import NUMBER, with_plain_signs

_WRAPPED = re.compile(r"\b(?:np|numpy)\.(?:u?int\d*|float\d*|str_)\(([^()]*)\)")
_PANDAS_FOOTER = re.compile(r"(?:Name|dtype|Length|Freq): .*|\[\d+ rows x \d+ columns\]")
_MAPPING_ITEM = re.compile(r"(?:^|[{,])\s*('[^']{0,80}'|\([^()]{0,160}\)|[-\d.e]{1,30}): *([-\d.e]{1,30})(?=\s*[,}]|$)")
_PAIR = re.compile(r"\(('[^']{0,80}'|[-\d.e]{1,30}), *([-\d.e]{1,30})\)")
_LIST = re.compile(r"\[((?:\s*'?[-\d.e]{1,30}'?\s*,?){3,60}+)\]")
_ROUNDING = re.compile(r"(?i)(?:\bround\w* *(?:to|off to)? *\(?\d\)?|\b\d(?= ?(?:decimal|dp\b|d\.p|digit)))(?![\d.])")
#: Such as `Ridge(alpha=0.4)`, which is what a cell shows when it ends with a fit.
_MODEL = re.compile(r"\A[A-Z]\w+\([\s\S]*\)\s*\Z")
#: Of a training log, as XGBoost and LightGBM print it, only the last round is a result.
_ROUND_OF_A_LOG = re.compile(r"\[\d+\]\s")
_PROGRESS_BAR = re.compile(r"\d%\|")
_LONGEST_LINE = 1000
#: A line with more numbers, outside a table or a list, is a dump of some array.
_MOST_IN_A_SENTENCE = 10


class Printed(NamedTuple):
    #: A number, as it was printed.
    text: str
    #: The words just before it, or its column's header.
    label: str
    #: What says which of several it is: the rest of its line, its row's name, or its key.
    row: str
    #: How many numbers follow it on its line.
    followed_by: int = 0
    #: Its index, if it is an item of a list.
    item: int | None = None
    is_in_a_table: bool = False


def plain_lines(text: str) -> list[str]:
    """Without NumPy's wrappers, footers, progress and remarks on rounding. A wrapped list is one line again."""
    if "=" in text and _MODEL.match(text):
        return []
    text = re.sub(r",[ \t]*\n +(?=[-\d'(])", ", ", _WRAPPED.sub(r"\1", with_plain_signs(text)))
    lines = (line.rpartition("\r")[2].rstrip()[:_LONGEST_LINE] for line in text.split("\n"))
    kept = []
    for line, following in pairwise([*lines, ""]):
        is_superseded = _ROUND_OF_A_LOG.match(line) and _ROUND_OF_A_LOG.match(following)
        if not is_superseded and not _PANDAS_FOOTER.fullmatch(line) and not _PROGRESS_BAR.search(line):
            kept.append(_ROUNDING.sub("", line))
    return kept


def printed_values(lines: list[str]) -> Iterator[list[Printed]]:
    """Those of each line."""
    table = Table()
    for line in lines:
        numbers = list(NUMBER.finditer(line))
        if not numbers:
            table.note(line)
            yield []
        elif in_container := list(_in_container(line)):
            yield in_container
        elif (cells := table.cells(line)) is not None:
            yield [Printed(each.text, each.column, each.row, is_in_a_table=True) for each in cells]
        else:
            yield list(_in_sentence(line, numbers)) if len(numbers) <= _MOST_IN_A_SENTENCE else []


def _in_container(line: str) -> Iterator[Printed]:
    items = _MAPPING_ITEM.findall(line) if "{" in line else _PAIR.findall(line) if "[(" in line else []
    lead = re.split(r"[{\[]", line, maxsplit=1)[0]
    if items:
        yield from (Printed(value, lead, key) for key, value in items if NUMBER.fullmatch(value))
    elif listed := _LIST.search(line):
        for index, number in enumerate(NUMBER.findall(listed[1])):
            yield Printed(number, lead, "", item=index)


def _in_sentence(line: str, numbers: list[re.Match[str]]) -> Iterator[Printed]:
    start = 0
    for place, number in enumerate(numbers):
        before, after = line[: number.start()], line[number.end() :]
        label = line[start : number.start()]
        if place and not any(map(str.isalpha, label)):
            label = before
        yield Printed(number[0], label, f"{before} {after}", followed_by=len(numbers) - place - 1)
        start = number.end()

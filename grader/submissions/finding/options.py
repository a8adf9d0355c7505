"""The option that a notebook singles out, where the student has not called any their answer."""

import re

from grader.notebooks.outline import Place
from grader.notebooks.shown import ShownLine
from grader.notebooks.terms import ERRORS, SUPERLATIVES, is_number, terms
from grader.questions.typed import number_or_none, unwrap
from grader.records import Certainty
from grader.submissions.finding.asked import Asked
from grader.submissions.finding.reading import Candidate, Reading
from grader.submissions.finding.stated import DOUBT, LIST_ITEM, exactly, options_named


def shown_options(asked: Asked, reading: Reading) -> list[Candidate]:
    """An option that stands by itself under the question's heading, or that a line there calls the best."""
    if asked.question.type not in ("choice", "text") or asked.takes_a_number:
        return []
    lines = [each for each in reading.shown if reading.is_under(asked, each)]
    found = [each for line in lines for each in _singled_out(asked, line, lines)]
    for index in reading.sections(asked) if lines else ():
        after = [each for each in reading.outline.sections[index].lines if each.place > lines[0].place]
        for line in after if asked.question.type == "choice" else ():
            is_conclusion = not LIST_ITEM.match(line.text) and not DOUBT.search(line.text)
            if is_conclusion and (line.place > lines[-1].place or not line.is_comment):
                found += _sole_option(asked, line.text, line.place)
    return found[::-1]


def _singled_out(asked: Asked, line: ShownLine, lines: list[ShownLine]) -> list[Candidate]:
    in_cell = [each for each in lines if each.place == line.place]
    text = re.sub(r"^0 +(?=\D)", "", line.text)  # The index of a series with one row.
    if asked.question.type == "text":
        return [Candidate(unwrap(text), line.place, Certainty.SHOWN)] if len(lines) == 1 and not line.values else []
    code = terms(" ".join(getattr(each, "id", "") for each in line.expressions))
    if len(in_cell) == 1 or (terms(text) | code) & SUPERLATIVES:
        return _sole_option(asked, text, line.place)
    return []


def _sole_option(asked: Asked, text: str, place: Place) -> list[Candidate]:
    named = options_named(asked, text)
    is_numeric = all(map(is_number, terms(" ".join(named))))
    if is_numeric and not (terms(text) & SUPERLATIVES or exactly(asked, text)):
        return []
    return [Candidate(named[0], place, Certainty.SHOWN)] if len(named) == 1 else []


def ranked_options(asked: Asked, reading: Reading) -> list[Candidate]:
    """The winner of a table with a row for each option. The student has not drawn that conclusion, so it is a guess."""
    if asked.question.type != "choice" or asked.takes_a_number:
        return []
    rows: dict[str, tuple[float, Place]] = {}
    for number in reading.numbers:
        printed = number.printed
        if reading.is_under(asked, number.line) and not printed.followed_by:
            named = options_named(asked, f"{printed.label} {printed.row}")
            if len(named) == 1 and (value := number_or_none(printed.text)):
                rows[named[0]] = abs(float(value.value)), number.line.place
    if not rows:
        return []
    best = min if asked.terms & {"lowest", *ERRORS} else max
    option = best(rows, key=lambda each: rows[each][0])
    return [Candidate(option, rows[option][1], Certainty.UNSURE)]

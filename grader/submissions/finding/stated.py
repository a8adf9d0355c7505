"""Answers that a student wrote out."""

import ast
import re
from collections.abc import Iterator

from grader.notebooks.outline import Place, question_label, without_heading
from grader.notebooks.python import parsed
from grader.notebooks.terms import NUMBER, terms
from grader.questions.options import OptionsQuestion
from grader.questions.typed import number_or_none, unwrap
from grader.records import Answer, Certainty
from grader.submissions.finding.asked import Asked
from grader.submissions.finding.reading import Candidate, Reading

_ANSWER = re.compile(
    r"(?i)(?:^\W*a\d{1,2}(?=:)|\b(?:answer|ans|response|respuesta|resposta|réponse|antwort|ответ|jawaban)\b)"
    r"(?: *(?:to|for)? *(?:q|question) ?\d+[a-z]?)?[*_ )]*(?:$|is\b|[:=~≈→>-]|(?<=ans)\.)(?P<rest>.*)"
)
_TICKED = re.compile(r"(?i)\[x\]|[✅✔✓☑]|<-+|←")
LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d[.)]|\(?[a-e][.)])\s+")
_VARIABLE = re.compile(r"(?i)(?:(?:answer|ans)_?(?:q|question)?|q)_?(\w+?)(?:_answer|_ans)?")
DOUBT = re.compile(r"(?i)\b(?:not|no|isn't|wrong|incorrect|should|but|or|if|expected|example|e\.g)\b|\?")
_MARKS = " \t*_`'\":=.-–→"


def stated(asked: Asked, reading: Reading) -> list[Candidate]:
    """The last comes first."""
    found = [*_assigned(asked, reading)]
    sections = [reading.outline.sections[index] for index in sorted(reading.sections(asked))]
    # A heading's number belongs to the question that earns the points, and not to its working.
    if asked.question.points:
        for section in sections:
            found += _written(asked, [(each.text, each.place) for each in section.lines if each.text.strip()])
        found += _written(asked, [(each.text, each.place) for each in reading.shown if reading.is_under(asked, each)])
    # An answer that leaves room for doubt gives way to one that does not.
    return [each for each in found if each.certainty is Certainty.STATED][::-1] or found[::-1]


def _written(asked: Asked, lines: list[tuple[str, Place]]) -> Iterator[Candidate]:
    for index, (text, place) in enumerate(lines):
        if match := _ANSWER.search(text):
            following = [each for each, _ in lines[index + 1 : index + 3]]
            # "Choose your answer:" is followed by all the options, and the first of them is not chosen.
            is_a_list = len(following) == 2 and all(LIST_ITEM.match(each) or exactly(asked, each) for each in following)
            rest = match["rest"] if match["rest"].strip(_MARKS) or is_a_list else "".join(following[:1])
        elif _TICKED.search(text):
            rest = _TICKED.sub("", LIST_ITEM.sub("", text, count=1))
        elif question_label(text) and exactly(asked, without_heading(text)):
            rest = without_heading(text)
        else:
            continue
        if answer := exactly(asked, rest):
            yield Candidate(answer, place, Certainty.STATED)
        else:
            answers = _within(asked, rest)
            certainty = Certainty.UNSURE if DOUBT.search(rest) else Certainty.SHOWN
            yield from (Candidate(answer, place, certainty) for answer in answers)


def _assigned(asked: Asked, reading: Reading) -> Iterator[Candidate]:
    """`answer_4 = 0.74`, or `answers = {"q4": 0.74}`."""
    names = {asked.question.id.casefold(), *([asked.label] if asked.question.points and asked.label else [])}
    for cell in parsed(reading.notebook):
        for statement in cell.statements:
            for name, value in _literals_assigned(statement):
                match = _VARIABLE.fullmatch(name)
                if match and match[1].casefold() in names and (answer := exactly(asked, value)):
                    # q1 and q3 are also what quartiles are called.
                    certainty = Certainty.STATED if "ans" in name.lower() else Certainty.SHOWN
                    yield Candidate(answer, Place(cell.cell.number, statement.lineno), certainty)


def _literals_assigned(statement: ast.stmt) -> Iterator[tuple[str, str]]:
    if not isinstance(statement, ast.Assign) or not isinstance(statement.targets[0], ast.Name):
        return
    name, value = statement.targets[0].id, statement.value
    pairs = [(name, value)]
    if name.lower() == "answers" and isinstance(value, ast.Dict):
        pairs = [
            (f"answer_{getattr(key, 'value', '')}", each) for key, each in zip(value.keys, value.values, strict=True)
        ]
    for name, value in pairs:
        if isinstance(value, ast.Constant) and value.value is not None:
            yield name, str(value.value)
        elif (
            isinstance(value, ast.UnaryOp)
            and isinstance(value.op, ast.USub)
            and isinstance(value.operand, ast.Constant)
        ):
            yield name, f"-{value.operand.value!s}"


def exactly(asked: Asked, text: str) -> Answer:
    """The answer, if the text is that and nothing else."""
    question, bare = asked.question, LIST_ITEM.sub("", text, count=1) if LIST_ITEM.match(text) else text
    bare = unwrap(bare.lstrip(_MARKS.replace("-", "").replace(".", "")).rstrip(_MARKS))
    if not isinstance(question, OptionsQuestion):
        is_number_with_unit = number_or_none(bare.removesuffix(getattr(question, "unit", "")))
        return bare if question.type == "number" and is_number_with_unit else ""
    index, number = question.named_or_lettered(bare), number_or_none(bare)
    if index is None and number and asked.takes_a_number and len(nearest := question.nearest(number.value)) == 1:
        index = nearest[0]
    return "" if index is None or question.type != "choice" else question.choices[index].text


def _within(asked: Asked, text: str) -> list[Answer]:
    """The answers that a sentence could be giving."""
    question = asked.question
    if isinstance(question, OptionsQuestion):
        named = options_named(asked, text)
        if question.type == "multiple":
            return [tuple(named)] if named else []
        if named or not asked.takes_a_number:
            return [*named]
    if question.type == "text":
        return [text.strip(_MARKS)] if text.strip(_MARKS) else []
    return [answer for each in NUMBER.findall(text) if (answer := exactly(asked, each))]


def options_named(asked: Asked, text: str) -> list[str]:
    assert isinstance(asked.question, OptionsQuestion)
    words, plain = terms(text), text.casefold()
    named = {}
    for option in asked.question.choices:
        spelling = option.value or option.text
        identifiers = re.findall(r"\w+_\w+", spelling.casefold())
        if terms(spelling) and terms(spelling) <= words and all(each in plain for each in identifiers):
            named[option.text] = terms(spelling)
    return [text for text, own in named.items() if not any(own < other for other in named.values())]

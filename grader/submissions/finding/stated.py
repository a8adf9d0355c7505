"""Answers that a student wrote out."""

import re
from collections.abc import Iterator

from grader.notebooks.flow import flow_of
from grader.notebooks.outline import Place, question_label, without_heading
from grader.notebooks.steps import Kind
from grader.notebooks.terms import NUMBER, terms
from grader.questions.base import as_text
from grader.questions.options import OptionsQuestion
from grader.questions.typed import number_or_none, unwrap
from grader.records import Answer, Certainty
from grader.submissions.finding.asked import Asked
from grader.submissions.finding.meaning import side_by
from grader.submissions.finding.reading import Candidate, Reading

_ANSWER = re.compile(
    r"(?i)(?:^\W*a\d{1,2}(?=:)|\b(?:answer|ans|response|respuesta|resposta|réponse|antwort|ответ|jawaban)\b)"
    r"(?: *(?:to|for)? *(?:q|question) ?\d+[a-z]?)?[*_ )]*(?:$|is\b|[:=~≈→>]|-(?!\.?\d)|(?<=ans)\.|(?=-))(?P<rest>.*)"
)
#: Before the word "answer", these make it someone else's.
_NOT_THEIRS = re.compile(r"(?i)\b(?:example|e\.g|sample|format|expected|official|correct|wrong|old|previous)\b")
#: What follows these is a reason, which may name any option.
_REASON = re.compile(r"(?i)\b(?:because|since|than|whereas|while|unlike|compared)\b")
_TICKED = re.compile(r"(?i)\[x\]|[✅✔✓☑]|<-+|←")
LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d[.)]|\(?[a-e][.)])\s+")
_VARIABLE = re.compile(r"(?i)(?:(?:answer|ans)_?(?:q|question)?|q)_?(\w+?)(?:_answer|_ans)?")
DOUBT = re.compile(r"(?i)\b(?:not|no|isn't|wrong|incorrect|should|but|or|if|expected|example|e\.g)\b|\?")
_MARKS = " \t*_`'\":=.-–→"
_LEADING_MARKS = re.compile(r"^(?:[\s*_`'\":=–→]|[.-](?![\d.]))*")


def stated(asked: Asked, reading: Reading) -> list[Candidate]:
    """The last comes first."""
    found = [*_assigned(asked, reading)]
    sharing = [each for each in asked.other_parts if reading.sections(each) & reading.sections(asked)]
    sections = [reading.outline.sections[index] for index in sorted(reading.sections(asked))]
    # A heading's number belongs to the question that earns the points, and not to its working.
    if asked.is_graded:
        for section in sections:
            found += _written(asked, sharing, [(each.text, each.place) for each in section.lines if each.text.strip()])
        found += _written(
            asked, sharing, [(each.text, each.place) for each in reading.shown if reading.is_under(asked, each)]
        )
    if asked.question.type == "multiple" and found:
        return [
            found[-1]._replace(
                answer=tuple(dict.fromkeys(map(as_text, (one for each in found for one in each.answer))))
            )
        ]
    if asked.is_numbered_by_place and reading.has_other_numbers:
        found = [_at_most_shown(each) for each in found]
    # A remark that only mentions a value gives way to a plain statement after it, but not to one before.
    last_stated = max((each.place for each in found if each.certainty is Certainty.STATED), default=Place(0, 0))
    kept = [each for each in found if each.certainty is Certainty.STATED or each.place > last_stated]
    return sorted(kept, key=lambda each: (each.certainty is Certainty.STATED, each.place))[::-1]


def _at_most_shown(candidate: Candidate) -> Candidate:
    return candidate._replace(certainty=Certainty.SHOWN) if candidate.certainty is Certainty.STATED else candidate


def _written(asked: Asked, sharing: list[Asked], lines: list[tuple[str, Place]]) -> Iterator[Candidate]:
    """`sharing` are the other questions that stand under the same heading."""
    for index, (text, place) in enumerate(lines):
        if match := _ANSWER.search(text):
            if _NOT_THEIRS.search(text[: match.start()]):
                continue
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
        candidates = _in_statement(asked, rest, place)
        if sharing:
            # Several answers stand under one heading, so only the words around this one say which it is.
            side = side_by(terms(f"{lines[index - 1][0] if index else ''} {text}"), asked, sharing)
            unsure = [each._replace(certainty=Certainty.UNSURE) for each in candidates]
            candidates = list(map(_at_most_shown, candidates)) if side > 0 else [] if side < 0 else unsure
        yield from candidates


def _in_statement(asked: Asked, text: str, place: Place) -> list[Candidate]:
    if answer := exactly(asked, text):
        return [Candidate(answer, place, Certainty.STATED)]
    claim, unit = _REASON.split(text)[0], getattr(asked.question, "unit", "")
    is_doubtful = DOUBT.search(claim) or (unit and not re.search(rf"\d\s*{re.escape(unit)}(?!\w)", claim))
    answers = [answer] if (answer := exactly(asked, claim.rstrip(", "))) else _within(asked, claim)
    return [Candidate(each, place, Certainty.UNSURE if is_doubtful else Certainty.SHOWN) for each in answers]


def _assigned(asked: Asked, reading: Reading) -> Iterator[Candidate]:
    """`answer_4 = 0.74`, or `answers = {"q4": 0.74}`."""
    is_the_whole_question = asked.is_graded and asked.label and not asked.other_parts
    names = {asked.question.id.casefold(), *([asked.label] if is_the_whole_question else [])}
    # What counts is what a variable holds at the end, since a template starts it off with a placeholder.
    values = {name: variable.value for name, variable in flow_of(reading.notebook).top_level.items()}
    if "answers" in values and values["answers"].kind is Kind.MAPPING:
        values |= {f"answer_{key}": value for key, value in values["answers"].keywords.items()}
    for name, value in values.items():
        match = _VARIABLE.fullmatch(name)
        is_written_out = value.has_literal and value.literal is not None and len(value.inputs) < 2
        if match and match[1].casefold() in names and is_written_out and (answer := exactly(asked, str(value.literal))):
            # q1 and q3 are also what quartiles are called, and 0 may be a placeholder that was left.
            is_plain = "ans" in name.lower() and value.literal != 0
            yield Candidate(answer, value.place, Certainty.STATED if is_plain else Certainty.SHOWN)


def exactly(asked: Asked, text: str) -> Answer:
    """The answer, if the text is that and nothing else."""
    question, bare = asked.question, LIST_ITEM.sub("", text, count=1) if LIST_ITEM.match(text) else text
    bare = unwrap(_LEADING_MARKS.sub("", bare, count=1).rstrip(_MARKS))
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

"""Moodle XML."""

import base64
from collections.abc import Mapping, Sequence
from decimal import localcontext
from html import escape
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.bank import Bank
from grader.bank.variants import in_words
from grader.diagnosis.catalogue import Catalogue
from grader.files import printable
from grader.formats.lms import Bounds, Flattener, LmsQuestion
from grader.questions.typed import EXACT
from grader.records import Deviation, Key, Variant

#: The only grades that Moodle's importer takes for an answer, in percent, with their negatives.
_GRADES = (
    *(100, 90, 83.33333, 80, 75, 70, 66.66667, 60, 50, 40, 33.33333, 30),
    *(25, 20, 16.66667, 14.28571, 12.5, 11.11111, 10, 5, 0),
)
_TYPES = {
    "number": "numerical",
    "choice": "multichoice",
    "multiple": "multichoice",
    "text": "shortanswer",
    "open": "essay",
}


def moodle_xml(
    bank: Bank, keys: Mapping[Key, Catalogue], all_handouts: Sequence[Mapping[str, Path]]
) -> tuple[bytes, list[str]]:
    """The file, and what it could not hold. `keys` has the causes that are known for each."""
    flattener, quiz = Flattener(bank, keys), Element("quiz")
    if any(catalogue.causes for catalogue in keys.values()):
        flattener.note("Moodle sees one answer at a time, so causes are things to check, and pairs are left out.")
    if len(keys) > 1:
        flattener.note("Each variant is a category. Moodle cannot assign them by id: make a quiz for each group.")
    for key, handouts in zip(keys, all_handouts, strict=True):
        # In a category's path, a slash that is part of a name is doubled.
        path = (name.replace("/", "//") for name in ("$course$", "top", bank.title, in_words(key.variant)) if name)
        _text(SubElement(quiz, "question", type="category"), "category", "/".join(path))
        if bank.instructions or handouts or key.variant:
            _instructions(quiz, flattener, key.variant, handouts)
        for question in flattener.questions(key):
            _question(quiz, question, flattener, key.variant)
    indent(quiz)
    return tostring(quiz, "utf-8", xml_declaration=True), flattener.notes


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    """Add <tag><text>…</text></tag>, which is how Moodle holds any text."""
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = printable(text)
    return element


def _instructions(quiz: Element, flattener: Flattener, variant: Variant, handouts: Mapping[str, Path]) -> None:
    html = flattener.instructions(variant)
    html += "".join(f'<p><a href="@@PLUGINFILE@@/{quote(name)}">{escape(name)}</a></p>' for name in handouts)
    question = SubElement(quiz, "question", type="description")
    _text(question, "name", "Instructions")
    body = _text(question, "questiontext", html, format="html")
    for name, path in handouts.items():
        SubElement(body, "file", name=name, path="/", encoding="base64").text = base64.b64encode(
            path.read_bytes()
        ).decode()


def _question(quiz: Element, question: LmsQuestion, flattener: Flattener, variant: Variant) -> None:
    element = SubElement(quiz, "question", type=_TYPES[question.kind])
    _text(element, "name", question.name)
    _text(element, "questiontext", question.html, format="html")
    _text(element, "generalfeedback", question.explanation, format="html")
    SubElement(element, "defaultgrade").text = f"{question.points:.7g}"

    def add_answer(text: str, credit: float, feedback: str = "", **attributes: str) -> Element:
        percent = abs(credit) * 100
        grade = min(_GRADES, key=lambda allowed: abs(allowed - percent))
        if abs(grade - percent) > 0.001:
            flattener.note("A share of credit was moved to the nearest that Moodle allows.", question.name)
        answer = _text(element, "answer", text, fraction=f"{-grade if credit < 0 else grade}", **attributes)
        _text(answer, "feedback", feedback, format="html")
        return answer

    def add_range(bounds: Bounds, credit: int, feedback: str = "") -> None:
        with localcontext(EXACT):
            middle = ((bounds.low + bounds.high) / 2).normalize()
            tolerance = ((bounds.high - bounds.low) / 2).normalize()
        answer = add_answer(f"{middle:f}", credit, feedback)
        SubElement(answer, "tolerance").text = f"{tolerance:f}"

    if question.kind == "number":
        # The first answer that matches wins, so the key goes first, and "anything else" last.
        for bounds in question.ranges:
            add_range(bounds, credit=1)
        for mistaken in question.mistaken:
            add_range(mistaken.bounds, credit=0, feedback=_things_to_check(mistaken.causes, flattener, variant))
        add_answer("*", credit=0)
    elif question.kind in ("choice", "multiple"):
        SubElement(element, "single").text = "true" if question.kind == "choice" else "false"
        SubElement(element, "shuffleanswers").text = "false"
        lettered = flattener.bank.by_id[question.name].describe()["letters"]
        SubElement(element, "answernumbering").text = "ABCD" if lettered else "none"
        for option in question.options:
            feedback = option.feedback + _things_to_check(option.causes, flattener, variant)
            add_answer(option.html, option.credit, feedback, format="html")
    elif question.kind == "text":
        SubElement(element, "usecase").text = "0"
        for spelling in question.spellings:
            # To Moodle, a bare asterisk matches anything.
            add_answer(spelling.replace("*", r"\*"), credit=1)
    else:
        SubElement(element, "responseformat").text = "editor"
        _text(element, "graderinfo", question.rubric, format="html")


def _things_to_check(causes: list[Deviation], flattener: Flattener, variant: Variant) -> str:
    """Feedback on a wrong answer that these mistakes give."""
    if not causes:
        return ""
    common_first = sorted(causes, key=lambda mistake: (mistake.is_built_in, -mistake.weight))
    points = "".join(
        f"<li><b>{escape(mistake.title)}</b>{flattener.prose.block(mistake.say, variant)}</li>"
        for mistake in common_first
    )
    return f"<p>One answer does not settle the cause. Things to check:</p><ul>{points}</ul>"

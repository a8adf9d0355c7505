"""Moodle XML."""

import base64
from collections.abc import Mapping, Sequence
from decimal import localcontext
from html import escape
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.bank import Bank, Mistake
from grader.bank.variants import in_words
from grader.files import printable
from grader.formats.lms import Bounds, Flattener, LmsQuestion
from grader.questions.typed import EXACT
from grader.records import Key, Variant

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


def moodle_xml(bank: Bank, keys: Sequence[Key], all_handouts: Sequence[Mapping[str, Path]]) -> tuple[bytes, list[str]]:
    """The file, and what it could not hold."""
    flattener, quiz = Flattener(bank), Element("quiz")
    if bank.mistakes:
        flattener.note("Moodle sees one answer at a time, so causes are things to check, and pairs are left out.")
    if len(keys) > 1:
        flattener.note("Each variant is a category. Moodle cannot assign them by id: make a quiz for each group.")
    for key, handouts in zip(keys, all_handouts, strict=True):
        # In a category's path, a slash that is part of a name is doubled.
        path = (name.replace("/", "//") for name in ("$course$", "top", bank.title, in_words(key.variant)) if name)
        _text(SubElement(quiz, "question", type="category"), "category", "/".join(path))
        if bank.instructions or handouts or key.variant:
            _instructions(quiz, flattener, key.variant, handouts)
        for item in flattener.items(key):
            _question(quiz, item, flattener, key.variant)
    indent(quiz)
    return tostring(quiz, "utf-8", xml_declaration=True), flattener.notes


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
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


def _question(quiz: Element, item: LmsQuestion, flattener: Flattener, variant: Variant) -> None:
    question = SubElement(quiz, "question", type=_TYPES[item.kind])
    _text(question, "name", item.name)
    _text(question, "questiontext", item.html, format="html")
    _text(question, "generalfeedback", item.explanation, format="html")
    SubElement(question, "defaultgrade").text = f"{item.points:.7g}"

    def answer(text: str, credit: float, feedback: str = "", **attributes: str) -> Element:
        grade = min(_GRADES, key=lambda each: abs(each - abs(credit) * 100))
        if abs(grade - abs(credit) * 100) > 0.001:
            flattener.note("A share of credit was moved to the nearest that Moodle allows.", item.name)
        element = _text(question, "answer", text, fraction=f"{-grade if credit < 0 else grade}", **attributes)
        _text(element, "feedback", feedback, format="html")
        return element

    def numeric(span: Bounds, credit: int, feedback: str = "") -> None:
        with localcontext(EXACT):
            middle, tolerance = (span[0] + span[1]) / 2, (span[1] - span[0]) / 2
            SubElement(
                answer(f"{middle.normalize():f}", credit, feedback), "tolerance"
            ).text = f"{tolerance.normalize():f}"

    def to_check(causes: list[Mistake]) -> str:
        ranked = sorted(causes, key=lambda mistake: not mistake.common)
        points = "".join(f"<li><b>{escape(m.title)}</b>{flattener.prose.block(m.say, variant)}</li>" for m in ranked)
        return f"<p>One answer does not settle the cause. Things to check:</p><ul>{points}</ul>" if causes else ""

    # The first answer that matches wins, so the key goes first.
    for span in item.ranges:
        numeric(span, 1)
    for span, causes in item.mistaken:
        numeric(span, 0, to_check(causes))
    if item.kind == "number":
        answer("*", 0)
    if item.options:
        SubElement(question, "single").text = str(item.kind == "choice").lower()
        SubElement(question, "shuffleanswers").text = "false"
        lettered = flattener.bank.by_id[item.name].describe()["letters"]
        SubElement(question, "answernumbering").text = "ABCD" if lettered else "none"
    for option in item.options:
        answer(option.html, option.credit, option.feedback + to_check(option.causes), format="html")
    if item.spellings:
        SubElement(question, "usecase").text = "0"
    for spelling in item.spellings:
        answer(spelling.replace("*", r"\*"), 1)
    if item.kind == "open":
        SubElement(question, "responseformat").text = "editor"
        _text(question, "graderinfo", item.rubric, format="html")

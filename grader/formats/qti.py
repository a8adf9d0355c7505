"""QTI 1.2, as Canvas reads it."""

import hashlib
import io
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.bank import Bank
from grader.bank.variants import in_words
from grader.files import printable
from grader.formats.lms import Bounds, Flattener, LmsQuestion
from grader.output.templating import environment
from grader.records import Key

#: Canvas keeps only four decimal places of a numeric answer.
_FINEST = 1e-4


def qti_zip(bank: Bank, keys: Sequence[Key], handouts: Sequence[Mapping[str, Path]]) -> tuple[bytes, list[str]]:
    """The package, and what it could not hold."""
    flattener, env, buffer = Flattener(bank, {}), environment(bank), io.BytesIO()
    if bank.mistakes:
        flattener.note("Mistakes are left out: Canvas would accept their numbers as right.")
    varied = [name for name, path in handouts[0].items() if any(each[name] != path for each in handouts)]
    if common := [name for name in handouts[0] if name not in varied]:
        flattener.note(f"Files are not carried. Upload {', '.join(common)} to the course.")
    if varied:
        flattener.note(
            f"Each variant has its own {', '.join(varied)}, under files/ in the zip. Attach it to that quiz."
        )
    if len(keys) > 1:
        flattener.note("Each variant is a quiz of its own. Canvas cannot assign them by id: assign each to a group.")
    idents = []
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:

        def add(name: str, template: str, **context: object) -> None:
            archive.writestr(name, printable(env.get_template(f"qti/{template}").render(context)))

        for key, files in zip(keys, handouts, strict=True):
            for name in varied:
                archive.write(files[name], f"files/{in_words(key.variant).replace('/', '_')}/{name}")
            questions = list(flattener.questions(key))
            for question in questions:
                _note_losses(question, flattener)
            ident = "quiz_" + hashlib.sha256(f"{bank.id} {key.variant}".encode()).hexdigest()[:24]
            title = f"{bank.title} ({in_words(key.variant)})" if key.variant else bank.title
            html = flattener.instructions(key.variant)
            # The templates use QTI's own word for the questions.
            quiz = {"ident": ident, "title": title, "items": questions}
            add(f"{ident}/{ident}.xml", "assessment.xml", **quiz)
            add(f"{ident}/assessment_meta.xml", "meta.xml", html=html, bank=bank, **quiz)
            idents.append(ident)
        add("imsmanifest.xml", "manifest.xml", idents=idents)
    return buffer.getvalue(), flattener.notes


def _note_losses(question: LmsQuestion, flattener: Flattener) -> None:
    if question.kind == "choice" and any(0 < option.credit < 1 for option in question.options):
        flattener.note("Canvas has no part credit for an option, so it earns nothing.", question.name)
    if any(map(_is_too_fine, question.ranges)):
        flattener.note("Canvas may not hold values or tolerances under 0.0001. Try it there.", question.name)
    if question.rubric:
        flattener.note("The rubric is added to the question's general feedback.", question.name)


def _is_too_fine(bounds: Bounds) -> bool:
    width, middle = bounds.high - bounds.low, (bounds.low + bounds.high) / 2
    return 0 < width < _FINEST or 0 < abs(middle) < _FINEST

"""QTI 1.2, as Canvas reads it."""

import hashlib
import io
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.bank import Bank
from grader.bank.variants import in_words
from grader.files import printable
from grader.formats.lms import Flattener
from grader.output.templating import environment
from grader.records import Key

#: Canvas keeps only four decimal places of a numeric answer.
_FINEST = 1e-4


def qti_zip(bank: Bank, keys: Sequence[Key], handouts: Sequence[Mapping[str, Path]]) -> tuple[bytes, list[str]]:
    """The package, and what it could not hold."""
    flattener, env, buffer = Flattener(bank), environment(bank), io.BytesIO()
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
            items = list(flattener.items(key))
            for item in items:
                if item.kind == "choice" and any(0 < option.credit < 1 for option in item.options):
                    flattener.note("Canvas has no part credit for an option, so it earns nothing.", item.name)
                if any(0 < high - low < _FINEST or 0 < abs(low + high) / 2 < _FINEST for low, high in item.ranges):
                    flattener.note("Canvas may not hold values or tolerances under 0.0001. Try it there.", item.name)
                if item.rubric:
                    flattener.note("The rubric is added to the question's general feedback.", item.name)
            ident = "quiz_" + hashlib.sha256(f"{bank.id} {key.variant}".encode()).hexdigest()[:24]
            title = f"{bank.title} ({in_words(key.variant)})" if key.variant else bank.title
            html = flattener.instructions(key.variant)
            add(f"{ident}/{ident}.xml", "assessment.xml", ident=ident, title=title, items=items)
            add(f"{ident}/assessment_meta.xml", "meta.xml", ident=ident, title=title, html=html, bank=bank, items=items)
            idents.append(ident)
        add("imsmanifest.xml", "manifest.xml", idents=idents)
    return buffer.getvalue(), flattener.notes

"""A Gradescope autograder: packing the zip, and, as `python -m grader.integrations.gradescope`, grading inside it."""

import io
import json
import pickle
import zipfile
from collections.abc import Iterable
from dataclasses import fields, replace
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from grader.bank import Bank
from grader.bank.decisions import Decisions, Enrolled
from grader.course.assignment import Assignment
from grader.diagnosis.catalogue import Catalogue
from grader.diagnosis.diagnoser import Diagnoser
from grader.marking.marker import UNSETTLED
from grader.output.templating import environment
from grader.questions.base import as_text
from grader.records import Batch, Certainty, Key, Mark, Person, Sheet, rounded
from grader.reports.disclosure import level_at
from grader.submissions import NOTEBOOKS, SubmissionReader

#: The libraries that marking imports. The key is in the zip, so no scientific one is needed.
_MARKING_NEEDS = (
    "beautifulsoup4",
    "jinja2",
    "latex2mathml",
    "markdown-it-py",
    "mdit-py-plugins",
    "orjson",
    "python-calamine",
    "python-dateutil",
    "pyyaml",
    "tzdata",
)


class _Packed(NamedTuple):
    """All that grading needs, with no path in it: one from Windows cannot be unpickled elsewhere."""

    bank_fields: dict[str, Any]
    keys: list[Key]
    #: The causes that are known for each of `keys`.
    catalogues: list[Catalogue]
    decisions: Decisions


def autograder_zip(assignment: Assignment, listed: Iterable[Person] | None) -> bytes:
    """`listed` is the class, if not the roster that course.yaml names."""
    bank, roster = assignment.bank, assignment.roster(listed)
    course = replace(bank.course, roster=None)
    portable = replace(bank, course=course, reference=None, places={}, inputs={}, data={}, files=[])
    enrolled = [Enrolled(**person._asdict()) for person in roster.people.values()] if roster else []
    keys = assignment.keys(bank.variants)
    packed = _Packed(
        bank_fields={each.name: getattr(portable, each.name) for each in fields(Bank) if each.name != "path"},
        keys=keys,
        catalogues=list(map(assignment.catalogue, keys)),
        decisions=replace(assignment.decisions, enrolled=enrolled),
    )
    templates, buffer = Path(str(files("grader_templates"))), io.BytesIO()
    feedback_template = environment(bank).globals["asset"]("feedback.txt")  # type: ignore[operator]
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16
            archive.writestr(script, (templates / "integrations" / "gradescope" / name).read_text())
        archive.writestr("requirements.txt", "\n".join(_MARKING_NEEDS))
        archive.writestr("assignment.pickle", pickle.dumps(packed._asdict()))
        for path in sorted(Path(__file__).parents[1].rglob("*.py")):
            archive.write(path, path.relative_to(Path(__file__).parents[2]).as_posix())
        archive.writestr("grader_templates/__init__.py", "")
        archive.writestr("grader_templates/feedback.txt", feedback_template)
    return buffer.getvalue()


def autograde(root: Path) -> dict[str, Any]:
    packed = _Packed(**pickle.loads((root / "source" / "assignment.pickle").read_bytes()))
    bank = Bank(path=root / "source" / "bank.yaml", **packed.bank_fields)
    assignment = Assignment(bank, decisions=packed.decisions, keys=packed.keys)
    for key, catalogue in zip(packed.keys, packed.catalogues, strict=True):
        marker = assignment.marker(key)
        marker.use(Diagnoser(marker, catalogue), searched=None)
    metadata_file = root / "submission_metadata.json"
    metadata = json.loads(metadata_file.read_bytes()) if metadata_file.exists() else {}
    user = (metadata.get("users") or [{}])[0]
    email, sent = user.get("email") or "", metadata.get("created_at")
    owner = Sheet(email or "student", {}, name=user.get("name") or "", email=email)
    owner = owner._replace(submitted=datetime.fromisoformat(sent) if sent else None)
    batch = SubmissionReader(assignment.bank).read([root / "submission"], owner)
    reasons = [f"{Path(each.source).name}: {each.reason}" for each in batch.failures]
    if len(batch.sheets) != 1:
        found = "Upload one answer sheet, one notebook or script, or one of each. "
        found += f"This submission has {len(batch.sheets)} sheets." if batch.sheets else "Nothing here gives answers."
        # Gradescope insists on a score. The student sees at once that there is nothing behind it.
        return {"score": 0, "output": "\n".join([f"NOT GRADED. {found}", *reasons]), "extra_data": {"held": [found]}}

    sheet = batch.sheets[0]
    # A sheet that cannot be read may have been meant to count, in place of the notebook's answers.
    failures = batch.failures if sheet.source.file.lower().endswith(NOTEBOOKS) else []
    # Classmates whom staff marked on paper get results too.
    grades = assignment.grade(Batch([sheet], failures, [])).grades
    grade = next(each for each in grades if each.result and each.result.sheet.source == sheet.source)
    result = grade.result
    assert result
    holds = list(map(str, result.held))
    received = [assignment.report(result, "receipt", text=True), *(reasons if failures else []), *_advice(sheet, bank)]
    if grade.standing in ("excused", "dropped"):
        holds.append(f"is {grade.standing}, so this score should not count")
    # Gradescope's "publish" is the staff's release. What students may see without one shows at once.
    level = level_at(assignment.grading(assignment.roster()).deadlines, datetime.now(UTC), by_staff=False)
    hidden = "visible" if level == "full" and bank.practice else "after_published"
    tests: list[dict[str, Any]] = [
        {"name": "What we received", "output": "\n".join(received), "visibility": "visible"},
        {"name": "Feedback", "output": assignment.report(result, "full", text=True), "visibility": hidden},
    ]
    tests += [
        {
            "name": question.id,
            "number": str(number),
            "score": rounded(mark.points),
            "max_score": rounded(question.worth),
            "output": _described(mark),
            "visibility": hidden,
        }
        for number, (question, mark) in enumerate(zip(assignment.bank.questions, result.marks.values(), strict=True), 1)
        if question.points
    ]
    if holds:
        unsettled = {name: mark for name, mark in result.marks.items() if mark.found and mark.status in UNSETTLED}
        lines = [
            *holds,
            *(f"{name}, {_described(mark)}" for name, mark in unsettled.items() if bank.by_id[name].points),
        ]
        tests.append({"name": "NEEDS REVIEW", "status": "failed", "output": "\n".join(lines), "visibility": "hidden"})
    return {
        "score": rounded(result.score),
        "visibility": hidden,
        "stdout_visibility": "hidden",
        "test_output_format": "text",
        "extra_data": {"held": holds},
        "tests": tests,
    }


def _described(mark: Mark) -> str:
    return f"{mark.status}: {as_text(mark.text):.2000}\n{mark.found}".rstrip()


def _advice(sheet: Sheet, bank: Bank) -> list[str]:
    """It shows at once, so it goes by what the notebook states, and never by which answers are right."""
    found = sheet.attachment.found if sheet.attachment else {}
    names = [name for name, each in found.items() if bank.by_id[name].points and each.certainty is not Certainty.STATED]
    if not names:
        return []
    return [
        f"Your file does not state its answer to {', '.join(names)}, so staff may have to look. To settle that "
        'yourself, write "Answer:" and the answer under a heading such as "Question 1", or upload a sheet with it.'
    ]


if __name__ == "__main__":
    Path("results").mkdir(exist_ok=True)
    Path("results", "results.json").write_text(json.dumps(autograde(Path.cwd())))

"""A Gradescope autograder: packing the zip, and, as `python -m grader.integrations.gradescope`, grading inside it."""

import io
import json
import pickle
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from grader.bank import Bank
from grader.course.assignment import Assignment
from grader.output.templating import environment
from grader.questions.base import as_text
from grader.records import Batch, Person, Sheet, rounded
from grader.submissions import SubmissionReader

_MARKING_NEEDS = (
    "beautifulsoup4 jinja2 latex2mathml markdown-it-py mdit-py-plugins python-calamine python-dateutil pyyaml tzdata"
)


def autograder_zip(assignment: Assignment, roster: Iterable[Person] | None) -> bytes:
    bank = assignment.bank
    # Paths belong to this machine, and a Windows one cannot be unpickled elsewhere.
    portable = {**vars(replace(bank, reference=None, places={}, inputs={}, data={}, files=[])), "path": None}
    frozen = (portable, assignment.keys(bank.variants), assignment.decisions, roster and list(roster))
    templates, buffer = Path(str(files("grader_templates"))), io.BytesIO()
    feedback_template = environment(bank).globals["asset"]("feedback.txt")  # type: ignore[operator]
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16
            archive.writestr(script, (templates / "integrations" / "gradescope" / name).read_text())
        archive.writestr("requirements.txt", _MARKING_NEEDS.replace(" ", "\n"))
        archive.writestr("assignment.pickle", pickle.dumps(frozen))
        for path in sorted(Path(__file__).parents[1].rglob("*.py")):
            archive.write(path, path.relative_to(Path(__file__).parents[2]).as_posix())
        archive.writestr("grader_templates/__init__.py", "")
        archive.writestr("grader_templates/feedback.txt", feedback_template)
    return buffer.getvalue()


def autograde(root: Path) -> dict[str, Any]:
    fields, keys, decisions, roster = pickle.loads((root / "source" / "assignment.pickle").read_bytes())
    assignment = Assignment(Bank(**fields | {"path": root / "source" / "bank.yaml"}), decisions=decisions, keys=keys)
    metadata_file = root / "submission_metadata.json"
    metadata = json.loads(metadata_file.read_bytes()) if metadata_file.exists() else {}
    user = (metadata.get("users") or [{}])[0]
    email, sent = user.get("email") or "", metadata.get("created_at")
    owner = Sheet(email or "student", {}, name=user.get("name") or "", email=email)
    owner = owner._replace(submitted=datetime.fromisoformat(sent) if sent else None)
    batch = SubmissionReader(assignment.bank).read([root / "submission"], owner)
    if len(batch.sheets) != 1:
        reasons = [f"{Path(each.source).name}: {each.reason}" for each in batch.failures]
        found = f"Upload exactly one answer sheet; this submission has {len(batch.sheets)} that can be read."
        # Gradescope insists on a score. The student sees at once that there is nothing behind it.
        return {"score": 0, "output": "\n".join([f"NOT GRADED. {found}", *reasons]), "extra_data": {"held": [found]}}

    # Classmates whom staff marked on paper get results too.
    results = assignment.grade(Batch(batch.sheets, [], []), roster=roster).results
    result = next(each for each in results if each.sheet.source == batch.sheets[0].source)
    hidden = "visible" if assignment.bank.practice else "after_published"
    tests: list[dict[str, Any]] = [
        {
            "name": "What we received",
            "output": assignment.report(result, "receipt", text=True),
            "visibility": "visible",
        },
        {"name": "Feedback", "output": assignment.report(result, "full", text=True), "visibility": hidden},
    ]
    tests += [
        {
            "name": question.id,
            "number": str(number),
            "score": rounded(mark.points),
            "max_score": rounded(question.worth),
            "output": f"{mark.status}: {as_text(mark.text):.2000}",
            "visibility": hidden,
        }
        for number, (question, mark) in enumerate(zip(assignment.bank.questions, result.marks.values(), strict=True), 1)
        if question.points
    ]
    if result.held:
        tests.append(
            {"name": "NEEDS REVIEW", "status": "failed", "output": "\n".join(result.held), "visibility": "hidden"}
        )
    return {
        "score": rounded(result.score),
        "visibility": hidden,
        "stdout_visibility": "hidden",
        "test_output_format": "text",
        "extra_data": {"held": result.held},
        "tests": tests,
    }


if __name__ == "__main__":
    Path("results").mkdir(exist_ok=True)
    Path("results", "results.json").write_text(json.dumps(autograde(Path.cwd())))

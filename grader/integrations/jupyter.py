"""A quiz in a notebook."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.bank import Bank
from grader.course.assignment import Assignment
from grader.errors import GraderError, did_you_mean
from grader.files import printable, shown
from grader.questions import AnyQuestion
from grader.records import Answer
from grader.submissions.sheets import to_answers


@dataclass(frozen=True)
class Check:
    """The verdict on one answer. It is true when the answer is right."""

    status: str
    text: str
    html: str

    def __bool__(self) -> bool:
        return self.status == "correct"

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


class Quiz:
    """Shows itself as the last line of a cell.

    >>> quiz = Quiz("questions/roc-basics.yaml")
    >>> quiz.check("precision", 20 / 25)
    """

    def __init__(
        self, bank: str | Path | Bank, *, student: str | None = None, data: Mapping[str, str | Path] | None = None
    ) -> None:
        """`student` picks the variant. Without one, a practice bank shows its first, and a graded bank asks."""
        self._assignment, self._student = Assignment(bank, data=data), student
        self._assignment.require_open()
        self.bank = self._assignment.bank
        self._answers: dict[str, Answer] = {}

    def __repr__(self) -> str:
        return f"<Quiz {self.bank.title!r}: {', '.join(self.bank.by_id)}>"

    def _repr_html_(self) -> str:
        from markupsafe import Markup

        from grader.quiz.page import QuizPage
        from grader.quiz.practice_key import PracticeKey

        assignment, student = self._assignment, self._student
        key = None
        if self.bank.practice:
            right = assignment.key(student)
            key = PracticeKey({assignment.marker(right): assignment.catalogue(right)})
        variants = key.variants if key else assignment.variants(student)
        handouts = assignment.handouts(variants)
        notes = [
            f"File: {shown(path)}"
            if all(each[name] == path for each in handouts)
            else f"Each student has their own {name}. To get yours, open the quiz with student='your id'."
            for name, path in handouts[0].items()
        ]
        if key:
            notes.append(f"To check from code, the questions' ids are, in order: {', '.join(self.bank.by_id)}.")
        page = QuizPage(self.bank, variants, file_urls={}, key=key, student=student or "", notes=notes)
        frame = Markup('<iframe title="{}" style="width:100%;height:600px;border:0" srcdoc="{}"></iframe>')
        return str(frame.format(self.bank.title, page.html()))

    def check(self, question_id: str, answer: Any) -> Check:
        """Mark a practice answer: text as a student would type it, or a Python, NumPy or pandas value."""
        from grader.output.templating import environment, template_faults
        from grader.reports.feedback import Disclosure

        if not self.bank.practice:
            raise GraderError(f"'{self.bank.id}' is graded, so its answers cannot be checked here. Hand them in.")
        if question_id not in self.bank.by_id:
            raise GraderError(f"There is no question '{question_id}'. {did_you_mean(question_id, self.bank.by_id)}")
        typed = _as_typed(self.bank.by_id[question_id], answer)
        # Earlier answers stay on the sheet, because one number rarely identifies a cause.
        self._answers |= to_answers(question_id, {question_id: typed}, self.bank)
        result = self._assignment.mark(self._answers, self._student)
        feedback = Disclosure(self.bank, "full")(result)
        item = next(each for each in feedback.items if each.id == question_id)
        findings = [
            finding
            for finding in feedback.findings
            if item.status != "correct" and any(each.id == question_id for each in finding.comparisons)
        ]
        env = environment(self.bank)
        with template_faults():
            text, html = (
                env.get_template(f"quiz_check.{kind}").render(item=item, findings=findings) for kind in ("txt", "html")
            )
        return Check(item.status, printable(text.strip()), html)


def _as_typed(question: AnyQuestion, answer: Any) -> Any:
    from grader.runs.job import Misfit
    from grader.runs.values import plain_value

    def spelled(value: Any) -> Any:
        if isinstance(value, dict | list | tuple):
            return [spelled(each) for each in (value.values() if isinstance(value, dict) else value)]
        return "" if value is None else str(value)

    try:
        value = plain_value(answer)
    except Misfit as error:
        raise GraderError(f"That cannot be an answer to '{question.id}'. {error}") from None
    # Labelled values and truth values mean what they would in the reference.
    if isinstance(value, dict | bool) and question.outcomes(value):
        return spelled(question.typed(value))
    return spelled(value)

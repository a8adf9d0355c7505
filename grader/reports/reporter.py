"""A student's feedback, as a page and as text."""

from functools import cached_property
from typing import Any

from markupsafe import Markup

from grader.bank import Bank
from grader.files import printable
from grader.memo import Memo
from grader.output.templating import environment
from grader.records import Level, Result
from grader.reports.feedback import Disclosure, QuestionFeedback


class Reporter:
    def __init__(self, bank: Bank, level: Level) -> None:
        self.disclose = Disclosure(bank, level)
        self._env = environment(bank)
        self._sections: Memo[QuestionFeedback, Markup] = Memo(
            lambda item: Markup(self._macros.question(item)), 5000 + 50 * len(bank.questions)
        )

    @cached_property
    def _macros(self) -> Any:
        return self._env.get_template("report_question.html").module

    def page(self, result: Result, template: str = "report.html", /, **extra: object) -> str:
        """One self-contained HTML page."""
        feedback = self.disclose(result)
        return self._env.get_template(template).render(feedback=feedback, sections=self._sections, **extra)

    def text(self, result: Result) -> str:
        return printable(self._env.get_template("feedback.txt").render(feedback=self.disclose(result)))

"""A student's feedback, as a page and as text."""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from markupsafe import Markup

from grader.bank import Bank
from grader.files import printable
from grader.output.templating import environment
from grader.records import Level, Result
from grader.reports.feedback import Disclosure
from grader.reports.notebook import NotebookView, with_links


class Reporter:
    def __init__(self, bank: Bank, level: Level) -> None:
        self.disclose = Disclosure(bank, level)
        self._env = environment(bank)
        # Students who typed the same share a question's feedback, so each is rendered once.
        remembered = 5000 + 50 * len(bank.questions)
        self._section = lru_cache(remembered)(lambda item: Markup(self._macros.question(item)))

    @cached_property
    def _macros(self) -> Any:
        return self._env.get_template("report_question.html").module

    def page(self, result: Result, template: str = "report.html", /, **extra: object) -> str:
        """One self-contained HTML page."""
        feedback = self.disclose(result)
        sections = {item: self._section(item) for item in feedback.items}
        return self._env.get_template(template).render(feedback=feedback, sections=sections, **extra)

    def staff_page(self, result: Result, template: str = "notebook_page.html", /, **extra: object) -> str:
        """A page with the student's notebook, if they have one, and with links to the cells that answers came from."""
        feedback = self.disclose(result)
        sections = {
            item: self._section(replace(item, found=with_links(item.found)) if item.found else item)
            for item in feedback.items
        }
        notebook = NotebookView(result.sheet.notebook) if result.sheet.notebook else None
        page = self._env.get_template(template)
        return page.render(feedback=feedback, sections=sections, result=result, notebook=notebook, **extra)

    def text(self, result: Result) -> str:
        return printable(self._env.get_template("feedback.txt").render(feedback=self.disclose(result)))

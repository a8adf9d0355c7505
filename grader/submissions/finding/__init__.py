"""Finding a bank's answers in a student's notebook.

The key has no part in it. Otherwise printing many numbers would earn points, and a filled-in form would leak it.
"""

import logging

from grader.bank import Bank
from grader.files import printable
from grader.notebooks.outline import Place
from grader.questions.base import as_text
from grader.records import Certainty, Found, Notebook
from grader.submissions.finding.asked import asked_in
from grader.submissions.finding.fitting import fitting_numbers
from grader.submissions.finding.options import ranked_options, shown_options
from grader.submissions.finding.reading import Candidate, Reading
from grader.submissions.finding.stated import stated

_MOST_CANDIDATES = 4


class Finder:
    def __init__(self, bank: Bank) -> None:
        self._asked = asked_in(bank)

    def __call__(self, notebook: Notebook) -> dict[str, Found]:
        """By question, in the bank's order. One for which the notebook has no candidate is left out."""
        try:
            return self._find(Reading(notebook, self._asked))
        except Exception:
            # A notebook may hold anything at all. Its answers then go to a person, and the class is graded.
            logging.getLogger("grader").exception(
                "The answers in %s could not be looked for.", printable(notebook.name)
            )
            return {}

    def _find(self, reading: Reading) -> dict[str, Found]:
        found = {}
        for asked in self._asked:
            written, shown = stated(asked, reading), shown_options(asked, reading) or fitting_numbers(asked, reading)
            written = _unless_outdated(written, shown, reading.last_number_under(asked))
            if candidates := written or shown or ranked_options(asked, reading):
                found[asked.question.id] = _decide(candidates, reading.notebook)
        return found


def _unless_outdated(written: list[Candidate], shown: list[Candidate], last_number: Place) -> list[Candidate]:
    """An answer that stands above the code's numbers, and that they do not bear out, may be from an earlier try."""
    if not written or written[0].certainty is not Certainty.STATED:
        return written
    is_followed = max([last_number, *(each.place for each in shown[:1])]) > written[0].place
    if is_followed and not any(each.answer == written[0].answer for each in shown if each.place >= shown[0].place):
        return [each._replace(certainty=Certainty.SHOWN) for each in written]
    return written


def _decide(candidates: list[Candidate], notebook: Notebook) -> Found:
    """`candidates` are in order, the best first."""
    distinct: dict[str, Candidate] = {}
    for each in candidates:
        distinct.setdefault(as_text(each.answer), each)
    best = candidates[0]
    if len(distinct) == 1 and best.certainty is not Certainty.UNSURE:
        return Found(best.answer, best.certainty, f"Taken from {notebook.place(*best.place)} of the notebook.")
    listed = [f"{text:.60} ({notebook.place(*each.place)})" for text, each in distinct.items()][:_MOST_CANDIDATES]
    return Found(best.answer, Certainty.UNSURE, f"The notebook does not say clearly. It shows {' or '.join(listed)}.")

"""A student's notebook or script, as the whole of their submission or beside their sheet."""

from collections.abc import Mapping

from grader.bank import Bank
from grader.errors import GraderError
from grader.files import decode
from grader.notebooks.cells import read_cells
from grader.notebooks.python import parsed
from grader.questions.base import is_blank
from grader.records import Attachment, Certainty, Found, Notebook, Sheet
from grader.submissions.limits import MAX_NOTEBOOK_BYTES, MAX_NOTEBOOK_CELLS, MAX_NOTEBOOK_TEXT, check_size

NOT_FOUND = Found("", Certainty.UNSURE, "No answer was found in the notebook.")
_MOST_CELLS_NAMED = 3


def read_notebook(name: str, content: bytes) -> Notebook:
    """Raises GraderError, with the cause, if it is broken, over a limit, or not in Python."""
    check_size(name, len(content), MAX_NOTEBOOK_BYTES)
    notebook = read_cells(name, decode(content))
    if len(notebook.cells) > MAX_NOTEBOOK_CELLS:
        raise GraderError(f"It has {len(notebook.cells):,} cells, over the limit of {MAX_NOTEBOOK_CELLS:,}.", name)
    check_size(f"{name}, its code and text", sum(len(cell.source) for cell in notebook.cells), MAX_NOTEBOOK_TEXT)
    if "python" not in notebook.language.lower():
        raise GraderError(f"This notebook is in {notebook.language:.30}, and only Python is read.", name)
    return notebook


def remarks_on(notebook: Notebook) -> tuple[str, ...]:
    """For the student: what of it could not be used, and why."""
    remarks = []
    if not notebook.is_script and not any(cell.outputs for cell in notebook.cells):
        remarks.append(f"{notebook.name} has no outputs. Run all of its cells, and save it before you hand it in.")
    for each in [each for each in parsed(notebook) if each.fault][:_MOST_CELLS_NAMED]:
        what = notebook.name if notebook.is_script else f"Cell {each.cell.number} of {notebook.name}"
        remarks.append(f"{what} is not valid Python ({each.fault}), so its code was not looked at.")
    return tuple(remarks)


def by_itself(owner: Sheet, notebook: Notebook, found: Mapping[str, Found], bank: Bank) -> Sheet:
    """A sheet with the notebook's answers. A graded one that was not found may yet be there, so it goes to staff."""
    found = {each.id: found.get(each.id, NOT_FOUND) for each in bank.questions if each.points or each.id in found}
    answers = {name: each.answer for name, each in found.items()}
    return owner._replace(answers=answers, attachment=Attachment(notebook, found, remarks_on(notebook)))


def beside(sheet: Sheet, notebook: Notebook, found: Mapping[str, Found], bank: Bank) -> Sheet:
    """The sheet with the notebook as evidence, and with the working that the sheet leaves blank."""
    working = {
        name: each
        for name, each in found.items()
        if not bank.by_id[name].points and each.certainty is not Certainty.UNSURE
        if is_blank(sheet.answers.get(name, ""))
    }
    answers = {**sheet.answers, **{name: each.answer for name, each in working.items()}}
    return sheet._replace(answers=answers, attachment=Attachment(notebook, working, remarks_on(notebook)))

"""The table in which a server hands over what it stored. It is read back exactly, whatever the bank has become."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from grader.bank import Bank
from grader.questions.table import TableQuestion
from grader.records import Answer, Sheet
from grader.submissions.people import simplified

RECEIPT = re.compile(r"[0-9a-f]{16}")
#: The header of each column about a sheet, and another for when a question has that id.
ABOUT_HEADERS = {
    "name": "full name",
    "email": "email address",
    "submitted": "submission time",
    "receipt": "receipt number",
    "variant": "variant dealt",
}


def stored_rows(bank: Bank, sheets: Sequence[Sheet]) -> list[list[str]]:
    """The header, and a row for each sheet."""
    answers = [_answer_cells(bank, sheet.answers) for sheet in sheets]
    # Answers to a question that has since left the bank come last.
    questions = list(dict.fromkeys([*bank.by_id, *(name for cells in answers for name in cells)]))
    about = [_about_cells(sheet) for sheet in sheets]
    taken = set(map(simplified, questions))
    used = [name for name in ABOUT_HEADERS if name in taken or any(cells[name] for cells in about)]
    rows = [["student", *(ABOUT_HEADERS[name] if name in taken else name for name in used), *questions]]
    for sheet, facts, cells in zip(sheets, about, answers, strict=True):
        rows.append([sheet.student, *(facts[name] for name in used), *(cells.get(name, "") for name in questions)])
    return rows


def reheaded_columns(header: list[str]) -> dict[str, int]:
    """The columns about a sheet that have their other header, because a question has or had the usual one."""
    if not {"receipt", ABOUT_HEADERS["receipt"]}.intersection(header):
        return {}
    return {name: header.index(other) for name, other in ABOUT_HEADERS.items() if other in header}


def stored_answer(text: str) -> Answer:
    """The answer in one cell. A list is written as JSON, and so is a text that would be taken for that."""
    if text.lstrip().startswith(("[", '"')):
        with suppress(ValueError, RecursionError):
            answer: Answer = _as_answer(json.loads(text), depth=0)
            return answer
    return text


def _as_answer(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return value
    if not isinstance(value, list) or depth > 1 or len(set(map(type, value))) > 1:
        raise ValueError("This is not an answer.")
    return tuple(_as_answer(each, depth + 1) for each in value)


def _about_cells(sheet: Sheet) -> dict[str, str]:
    return {
        "name": sheet.name if sheet.name != sheet.student else "",
        "email": sheet.email,
        "submitted": sheet.submitted.isoformat() if sheet.submitted else "",
        "receipt": sheet.source.receipt,
        "variant": json.dumps(sheet.variant) if sheet.variant else "",
    }


def _answer_cells(bank: Bank, answers: Mapping[str, Answer]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for name, answer in answers.items():
        question = bank.by_id.get(name)
        if isinstance(question, TableQuestion) and _fills_the_grid(answer, question):
            for headers, row in zip(question.cell_names(), answer, strict=True):
                cells |= {f"{name}.{header}": text for header, text in zip(headers, row, strict=True)}
        elif isinstance(answer, str) and stored_answer(answer) == answer:
            cells[name] = answer
        else:
            cells[name] = json.dumps(answer, ensure_ascii=False)
    return cells


def _fills_the_grid(answer: Answer, question: TableQuestion) -> bool:
    is_whole_row = [isinstance(row, tuple) and len(row) == question.width for row in answer]
    return is_whole_row == [True] * question.height

"""What the server stored, in the forms that `grader grade` takes."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict

import yaml

from grader.bank import Bank
from grader.bank.decisions import Decisions
from grader.errors import Unreadable
from grader.questions.base import as_text
from grader.questions.table import TableQuestion
from grader.records import Answer
from grader.reports.tables import cell, to_csv
from grader.server.store import Stored


def responses_table(bank: Bank, stored: Sequence[Stored]) -> str:
    rows = []
    for receipt, received, sheet in stored:
        about = {
            "student": sheet.student,
            "name": sheet.name if sheet.name != sheet.student else "",
            "email": sheet.email,
            "submitted": received.isoformat(),
            "receipt": receipt,
            "variant": json.dumps(sheet.variant) if sheet.variant else "",
        }
        row = {name: text for name, text in about.items() if text and name not in bank.by_id}
        rows.append(row | {k: v for name, answer in sheet.answers.items() for k, v in _cells(bank, name, answer)})
    used = dict.fromkeys(name for row in rows for name in row)
    about_columns = [name for name in ("name", "email", "submitted", "receipt", "variant") if name in used]
    # Answers to a question that has since left the bank come last.
    header = list(dict.fromkeys(["student", *about_columns, *bank.by_id, *used]))
    return to_csv([header, *([cell(row.get(name, "")) for name in header] for row in rows)])


def _cells(bank: Bank, name: str, answer: Answer) -> Iterator[tuple[str, str]]:
    question = bank.by_id.get(name)
    if isinstance(question, TableQuestion) and not isinstance(answer, str):
        with suppress(Unreadable):
            names = (f"{name}.{each}" for row in question.cell_names() for each in row)
            yield from zip(names, question.cell_texts(answer), strict=True)
            return
    yield name, as_text(answer)


def decisions_file(decisions: Decisions) -> str:
    def given(pairs: list[tuple[str, object]]) -> dict[str, object]:
        return {name: value for name, value in pairs if value not in (None, [], {})}

    plain = json.loads(json.dumps(asdict(decisions, dict_factory=given), default=str))
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True)

"""One student's YAML or JSON file as a sheet."""

import json
import re
from collections import Counter
from typing import Any

from grader.bank import Bank
from grader.errors import GraderError
from grader.files import without_fence
from grader.questions.tolerance import as_decimal
from grader.questions.typed import visible
from grader.records import MAX_DEPTH, Answer, Sheet, Source, Variant
from grader.submissions.people import simplified

_NULLS = ("null", "~")
_SHAPE = "A sheet has 'student:', and 'answers:' with an indented 'id: answer' line for each question."


def parse_sheet(name: str, text: str) -> dict[str, Any]:
    """The file's content with every scalar as typed, and its keys in lower case."""
    text = without_fence(text)
    data = parse_json(name, text) if name.lower().endswith(".json") else _parse_yaml(name, text)
    if not isinstance(data, dict):
        raise GraderError(_SHAPE, name)
    return {simplified(key): value for key, value in data.items()}


def _parse_yaml(name: str, text: str) -> Any:
    from grader.yamltext import Document

    # YAML forbids tabs in indentation, and has no use for the no-break spaces that pasting leaves there.
    document = Document(re.sub(r"(?m)^[ \t\xa0]+", lambda indent: " " * len(indent[0].expandtabs(2)), text), name)
    if not isinstance(document.data, dict):
        return document.data
    for section, answers in document.data.items():
        if isinstance(answers, dict) and simplified(section) == "answers":
            # A null is no answer, but in quotes it is the word.
            for question, answer in answers.items():
                if answer in _NULLS and (section, question) in document.bare:
                    answers[question] = ""
    return document.data


def parse_json(name: str, text: str) -> Any:
    """JSON with its numbers left as typed, since 0.10 and 0.1 do not say the same."""

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise GraderError(f"'{repeated:.60}' is repeated. Keep one.", name)
        return found

    try:
        data = json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=mapping)
    except json.JSONDecodeError as error:
        raise GraderError(f"This is not valid JSON: {error.msg}.", f"{name}:{error.lineno}") from None
    except RecursionError:
        raise GraderError("This is nested too deeply.", name) from None
    if _is_deeper_than(MAX_DEPTH, data):
        raise GraderError("This is nested too deeply.", name)
    return data


def _is_deeper_than(levels: int, value: Any) -> bool:
    if levels < 0:
        return True
    if isinstance(value, dict):
        value = list(value.values())
    return isinstance(value, list) and any(_is_deeper_than(levels - 1, inner) for inner in value)


def to_sheet(name: str, data: dict[str, Any], bank: Bank, owner: str = "") -> Sheet:
    """`data` is from `parse_sheet`. `owner` is whose file it is, when that is known and the file need not say."""
    student = data.get("student")
    if owner and not (isinstance(student, str) and visible(student)):
        student = owner
    if not isinstance(student, str) or not visible(student) or not isinstance(data.get("answers"), dict):
        raise GraderError(_SHAPE, name)
    if data.get("bank", bank.id) != bank.id:
        raise GraderError(f"This sheet is for '{data['bank']!s:.60}', not '{bank.id}'.", name)
    answers = to_answers(name, data["answers"], bank)
    if answers and answers.keys().isdisjoint(bank.by_id):
        raise GraderError(f"It answers none of this bank's questions ({', '.join(list(bank.by_id)[:6])}).", name)
    full_name = data.get("name")
    return Sheet(
        student=_encodable(visible(student)),
        answers=answers,
        source=Source(name),
        name=_encodable(full_name) if isinstance(full_name, str) else "",
        variant=claimed_variant(data.get("variant"), bank),
    )


def to_answers(name: str, given: dict[str, Any], bank: Bank) -> dict[str, Answer]:
    """The answers by question id. A key such as `Val AUC` is taken for the one id that it is a spelling of."""
    answers: dict[str, Answer] = {}
    spellings: dict[str, list[str]] = {}
    if not given.keys() <= bank.by_id.keys():
        for question_id in bank.by_id:
            spellings.setdefault(simplified(question_id), []).append(question_id)
    for key, value in given.items():
        if key not in bank.by_id:
            alike = spellings.get(simplified(key[:200]), [])
            key = alike[0] if len(alike) == 1 else _encodable(key)
        if key in answers:
            raise GraderError(f"'{key}' is answered twice. Keep one.", name)
        answers[key] = _answer(value, depth=0)
    return answers


def _answer(value: Any, depth: int) -> Any:
    """A parsed value as an Answer: text, a tuple of texts, or a tuple of rows."""
    if isinstance(value, list) and depth < 2:
        parts = tuple(_answer(part, depth + 1) for part in value)
        if all(isinstance(part, str) for part in parts):
            return parts
        # Beside rows, a lone text is a row of one cell.
        return tuple((part,) if isinstance(part, str) else part for part in parts)
    if isinstance(value, str | None):
        return _encodable(value or "")
    # Anything else is kept as text, for the question to call unreadable.
    return _encodable(json.dumps(value, ensure_ascii=False))


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def claimed_variant(claimed: Any, bank: Bank) -> Variant | None:
    """The bank's variant that the sheet names, or the claim as text if the bank has no such variant."""
    if not claimed or not isinstance(claimed, dict):
        return None
    wanted = _comparable(claimed)
    for variant in bank.variants:
        if variant.keys() == claimed.keys() and _comparable(variant) == wanted:
            return variant
    return {_encodable(name): _encodable(str(value)) for name, value in claimed.items()}


def _comparable(value: Any) -> Any:
    """A sheet's values are all text, and the bank's are Python's. Here "1.0" equals 1, "true" True and "null" None."""
    if isinstance(value, dict):
        return {name: _comparable(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_comparable, value))
    number = as_decimal(value)
    return _encodable(str(value)).casefold().replace("null", "none") if number is None else number

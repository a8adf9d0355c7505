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
    data: Any
    text = without_fence(text)
    if name.lower().endswith(".json"):
        data = parse_json(name, text)
    else:
        from grader.yamltext import Document

        # YAML forbids tabs in indentation, and has no use for the no-break spaces that pasting leaves there.
        document = Document(re.sub(r"(?m)^[ \t\xa0]+", lambda indent: " " * len(indent[0].expandtabs(2)), text), name)
        data = document.data
        for top, inner in data.items() if isinstance(data, dict) else ():
            if isinstance(inner, dict) and simplified(top) == "answers":
                inner |= {key: "" for key in inner if inner[key] in _NULLS and (top, key) in document.bare}
    if not isinstance(data, dict):
        raise GraderError(_SHAPE, name)
    return {simplified(key): value for key, value in data.items()}


def parse_json(name: str, text: str) -> Any:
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
    level = [data]
    for _ in range(MAX_DEPTH + 1):
        level = [
            each
            for node in level
            if isinstance(node, dict | list)
            for each in (node.values() if isinstance(node, dict) else node)
        ]
    if level:
        raise GraderError("This is nested too deeply.", name)
    return data


def to_sheet(name: str, data: dict[str, Any], bank: Bank, owner: str = "") -> Sheet:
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
    full_name = data.get("name") if isinstance(data.get("name"), str) else ""
    return Sheet(
        _encodable(visible(student)),
        answers,
        Source(name),
        _encodable(full_name or ""),
        variant=claimed_variant(data.get("variant"), bank),
    )


def to_answers(name: str, given: dict[str, Any], bank: Bank) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    spellings: dict[str, list[str]] = {}
    for each in () if given.keys() <= bank.by_id.keys() else bank.by_id:
        spellings.setdefault(simplified(each), []).append(each)
    for key, value in given.items():
        if key not in bank.by_id:
            alike = spellings.get(simplified(key[:200]), [])
            key = alike[0] if len(alike) == 1 else _encodable(key)
        if key in answers:
            raise GraderError(f"'{key}' is answered twice. Keep one.", name)
        answers[key] = _answer(value, 0)
    return answers


def _answer(value: Any, depth: int) -> Any:
    if isinstance(value, list) and depth < 2:
        items = tuple(_answer(item, depth + 1) for item in value)
        mixed = len({isinstance(item, str) for item in items}) > 1
        return tuple((item,) if mixed and isinstance(item, str) else item for item in items)
    if isinstance(value, str | None):
        return _encodable(value or "")
    # Anything else is kept as text, for the question to call unreadable.
    return _encodable(json.dumps(value, ensure_ascii=False))


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def claimed_variant(claimed: Any, bank: Bank) -> Variant | None:
    """The variant that the sheet names. Its numbers were read as text, so compare them as text."""
    if not claimed or not isinstance(claimed, dict):
        return None

    def spelled(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: spelled(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(spelled, value))
        number = as_decimal(value)
        return _encodable(str(value)).casefold().replace("null", "none") if number is None else number

    wanted = spelled(claimed)
    same = (variant for variant in bank.variants if variant.keys() == claimed.keys() and spelled(variant) == wanted)
    return next(same, {_encodable(name): _encodable(str(value)) for name, value in claimed.items()})

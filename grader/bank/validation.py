"""Check a YAML document against a type, and word the first fault with its line and its fix."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from grader.errors import FieldError, GraderError, did_you_mean
from grader.questions import TYPES
from grader.yamltext import Document, Location

_EXPECTED = {
    "string": "text. If it holds ': ' or starts with [ or {, put quotes around it",
    "list": "a list, in [brackets] or with a dash before each item",
    "dict": "a mapping of 'key: value' lines",
    "dataclass": "a mapping of 'key: value' lines",
    "model": "a mapping of 'key: value' lines",
    "int": "a whole number",
    "float": "a number, such as 0.5",
    "decimal": "a number, such as 0.5",
    "finite": "a number, such as 0.5",
    "bool": "true or false",
    "datetime": "a time, such as 2027-03-01T23:59:00+01:00",
}


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    """Making one takes far longer than validating a bank with it."""
    return TypeAdapter(kind)


def validate(kind: Any, document: Document) -> Any:
    try:
        return _adapter(kind).validate_python(document.data)
    except ValidationError as failure:
        errors = [(_location(error, document.data), error) for error in failure.errors()]
    # A union fails once for each of its members. The one that got furthest is what the author meant.
    first = errors[0][0]
    rivals = [(location, error) for location, error in errors if location[: len(first)] == first]
    location, error = max(rivals, key=lambda each: (len(each[0]), not each[1]["type"].endswith("_type")))
    raise GraderError(_message(error, location), document.where(*location))


def _location(error: ErrorDetails, data: Any) -> Location:
    """The error's path through the document, without the names of union members that pydantic adds."""
    location: list[str | int] = []
    for step in error["loc"]:
        if (isinstance(data, dict) and step in data) or (isinstance(data, list) and isinstance(step, int)):
            location.append(step)
            data = data[step]  # type: ignore[index]
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, FieldError):
        location.append(cause.field)
    elif error["type"] == "union_tag_invalid":
        location.append("type")
    return tuple(location)


def _message(error: ErrorDetails, location: Location) -> str:
    kind, context = error["type"], error.get("ctx", {})
    name = _name(location)
    if kind == "value_error":
        return str(context["error"])
    if kind == "missing":
        return f"'{error['loc'][-1]}' is missing. Add it."
    if kind == "union_tag_not_found":
        return f"'type' is missing. Add one of: {', '.join(TYPES)}."
    if kind == "union_tag_invalid":
        return f"There is no type '{context['tag']}'. {did_you_mean(context['tag'], TYPES)}"
    given = f", not '{error['input']:.60}'" if isinstance(error["input"], str) and error["input"] else ""
    if expected := _EXPECTED.get(kind.split("_")[0]):
        return f"{name} should be {expected}{given}."
    return f"{name}: {error['msg']}{given}."


def _name(location: Location) -> str:
    """What a message calls the value at this place."""
    keys = [step for step in location if isinstance(step, str)]
    if location and isinstance(location[-1], int):
        item = f"Item {location[-1] + 1}"
        return f"{item} of '{keys[-1]}'" if keys else item
    return f"'{keys[-1]}'" if keys else "The file"

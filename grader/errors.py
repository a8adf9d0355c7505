"""Faults in what a user gave us. Each is shown as one message, never as a traceback."""

from collections.abc import Iterable


class GraderError(Exception):
    """A fault in the input. `where` is a file, with its line when that is known."""

    def __init__(self, message: str, where: str = "") -> None:
        super().__init__(f"{where}: {message}" if where else message)
        self.message = message
        self.where = where


class FieldError(ValueError):
    """A fault in one field of a YAML mapping. Whoever read the file adds the line."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Unreadable(ValueError):
    """An answer that cannot be read. The message tells the student why."""


def missing_extra(name: str) -> GraderError:
    return GraderError(f"This needs the '{name}' extra. In the grader's folder, run: pip install '.[{name}]'")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, or else lists them."""
    import difflib

    known = list(choices)
    if close := difflib.get_close_matches(word, known, n=1) or difflib.get_close_matches(word.lower(), known, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(known[:25])}." if known else "There is none to choose from."

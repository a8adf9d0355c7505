"""Edits to the text of the reference and of the `value:` expressions."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from os.path import commonprefix
from typing import NamedTuple

from grader.bank.model import Edit
from grader.errors import FieldError

#: What `seen()` watches is followed through the script's edits, so its own text is left alone.
_SEEN = re.compile(r"""\bseen\(\s*(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')\s*\)""")
_LEAST_TO_QUOTE = 8


class Splice(NamedTuple):
    """One stretch of a text, and what takes its place."""

    #: 0 for the script; the expressions follow.
    text_index: int
    start: int
    end: int
    new: str


def locate(edits: Iterable[Edit], texts: Sequence[str]) -> list[Splice]:
    """Where each edit applies in the script and the expressions."""
    changes = []
    for edit in edits:
        found = [
            Splice(index, *match.span(), edit.with_)
            for index, text in enumerate(texts)
            if edit.replace in text
            for match in re.finditer(re.escape(edit.replace), text)
            if index == 0 or not _is_inside_seen(text, match.start())
        ]
        if not found:
            raise FieldError("replace", f"{edit.replace!r} is not in the reference. {_advice(edit, texts[0])}")
        if edit.occurrence and edit.occurrence > len(found):
            raise FieldError("occurrence", f"{edit.replace!r} occurs {len(found)} time(s). Lower 'occurrence'.")
        changes += [found[edit.occurrence - 1]] if edit.occurrence else found
    if overlap(changes):
        raise FieldError("edits", "Two of its edits touch the same text. Merge them into one.")
    return changes


def as_edits(changes: Iterable[Splice], texts: Sequence[str]) -> list[Edit]:
    """Edits that `locate` turns into the same result, for people to read and keep."""
    groups: list[tuple[int, int, int, list[Splice]]] = []
    for change in sorted(set(changes)):
        start, end = _with_context(change, texts)
        members = [change]
        while groups and groups[-1][0] == change.text_index and start < groups[-1][2]:
            _, earlier_start, earlier_end, earlier = groups.pop()
            start, end, members = min(start, earlier_start), max(end, earlier_end), [*earlier, *members]
        groups.append((change.text_index, start, end, members))
    edits = []
    for index, start, end, members in groups:
        old, edited = texts[index][start:end], apply(texts, members)[index]
        edit = Edit(replace=old, with_=edited[start : len(edited) - len(texts[index]) + end])
        places = [found[:2] for found in locate([edit], texts)]
        edit.occurrence = places.index((index, start)) + 1 if len(places) > 1 else None
        edits.append(edit)
    return edits


def _with_context(change: Splice, texts: Sequence[str]) -> tuple[int, int]:
    """The stretch to quote for a change: its own text if that is telling and occurs once, or else its lines."""
    text = texts[change.text_index]
    own = text[change.start : change.end]
    if len(own) >= _LEAST_TO_QUOTE and sum(each.count(own) for each in texts) == 1:
        return change.start, change.end
    line_start = text.rfind("\n", 0, change.start) + 1
    start = min(change.start, len(text) - len(text[line_start:].lstrip()))
    rest_of_line = re.compile(r"\s*.*" if start == change.end else ".*").match(text, change.end)
    return start, rest_of_line.end() if rest_of_line else change.end


def _is_inside_seen(expression: str, place: int) -> bool:
    return any(call.start() < place < call.end() for call in _SEEN.finditer(expression))


def _advice(edit: Edit, source: str) -> str:
    from difflib import SequenceMatcher

    def shared(line: str) -> int:
        return SequenceMatcher(None, edit.replace, line, autojunk=False).find_longest_match().size

    line = max(source.splitlines() or [""], key=shared)
    hint = f" The closest line is: {line.strip():.120}" if shared(line) * 3 >= len(edit.replace) else ""
    return f"Copy it exactly, with its spaces and quotes.{hint}"


def overlap(changes: Iterable[Splice]) -> bool:
    return any(a.text_index == b.text_index and b.start < a.end for a, b in pairwise(sorted(set(changes))))


def apply(texts: Sequence[str], changes: Iterable[Splice]) -> list[str]:
    edited = list(texts)
    for index, start, end, new in sorted(set(changes), reverse=True):
        edited[index] = edited[index][:start] + new + edited[index][end:]
    return edited


def follow(start: int, end: int, source: str, changes: Iterable[Splice]) -> tuple[int, int]:
    """Where a stretch of the script lies after the changes. One that it touches becomes part of it."""
    new_start, new_end, shift = start, end, 0
    for _, left, right, new in sorted({change for change in changes if change.text_index == 0}):
        old = source[left:right]
        # An edit often repeats its surroundings; only what differs counts.
        head = len(commonprefix([old, new]))
        tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))
        left, right, growth = left + head, right - tail, len(new) - len(old)
        if right < start:
            new_start, new_end = new_start + growth, new_end + growth
        elif left <= end:
            new_start = min(new_start, left + shift)
            new_end = max(new_end, right + shift) + growth
        shift += growth
    return new_start, new_end

"""YAML with every scalar left as typed, so that `No`, `007` and `0.060` survive, and with line numbers."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import yaml

from grader.errors import GraderError
from grader.records import MAX_DEPTH

#: Counted with aliases expanded, since a few lines of them can stand for billions.
MAX_NODES = 500_000
#: A long text counts as one more node for each this many characters.
CHARACTERS_PER_NODE = 100

#: The keys and list indexes that lead from the top of a document to one of its values.
Location: TypeAlias = tuple[str | int, ...]


class _Anchored(NamedTuple):
    """A value that an alias may repeat."""

    value: Any
    nodes: int


class Document:
    """One YAML file. `data` holds its content as dicts, lists and strings."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.lines: dict[Location, int] = {}
        #: Scalars written without quotes, where `null` or `1` may mean more than text.
        self.bare: set[Location] = set()
        self._anchors: dict[str | None, _Anchored] = {}
        self._nodes = 0
        self.data: Any = ""
        # Pasting leaves no-break spaces after keys, where they look right and parse wrong.
        text = re.sub(r"(?m)^([ -]*\w[\w-]*:)\xa0", r"\1 ", text)
        try:
            self._read(yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            # An unclosed quote or a key with no colon is noticed lines later, so point to where it began.
            if "quoted" in str(error.context) or "key" in str(error.context):
                mark = error.context_mark
            raise GraderError(
                f"This is not valid YAML: {error.problem}. Indent with spaces, and put quotes around text "
                "that holds ': ' or starts with a symbol.",
                f"{name}:{mark.line + 1}" if mark else name,
            ) from None
        except yaml.YAMLError:
            raise GraderError("This is not valid YAML: it holds control characters.", name) from None

    def line(self, location: Location) -> int:
        """The line of this value, or of the nearest one around it that the file has."""
        while location and location not in self.lines:
            location = location[:-1]
        return self.lines.get(location, 1)

    def at(self, *location: str | int) -> Any:
        """What is written at this path of keys."""
        node = self.data
        for step in location:
            node = node[step]
        return node

    def where(self, *location: str | int) -> str:
        return f"{self.name}:{self.line(location)}"

    def _read(self, events: Iterator[Any]) -> None:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                # Empty documents, as a stray `---` makes, are passed over.
                data = self._node(event, events, ())
                if data and self.data:
                    raise self._error(event, "A second document starts here. Keep one in each file.")
                self.data = self.data or data

    def _error(self, event: Any, message: str) -> GraderError:
        return GraderError(message, f"{self.name}:{event.start_mark.line + 1}")

    def _node(self, event: Any, events: Iterator[Any], location: Location) -> Any:
        """The value that starts with `event`. The rest of it is taken from `events`."""
        if len(location) > MAX_DEPTH:
            raise self._error(event, f"This is nested more than {MAX_DEPTH} levels deep.")
        self.lines.setdefault(location, event.start_mark.line + 1)
        before = self._nodes
        self._nodes += 1
        node: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"*{event.anchor} names no anchor. If it is text, put quotes around it.")
            anchored = self._anchors[event.anchor]
            node = anchored.value
            self._nodes += anchored.nodes
        elif isinstance(event, yaml.ScalarEvent):
            node = event.value
            self._nodes += len(node) // CHARACTERS_PER_NODE
            if not event.style:
                self.bare.add(location)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = []
            while not isinstance(item := next(events), yaml.SequenceEndEvent):
                node.append(self._node(item, events, (*location, len(node))))
        else:
            node = self._mapping(events, location)
        if self._nodes > MAX_NODES:
            raise self._error(event, f"With its aliases expanded, this holds more than {MAX_NODES:,} values.")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self._anchors[event.anchor] = _Anchored(node, nodes=self._nodes - before)
        return node

    def _mapping(self, events: Iterator[Any], location: Location) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(key := next(events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._error(key, "A key must be plain text. If this is text, put quotes around it.")
            inner = (*location, key.value)
            if key.value in mapping:
                raise self._error(key, f"'{key.value}' is repeated from line {self.lines[inner]}. Keep one.")
            self.lines[inner] = key.start_mark.line + 1 if key.start_mark else 1
            mapping[key.value] = self._node(next(events), events, inner)
        # YAML's merge key: `<<: *defaults` supplies the keys that this mapping does not have.
        if isinstance(mapping.get("<<"), dict):
            return {**mapping.pop("<<"), **mapping}
        return mapping

"""The draft as YAML, with a comment on each guess."""

import os
import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import yaml

from grader.authoring.draft.data import Inputs
from grader.authoring.draft.entries import Entry
from grader.authoring.draft.solution import Solution
from grader.files import printable

_NO_WRAPPING = 10**6


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


@dataclass
class Draft:
    solution: Solution
    #: Where the bank will lie. Its paths are relative to that.
    path: Path
    title: str
    inputs: Inputs
    #: In seconds, if the default would be too short.
    time_limit: int | None = None
    entries: list[Entry] = field(default_factory=list)
    #: What was left out, and why.
    notes: list[str] = field(default_factory=list)

    def text(self) -> str:
        lines = [_comment(f"A draft from {self.solution.path.name}. Check each line that is marked 'Guess'.")]
        if (self.path.parent.parent / "schemas" / "bank.json").is_file():
            lines.insert(0, "# yaml-language-server: $schema=../schemas/bank.json")
        lines += map(_comment, self.notes)
        lines += [_dumped(key, value) for key, value in self._settings().items() if value]
        lines.append("questions:")
        for entry in self.entries:
            lines += self._question(entry)
        return "\n".join(lines) + "\n"

    def _settings(self) -> dict[str, Any]:
        data = {}
        # By file name, since students cannot be given two files of one name.
        handouts = {path.name: self._relative(path) for path in self.inputs.files}
        for name, source in self.inputs.data.items():
            data[name] = {key: value for key, value in asdict(source).items() if value}
            if source.path:
                data[name]["path"] = self._relative(Path(source.path))
            handouts[Path(source.path or source.url or "").name] = name
        return {
            "title": self.title,
            "reference": self._relative(self.solution.path),
            "time_limit": self.time_limit,
            "edits": [{"replace": cell, "with": ""} for cell in dict.fromkeys(self.solution.foreign_cells)],
            "data": data,
            "files": list(handouts.values()),
        }

    def _relative(self, path: Path) -> str:
        try:
            return Path(os.path.relpath(path, self.path.parent)).as_posix()
        except ValueError:  # On Windows, it is on another drive.
            return path.as_posix()

    def _question(self, entry: Entry) -> Iterator[str]:
        origin = f"From {self.solution.in_words(entry.place)}"
        if entry.shown is not None and not isinstance(entry.shown, list):
            origin += (
                f", which gave {entry.shown:.6g}" if isinstance(entry.shown, float) else f", which gave {entry.shown}"
            )
        yield f"  {_comment(origin)}"
        for index, (key, value) in enumerate(entry.fields.items()):
            text = textwrap.indent(_dumped(key, value), "    ")
            if guess := entry.guesses.get(key):
                comment = _comment(f"Guess: {guess}")
                text = f"    {comment}\n{text}" if "\n" in text or len(text) > 60 else f"{text}  {comment}"
            yield text if index else f"  - {text.lstrip()}"


def _dumped(key: str, value: Any) -> str:
    is_flat_list = isinstance(value, list) and all(isinstance(each, str) for each in value)
    style = None if is_flat_list else False
    text = yaml.dump(
        {key: value}, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=_NO_WRAPPING, default_flow_style=style
    )
    return text.rstrip("\n")


def _comment(text: str) -> str:
    return "# " + " ".join(printable(text).split())

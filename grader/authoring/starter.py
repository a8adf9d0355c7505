"""A small course to start from."""

import json
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from grader.bank.schema import SCHEMAS, json_schema
from grader.errors import GraderError
from grader.files import shown


def start_course(folder: Path) -> None:
    contents = dict(_files(files("grader_templates") / "authoring" / "starter", ""))
    ignored = contents.pop("gitignore")
    contents |= {f"schemas/{name}.json": json.dumps(json_schema(name), indent=1).encode() for name in SCHEMAS}
    if taken := [name for name in contents if (folder / name).exists()]:
        raise GraderError(
            "This file exists already, so nothing was written. Use a new folder.", shown(folder / taken[0])
        )
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    # A repository that is already there keeps its own rules.
    with open(folder / ".gitignore", "ab") as file:
        if file.tell():
            file.write(b"\n")
        file.write(ignored)


def _files(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_file():
            yield prefix + entry.name, entry.read_bytes()
        elif entry.name != "__pycache__":
            yield from _files(entry, f"{prefix}{entry.name}/")

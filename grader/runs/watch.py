"""Which files a run depends on."""

import ast
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from grader.files import digest

_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
)
_NOT_INPUTS = tuple(os.path.join(root, "") for root in (*_LIBRARIES, "/proc", "/sys", "/dev", "/usr/share"))


def is_library(path: str) -> bool:
    return os.path.join(path, "").startswith(_NOT_INPUTS)


class FileWatch:
    def __init__(self) -> None:
        #: Digests as they were when first read, so that an edit during the run is not missed.
        self.read: dict[str, str] = {}
        self.written: set[str] = set()
        self._opened: set[str] = set()
        self._folder = os.getcwd()
        self._paused = False

    def start(self) -> None:
        sys.addaudithook(self._audit)
        # Bytecode is trusted by the second and the size, so it can hide a quick edit to a local module.
        cached = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> Any:
            if is_library(loader.path):
                return cached(loader, name)
            source = loader.get_data(loader.path)
            self.note_literals(ast.parse(source, loader.path))
            return loader.source_to_code(source, loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if (
            event not in ("open", "os.listdir", "os.scandir", "sqlite3.connect")
            or self._paused
            or isinstance(arguments[0], int)
        ):
            return
        path = os.path.abspath(os.fsdecode(arguments[0] or "."))
        if event.startswith("os."):
            if "importlib" not in sys._getframe(1).f_code.co_filename:
                self.note(path)
        elif not os.path.isdir(path) and not is_library(path):
            flags = arguments[2] if event == "open" else os.O_RDONLY
            if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_CREAT) and path not in self.written:
                self.note(path)
                self._opened.add(path)
            if flags & (os.O_WRONLY | os.O_RDWR):
                self.written.add(path)

    def note(self, path: str) -> None:
        if path not in self.read and path not in self.written and not is_library(path):
            self._paused = True
            self.read[path] = digest(path)
            self._paused = False

    def note_tree(self, path: str) -> None:
        for each in (path, *Path(path).rglob("*")):
            self.note(str(each))

    def note_literals(self, tree: ast.AST) -> None:
        """Compiled readers, such as pyarrow's, open files unseen. Count every file that a string names."""
        constants = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
        names = [text for text in constants if isinstance(text, str) and text.strip("./") and len(text) < 260]
        folders = [self._folder, *filter(os.path.isdir, _joined([self._folder], names))]
        # One that does not exist yet matters too, if the script looks whether it does.
        for path in _joined([self._folder], [name for name in names if re.fullmatch(r"[\w./-]+\.[a-z]\w{1,7}", name)]):
            self.note(path)
        for path in _joined(folders, names):
            if os.path.isfile(path):
                self.note(path)
            elif path.endswith(".parquet") and os.path.isdir(path):
                self.note_tree(path)

    def inputs(self) -> dict[str, str]:
        self._paused = True
        return {path: known for path, known in self.read.items() if path in self._opened or path not in self.written}


def _joined(folders: list[str], names: list[str]) -> Iterable[str]:
    for folder in folders:
        for name in names:
            with suppress(ValueError):
                yield os.path.abspath(os.path.join(folder, name))

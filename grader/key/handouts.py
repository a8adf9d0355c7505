"""The files that students are given. One that the reference writes is each variant's own."""

import ast
import base64
import hashlib
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from pathlib import Path

from grader.bank import Bank
from grader.bank.variants import variant_name
from grader.errors import GraderError
from grader.files import writable_folder, write_whole
from grader.key.build import KeyBuilder
from grader.key.data import DataFiles
from grader.records import Variant
from grader.runs.job import Purpose
from grader.runs.mentions import find_mentions
from grader.runs.view import real_path
from grader.syntax import assigned, called_name, parse

#: Code that cannot be parsed is taken to write a file if it has one of these.
_WRITES = re.compile(
    r"\bto_(?!dict|numpy|list|frame|datetime|numeric|string)\w+\(|write|save|dump|tofile|export|connect|shutil|subprocess"
    r"""|system|rename\(|urlretrieve|\bcopy\b|\bfile\s*=|["'][wax]b?\+?["']\s*[,)]""",
    re.IGNORECASE,
)
_READING_CALL = re.compile(r"read\w*|load\w*|genfromtxt|exists|is_?file|print")
#: Calls that only make one path from another.
_PATH_CALL = re.compile(r"Path|str|join|resolve|abspath|expanduser|format")


class Handouts:
    def __init__(self, bank: Bank, data: DataFiles, builder: Callable[[], KeyBuilder | None]) -> None:
        """`builder` is called only if needed, since a quiz may be shown while its reference is broken."""
        self._bank, self._data, self._builder = bank, data, builder
        self._by_variant: dict[str, dict[str, Path]] = {}
        self._need_a_run: bool | None = None

    def need_a_run(self) -> bool:
        if self._need_a_run is None:
            self._need_a_run = self._may_be_written(self._data.handouts())
        return self._need_a_run

    def of(self, variants: Sequence[Variant]) -> list[dict[str, Path]]:
        listed = self._data.handouts()
        if not self.need_a_run():
            return [self._checked(listed)] * len(variants)
        lacking = [variant for variant in variants if not self._is_at_hand(variant)]
        if lacking:
            builder = self._builder()
            assert builder
            paths = tuple(real_path(path) for path in listed.values())
            builder.refresh_view()
            jobs = [builder.job(variant, purpose=Purpose.HANDOUTS)._replace(handouts=paths) for variant in lacking]
            for variant, run in zip(lacking, builder.runner.run(jobs), strict=True):
                if run.error:
                    raise builder.failure(run, variant)
                builder.outside_watch.add(run.outside_inputs)
                written = {Path(path).name: _kept(Path(path).name, content) for path, content in run.handouts.items()}
                self._by_variant[variant_name(variant)] = self._checked(listed | written)
        return [self._by_variant[variant_name(variant)] for variant in variants]

    def _is_at_hand(self, variant: Variant) -> bool:
        files = self._by_variant.get(variant_name(variant))
        return files is not None and all(path.is_file() for path in files.values())

    def _checked(self, files: dict[str, Path]) -> dict[str, Path]:
        for name, path in files.items():
            if not path.is_file():
                raise GraderError(
                    f"'{name}' is neither a file nor a name under 'data', and the reference does not write it. "
                    "Paths are relative to the bank.",
                    self._bank.where("files"),
                )
        return files

    def _may_be_written(self, listed: dict[str, Path]) -> bool:
        """Whether it takes a run to tell what the handouts are."""
        if self._bank.reference is None or not listed:
            return False
        if not all(path.exists() for path in listed.values()):
            return True
        try:
            builder = self._builder()
        except GraderError:
            # The reference cannot even be read. A file that it may have written would be another variant's.
            if len(self._bank.variants) > 1 and self._bank.reference.is_file():
                raise
            return False
        assert builder
        sources = builder.sources
        variables = {name for name, path in self._data.local_paths().items() if Path(path).name in listed}
        file_names = {*listed, *filter(None, (self._bank.data[name].replaces for name in variables))}
        # A varied name may hold a handout's name.
        variables.update(
            name for each in self._bank.variants for name, value in each.items() if _names_one(repr(value), file_names)
        )
        local_code = sources.view(self._data.local_paths().values(), edit_ids=[]).local_code
        code = f"{sources.reference.source}\n{local_code}"
        return not _only_reads(code, file_names, variables)


def _kept(name: str, encoded: str) -> Path:
    content = base64.b64decode(encoded)

    def put(folder: Path) -> None:
        write_whole(folder / name, content)

    return writable_folder(f"handouts/{hashlib.sha256(content).hexdigest()}", put) / name


def _names_one(code: str, file_names: set[str]) -> bool:
    patterns = [Path(path).name for path in find_mentions(code).paths]
    # Some writers add the extension themselves, as `np.save("scores", ...)` does.
    names = {part for name in file_names for part in (Path(name).name, Path(name).stem)}
    return any(fnmatch(name, pattern) for name in names for pattern in patterns)


def _only_reads(code: str, file_names: set[str], variables: set[str]) -> bool:
    """Whether each path to one of the files, followed through variables, ends up in a call that only reads."""
    try:
        tree = parse(code)
    except (SyntaxError, ValueError):
        return not _WRITES.search(code) or (not variables and not _names_one(code, file_names))
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    names = [node for node in parents if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
    strings = [
        node
        for node in parents
        if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))
    ]
    waiting: list[ast.AST] = [node for node in strings if _names_one(ast.unparse(node), file_names)]
    waiting += [node for node in names if node.id in variables]
    followed = set(variables)
    while waiting:
        user = parents[waiting.pop()]
        if isinstance(user, ast.Assign | ast.AnnAssign):
            if not assigned(user):
                return False
            waiting += [node for node in names if node.id in set(assigned(user)) - followed]
            followed.update(assigned(user))
        elif isinstance(user, ast.Call) and not _PATH_CALL.fullmatch(called_name(user)):
            if not _is_reading(user):
                return False
        elif isinstance(user, ast.expr | ast.keyword):
            waiting.append(user)
        elif not isinstance(user, ast.Expr):
            return False
    return True


def _is_reading(call: ast.Call) -> bool:
    if called_name(call) != "open":
        return bool(_READING_CALL.fullmatch(called_name(call)))
    modes = call.args[1:2] if isinstance(call.func, ast.Name) else call.args[-1:]
    modes += [each.value for each in call.keywords if each.arg == "mode"]
    return all(isinstance(mode, ast.Constant) and mode.value in ("r", "rb", "rt") for mode in modes)

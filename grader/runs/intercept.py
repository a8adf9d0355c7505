"""Put the overlay behind Python's file functions, in a run's process and in each Python process that it starts."""

import glob
import os
import pickle
import pkgutil
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial, update_wrapper
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from grader.runs.boundary import Boundary, is_inside
from grader.runs.overlay import Access, Overlay

#: Python imports `sitecustomize` as it starts. This one then makes way for any that the machine has.
_SITECUSTOMIZE = """\
import sys
sys.path.remove({folder!r})
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = ours
if sys.prefix == {prefix!r}:
    sys.path.append({package_folder!r})
    from grader.runs.intercept import join_run
    join_run({folder!r})
"""
#: Where the standard library keeps a file function under a name of its own.
_ALIASES = {
    "builtins:open": ("io:open", "bz2:_builtin_open", "tarfile:bltn_open", "tokenize:_builtin_open"),
    "os:scandir": ("glob:_StringGlobber.scandir",),
    "os:lstat": ("glob:_StringGlobber.lstat",),
    "sqlite3:connect": ("sqlite3.dbapi2:connect",),
}
#: These search every folder on `sys.path` for libraries, which does not make those folders inputs.
_LIBRARY_FINDERS = ("importlib", "pkg_resources", "pkgutil")
#: What Python calls the first path among a function's arguments, and the second.
_PATH_KEYWORDS = (("file", "path", "src", "database"), ("dst",))

_overlay: Overlay
_thread = threading.local()


def start_overlay(boundary: Boundary, folder: Path, journal_file: Path, store: Path) -> None:
    """For the run's own process. It leaves in `folder` what the processes that it starts need to join it."""
    overlay = Overlay(boundary, str(journal_file), str(store))
    folder.mkdir(exist_ok=True)
    (folder / "overlay").write_bytes(pickle.dumps(overlay))
    code = _SITECUSTOMIZE.format(folder=str(folder), prefix=sys.prefix, package_folder=str(Path(__file__).parents[2]))
    (folder / "sitecustomize.py").write_text(code, encoding="utf-8")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    _install(overlay)


def join_run(folder: str) -> None:
    _install(pickle.loads(Path(folder, "overlay").read_bytes()))


@contextmanager
def plain_files() -> Iterator[None]:
    """Within it, this thread's file functions are Python's own."""
    was_plain, _thread.is_plain = getattr(_thread, "is_plain", False), True
    try:
        yield
    finally:
        _thread.is_plain = was_plain


def _install(overlay: Overlay) -> None:
    global _overlay
    _overlay = overlay
    overlay.concerns(os.sep)  # The first call looks up where the libraries lie, which needs the plain functions.
    handlers: dict[str, Callable[..., Any]] = {
        "builtins:open": _open,
        "io:open_code": partial(_with_paths, [Access.READ]),
        "os:open": _open_descriptor,
        "os:stat": partial(_with_paths, [Access.LOOK]),
        "os:lstat": partial(_with_paths, [Access.LOOK], follows_link=False),
        "os:access": partial(_with_paths, [Access.LOOK]),
        "os:readlink": partial(_with_paths, [Access.LOOK], follows_link=False),
        "os:chdir": partial(_with_paths, [Access.ENTER]),
        "os:mkdir": partial(_with_paths, [Access.CREATE]),
        **dict.fromkeys(("os:chmod", "os:truncate", "os:utime"), partial(_with_paths, [Access.ALTER])),
        **dict.fromkeys(
            ("os:remove", "os:unlink", "os:rmdir", "shutil:rmtree"),
            partial(_with_paths, [Access.ALTER], follows_link=False, settles=True),
        ),
        **dict.fromkeys(
            ("os:rename", "os:replace"),
            partial(_with_paths, [Access.MOVE, Access.REPLACE], follows_link=False, settles=True),
        ),
        "os:link": partial(_with_paths, [Access.UPDATE, Access.ALTER]),
        "os:symlink": partial(_with_paths, [None, Access.ALTER], follows_link=False),
        "os:listdir": _listdir,
        "os:scandir": _scandir,
        "glob:iglob": _glob,
        "sqlite3:connect": _connect,
    }
    # shutil copies a file's flags and attributes with these, on the systems that have them.
    extras = {"listxattr": Access.LOOK, "getxattr": Access.LOOK, "setxattr": Access.ALTER, "chflags": Access.ALTER}
    handlers |= {f"os:{name}": partial(_with_paths, [access]) for name, access in extras.items() if hasattr(os, name)}
    if os.name == "nt":  # There, these do not go through os.stat.
        checks = ("os.path:exists", "os.path:isfile", "os.path:isdir")
        handlers |= dict.fromkeys(checks, partial(_with_paths, [Access.LOOK]))
    for name, handler in handlers.items():
        original = pkgutil.resolve_name(name)
        replacement = _Replacement(name, original, handler)
        for place in (name, *_ALIASES.get(name, ())):
            module, _, attributes = place.partition(":")
            *owners, attribute = attributes.split(".")
            owner = sys.modules.get(module)
            for each in owners:
                owner = getattr(owner, each, None)
            if getattr(owner, attribute, None) is original:
                setattr(owner, attribute, replacement)
        for supporting in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if original in supporting:
                supporting.add(replacement)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _ModuleFetcher)


class _Replacement:
    """An object and not a function, so that like a built-in it does not become a method when a class holds it."""

    def __init__(self, name: str, original: Callable[..., Any], handler: Callable[..., Any]) -> None:
        update_wrapper(self, original)
        self._name, self._original, self._handler = name, original, handler

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        if getattr(_thread, "is_plain", False):
            return self._original(*arguments, **options)
        if self._name != "builtins:open" and sys._getframe(1).f_globals.get("__name__", "").startswith(
            _LIBRARY_FINDERS
        ):
            return self._original(*arguments, **options)
        return self._handler(self._original, list(arguments), options)

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (self._name,)


def _absolute(path: object) -> str | None:
    """None for a file descriptor, and for a path that is none of the overlay's concern."""
    if isinstance(path, str | bytes | os.PathLike):
        with suppress(OSError, TypeError, ValueError):
            name = os.fsdecode(path)
            if name and "\0" not in name and _overlay.concerns(absolute := os.path.abspath(name)):
                return absolute
    return None


def _resolved(path: Any, access: Access, follows_link: bool = True) -> Any:
    absolute = _absolute(path)
    if absolute is None:
        return path
    with plain_files():
        used = _overlay.resolve(absolute, access, follows_link)
        # A path with `..` in it may lead through a folder that the private tree lacks.
        has_way = os.path.isdir(os.path.dirname(os.fsdecode(path)) or os.curdir)
    return path if used == absolute and has_way else used


def _with_paths(
    accesses: Sequence[Access | None],
    original: Callable[..., Any],
    arguments: list[Any],
    options: dict[str, Any],
    follows_link: bool = True,
    settles: bool = False,
) -> Any:
    """Call a function whose first arguments are paths."""
    if any(value is not None for keyword, value in options.items() if keyword.endswith("dir_fd")):
        return original(*arguments, **options)
    follows_link &= options.get("follow_symlinks", True)
    for index, access in enumerate(accesses):
        for keyword in _PATH_KEYWORDS[index]:
            if keyword in options and len(arguments) == index:
                arguments.append(options.pop(keyword))
        if access and index < len(arguments):
            arguments[index] = _resolved(arguments[index], access, follows_link)
    if not settles:
        return original(*arguments, **options)
    with plain_files():
        result = original(*arguments, **options)
        for used in filter(None, map(_absolute, arguments[: len(accesses)])):
            _overlay.settle(used)
    return result


def _open(original: Callable[..., Any], arguments: list[Any], options: dict[str, Any]) -> Any:
    mode = str(arguments[1] if len(arguments) > 1 else options.get("mode", "r"))
    if "w" in mode:
        access = Access.REPLACE
    elif "x" in mode:
        access = Access.CREATE
    elif "+" in mode:
        access = Access.UPDATE
    else:
        access = Access.READ if "r" in mode else Access.ALTER
    return _with_paths([access], original, arguments, options)


def _open_descriptor(original: Callable[..., Any], arguments: list[Any], options: dict[str, Any]) -> Any:
    flags = arguments[1] if len(arguments) > 1 else options.get("flags", 0)
    if flags & os.O_EXCL:
        access = Access.CREATE
    elif flags & os.O_TRUNC:
        access = Access.REPLACE
    elif flags & os.O_RDWR:
        access = Access.UPDATE
    else:
        access = Access.ALTER if flags & (os.O_WRONLY | os.O_CREAT) else Access.READ
    return _with_paths([access], original, arguments, options)


def _connect(original: Callable[..., sqlite3.Connection], arguments: list[Any], options: dict[str, Any]) -> Any:
    database = arguments.pop(0) if arguments else options.pop("database")
    name = os.fsdecode(database)
    uri = urlsplit(name) if name.startswith("file:") else None
    path = unquote(uri.path) if uri else name
    if os.name == "nt" and path[2:3] == ":":
        path = path.removeprefix("/")
    if path not in ("", ":memory:") and not (uri and "mode=memory" in uri.query):
        used = _resolved(path, Access.UPDATE)
        # Its latest rows may lie in a log beside it.
        for log in (f"{path}-wal", f"{path}-journal"):
            if os.path.isfile(log):
                _resolved(log, Access.UPDATE)
        if used != path:
            database = f"{Path(used).as_uri()}?{uri.query}" if uri else used
    return original(database, *arguments, **options)


def _glob(original: Callable[..., Iterator[Any]], arguments: list[Any], options: dict[str, Any]) -> Iterator[Any]:
    """Each match is brought in, since it may be handed to a compiled reader."""
    pattern = arguments[0] if arguments else options.get("pathname", "")
    has_matches_here = (
        glob.has_magic(os.fsdecode(pattern)) and not options.get("root_dir") and not options.get("dir_fd")
    )
    for match in original(*arguments, **options):
        if has_matches_here:
            _resolved(match, Access.LOOK)
        yield match


def _entries(arguments: list[Any], options: dict[str, Any]) -> list["_Entry"] | None:
    folder = arguments[0] if arguments else options.get("path")
    folder = os.curdir if folder is None else folder
    if (absolute := _absolute(folder)) is None:
        return None
    with plain_files():
        listing = _overlay.listing(absolute)
    if listing is None:
        return None
    return [_Entry(os.fspath(folder), name, place) for name, place in listing.items()]


def _listdir(original: Callable[..., Any], arguments: list[Any], options: dict[str, Any]) -> Any:
    entries = _entries(arguments, options)
    return original(*arguments, **options) if entries is None else [entry.name for entry in entries]


def _scandir(original: Callable[..., Any], arguments: list[Any], options: dict[str, Any]) -> Any:
    entries = _entries(arguments, options)
    return original(*arguments, **options) if entries is None else _Scan(entries)


class _Entry:
    """Stands in for `os.DirEntry`, which Python code cannot make. Asking what kind it is brings nothing in."""

    def __init__(self, folder: Any, name: str, place: str) -> None:
        self.name = os.fsencode(name) if isinstance(folder, bytes) else name
        self.path = os.path.join(folder, self.name)
        with plain_files():
            self._is_dir, self._is_file = os.path.isdir(place), os.path.isfile(place)
            self._is_link = os.path.islink(place)

    def __fspath__(self) -> Any:
        return self.path

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._is_dir and (follow_symlinks or not self._is_link)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._is_file and (follow_symlinks or not self._is_link)

    def is_symlink(self) -> bool:
        return self._is_link

    def is_junction(self) -> bool:
        return False

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def inode(self) -> int:
        return self.stat(follow_symlinks=False).st_ino


class _Scan:
    """Stands in for what `os.scandir` returns."""

    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter([])


class _ModuleFetcher:
    """Finds nothing itself. It brings in a module that Python's own finder, next in line, would miss."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        for entry in list(sys.path if path is None else path):
            folder = _absolute(entry or os.curdir)
            if folder and is_inside(folder, _overlay.boundary.root):
                with plain_files():
                    if _overlay.bring_in_module(folder, name.rpartition(".")[2]):
                        sys.path_importer_cache.pop(entry or folder, None)

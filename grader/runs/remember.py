"""Remember the results of slow library calls by the content of their arguments, from one run to the next.

Most edits leave most fits as they were. Only calls that the script itself makes, of functions known to depend on
nothing but their arguments and NumPy's global random state, are looked up. A result is kept only if the call was seen
to change none of its arguments, and to share no memory with them: replaying it is then the same as making it.
"""

import ast
import hashlib
import io
import os
import pickle
import random
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any, NamedTuple

import xxhash

from grader.files import write_whole
from grader.syntax import called_name

_WRAPPER = "__remembered__"
_WORTH_REMEMBERING = re.compile(
    r"fit|fit_transform|transform|predict|predict_proba|decision_function|score|cross_val_predict"
    r"|\w+_(score|error|loss|curve|matrix)|read_csv|read_excel|to_dict"
)
_PANDAS_FUNCTIONS = ("read_csv", "read_excel", "to_dict")
_PURE_MODULES = ("sklearn.metrics.", "sklearn.model_selection.")
#: An object from anywhere else may have behaviour or state that its pickle does not show.
_KNOWN_PACKAGES = {
    *("builtins", "collections", "copyreg", "datetime", "functools"),
    *("numpy", "pandas", "pyarrow", "scipy", "sklearn"),
}
_MOST_BYTES_EACH = 50 * 10**6
_MOST_ENTRIES, _MOST_BYTES = 100_000, 10**9
#: An unseeded script may start from any state. From the same one, its calls can be looked up.
_ARBITRARY_SEED = 2_718_281_828

#: None in a process that the script has spawned, where nothing is remembered.
_folder: Path | None = None
_other_folders: list[Path] = []


class _Unsuitable(Exception):
    """This call cannot be remembered."""


class _Outcome(NamedTuple):
    result: Any
    #: For each estimator among the arguments, the attributes that the call set, and those that it deleted.
    attributes_set: list[dict[str, Any]]
    attributes_deleted: list[set[str]]
    #: NumPy's global random state afterwards, if the call drew from it.
    random_state: Any


def remember_calls(tree: ast.Module, source: str, namespace: dict[str, Any], folder: Path, others: list[Path]) -> None:
    """Have the script's calls keep their results in `folder`, and look for them there and in the `others`."""
    global _folder
    # pandas' options for behaviour, unlike those for display, can change what its functions return.
    if re.search(r"""(options\.|["'])future\.""", source):
        return
    _folder = folder
    _other_folders[:] = others
    _make_room(folder)
    namespace[_WRAPPER] = remembered
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Call) and _WORTH_REMEMBERING.fullmatch(called_name(node)):
            wrapper = ast.copy_location(ast.Name(_WRAPPER, ast.Load()), node.func)
            node.func = ast.copy_location(ast.Call(wrapper, [node.func], []), node.func)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(_ARBITRARY_SEED)


def _make_room(folder: Path) -> None:
    """Start afresh when the folder is full. Each entry appends its size to a tally, to save listing them."""
    folder.mkdir(exist_ok=True)
    tally = folder / "sizes"
    sizes = tally.read_text().split() if tally.exists() else []
    if len(sizes) > _MOST_ENTRIES or sum(map(int, sizes)) > _MOST_BYTES:
        for entry in folder.iterdir():
            entry.unlink()


def remembered(function: Any) -> Any:
    """The function, or one that does the same through the remembered results."""
    owner = function.__self__ if isinstance(function, MethodType) else None
    plain = function.__func__ if isinstance(function, MethodType) else function
    if _folder is None or not isinstance(plain, FunctionType):
        return function
    module = plain.__module__ or ""
    if _is_estimator(owner) and module.startswith("sklearn."):
        return partial(_call, function, [plain.__name__, owner])
    if module.startswith(_PURE_MODULES) or (module.startswith("pandas") and plain.__name__ in _PANDAS_FUNCTIONS):
        return partial(_call, function, [module, plain.__qualname__, owner])
    return function


def _is_estimator(thing: object) -> bool:
    base = sys.modules.get("sklearn.base")
    return base is not None and isinstance(thing, base.BaseEstimator)


def _call(function: Callable[..., Any], identity: list[object], /, *arguments: Any, **options: Any) -> Any:
    import numpy

    assert _folder
    try:
        inputs = _Inputs([identity, _file_read(function, arguments), _settings(), arguments, options])
    except Exception:
        return function(*arguments, **options)
    state_before = pickle.dumps(numpy.random.get_state(legacy=False))
    for_any_state = inputs.digest
    for_this_state = xxhash.xxh3_128_hexdigest(inputs.digest.encode() + state_before)
    if stored := _find(_folder, (for_any_state, for_this_state)):
        return _replay(stored, inputs.estimators)

    python_state = random.getstate()
    result = function(*arguments, **options)
    state_after = numpy.random.get_state(legacy=False)
    drew = pickle.dumps(state_after) != state_before
    with suppress(Exception):
        if random.getstate() == python_state and inputs.are_unchanged():
            outcome = _outcome(result, inputs, state_after if drew else None)
            _store(_folder / (for_this_state if drew else for_any_state), outcome, inputs)
    return result


def _find(own_folder: Path, names: tuple[str, ...]) -> bytes | None:
    for folder in (own_folder, *_other_folders):
        for name in names:
            with suppress(OSError):
                return (folder / name).read_bytes()
    return None


def _file_read(function: Callable[..., Any], arguments: tuple[Any, ...]) -> str:
    if not function.__name__.startswith("read_"):
        return ""
    if not isinstance(arguments[0], str | Path) or not os.path.isfile(arguments[0]):
        raise _Unsuitable
    with open(arguments[0], "rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def _settings() -> str:
    """The global settings that decide what a call returns, or whether it raises."""
    sklearn = sys.modules.get("sklearn")
    if any(action == "error" and kind.__module__ == "builtins" for action, _, kind, _, _ in warnings.filters):
        raise _Unsuitable
    return repr([sys.modules["numpy"].geterr(), sklearn and sklearn.get_config()])


class _Inputs(pickle.Pickler):
    """The digest of a call's inputs, and the estimators and arrays among them."""

    def __init__(self, inputs: object) -> None:
        self._hash = xxhash.xxh3_128()
        super().__init__(self, protocol=5)
        self.fast = True  # Equal content then gives equal bytes, whichever objects are one and the same.
        self._inputs = inputs
        self.estimators: list[Any] = []
        #: Each estimator's attributes before the call.
        self.attributes: list[dict[str, Any]] = []
        self.arrays: list[Any] = []
        self.digest = self._digest()

    def write(self, content: bytes | pickle.PickleBuffer) -> None:
        self._hash.update(content.raw() if isinstance(content, pickle.PickleBuffer) else content)

    def are_unchanged(self) -> bool:
        """Whether nothing was changed in place. An estimator may have been given new attributes."""
        return self._digest() == self.digest

    def _digest(self) -> str:
        self._hash = xxhash.xxh3_128()
        self.dump(self._inputs)
        for attributes in self.attributes:  # It grows as estimators turn up inside others.
            self.dump(attributes)
        return self._hash.hexdigest()

    def reducer_override(self, thing: Any) -> Any:
        is_definition = callable(thing) and hasattr(thing, "__qualname__")  # A class or a function.
        kind = thing if is_definition else type(thing)
        if kind.__module__.partition(".")[0] not in _KNOWN_PACKAGES:
            raise _Unsuitable
        if _is_estimator(thing):
            if not any(thing is each for each in self.estimators):
                self.estimators.append(thing)
                self.attributes.append(dict(vars(thing)))
            return type(thing), (list(map(id, self.estimators)).index(id(thing)),)
        if isinstance(thing, sys.modules["numpy"].ndarray):
            # Lists in the cells of a table would be shared with a result, and not with its replay.
            if thing.dtype == object and not set(map(type, thing.flat)) <= {str, float, int, bool, type(None)}:
                raise _Unsuitable
            self.arrays.append(thing)
            if not thing.flags.forc:
                self._hash.update(repr(thing.strides).encode())  # Its pickle hides a layout that can move last digits.
        return NotImplemented


def _outcome(result: Any, inputs: _Inputs, random_state: Any) -> _Outcome:
    outcome = _Outcome(result, [], [], random_state)
    for estimator, before in zip(inputs.estimators, inputs.attributes, strict=True):
        after = vars(estimator)
        new = {name: value for name, value in after.items() if name not in before or before[name] is not value}
        if "feature_names_in_" in new:
            # It may share memory with a table's column names, but those never change in place.
            new["feature_names_in_"] = new["feature_names_in_"].copy()
        outcome.attributes_set.append(new)
        outcome.attributes_deleted.append(before.keys() - after.keys())
    return outcome


def _same_estimator(index: int) -> Any:
    """Stands in a stored outcome for an estimator among the arguments. `_replay` puts the live one in its place."""
    raise _Unsuitable


def _store(entry: Path, outcome: _Outcome, inputs: _Inputs) -> None:
    numpy = sys.modules["numpy"]
    places = {id(estimator): index for index, estimator in enumerate(inputs.estimators)}

    class Writer(pickle.Pickler):
        def reducer_override(self, thing: Any) -> Any:
            if id(thing) in places:
                return _same_estimator, (places[id(thing)],)
            if isinstance(thing, numpy.ndarray) and any(numpy.may_share_memory(thing, each) for each in inputs.arrays):
                raise _Unsuitable
            # An estimator may hold on to the global generator, of which a replay would get a copy.
            if thing is numpy.random.mtrand._rand:
                raise _Unsuitable
            return NotImplemented

    content = io.BytesIO()
    Writer(content, protocol=5).dump(outcome)
    if content.tell() <= _MOST_BYTES_EACH:
        write_whole(entry, content.getvalue())
        with open(entry.with_name("sizes"), "a") as tally:
            print(content.tell(), file=tally)


def _replay(stored: bytes, estimators: list[Any]) -> Any:
    class Reader(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return estimators.__getitem__ if name == _same_estimator.__name__ else super().find_class(module, name)

    outcome: _Outcome = Reader(io.BytesIO(stored)).load()
    for estimator, new, deleted in zip(estimators, outcome.attributes_set, outcome.attributes_deleted, strict=True):
        vars(estimator).update(new)
        for name in deleted:
            del vars(estimator)[name]
    if outcome.random_state is not None:
        sys.modules["numpy.random"].set_state(outcome.random_state)
    return outcome.result

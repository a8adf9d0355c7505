"""Where a reference divides its rows into training, validation and test parts, in whatever style."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from grader.diagnosis.library.learning import arguments, fits
from grader.diagnosis.library.script import Script, per_script
from grader.runs.trace import Fact
from grader.syntax import assigned

#: Fewer rows than this are not a data set.
_LEAST_ROWS = 20


class Division(NamedTuple):
    """The parts are `train`, `test` and maybe `val`. Where two steps make three parts, `pool` is train and val."""

    #: The statements that make the parts. After the last, they all exist.
    statements: list[ast.stmt]
    #: For each array that is divided, the name of each part.
    names: list[dict[str, str]]
    sizes: dict[str, int]

    @property
    def held_out(self) -> str:
        return "val" if "val" in self.sizes else "test"


class Slices(NamedTuple):
    """A division by position, as in `rows[:a]`, `rows[a:b]` and `rows[b:]`."""

    nodes: dict[str, ast.Subscript]
    sizes: dict[str, int]


def shape_of(fact: Fact) -> tuple[str, int, str]:
    """The same for the parts of one array."""
    return fact.kind, fact.width, fact.name


@per_script
def divisions(script: Script) -> list[Division]:
    found: list[Division] = []
    for block in script.blocks():
        in_block: list[Division] = []
        for division in sorted([*_unpacked(script, block), *_picked(script, block)], key=_first_line):
            if in_block and (both := _merged(in_block[-1], division)):
                in_block[-1] = both
            else:
                in_block.append(division)
        found += in_block
    # Two groups that are only compared, with any model fitted on them both, are no such division.
    fitted = min((script.fact(fit.target).rows for fit in fits(script)), default=0)
    return sorted((each for each in found if fitted <= max(each.sizes.values())), key=_first_line)


def _first_line(division: Division) -> int:
    return division.statements[0].lineno


def _roles(sizes: list[int]) -> list[str]:
    """The largest part trains. Of the others, validation comes before the test."""
    roles = ["val", "test"][3 - len(sizes) :]
    roles.insert(sizes.index(max(sizes)), "train")
    return roles


def _division(statements: list[ast.stmt], names: list[list[str]], sizes: list[int]) -> Division:
    roles = _roles(sizes)
    by_role = [dict(zip(roles, each, strict=True)) for each in names]
    return Division(statements, by_role, dict(zip(roles, sizes, strict=True)))


def _unpacked(script: Script, block: list[ast.stmt]) -> Iterator[Division]:
    """As in `train, test = split(rows)`."""
    for statement in block:
        if not isinstance(statement, ast.Assign) or not isinstance(statement.value, ast.Call):
            continue
        items, names = script.fact(statement.value).items, assigned(statement)
        if len(items) != len(names) or len(items) < 2 or not all(item.has_rows for item in items):
            continue
        by_array: dict[object, list[int]] = {}
        is_pairs = script.name(statement.value) == "train_test_split"
        for place, item in enumerate(items):
            by_array.setdefault(place // 2 if is_pairs else shape_of(item), []).append(place)
        all_sizes = [[items[place].rows for place in places] for places in by_array.values()]
        sizes = all_sizes[0]
        adds_up = any(script.fact(each).rows == sum(sizes) for each in arguments(statement.value))
        are_parts = len(sizes) in (2, 3) and all(each == sizes for each in all_sizes) and sum(sizes) >= _LEAST_ROWS
        if are_parts and (adds_up or len(set(sizes)) > 1):
            yield _division([statement], [[names[place] for place in places] for places in by_array.values()], sizes)


def _picked(script: Script, block: list[ast.stmt]) -> Iterator[Division]:
    """Assignments that each pick some rows of an array, until all are taken."""
    picks: dict[object, list[tuple[ast.stmt, str, int]]] = {}
    whole_arrays = []
    for statement, name, value in _assignments(block):
        picked = script.fact(value)
        whole = max((script.fact(node).rows for node in ast.walk(value) if script.fact(node).has_rows), default=0)
        if picked.has_rows and picked.rows < whole >= _LEAST_ROWS:
            taken = picks.setdefault((whole, shape_of(picked)), [])
            taken[:] = [*(each for each in taken[-2:] if each[1] != name), (statement, name, picked.rows)]
            for last in (taken[-2:], taken[-3:]):
                if sum(rows for _, _, rows in last) == whole and taken:
                    whole_arrays.append(last)
                    taken.clear()
    pending: Division | None = None
    for taken in whole_arrays:
        statements, names, sizes = map(list, zip(*taken, strict=True))
        division = _division(statements, [names], sizes)
        # The features and the target are picked one after the other.
        if pending and pending.sizes == division.sizes and division.names[0] not in pending.names:
            pending = Division([*pending.statements, *statements], pending.names + division.names, pending.sizes)
            continue
        if pending:
            yield pending
        pending = division
    if pending:
        yield pending


def _assignments(block: list[ast.stmt]) -> Iterator[tuple[ast.stmt, str, ast.expr]]:
    for statement in block:
        if isinstance(statement, ast.Assign):
            values = statement.value.elts if isinstance(statement.value, ast.Tuple) else [statement.value]
            if len(values) == len(assigned(statement)):
                yield from ((statement, *pair) for pair in zip(assigned(statement), values, strict=True))


def _merged(first: Division, second: Division) -> Division | None:
    """One division into three, if the second step divides a part of the first."""
    if len(first.sizes) != 2 or len(second.sizes) != 2 or len(first.names) != len(second.names):
        return None
    divided = sum(second.sizes.values())
    if divided == first.sizes["train"]:
        from_first, from_second = {"pool": "train", "test": "test"}, {"train": "train", "val": "test"}
    elif divided == first.sizes["test"]:
        one, other = second.sizes
        from_first, from_second = {"train": "train"}, {"val": one, "test": other}
    else:
        return None
    names = [
        {new: earlier[old] for new, old in from_first.items()} | {new: later[old] for new, old in from_second.items()}
        for earlier, later in zip(first.names, second.names, strict=True)
    ]
    sizes = {new: first.sizes[old] for new, old in from_first.items()}
    sizes |= {new: second.sizes[old] for new, old in from_second.items()}
    return Division([*first.statements, *second.statements], names, sizes)


def sliced(node: ast.Subscript) -> ast.expr:
    """`rows`, for both `rows[a:b]` and `rows.iloc[a:b]`."""
    return node.value.value if isinstance(node.value, ast.Attribute) and node.value.attr == "iloc" else node.value


@per_script
def slicings(script: Script) -> list[Slices]:
    by_array: dict[tuple[ast.AST, str], list[ast.Subscript]] = {}
    found = []
    # A part that no answer needs still says where the others end.
    for node in script.parent:
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice) and script.fact(node).has_rows:
            taken = by_array.setdefault((script.scope(node), ast.dump(node.value)), [])
            taken.append(node)
            for last in (taken[-2:], taken[-3:]):
                sizes = [script.fact(each).rows for each in last]
                if taken and len(last) > 1 and sum(sizes) == script.fact(sliced(node)).rows >= _LEAST_ROWS:
                    roles = _roles(sizes)
                    found.append(Slices(dict(zip(roles, last, strict=True)), dict(zip(roles, sizes, strict=True))))
                    taken.clear()
    return found


class Shuffle(NamedTuple):
    statement: ast.stmt
    call: ast.Call
    #: The variable that holds the shuffled rows or positions afterwards.
    name: str


def shuffles(script: Script) -> list[Shuffle]:
    found = []
    for call in script.calls("shuffle", "permutation", "sample"):
        statement = script.within(call, ast.stmt)
        shuffled = script.fact(script.subject(call) if script.name(call) == "sample" else call)
        if isinstance(statement, ast.Expr) and call.args and isinstance(call.args[0], ast.Name):
            found.append(Shuffle(statement, call, call.args[0].id))
        elif isinstance(statement, ast.Assign) and assigned(statement) and script.fact(call).rows == shuffled.rows > 0:
            found.append(Shuffle(statement, call, assigned(statement)[0]))
    return found


def unshuffled(script: Script, shuffle: Shuffle) -> str:
    """Code to stand in for the shuffle's call, which leaves the order as it is."""
    call = shuffle.call
    subject = script.subject(call) if script.name(call) == "sample" else call.args[0]
    assert subject
    return f"numpy.arange({script.code(subject)})" if script.fact(subject).kind == "whole" else script.code(subject)


@per_script
def seed_arguments(script: Script) -> list[ast.expr]:
    """Each expression that is given to a library as a seed."""
    found = [call.args[0] for call in script.calls("seed", "default_rng", "RandomState", "Random") if call.args]
    for call in script.find(ast.Call):
        if not script.is_own(call):
            found += [each.value for each in call.keywords if each.arg in ("random_state", "seed", "rng")]
    for mapping in script.find(ast.Dict):
        for key, value in zip(mapping.keys, mapping.values, strict=True):
            if isinstance(key, ast.Constant) and key.value in ("seed", "random_state"):
                found.append(value)
    return sorted((node for node in found if script.fact(node).kind == "whole"), key=script.span)

"""The rows are divided in another way."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from grader.diagnosis.library.editing import after, drop_keywords, rename, replace, set_keyword, wrap
from grader.diagnosis.library.learning import (
    library_fits,
    target_column,
)
from grader.diagnosis.library.operator import Change, Rate, everywhere_and_alone, operator
from grader.diagnosis.library.parts import (
    Division,
    Slices,
    divisions,
    seed_arguments,
    shuffles,
    sliced,
    slicings,
    unshuffled,
)
from grader.diagnosis.library.patterns import other_keywords, other_names
from grader.diagnosis.library.script import Script, keyword
from grader.runs.edits import Splice

#: The test shares and the seeds that tutorials use.
_USUAL_SPLITS = ((0.2, 42), (0.3, 42), (0.2, 1), (0.2, 0), (0.3, 0))
_FOLDS = ("KFold", "StratifiedKFold", "GroupKFold", "RepeatedKFold", "ShuffleSplit")
_CROSS_VALIDATION = ("cross_val_score", "cross_validate", "cross_val_predict", "GridSearchCV", "RandomizedSearchCV")


def _shares(sizes: dict[str, int]) -> tuple[float, float]:
    """Those of the validation and the test part in the whole."""
    total = sum(rows for role, rows in sizes.items() if role != "pool")
    return round(sizes.get("val", 0) / total, 2), round(sizes["test"] / total, 2)


def _two_calls(script: Script, division: Division) -> list[ast.Call]:
    """The calls of `train_test_split` that take the test rows and then the validation rows off, if there are such."""
    calls = [call for call in script.calls("train_test_split") if script.parent[call] in division.statements]
    return calls if len(calls) == 2 and "pool" in division.sizes else []


def _by_scheme(script: Script, scheme: str, detail: str = "", share: float = 1) -> Change:
    """Every division into three made by one of the kit's schemes, whether the reference slices or calls a library."""
    splices = []
    for division in divisions(script):
        if calls := _two_calls(script, division):
            val, test = _shares(division.sizes)
            splices.append(replace(script, calls[0].func, f"kit.first_split({scheme!r}, {val}, {test})"))
            splices.append(replace(script, calls[1].func, "kit.second_split"))
        elif "val" in division.sizes and len(division.statements) == 2:
            splices += _reassigned(script, division, scheme)
    if scheme != "slices":
        splices += [each for slices in slicings(script) for each in _resliced(script, slices, scheme)]
    return Change(splices, detail, share)


def _reassigned(script: Script, division: Division, scheme: str) -> list[Splice]:
    """For a division in two steps of any other kind: each part is made again from the whole."""
    first, seeds = division.statements[0], seed_arguments(script)
    if not isinstance(first, ast.Assign) or not isinstance(first.value, ast.Call) or not seeds:
        return []
    wholes, (val, test) = first.value.args, _shares(division.sizes)
    seed = int(script.fact(seeds[0]).number or 0)
    lines = [
        f"{names[role]} = kit.part({script.code(whole)}, {role!r}, {scheme!r}, {val}, {test}, {seed})"
        for names, whole in zip(division.names, wholes, strict=False)
        for role in ("train", "val", "test")
    ]
    lines += [f"{n['pool']} = kit.joined({n['train']}, {n['val']})" for n in division.names if "pool" in n]
    return [after(script, division.statements[-1], "; ".join(lines))]


def _resliced(script: Script, slices: Slices, scheme: str) -> list[Splice]:
    first = slices.nodes["train"]

    def precedes(node: ast.expr) -> bool:
        return node.lineno <= first.lineno and script.scope(node) is script.scope(first)

    seeds = list(filter(precedes, seed_arguments(script)))
    earlier = [each for each in shuffles(script) if precedes(each.call)]
    if not seeds or not earlier or ("val" not in slices.sizes and scheme != "test first"):
        return []
    val, test = _shares(slices.sizes)
    settings = f"{scheme!r}, {val}, {test}, {script.code(seeds[-1])}"
    return [
        replace(script, earlier[-1].call, unshuffled(script, earlier[-1])),
        *(
            replace(script, node, f"kit.part({script.code(sliced(node))}, {role!r}, {settings})")
            for role, node in slices.nodes.items()
        ),
    ]


@operator(
    "split.rest_in_halves",
    "Training rows split off first, and the rest halved",
    "Splitting off the training rows and then halving what is left gives parts of the right sizes, but with other "
    "rows in them. A seed reproduces a split only when the same calls are made in the same order.",
    Rate.COMMON,
    defensible=True,
)
def rest_in_halves(script: Script) -> Iterator[Change]:
    yield _by_scheme(script, "halves")
    yield _by_scheme(script, "halves swapped", "with the test half first", share=0.2)


@operator(
    "split.share_of_the_rest",
    "The second split takes its share from what is left",
    "The second split sees only the rows that the first left over, so its share must be larger to give the size that "
    "was asked for. Divide the share that you want by the share that remains, and print the parts' lengths.",
    Rate.COMMON,
)
def share_of_the_rest(script: Script) -> Iterator[Change]:
    sites = []
    for division in divisions(script):
        if (calls := _two_calls(script, division)) and keyword(calls[1], "test_size"):
            sites.append(set_keyword(script, calls[1], "test_size", str(_shares(division.sizes)[0])))
    yield Change(sites) if sites else _by_scheme(script, "share of the rest", share=0.2)


@operator(
    "split.validation_first",
    "Validation and test rows taken in another order",
    "The parts have the right sizes, but the validation rows were taken where the solution takes the test rows. With "
    "the same seed, that puts other rows in each part.",
    defensible=True,
)
def validation_first(script: Script) -> Iterator[Change]:
    if not slicings(script):
        yield _by_scheme(script, "validation first")
    for order in (("val", "test", "train"), ("test", "val", "train"), ("test", "train"), ("val", "train", "test")):
        yield Change(_with_sizes(script, order, lambda sizes, _: sizes), f"in the order {', '.join(order)}", 0.5)


@operator(
    "split.other_tool",
    "Split with another tool",
    "`train_test_split`, `sample` and slices of a shuffled index put different rows in each part, even with the same "
    "seed. Use the way that the task names if you want its numbers.",
    Rate.COMMON,
    defensible=True,
)
def other_tool(script: Script) -> Iterator[Change]:
    if slicings(script):
        yield _by_scheme(script, "test first", "`train_test_split`")
        yield _by_scheme(script, "shuffled first", "`train_test_split`, after a shuffle", share=0.2)
        return
    yield _by_scheme(script, "slices", "slices of a shuffled index", share=0.5)
    # Slices put the training rows first, where train_test_split puts them last.
    for call in script.calls("train_test_split"):
        if len(script.calls("train_test_split")) == 1 and len(parts := script.fact(call).items) > 1:
            share = round(parts[1].rows / (parts[0].rows + parts[1].rows), 2)
            yield Change([replace(script, call.func, f"kit.first_split('slices', 0, {share})")], share=0.2)


@operator(
    "split.one_split",
    "Only two parts, where three were asked for",
    "One split was made, so the validation and the test rows are the same. Split twice, and keep the test rows aside "
    "until the very end.",
)
def one_split(script: Script) -> Iterator[Change]:
    yield _by_scheme(script, "one split")


@operator(
    "split.not_asked_for",
    "Scored on a split that the question does not ask for",
    "This question fits and scores on all the rows, and you held some out. That is the better measure of a model, but "
    "it gives another number.",
    defensible=True,
)
def not_asked_for(script: Script) -> Iterator[Change]:
    largest_part = max((size for each in divisions(script) for size in each.sizes.values()), default=0)
    on_all = [fit for fit in library_fits(script) if script.fact(fit.target).rows > largest_part]
    sizes = {script.fact(fit.target).rows for fit in on_all}
    scored = [each for call in script.calls("score") for each in call.args if script.fact(each).rows in sizes]
    settings = list(_USUAL_SPLITS) if scored else []
    for division, seed in zip(divisions(script)[:1] if scored else (), seed_arguments(script), strict=False):
        settings.insert(0, (_shares(division.sizes)[1], int(script.fact(seed).number or 0)))
    for share, number in dict.fromkeys(settings):
        how = f"'test first', 0, {share}, {number}"
        splices = [wrap(script, each, f"kit.part({{}}, 'train', {how})") for fit in on_all for each in fit]
        splices += [wrap(script, each, f"kit.part({{}}, 'test', {how})") for each in scored]
        yield Change(splices, f"`test_size={share}, random_state={number}`", 0.5)


@operator(
    "split.stratified",
    "A stratified split",
    "`stratify=` keeps the share of each class the same in every part. That is sound practice, but it picks other "
    "rows than a plain split with the same seed, so every later number moves a little.",
    Rate.COMMON,
    defensible=True,
)
def stratified(script: Script) -> Iterator[Change]:
    target, sites = target_column(script), []
    for call in script.calls("train_test_split"):
        if keyword(call, "stratify") or not call.args:
            continue
        last = call.args[-1]
        if len(call.args) > 1 and script.fact(last).is_series:
            sites.append([set_keyword(script, call, "stratify", script.code(last))])
        elif target in script.fact(last).columns:
            sites.append([set_keyword(script, call, "stratify", f"{script.code(last)}[{target!r}]")])
    yield from everywhere_and_alone(sites)


@operator(
    "split.not_stratified",
    "The split is not stratified",
    "Without `stratify=`, a part can get more or fewer of a rare class than its share, and the scores move with that.",
    Rate.COMMON,
)
def not_stratified(script: Script) -> Iterator[Change]:
    yield from other_keywords(script, script.calls("train_test_split"), "stratify", None)


@operator(
    "split.other_size",
    "Parts of other sizes",
    "The parts are not of the sizes that the task gives. Print their lengths, and compare them with the shares asked.",
    Rate.COMMON,
)
def other_size(script: Script) -> Iterator[Change]:
    calls = [call for call in script.calls("train_test_split") if keyword(call, "test_size")]
    sizes = ("0.2", "0.25", "0.3", "0.15", "0.1", "0.33", "0.4", "0.5")
    if len({ast.unparse(script.argument(call, "test_size") or call) for call in calls}) == 1:
        yield from other_keywords(script, calls, "test_size", *sizes)
    else:
        for call in calls[:2]:
            for change in other_keywords(script, [call], "test_size", *sizes[:3], "0.4", "0.5"):
                yield change._replace(share=0.1)
    swapped = [
        replace(script, k, f"train_size={script.code(k.value)}") for c in calls if (k := keyword(c, "test_size"))
    ]
    yield Change(swapped, "the share given as `train_size`", 0.1)
    for share in (0.1, 0.15):
        resized = _with_sizes(script, None, partial(_held_out, round=int, share=share))
        yield Change(resized, f"{share:.0%} held out for each part", 0.05)


@operator(
    "split.sizes_rounded",
    "The parts' sizes are rounded in another way",
    "The parts differ from the solution's by a row or two, because their sizes were rounded in another way or "
    "another part took the remainder. Work out the held-out sizes first, and give the training part what is left.",
    Rate.COMMON,
    defensible=True,
)
def sizes_rounded(script: Script) -> Iterator[Change]:
    def last_takes_the_rest(sizes: dict[str, int], total: int) -> dict[str, int]:
        cut = {role: int(round(rows / total, 2) * total) for role, rows in sizes.items()}
        return cut | {"test": total - cut["train"] - cut.get("val", 0)}

    def by_their_ends(sizes: dict[str, int], total: int) -> dict[str, int]:
        train, test_start = (int(round(rows / total, 2) * total) for rows in (sizes["train"], total - sizes["test"]))
        return {"train": train, "val": test_start - train, "test": total - test_start}

    yield Change(_with_sizes(script, None, last_takes_the_rest), "the test part takes the remainder")
    yield Change(_with_sizes(script, None, by_their_ends), "each part's end rounded down", 0.3)
    yield Change(_with_sizes(script, None, partial(_held_out, round=round)), "sizes rounded to the nearest", 0.2)
    yield Change(_with_sizes(script, None, partial(_held_out, round=int)), "sizes rounded down", 0.2)


def _held_out(sizes: dict[str, int], total: int, round: Callable[[float], int], share: float = 0) -> dict[str, int]:
    shares = dict(zip(("val", "test"), _shares(sizes), strict=True))
    held = {role: round((share or shares[role]) * total) for role in sizes if role != "train"}
    return held | {"train": total - sum(held.values())}


def _with_sizes(
    script: Script, order: Sequence[str] | None, resize: Callable[[dict[str, int], int], dict[str, int]]
) -> list[Splice]:
    """Each slicing with other bounds. `resize` is given the parts' sizes and their total."""
    splices = []
    for slices in slicings(script):
        if set(order or slices.sizes) != slices.sizes.keys():
            continue
        sizes, start = resize(slices.sizes, sum(slices.sizes.values())), 0
        for role in order or slices.sizes:
            splices.append(replace(script, slices.nodes[role].slice, f"{start}:{start + sizes[role]}"))
            start += sizes[role]
    return splices


@operator(
    "split.not_shuffled",
    "The rows were not shuffled",
    "The rows were divided in the order of the file, which may be sorted by time or by class. Shuffle first, and check "
    "that it is the shuffled rows that you then divide.",
)
def not_shuffled(script: Script) -> Iterator[Change]:
    yield Change([replace(script, each.call, unshuffled(script, each)) for each in shuffles(script)])
    calls = [call for call in script.calls("train_test_split") if not keyword(call, "stratify")]
    yield Change([set_keyword(script, call, "shuffle", "False") for call in calls], "`shuffle=False`", 0.3)


@operator(
    "split.shuffled_first",
    "The rows were shuffled before they were split",
    "The split shuffles the rows itself. After a shuffle of your own it starts from another order, so the same seed "
    "picks other rows.",
    defensible=True,
)
def shuffled_first(script: Script) -> Iterator[Change]:
    splices = []
    for division in divisions(script):
        for call in script.calls("train_test_split"):
            seed = script.argument(call, "random_state")
            if script.parent[call] is division.statements[0] and seed:
                rows = script.fact(call.args[0]).rows
                order = f"numpy.random.RandomState({script.code(seed)}).permutation({rows})"
                splices += [wrap(script, array, f"kit.take({{}}, {order})") for array in call.args]
    yield Change(splices)


@operator(
    "split.rows_reordered",
    "Training and validation rows joined again",
    "Joining the training and the validation rows gives the same rows as before the second split, but in another "
    "order. Folds and random samples go by position, so they change. Keep the result of the first split and use that.",
    Rate.COMMON,
    defensible=True,
)
def rows_reordered(script: Script) -> Iterator[Change]:
    yield Change(
        [
            after(script, division.statements[-1], f"{n['pool']} = kit.joined({n['train']}, {n['val']})")
            for division in divisions(script)
            for n in division.names
            if "pool" in n
        ]
    )


@operator(
    "split.folds_not_shuffled",
    "The folds are not shuffled",
    "Without `shuffle=True`, each fold is a block of neighbouring rows. Note that `cv=` with a plain number does not "
    "shuffle, and that it stratifies for a classifier.",
    Rate.COMMON,
)
def folds_not_shuffled(script: Script) -> Iterator[Change]:
    folds = [call for call in script.calls(*_FOLDS) if keyword(call, "shuffle")]
    yield Change([each for call in folds for each in drop_keywords(script, call, "shuffle", "random_state")])
    for call in folds[:1]:
        if count := script.argument(call, "n_splits", 0):
            yield from other_keywords(script, script.calls(*_CROSS_VALIDATION), "cv", script.code(count))


@operator(
    "split.other_folds",
    "Another kind of folds",
    "Plain, stratified and shuffled folds hold different rows, even with the same seed. Use the kind that the task "
    "names if you want its numbers.",
    defensible=True,
)
def other_folds(script: Script) -> Iterator[Change]:
    yield from other_names(script, {"StratifiedKFold": ["sklearn.model_selection.KFold"]})
    stratified = [rename(script, call, "sklearn.model_selection.StratifiedKFold") for call in script.calls("KFold")]
    target = target_column(script)
    for call in script.calls("split"):
        if len(call.args) == 1 and target in script.fact(call.args[0]).columns:
            stratified.append(wrap(script, call.args[0], f"{{}}, {{}}[{target!r}]"))
    if script.calls("KFold"):
        yield Change(stratified, "`StratifiedKFold`")
    for call in script.calls(*_CROSS_VALIDATION):
        if (count := script.argument(call, "cv")) and script.fact(count).kind == "whole":
            plain = f"sklearn.model_selection.KFold({script.code(count)}"
            yield from other_keywords(script, [call], "cv", f"{plain}, shuffle=True, random_state=42)", f"{plain})")


@operator("split.fold_count", "Another number of folds", "Use as many folds as the task asks for, and not the default.")
def fold_count(script: Script) -> Iterator[Change]:
    counts = [script.argument(call, "n_splits", 0) for call in script.calls(*_FOLDS)]
    counts += [script.argument(call, "cv") for call in script.calls(*_CROSS_VALIDATION)]
    for other in (5, 10, 3):
        sites = [each for each in counts if each and script.fact(each).number not in (None, other)]
        yield Change([replace(script, each, str(other)) for each in sites], f"{other} folds")

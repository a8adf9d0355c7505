"""Which rows each step of some code works on: the training rows, the validation rows, the test rows, or several."""

import re

from grader.notebooks.steps import Kind, Step

Rows = frozenset[str]
TRAIN, VALIDATION, TEST = frozenset(["train"]), frozenset(["val"]), frozenset(["test"])
POOL, HELD_OUT, ALL = TRAIN | VALIDATION, VALIDATION | TEST, TRAIN | VALIDATION | TEST
#: Some of the rows that are cross-validated on, whichever those are.
FOLD = frozenset(["fold"])
NONE: Rows = frozenset()

JOINING = ("concat", "concatenate", "vstack")
#: Their results have no rows.
_SUMMARIES = "len shape size columns dtypes mean median mode sum std var min max count nunique corr inv pinv solve fit"
_NO_ROWS = frozenset(_SUMMARIES.split())
#: Their results have the rows of their argument, and not of their object.
_APPLYING = ("transform", "fit_transform", "predict", "predict_proba", "decision_function")
_NAMES = {"val": re.compile(r"(?i)val|dev"), "test": re.compile(r"(?i)test|tst"), "train": re.compile(r"(?i)train|trn")}


def rows_by_step(steps: list[Step]) -> dict[Step, Rows]:
    """A step without rows, or whose rows cannot be told, is left out."""
    #: For each step, the closest result of a split whose rows it has.
    parts: dict[Step, Step] = {}
    for step in steps:
        if split_of(step):
            parts[step] = step
        elif part := next((parts[each] for each in _carriers(step) if each in parts), None):
            parts[step] = part
    sources = (parts.get(source) for step in steps if step.is_call("train_test_split") for source in step.inputs)
    divided = {(split_of(part), _side(part)) for part in sources if part}

    found: dict[Step, Rows] = {}
    for step in steps:
        if split := split_of(step):
            whole = found.get(split.inputs[0], ALL)
            rows = _part(step, whole, is_divided=(split, _side(step)) in divided)
        elif step.kind is Kind.EACH and _gives_folds(step.inputs[0]):
            rows = FOLD
        elif step.kind is Kind.CALL and step.name.startswith(("read_", "load_", "fetch_")):
            rows = ALL
        elif step.is_call(*JOINING) and step.inputs:
            rows = NONE.union(*(found.get(each, NONE) for each in step.inputs[0].inputs))
        else:
            carried = [found[each] for each in _carriers(step) if each in found]
            rows = _sliced(step, carried) or min(carried, key=lambda each: (each != FOLD, len(each)), default=NONE)
        if rows:
            found[step] = rows
    return found


def split_of(step: Step) -> Step | None:
    """The call of `train_test_split` of which this is one result."""
    call = step.inputs[0] if step.kind is Kind.ITEM else None
    return call if call and call.is_call("train_test_split") and call.inputs else None


def _gives_folds(items: Step) -> bool:
    items = items.inputs[0] if items.is_call("enumerate", "tqdm", "list") and items.inputs else items
    return items.is_call("split") and items.is_method and bool(items.arguments) and not items.arguments[0].has_literal


def _side(item: Step) -> int:
    """0 for the rows that a split keeps, and 1 for those that it holds out."""
    return int(item.literal or 0) % 2


def named_part(step: Step) -> Rows:
    """What the first variable that held it says it is, if that says one thing."""
    roles = [role for role, pattern in _NAMES.items() if step.names and pattern.search(step.names[0])]
    return frozenset(roles) if len(roles) == 1 else NONE


def _part(item: Step, whole: Rows, is_divided: bool) -> Rows:
    named = named_part(item)
    if whole == HELD_OUT:
        return named & HELD_OUT or (TEST if _side(item) else VALIDATION)
    if not _side(item):
        return POOL if is_divided and whole == ALL else TRAIN
    if is_divided:
        return HELD_OUT
    return named & HELD_OUT or (TEST if whole == ALL else VALIDATION)


def slice_in(step: Step) -> Step | None:
    """The `a:b` of `rows[a:b]`, where that takes a part of the data and not just a glimpse."""
    key = step.inputs[1] if step.kind is Kind.LOOKUP else None
    if key and key.kind is Kind.LIST and key.inputs:
        key = key.inputs[0]
    if not key or key.kind is not Kind.SLICE:
        return None
    return key if any(end.number is None or abs(end.number) > 50 for end in key.keywords.values()) else None


def _sliced(step: Step, carried: list[Rows]) -> Rows:
    if ends := slice_in(step):
        by_place = {("stop",): TRAIN, ("start", "stop"): VALIDATION, ("start",): TEST}
        return named_part(step) or by_place[tuple(ends.keywords)]
    is_picked_by_slice = step.kind is Kind.LOOKUP and slice_in(step.inputs[1]) and carried
    return named_part(step) if is_picked_by_slice else NONE


def _carriers(step: Step) -> list[Step]:
    """The inputs whose rows a step has."""
    if step.name in _NO_ROWS or step.name.endswith(("_score", "_error")):
        return []
    if step.kind is Kind.CALL and step.name in _APPLYING:
        return step.arguments[:1]
    if step.name in ("dot", "MatMult") or step.kind is Kind.STORE or step.is_method:
        return step.inputs[:1]
    return step.inputs

"""The model is another, or is given other features or another target."""

from collections.abc import Iterator

from grader.diagnosis.spotting.code import Code
from grader.diagnosis.spotting.rows import split_of
from grader.diagnosis.spotting.sign import Sign, spots
from grader.diagnosis.spotting.traits import column_of
from grader.notebooks.steps import Kind, Step

_SCALERS = ("StandardScaler", "MinMaxScaler", "RobustScaler", "MaxAbsScaler", "scale")
_ONE_HOT = ("DictVectorizer", "OneHotEncoder", "get_dummies")
_REMOVING = ("drop", "pop", "remove", "difference", "NotEq", "NotIn")
_NUMBERING = ("LabelEncoder", "OrdinalEncoder", "factorize")


def _upstream_of_fits(code: Code, *names: str) -> list[Step]:
    return [step for fit in code.fits if (step := fit.made_by(*names))]


@spots("features.scaled")
def scaled(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from (Sign(step, "scales the features") for step in _upstream_of_fits(theirs, *_SCALERS))


@spots("features.not_scaled", also_by_traits=True)
def not_scaled(theirs: Code, ours: Code) -> Iterator[Sign]:
    for fit in theirs.fits if ours.calls(*_SCALERS) else ():
        if not fit.made_by(*_SCALERS):
            yield Sign(fit, "is given features that were not scaled", "no scaler")


@spots("features.first_level", also_by_traits=True)
def first_level(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in _upstream_of_fits(theirs, *_ONE_HOT):
        dropped = step.argument("drop_first") or step.argument("drop")
        if dropped and dropped.literal:
            yield Sign(step, "drops the first level of each category")


@spots("features.as_codes")
def as_codes(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from (Sign(step, "numbers the categories") for step in _upstream_of_fits(theirs, *_NUMBERING))


@spots("features.only_numbers")
def only_numbers(theirs: Code, ours: Code) -> Iterator[Sign]:
    for fit in theirs.fits if ours.calls(*_ONE_HOT) else ():
        if not fit.made_by(*_ONE_HOT, *_NUMBERING):
            yield Sign(fit, "is given no encoded categories")


@spots("features.other_order")
def other_order(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in _upstream_of_fits(theirs, *_ONE_HOT):
        if not ours.calls(step.name):
            yield Sign(step, "puts the columns in another order than the task's encoder")


@spots("features.no_intercept")
def no_intercept(theirs: Code, ours: Code) -> Iterator[Sign]:
    for fit in theirs.fits:
        if fit.name != "fit" and not fit.made_by("ones", "add_constant", "insert", "assign", "polyfit"):
            yield Sign(fit, "is given no column of ones")


@spots("features.index_included")
def index_included(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step in _upstream_of_fits(theirs, "reset_index"):
        if not step.argument("drop"):
            yield Sign(step, "keeps the old index as a column")


def _texts(step: Step) -> set[str]:
    """Those in a list that is written out, or added up from such lists."""
    # Each step is visited once, since a list may be added to itself again and again.
    waiting, seen = [step], {step}
    for each in waiting:
        if each.kind in (Kind.LIST, Kind.OPERATOR):
            waiting += [part for part in dict.fromkeys(each.inputs[:200]) if part not in seen]
            seen.update(each.inputs[:200])
    return {each.literal for each in waiting if isinstance(each.literal, str)}


def _picks(code: Code, fit: Step) -> Iterator[tuple[Step, set[str]]]:
    """Each `frame[[names]]` on the way to a model's features, the closest first."""
    for step in _on_the_way_to(code.features(fit)):
        if step.kind is Kind.LOOKUP and step.inputs[1].kind in (Kind.LIST, Kind.OPERATOR) and _texts(step.inputs[1]):
            yield step, _texts(step.inputs[1])


def _our_features(ours: Code) -> set[str]:
    return {name for fit in ours.fits for _, names in list(_picks(ours, fit))[:1] for name in names}


def _with_fewer_columns(theirs: Code, ours: Code) -> Iterator[tuple[Step, list[str], list[str]]]:
    """Each pick of features that lacks some of the reference's, with those that it has and those that it lacks."""
    features = _our_features(ours)
    for fit in theirs.fits:
        # Features that are joined from several picks are not all in the closest one.
        for step, names in [] if fit.made_by("hstack", "concat", "concatenate") else list(_picks(theirs, fit))[:1]:
            if features - names:
                yield step, sorted(features & names), sorted(features - names)


@spots("features.one_left_out")
def one_left_out(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step, _, lacking in _with_fewer_columns(theirs, ours):
        if len(lacking) == 1:
            yield Sign(step, "leaves a feature out", f"`{lacking[0]}`")


@spots("features.only_one")
def only_one(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step, kept, _ in _with_fewer_columns(theirs, ours):
        if len(kept) == 1:
            yield Sign(step, "takes a single feature", f"`{kept[0]}`")


@spots("features.only_categories", "features.only_numbers")
def several_left_out(theirs: Code, ours: Code) -> Iterator[Sign]:
    for step, kept, lacking in _with_fewer_columns(theirs, ours):
        if len(kept) > 1 and len(lacking) > 1:
            yield Sign(step, "leaves features out")


@spots("features.all_columns")
def more_columns(theirs: Code, ours: Code) -> Iterator[Sign]:
    features = _our_features(ours)
    for fit in theirs.fits if features else ():
        picks = list(_picks(theirs, fit))[:1]
        if picks and picks[0][1] - features and not theirs.features(fit).made_by("drop", "pop"):
            yield Sign(picks[0][0], "has more columns than the task lists")
        elif not picks:
            yield Sign(fit.caller or fit, "is given columns that were not picked by name")


@spots("features.target_included")
def target_included(theirs: Code, ours: Code) -> Iterator[Sign]:
    targets = set(_targets(ours))
    for fit in theirs.fits if targets else ():
        steps = list(_on_the_way_to(theirs.features(fit)))
        picks = [names for _, names in _picks(theirs, fit)]
        removals = [each for step in steps if step.name in _REMOVING for each in step.sources[1:]]
        is_removed = any(
            _texts(each) & targets or not _texts(each)
            for each in removals
            if each.number is None and each.literal is not True
        )
        if not is_removed and all(names & targets for names in picks) and not any(map(_is_by_position, steps)):
            yield Sign(fit.caller or fit, "is given features from which the target was not removed")


def _is_by_position(step: Step) -> bool:
    """`frame.iloc[:, :-1]` may leave the target out without naming it."""
    return step.kind is Kind.LOOKUP and step.inputs[1].name == "tuple"


def _on_the_way_to(features: Step) -> Iterator[Step]:
    """All that is upstream, but for the other arrays that were split along with it, and what was stored in columns."""
    waiting, seen = [features], {features}
    for step in waiting:
        yield step
        split = split_of(step)
        sources = split.inputs[int(step.literal or 0) // 2 :][:1] if split else step.sources
        sources = sources[:1] if step.kind is Kind.STORE else sources
        waiting += [each for each in sources if each not in seen]
        seen.update(sources)


@spots("target.logarithm", "target.logarithm_undone")
def logarithm(theirs: Code, ours: Code) -> Iterator[Sign]:
    for use in theirs.uses("score"):
        if step := use.step.made_by("log1p", "log"):
            yield Sign(step, "takes the logarithm")


@spots("target.no_logarithm", also_by_traits=True)
def no_logarithm(theirs: Code, ours: Code) -> Iterator[Sign]:
    for use in theirs.uses("score") if ours.calls("log1p", "log") else ():
        if not use.step.made_by("log1p", "log"):
            yield Sign(use.called_as, "compares values whose logarithm was not taken")


@spots("model.intercept_not_penalised")
def intercept_not_penalised(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from (Sign(step, "leaves the intercept out of the penalty") for step in theirs.calls("Ridge"))
    for step in theirs.steps:
        if step.kind is Kind.STORE and step.inputs[1].number == 0 and step.inputs[0].made_by("eye", "identity"):
            yield Sign(step, "is set to zero, which leaves the intercept out of the penalty")


@spots("model.not_regularised", "model.setting_left_out", also_by_traits=True)
def not_regularised(theirs: Code, ours: Code) -> Iterator[Sign]:
    """The reference's last fit has a penalty, and theirs has none."""

    def has_penalty(fit: Step) -> bool:
        products = [
            each
            for each in fit.upstream()
            if each.name == "Mult" and any(one.is_call("eye", "identity") for one in each.inputs)
        ]
        return bool(fit.made_by("Ridge")) or any(all(one.number != 0 for one in each.inputs) for each in products[:1])

    if ours.fits and theirs.fits and has_penalty(ours.fits[-1]) and not has_penalty(theirs.fits[-1]):
        yield Sign(theirs.fits[-1], "is reached without the penalty")


@spots("model.ridge_for_logistic")
def ridge_for_logistic(theirs: Code, ours: Code) -> Iterator[Sign]:
    yield from (Sign(step, "is not a logistic regression") for step in theirs.calls("Ridge", "RidgeClassifier"))


@spots("model.default_solver", "model.stopped_early", also_by_traits=True)
def warned(theirs: Code, ours: Code) -> Iterator[Sign]:
    cells = theirs.notebook.cells
    warned = {cell.number for cell in cells if any("ConvergenceWarning" in each.text for each in cell.outputs)}
    for fit in theirs.fits:
        if fit.run_from.cell in warned and fit.inputs:
            yield Sign(fit.inputs[0], "did not converge, as the `ConvergenceWarning` under the cell says")


def _closest_column(step: Step) -> str:
    """The one that a value is taken from by name. Empty if there is none."""
    return next(filter(None, map(column_of, step.upstream())), "")


@spots("model.variables_swapped", also_by_traits=True)
def variables_swapped(theirs: Code, ours: Code) -> Iterator[Sign]:
    def orders(code: Code) -> dict[tuple[str, ...], Step]:
        pairs = [step for step in code.steps if step.kind is Kind.CALL and len(step.arguments) > 1]
        return {(step.name, *map(_closest_column, step.arguments[:2])): step for step in pairs}

    our_orders = orders(ours)
    for (name, first, second), step in orders(theirs).items():
        if (name, second, first) in our_orders and (name, first, second) not in our_orders:
            yield Sign(step, "has its two variables the other way round")


def _targets(code: Code) -> dict[str, Step]:
    """The columns that models are fitted to or scored against, each with a step that does so."""
    given = [(fit, fit.argument("y", 1)) for fit in code.fits]
    scores = [use for use in code.uses("score") if not use.step.is_method]
    given += [
        (use.called_as, next((each for each in use.step.inputs if not each.made_by("fit", "inv")), None))
        for use in scores
    ]
    return {name: step for step, target in given if target and (name := _closest_column(target))}


@spots("target.other_column")
def other_target(theirs: Code, ours: Code) -> Iterator[Sign]:
    our_targets = _targets(ours)
    for name, step in _targets(theirs).items():
        if name not in our_targets:
            yield Sign(step, "has another column for its target", f"`{name}`")

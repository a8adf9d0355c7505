"""What the code that led to a shown value says that it is, for when nothing beside the value does."""

from typing import NamedTuple

from grader.notebooks.steps import COMPARISONS, Kind, Step
from grader.notebooks.terms import DERIVED, METRICS, Terms, terms

#: Steps by which a value is only carried, collected or dressed up on its way to being shown.
_CARRYING = frozenset(
    {"round", "float", "abs", "append", "list", "dict", "zip", "items", "values", "array", "sorted", "sort_values"}
    | {"DataFrame", "Series", "to_frame", "from_dict", "update", "item", "str", "max", "min", "head", "copy", "T"}
    | {"loc", "iloc", "unstack", "stack", "reset_index", "apply", "enumerate", "to_string"}
)
#: Their sum is a count.
_TESTS = ("isna", "isnull", "notna", "notnull", "duplicated", *COMPARISONS)
_MEASURES = METRICS | DERIVED | {"mean"}
_MOST_CARRIERS, _MOST_SETTINGS = 60, 150


class Origin(NamedTuple):
    #: What it measures, if anything says so.
    measure: Terms = frozenset()
    #: The terms of the variables that it went through, and of those that it was computed from.
    names: Terms = frozenset()
    computed_from: Terms = frozenset()
    #: Those of the variables and the settings further upstream, the closest first.
    upstream: tuple[Terms, ...] = ()
    #: Those of all the calls and the columns upstream, which tell one model from another.
    made_with: Terms = frozenset()
    #: It was computed anew in each round of a loop.
    is_in_a_loop: bool = False


def origin_of(shown: Step) -> Origin:
    waiting = _followed_back(shown)
    computed = [step for step in waiting if not _carries(step) and step.kind is not Kind.LITERAL]
    names = terms(" ".join(name for step in waiting for name in step.names))
    measure = frozenset().union(*map(_measure, computed))
    if not computed:
        return Origin(names & _MEASURES, names)
    last = computed[0]
    given = (last.caller.sources if last.caller and last.caller.name in last.names else []) or last.sources
    # A hand-written score is often a mean, and a variable's name may say more than that.
    if not measure & (METRICS | DERIVED):
        measure = names & (METRICS | DERIVED) or measure
    return Origin(
        measure,
        names,
        computed_from=terms(" ".join(name for step in given for name in step.names[:1])),
        upstream=_settings(last),
        made_with=_made_with(last),
        is_in_a_loop=bool(last.loops),
    )


def _followed_back(shown: Step) -> list[Step]:
    """The steps that only carried a value, and those that computed it."""
    waiting = [shown]
    for step in waiting:
        if _carries(step):
            waiting += [each for each in _carried(step) if each not in waiting][: _MOST_CARRIERS - len(waiting)]
    return waiting


def _carries(step: Step) -> bool:
    is_container = step.kind in (Kind.LIST, Kind.MAPPING, Kind.STORE, Kind.LOOKUP, Kind.ITEM, Kind.EACH, Kind.UNKNOWN)
    return is_container or step.name in _CARRYING


def _carried(step: Step) -> list[Step]:
    if step.kind is Kind.LOOKUP or step.name == "round":
        return step.inputs[:1]
    return step.inputs[1::-1] if step.kind is Kind.STORE else step.inputs[::-1]


def _measure(step: Step) -> Terms:
    if step.name == "Sub":
        return frozenset(["difference"])
    inner = step.inputs[0] if step.inputs else None
    if (
        step.name in ("sqrt", "Pow")
        and inner
        and (inner.name == "mean" or "mse" in terms(" ".join([inner.name, *inner.names])))
    ):
        return frozenset(["rmse"])
    if step.name == "mean" and inner and inner.name == "Eq":
        return frozenset(["accuracy"])
    if (squared := step.keywords.get("squared")) and not squared.literal:
        return frozenset(["rmse"])
    if step.is_call("score"):
        return frozenset(["accuracy", "rsquared"])
    if step.name == "sum" and inner and inner.name in ("square", "Pow"):
        return frozenset(["rss"])
    if step.name in ("value_counts", "shape", "len") or (step.name == "sum" and inner and inner.name in _TESTS):
        return frozenset(["count"])
    if step.name == "dot" and step.made_by("inv"):
        return frozenset(["coefficient"])
    found = terms(step.name) & _MEASURES
    # The mean of some scores is still that kind of score.
    if inner and found == {"mean"}:
        scores = [each for each in _followed_back(inner) if each.name != "mean"]
        words = [word for each in scores for word in (each.name, *each.names)]
        return found | terms(" ".join(words)) & METRICS
    return found


def _made_with(step: Step) -> Terms:
    words = []
    for each in step.upstream()[:_MOST_SETTINGS]:
        if each.kind is Kind.CALL:
            words.append(each.name)
        elif each.kind is Kind.LOOKUP:
            key = each.inputs[1]
            words += [
                one.literal[:60]
                for one in (key, *key.inputs[:2])
                if isinstance(one.literal, str) and len(key.inputs) < 3
            ]
    return frozenset().union(*map(terms, words))


def _settings(step: Step) -> tuple[Terms, ...]:
    calls = step.upstream()[:_MOST_SETTINGS]
    callers = dict.fromkeys(each.caller for each in calls if each.caller)
    return tuple(filter(None, map(_settings_of, [*calls, *callers])))


def _settings_of(call: Step) -> Terms:
    """For a call with plain values or statistics as arguments, such as `fillna(0)`, its name and those."""
    if call.kind not in (Kind.CALL, Kind.OWN_CALL) or call.name in _CARRYING:
        return frozenset()
    given = [*call.arguments, *(value for name, value in call.keywords.items() if name != "axis")]
    given = [one for each in given for one in (each.inputs if each.kind is Kind.MAPPING else [each])]
    given = [each.inputs[0] if each.name == "list" and len(each.inputs) == 1 else each for each in given]
    words = [f"{each.literal!s:.60}" if each.has_literal else each.name for each in given if _is_a_setting(each)]
    return terms(" ".join([call.name, *words])) if words else frozenset()


def _is_a_setting(step: Step) -> bool:
    return step.has_literal or (step.is_call("mean", "median", "mode") and not step.made_by("fit", "inv"))

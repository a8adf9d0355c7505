"""How any edit spots itself: by what it adds to the reference's code that the student's has too, or takes from both."""

from enum import IntEnum
from typing import NamedTuple

from grader.diagnosis.spotting.code import Code
from grader.diagnosis.spotting.sign import Sign
from grader.notebooks.steps import Kind, Step

#: They only pass values on, or show them, so they tell nothing of how a result was reached.
_PLUMBING = frozenset(
    {"print", "len", "list", "float", "int", "str", "range", "round", "copy", "array", "append", "values", "to_numpy"}
)
_ARITHMETIC = ("Add", "Sub", "Mult", "Div", "FloorDiv", "Pow", "USub")
_LOGIC = {"BitAnd": "&", "BitOr": "|"}
_NO_COLUMNS = ("values", "T", "loc", "iloc", "shape", "index", "columns", "str", "dt")
_FORMULA_DEPTH, _LEAST_FORMULA = 4, 3


class Aspect(IntEnum):
    """The most telling first."""

    FORMULA = 1
    VALUE = 2
    KEYWORD = 3
    INPUT = 4
    CALL = 5


class Trait(NamedTuple):
    aspect: Aspect
    #: What is called. Empty for a mapping of settings, and for the code's own functions, which each author names anew.
    name: str
    #: A keyword, a position, or the call that an input comes from.
    part: str = ""
    value: object = None


Traits = dict[Trait, list[Step]]


def traits_of(code: Code) -> Traits:
    found: Traits = {}
    for step in code.steps:
        if step.kind in (Kind.CALL, Kind.OWN_CALL, Kind.MAPPING, Kind.ATTRIBUTE, Kind.OPERATOR):
            for trait in _traits(step):
                found.setdefault(trait, []).append(step)
    return found


def _traits(step: Step) -> list[Trait]:
    if step.kind in (Kind.OWN_CALL, Kind.MAPPING):
        return [Trait(Aspect.VALUE, "", name, each.literal) for name, each in step.keywords.items() if each.has_literal]
    if step.kind is Kind.OPERATOR:
        if step.name in _LOGIC:
            return [Trait(Aspect.CALL, _LOGIC[step.name])]
        if step.name not in _ARITHMETIC:
            return [Trait(Aspect.VALUE, step.name, "", each.literal) for each in step.inputs if each.number]
        shape = _shape(step, _FORMULA_DEPTH)
        return [Trait(Aspect.FORMULA, shape)] if step.has_literal or shape.count(" ") >= _LEAST_FORMULA else []
    if step.name in _PLUMBING:
        return []
    traits = [Trait(Aspect.CALL, step.name), *(Trait(Aspect.KEYWORD, step.name, name) for name in step.keywords)]
    traits += [Trait(Aspect.INPUT, step.name, name) for each in step.inputs if (name := column_of(each))]
    for part, given in (*enumerate(step.arguments), *step.keywords.items()):
        if given.has_literal:
            traits.append(Trait(Aspect.VALUE, step.name, str(part), given.literal))
        elif given.kind is Kind.CALL and given.name not in _PLUMBING:
            traits.append(Trait(Aspect.INPUT, step.name, given.name))
    return traits


def column_of(step: Step) -> str:
    """The name in `frame.name`, `frame["name"]` or `frame[["name"]]`."""
    if step.kind is Kind.LOOKUP:
        key = (
            step.inputs[1].inputs[0]
            if step.inputs[1].name == "list" and len(step.inputs[1].inputs) == 1
            else step.inputs[1]
        )
        return key.literal if isinstance(key.literal, str) else ""
    return step.name if step.kind is Kind.ATTRIBUTE and step.name not in _NO_COLUMNS else ""


def _shape(step: Step, depth: int) -> str:
    """A formula without its variables' names, and the same whichever way round a sum or a product is written."""
    if step.number is not None:
        return f"{step.number:.9g}"
    if not depth or not (step.name in _ARITHMETIC or (step.kind is Kind.CALL and len(step.inputs) == 1)):
        return "x"
    parts = [_shape(each, depth - 1) for each in step.inputs]
    return f"({step.name} {' '.join(sorted(parts) if step.name in ('Add', 'Mult') else parts)})"


class Difference(NamedTuple):
    """What an edit does to the reference's traits, the most telling first."""

    added: list[Trait]
    removed: list[Trait]

    @classmethod
    def between(cls, before: Traits, after: Traits) -> "Difference":
        def only_in(one: Traits, other: Traits) -> list[Trait]:
            return sorted((each for each in one if each not in other), key=lambda each: each.aspect)

        return cls(only_in(after, before), only_in(before, after))

    def signs(self, theirs: Traits, ours: Traits) -> list[Sign]:
        # With a new value, the keyword that carries it is no news.
        has_value = any(each.aspect is Aspect.VALUE for each in self.added)
        added = [each for each in self.added if not has_value or each.aspect is not Aspect.KEYWORD]
        signs = [Sign(step, _has(trait)) for trait in added for step in theirs.get(trait, ())]
        if signs or any(each.aspect is not Aspect.FORMULA for each in added):
            return signs
        for trait in self.removed:
            calls = theirs.get(Trait(Aspect.CALL, trait.name), [])
            if trait.aspect is Aspect.KEYWORD:
                lacking, ours_lacking = _lacking(theirs, trait), _lacking(ours, trait)
                # The reference may have such calls without it too.
                if len(lacking) > len(ours_lacking) or trait not in theirs:
                    signs += [Sign(each, f"has no `{trait.part}=`") for each in lacking]
            elif trait.aspect is Aspect.CALL and not calls:
                takers = [each for each in self.removed if each.aspect is Aspect.INPUT and each.part == trait.name]
                steps = [step for each in takers for step in theirs.get(Trait(Aspect.CALL, each.name), [])]
                signs += [Sign(each, f"is given its input without `{trait.name}`") for each in steps]
        return signs


def _lacking(traits: Traits, keyword: Trait) -> list[Step]:
    """One step for each place where the function is called without the keyword."""
    calls = traits.get(Trait(Aspect.CALL, keyword.name), [])
    return list({each.node: each for each in calls if not each.keywords.keys() & {keyword.part, "**"}}.values())


def _has(trait: Trait) -> str:
    if trait.aspect is Aspect.FORMULA:
        return "is not the task's formula"
    if trait.aspect is Aspect.KEYWORD:
        return f"has `{trait.part}=`, which the task does not ask for"
    if trait.aspect is Aspect.VALUE:
        return (
            f"sets `{trait.part}` otherwise than the task"
            if trait.part.isidentifier()
            else "has another value than the task"
        )
    return f"uses `{trait.part or trait.name}`"

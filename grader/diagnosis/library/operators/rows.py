"""A step uses a sibling set of rows: the test rows for the validation rows, or all for some."""

import ast
from collections.abc import Iterator, Sequence

from grader.diagnosis.library.editing import after, rename, replace, wrap
from grader.diagnosis.library.learning import (
    fits,
    summaries_of,
    target_column,
)
from grader.diagnosis.library.operator import Change, Rate, everywhere_and_alone, operator
from grader.diagnosis.library.parts import (
    Division,
    divisions,
    seed_arguments,
)
from grader.diagnosis.library.script import Script
from grader.runs.edits import Splice

_JOINING = ("concat", "concatenate", "vstack", "hstack", "append")


def _rebound(script: Script, **stand_ins: Sequence[str]) -> list[Splice]:
    """Right after each division, a part's names are given the rows of other parts. All later steps follow from that."""
    splices = []
    for division in divisions(script) if fits(script) else ():

        def actual(role: str, division: Division = division) -> str:
            return division.held_out if role == "held_out" else role

        wanted = {actual(role): list(dict.fromkeys(map(actual, parts))) for role, parts in stand_ins.items()}
        if not {*wanted, *(part for parts in wanted.values() for part in parts)} <= division.sizes.keys():
            continue
        for names in division.names:
            targets = ", ".join(names[role] for role in wanted)
            values = ", ".join(f"kit.joined({', '.join(names[part] for part in parts)})" for parts in wanted.values())
            splices.append(after(script, division.statements[-1], f"{targets} = {values}"))
    return splices


@operator(
    "rows.scored_on_training",
    "Scored on the training rows",
    "The model was scored on the rows that it was fitted on, which says how well it remembers them. Predict for the "
    "held-out rows, and compare with their own target.",
    Rate.COMMON,
)
def scored_on_training(script: Script) -> Iterator[Change]:
    yield Change(_rebound(script, held_out=["train"]))
    yield Change(_rebound(script, test=["train", "val"]), "the final model, on training and validation rows", 0.2)


@operator(
    "rows.scored_on_test",
    "Scored on the test rows, not the validation rows",
    "Choices between models are made on the validation rows. The test rows are for one last look, and a score on them "
    "stops being honest once it has guided a choice.",
    Rate.COMMON,
)
def scored_on_test(script: Script) -> Iterator[Change]:
    yield Change(_rebound(script, val=["test"]))
    yield Change(
        _rebound(script, train=["train", "val"], val=["test"]), "after fitting on training and validation", 0.5
    )


@operator(
    "rows.scored_on_validation",
    "Scored on the validation rows, not the test rows",
    "The final score belongs on the test rows, which no model has been fitted on or chosen by. Check the features and "
    "the target that go into it.",
)
def scored_on_validation(script: Script) -> Iterator[Change]:
    yield Change(_rebound(script, test=["val"]))


@operator(
    "rows.scored_on_all",
    "Scored on all rows",
    "The score covers the rows that the model was fitted on too, which flatters it. Score on the held-out rows alone.",
)
def scored_on_all(script: Script) -> Iterator[Change]:
    yield Change(_rebound(script, held_out=["train", "held_out", "test"]))
    everything = ["train", "held_out", "test"]
    yield Change(_rebound(script, train=everything, held_out=everything), "and fitted on all rows", 0.7)


@operator(
    "rows.mismatched_target",
    "Predictions compared with the target of other rows",
    "The predictions are for one part of the rows and the true values are from another, which happens to be as long. "
    "Take both from the same part.",
)
def mismatched_target(script: Script) -> Iterator[Change]:
    target = target_column(script)
    for scored, other in (("test", "val"), ("val", "test")):
        splices = []
        for division in divisions(script) if target else ():
            if division.sizes.get("val") == division.sizes["test"]:
                mine, theirs = division.names[-1][scored], division.names[-1][other]
                column = f"{mine}.assign(**{{{target!r}: {theirs}[{target!r}].values}})"
                code = f"{mine} = {column if len(division.names) == 1 else theirs}"
                splices.append(after(script, division.statements[-1], code))
        yield Change(splices, share=0.5)


@operator(
    "rows.with_validation",
    "The validation rows were used along with the training rows",
    "This step was done on the training and validation rows together. It should see the training rows alone, or the "
    "validation score is no longer a check on unseen rows. Look for a variable from the first of your two splits.",
    Rate.COMMON,
)
def with_validation(script: Script) -> Iterator[Change]:
    yield Change(_rebound(script, train=["train", "val"]), share=0.5)
    yield from _in_single_steps(script, "train", "pool")


@operator(
    "rows.whole_data",
    "All rows were used, not only the training rows",
    "This step was done on the whole data. Whatever is learnt from held-out rows, be it a mean or a model, leaks into "
    "their score. Split first, and then work on the training part.",
    Rate.COMMON,
)
def whole_data(script: Script) -> Iterator[Change]:
    yield Change(_rebound(script, train=["train", "held_out", "test"]), share=0.5)
    for role in ("train", "pool"):
        yield from _in_single_steps(script, role, "all")


@operator(
    "rows.fitted_on_held_out",
    "Fitted on the held-out rows",
    "The model, or a statistic, was taken from the rows that were held out to check it. Fit on the training rows, and "
    "only predict for the others.",
)
def fitted_on_held_out(script: Script) -> Iterator[Change]:
    yield Change(_rebound(script, train=["held_out"]))
    yield Change(_rebound(script, train=["held_out"], held_out=["train"]), "the two parts swapped", 0.3)
    yield Change(_rebound(script, train=["test"]), "the test rows", 0.2)


@operator(
    "rows.without_validation",
    "The validation rows were left out",
    "This step should use the training and the validation rows together, and it used the training rows alone.",
    Rate.COMMON,
)
def without_validation(script: Script) -> Iterator[Change]:
    yield Change(_rebound(script, pool=["train"]))
    sizes = {(each.sizes["train"], each.sizes["val"]) for each in divisions(script) if "val" in each.sizes}
    splices = []
    for call in script.calls(*_JOINING):
        parts: list[ast.expr] = getattr(call.args[0], "elts", []) if call.args else []
        if tuple(script.fact(part).rows for part in parts) in sizes:
            splices.append(wrap(script, call.args[0], f"[{script.code(parts[0])}]"))
    yield Change(splices)


@operator(
    "rows.part_of_the_data",
    "Computed on a part of the rows",
    "This value describes the whole data, and it was computed on one part of the split. Use the frame as it was "
    "before you split it.",
    Rate.COMMON,
)
def part_of_the_data(script: Script) -> Iterator[Change]:
    for division in divisions(script)[:1]:
        cut = division.statements[0]
        if not isinstance(cut, ast.Assign) or not isinstance(cut.value, ast.Call) or not cut.value.args:
            continue
        whole = cut.value.args[0]
        if not isinstance(whole, ast.Name) or script.scope(cut) is not script.tree:
            continue
        # Such a step may come before the split, so the split is made again just for it.
        for role, share in (("pool", 1), ("train", 0.7)):
            if role not in division.sizes or not (seeds := seed_arguments(script)):
                continue
            total = script.fact(whole).rows
            val, test = (round(division.sizes.get(name, 0) / total, 2) for name in ("val", "test"))
            settings = f"'test first', {val if role == 'train' else 0}, {test}, {script.fact(seeds[0]).number:.0f}"
            uses = [node for node in summaries_of(script, whole.id) if script.fact(node).rows == total]
            sites = [[wrap(script, node, f"kit.part({{}}, 'train', {settings})")] for node in uses]
            yield from everywhere_and_alone(sites, "" if role == "train" else "training and validation rows", share)


def _in_single_steps(script: Script, role: str, other: str) -> Iterator[Change]:
    """One top-level statement at a time reads other rows under a part's name, while the rest of the script does not."""
    for division in divisions(script)[:1]:
        if role not in division.sizes or (other == "pool" and "val" not in division.sizes):
            continue
        parts = [
            each for each in ("train", "val", "test") if each in division.sizes and (other, each) != ("pool", "test")
        ]
        kept = {names[role]: ", ".join(names[part] for part in parts) for names in division.names}
        first = division.statements[0]
        if other == "all" and isinstance(first, ast.Assign) and isinstance(first.value, ast.Call):
            total = sum(division.sizes[part] for part in parts)
            wholes = [script.code(each) for each in first.value.args if script.fact(each).rows == total]
            kept = dict(zip(kept, wholes, strict=True)) if len(wholes) == len(kept) else kept
        steps: dict[ast.AST | None, list[ast.Name]] = {}
        for node in script.find(ast.Name):
            is_later = node.lineno > division.statements[-1].lineno or not script.top_statement(node)
            if node.id in kept and is_later and script.fact(node).rows == division.sizes[role]:
                steps.setdefault(script.top_statement(node), []).append(node)
        for statement, uses in steps.items():
            if isinstance(statement, ast.Assign) and script.fact(statement.value).rows == division.sizes[role]:
                continue  # It only prepares the part.
            used = {node.id for node in uses}
            splices = [replace(script, node, f"kit.kept({node.id!r})") for node in uses]
            saving = "; ".join(f"kit.keep({name!r}, kit.joined({kept[name]}))" for name in sorted(used))
            yield Change([after(script, division.statements[-1], saving), *splices])


@operator(
    "rows.transformer_refitted",
    "A scaler or an encoder was fitted again on the held-out rows",
    "Held-out rows must be transformed with what was learnt from the training rows. Call `fit_transform` once, on "
    "those, and `transform` on all others.",
    Rate.COMMON,
)
def transformer_refitted(script: Script) -> Iterator[Change]:
    calls = [call for call in script.calls("transform") if script.fact(script.receiver(call)).kind == "estimator"]
    yield Change([rename(script, call, "fit_transform") for call in calls])


@operator(
    "rows.transformer_saw_all",
    "A scaler or an imputer was fitted on all rows",
    "It was fitted before the split, so it has seen the held-out rows. Split first, and fit it on the training rows.",
)
def transformer_saw_all(script: Script) -> Iterator[Change]:
    splices = []
    for call in script.calls("fit_transform"):
        transformer = script.receiver(call)
        for names in (each for division in divisions(script) for each in division.names):
            if transformer and call.args and ast.unparse(call.args[0]) == names["train"]:
                everything = ", ".join(name for role, name in names.items() if role != "pool")
                splices.append(
                    rename(script, call, "transform")._replace(new=f"fit(kit.joined({everything})).transform")
                )
    yield Change(splices)

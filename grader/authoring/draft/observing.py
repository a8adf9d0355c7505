"""Run the solution once, and learn each value that it shows and how a bank's `value:` reaches it."""

import ast
import json
from collections import defaultdict
from typing import NamedTuple

from grader.authoring.draft.probe import Content, Showing
from grader.authoring.draft.sites import Site, find_sites
from grader.authoring.draft.solution import Solution
from grader.errors import GraderError
from grader.key.build import KeyBuilder
from grader.notebooks.outline import Place
from grader.runs.edits import Splice, apply
from grader.runs.job import Failure, Run
from grader.syntax import Offsets, assigned, called_name, names_in

_PROBE = "__import__('importlib').import_module('grader.authoring.draft.probe')"
_NOTE = "__shown__"
_LOOPS = (ast.For, ast.While, ast.ListComp)
_INNER = (*_LOOPS, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
#: Calls that change something, or read a file whose path the bank may replace.
_NOT_TO_REPEAT = ("fit", "pop", "next", "input", "append", "send", "read", "load", "open", "download", "write")


class Shown(NamedTuple):
    """What one site showed at one place: one value, or one for each turn of a loop."""

    site: Site
    place: Place
    contents: list[Content]
    #: For a `value:`, the expression of each.
    expressions: list[str]
    #: And one for the list of them all.
    all_of_them: str
    #: Whether it only repeats a constant of the solution, or the setting that a loop tries.
    is_given: bool


class Observed(NamedTuple):
    #: In the order in which they were first shown.
    shown: list[Shown]
    seconds: float


def observe(solution: Solution, builder: KeyBuilder) -> Observed:
    """Raises GraderError if the solution fails."""
    sites = find_sites(solution)
    script, added_after = _instrumented(solution, sites)
    repeatable = [number for number, site in enumerate(sites) if _may_be_repeated(site, solution)]
    watched = ", ".join(seen(site.text) for site in sites)
    expression = f"{_PROBE}.report(globals(), {repeatable}, lambda: [{watched}])"
    (run,) = builder.runner.run([builder.job({})._replace(texts=(script, expression), wanted=(1,), units={})])

    def original(line: int) -> int:
        return line - 1 if line > added_after else line

    if run.error:
        raise _failure(run, solution, original(run.line) if run.line else None)
    report = json.loads(run.values[0])
    by_site: defaultdict[int, list[Showing]] = defaultdict(list)
    for site, lines, content, seen_at in report["showings"]:
        by_site[site].append(Showing(site, list(map(original, lines)), Content(*content), seen_at))
    shown = []
    for number, showings in by_site.items():
        for place, group in _by_place(showings, solution).items():
            reach = _reach(sites[number], group, report["lengths"][number], number in report["lasting"], solution)
            if reach:
                contents = [each.content for each in group]
                is_given = _is_given(sites[number].node, solution, is_repeated=len(group) > 1)
                shown.append(Shown(sites[number], place, contents, *reach, is_given=is_given))
    return Observed(shown, report["seconds"])


def _instrumented(solution: Solution, sites: list[Site]) -> tuple[str, int]:
    """The script with each site passed through the probe, and the line after which one line was added."""
    offsets, added_after = Offsets(solution.source), 0
    for node in solution.tree.body:
        if getattr(node, "module", "") == "__future__" and solution.notebook.is_script:
            added_after = node.end_lineno or 0
    splices = []
    for number, site in enumerate(sites):
        start, end = offsets(site.node)
        splices += [Splice(0, start, start, f"{_NOTE}({number}, ("), Splice(0, end, end, "))")]
    lines = apply([solution.source], splices)[0].split("\n")
    lines.insert(added_after, f"{_NOTE} = {_PROBE}.start({[site.text for site in sites]!r})")
    return "\n".join(lines), added_after


def _failure(run: Run, solution: Solution, line: int | None) -> GraderError:
    message = f"The solution failed, so no bank was written. {run.error.rstrip('.')}."
    if run.failure == Failure.OVER_LIMIT:
        message += " Until there is a bank, --time-limit sets the seconds."
    elif run.error.startswith("NameError") and solution.reference.cells:
        message += " Cells run from the top, as with Jupyter's 'Restart and run all'."
    elif run.error.startswith("ModuleNotFoundError"):
        message += " Install it where the grader is installed."
    elif run.error.startswith("FileNotFoundError"):
        message += " Put the file beside the solution."
        if solution.reference.skipped:
            message += " Shell lines, such as !unzip, are not run."
    return GraderError(message, solution.reference.where(line))


def _by_place(showings: list[Showing], solution: Solution) -> dict[Place, list[Showing]]:
    """A function's print belongs to the cell that called it. In a script, to where its calls differ, if they do."""
    depth = 0
    if solution.notebook.is_script:
        levels = list(zip(*(each.lines for each in showings), strict=False))
        depth = next((index for index, lines in enumerate(levels) if len(set(lines)) > 1), len(levels) - 1)
    groups: dict[Place, list[Showing]] = {}
    for showing in showings:
        groups.setdefault(solution.place(showing.lines[depth]), []).append(showing)
    return groups


def seen(text: str) -> str:
    return f"seen({json.dumps(text, ensure_ascii=False)})"


def _reach(
    site: Site, showings: list[Showing], recorded: int, is_lasting: bool, solution: Solution
) -> tuple[list[str], str] | None:
    """The expression for each showing, and for all. `is_lasting` says that the site's own still gives it at the end."""
    indexes = [each.seen_at for each in showings if each.seen_at is not None]
    is_recorded = len(indexes) == len(showings)
    if is_lasting and len(showings) == 1 and (not is_recorded or _has_one_meaning(site.node, solution)):
        return [site.text], f"[{site.text}]"
    if not is_recorded:
        return None
    listed, first, last = seen(site.text), indexes[0], indexes[-1]
    if len(indexes) == 1:
        # A mistake may change how many come before the last.
        return [f"{listed}[{-1 if 0 < last == recorded - 1 else last}]"], listed
    if indexes != list(range(first, last + 1)):
        all_of_them = f"[{listed}[i] for i in {indexes}]"
    elif len(indexes) == recorded:
        all_of_them = listed
    else:
        all_of_them = f"{listed}[{first or ''}:{last + 1 if last + 1 < recorded else ''}]"
    return [f"{listed}[{index}]" for index in indexes], all_of_them


def _may_be_repeated(site: Site, solution: Solution) -> bool:
    calls = (called_name(node) for node in ast.walk(site.node) if isinstance(node, ast.Call))
    is_inner = any(isinstance(each, _INNER) for each in solution.ancestors(site.node))
    return not is_inner and not any(name.startswith(_NOT_TO_REPEAT) for name in calls)


def _assignments(name: str, solution: Solution) -> list[ast.stmt]:
    """Those outside functions."""
    found = (node for node in solution.parents if isinstance(node, ast.stmt) and name in assigned(node))
    return [node for node in found if not any(isinstance(each, ast.FunctionDef) for each in solution.ancestors(node))]


def _has_one_meaning(node: ast.expr, solution: Solution) -> bool:
    """Whether each of its variables is set once, outside any loop, and is left alone once it has been shown."""
    names = names_in(node)
    for each in solution.parents:
        is_changed = isinstance(getattr(each, "ctx", None), ast.Store | ast.Del) and isinstance(each, ast.Subscript)
        if (
            is_changed
            and isinstance(each, ast.Subscript)
            and each.lineno > node.lineno
            and names_in(each.value) & names
        ):
            return False
    for name in names:
        assignments = _assignments(name, solution)
        # `df = df.dropna()` only refines what the name means.
        fresh = [each for each in assignments if not (isinstance(each, ast.Assign) and name in names_in(each.value))]
        is_in_loop = any(isinstance(up, _LOOPS) for each in assignments for up in (each, *solution.ancestors(each)))
        if len(fresh) > 1 or is_in_loop or any(each.lineno > node.lineno for each in assignments):
            return False
    return "_" not in names


def _is_given(node: ast.expr, solution: Solution, is_repeated: bool) -> bool:
    if is_repeated:
        loops = [each for each in solution.ancestors(node) if isinstance(each, ast.For)]
        # Of `for name, score in ...`, only the first is a setting.
        return bool(names_in(node)) and names_in(node) <= {name for loop in loops for name in assigned(loop)[:1]}
    assignments = _assignments(node.id, solution) if isinstance(node, ast.Name) else []
    values = [getattr(each, "value", None) if isinstance(each, ast.Assign) else None for each in assignments]
    return bool(values) and all(isinstance(value, ast.Constant) for value in values)

"""All that one student's code shows of the edits that can be made to one reference."""

import ast
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from grader.diagnosis.library.editing import completed
from grader.diagnosis.library.mutants import deviation_of
from grader.diagnosis.library.operator import OPERATORS
from grader.diagnosis.library.script import Script
from grader.diagnosis.plan import Mutant
from grader.diagnosis.spotting import spotters  # noqa: F401
from grader.diagnosis.spotting.code import Code
from grader.diagnosis.spotting.proposals import proposals
from grader.diagnosis.spotting.sign import ALSO_BY_TRAITS, SPOTTERS, Sign, Spotter
from grader.diagnosis.spotting.traits import Difference, traits_of
from grader.notebooks.cells import read_cells
from grader.notebooks.flow import Flow, flow_of
from grader.records import Notebook, NotebookCell, Sighting, Sightings
from grader.runs.digests import text_digest
from grader.runs.edits import apply

#: One notebook may add so many edits of its own to the search.
MOST_PROPOSALS = 8
#: The share of its operator's rate that such an edit has for other students.
_SHARE_OF_A_PROPOSAL = 0.1
_LONGEST_QUOTE = 120
#: Limits on what is kept in order to choose among several places to quote.
_MOST_CELLS, _MOST_NUMBERS = 6, 40


class Seen(NamedTuple):
    #: By label.
    sightings: dict[str, Sightings]
    #: Those of the sighted edits that the library had not made.
    proposed: dict[str, Mutant]


class Lookout:
    def __init__(self, script: Script, mutants: Mapping[str, Mutant]) -> None:
        self._script, self._mutants = script, mutants
        self._by_splices = {each.splices: label for label, each in mutants.items()}
        self._ours = _as_code(script.texts)
        self._our_traits = traits_of(self._ours)
        self._difference = cache(self._find_difference)
        self._is_telling = cache(lambda spotter: not _guarded(spotter, self._ours, self._ours))

    def __call__(self, notebook: Notebook) -> Seen:
        theirs = Code(notebook, flow_of(notebook))
        traits, signs_by = traits_of(theirs), cache(lambda spotter: _guarded(spotter, theirs, self._ours))
        signs: dict[str, list[Sign]] = {}
        for label, mutant in self._mutants.items():
            own = filter(self._is_telling, SPOTTERS.get(mutant.deviation.id, ()))
            signs[label] = self._difference(label).signs(traits, self._our_traits)
            signs[label] += [
                each for spotter in own for each in signs_by(spotter) if each.detail in mutant.deviation.detail
            ]

        proposed: dict[str, Mutant] = {}
        for operator, splices, detail, sign in proposals(self._script, theirs):
            mutant = Mutant(
                deviation_of(OPERATORS[operator], detail, _SHARE_OF_A_PROPOSAL), completed(self._script, splices)
            )
            label = self._by_splices.get(mutant.splices, f"{operator} {text_digest(mutant.splices)[:12]}")
            if label not in self._mutants and splices and len(proposed) < MOST_PROPOSALS:
                proposed[label] = mutant
            if label in self._mutants or label in proposed:
                signs.setdefault(label, []).append(sign)
        return Seen({label: _sightings(each, notebook) for label, each in signs.items() if each}, proposed)

    def _find_difference(self, label: str) -> Difference:
        deviation, splices = self._mutants[label]
        # What the kit does is not in the edit's text, and nobody else writes it so.
        if deviation.id in SPOTTERS.keys() - ALSO_BY_TRAITS or any("kit." in each.new for each in splices):
            return Difference([], [])
        return Difference.between(self._our_traits, traits_of(_as_code(apply(self._script.texts, splices))))


def _as_code(texts: Iterable[str]) -> Code:
    """The reference, followed by the bank's expressions."""
    notebook = read_cells("reference.py", "\n".join(each.strip() for each in texts))
    return Code(notebook, Flow(notebook), all_counts=True)


def _guarded(spotter: Spotter, theirs: Code, ours: Code) -> list[Sign]:
    try:
        return list(spotter(theirs, ours))
    except Exception:
        # A notebook may hold any code at all, and one spotter's surprise must not cost a class its diagnoses.
        logging.getLogger("grader").exception("A sign of a built-in mistake could not be looked for.")
        return []


def _sightings(signs: list[Sign], notebook: Notebook) -> Sightings:
    """One for each cell that has a sign."""
    by_cell: dict[int, Sign] = {}
    for sign in signs:
        if len(by_cell) < _MOST_CELLS:
            by_cell.setdefault(sign.step.run_from.cell, sign)
    if len(by_cell) == 1:
        return (_sighting(signs[0], notebook),)
    sightings = []
    for first, sign in by_cell.items():
        end = min((each for each in by_cell if each > first), default=len(notebook.cells) + 1)
        shown = frozenset().union(*map(_numbers_shown, notebook.cells[first - 1 : end - 1]))
        sightings.append(_sighting(sign, notebook)._replace(shown_after=shown))
    return tuple(sightings)


@lru_cache(maxsize=256)
def _numbers_shown(cell: NotebookCell) -> frozenset[float]:
    texts = (output.text for output in cell.outputs if output.kind in ("printed", "result"))
    return frozenset(map(float, re.findall(r"-?\d+\.\d+", " ".join(texts))[-_MOST_NUMBERS:]))


def _sighting(sign: Sign, notebook: Notebook) -> Sighting:
    cell, line = sign.step.place
    code = notebook.cells[cell - 1].source.split("\n")[line - 1].strip()
    if isinstance(sign.step.node, ast.expr):
        with suppress(RecursionError, ValueError):
            code = ast.unparse(sign.step.node)
    if len(code) > _LONGEST_QUOTE:
        code = code[: _LONGEST_QUOTE - 1] + "…"
    return Sighting(notebook.place(cell, line), code, sign.remark)

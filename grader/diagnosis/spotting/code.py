"""Some code, a student's or the reference, as spotters read it."""

from functools import cached_property
from typing import NamedTuple

from grader.diagnosis.spotting.rows import NONE, Rows, rows_by_step
from grader.notebooks.flow import Flow
from grader.notebooks.steps import Kind, Step
from grader.records import Notebook

_FITTING = ("fit", "inv", "pinv", "solve", "lstsq", "polyfit", "OLS", "Logit", "DMatrix")
_CROSS_VALIDATING = ("split", "cross_val_score", "cross_validate", "cross_val_predict")
_ASSOCIATIONS = {"mutual_info": "mutual information", "corr": "correlation", "pearsonr": "correlation"}
STATISTICS = ("mean", "median", "mode")
SHUFFLING = ("shuffle", "permutation", "sample")


class Use(NamedTuple):
    """A step that learns something from rows, or scores on them."""

    #: `fit`, `score`, `folds`, `fill`, a measure of association, or `scan` for a score of a column and not a model.
    purpose: str
    step: Step
    rows: Rows

    @property
    def called_as(self) -> Step:
        """What to quote: a helper function is not at fault for the rows that it is given."""
        return self.step.caller or self.step


class Code:
    def __init__(self, notebook: Notebook, flow: Flow, all_counts: bool = False) -> None:
        """Unless `all_counts`, as in a reference, only the steps that lead to something shown are looked at."""
        self.notebook, self.flow = notebook, flow
        self._rows = rows_by_step(flow.steps)
        shown = set(flow.steps if all_counts or not flow.shown else flow.shown)
        for step in reversed(flow.steps):
            # A seed bears on what follows without being anyone's input, and a function's call stands beside its body.
            if step in shown or step.is_call("seed") or step.kind is Kind.OWN_CALL:
                shown.add(step)
                shown.update(step.sources)
        self.steps = [step for step in flow.steps if step in shown]

    def rows(self, step: Step | None) -> Rows:
        return self._rows.get(step, NONE) if step else NONE

    def calls(self, *names: str) -> list[Step]:
        """Those of libraries' functions and methods."""
        return [step for step in self._calls if step.name in names]

    def uses(self, *purposes: str) -> list[Use]:
        return [use for use in self._uses if use.purpose in purposes or not purposes]

    @cached_property
    def fits(self) -> list[Step]:
        """Those of models, and not of encoders."""
        return [step for step in self.calls(*_FITTING) if step.name != "fit" or len(step.sources) > 2]

    def features(self, fit: Step) -> Step:
        return fit.argument("X", 0) or fit

    @cached_property
    def _calls(self) -> list[Step]:
        return [step for step in self.steps if step.kind is Kind.CALL]

    @cached_property
    def _uses(self) -> list[Use]:
        uses = [Use("fit", fit, self.rows(self.features(fit))) for fit in self.fits]
        for step in self.steps:
            with_rows = [rows for each in step.sources if (rows := self.rows(each))]
            if with_rows and (purpose := self._purpose(step, len(with_rows))):
                uses.append(Use(purpose, step, with_rows[0]))
        for fill in self.calls("fillna"):
            value = fill.argument("value", 0)
            if value and (statistic := value.made_by(*STATISTICS)) and statistic.inputs:
                uses.append(Use("fill", statistic, self.rows(statistic.inputs[0])))
        return [use for use in uses if use.rows]

    def _purpose(self, step: Step, inputs_with_rows: int) -> str:
        if step.kind is Kind.OPERATOR:
            # An error or a hit, as people compute them by hand.
            is_of_predictions = step.name in ("Sub", "Eq") and inputs_with_rows == 2 and step.made_by(*_FITTING)
            return "score" if is_of_predictions else ""
        if step.kind is not Kind.CALL:
            return ""
        for part, purpose in _ASSOCIATIONS.items():
            if part in step.name:
                return purpose
        if step.name in _CROSS_VALIDATING and step.arguments and not step.arguments[0].has_literal:
            return "folds"
        if not step.name.endswith(("score", "_error", "_loss", "_curve")):
            return ""
        return "score" if step.made_by(*_FITTING, "predict", "predict_proba") else "scan"

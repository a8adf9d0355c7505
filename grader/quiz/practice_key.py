"""What a practice page knows of the key. Python decides here; the page's script only looks answers up."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from grader.diagnosis.catalogue import Catalogue
from grader.diagnosis.marker import DiagnosingMarker
from grader.diagnosis.predictions import Prediction, predict
from grader.marking.marker import Marker
from grader.questions import AnyQuestion
from grader.questions.number import NumberQuestion
from grader.questions.slips import find_slip
from grader.questions.tolerance import Interval, Tolerance
from grader.questions.typed import Number
from grader.quiz.texts import by_variant
from grader.records import Cause, Deviation, Sheet
from grader.reports.feedback import Disclosure

#: What the page already holds as HTML, so that its script has no use for it.
_IN_HTML = ("answer", "feedback", "rubric", "spellings")


class _Slip(NamedTuple):
    """A slip that turns the right value into `offset + factor * value`."""

    factor: Decimal
    offset: int = 0

    def of(self, value: Decimal) -> Decimal:
        return self.offset + self.factor * value


#: The opposite sign, a percentage for a share, a share for a percentage, and one minus the value.
_SLIPS = (_Slip(Decimal(-1)), _Slip(Decimal(100)), _Slip(Decimal("0.01")), _Slip(Decimal(-1), offset=1))


class PracticeKey:
    """The answers, feedback and mistakes that a practice page carries."""

    def __init__(self, catalogues: Mapping[DiagnosingMarker, Catalogue]) -> None:
        """`catalogues` has a marker for each variant on the page, with the causes that are known for its key."""
        markers = list(catalogues)
        carried = {marker: each.likeliest(marker.bank, marker.key) for marker, each in catalogues.items()}
        self._deviations = [catalogues[marker].deviations[label] for marker in markers for label in carried[marker]]
        self.bank = markers[0].bank
        self.variants = [marker.key.variant for marker in markers]
        disclose = Disclosure(self.bank, "full")
        # The full feedback on a blank sheet holds every right answer and explanation.
        shown = [disclose(marker(Sheet(student="", answers={}))).items for marker in markers]
        #: By question, for each variant: what "Show answer" shows.
        self.items = dict(zip(self.bank.by_id, zip(*shown, strict=True), strict=True))
        #: By question, for each variant: what the script looks a typed answer up in.
        self.lookups = {
            q.id: [_lookup(q, marker, catalogues[marker], carried[marker]) for marker in markers]
            for q in self.bank.questions
        }

    @property
    def mistakes(self) -> list[Deviation]:
        """Those that some answer on the page can point to."""
        used = {cause["id"] for each in self.lookups.values() for lookup in each for cause in lookup["causes"]}
        return list({each.id: each for each in self._deviations if each.id in used}.values())

    def data(self) -> list[dict[str, Any]]:
        """The lookups as the script receives them, in the order of the questions."""
        return [
            by_variant({name: value for name, value in lookup.items() if name not in _IN_HTML} for lookup in lookups)
            for lookups in self.lookups.values()
        ]


def _lookup(question: AnyQuestion, marker: Marker, catalogue: Catalogue, carried: dict[str, Cause]) -> dict[str, Any]:
    solution = marker.solutions[question.id]
    predicted = zip(carried, predict(question, carried.values(), catalogue, marker.key), strict=True)
    causes = [
        {"id": catalogue.deviations[label].id, "parts": {place: _part(question, each) for place, each in parts.items()}}
        for label, parts in predicted
        if parts
    ]
    slips = list(_slips(question, solution)) if isinstance(question, NumberQuestion) else []
    return question.reveal(solution) | {"causes": causes, "slips": slips}


def _part(question: AnyQuestion, prediction: Prediction) -> dict[str, list[str]]:
    """What a student who made the mistake would give: a label, or a number to the digits asked for."""
    if not isinstance(question, Tolerance) or not prediction.is_numeric:
        return {"labels": sorted(prediction.labels)}
    return {"bounds": question.covering(prediction.low, prediction.high).bounds()}


def _slips(question: NumberQuestion, solution: list[Interval]) -> Iterator[dict[str, Any]]:
    """The slips that move the whole accepted interval, each worded by the question itself."""
    right = solution[0]
    for slip in _SLIPS:
        key = slip.of(right.key)
        low, high = sorted((slip.of(right.low), slip.of(right.high)))
        if found := find_slip(Number(key), right, question):
            yield {"bounds": Interval(key, low, high).bounds(), "say": found.worded(is_likely=True)}

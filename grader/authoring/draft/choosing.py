"""Which of the values under a question are its answers, and which only working."""

import re
from typing import NamedTuple

from grader.authoring.draft.candidates import Candidate, Kind, is_number, values_in
from grader.authoring.draft.giveaways import mentions
from grader.authoring.draft.observing import Shown
from grader.authoring.draft.prose import BULLET, is_question, is_yes_or_no
from grader.authoring.draft.task import Task
from grader.authoring.draft.winners import winners_in
from grader.notebooks.terms import DERIVED, METRICS, SUPERLATIVES, terms

MOST_ANSWERS, MOST_WORKING = 8, 3
#: So few named numbers, such as three quantiles, may be an answer beside others.
_SMALL_TABLE = 4
#: Words that tell one measured number from another.
_TELLING = METRICS | DERIVED | {"mean", "train", "validation", "test", "highest", "lowest", "sum"}
_LOWER_IS_BETTER = {"rmse", "mse", "mae", "loss", "error"}
_ASKS_FOR_A_NAME = re.compile(
    r"(?i)(?:^\W*(?:\w+ )?|, )(?:which|who)\b(?! \d)"
    r"|\b(?:mode|best|optimal|the (?:most|least)|(?:with|has|have) the \w+est)\b"
)
#: Without such a word, "which" is not answered by the top of a ranking.
_RANKS = re.compile(r"(?i)\b(?:mode|missing|worst|(?!forest|interest)\w{3,}est)\b")
_ASKS_FOR_A_SIZE = re.compile(r"(?i)\b(?:how many|number of|shape|size|dimensions?)\b")
_ASKS_FOR_SEVERAL = re.compile(r"(?i)\b(?:and|what are|each|both|interval)\b")


class Chosen(NamedTuple):
    answers: list[Candidate]
    working: list[Candidate]


def choose(task: Task, shown: list[Shown]) -> Chosen:
    everything = [*values_in(shown), *winners_in(shown, task)]
    everything.sort(key=lambda each: each.place)
    if not is_yes_or_no(task.ask):
        everything = [each for each in everything if not isinstance(each.value, bool)]
    values = _distinct([each for each in everything if each.kind is Kind.VALUE])
    answers = _by_options(task, everything) if task.options else []
    if not answers and task.options and task.option_for(task.stated) is not None:
        return Chosen([], _numbers(values)[-MOST_WORKING:])
    answers = answers or _as_stated(task, everything) or _by_wording(task, everything, values)
    working = [each for each in _numbers(values) if not any(_is_same(each, answer) for answer in answers)]
    if len(answers) == 1 and answers[0].kind is Kind.WINNER:
        # An option says little about a mistake. The score that won says much more.
        working = [each for each in working if len(each.shown.contents) == 1]
        working += [each for each in everything if _is_score_of(answers[0], each)]
    return Chosen([_with_rivals(each, everything) for each in answers], working[-MOST_WORKING:])


def _is_score_of(winner: Candidate, other: Candidate) -> bool:
    is_same_ranking = (other.shown, other.detail, other.direction) == (winner.shown, winner.detail, winner.direction)
    return other.kind is Kind.EXTREME and is_same_ranking


def _with_rivals(answer: Candidate, candidates: list[Candidate]) -> Candidate:
    """The solution may pick the winner itself, from a ranking that it shows too."""
    is_a_pick = answer.kind is Kind.VALUE and answer.terms & SUPERLATIVES
    same = (each for each in candidates if is_a_pick and each.kind is Kind.WINNER and each.value == answer.value)
    return answer._replace(rivals=next(same, answer).rivals)


def _numbers(candidates: list[Candidate]) -> list[Candidate]:
    return [each for each in candidates if is_number(each.value)]


def _is_same(one: Candidate, other: Candidate) -> bool:
    """Whether two are one value that is shown twice, perhaps rounded the second time."""
    if one.value == other.value:
        return True
    if not isinstance(one.value, float) or not isinstance(other.value, float):
        return False
    digits = [int(each.amount) for each in (one.shown.site.rounding, other.shown.site.rounding) if each]
    is_rounded = any(round(a, n) == b for a, b in ((one.value, other.value), (other.value, one.value)) for n in digits)
    return is_rounded or abs(one.value - other.value) <= 1e-9 * abs(one.value)


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    kept: list[Candidate] = []
    for candidate in candidates:
        if not any(_is_same(candidate, each) for each in kept):
            kept.append(candidate)
    return kept


def _best(task: Task, candidates: list[Candidate], count: int = 1) -> list[Candidate]:
    """Those that fit the question's words best, in their own order. Among equals, the later is the result."""

    def fit(index: int) -> tuple[float, ...]:
        each = candidates[index]
        named = task.terms & (each.terms & _TELLING | terms(each.shown.site.label))
        unasked = each.terms & DERIVED - task.terms
        if each.rivals or _ASKS_FOR_A_SIZE.search(task.ask):
            unasked -= {"count"}
        is_measure = bool(each.rivals and each.terms & METRICS)
        is_a_count = isinstance(each.value, int) and bool(_ASKS_FOR_A_SIZE.search(task.ask))
        is_remarked = bool(mentions(task.remarks, each.value, least_digits=2))
        score = (
            is_a_count
            + len(named)
            + len(task.terms & terms(each.detail))
            + is_remarked
            + is_measure / 4
            - len(unasked) / 2
        )
        return each.kind is Kind.VALUE, not _is_a_glimpse(each), len(each.rivals) > 1, score, index

    return [candidates[index] for index in sorted(sorted(range(len(candidates)), key=fit)[-count:])]


def _direction(task: Task, candidate: Candidate) -> str:
    # In "the least useful feature has the smallest difference", the last word counts.
    words = [word for each in task.ask.split() for word in terms(each) if word in SUPERLATIVES]
    if words and words[-1] in ("highest", "lowest"):
        return "max" if words[-1] == "highest" else "min"
    measure = candidate.terms & (METRICS | _LOWER_IS_BETTER) or terms(" ".join(map(" ".join, task.text)))
    return "min" if measure & _LOWER_IS_BETTER else "max"


def _asks_for_a_rank(task: Task) -> bool:
    return bool(task.terms & SUPERLATIVES or _RANKS.search(task.ask))


def _asked_extremes(task: Task, candidates: list[Candidate], kind: Kind) -> list[Candidate]:
    return [each for each in candidates if each.kind is kind and each.direction == _direction(task, each)]


def _named_items(task: Task, candidates: list[Candidate]) -> list[Candidate]:
    """The items of tables that the question names, as "the maximum for Asia" names a row and a column."""
    items = [each for each in candidates if each.kind is Kind.ITEM and not each.detail.startswith("number ")]
    return [each for each in items if terms(each.detail) and terms(each.detail) <= task.terms]


def _by_options(task: Task, candidates: list[Candidate]) -> list[Candidate]:
    stated = task.option_for(task.stated)
    values = [each for each in candidates if each.kind is Kind.VALUE] + _named_items(task, candidates)
    asked_winners = _asked_extremes(task, candidates, Kind.WINNER) if _asks_for_a_rank(task) else []
    wants_a_name = bool(_ASKS_FOR_A_NAME.search(task.ask))
    likely = [*values, *asked_winners] if wants_a_name else values
    matching = [each for each in likely if task.option_for(each.value) is not None]
    nearby = [each for each in values if not wants_a_name and task.is_near_an_option(each.value)]
    if stated is not None:
        others = [each for each in candidates if each.kind is not Kind.TABLE and task.option_for(each.value) == stated]
        agreeing = [each for each in (*matching, *nearby) if task.option_for(each.value, closest=True) == stated]
        return _best(task, agreeing or matching or nearby or others)
    sizes = [each for each in candidates if each.kind is Kind.ASIDE and task.option_for(each.value) is not None]
    fallback = [each for each in asked_winners if task.option_for(each.value) is not None]
    return _best(task, matching or nearby or sizes or fallback)


def _as_stated(task: Task, candidates: list[Candidate]) -> list[Candidate]:
    """The values that the text gives as the answer."""
    if _count_asked(task, candidates) > 1 and task.requests:
        return []
    named = [each for each in candidates if each.kind is not Kind.TABLE and mentions(task.stated, each.value)]
    values = _distinct([each for each in named if each.kind is Kind.VALUE])
    if values:
        return values[-MOST_ANSWERS:] if not task.requests and "and" in task.stated.split() else _best(task, values)
    all_winners = [each for each in named if each.kind is Kind.WINNER]
    # A small whole number is in most tables by chance.
    items = [each for each in named if is_number(each.value) and mentions(task.stated, each.value, least_digits=3)]
    return _best(task, _asked_extremes(task, named, Kind.WINNER) or all_winners or items)


def _count_asked(task: Task, candidates: list[Candidate]) -> int:
    """How many answers the task wants at most."""
    is_open = not any(map(is_question, task.requests)) or is_yes_or_no(task.ask)
    if is_open or any(map(_ASKS_FOR_SEVERAL.search, filter(is_question, task.requests))):
        return MOST_ANSWERS
    # In a list of steps that leads up to a question, only a step that names a value asks for it.
    named = {term for each in candidates for term in each.terms & _TELLING | terms(each.shown.site.label)}
    return sum(bool(is_question(each) or not BULLET.match(each) or terms(each) & named) for each in task.requests)


def _by_wording(task: Task, candidates: list[Candidate], values: list[Candidate]) -> list[Candidate]:
    asked_winners = _asked_extremes(task, candidates, Kind.WINNER)
    if _ASKS_FOR_A_NAME.search(task.ask) and not _ASKS_FOR_A_SIZE.search(task.ask):
        rivals = {rival for each in asked_winners for rival in each.rivals}
        names = [each for each in values if isinstance(each.value, str) or each.value in rivals]
        is_worked_out = any(len(each.shown.contents) == 1 and each.terms & SUPERLATIVES for each in values)
        names = names or (asked_winners if _asks_for_a_rank(task) else [])
        if names and not is_worked_out and sum(map(is_question, task.requests)) <= 1:
            return _best(task, names)
    tables = [each for each in candidates if each.kind is Kind.TABLE and task.requests and not _is_a_glimpse(each)]
    count = _count_asked(task, values)
    if values:
        # On the way to one number, a short array is a step.
        alone = [each for each in values if not each.detail] if count < MOST_ANSWERS else []
        small = [
            each
            for each in tables
            if not each.columns and len(each.rows) <= _SMALL_TABLE and each.shown.contents[0].keys
        ]
        return _best(task, alone or [*values, *small], count)
    asides = [each for each in candidates if each.kind is Kind.ASIDE]
    if asides and _ASKS_FOR_A_SIZE.search(task.ask):
        return _best(task, asides[::-1])
    if items := _distinct(_named_items(task, candidates)):
        return _best(task, items, count)
    remarked = [each for each in asked_winners if mentions(task.remarks, each.value) and isinstance(each.value, str)]
    wants_an_extreme = task.terms & SUPERLATIVES and not re.match(r"(?i)\W*which", task.ask)
    extremes = _asked_extremes(task, candidates, Kind.EXTREME) if wants_an_extreme else []
    settings = [each for each in asked_winners if len(each.shown.contents) > 1 and each.terms & METRICS]
    return _best(task, remarked or extremes or settings) or tables[-1:]


def _is_a_glimpse(candidate: Candidate) -> bool:
    code = candidate.shown.site.text
    return bool(re.search(r"\.(?:head|tail|sample|describe)\(", code)) and "sort" not in code

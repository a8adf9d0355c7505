"""Whether a bank can be trusted, and how well it tells mistakes apart."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import unquote

from grader.authoring.fairness import NEAR_EDGE, ON_EDGE, edges, ties
from grader.authoring.repeatable import unrepeatable
from grader.authoring.working import Working, working_to_ask
from grader.bank import Bank
from grader.bank.model import FIGURE
from grader.bank.variants import in_words, variant_name
from grader.course.assignment import Assignment
from grader.diagnosis.catalogue import listed
from grader.diagnosis.predictions import predict
from grader.errors import GraderError, did_you_mean
from grader.key.advice import advice
from grader.key.build import KeyBuilder, passes, written_key
from grader.questions import AnyQuestion
from grader.questions.base import as_text
from grader.questions.tolerance import MODES, Tolerance
from grader.records import Cause, Key, Variant
from grader.reports.giveaways import answers_held


class Confusable(NamedTuple):
    """Mistakes that give the same graded answers."""

    mistakes: list[str]
    #: The questions of optional working that separate them best.
    separated_by: list[str]


@dataclass
class Findings:
    faults: list[GraderError] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    #: By question, the mistakes that lose marks on it.
    catches: dict[str, list[str]] = field(default_factory=dict)
    #: Mistakes that no question catches.
    uncaught: list[str] = field(default_factory=list)
    #: Mistakes that only optional working catches, and that so cost no points.
    costless: list[str] = field(default_factory=list)
    confusable: list[Confusable] = field(default_factory=list)
    #: By question, the tolerance to recommend.
    tolerances: dict[str, str] = field(default_factory=dict)
    #: The optional working that would tell the most causes apart.
    working: Working | None = None


def check(assignment: Assignment) -> Findings:
    bank, builder, findings = assignment.bank, assignment.builder, Findings()
    if builder is None:
        assignment.key_set.handouts({})
        findings.faults += _rejected(bank, written_key(bank, {}))
        findings.faults += _missing_figures(bank, written_key(bank, {}))
        return findings
    builder.runner.retry = True
    findings.faults += builder.sources.misplaced
    fair = _check_variants(builder, findings) if len(bank.variants) > 1 else []
    key = builder.build([fair[0].variant if fair else bank.variants[0]], "mistakes")[0]
    if isinstance(key, GraderError):
        findings.faults.append(key)
        return findings
    assignment.key_set.all_handouts([each.variant for each in fair or [key]])
    if len(bank.variants) == 1:
        findings.faults += unrepeatable(builder, bank.variants)
    findings.faults += [GraderError(f"{message} Mend its edit, or remove it.") for message in key.failed_mistakes]
    findings.faults += [*_rejected(bank, key), *_missing_figures(bank, key), *_fractions_for_percentages(bank, key)]
    distinct_giveaways = {str(fault): fault for each in fair or [key] for fault in _giveaways(bank, each)}
    findings.faults += distinct_giveaways.values()
    findings.advice += advice(builder)
    if len(bank.variants) == 1:
        findings.advice += [
            f"{tie}. List both under 'accept:', or say how to break it." for tie in ties(builder, [key])[0]
        ]
        findings.advice += [f"{edge}." for question in bank.questions for edge in edges(question, key, NEAR_EDGE)]
    _weigh_mistakes(bank, key, findings)
    if bank.search_runs and not findings.faults:
        findings.working = working_to_ask(builder, key)
    return findings


def _check_variants(builder: KeyBuilder, findings: Findings) -> list[Key]:
    """Add one fault that lists the unfair variants, and return the keys of the others."""
    bank = builder.bank
    built = builder.build(bank.variants, "answers")
    keys = [key for key in built if isinstance(key, Key)]
    findings.faults += unrepeatable(builder, [key.variant for key in keys])
    graded = [question for question in bank.questions if question.points and question.value]
    unfair: list[tuple[Variant, str]] = [
        (variant, key.message.replace(f"With {in_words(variant)}: ", ""))
        for variant, key in zip(bank.variants, built, strict=True)
        if isinstance(key, GraderError)
    ]

    def right_options(question: AnyQuestion, key: Key) -> int:
        return int(question.solve(key.accepted[question.id]).count(1))

    # A variant with more right options than another has a tie that `accept:` papers over.
    usual = {q.id: min(right_options(q, key) for key in keys) for q in graded if q.type == "choice" and keys}
    fair = []
    for key, reasons in zip(keys, ties(builder, keys), strict=True):
        reasons += [edge for question in graded for edge in edges(question, key, ON_EDGE)]
        reasons += [
            f"'{name}' is a tie" for name, count in usual.items() if right_options(bank.by_id[name], key) > count
        ]
        if reasons:
            unfair.append((key.variant, "; ".join(reasons)))
        else:
            fair.append(key)
    if unfair:
        lines = [
            f"{len(unfair)} of {len(built)} variants are unfair. Before anyone submits, add to the bank:",
            "leave_out:",
        ]
        lines += [f"  - {variant_name(variant)}  # {reason}" for variant, reason in unfair]
        findings.faults.append(GraderError("\n".join(lines), bank.where("vary")))
    return fair


def _rejected(bank: Bank, key: Key) -> Iterator[GraderError]:
    for name, values in key.accepted.items():
        question = bank.by_id[name]
        if not passes(question, values[0], question.solve(values)):
            typed = as_text(question.typed(values[0]))
            message = f"Question '{name}' rejects its own key when it is typed as '{typed}'. Widen the tolerance."
            yield GraderError(message, bank.where("questions", name))


def _giveaways(bank: Bank, key: Key) -> Iterator[GraderError]:
    for mistake in bank.mistakes.values() if not bank.practice else ():
        for name in ("title", "say"):
            for question, found in answers_held(getattr(mistake, name), bank, key):
                yield GraderError(
                    f"Mistake '{mistake.id}': its '{name}' holds '{found}', which answers '{question}'. "
                    "Describe the fix without the result, or move that to the question's explanation.",
                    bank.where("mistakes", mistake.id, name),
                )


def _fractions_for_percentages(bank: Bank, key: Key) -> Iterator[GraderError]:
    """A solution prints 0.232 as 23.2%, and the author copies its expression."""
    for question in (each for each in bank.questions if each.value and each.describe().get("unit") == "%"):
        value = question.plain(key.answers[question.id])
        if 0 < abs(value) < 1 and "100" not in str(question.value):
            yield GraderError(
                f"Question '{question.id}': with 'unit: %', its key is {value:.3g}%. If you mean {100 * value:.3g}%, "
                "multiply 'value' by 100. If it is a percentage already, append '* 100 / 100' to say so.",
                bank.where("questions", question.id, "value"),
            )


def _missing_figures(bank: Bank, key: Key) -> Iterator[GraderError]:
    for question in bank.questions:
        for name in map(unquote, FIGURE.findall(bank.html[question.explanation])):
            if name not in key.figures:
                message = f"The reference draws no figure '{name}'. {did_you_mean(name, key.figures)}"
                yield GraderError(message, bank.where("questions", question.id, "explanation"))


def _caught(question: AnyQuestion, causes: list[Cause], key: Key) -> list[str]:
    solution = question.solve(key.accepted[question.id])
    return [cause.mistakes[0] for cause in causes if not passes(question, cause.values[question.id], solution)]


def _weigh_mistakes(bank: Bank, key: Key, findings: Findings) -> None:
    catalogue = listed(bank, key)
    causes = list(catalogue.singles.values())
    computed = [question for question in bank.questions if question.value]
    findings.catches = {question.id: _caught(question, causes, key) for question in computed}
    missed = [c for c in causes if not any(c.mistakes[0] in names for names in findings.catches.values())]
    findings.tolerances = {q.id: _recommended(q, causes, missed, key) for q in computed if isinstance(q, Tolerance)}
    alike: dict[tuple[object, ...], list[Cause]] = {}
    for cause in causes:
        name = cause.mistakes[0]
        catching = [question for question in computed if name in findings.catches[question.id]]
        if any(question.points for question in catching):
            alike.setdefault(tuple(q.typed(cause.values[q.id]) for q in computed if q.points), []).append(cause)
            continue
        if catching:
            findings.costless.append(name)
            continue
        findings.uncaught.append(name)
        wide = [
            q
            for q in computed
            if isinstance(q, Tolerance) and (q.abs or q.rel) and any(predict(q, [cause], catalogue, key))
        ]
        if wide:
            question, mode = wide[0], wide[0].modes[0]
            made, right = (as_text(question.typed(each[question.id])) for each in (cause.values, key.answers))
            findings.faults.append(
                GraderError(
                    f"Question '{question.id}': '{mode}: {getattr(question, mode)}' lets {made} pass for {right}, "
                    f"so the mistake '{name}' passes on every question that it changes. "
                    f"Use '{findings.tolerances[question.id]}', or mark the edit 'harmless: true'.",
                    bank.where("questions", question.id, mode),
                )
            )
    for group in (each for each in alike.values() if len(each) > 1):
        spread = {q.id: len({q.typed(cause.values[q.id]) for cause in group}) for q in computed}
        best = [name for name, distinct in spread.items() if distinct == max(spread.values()) > 1]
        findings.confusable.append(Confusable([cause.mistakes[0] for cause in group], best))


def _recommended(question: AnyQuestion, causes: list[Cause], missed: list[Cause], key: Key) -> str:
    """The fewest digits that catch the most mistakes. `missed` are those that no question catches now."""
    assert isinstance(question, Tolerance)
    parts = [outcome.number or 0.0 for outcome in question.outcomes(key.accepted[question.id][0])]
    made = [each.number or 0.0 for cause in causes for each in question.outcomes(cause.values[question.id])]
    mode = "sig" if question.sig else "decimals"
    if (digits := getattr(question, mode)) is not None:
        # Students have been told how many digits to give, so ask for another only if it catches something new.
        choices, causes = range(digits, digits + 2), missed
    elif all(number.is_integer() for number in (*parts, *made)):
        return "abs: 0" if question.abs or question.rel else "exact"
    else:
        size = Decimal(repr(max(map(abs, parts)) or 1)).adjusted()
        least = max(0, min(3, 1 - size), -size)
        choices = range(least, least + 3)

    def caught(digits: int) -> int:
        trial = copy(question)
        vars(trial).update(dict.fromkeys(MODES), **{mode: digits})
        return len(_caught(trial, causes, key))

    return f"{mode}: {max(choices, key=lambda each: (caught(each), -each))}"

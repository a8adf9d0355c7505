"""One student's result from all of their sheets, under the bank's policy and what staff decided."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

from grader.bank import Bank
from grader.bank.decisions import Decisions, Override
from grader.bank.variants import in_words
from grader.errors import did_you_mean
from grader.marking.attempts import candidates, order_matters
from grader.marking.deadlines import Deadlines
from grader.marking.marker import FAULTY, UNSETTLED, total
from grader.marking.staff_marks import unclear_marks, with_staff_marks
from grader.records import Adjustment, AdjustmentKind, Hold, HoldKind, Key, Mark, Points, Result, Sheet, exact, rounded

_EXCUSED = Adjustment(AdjustmentKind.EXCUSED, "Excused: this does not count towards the course.")


def without_dropped(bank: Bank, decisions: Decisions) -> Bank:
    """The bank, with no points for the questions that staff dropped."""
    if not decisions.drop:
        return bank
    questions = [replace(each, points=Decimal(0)) if each.id in decisions.drop else each for each in bank.questions]
    dropped = frozenset(each.id for each in bank.questions if each.points and each.id in decisions.drop)
    return replace(bank, questions=questions, dropped=bank.dropped | dropped)


def with_accepted(key: Key, decisions: Decisions) -> Key:
    """The key, with the further answers that staff accept."""
    if not decisions.accept:
        return key
    accepted = dict(key.accepted)
    for each in decisions.accept:
        if each.question in accepted:
            accepted[each.question] = [*accepted[each.question], each.answer]
    return replace(key, accepted=accepted)


class Policy:
    def __init__(self, bank: Bank, decisions: Decisions, resolve: Callable[[str], str] = str) -> None:
        """`resolve` turns an id that staff wrote, such as an email address, into the student's own."""
        self.bank, self.decisions = bank, decisions
        self.excused = set(map(resolve, decisions.excused))
        extensions = {resolve(student): time for student, time in decisions.extensions.items()}
        shown = {resolve(student): time for student, time in decisions.shown.items()}
        self.deadlines = Deadlines(bank, extensions, decisions.released, shown)
        self.overrides: dict[str, list[Override]] = {}
        for override in decisions.marks:
            self.overrides.setdefault(resolve(override.student), []).append(override)
        self._graded = [question.id for question in bank.questions if question.points]
        self._dropped = [
            Adjustment(AdjustmentKind.DROPPED_QUESTION, f"The question '{name}' was dropped for everyone.")
            for name in decisions.drop
        ]

    def result(self, sheets: Sequence[Sheet], mark: Callable[[Sheet], Result], holds: Sequence[Hold] = ()) -> Result:
        """`holds` were found before marking, such as a doubt about whose sheets these are."""
        if len(sheets) == 1:
            return self._settle(mark(sheets[0]), [], [*holds])
        kept, note = candidates(sheets, self.deadlines)
        marked = list(map(mark, kept))
        holds = [*holds, *unclear_marks(marked, self.overrides.get(sheets[0].student, []))]
        if order_matters(sheets, self.deadlines):
            reason = "has different sheets, and no times to order them by; remove all but one, or set the score"
            holds.append(Hold(HoldKind.ORDER, reason))
        results = [self._settle(each, [note], [*holds]) for each in marked]
        if len(results) == 1:
            return results[0]
        best = max(reversed(results), key=lambda each: each.score)
        # A sheet that staff have yet to look at may turn out to be the best, so it goes to them first.
        rivals = [each for each in results if each.held and self._most_it_could_earn(each) > best.score]
        counted = rivals[-1] if rivals and not best.held else best
        return counted._replace(latest=results[-1])

    def score_for_nothing(self, student: str, now: datetime) -> Points | None:
        """What staff give a student who handed in nothing. None if they give nothing, or it is too early."""
        if self.decisions.missing is None or student in self.excused or not self.bank.is_open(now):
            return None
        if self.deadlines.closes(student) and not self.deadlines.has_closed(student, now):
            return None
        return exact(Fraction(self.decisions.missing) * self.bank.max_score)

    def for_nothing(self, blank: Result, now: datetime) -> Result:
        """What is shown to a student who handed in nothing. `blank` is the result of an empty sheet."""
        score = self.score_for_nothing(blank.student, now)
        if score is None:
            text = "Nothing was handed in, so nothing was marked."
            if self.deadlines.has_closed(blank.student, now) and blank.student not in self.excused:
                text += " In a course total, missing work counts as 0."
            adjustment = Adjustment(AdjustmentKind.NO_SCORE, text)
        else:
            adjustment = Adjustment(AdjustmentKind.MISSING, f"Nothing was handed in, which counts as {rounded(score)}.")
        return blank._replace(score=score or 0, adjustments=(*blank.adjustments, adjustment))

    def _most_it_could_earn(self, result: Result) -> Points:
        if any(hold.kind is not HoldKind.ANSWER for hold in result.held):
            return result.max_score
        return result.score + sum(self.bank.by_id[name].worth for name in self._unsettled(result.marks))

    def _unsettled(self, marks: Mapping[str, Mark]) -> list[str]:
        return [name for name in self._graded if marks[name].status in UNSETTLED]

    def _settle(self, result: Result, notes: list[str], holds: list[Hold]) -> Result:
        """One marked sheet, with all that changes its score or holds it back."""
        sheet, marks = result.sheet, result.marks
        score = by_key = result.score
        overrides = self.overrides.get(result.student, [])
        adjustments = self._dropped.copy()
        if overrides or self.decisions.mistakes or self.decisions.unreadable is not None:
            decided = with_staff_marks(result, self.bank, self.decisions, overrides)
            marks, score = decided.marks, total(decided.marks.values())
            adjustments += decided.adjustments
            holds += decided.holds
        for name in self._unsettled(marks):
            problem = "is unreadable" if marks[name].status == "unreadable" else "needs review"
            holds.append(Hold(HoldKind.ANSWER, f"'{name}' {problem}"))
        if (
            result.diagnoses.await_search
            and self.decisions.mistakes
            and any(marks[name].comment or marks[name].status in FAULTY for name in self._graded)
        ):
            holds.append(Hold(HoldKind.SEARCH, "may get credit for a mistake, once the search for causes has seen it"))
        if sheet.attachment:
            notes += sheet.attachment.remarks
        if not sheet.answers.keys() <= marks.keys():
            self._note_stray_answers(sheet, marks, notes, holds)
        if sheet.variant is not None and sheet.variant != result.key.variant:
            theirs, assigned = (in_words(each) or "none" for each in (sheet.variant, result.key.variant))
            reason = f"needs review: answered the variant {theirs}, but was assigned {assigned}"
            holds.append(Hold(HoldKind.VARIANT, reason))
        if result.key.unconfirmed and any(marks[name].status in FAULTY for name in self._graded):
            holds.append(
                Hold(HoldKind.KEY, "cannot be judged by the released key; confirm the new one, or undo its change")
            )
        if sheet.submitted or sheet.flagged_late:
            self._note_lateness(sheet, notes, holds)
            if share := self.deadlines.penalty(sheet):
                text = f"Late penalty: {rounded(share * 100)}% of {rounded(score)} points."
                adjustments.append(Adjustment(AdjustmentKind.LATE_PENALTY, text))
                score = exact(score * (1 - share))
        if result.student in self.excused:
            adjustments.append(_EXCUSED)
            holds = _about_identity(holds)
        if marks is result.marks and not (notes or adjustments or holds):
            return result
        result = result._replace(
            marks=marks, score=score, notes=tuple(notes), adjustments=tuple(adjustments), held=tuple(holds)
        )
        scores = [each for each in overrides if each.question is None]
        return self._with_staff_score(result, scores[-1], by_key) if scores else result

    def _note_stray_answers(self, sheet: Sheet, marks: Mapping[str, Mark], notes: list[str], holds: list[Hold]) -> None:
        stray = sorted(name for name in sheet.answers if name not in marks)[:5]
        notes += [f"There is no question '{name:.60}'. {did_you_mean(name[:60], marks)}" for name in stray]
        if any(marks[name].status == "blank" for name in self._graded):
            reason = f"answers '{stray[0]:.60}', which is not a question, and leaves a graded one blank"
            holds.append(Hold(HoldKind.STRAY_ANSWER, reason))

    def _note_lateness(self, sheet: Sheet, notes: list[str], holds: list[Hold]) -> None:
        deadlines, late = self.deadlines, self.bank.late
        if days := deadlines.days_late(sheet):
            notes.append(f"Submitted late, by {'up to a day' if days == 1 else f'{days} days'}.")
        # Without `until`, work closes when the penalty takes the whole score, which leaves nothing to decide.
        has_cut_off = late is None or late.until is not None
        untimed_but_late = sheet.flagged_late and not sheet.submitted and self.bank.due
        if has_cut_off and deadlines.is_too_late(sheet):
            holds.append(Hold(HoldKind.TOO_LATE, "came after late work closed; give an extension or set the score"))
        elif deadlines.follows_answers(sheet):
            holds.append(Hold(HoldKind.TOO_LATE, "came after the answers were shown; set the score"))
        elif untimed_but_late and sheet.student not in deadlines.extensions:
            holds.append(Hold(HoldKind.TOO_LATE, "is late by an unknown time; give an extension or set the score"))

    def _with_staff_score(self, result: Result, override: Override, by_key: Points) -> Result:
        points = exact(Fraction(override.points))
        if self._may_be_later_work(result, override):
            reason = f"has work from after staff set the score to {rounded(points)}; withdraw that, or set it again"
            if override.at is None:
                reason = (
                    f"has work that may be from after staff set the score to {rounded(points)}; "
                    "remove that, or add 'lowers: true'"
                )
            return result._replace(held=(*result.held, Hold(HoldKind.STAFF_MARK, reason)))
        held = _about_identity(result.held)
        if override.key_gave is not None and rounded(by_key) > float(override.key_gave):
            reason = "gets more from the key than when staff set the score; withdraw that, or set it again"
            held.append(Hold(HoldKind.STAFF_MARK, reason))
        adjustments = [Adjustment(AdjustmentKind.STAFF_SCORE, f"Staff set the score: {override.reason}")]
        if result.student in self.excused:
            adjustments.append(_EXCUSED)
        return result._replace(score=points, adjustments=tuple(adjustments), held=tuple(held))

    def _may_be_later_work(self, result: Result, override: Override) -> bool:
        """Whether staff may not have seen this sheet when they set the score."""
        sheet, time = result.sheet, self.deadlines.time_of(result.sheet)
        if override.at and time:
            return time > override.at
        # With no times to compare, suspect a sheet that came after the class's deadline, and that earns more.
        if override.lowers is not None or any(hold.kind is HoldKind.TOO_LATE for hold in result.held):
            return False
        if time and self.bank.due:
            came_after_the_class = time > self.bank.due
        else:
            came_after_the_class = sheet.student in self.deadlines.extensions
        could_beat_zero = not override.points and self._unsettled(result.marks)
        return came_after_the_class and bool(result.score > Fraction(override.points) or could_beat_zero)


def _about_identity(holds: Sequence[Hold]) -> list[Hold]:
    """The holds that outlast any decision about a score."""
    return [hold for hold in holds if hold.kind is HoldKind.IDENTITY]

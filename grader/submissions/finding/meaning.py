"""What the words and the code around a shown number say that it is."""

from grader.notebooks.terms import DERIVED, EVERYWHERE, METRICS, Terms, outermost
from grader.submissions.finding.asked import Asked
from grader.submissions.finding.reading import Number

MEASURES = METRICS | DERIVED
#: The rows of a table that describes columns.
_SUMMARIES = frozenset(["mean", "std", "count", "highest", "lowest"])
_HELD_OUT = frozenset(["validation", "test"])


def has_keys(asked: Asked, number: Number) -> bool:
    keys, on_its_line = asked.keys, number.label | number.row
    if number.printed.item is not None:
        return keys == {"0"} and number.printed.item == 0
    if keys <= number.code or keys <= number.title | on_its_line:
        return True
    if number.origin.is_in_a_loop or number.is_in_a_series or keys <= {"0", "1"}:
        return False
    return any(keys <= each | on_its_line for each in number.origin.upstream)


def is_a_key(number: Number) -> bool:
    """The 0.01 in "C=0.01: 0.73" says which value follows."""
    printed = number.printed
    if not printed.followed_by or number.label & MEASURES:
        return False
    is_a_bare_name = not printed.label.strip() and not number.origin.measure
    return printed.label.rstrip().endswith("=") or len(printed.text) < 3 or is_a_bare_name


def measure_of(asked: Asked, number: Number) -> Terms:
    """What the number measures, by the closest words that say so."""
    computed = number.origin.measure
    if len(number.row) == 1 and number.row <= _SUMMARIES and number.is_in_a_series:
        return number.row
    # The code knows better than a label: "accuracy without it" may head a column of differences.
    if computed == {"difference"} or (len(computed) == 1 and computed <= asked.metrics and not number.label & DERIVED):
        return computed
    # Of several numbers on a line, the last may be what the line's first words announce.
    for words in (number.label, number.code, frozenset() if number.printed.followed_by else number.row):
        if found := (words - asked.keys) & MEASURES:
            return found
    own_words = asked.terms - asked.keys
    if not (computed | own_words) & MEASURES and own_words & number.label:
        # A measure that we do not know, such as "importance", is recognised by the question's own word for it.
        return own_words & number.label
    return computed or (number.label | number.code) & {"mean"}


def is_other_measure(asked: Asked, measure: Terms) -> bool:
    if not measure:
        return False
    if measure & DERIVED or asked.derived:
        return outermost(measure) != asked.derived
    if asked.metrics:
        return not measure & asked.metrics
    is_of_scores = measure & METRICS and not (asked.keys or asked.label)
    return "mean" in asked.terms and ("mean" not in measure or bool(is_of_scores))


def is_of_training(asked: Asked, number: Number) -> bool:
    """Whether it is a score on the training rows, where the question does not ask for that."""
    words = number.label if number.label & (_HELD_OUT | {"train"}) else number.code | number.origin.computed_from
    if asked.keys and "train" not in number.label:
        return False  # A scan over columns is often made on the training rows.
    is_a_score = asked.metrics - {"mi", "correlation"} and not asked.derived
    return bool(is_a_score) and "train" in words - asked.terms and not words & _HELD_OUT


def side(asked: Asked, number: Number, siblings: list[Asked]) -> int:
    """1 if the closest words that tell the question from these siblings speak for it, and -1 if for one of them."""
    on_its_line = number.label | number.row
    keyed = [each for each in siblings if each.keys]
    if asked.keys:
        if alike := [each for each in keyed if each.keys == asked.keys]:
            return _side_by_all_words(asked, number, alike)
        return side_by(on_its_line, asked, [each for each in keyed if each.keys <= on_its_line])
    # Further off, a sibling's key may be mentioned for any number of reasons.
    if any(each.keys <= words for each in keyed for words in (on_its_line, number.code, number.title)):
        return -1
    return _side_by_all_words(asked, number, [each for each in siblings if not each.keys])


def _side_by_all_words(asked: Asked, number: Number, siblings: list[Asked]) -> int:
    origin = number.origin
    further = (*origin.upstream, origin.names, origin.made_with, *number.above) if siblings else ()
    closest_first = (number.label | number.row, number.code, number.title, *(words - EVERYWHERE for words in further))
    return next(filter(None, (side_by(words, asked, siblings) for words in closest_first)), 0)


def side_by(words: Terms, asked: Asked, siblings: list[Asked]) -> int:
    leads = [
        len(words & (asked.context - each.context)) - len(words & (each.context - asked.context)) for each in siblings
    ]
    least = min(leads, default=0)
    return (least > 0) - (least < 0)

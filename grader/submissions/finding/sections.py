"""Which sections of a notebook are which question's."""

from grader.notebooks.outline import Outline, Section, without_heading
from grader.notebooks.terms import Terms, terms
from grader.submissions.finding.asked import Asked

#: A section quotes a prompt if its text has this share of the prompt's terms.
_QUOTES = 0.85
#: There a prompt counts as having at least so many terms, since a few are in any text.
_LEAST_TERMS = 4
_LINES_OF_A_PROMPT = 60


def sections_by_question(outline: Outline, all_asked: list[Asked]) -> dict[Asked, set[int]]:
    """By their indexes: those with the question's number, unless their words say that they are another's."""
    sections = dict(list(enumerate(outline.sections))[1:])
    texts = {
        index: terms(" ".join(line.text for line in each.lines[:_LINES_OF_A_PROMPT]))
        for index, each in sections.items()
    }
    titled = {index: _titled_as(each, all_asked) for index, each in sections.items()}
    by_label: dict[str, set[int]] = {}
    for index, section in sections.items():
        if section.label:
            by_label.setdefault(section.label, set()).add(index)
    found = {}
    for asked in all_asked:
        numbered = by_label.get(asked.part_label) or by_label.get(asked.label, set())
        own = {
            index for index in numbered if not titled[index] or asked.label in {each.label for each in titled[index]}
        }
        if asked.is_graded and not own:
            own = {index for index in sections if asked in titled[index]} or _quoting(asked, texts)
        found[asked] = own
    return found


def _titled_as(section: Section, all_asked: list[Asked]) -> list[Asked]:
    """The graded questions whose prompt the heading is, word for word but for fillers."""
    written = [text for line in section.lines[:4] if (text := without_heading(line.text).strip())]
    title = terms(written[0]) if written else frozenset()
    return [each for each in all_asked if each.is_graded and title and title == each.terms]


def _quoting(asked: Asked, texts: dict[int, Terms]) -> set[int]:
    least = _QUOTES * max(len(asked.context), _LEAST_TERMS)
    quoting = {index for index, text in texts.items() if len(text & asked.context) >= least}
    return quoting if len(quoting) == 1 else set()

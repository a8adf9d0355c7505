"""What the words around a question say: the task, its options, its rounding, and the answer if they give it."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from grader.authoring.draft.parts import Part
from grader.authoring.draft.prose import BULLET, asks, is_question, paragraphs, sentences, split_at_answer
from grader.authoring.draft.rounding import Rounding, stated_rounding
from grader.notebooks.terms import Terms, terms
from grader.questions.choice import ChoiceQuestion
from grader.records import Value

_HEADING = re.compile(
    r"[\W_]*(?:(?:answers?|solutions?) (?:to|for) )?(?:(?:questions?|exercises?|problem|task|step|part|ex|q)"
    r"[\s#_.]*(?:\d[\d.]*[a-z]?)?(?![a-z])|\d[\d.]*[a-z]?(?=[\s.):*]|$))(?:[.:)\s-]|\*\*|__)*",
    re.IGNORECASE,
)
_POINTS = re.compile(r"[\[(]\s*\d+ ?(?:points?|pts?|marks?)\s*[\])]\s*", re.IGNORECASE)
_MARK_OF_RIGHT = re.compile(
    r"\[[xX]\]|[✓✔✅☑👈⬅←]\ufe0f?.*(?<![\w`])|[✓✔✅☑👈]\ufe0f?|\s(?:<[-=]+|←|⬅).*|\s*[-(\[]\s*(?i:correct|right|answer)[^()]*[)\]]?$"
)
_EMPHASIS = re.compile(r"\*\*|(?<!\w)__(?=\W)|^__|__$|^\*|\*$|^_|_$")
#: After the question itself, only such sentences belong to the task. Any other may be its answer.
_INSTRUCTION = re.compile(
    r"(?i)[\W\d]*(?:round|use|assume|suppose|note|hint|if|give|take|select|choose|pick|remember|make sure|consider|try"
    r"|you (?:can|may|should|will|need)|do not|don't|only|answer (?:in|with|to)|express|state|explain|let)\b"
)
_LONGEST_OPTION, _MOST_OPTIONS = 70, 10


@dataclass
class Task:
    #: The prompt: paragraphs of sentences.
    text: list[list[str]] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    #: The option that is in bold or ticked, or what follows "Answer:".
    stated: str = ""
    #: All that is written after the work.
    remarks: str = ""
    rounding: Rounding | None = None

    @cached_property
    def requests(self) -> list[str]:
        return [sentence for paragraph in self.text for sentence in paragraph if asks(sentence)]

    @cached_property
    def ask(self) -> str:
        """The sentence that says what is wanted in the end, or failing that all the text."""
        questions = list(filter(is_question, self.requests))
        # "Find the best depth" is the goal of the steps that follow it.
        goals = [each for each in self.requests if "best" in terms(each)]
        return (questions or goals or self.requests or [" ".join(map(" ".join, self.text))])[-1]

    @cached_property
    def terms(self) -> Terms:
        return terms(self.ask)

    def as_choice(self, closest: bool = False) -> ChoiceQuestion:
        """So that options are matched here as they will be in the bank."""
        return ChoiceQuestion(type="choice", id="q", prompt="", value="v", options=[*self.options], closest=closest)

    def is_near_an_option(self, value: Value) -> bool:
        """Whether a number lies among the options, or beyond them by no more than they lie apart."""
        numbers = sorted(float(each.value) for each in self.as_choice().numbers.values()) if self.options else []
        if len(numbers) < 2 or not isinstance(value, int | float):
            return False
        return 2 * numbers[0] - numbers[1] <= value <= 2 * numbers[-1] - numbers[-2]

    def option_for(self, value: Value, closest: bool = False) -> int | None:
        """The index of the option that a value stands for."""
        if not self.options:
            return None
        found = self.as_choice(closest).matching(value)
        if not found and not isinstance(value, bool):
            # "`b` and `a`" for "a and b", and "depth=10" for 10.
            wanted = terms(str(value))
            found = [index for index, option in enumerate(self.options) if wanted and wanted == terms(option)]
            found = found or [i for i, option in enumerate(self.options) if wanted and wanted < terms(option)]
        return found[0] if len(found) == 1 else None


def read_task(part: Part) -> Task:
    task, written = Task(), paragraphs(part.lines)
    remarks = paragraphs(part.remarks)
    for index, paragraph in enumerate(written):
        if split := split_at_answer(paragraph):
            written, remarks = [*written[:index], split[0]], [f"Answer: {split[1]}", *written[index + 1 :], *remarks]
            break
    task.remarks = "\n".join(remarks)
    task.stated = _stated(remarks)
    written = _without_options(_without_headings(written, part), task)
    task.rounding = stated_rounding("\n".join(written))
    task.text = _up_to_the_question([sentences(paragraph) for paragraph in written])
    return task


def _stated(remarks: list[str]) -> str:
    filled = list(filter(None, remarks))
    for paragraph, following in zip(filled, [*filled[1:], ""], strict=False):
        if split := split_at_answer(paragraph):
            # Under a bare "Solution", a long text is the working and not the answer.
            is_answer = len(following) <= _LONGEST_OPTION and not following.lstrip().startswith(("#", "$$"))
            return split[1] or (following if is_answer else "")
    return ""


def _without_headings(written: list[str], part: Part) -> list[str]:
    cleaned: list[str] = []
    for paragraph in written:
        paragraph = _POINTS.sub("", paragraph)
        is_first = not any(cleaned)
        if is_first and (part.label or part.is_headed) and (heading := _HEADING.match(paragraph)):
            paragraph = paragraph[heading.end() :]
            if paragraph.count("**") % 2:
                paragraph = paragraph.replace("**", "", 1)
        cleaned.append(re.sub(r"^\s*#{1,6}\s+", "", paragraph))
    return cleaned


def _without_options(written: list[str], task: Task) -> list[str]:
    """Options are the list of short items that follows the last question."""
    questions = [index for index, each in enumerate(written) if any(map(is_question, sentences(each)))]
    introductions = [index for index, each in enumerate(written) if re.search(r"(?i)\b(?:what|which|options)\b", each)]
    if not questions and not introductions:
        return written
    start = (questions or introductions)[-1] + 1
    found: list[int] = []
    for index, paragraph in enumerate(written[start:], start):
        if _is_option(paragraph) and (not found or _indent(paragraph) == _indent(written[found[0]])):
            found.append(index)
        elif paragraph and (found or (asks(paragraph) and not re.search(r"(?i)\b(?:round|closest)", paragraph))):
            break
    items = [BULLET.sub("", written[index], count=1).replace("[ ]", "").strip() for index in found]
    bare = [_EMPHASIS.sub("", _MARK_OF_RIGHT.sub("", item).strip()).strip(" ,") for item in items]
    spellings = {each.strip("`'\"").replace("`", "") for each in bare} - {""}
    if not 2 <= len(spellings) == len(bare) <= _MOST_OPTIONS:
        return written
    marked = [plain for plain, item in zip(bare, items, strict=True) if plain != item.strip(" ,")]
    if len(marked) == 1:
        task.stated = marked[0]
    # Backticks around one option alone would point it out.
    task.options = bare if all("`" in each for each in bare) else [each.replace("`", "") for each in bare]
    task.options = [re.sub(r"^(['\"])(.+)\1$", r"\2", each) for each in task.options]
    if (letter := re.fullmatch(r"\(?([a-h])[.)]?", task.stated.lower())) and task.option_for(task.stated) is None:
        task.stated = "".join(task.options[ord(letter[1]) - ord("a") :][:1])
    return [paragraph for index, paragraph in enumerate(written) if index not in found]


def _is_option(paragraph: str) -> bool:
    is_short_item = BULLET.match(paragraph) and len(paragraph) <= _LONGEST_OPTION
    return bool(is_short_item and not asks(paragraph) and not re.match(r"(?i)\W*(?:round|hint|note)\b", paragraph))


def _indent(paragraph: str) -> int:
    return len(paragraph) - len(paragraph.lstrip())


def _up_to_the_question(text: list[list[str]]) -> list[list[str]]:
    """If the last thing that a task asks is a question, what follows may be its answer."""
    requests = [(row, column) for row, each in enumerate(text) for column, one in enumerate(each) if asks(one)]
    if not requests or not is_question(text[requests[-1][0]][requests[-1][1]]):
        return text
    return [
        [one for column, one in enumerate(each) if (row, column) <= requests[-1] or not one or _INSTRUCTION.match(one)]
        for row, each in enumerate(text)
    ]

"""The prompt and the name of each value that is asked for."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.authoring.draft.candidates import Candidate, Kind
from grader.authoring.draft.choosing import Chosen
from grader.authoring.draft.giveaways import Secret, mentions, safe_prompt
from grader.authoring.draft.parts import Part
from grader.authoring.draft.prose import BULLET, is_question, is_yes_or_no
from grader.authoring.draft.task import Task
from grader.notebooks.outline import without_heading
from grader.notebooks.terms import terms
from grader.syntax import called_name

_MOST_WORDS_IN_A_NAME = 3
_ONLY_ARRANGES = ("sort_values", "sort_index", "sorted", "head", "to_frame", "list", "dict", "item", "int", "len")
_NO_PART_OF_A_NAME = {"compute", "calculate", "find", "many", "much", "there", "number", "s"}


class Prompt(NamedTuple):
    text: str
    #: What the instructor should know about how it was made.
    guess: str = ""
    #: The sentence of the task that asks for just this value, if there is one.
    ask: str = ""


def prompts(part: Part, task: Task, chosen: Chosen, secrets: list[Secret]) -> Iterator[Prompt]:
    """One for each answer, and then one for each value of working."""
    own = [Secret(each.value, each.rivals or tuple(task.options)) for each in chosen.answers]
    whole = safe_prompt(task.text, own, secrets)
    items = _one_each(task, chosen.answers)
    candidates = [*chosen.answers, *chosen.working]
    made_up = [safe_prompt([[_question_for(each, part)]], own, secrets) for each in candidates]
    for index, question in enumerate(made_up):
        is_answer = index < len(chosen.answers)
        if is_answer and len(chosen.answers) == 1 and task.requests and whole:
            is_cut = whole != safe_prompt(task.text, [], [])
            ask = safe_prompt([[task.ask]], own, secrets)
            yield Prompt(whole, "words that gave an answer away were left out" if is_cut else "", ask)
        elif is_answer and items:
            ask = BULLET.sub("", safe_prompt([[items[index]]], own, secrets), count=1) or question
            # The first has the introduction too.
            text = safe_prompt(_without(task.text, items[1:]), own, secrets) if index == 0 else ask
            yield Prompt(text or ask, "paired with the values in their order", ask)
        else:
            if made_up.count(question) > 1:
                question += f" (Number {made_up[: index + 1].count(question)} of {made_up.count(question)}.)"
            if whole and is_answer and index == 0:
                yield Prompt(f"{whole}\n\n{question}", "its last line is worded from the code")
            else:
                yield Prompt(f"Question {part.label}: {question}" if part.label else question, "worded from the code")


def _without(text: list[list[str]], sentences: list[str]) -> list[list[str]]:
    return [kept for paragraph in text if (kept := [each for each in paragraph if each not in sentences])]


def _one_each(task: Task, answers: list[Candidate]) -> list[str]:
    """The task's questions, or the list that it ends by asking for, if there are just as many as answers."""
    sentences = [sentence for paragraph in task.text for sentence in paragraph]
    after_last_request = sentences[sentences.index(task.requests[-1]) + 1 :] if task.requests else []
    listed = list(filter(BULLET.match, after_last_request))
    # Other requests may be the steps to one answer, unless each names its value.
    are_named = all(terms(request) & answer.terms for request, answer in zip(task.requests, answers, strict=False))
    for items in (listed, list(filter(is_question, task.requests)), task.requests if are_named else []):
        is_usable = not any(is_yes_or_no(each) or each.startswith(">") for each in items)
        if is_usable and len(set(items)) == len(items) == len(answers) > 1:
            return items
    return []


def _label(candidate: Candidate) -> str:
    label = without_heading(candidate.shown.site.label).lstrip("-% ")
    return "" if mentions(label, candidate.value) or re.fullmatch(r"(?i)\W*(?:answer|result)?\W*", label) else label


def _name_in_code(candidate: Candidate) -> str:
    """The variable, or the function that was called last. More of the code would give the solution away."""
    node = candidate.shown.site.node
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name) and isinstance(node.slice, ast.Constant):
        return ast.unparse(node)
    if isinstance(node, ast.Call):
        return "" if called_name(node) in _ONLY_ARRANGES else called_name(node)
    return str(getattr(node, "id", "") or getattr(node, "attr", ""))


def _question_for(candidate: Candidate, part: Part) -> str:
    label, name = _label(candidate), _name_in_code(candidate)
    words = f"“{label}”" if label else f"`{name}`" if name else "value" if candidate.direction else "the result"
    if details := ", ".join(filter(None, (part.captions.get(candidate.place), candidate.detail))):
        words += f" ({details})"
    extreme = "highest" if candidate.direction == "max" else "lowest"
    if candidate.kind is Kind.WINNER:
        return f"Which has the {extreme} {words}?"
    return f"What is the {extreme} {words}?" if candidate.direction else f"What do you get for {words}?"


def name_for(candidate: Candidate, ask: str) -> str:
    """A few words for an id: from the question if there is one, or else from how the value is shown."""
    words = _words(ask or _label(candidate) or _name_in_code(candidate))[:_MOST_WORDS_IN_A_NAME]
    if not ask:
        words += _words(candidate.detail)[:2]
    in_answer = _words(candidate.value) if isinstance(candidate.value, str) else []
    return "_".join(word for word in dict.fromkeys(words) if word not in in_answer)


def _words(text: str) -> list[str]:
    words = re.findall(r"(?<![a-z0-9])[a-z][a-z0-9]*", text.lower())
    return [word for word in words if terms(word) and word not in _NO_PART_OF_A_NAME]

"""From the YAML files to a Bank: paths resolved, names checked, Markdown rendered."""

import ast
import base64
import itertools
import json
import math
import mimetypes
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from grader.bank.course_file import CourseReader, clear_empty_policy_keys, course_file_for
from grader.bank.markdown import to_html
from grader.bank.model import FIGURE, PLACEHOLDER, Bank, Data, Mistake
from grader.bank.schema import BankFile, WholeNumbers
from grader.bank.validation import validate
from grader.errors import FieldError, GraderError, did_you_mean
from grader.files import digest, read_text, shown
from grader.records import Value, Variant
from grader.yamltext import Document, Location

MAX_VARIANTS = 10_000


class BankBuilder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.inputs: dict[str, str] = {}
        self.places: dict[tuple[str, ...], tuple[Path, int]] = {}
        self.document = self._document(path)
        clear_empty_policy_keys(self.document.data)
        self.file: BankFile = validate(BankFile, self.document)
        course_file = course_file_for(path)
        if course_file:
            for spelling in (course_file, course_file.with_suffix(".yml")):
                self.inputs[str(spelling)] = digest(spelling)
        self.course = CourseReader(course_file)

    def build(self) -> Bank:
        file, policy = self.file, self.course.policy(self.file, self.document)
        for location, line in self.document.lines.items():
            if location[:1] not in (("questions",), ("mistakes",)):
                self.places[tuple(map(str, location))] = (self.path, line)
        self._index("questions", file.questions, self.document, ("questions",), self.path)
        everything = self._variants()
        unwanted = self._unwanted(everything)
        bank = Bank(
            path=self.path,
            course=self.course.settings,
            id=file.id or self.path.stem,
            title=file.title or file.id or self.path.stem,
            instructions=file.instructions,
            questions=file.questions,
            files=[name if name in file.data else self._handout(name) for name in file.files],
            reference=self._resolve(file.reference) if file.reference else None,
            edits=file.edits,
            mistakes={mistake.id: mistake for mistake in self._mistakes()},
            left_out=frozenset(file.library if isinstance(file.library, list) else ()),
            search_runs=file.search_runs if file.library is not False and file.reference else 0,
            data={name: self._data(source) for name, source in file.data.items()},
            practice=file.practice,
            opens=policy.opens,
            due=policy.due,
            late=policy.late,
            attempts=policy.attempts,
            keep=policy.keep,
            disclosure=policy.disclosure or ("full" if file.practice else "receipt"),
            time_limit=file.time_limit,
            memory_limit=file.memory_limit,
            variants=[variant for variant in everything if variant not in unwanted],
            html={},
            images={},
            inputs=self.inputs,
            places=self.places,
        )
        self._check_questions(bank)
        for text, place in _markdown(bank):
            self._render(bank, text, bank.where(*place))
        return bank

    def _document(self, path: Path, named_at: str = "") -> Document:
        self.inputs[str(path)] = digest(path)
        return Document(read_text(path, named_at), shown(path))

    def _resolve(self, name: str) -> Path:
        return Path(os.path.normpath(self.path.parent / Path(name.replace("\\", "/")).expanduser()))

    def _index(self, kind: str, items: Sequence[Any], document: Document, root: Location, file: Path) -> None:
        """Note where each question or mistake stands, and refuse an id that is taken."""
        raw = document.data[root[0]] if root else document.data
        taken: dict[str, int] = {}
        for index, item in enumerate(items):
            line = document.line((*root, index))
            if item.id.casefold() in taken:
                raise GraderError(
                    f"The id '{item.id}' is taken, on line {taken[item.id.casefold()]}. Rename one.",
                    document.where(*root, index, "id"),
                )
            taken[item.id.casefold()] = line
            self.places[kind, item.id] = (file, line)
            for name in raw[index]:
                self.places[kind, item.id, name] = (file, document.line((*root, index, name)))

    def _mistakes(self) -> list[Mistake]:
        if not isinstance(self.file.mistakes, str):
            if self.file.mistakes:
                self._index("mistakes", self.file.mistakes, self.document, ("mistakes",), self.path)
            return self.file.mistakes
        if not self.file.mistakes:
            return []
        path = self._resolve(self.file.mistakes)
        document = self._document(path, self.document.where("mistakes"))
        mistakes: list[Mistake] = validate(list[Mistake], document) if document.data else []
        self._index("mistakes", mistakes, document, (), path)
        return mistakes

    def _data(self, source: Data | str) -> Data:
        data = Data(path=source) if isinstance(source, str) else source
        return data if data.path is None else replace(data, path=str(self._resolve(data.path)))

    def _handout(self, name: str) -> str:
        path = self._resolve(name)
        # A reference may write the file, which only its run can tell.
        if not path.is_file() and not self.file.reference:
            raise GraderError(
                f"'{name}' is neither a file nor a name under 'data'. Paths are relative to the bank.",
                self.document.where("files"),
            )
        return str(path)

    def _python_value(self, raw: Any, location: Location) -> Value:
        """A variant's value: what Python would make of it, unless it is in quotes."""
        if isinstance(raw, list):
            return [self._python_value(item, (*location, index)) for index, item in enumerate(raw)]
        if isinstance(raw, dict):
            return {name: self._python_value(item, (*location, name)) for name, item in raw.items()}
        if location not in self.document.bare:
            return raw
        for parse in (json.loads, ast.literal_eval):
            try:
                return json.loads(json.dumps(parse(raw)))
            except (ValueError, SyntaxError, TypeError):
                continue
        return raw

    def _variants(self) -> list[Variant]:
        choices: dict[str, Sequence[Value]] = {}
        for name, given in self.file.vary.items():
            where = self.document.where("vary", name)
            if isinstance(given, WholeNumbers):
                choices[name] = range(given.from_, given.to + 1, given.step)
            else:
                choices[name] = self._python_value(given, ("vary", name))
                if len(set(map(repr, choices[name]))) < len(given):
                    raise GraderError(f"A value of '{name}' is listed twice. Remove one.", where)
            if not choices[name]:
                raise GraderError(f"'{name}' has no values. List some, or give {{from: 1, to: 20}}.", where)
            if name in self.file.data:
                raise GraderError(f"'{name}' is under both 'data' and 'vary'. Keep one.", where)
            if math.prod(len(values[: MAX_VARIANTS + 1]) for values in choices.values()) > MAX_VARIANTS:
                raise GraderError(f"That makes over {MAX_VARIANTS:,} variants. List fewer values.", where)
        return [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]

    def _unwanted(self, variants: list[Variant]) -> list[Variant]:
        """Those that `leave_out:` takes away."""
        unwanted: list[Variant] = []
        for index, pattern in enumerate(self._python_value(self.file.leave_out, ("leave_out",))):
            found = [variant for variant in variants if pattern and pattern.items() <= variant.items()]
            if not found:
                where = self.document.where("leave_out", index)
                raise GraderError(f"No variant has {pattern}. Use the names and values under 'vary'.", where)
            unwanted += [variant for variant in found if variant not in unwanted]
        if len(unwanted) == len(variants):
            raise GraderError("That leaves no variant. Keep at least one.", self.document.where("leave_out"))
        return unwanted

    def _check_questions(self, bank: Bank) -> None:
        for question in bank.questions:
            try:
                if bank.reference is None and (question.value is not None or question.accept is not None):
                    raise FieldError("value", "Only a reference can compute it. Add 'reference:', or use 'answer:'.")
                if question.literal() is not None:
                    question.solve([question.literal()])
            except FieldError as error:
                raise bank.fault(question, error) from None

    def _render(self, bank: Bank, text: str, where: str) -> None:
        def image_url(source: str) -> str:
            path = self._resolve(unquote(source))
            if not path.is_file():
                raise GraderError(
                    f"The image '{source}' is not a file. Pages make no outside request, so save it beside "
                    "the bank and give its relative path.",
                    where,
                )
            self.inputs[str(path)] = digest(path)
            content = base64.b64encode(path.read_bytes()).decode()
            return bank.images.setdefault(source, f"data:{mimetypes.guess_type(path)[0]};base64,{content}")

        for name in PLACEHOLDER.findall(text):
            if self.file.vary and name not in self.file.vary:
                raise GraderError(f"'{name}' is not under 'vary'. {did_you_mean(name, self.file.vary)}", where)
        if text not in bank.html:
            bank.html[text] = to_html(text, image_url)
        if FIGURE.search(bank.html[text]) and text not in (each.explanation for each in bank.questions):
            raise GraderError("A figure of the reference gives answers away. Move it to an explanation.", where)


def _markdown(bank: Bank) -> Iterator[tuple[str, tuple[str, ...]]]:
    yield bank.instructions, ("instructions",)
    for question in bank.questions:
        yield from ((text, ("questions", question.id)) for text in question.markdown())
    for mistake in bank.mistakes.values():
        yield mistake.say, ("mistakes", mistake.id, "say")

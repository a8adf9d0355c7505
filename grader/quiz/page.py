"""A bank as a quiz page. Only a page that is handed a PracticeKey can hold any answer."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from jinja2 import Environment
from markupsafe import Markup

from grader.bank import Bank
from grader.bank.variants import variant_name
from grader.errors import GraderError
from grader.marking.marker import read
from grader.output.folder import rewriting
from grader.output.templating import environment, template_faults
from grader.questions import TYPES, AnyQuestion
from grader.quiz.practice_key import PracticeKey
from grader.quiz.texts import Texts
from grader.records import Answer, Variant
from grader.submissions.limits import MAX_NOTEBOOK_BYTES

#: The facts of a question that are left out of the script's data, since the page holds them as HTML.
_IN_HTML = ("prompt", "options")
#: A server renders the same bank over and over.
_environment = lru_cache(maxsize=32)(environment)


class QuizPage:
    def __init__(
        self,
        bank: Bank,
        variants: Sequence[Variant],
        *,
        file_urls: Mapping[str, str],
        variant_file_urls: Sequence[Mapping[str, str]] = (),
        key: PracticeKey | None = None,
        student: str = "",
        notes: Iterable[str] = (),
        feedback_url: str = "",
        **settings: object,
    ) -> None:
        """`settings` go to the page's script: where to submit, and what is already stored."""
        self._env, self._bank, self._key = _environment(bank), bank, key
        self._variants, self._settings = variants, settings
        self._facts = {"file_urls": file_urls, "student": student, "notes": list(notes), "feedback_url": feedback_url}
        self._variant_file_urls = variant_file_urls

    def html(self, script_url: str = "") -> str:
        """The whole page. It holds its own script, unless that has an address."""
        script = "" if script_url else _script(self._env)
        with template_faults():
            page = self._env.get_template("quiz_page.html")
            return page.render(bank=self._bank, body=self._body(level=1), script=script, script_url=script_url)

    def content_script(self) -> str:
        """What <grader-quiz> shows. It comes as a script, since file:// pages and other origins may not fetch."""
        css = "".join(self._env.globals["asset"](f"{name}.css") for name in ("theme", "page", "quiz"))  # type: ignore[operator]
        # A rem is the host's to set, and sites set it to anything from 10 to 20 pixels.
        css = re.sub(r"(\d*\.?\d+)rem\b", lambda size: f"{float(size[1]) * 16:g}px", css)
        return f"document.currentScript.quiz = {json.dumps({'css': css, 'html': self._body(level=2)})};\n"

    def _body(self, level: int) -> Markup:
        """`level` is that of the title's heading."""
        first = self._variants[0]
        if len(self._variants) > 1 and self._key is None:
            # A graded page cannot tell the student's variant until they type their id.
            first = dict.fromkeys(first, "…")
        texts = Texts(self._bank, self._variants, first)
        with template_faults():
            html = self._env.get_template("quiz.html").render(
                bank=self._bank,
                questions=[
                    (question.describe(), _macros(self._env, question.type)) for question in self._bank.questions
                ],
                key=self._key,
                texts=texts,
                level=level,
                variant_file_urls=self._variant_file_urls,
                variants=self._variants,
                online="submit" in self._settings,
                most_notebook_bytes=MAX_NOTEBOOK_BYTES,
                **self._facts,
            )
        # With `<` spelled as an escape, no text can end the element early.
        data = json.dumps(self._data | {"slots": texts.slots}, separators=(",", ":")).replace("<", "\\u003c")
        return Markup(f'{html}<script type="application/json">{data}</script>')

    @cached_property
    def _data(self) -> dict[str, Any]:
        """What the page's script reads."""
        described = (question.describe() for question in self._bank.questions)
        return {
            "bank": self._bank.id,
            "student": self._facts["student"],
            "questions": [{name: each[name] for name in each if name not in _IN_HTML} for each in described],
            # As Python spells them: JavaScript would make 1 of 1.0, and true of True.
            "variants": [
                [variant_name(variant), {name: str(value) for name, value in variant.items()}]
                for variant in self._variants
            ],
            "keys": self._key.data() if self._key else None,
            **self._settings,
        }


def for_the_form(question: AnyQuestion, answer: Answer) -> tuple[Answer, str]:
    """An answer, and how it was read, which tells the page's script what fields to fill.

    Work that came from a file may name an option by its value, or give a table in one line.
    """
    return answer, read(question, answer, decimal_comma=False)[0].read_as


def quiz_page(
    bank: Bank,
    *,
    variant: Variant,
    student: str,
    submit_url: str,
    file_urls: Mapping[str, str],
    answers: Mapping[str, Answer] | None = None,
    notebook: Mapping[str, Any] | None = None,
    notes: Iterable[str] = (),
    feedback_url: str = "",
) -> str:
    """One student's self-contained page that submits to a server. It never holds a key.

    `answers` and `notebook` are those of their last submission.
    """
    stored = {
        name: for_the_form(bank.by_id[name], answer) for name, answer in (answers or {}).items() if name in bank.by_id
    }
    page = QuizPage(
        bank,
        [variant],
        file_urls=file_urls,
        student=student,
        notes=notes,
        feedback_url=feedback_url,
        submit=submit_url,
        stored=stored,
        notebook=notebook,
    )
    return page.html()


def write_quiz(
    bank: Bank,
    variants: Sequence[Variant],
    out: str | Path,
    *,
    key: PracticeKey | None,
    handouts: Sequence[Mapping[str, Path]],
    student: str = "",
    server: str = "",
) -> None:
    """Write a quiz for a course site: a page, its script, and its content for <grader-quiz> to embed."""
    if server:
        _check_server(server, bank)
    places: dict[Path, str] = {}
    for name in handouts[0]:
        versions = dict.fromkeys(files[name] for files in handouts)
        for number, path in enumerate(versions, 1):
            places[path] = f"files/{name}" if len(versions) == 1 else f"files/{number}-{name}"
    urls = [{name: quote(places[path]) for name, path in files.items()} for files in handouts]
    page = QuizPage(bank, variants, file_urls=urls[0], variant_file_urls=urls, key=key, student=student, server=server)
    with rewriting(out, owner=("quiz", None)) as folder:
        folder.write("index.html", page.html("quiz.js"))
        folder.write("quiz.js", _script(_environment(bank)))
        folder.write("content.js", page.content_script())
        for path, place in places.items():
            folder.write(place, path.read_bytes())


def _check_server(server: str, bank: Bank) -> None:
    if bank.practice:
        raise GraderError("A practice quiz is marked in the browser, and submits nothing.", "--server")
    try:
        address = urlsplit(server)
    except ValueError:
        address = urlsplit("")
    if address.scheme not in ("http", "https") or not address.hostname:
        raise GraderError("Give the server's whole address, starting with https://.", "--server")


def _macros(env: Environment, question_type: str) -> Any:
    """The macros of a question type's template."""
    return env.get_template(f"questions/{question_type}.html").module


@lru_cache(maxsize=32)
def _script(env: Environment) -> Markup:
    """The same for every bank, so that one copy serves all the quizzes on a page."""
    with template_faults():
        source = env.get_template("quiz.js").render(types={name: _macros(env, name) for name in TYPES})
    lines = (line.strip() for line in source.split("\n"))
    source = "".join(f"{line}\n" for line in lines if line and not line.startswith("//"))
    # A script is decoded as its host page is, which need not be as UTF-8. So all but ASCII is escaped.
    return Markup(re.sub(r"[^\x00-\x7f]", lambda char: json.dumps(char[0])[1:-1], source))

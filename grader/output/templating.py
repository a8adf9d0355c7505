"""The Jinja2 environment for a bank. A course's own templates/ overrides any of ours by name."""

import re
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from pickle import UnpicklingError
from urllib.parse import unquote

from jinja2 import (
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    StrictUndefined,
    TemplateError,
)
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from grader.bank import Bank
from grader.bank.model import FIGURE
from grader.bank.variants import fill, in_words
from grader.errors import GraderError
from grader.files import cache_folder
from grader.questions.base import as_text
from grader.records import Variant, rounded

_FOLDERS = (".", "output", "reports", "quiz", "formats")
#: Nothing in it means anything to Markdown, whose parser is slow to import.
_PLAIN = re.compile(r"(?:[^\W_]_?|[ .,;()%-])*")


class Prose:
    """The bank's Markdown as HTML."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        self._html = dict(bank.html)

    def block(self, text: str, variant: Variant | None = None, figures: Mapping[str, str] | None = None) -> Markup:
        text = fill(text, variant or {})
        if text not in self._html:
            from grader.bank.markdown import to_html

            self._html[text] = to_html(text, lambda source: self._bank.images.get(source, ""))

        def place(match: re.Match[str]) -> str:
            url = (figures or {}).get(unquote(match[1]))
            return match[0].replace(f"figure:{match[1]}", str(escape(url)), 1) if url else ""

        return Markup(FIGURE.sub(place, self._html[text]))

    def inline(self, text: str, variant: Variant | None = None) -> Markup:
        """For an option or a label, where `1.` or `> 0.5` is not the start of a list or a quotation."""
        if _PLAIN.fullmatch(text):
            return escape(text)
        html = str(self.block(text, variant))
        if html.startswith("<p>") and html.count("<p>") == 1 and html.endswith("</p>"):
            return Markup(html[3:-4])
        return Markup(html) if "\n" in text.strip() else escape(fill(text, variant or {}))


class _BytecodeCache(FileSystemBytecodeCache):
    """A template that cannot be cached is compiled again."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def base_environment(*overrides: Path) -> Environment:
    """Each template is known by its name within its folder, so `report.html` overrides `reports/report.html`."""
    roots = [*overrides, Path(str(files("grader_templates")))]
    env = Environment(
        loader=FileSystemLoader([root / folder for root in roots for folder in _FOLDERS]),
        bytecode_cache=_BytecodeCache(str(cache_folder("templates"))),
        autoescape=lambda name: not (name or "").endswith(".txt"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    env.filters.update(fill=fill, in_words=in_words, points=rounded, as_text=as_text)
    env.globals["asset"] = cache(lambda name: Markup(env.loader.get_source(env, name)[0]))  # type: ignore[union-attr]
    return env


def environment(bank: Bank) -> Environment:
    env, prose = base_environment(bank.templates), Prose(bank)
    env.filters.update(markdown=prose.block, inline=prose.inline)
    return env


@contextmanager
def template_faults() -> Iterator[None]:
    """A fault in a course's own template is the author's to fix, so it gets a message like any other."""
    try:
        yield
    except TemplateError as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.endswith(".py")]
        where = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else ""
        raise GraderError(f"The template cannot be rendered: {error.message}", where) from None

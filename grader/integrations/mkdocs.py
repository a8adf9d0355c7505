"""The MkDocs plugin: `<grader-quiz bank="questions/roc-basics.yaml"></grader-quiz>` in a page embeds that bank."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from typing import Any

from jinja2 import Environment
from markupsafe import Markup
from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page
from mkdocs.utils import get_relative_url

from grader.bank import Bank, load_bank
from grader.bank.times import spelled_time
from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.files import shown
from grader.output.folder import file_names
from grader.quiz.secrets import is_bank, secret_files

log = get_plugin_logger(__name__)

# Sought in the HTML, where an example in a code block has its brackets escaped.
_TAG = re.compile(r"(<p>)?<grader-quiz\b(?P<attributes>[^>]*?)/?>(?:\s*</grader-quiz>)?(?(1)</p>)")
_BANK = re.compile(r"""\sbank=(?:"([^"]*)"|'([^']*)'|(\S+))""")
_EMBED = Markup(
    '<grader-quiz src="{folder}/"{attributes}><noscript>'
    '<iframe src="{folder}/index.html" title="{title}" style="width:100%;height:80vh;border:0"></iframe>'
    '</noscript></grader-quiz><script src="{folder}/quiz.js" defer></script>'
)


class QuizPlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        #: By the folder of the site that it goes to.
        self._embedded: dict[str, Bank] = {}
        self._unopened: list[Bank] = []

    # Before any plugin that would turn a notebook or a script into a page.
    @event_priority(100)
    def on_files(self, files: Files, *, config: MkDocsConfig) -> None:
        nearby = [Path(file.abs_src_path) for file in files if file.abs_src_path]
        nearby += Path(config.config_file_path).parent.glob("questions/**/*")
        with _reported():
            for path in filter(is_bank, nearby):
                _withhold(load_bank(path), files)

    def on_page_content(self, html: str, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        def embed(tag: re.Match[str]) -> str:
            named = _BANK.search(tag["attributes"])
            if not named:
                return tag[0]
            bank = load_bank(_find(unescape("".join(named.groups(""))), page, config))
            if bank.opens and not bank.is_open(datetime.now(UTC)):
                self._unopened.append(bank)
                return f"<p>This quiz opens on {spelled_time(bank.opens, bank.zone)}.</p>"
            folder = f"quizzes/{file_names([bank.id])[bank.id]}"
            other = self._embedded.setdefault(folder, bank)
            if other.path != bank.path:
                raise GraderError(f"{shown(other.path)} has the same id. Give one another 'id'.", bank.where("id"))
            attributes = Markup(tag["attributes"].replace(named[0], "", 1))
            return str(
                _EMBED.format(folder=get_relative_url(folder, page.url), attributes=attributes, title=bank.title)
            )

        with _reported():
            return _TAG.sub(embed, html)

    def on_env(self, env: Environment, *, config: MkDocsConfig, files: Files) -> None:
        """Only now are the banks known that pages embed from elsewhere, and nothing has been copied yet."""
        for bank in (*self._embedded.values(), *self._unopened):
            _withhold(bank, files)

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        with _reported():
            for folder, bank in self._embedded.items():
                for note in Assignment(bank).render(Path(config.site_dir, folder)):
                    log.info(f"{bank.id}: {note}")

    def on_serve(self, server: Any, *, config: MkDocsConfig, builder: Any) -> None:
        for bank in self._embedded.values():
            for path in filter(None, {bank.reference, *(file for file, _ in bank.places.values())}):
                server.watch(str(path))


def _find(name: str, page: Page, config: MkDocsConfig) -> Path:
    for neighbour in filter(None, (page.file.abs_src_path, config.config_file_path)):
        if (path := Path(neighbour).parent / name).is_file():
            return path
    raise GraderError(f"There is no bank '{name}', from this page or from mkdocs.yml.", page.file.src_uri)


def _withhold(bank: Bank, files: Files) -> None:
    if not bank.is_open(datetime.now(UTC)):
        # Until it opens, even a practice bank and the files that students will be given are secret.
        secrets = secret_files(replace(bank, practice=False, files=[]))
        secrets |= {Path(name).resolve() for name in bank.files}
    else:
        secrets = secret_files(bank)
    for file in list(files):
        path = Path(file.abs_src_path).resolve() if file.abs_src_path else None
        if path and not secrets.isdisjoint((path, *path.parents)):
            log.info(f"{file.src_uri} stays out of the site: it belongs to the bank '{bank.id}'.")
            files.remove(file)


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except GraderError as error:
        raise PluginError(str(error)) from None

"""A student's notebook, for staff to read. Nothing in it may run, load or lead anywhere."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

from grader.files import printable
from grader.records import Notebook, NotebookCell

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

#: Markdown is slow to parse, so a notebook's text beyond this many characters shows as it was typed.
_MOST_MARKDOWN = 100_000
#: As `Notebook.place` spells it.
_PLACE = re.compile(r"\b(cell|line) (\d+)\b")
#: What takes the place of some tags. A student's headings are not the page's, and a link shows only its text.
_TAGS = {"heading_open": '<p class="heading">', "heading_close": "</p>", "link_open": "", "link_close": ""}


class NotebookView:
    def __init__(self, notebook: Notebook) -> None:
        self._notebook, self.name, self.is_script = notebook, printable(notebook.name), notebook.is_script

    def cells(self) -> Iterator[tuple[NotebookCell, Markup | None]]:
        """Each cell that holds anything, with its Markdown as HTML, or None if it is to show as it was typed."""
        room = _MOST_MARKDOWN
        for cell in self._notebook.cells:
            if not cell.source.strip() and not cell.outputs:
                continue
            if cell.is_code or (size := _size_as_markdown(cell.source)) > room:
                yield cell, None
            else:
                room -= size
                yield cell, Markup(_parser().render(cell.source))


def with_links(note: str, page: str = "") -> Markup:
    """A note on where an answer was found, in which each cell or line is a link to its place on this page."""
    link = Markup('<a href="{}#{}-{}">{}</a>')
    return Markup(_PLACE.sub(lambda place: link.format(page, place[1], place[2], place[0]), escape(note)))


def _size_as_markdown(text: str) -> int:
    """A table's short rows are filled up to its header's width, so a little text can make a great many cells."""
    lines = re.split(r"[\r\n]", text)
    return max(len(text), len(lines) * max(line.count("|") for line in lines))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Formulas stay as typed: the converter that banks use lets markup through.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    for rule in _TAGS:
        parser.add_render_rule(rule, _other_tag)
    parser.add_render_rule("image", _picture_left_out)
    return parser


def _other_tag(_renderer: Any, tokens: list[Any], index: int, *_: Any) -> str:
    return _TAGS[tokens[index].type]


def _picture_left_out(*_: Any) -> str:
    return '<span class="soft">[picture]</span>'

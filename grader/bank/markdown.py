"""An author's Markdown as HTML that needs no script and no other file."""

from collections.abc import Callable
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


def to_html(text: str, image_url: Callable[[str], str]) -> str:
    tokens = _parser().parse(text)
    for token in tokens:
        for child in token.children or ():
            if child.type == "image" and not (source := str(child.attrs["src"])).startswith("figure:"):
                child.attrs["src"] = source if source.startswith("data:") else image_url(source)
    html: str = _parser().renderer.render(tokens, _parser().options, {})
    # What scrolls sideways must be reachable by keyboard.
    return html.replace("<pre>", '<pre tabindex="0">').strip()


@cache
def _parser() -> MarkdownIt:
    # No raw HTML, so that `<b>` in a prompt stays text; no digits beside `$`, so that prices do.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    return parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, renderer=_formula)


def _formula(latex: str, options: dict[str, Any]) -> str:
    from latex2mathml.converter import convert

    try:
        return str(convert(latex, display="block" if options["display_mode"] else "inline"))
    except Exception:  # The converter's errors share no base class.
        return f"<code>{escape(latex)}</code>"

"""An author's Markdown as HTML that needs no script and no other file."""

from collections.abc import Callable
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


def to_html(text: str, image_url: Callable[[str], str]) -> str:
    """`image_url` turns an image's source into a `data:` URL. A `figure:` is left for the key to fill in."""
    tokens = _parser().parse(text)
    images = [child for token in tokens if token.children for child in token.children if child.type == "image"]
    for image in images:
        source = str(image.attrs["src"])
        if not source.startswith(("figure:", "data:")):
            image.attrs["src"] = image_url(source)
    html: str = _parser().renderer.render(tokens, _parser().options, {})
    # What scrolls sideways must be reachable by keyboard.
    return html.replace("<pre>", '<pre tabindex="0">').strip()


@cache
def _parser() -> MarkdownIt:
    # Raw HTML is off, so that `<b>` in a prompt stays text.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # A `$` beside a digit opens or closes no formula, so that prices stay text too.
    return parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, renderer=_formula)


def _formula(latex: str, options: dict[str, Any]) -> str:
    """LaTeX as MathML, or as code if it cannot be converted."""
    from latex2mathml.converter import convert

    try:
        return str(convert(latex, display="block" if options["display_mode"] else "inline"))
    except Exception:  # The converter's errors share no base class.
        return f"<code>{escape(latex)}</code>"

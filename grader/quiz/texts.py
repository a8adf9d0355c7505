"""A bank's texts on a page that carries several variants, without a copy of the page for each."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from markupsafe import Markup

from grader.bank import Bank
from grader.bank.model import PLACEHOLDER
from grader.bank.variants import fill
from grader.output.templating import Prose
from grader.records import Variant

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})


def by_variant(values: Iterable[Any]) -> dict[str, Any]:
    """A value for each variant. `each` holds the distinct ones; if there are several, `pick` says which is whose."""
    distinct: list[Any] = []
    places: dict[str, int] = {}
    pick = []
    for value in values:
        # By its repr, since lists and mappings cannot be hashed.
        spelled = repr(value)
        if spelled not in places:
            places[spelled] = len(distinct)
            distinct.append(value)
        pick.append(places[spelled])
    return {"each": distinct, "pick": pick} if len(distinct) > 1 else {"each": distinct}


class Texts:
    """Renders texts for the variant that shows first, and notes in `slots` how to redo those that vary."""

    def __init__(self, bank: Bank, variants: Sequence[Variant], first: Variant) -> None:
        self._prose, self._variants, self._first = Prose(bank), variants, first
        #: For each text that varies: a template for the script to fill in, or else its HTML `by_variant`.
        self.slots: list[str | dict[str, Any]] = []

    def block(self, text: str) -> Markup:
        return self._text("div", self._prose.block, text)

    def inline(self, text: str) -> Markup:
        return self._text("span", self._prose.inline, text)

    def each(self, htmls: Sequence[Markup], wait: bool = False) -> Markup:
        """For what is given for every variant. With `wait`, what differs shows only once the variant is known."""
        first = Markup() if wait else htmls[0]
        return htmls[0] if len(set(htmls)) == 1 else self._slot("div", first, by_variant(htmls))

    def _text(self, tag: str, render: Callable[[str, Variant], Markup], text: str) -> Markup:
        html = render(text, self._first)
        names = list(dict.fromkeys(PLACEHOLDER.findall(text)))
        if not names or len(self._variants) == 1:
            return html
        template = self._template(render, text, names)
        if template is None:
            return self._slot(tag, html, by_variant(render(text, variant) for variant in self._variants))
        return self._slot(tag, html, template)

    def _template(self, render: Callable[[str, Variant], Markup], text: str, names: list[str]) -> str | None:
        """The text's HTML with `{{name}}` for each value, if filling that in gives every variant's own HTML."""
        # Braces would vanish in a formula, so the text is rendered with unlikely numbers in the values' places.
        stand_ins = {name: f"7391{index:04}4826" for index, name in enumerate(names)}
        template = str(render(text, stand_ins))
        for name, number in stand_ins.items():
            template = template.replace(number, "{{" + name + "}}")
        # A value may itself be Markdown or LaTeX. One digit renders like another, so try one value of each shape.
        by_shape = {tuple(re.sub("[0-9]", "0", str(each[name])) for name in names): each for each in self._variants}
        for variant in by_shape.values():
            escaped = {name: str(variant[name]).translate(_ESCAPES) for name in names}
            if fill(template, escaped) != render(text, variant):
                return None
        return template

    def _slot(self, tag: str, html: Markup, content: str | dict[str, Any]) -> Markup:
        self.slots.append(content)
        return Markup(f'<{tag} data-slot="{len(self.slots) - 1}">{html}</{tag}>')

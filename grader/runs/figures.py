"""Collect what the reference draws with matplotlib, in place of showing or saving it."""

import base64
import io
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

MAX_FIGURES = 40
#: A scatter plot of many points is smaller as a bitmap.
MAX_SVG_BYTES = 80_000


class Gallery:
    def __init__(self, draw: bool, save: bool) -> None:
        """With `save`, `savefig` also writes its file, which may be a handout."""
        self.figures: dict[str, str] = {}
        self.installed = False
        self._draw, self._writes_files = draw, save
        self._urls: dict[Any, str] = {}

    def install(self) -> None:
        from matplotlib import pyplot
        from matplotlib.figure import Figure

        self._pyplot: Any = pyplot
        self._save, self._close = Figure.savefig, pyplot.close

        def savefig(figure: Any, fname: Any, *arguments: Any, **options: Any) -> None:
            self._keep(figure, Path(str(fname)).stem)
            if self._writes_files:
                self._save(figure, fname, *arguments, **options)

        def close(*arguments: Any, **options: Any) -> None:
            self._keep_open()
            self._close(*arguments, **options)

        Figure.savefig, pyplot.close = savefig, close  # type: ignore[method-assign,assignment]
        # pyplot sets attributes on `show`, which a bound method does not allow.
        pyplot.show = lambda *_, **__: self.flush()
        self.installed = True

    def flush(self) -> None:
        """Keep the open figures and close them, as showing them would."""
        if not self.installed and "matplotlib.pyplot" in sys.modules:
            self.install()
        if self.installed:
            self._pyplot.close("all")

    def _keep_open(self) -> None:
        for manager in self._pyplot._pylab_helpers.Gcf.get_all_fig_managers():
            self._keep(manager.canvas.figure, manager.canvas.figure.get_label())

    def _keep(self, figure: Any, name: str) -> None:
        if not self._draw or not figure.axes or len(self._urls) >= MAX_FIGURES:
            return
        if figure not in self._urls or figure.stale:
            self._urls[figure] = self._url(figure)
            figure.stale = False
        self.figures[name or str(list(self._urls).index(figure) + 1)] = self._urls[figure]

    def _url(self, figure: Any) -> str:
        text, bitmap = io.StringIO(), io.BytesIO()
        with self._pyplot.rc_context({"svg.fonttype": "none", "svg.hashsalt": "grader"}):
            self._save(figure, text, format="svg", bbox_inches="tight", metadata={"Date": None})
        svg = re.sub(r"(?s)^.*?(?=<svg)|<metadata>.*?</metadata>", "", text.getvalue())
        svg = re.sub(r">\s+<", "><", re.sub(r"\s+", " ", svg))
        if len(svg) <= MAX_SVG_BYTES:
            return "data:image/svg+xml," + quote(svg, safe=" /:=;,()'")
        self._save(figure, bitmap, format="png", dpi=110, bbox_inches="tight")
        return "data:image/png;base64," + base64.b64encode(bitmap.getvalue()).decode()

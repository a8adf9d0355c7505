"""Notebooks that sample students hand in for the springs homework."""

import base64
import json

from support.quizzes import PIXEL


def text(source):
    return {"cell_type": "markdown", "source": source}


def code(source, printed="", shown=None, count=1):
    outputs = [{"output_type": "stream", "name": "stdout", "text": printed}] if printed else []
    if shown:
        outputs.append({"output_type": "display_data", "data": shown})
    return {"cell_type": "code", "source": source, "execution_count": count, "outputs": outputs}


def picture(padding=0):
    return code("plot()", shown={"image/png": base64.b64encode(PIXEL + bytes(padding)).decode()})


def notebook(*cells, language="python"):
    return json.dumps({"nbformat": 4, "metadata": {"kernelspec": {"language": language}}, "cells": cells}).encode()


def stating(mean="12.875", spread="4.219", stiffest="steel", also=()):
    answers = [text(f"## Question {number}\nAnswer: {each}") for number, each in enumerate((mean, spread, stiffest), 1)]
    return notebook(*answers, code("print('done')", "done\n"), *also)


def mixed(spread="4.219"):
    """It states the mean in cell 1, only shows the spread in cell 3, and gives two answers for the stiffest."""
    return notebook(
        text("## Question 1\nAnswer: 12.875"),
        text("## Question 2"),
        code("print('spread', spread)", f"spread {spread}\n", count=7),
        text("## Question 3\nAnswer: steel"),
        text("Answer: brass"),
        picture(),
    )


_ATTACK = "<script>document.title='ran'</script><img src=//elsewhere.test/a onerror=\"document.title='ran'\">"
HOSTILE_NAME = "\"'><img src=x onerror=document.title='ran'>.ipynb"
HOSTILE = stating(
    also=[
        text(f"# **Bold** {_ATTACK}\n<iframe src=//elsewhere.test></iframe><style>main{{display:none}}</style>"),
        text(
            "[a](javascript:alert(1)) <http://elsewhere.test> ![b](http://elsewhere.test/b.png) [c][d]\n\n[d]: /staff"
        ),
        text(f"$\\text{{{_ATTACK}}}$ $\\href{{javascript:alert(1)}}{{x}}$\n\n```{_ATTACK}\n{_ATTACK}\n```"),
        code(f"</pre>{_ATTACK}", f"</pre>{_ATTACK}", {"text/html": _ATTACK, "text/plain": _ATTACK}),
        code("", shown={"image/svg+xml": "<svg onload=\"document.title='ran'\"/>", "application/javascript": "ran()"}),
        code("", shown={"image/png": f'x">{_ATTACK}'}),
        code("", shown={"text/markdown": f"![e](http://elsewhere.test/e.png){_ATTACK}"}),
        picture(),
    ]
)


def assert_inert(page):
    """The page shows HOSTILE. The `page` fixture also fails on any outside request, or any that its policy blocked."""
    shown = page.locator("#notebook")
    assert shown.is_visible()
    assert "<script>document.title='ran'</script>" in shown.inner_text()
    assert shown.locator("h2").inner_text() == HOSTILE_NAME
    assert shown.locator("strong").inner_text() == "Bold"
    assert shown.locator("script, iframe, style, svg, math, [onerror], a:not([href^='#cell-'])").count() == 0
    assert shown.locator("img").evaluate_all("all => all.map(each => each.naturalWidth)") == [1]
    assert page.title() != "ran"

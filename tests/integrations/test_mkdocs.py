"""The MkDocs plugin, in a site that is really built."""

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort
from playwright.sync_api import expect
from support.browser import serving
from support.quizzes import PIXEL, answer_each_type, six_types, varied


def built(folder, text):
    (folder / "docs/weeks").mkdir(parents=True, exist_ok=True)
    (folder / "docs/weeks/one.md").write_text(f"# Week 1\n\n{text}\n")
    (folder / "mkdocs.yml").write_text(
        "site_name: Course\nplugins: [search, grader]\ntheme: {name: mkdocs, highlightjs: false}"
    )
    build(load_config(str(folder / "mkdocs.yml"), strict=True))
    return folder / "site"


def tag(bank):
    return f'<grader-quiz bank="{bank}"></grader-quiz>'


def test_each_type_in_a_built_site(new_page, tmp_path):
    six_types(tmp_path / "questions", practice=True)
    site = built(tmp_path, f"{tag('questions/birds.yaml')}\n\n```html\n{tag('an-example.yaml')}\n```")
    with serving(tmp_path) as address:
        page, plain = new_page(), new_page(java_script_enabled=False)
        page.goto(f"{address}/{site.name}/weeks/one/")
        expect(page.get_by_text(tag("an-example.yaml"))).to_be_visible()
        answer_each_type(page.locator("grader-quiz"))
        # The theme takes S, P, N and ? for its shortcuts.
        page.locator("textarea").clear()
        page.locator("textarea").press_sequentially("spins?")
        expect(page.locator("textarea")).to_have_value("spins?")
        plain.goto(page.url)
        expect(plain.frame_locator("iframe").get_by_text("Which is a bird?")).to_be_visible()


@pytest.mark.parametrize("embedded", [True, False])
def test_a_graded_banks_files_stay_out_of_the_site(tmp_path, embedded):
    folder = tmp_path / "docs/week1"
    bank = varied(folder, practice=False)
    text = bank.read_text().replace("Pair 1", "See ![it](worked.png). Pair 1")
    mistakes = text[text.index("mistakes:") : text.index("questions:")]
    extras = "mistakes: wrong.yaml\nfiles: [given]\ndata: {given: given.csv, held: held.csv}\n"
    bank.write_text(text.replace(mistakes, extras))
    for name, content in {
        "wrong.yaml": mistakes.removeprefix("mistakes:"),
        "sums.py": "import os, steps",
        "steps.py": "from deeper import total",
        "deeper.py": "total = open('truth.json').read()",
        "truth.json": "1",
        "__pycache__/deeper.cpython-311.pyc": "",
        "sums.decisions.yaml": "",
        "held.csv": "a",
        "given.csv": "a",
        "faq.yaml": "questions: [Why?]",
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    (folder / "worked.png").write_bytes(PIXEL)
    site = built(tmp_path, tag("../week1/sums.yaml") * embedded)
    assert {path.name for path in (site / "week1").iterdir()} == {"given.csv", "faq.yaml"}
    assert (site / "quizzes/sums/index.html").exists() == embedded


def test_a_reference_under_docs_stays_out_when_its_bank_is_elsewhere(tmp_path):
    bank = varied(tmp_path / "docs", practice=False)
    (tmp_path / "sums.yaml").write_text(bank.read_text().replace("sums.py", "docs/sums.py"))
    bank.unlink()
    assert list(built(tmp_path, tag("sums.yaml")).glob("sums*")) == []


def test_a_missing_bank_stops_the_build(tmp_path, caplog):
    with pytest.raises(Abort):
        built(tmp_path, tag("gone.yaml"))
    assert "weeks/one.md: There is no bank 'gone.yaml'" in caplog.text


def test_a_broken_bank_under_docs_is_never_published(tmp_path):
    bank = varied(tmp_path / "docs", practice=False)
    bank.write_text(bank.read_text() + "typo: 1\n")
    with pytest.raises(Abort):
        built(tmp_path, "No quiz here.")
    assert list(tmp_path.glob("site/sums*")) == []

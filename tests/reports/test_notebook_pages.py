"""Notebooks in an output folder, and what reports say about the answers that were taken from them."""

import sys

import pytest
from playwright.sync_api import expect
from support.browser import axe
from support.uploads import HOSTILE, HOSTILE_NAME, assert_inert, mixed, stating, text

from grader import Assignment


@pytest.fixture
def homework(springs):
    springs.append("bank.yaml", "library: false\n")
    springs.write("class/bo/work.py", "import os\n# Question 1\n# Answer: 12.875")
    return springs


def test_staff_go_from_an_answer_to_review_to_its_cell(homework, page):
    homework.write("class/ada/work.ipynb", mixed())
    homework.grade("class")
    page.goto((homework.path / "out/index.html").as_uri())
    expect(page.get_by_text("steel (cell 4). Full marks: steel")).to_be_visible()
    page.get_by_role("link", name="cell 5").click()
    expect(page.locator(":target")).to_contain_text("Answer: brass")
    page.locator("#q2").get_by_role("link", name="cell 3").click()
    expect(page.locator(":target")).to_contain_text("Cell 3 run [7]")
    axe(page)
    page.goto((homework.path / "out/notebooks/bo.html").as_uri())
    page.get_by_role("link", name="line 3").click()
    expect(page.locator(":target")).to_have_text("# Answer: 12.875")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file name.")
def test_a_hostile_notebook_stays_inert(homework, page):
    homework.write(f"class/ada/{HOSTILE_NAME}", HOSTILE)
    homework.grade("class")
    page.goto((homework.path / "out/notebooks/ada.html").as_uri())
    assert_inert(page)
    for name in ("index.html", "reports/ada.html"):
        assert "<img" not in homework.read(f"out/{name}")


def test_a_small_table_cannot_make_a_huge_page(homework):
    sparse = "|a" * 250 + "\n" + "|-" * 250 + "\na" * 250
    homework.write("class/ada/work.ipynb", stating(also=[text(sparse)] * 30))
    homework.grade("class")
    assert len(homework.read("out/notebooks/ada.html")) < 1_000_000


@pytest.mark.parametrize("as_text", [False, True])
def test_a_receipt_says_where_answers_were_found_and_is_alike_for_right_and_wrong(homework, as_text):
    assignment, receipts, statuses = Assignment("bank.yaml"), [], []
    for spread in ("4.219", "3.300"):
        (result,) = assignment.grade(assignment.read(homework.write("ada.ipynb", mixed(spread)))).results
        statuses.append(result.marks["spread"].status)
        receipts.append(assignment.report(result, "receipt", text=as_text).replace(spread, "SPREAD"))
    assert statuses == ["correct", "needs_review"]
    assert receipts[0] == receipts[1]
    assert all(words in receipts[0] for words in ("received: ada.ipynb", "Taken from cell 3", "brass (cell 5)"))


def test_a_courses_own_report_leaves_the_notebooks_page_whole(homework):
    homework.write("templates/report.html", "<p>{{ feedback.notes | join }}</p>")
    homework.grade("class", "--gradebook", "moodle")
    assert homework.read("out/reports/bo.html") == "<p>Script received: work.py</p>"
    assert "import os" in homework.read("out/notebooks/bo.html")

"""A notebook on the server's form, and on the staff's page, in the browser."""

import pytest
from playwright.sync_api import expect
from support.browser import axe, serving
from support.quizzes import button, enter, question
from support.server import BANK, RIGHT
from support.uploads import HOSTILE, HOSTILE_NAME, assert_inert, mixed, stating

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def as_file(content, name="work.ipynb"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def choose(page, content, name="work.ipynb"):
    page.locator("input[type=file]").set_input_files(as_file(content, name))
    expect(page.get_by_role("status")).to_contain_text(name)
    expect(page.get_by_role("status")).not_to_contain_text("Reading")


def field(page, name):
    return question(page, name).get_by_role("textbox")


def test_a_notebook_fills_only_blank_answers_that_it_is_sure_of(site, new_page):
    page = new_page(viewport={"width": 380, "height": 760})
    page.goto(site.links["ada"])
    enter(page, {"mean": "13"})
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").press("Enter")
    chooser.value.set_files(as_file(mixed()))
    expect(field(page, "spread")).to_have_value("4.219")
    page.reload()
    expect(question(page, "spread")).to_contain_text("Taken from cell 3 of the notebook. Check")
    expect(field(page, "mean")).to_have_value("13")
    expect(question(page, "stiffest")).to_contain_text("brass (cell 5) or steel (cell 4)")
    assert (page.locator(":checked").count(), site.stored()) == (0, [])
    axe(page)
    button(page, "Use it for question 1").click()
    enter(page, {"stiffest": "steel"})
    button(page, "Submit").click()
    expect(page.locator(".receipt")).to_contain_text("Notebook received: work.ipynb")
    assert site.grades() == {"ada": "3"}


def test_another_notebook_replaces_what_the_first_filled_and_a_bad_one_nothing(site, page):
    page.expected_errors.append("422")
    page.goto(site.links["ada"])
    choose(page, stating("1.5", "2.5", "brass"))
    enter(page, {"spread": "9"})
    dropped = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], 'new.ipynb')); return data }",
        stating().decode(),
    )
    question(page, "stiffest").dispatch_event("drop", {"dataTransfer": dropped})
    expect(field(page, "mean")).to_have_value("12.875")
    choose(page, b"{", "bad.ipynb")
    expect(page.get_by_role("status")).to_contain_text("cut short")
    button(page, "Submit").click()
    expect(page.locator(".receipt")).to_contain_text("new.ipynb")
    assert [(row["mean"], row["spread"], row["stiffest"]) for row in site.stored()] == [("12.875", "9", "steel")]


def test_a_notebook_that_comes_after_the_answers_changes_none_of_them(site, new_page):
    site.submit("ada", {"mean": "13", "stiffest": "brass"})
    page = new_page()
    page.goto(site.links["ada"])
    choose(page, stating())
    expect(field(page, "spread")).to_have_value("")
    expect(page.get_by_text("changes that you have not handed in")).to_be_visible()
    for name in ("Submit", "Submit anyway"):
        button(page, name).click()
    expect(page.locator(".receipt")).to_contain_text("no attempt was used")

    elsewhere = new_page()
    elsewhere.goto(site.links["ada"])
    expect(elsewhere.get_by_role("status")).to_have_text("work.ipynb is handed in.")
    for name in ("Remove it", "Submit", "Submit anyway"):
        button(elsewhere, name).click()
    expect(elsewhere.locator(".receipt")).to_be_visible()
    assert ("work.ipynb" in site.staff("/student?id=ada"), len(site.stored())) == (False, 1)


def test_an_upload_that_hangs_does_not_hold_up_the_answers(site, page):
    page.route("**/notebook?*", lambda route: None)
    page.goto(site.links["ada"])
    enter(page, RIGHT)
    page.locator("input[type=file]").set_input_files(as_file(stating()))
    button(page, "Submit").click()
    expect(page.get_by_text("still being read")).to_be_visible()
    button(page, "Submit anyway").click()
    expect(page.locator(".receipt")).to_be_visible()


def test_a_hostile_notebook_from_an_embed_stays_inert_for_staff(site, new_page):
    site.desk.run("render", BANK, "--out", "site/quiz", "--server", site.base)
    site.desk.write(
        "site/index.html", '<!doctype html><link rel="icon" href="data:,"><body><script src="quiz/quiz.js"></script>'
    )
    student = new_page()
    with serving(site.desk.path / "site") as host:
        student.goto(host)
        student.get_by_label("Your personal link").fill(site.links["ada"])
        button(student, "Continue").click()
        expect(button(student, "Choose a file")).to_be_visible()
        choose(student, HOSTILE, HOSTILE_NAME)
        button(student, "Submit").click()
        expect(student.locator(".receipt")).to_contain_text(HOSTILE_NAME)
    assert student.locator("img").count() == 0

    staff = new_page(extra_http_headers={"Authorization": f"Bearer {site.secret}"})
    staff.goto(f"{site.base}/staff/springs")
    staff.get_by_role("link", name="notebook").click()
    assert_inert(staff)
    expect(staff.locator("#notebook")).to_contain_text("Uploaded on")
    axe(staff)
    button(staff, "Excuse").click()
    expect(button(staff, "Count it again")).to_be_visible()

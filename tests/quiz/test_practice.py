"""A practice quiz in the browser: alone, in an iframe and as an element."""

import pytest
from playwright.sync_api import expect
from support.browser import PLAIN_HOST, axe, serving
from support.quizzes import RIGHT, WRONG, answer_each_type, button, check, question, render, six_types, varied

FRAME = '<iframe src="{}" title="Quiz" style="width:100%;border:0"></iframe>'
FITS = "() => Math.abs(innerHeight - document.documentElement.getBoundingClientRect().height) <= 1 && innerHeight > 900"


@pytest.fixture
def url(tmp_path):
    return render(six_types(tmp_path / "bank", practice=True), tmp_path / "quiz")


def host(folder, body, head=""):
    (folder / "host.html").write_text(
        f'<!doctype html><html lang="en"><meta charset="latin1"><title>Course</title><link rel="icon" href="data:,">'
        f"{head}<body><main><h1>Week 1</h1>{body}</main>"
    )
    return (folder / "host.html").as_uri()


def test_each_type_in_an_iframe_that_fits(page, tmp_path, url):
    host(tmp_path, FRAME.format("quiz/index.html"))
    with serving(tmp_path) as site:
        page.goto(f"{site}/host.html")
        answer_each_type(page.frame_locator("iframe"))
        page.frames[1].wait_for_function(FITS)
        tall = page.locator("iframe").bounding_box()["height"]
        button(page.frames[1], "Start again").click()
        button(page.frames[1], "Clear them").click()
        page.frames[1].wait_for_function(FITS)
        assert page.locator("iframe").bounding_box()["height"] < tall
        axe(page)


def test_an_iframe_from_another_origin_fits_with_the_script(page, tmp_path, url):
    with serving(tmp_path) as site:
        host(tmp_path, FRAME.format(f"{site}/quiz/") + f'<script src="{site}/quiz/quiz.js"></script>')
        page.goto(f"{site.replace('127.0.0.1', PLAIN_HOST)}/host.html")
        page.frames[1].wait_for_function(FITS)
        expect(page.locator("grader-quiz")).to_have_count(0)


def test_each_type_in_the_element_from_one_script_tag_on_disk(page, tmp_path, url):
    page.goto(host(tmp_path, '<script src="quiz/quiz.js"></script>'))
    answer_each_type(page.locator("grader-quiz"))
    expect(page.get_by_role("link", name="birds.csv")).to_have_attribute("href", f"{url[:-10]}files/birds.csv")
    axe(page)


def test_two_quizzes_keep_apart_and_survive_navigation(page, tmp_path, url):
    render(six_types(tmp_path / "bank", practice=True, name="more"), tmp_path / "more")
    elements = '<grader-quiz src="quiz"></grader-quiz><grader-quiz src="more/index.html"></grader-quiz>'
    page.goto(host(tmp_path, elements, '<script src="quiz/quiz.js"></script>'))
    first, second = page.locator("grader-quiz").all()
    check(first, "bird", RIGHT["bird"])
    check(second, "bird", WRONG["bird"])
    axe(page)
    for content in ("<p>Another page</p>", elements):
        page.locator("main").evaluate("(main, html) => { main.innerHTML = html; }", content)
    expect(question(first, "bird").get_by_role("status")).to_contain_text("Correct")
    expect(question(second, "bird").get_by_role("status")).to_contain_text("That one is a mammal.")


def test_styles_do_not_cross_and_the_theme_follows_the_site(page, tmp_path, url):
    loud = "html {font-size: 10px} * {color: red !important; letter-spacing: 9px} body.night {background: #111}"
    page.goto(host(tmp_path, '<p class="card">Ours</p><script src="quiz/quiz.js"></script>', f"<style>{loud}</style>"))
    prompt = page.get_by_text("Count carefully")
    for name, value in (("color", "rgb(28, 35, 48)"), ("letter-spacing", "normal"), ("font-size", "16px")):
        expect(prompt).to_have_css(name, value)
    expect(page.get_by_text("Ours", exact=True)).to_have_css("padding-left", "0px")
    page.evaluate("document.body.className = 'night'")
    expect(prompt).to_have_css("color", "rgb(230, 234, 241)")
    page.locator("grader-quiz").evaluate("quiz => quiz.setAttribute('theme', 'light')")
    expect(prompt).to_have_css("color", "rgb(28, 35, 48)")


def test_a_missing_quiz_says_so(page, tmp_path, url):
    page.expected_errors.append("ERR_FILE_NOT_FOUND")
    page.goto(host(tmp_path, '<grader-quiz src="gone"></grader-quiz>', '<script src="quiz/quiz.js"></script>'))
    expect(page.get_by_text("The quiz could not be loaded")).to_be_visible()


def test_feedback_on_a_phone_is_accessible_and_kept_across_a_reload(new_page, url):
    page = new_page(viewport={"width": 320, "height": 640})
    page.goto(url)
    expect(page.get_by_role("heading", level=1)).to_have_text("Birds & <b>bees</b>")
    expect(page.locator("math mfrac")).to_be_visible()
    expect(page.get_by_alt_text("A dot")).to_have_js_property("naturalWidth", 1)
    expect(check(page, "bird", "dinosaur")).to_contain_text("Partly right 0.5 of 1 point")
    expect(check(page, "insects", ["bee", "spider"])).to_contain_text("Count the legs.")
    expect(check(page, "mass", "1,253")).to_contain_text("could mean 1253 or 1.253")
    expect(check(page, "mass", "73.2")).to_contain_text("100 times the right value")
    expect(check(page, "home", " ")).to_have_text("Give an answer first.")
    check(page, "census", [["91253", "1"], ["", "60033"]])
    page.reload()
    expect(question(page, "census").get_by_role("img", name="Wrong")).to_have_count(2)
    expect(page.get_by_role("textbox", name="autumn bees")).to_have_value("60033")
    expect(page.get_by_text("Wrens have beaks.")).to_be_hidden()
    page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    axe(page)


def test_every_type_by_keyboard_alone(page, url):
    page.goto(url)
    question(page, "bird").get_by_role("radio").first.focus()
    next_question = "Enter Tab Tab Tab"
    for step in ("Space", "Space Tab Space Tab", "0 . 7 3 2", "b e e h i v e", " Tab ".join(["9 1 2 5 3", *"000"])):
        for key in f"{step} {next_question}".split():
            page.keyboard.press(key)
    expect(page.get_by_text("4.25 of 5 points")).to_be_visible()
    expect(question(page, "why").get_by_role("textbox")).to_be_focused()


def test_without_javascript_the_questions_and_the_reveal_work(new_page, url):
    page = new_page(java_script_enabled=False)
    page.goto(url)
    page.get_by_role("radio", name="dinosaur").check()
    question(page, "bird").get_by_text("Show answer and explanation").click()
    expect(question(page, "bird").get_by_text("Wrens have beaks.")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)


def test_print_is_light_and_has_no_buttons(page, url):
    page.goto(url)
    page.emulate_media(media="print", color_scheme="dark")
    expect(page.get_by_role("button")).to_have_count(0)
    expect(page.get_by_role("radio")).to_have_count(3)
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_mistakes_and_answers_follow_the_variant(page, tmp_path):
    page.goto(render(varied(tmp_path, practice=True), tmp_path / "quiz"))
    verdict = check(page, "total", "45")
    expect(verdict).to_contain_text("Worth checking")
    expect(verdict.get_by_role("listitem")).to_have_text(["Stopped one shortrange leaves 10 out."])
    button(page, "Try another").click()
    page.reload()
    expect(page.get_by_text("Version 2 of 3 · n = 20")).to_be_visible()
    expect(page.locator(".prompt math")).to_have_text("n=20")
    expect(check(page, "total", "45")).to_have_text("✗ Wrong Try again.")
    expect(check(page, "total", "190")).to_contain_text("leaves 20 out")
    expect(check(page, "total", "210")).to_contain_text("Correct")
    page.get_by_text("Show answer and explanation").click()
    expect(page.locator(".reveal")).to_contain_text("Answer: 210 Pair 1 with 20.")


def test_a_sandboxed_frame_without_storage_still_marks(page, tmp_path, url):
    host(tmp_path, FRAME.format("quiz/").replace("<iframe", '<iframe sandbox="allow-scripts"'))
    with serving(tmp_path) as site:
        page.goto(f"{site}/host.html")
        expect(check(page.frame_locator("iframe"), "mass", "0.732")).to_contain_text("Correct")


def test_500_questions_open_and_mark(page, tmp_path):
    lines = (f"  - {{id: q{n}, type: number, prompt: What is {n} + 1?, answer: {n + 1}}}\n" for n in range(500))
    (tmp_path / "long.yaml").write_text("practice: true\nquestions:\n" + "".join(lines))
    page.goto(render(tmp_path / "long.yaml", tmp_path / "quiz"))
    expect(check(page, "q499", "500")).to_contain_text("Correct")

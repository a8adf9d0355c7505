"""A graded quiz in the browser: downloading a sheet, and submitting to a stand-in for the server."""

import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support.browser import PLAIN_HOST, QuietHandler, axe, serving
from support.quizzes import RIGHT, WRONG, button, enter, question, render, run, six_types, varied

from grader import Assignment, load_bank
from grader.quiz.page import quiz_page

WHOLE = RIGHT | {"why": "For <i>flowers</i>."}
RECEIPT = {
    "receipt": "R-42",
    "stored_at": "2027-03-01T12:00:00+00:00",
    "repeat": False,
    "attempts_left": 2,
    "url": "/receipts/42",
    "level": "receipt",
    "score": None,
    "max_score": None,
    "answers": {"mass": {"text": "<b>1</b>", "read_as": "", "problem": "It is not a number.", "status": "unreadable"}},
}


@pytest.fixture
def server():
    state = SimpleNamespace(page="", reply=(201, RECEIPT), posts=[], gets=[], who={})

    class Handler(QuietHandler):
        def send(self, status, body):
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if isinstance(body, str) else "application/json")
            self.send_header("Access-Control-Allow-Origin", "*")
            self.send_header("Access-Control-Allow-Headers", "Content-Type")
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        def do_OPTIONS(self):
            self.send(200, "")

        def do_GET(self):
            state.gets.append(self.path)
            self.send(200, state.who if self.headers["Accept"] == "application/json" else state.page)

        def do_POST(self):
            state.posts.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            if state.reply:
                self.send(*state.reply)

    with serving(Handler) as state.url:
        yield state


@pytest.fixture
def visit(page, server, tmp_path):
    bank = load_bank(six_types(tmp_path, practice=False))

    def open_page(student="ada", submit_url="submit", **options):
        urls = {"birds.csv": "files/birds.csv"}
        server.page = quiz_page(bank, variant={}, student=student, submit_url=submit_url, file_urls=urls, **options)
        page.goto(f"{server.url}/link/")

    return open_page


def download_and_grade(page, bank, folder):
    with page.expect_download() as download:
        button(page, "Download answers").click()
    sheet = folder / download.value.suggested_filename
    download.value.save_as(sheet)
    run("grade", bank, sheet, "--out", folder / "grades")
    return json.loads(sheet.read_bytes()), json.loads((folder / "grades/results.jsonl").read_bytes())


@pytest.mark.parametrize(("answers", "status"), [(RIGHT, "correct"), (WRONG, "wrong")])
def test_the_downloaded_sheet_is_graded(page, tmp_path, answers, status):
    bank = six_types(tmp_path, practice=False)
    page.goto(render(bank, tmp_path / "quiz"))
    enter(page, answers)
    button(page, "Download answers").click()
    expect(page.get_by_role("alert")).to_have_text("Type your student id first.")
    page.get_by_label("Your student id").fill(" ada ")
    page.reload()
    sheet, result = download_and_grade(page, bank, tmp_path)
    assert sheet == {"student": "ada", "bank": "birds", "answers": answers | {"why": ""}}
    assert {result["answers"][name]["status"] for name in answers} == {status}
    expect(page.get_by_text("Nothing was marked, and nothing was handed in.")).to_be_visible()
    expect(page.locator(".outcome li")).to_have_text(["Question 6 is not answered."])
    axe(page)


def test_each_answer_shows_how_it_is_read(page, tmp_path):
    page.goto(render(six_types(tmp_path, practice=False), tmp_path / "quiz"))
    enter(page, {"mass": "73,2 %", "census": [["1", "x"], ["", "4"]]})
    expect(question(page, "mass")).to_contain_text("Read as 0.732 kg")
    expect(question(page, "census")).to_contain_text("Cell spring.bees: It is not a number.")


@pytest.mark.parametrize("scheme", ["file", "http"])
def test_the_id_decides_the_variant(page, tmp_path, scheme):
    bank = varied(tmp_path, practice=False)
    homework, url = Assignment(bank), render(bank, tmp_path / "quiz")
    students = {homework.variant(f"s{number}")["n"]: f"s{number}" for number in range(20)}
    with serving(tmp_path) as site:
        page.goto(url if scheme == "file" else f"{site.replace('127.0.0.1', PLAIN_HOST)}/quiz/")
        assert scheme == "file" or not page.evaluate("isSecureContext")
        for n, student in students.items():
            page.get_by_label("Your student id").fill(student)
            expect(question(page, "total")).to_be_hidden()
            page.keyboard.press("Enter")
            expect(page.locator(".prompt math")).to_have_text(f"n={n}")
            expect(question(page, "total").get_by_role("textbox")).to_have_value("")
            enter(page, {"total": str(n * (n + 1) // 2)})
        page.reload()
        sheet, result = download_and_grade(page, bank, tmp_path)
    assert (sheet["variant"], result["answers"]["total"]["status"]) == ({"n": n}, "correct")


@pytest.mark.parametrize("values", ['["a<b", "c&d"]', '["*a*", "`b`"]'])
def test_a_value_shows_as_python_would_render_it(page, tmp_path, values):
    bank = varied(tmp_path, practice=False, values=values)
    bank.write_text(bank.read_text().replace("$n = {{ n }}$", "{{ n }}"))
    page.goto(render(bank, tmp_path / "quiz"))
    page.get_by_label("Your student id").fill("ada")
    button(page, "Continue").click()
    value = Assignment(bank).variant("ada")["n"]
    expect(page.locator(".prompt")).to_have_text(f"Add the numbers up to {value.strip('*`')}.")


def test_without_javascript_it_says_how_to_hand_in(new_page, tmp_path):
    page = new_page(java_script_enabled=False)
    page.goto(render(six_types(tmp_path, practice=False), tmp_path / "quiz"))
    expect(page.get_by_text("Which is a bird?")).to_be_visible()
    expect(page.get_by_text("mass:  # question 3")).to_be_visible()


def test_doubts_are_confirmed_before_submitting(page, server, visit):
    visit(notes=["Due <b>soon</b>"])
    expect(page.get_by_text("Due <b>soon</b>")).to_be_visible()
    enter(page, RIGHT | {"mass": "<b>1</b>", "census": [["1", ""], ["3", "4"]]})
    button(page, "Submit").click()
    doubts = ["3 cannot be read. It is not a number.", "5 has an empty cell.", "6 is not answered."]
    expect(page.locator(".outcome li")).to_contain_text(doubts)
    axe(page)
    assert server.posts == []
    button(page, "Submit anyway").click()
    expect(page.get_by_role("link", name="Open your receipt")).to_have_attribute("href", f"{server.url}/receipts/42")
    expect(page.locator(".receipt")).to_contain_text("R-42")
    expect(page.get_by_text("You typed <b>1</b>. It is not a number.")).to_be_visible()
    assert [path for path, _ in server.posts] == ["/link/submit"]
    enter(page, {"mass": "1"})
    expect(page.get_by_text("changed your answers since this receipt")).to_be_visible()
    axe(page)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((403, {"detail": "No <attempts> left."}), "No <attempts> left."),
        ((502, "Bad"), "No receipt"),
        (None, "No receipt"),
    ],
)
def test_a_failure_leaves_the_answers(page, server, visit, reply, message):
    page.expected_errors.append("Failed to load resource")
    server.reply = reply
    visit(submit_url="")
    enter(page, WHOLE)
    button(page, "Submit").click()
    expect(page.locator(".outcome")).to_contain_text(message)
    expect(page.get_by_text("Your answers are still in the form.")).to_be_visible()
    server.reply = (200, RECEIPT | {"repeat": True, "score": 0, "max_score": 6, "url": "javascript:alert(1)"})
    button(page, "Submit").click()
    expect(page.locator(".receipt")).to_contain_text("Score0 of 6")
    expect(page.locator(".receipt a")).to_have_count(0)
    assert server.posts[-1] == ("/link/", {"answers": WHOLE})


def test_the_newer_of_draft_and_submission_fills_the_form(page, visit):
    mass = question(page, "mass").get_by_role("textbox")
    stored = {"bird": "C", "insects": "bee, ant, red", "mass": "1", "census": "[[1 2] [3 4]]", "gone": "x"}
    visit(answers=stored)
    expect(page.locator("label:has(:checked)")).to_have_text(["C. dinosaur", "bee", "ant, red"])
    expect(page.get_by_role("textbox", name="autumn birds")).to_have_value("3")
    mass.fill("2")
    visit(answers=stored)
    expect(mass).to_have_value("2")
    visit(student="bo")
    expect(mass).to_have_value("")
    visit(answers=stored | {"mass": "3"})
    expect(mass).to_have_value("3")


@pytest.mark.parametrize("way", ["element", "iframe", "option"])
def test_an_embed_submits_with_a_personal_link(page, server, tmp_path, way):
    render(varied(tmp_path, practice=False), tmp_path / "quiz", *(["--server", server.url] * (way == "option")))
    embed = {
        "element": f'<script src="quiz/quiz.js" server="{server.url}"></script>',
        "iframe": f'<iframe src="quiz/" server="{server.url}"></iframe>',
        "option": '<iframe src="quiz/"></iframe>',
    }
    (tmp_path / "index.html").write_text(f'<link rel="icon" href="data:,"><body>{embed[way]}')
    quiz = page if way == "element" else page.frame_locator("iframe")

    def paste(link, **who):
        server.who = {"student": "ada", "bank": "sums", "variant": {"n": 30}, "notes": ["2 attempts left"]} | who
        quiz.get_by_label("Your personal link").fill(link)
        button(quiz, "Continue").click()
        return quiz.get_by_role("alert")

    with serving(tmp_path) as site:
        page.goto(site)
        expect(paste(f"{server.url}@{site.removeprefix('http://')}/ada")).to_contain_text("not a link to")
        assert server.gets == []
        expect(paste(f"{server.url}/ada", bank="other")).to_contain_text("another quiz")
        expect(paste(f"{server.url}/ada", variant={"n": 7})).to_contain_text("does not have your values")
        paste(f"{server.url}/ada")
        expect(quiz.locator(".prompt math")).to_have_text("n=30")
        expect(quiz.get_by_text("2 attempts left")).to_be_visible()
        enter(quiz, {"total": "465"})
        button(quiz, "Submit").click()
        expect(quiz.locator(".receipt")).to_contain_text("R-42")
        assert server.posts == [("/ada", {"answers": {"total": "465"}})]
        assert server.url not in page.evaluate("JSON.stringify(localStorage)")


def test_reports_and_the_class_page_are_accessible(page, tmp_path):
    sums = [{"total": total} for total in ("45", "54", "55", "?", "3", "3")]
    birds = [WHOLE, WRONG | {"mass": "73.2"}, {"bird": "dinosaur", "mass": "?", "census": [["91253", "1"], ["", "2"]]}]
    for bank, sheets in (
        (varied(tmp_path, practice=False, values="[10]"), sums),
        (six_types(tmp_path, practice=False), birds),
    ):
        folder, out = tmp_path / f"{bank.stem}-in", tmp_path / f"{bank.stem}-out"
        folder.mkdir()
        for number, answers in enumerate(sheets):
            (folder / f"s{number}.json").write_text(json.dumps({"student": f"s{number}", "answers": answers}))
        run("grade", bank, folder, "--out", out)
        for name in ("index", "reports/s0", "reports/s1", "reports/s2"):
            page.goto((out / f"{name}.html").as_uri())
            axe(page)

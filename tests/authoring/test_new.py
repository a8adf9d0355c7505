"""`grader new`, on solutions in the styles that instructors write."""

import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import yaml

from grader.authoring.draft import drafting


def notebook(*cells, language="python"):
    """A cell that begins with `md:` is Markdown. Each code cell has a stale output."""
    stale = [{"output_type": "stream", "name": "stdout", "text": "123.456"}]
    written = [
        {"cell_type": "markdown", "source": cell[3:]}
        if cell.startswith("md:")
        else {"cell_type": "code", "source": cell, "outputs": stale}
        for cell in cells
    ]
    return json.dumps({"cells": written, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4})


def draft(desk, *cells, solution="solution.ipynb", bank="bank.yaml", seconds=0):
    """The questions by id. What the command printed is in `desk.output`."""
    if cells:
        desk.write(solution, notebook(*cells))
    desk.output = desk.run("new", solution, "--out", bank, "--seconds", seconds).output
    return {each["id"]: each for each in yaml.safe_load(desk.read(bank))["questions"]}


def refusal(desk, name, content, *options):
    desk.write(name, content)
    output = desk.run("new", name, "--out", "banks/bank.yaml", *options, status=1).output
    assert not (desk.path / "banks").exists()
    return output


@pytest.mark.parametrize("bank", ["bank.yaml", "work/bank.yaml", "far/away/questions/bank.yaml"])
def test_a_draft_grades_at_once_wherever_it_lies(desk, bank):
    desk.write("work/data/heights.txt", "150 160 175 181")
    original = notebook(
        "md:# Heights",
        "import statistics\nheights = [int(word) for word in open('data/heights.txt').read().split()]",
        "md:## Question 1\nHow many people were measured?",
        "len(heights)",
        "md:## Question 2\nWhat is the standard deviation? Round it to 2 decimals.",
        "result = statistics.stdev(heights)\nprint(result)",
        "md:## Question 3\nWhat is the mean?",
        "result = statistics.mean(heights)\nprint(f'mean: {result:.1f}')",
        "md:## Appendix",
        "0.1 + 0.2",
    )
    desk.write("work/solution.ipynb", original)
    questions = draft(desk, solution="work/solution.ipynb", bank=bank)
    assert desk.read("work/solution.ipynb") == original
    assert desk.key(bank=bank) == {"q1": 4, "q2": pytest.approx(14.1067, abs=1e-4), "q3": 166.5}
    assert [each["value"] for each in questions.values()] == ["len(heights)", 'seen("result")[0]', 'seen("result")[-1]']
    assert [each.get("decimals") for each in questions.values()] == [None, 2, 1]
    assert questions["q1"]["prompt"] == "How many people were measured?"
    (handout,) = yaml.safe_load(desk.read(bank))["files"]
    assert ((desk.path / bank).parent / handout).read_text() == "150 160 175 181"
    desk.run("check", bank)
    desk.write("class.csv", "student,q1,q2,q3\nann,4,14.11,166.5\nbob,4,12.22,166.5\n")
    assert {name: each["score"] for name, each in desk.grade("class.csv", bank=bank).items()} == {"ann": 3, "bob": 2}


def test_a_script_is_divided_by_its_comments(desk):
    desk.write(
        "solution.py",
        """
        from __future__ import annotations

        def main():
            speeds = [3.0, 4.5, 8.25]
            # Exercise 1: What is the top speed?
            print("top", max(speeds))  # 8.25
            # Exercise 2
            print("mean = %.2f, range = %.1f" % (sum(speeds) / 3, max(speeds) - min(speeds) + 0.5))
            print("third: {:.3g}".format(speeds[0] / 9), "share: " + str(round(1 / 7, 4)))

        if __name__ == "__main__":
            main()
        """,
    )
    questions = draft(desk, solution="solution.py")
    assert desk.key() == pytest.approx(
        {"q1": 8.25, "q2_mean": 5.25, "q2_range": 5.75, "q2_third": 1 / 3, "q2_share": 1 / 7}
    )
    assert questions["q1"]["prompt"] == "What is the top speed?"
    assert "decimals: 3  # Guess" in desk.read("bank.yaml")
    assert [questions[name].get("decimals") for name in ("q2_mean", "q2_range", "q2_share")] == [2, 1, 4]
    assert questions["q2_third"]["sig"] == 3


def test_printed_numbers_of_questions_head_them(desk):
    desk.write("solution.py", "x = 2**10\nprint('Q4:', x)\nprint(f'Q5: {x / 3:.1f}')")
    draft(desk, solution="solution.py")
    assert desk.key() == pytest.approx({"q4": 1024, "q5": 1024 / 3})


def test_options_come_from_the_list_and_do_not_show_the_right_one(desk):
    questions = draft(
        desk,
        "md:### Question 1\nWhat is the accuracy?\n\n* 0.64\n* **0.74**\n* 0.84",
        "print(19 / 25)",
        "md:### Question 2\nWhich metal is stiffest?\n\n- brass\n- `steel` ✅\n- No",
        "stiffness = {'brass': 40, 'steel': 80, 'No': 1, 'diamond': 900}\nstiffness",
        "md:### Question 3\nWhich fill is better?\n\n- With 0\n- With the mean\n- Both are equally good",
        "print(1 / 3)",
        "md:Answer: both are equally good.",
    )
    assert questions["q1"]["options"] == ["0.64", "0.74", "0.84"]
    assert questions["q1"]["closest"] is True
    assert questions["q2"]["options"] == ["brass", "steel", "No"]
    assert questions["q2"]["prompt"] == "Which metal is stiffest?"
    desk.write("class.csv", "student,q1,q2,q3\nann,0.74,steel,Both are equally good\nbob,0.84,brass,With 0\n")
    assert {name: each["score"] for name, each in desk.grade("class.csv").items()} == {"ann": 3, "bob": 0}


def test_the_best_setting_is_read_off_a_loop(desk):
    questions = draft(
        desk,
        "md:## Q1\nTry `r` in `[0, 1, 5, 10]`. Which `r` gives the best RMSE? Round the RMSE to 2 decimals.",
        "for r in [0, 1, 5, 10]:\n    rmse = {0: 0.9, 1: 0.503, 5: 0.501, 10: 0.7}[r]\n    print(r, rmse)",
        "md:## Q2\nWhich depth has the best accuracy?",
        "for r in [2, 3, 4]:\n    print(f'depth {r}: accuracy {1 - abs(r - 3) / 10}')",
    )
    assert desk.key() == {"q1": 1, "q1_rmse": 0.501, "q2": 3, "q2_accuracy": 1}
    assert questions["q1_rmse"]["points"] == 0
    assert questions["q1"]["options"] == ["0", "1", "5", "10"]
    assert "[0, 1, 5, 10]" in questions["q1"]["prompt"]


def test_answers_are_read_off_pandas_tables(desk):
    questions = draft(
        desk,
        "import pandas as pd\n"
        "df = pd.DataFrame({'a': [1, 2, 3, 5], 'b': [4, 1, 3, 2], 'c': [2, 4, 7, 9], 'kind': list('xyyz')})",
        "md:## Question 1\nWhat is the most frequent kind?",
        "df.head()",
        "df.kind.value_counts()",
        "md:## Question 2\nWhat are the two features that have the biggest correlation?\n- `b` and `a`\n- `c` and `a`",
        "df[['a', 'b', 'c']].corr()",
        "md:## Question 3\nHow many rows are there?",
        "df.shape",
        "md:## Question 4\nCompute the sum of each numeric column.",
        "df[['a', 'b', 'c']].sum()",
    )
    graded = {name: value for name, value in desk.key().items() if "points" not in questions[name]}
    assert graded == {"q1": "y", "q2": "a and c", "q3": 4, "q4": [11, 10, 22]}
    assert questions["q1"]["options"] == ["x", "y", "z"]
    assert questions["q4"]["rows"] == ["a", "b", "c"]


def test_no_prompt_holds_an_answer(desk):
    texts = [
        "What is the ratio?\n\n**Answer:** about 0.43",
        "What is the ratio? It comes to forty-three hundredths.",
        "Compute the ratio. We get 42.9% here.",
        "Compute the ratio, and check that it is 0.4286.",
        "What is the ratio?\n<details><summary>Solution</summary>three sevenths</details>\n\n![0.43](plot.png)",
        "Compute the ratio.\n\n### Solution\nIt is three sevenths.",
        "",
    ]
    cells = [cell for number, text in enumerate(texts, 1) for cell in (f"md:## Question {number}\n{text}", "3 / 7")]
    questions = draft(desk, *cells, "md:## Question 8\nThe ratio above was 0.429. What is twice that?", "6 / 7")
    assert list(questions) == [f"q{number}" for number in range(1, 9)]
    for question in questions.values():
        assert not [each for each in ("0.4", "42.9", "three", "3 / 7") if each in question["prompt"]], question
    assert all("ratio" in questions[f"q{number}"]["prompt"] for number in range(1, 7))


def test_a_percentage_is_asked_for_as_one(desk):
    draft(desk, "md:## Question 1\nWhat share passed?", "f'{3 / 13:.1%}'")
    desk.write("class.csv", "student,q1\nann,23.1\nbob,23.1%\ncy,23.0\n")
    assert [each["score"] for each in desk.grade("class.csv").values()] == [1, 1, 0]


def test_not_every_which_asks_for_the_highest(desk):
    questions = draft(
        desk,
        "md:## Question 1\nAt which load do the curves cross?",
        "{1: 0.2, 2: 0.5, 3: 0.9}.copy() | dict.fromkeys(range(4, 20), 0.1)",
        "md:## Question 2\nWhich sensor has the highest score?",
        "for name, raw in [('a', 1), ('b', -5), ('c', 3)]:\n"
        "    score = raw\n    if score < 0:\n        score = -score\n    print('%s %d' % (name, score))",
    )
    assert "No answer was found for question 1" in desk.output
    assert desk.key()["q2"] == "b"
    assert 'seen("(name, score)")' in questions["q2"]["value"]


def test_the_text_under_an_answers_heading_is_no_prompt(desk):
    questions = draft(desk, "md:#### Answer 1.1\nSix letters, so six factorial.", "import math\nmath.factorial(6)")
    assert desk.key() == {"q1_1": 720}
    assert "letters" not in questions["q1_1"]["prompt"]


def test_a_stale_answer_in_the_text_is_reported(desk):
    draft(desk, "md:## Question 1\nWhat is the ratio?", "3 / 4", "md:Answer: 0.62")
    assert desk.key() == {"q1": 0.75}
    assert "q1 takes what the code gives, though the text says: 0.62" in desk.output


def test_tasks_are_found_away_from_their_code(desk):
    listed = draft(
        desk,
        "md:# 2. Dice\n\n1. [2 points] What is the chance of a six?\n2. What is the chance of two?",
        *("md:### 2.1\nOne face in six.", "1 / 6", "md:**2.2**", "1 / 36"),
    )
    assert [each["prompt"] for each in listed.values()] == [
        "What is the chance of a six?",
        "What is the chance of two?",
    ]
    assert list(listed) == ["q2_1", "q2_2"]
    at_the_end = draft(
        desk,
        *("md:### Exercise 1\nWhat is the root of 2?", "md:### Exercise 2\nWhat is the root of 3?"),
        "def root(x):\n    print('root', x**0.5)",
        *("md:Answers to Exercise 1", "root(2)", "md:Answers to Exercise 2", "root(3)"),
        bank="end.yaml",
    )
    assert at_the_end["q2"]["prompt"] == "What is the root of 3?"
    assert desk.key(bank="end.yaml") == pytest.approx({"q1": 2**0.5, "q2": 3**0.5})
    draft(
        desk,
        *("2 / 3", "5 / 3", "md:- Answer for Question 1 is 0.667", "7 * 6", "md:- Answer for Question 2: 42"),
        bank="after.yaml",
    )
    assert desk.key(bank="after.yaml")["q1"] == pytest.approx(2 / 3)
    assert desk.key(bank="after.yaml")["q2"] == 42


def test_a_lessons_worked_examples_are_no_questions(desk):
    questions = draft(
        desk,
        *("md:# Sums\nHere is a sum:", "sum([1, 2])"),
        "md:**Exercise:** Compute these:\n* The total of the first ten squares\n* The total of the first ten cubes",
        *("sum(n**2 for n in range(11))", "sum(n**3 for n in range(11))"),
        *("md:Products work alike:", "6 * 7"),
    )
    assert list(desk.key().values()) == [385, 3025]
    assert list(questions.values())[1]["prompt"] == "The total of the first ten cubes"


def test_a_value_that_does_not_repeat_is_left_out(desk):
    draft(
        desk,
        "import datetime, random",
        *("md:## Question 1\nWhat do you draw?", "random.random()"),
        *("md:## Question 2\nWhat year is it?", "datetime.date.today().year"),
        *("md:## Question 3\nWhat do you draw with seed 1?", "random.seed(1)\nrandom.random()"),
        "md:## Question 4\nExplain why.",
    )
    assert desk.key() == {"q3": pytest.approx(0.134364, abs=1e-6)}
    assert "Left out q1, of cell 3: its value differs from run to run" in desk.output
    assert "Left out q2, of cell 5: its value changes with the date" in desk.output
    assert "No answer was found for question 4" in desk.output
    desk.run("check", "bank.yaml")


def test_text_stays_text(desk):
    prompt = 'Given: {a: 1} # and "quotes", what\'s `x`?'
    questions = draft(desk, f"md:## Question 1\n{prompt}", "%%bash\necho 1", "x = {'a: #': '007'}\nx['a: #']")
    assert questions["q1"]["prompt"] == prompt
    assert desk.key() == {"q1": "007"}


@pytest.fixture
def site(desk):
    """The address of a server for the folder site/."""
    desk.write("site/marks.csv", "3\n5\n")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=desk.path / "site"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


READERS = [
    "import pandas as pd\ntotal = pd.read_csv('SITE/marks.csv', header=None)[0].sum()",
    "url = 'SITE/marks.csv'\n!wget $url -O saved.csv\ntotal = sum(map(int, open('saved.csv')))",
]


@pytest.mark.parametrize("reader", READERS, ids=["read_csv", "wget"])
def test_a_download_is_pinned_unless_it_lies_beside_the_solution(desk, site, reader):
    cells = (reader.replace("SITE", site), "md:## Question 1\nWhat is the total?", "total")
    draft(desk, *cells)
    bank = yaml.safe_load(desk.read("bank.yaml"))
    assert bank["data"]["marks"]["sha256"] == hashlib.sha256(b"3\n5\n").hexdigest()
    assert bank["files"] == ["marks"]
    assert desk.key() == {"q1": 8}

    (desk.path / "site/marks.csv").unlink()
    output = refusal(desk, "solution.ipynb", notebook(*cells))
    assert f"Could not download {site}/marks.csv (HTTP 404). Save it as 'marks.csv' beside the solution" in output

    desk.write("marks.csv", "10\n20\n")
    draft(desk, *cells, bank="local.yaml")
    assert desk.key(bank="local.yaml") == {"q1": 30}


def test_a_file_that_the_solution_writes_is_not_handed_out(desk):
    desk.write("answers.txt", "42")
    draft(desk, "open('answers.txt', 'w').write('42');", "md:## Question 1\nWhat is it?", "6 * 7")
    assert "files" not in yaml.safe_load(desk.read("bank.yaml"))


SPREAD = """
import numpy as np

lengths = np.array([20.0, 35.0, 52.0, 75.0, 100.0])
spread = np.std(lengths, ddof=1)
centre = np.mean(lengths)
# Question 1: What is the spread, as a share of the mean?
print(round(spread / centre))
"""


def test_working_that_tells_mistakes_apart_is_added(desk):
    desk.write("solution.py", SPREAD)
    questions = draft(desk, solution="solution.py", seconds=60)
    assert questions["spread"]["points"] == 0
    assert desk.key()["spread"] == pytest.approx(31.82, abs=0.01)


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_the_draft_outlives_a_failed_search_for_working(desk, monkeypatch, error):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(drafting, "working_to_ask", fail)
    desk.write("solution.py", SPREAD)
    assert list(draft(desk, solution="solution.py", seconds=60)) == ["q1"]
    assert "The search for working was given up" in desk.output


def test_a_bank_is_never_overwritten(desk):
    desk.write("solution.py", "print(6 * 7)")
    desk.write("bank.yaml", "mine")
    assert "exists already" in desk.run("new", "solution.py", "--out", "bank.yaml", status=1).output
    assert desk.read("bank.yaml") == "mine"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ipynb", notebook("1")[:40], "damaged or cut short"),
        ("a.ipynb", notebook("x <- 1", language="R"), "This notebook is in R"),
        ("a.Rmd", "x <- 1", "A solution is a Python script"),
        ("a.ipynb", notebook("x = 1", "print 'x'"), "cell 2, line 1: Python 3"),
        ("a.ipynb", notebook(), "No answer was found"),
        ("a.py", "x = 6 * 7", "No answer was found"),
        ("a.py", "import random\nprint(random.random())", "differs from run to run"),
        ("a.py", "x = 0\nprint(1 / x)", "a.py:2: The solution failed, so no bank was written. ZeroDivisionError"),
        ("a.ipynb", notebook("md:Hi", "x = 1\nprint(y)", "y = 2"), "cell 2, line 2: The solution failed"),
        ("a.py", "print(open('gone.csv').read())", "Put the file beside the solution"),
    ],
    ids=lambda each: each[:20],
)
def test_bad_input_is_named(desk, name, content, message):
    assert message in refusal(desk, name, content)


def test_a_solution_that_hangs_is_stopped(desk):
    assert "--time-limit" in refusal(desk, "a.py", "while True:\n    pass", "--time-limit", 1)

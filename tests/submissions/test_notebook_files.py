"""Notebooks among the files that a TA grades: whose they are, what they earn, and what is wrong with them."""

import io
import zipfile

import pytest
from support.uploads import code, mixed, notebook, stating, text

from grader.submissions import limits

SHEET = "student: {}\nanswers: {{mean: 12.875, spread: 4.219, stiffest: steel}}"


@pytest.fixture
def springs(springs):
    springs.append(
        "bank.yaml",
        "  - {id: top, type: number, prompt: Median stretch, value: '12.5', decimals: 1, points: 0}\n",
    )
    springs.append("bank.yaml", "library: false\n")
    return springs


def statuses(result):
    return [each["status"] for each in result["answers"].values()][:3]


def test_stated_answers_count_either_way(springs):
    springs.write("class/ada.ipynb", stating())
    springs.write("class/bo.ipynb", stating(spread="4.871"))
    springs.write("class/cy.py", "# Question 1\n# Answer: 12.875\nanswer_2 = 4.219\n# Q3: brass")
    results = springs.grade("class")
    assert {name: (each["score"], "held" in each) for name, each in results.items()} == {
        "ada": (3, False),
        "bo": (2, False),
        "cy": (2, False),
    }
    assert results["bo"]["diagnoses"][0]["mistakes"] == ["sample"]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_script_may_be_saved_in_any_usual_way(springs, ending, encoding):
    lines = ["# Question 1, café", "# Answer: 12.875", "answer_2 = 4.219", "# Q3: steel"]
    springs.write("class/ada.PY", ending.join(lines).encode(encoding))
    assert springs.grade("class")["ada"]["score"] == 3


def test_no_value_that_we_picked_or_missed_costs_a_point(springs):
    springs.write("class/ada.ipynb", mixed())
    springs.write("class/bo.ipynb", mixed(spread="4.871"))
    springs.write("class/cy.ipynb", notebook(text("# Question 1\nAnswer: 12.875")))
    results = springs.grade("class")
    assert statuses(results["ada"]) == ["correct", "correct", "needs_review"]
    assert statuses(results["bo"]) == statuses(results["cy"]) == ["correct", "needs_review", "needs_review"]
    assert all(each["held"] for each in results.values())
    assert "brass (cell 5) or steel (cell 4)" in results["ada"]["answers"]["stiffest"]["found"]


def test_showing_many_numbers_earns_nothing(springs):
    many = [code("print(x)", f"{value}\n") for value in ("4.219", "4.871", "3.5")]
    springs.write("class/ada.ipynb", notebook(text("# Question 2"), *many[::-1]))
    assert springs.grade("class")["ada"]["score"] == 0


def test_beside_a_sheet_it_fills_in_working_and_nothing_else(springs):
    median = code("print('Median stretch', m)", "Median stretch 12.5\n")
    springs.write("class/sheets.csv", "student,mean,spread,stiffest,top\nada,1,,steel,\nbo,1,,steel,7")
    for student in ("ada", "bo"):
        springs.write(f"class/notebooks/{student}.ipynb", notebook(median, text("# Q1: 12.875\n# Q2: 4.219")))
    results = springs.grade("class")
    assert [each["text"] for each in results["ada"]["answers"].values()] == ["1", "", "steel", "12.5"]
    assert results["bo"]["answers"]["top"]["text"] == "7"


@pytest.mark.parametrize(
    ("sheet", "path"),
    [
        ("sheets/one.yaml", "s1234/Untitled (3).ipynb"),
        ("sheets/one.yaml", "S1234/hw3/solution.ipynb"),
        ("sheets/one.yaml", "notebooks/s1234.ipynb"),
        ("sheets/one.yaml", "hw3_s1234 (1).ipynb"),
        ("sheets/one.yaml", "Ada_Sample.ipynb"),
        ("sheets/one.yaml", "ada@example.edu/x.ipynb"),
        ("sheets/one.yaml", "sampleada_77_1001_homework.ipynb"),
        ("sheets/one.yaml", "Ada Sample_5_assignsubmission_file/homework.ipynb"),
        ("someone/answers.yaml", "someone/work.ipynb"),
        ("mine.yaml", "mine.ipynb"),
    ],
)
def test_a_notebook_finds_its_owners_sheet(springs, sheet, path):
    springs.write("roster.csv", "student,name,email\ns1234,Ada Sample,ada@example.edu\ns99,Bo Sample,bo@example.edu")
    springs.write(f"class/{sheet}", SHEET.format("s1234"))
    springs.write("class/other.yaml", SHEET.format("s99"))
    springs.write(f"class/{path}", notebook(code("print('Median stretch', m)", "Median stretch 12.5\n")))
    results = springs.grade("class", "--roster", "roster.csv")
    assert {name: each["answers"]["top"]["text"] for name, each in results.items()} == {"s1234": "12.5", "s99": ""}


def test_alone_it_belongs_to_its_lms_name_its_folder_or_its_own_name(springs):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        for name in ("sampleada_77_1001_bo.ipynb", "cy/hw.ipynb", "notebooks/di.ipynb", "ed.ipynb"):
            opened.writestr(name, stating(also=[code("open('data/stretches.csv')")]))
        opened.writestr("cy/helpers.py", "def mean(values): ...")
        opened.writestr("cy/hw.py", "# Question 1\n# Answer: 12.875")
        opened.writestr("cy/.ipynb_checkpoints/hw-checkpoint.ipynb", stating(mean="1"))
        opened.writestr("cy/data/stretches.csv", "stretch\n7.5\n11")
    springs.write("all.zip", archive.getvalue())
    assert {name: each["score"] for name, each in springs.grade("all.zip").items()} == {
        "77": 3,
        "cy": 3,
        "di": 3,
        "ed": 3,
    }


def test_a_notebook_is_not_given_to_the_one_classmate_who_has_a_sheet(springs):
    springs.write("class/ada.yaml", SHEET.format("ada"))
    springs.write("class/bo.ipynb", stating(mean="1"))
    assert {name: each["score"] for name, each in springs.grade("class").items()} == {"ada": 3, "bo": 2}


def scores(results):
    return {name: each["score"] for name, each in results.items()}


def test_a_part_of_a_name_is_not_taken_for_a_classmates_id(springs):
    springs.write("roster.csv", "student,name\nlee,Kim Lee\nsl7,Samuel Lee")
    springs.write("class/hw3_sam_lee.ipynb", stating())
    results = springs.grade("class", "--roster", "roster.csv")
    assert "not on the roster" in results.pop("hw3_sam_lee")["held"][0]
    assert not results


def test_a_folder_that_classmates_share_is_nobodys(springs):
    springs.write("class/monday/ada.yaml", SHEET.format("ada"))
    springs.write("class/monday/bo.ipynb", stating(mean="1"))
    springs.write("class/export/eve.ipynb", stating())
    for name in ("cy", "di", "ed"):
        springs.write(f"class/export/{name}.py", "answers = {'mean': 12.875}")
    assert scores(springs.grade("class")) == {"ada": 3, "bo": 2, "cy": 1, "di": 1, "ed": 1, "eve": 3}


def test_a_stray_file_is_no_student_and_a_broken_table_is_no_data(springs):
    springs.write("class/sheets.csv", "student,mean,spread,stiffest\nada,1,2,steel\nbo,1,2,steel")
    springs.write("class/solution.ipynb", stating())
    springs.write("class/plot.py", "import matplotlib")
    springs.write("class/cy/hw.ipynb", stating())
    springs.write("class/cy/answers.csv", "mean,spread,stiffest\n1,2,steel")
    assert scores(springs.grade("class", status=1)) == {"ada": 1, "bo": 1, "cy": 3}
    assert [springs.output.count(f"Not graded: class/{name}") for name in ("solution", "plot", "cy/answers")] == [
        1,
        1,
        1,
    ]
    assert "failed" not in springs.read("out/grades.csv")


def test_dropping_a_question_leaves_the_others_their_numbers(springs):
    springs.write("bank.decisions.yaml", "drop: [mean]")
    springs.write("class/ada.ipynb", stating())
    assert scores(springs.grade("class")) == {"ada": 2}


def test_headings_that_are_the_prompts_overrule_their_numbers(springs):
    spread = text("# Question 1: What is the spread of the stretches?\nAnswer: 4.219")
    springs.write("class/ada.ipynb", notebook(spread, text("# Question 2\nWhat is the mean stretch?\nAnswer: 12.875")))
    assert statuses(springs.grade("class")["ada"]) == ["correct", "correct", "needs_review"]


def test_numbers_that_are_not_the_banks_cost_no_point(springs):
    answers = ("Ada", "12.875", "4.219", "steel")
    springs.write("class/ada.ipynb", notebook(*(text(f"# Q{n}\nAnswer: {each}") for n, each in enumerate(answers, 1))))
    assert statuses(springs.grade("class")["ada"]) == ["needs_review"] * 3


def test_a_file_name_that_deals_another_variant_than_the_student_had_is_held(desk):
    desk.write("ref.py", "n = 1\nx = 10 * n")
    question = "{id: q1, type: number, prompt: P, value: x}"
    desk.write(
        "bank.yaml", f"reference: ref.py\nlibrary: false\nvary: {{n: {list(range(1, 40))}}}\nquestions: [{question}]"
    )
    own, other = (desk.key("--student", name)["q1"] for name in ("ada", "hw3_ada"))
    assert own != other
    desk.write("class/hw3_ada.ipynb", notebook(text(f"Q1: {own}")))
    assert "answered the variant" in desk.grade("class")["hw3_ada"]["held"][0]


BAD = {
    "is damaged or cut short": stating()[:-30],
    "file is empty": b"",
    "is a web page": b"\n<!DOCTYPE html><html></html>",
    "marks of a merge conflict": b'{"cells": [\n<<<<<<< HEAD\n]}',
    "not a notebook of format 4": b'{"worksheets": []}',
    "nested too deeply": b"[" * 100_000,
    "is in R, and only Python is read": notebook(code("x <- 1"), language="R"),
    "has no outputs": notebook(code("print(1)")),
    "is not valid Python (line 2": notebook(code("x = 1\nif x", "1\n")),
    "over the limit of 5,000": notebook(*[text("")] * (limits.MAX_NOTEBOOK_CELLS + 1)),
    "over the limit of 1 MB": notebook(text("x" * (limits.MAX_NOTEBOOK_TEXT + 1))),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_notebook_names_its_cause_and_the_sheet_beside_it_is_graded(springs, cause):
    springs.write("class/ada/answers.yaml", SHEET.format("ada"))
    springs.write("class/ada/work.ipynb", BAD[cause])
    result = springs.grade("class")["ada"]
    assert (result["score"], "held" in result) == (3, False)
    assert cause in springs.output
    assert cause in " ".join(result["notes"])

    springs.write("class/bo/work.ipynb", BAD[cause])
    assert "bo" not in springs.grade("class", status=1)
    assert any(row.startswith("bo,,,,failed,") and cause in row for row in springs.read("out/grades.csv").splitlines())


def test_of_two_notebooks_neither_is_guessed_at_unless_they_are_the_same(springs):
    for student, second in (("ada", stating(mean="1")), ("bo", stating(mean="1")), ("cy", stating())):
        springs.write(f"class/{student}/first.ipynb", stating())
        springs.write(f"class/{student}/second.ipynb", second)
    springs.write("class/ada/answers.yaml", SHEET.format("ada"))
    assert {name: each["score"] for name, each in springs.grade("class", status=1).items()} == {"ada": 3, "cy": 3}
    assert springs.output.count("one of 2 from this student (first.ipynb, second.ipynb)") == 2


@pytest.mark.parametrize(
    "source",
    [
        "x = " + "(" * 5000 + ")" * 5000,
        "x = 1" + " + 1" * 100_000,
        "def f(x):\n    return f(f(f(f(f(f(f(f(x))))))))\nprint(f(1))",
        "".join(f"{' ' * depth}for x in y:\n" for depth in range(19)) + " " * 19 + "print(x)",
        "x = 9\n" + "x = x * x\n" * 5000 + "print(x)",
        "!ls\n" * 100_000,
        f"answer_9 = 0x{'f' * 5000}\nprint(x[0x{'f' * 5000}])",
    ],
    ids=["brackets", "a long sum", "recursion", "nested loops", "growing numbers", "magics", "a huge number"],
)
def test_code_that_would_take_for_ever_to_follow_is_followed_only_so_far(springs, source):
    springs.write("class/ada.ipynb", stating(also=[code(source, "1.5\n")]))
    assert springs.grade("class")["ada"]["score"] == 3

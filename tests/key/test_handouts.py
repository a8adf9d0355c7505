"""A handout that the reference writes is each variant's own."""

import base64
import shutil
import zipfile
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname
from xml.etree import ElementTree

import pytest
from support.references import in_a_course, one_question

from grader import Assignment, GraderError, Quiz

WRITES = "seed = 1\nwith open('sample.csv', 'w') as file:\n    file.write(f'n={seed * 11}')\nx = seed * 11"


@pytest.fixture
def generated(desk):
    one_question(desk, WRITES, top="vary: {seed: [1, 2, 3]}\nfiles: [sample.csv]")
    return desk


def given(bank="bank.yaml"):
    homework = Assignment(bank)
    return [
        {name: path.read_text() for name, path in homework.key_set.handouts(variant).items()}
        for variant in homework.bank.variants
    ]


def student_with(seed):
    return next(each for each in map(str, range(99)) if Assignment("bank.yaml").variant(each) == {"seed": seed})


@pytest.mark.parametrize("left_over", [None, "n=11"])
@pytest.mark.parametrize(
    ("write", "top"),
    [
        ("open('../handouts/sample.csv', 'w').write(text)", "files: [../handouts/sample.csv]"),
        ("out = Path('..') / 'handouts' / 'sample.csv'\nout.write_text(text)", "files: [../handouts/sample.csv]"),
        ("def save(to): print(text, end='', file=open(to, 'w'))\nsave(path)", "files: [path]"),
    ],
)
def test_each_variant_gets_the_file_that_its_run_wrote(desk, write, top, left_over):
    script = f"from pathlib import Path\nseed = 1\npath = ''\ntext = f'n={{seed * 11}}'\n{write}\nx = 1"
    if top == "files: [path]":
        top += "\ndata: {path: ../handouts/sample.csv}"
    bank = in_a_course(desk, script, f"vary: {{seed: [1, 2]}}\n{top}")
    (desk.path / "handouts").mkdir()
    if left_over:
        desk.write("handouts/sample.csv", left_over)
    assert given(bank) == [{"sample.csv": "n=11"}, {"sample.csv": "n=22"}]
    assert [path.read_text() for path in (desk.path / "handouts").iterdir()] == ([left_over] if left_over else [])


@pytest.mark.parametrize(
    "write",
    [
        "file = open('sample.csv', 'w')\nfile.write(f'n={seed * 11}')",
        "import database\ndatabase.sql(f\"COPY (select {seed * 11}) TO 'sample.csv'\")",
    ],
)
def test_a_handout_that_is_left_open_or_that_a_query_writes(generated, write):
    generated.write("sample.csv", "left over")
    generated.write("ref.py", f"seed = x = 1\n{write}")
    generated.write(
        "database.py",
        """
        import io, re
        def sql(query):
            number, name = re.findall(r"(\\d+)\\) TO '(.*)'", query)[0]
            print(f"n={number}", end="", flush=True, **{"fi" + "le": io.TextIOWrapper(io.FileIO(name, chr(119)))})
        """,
    )
    assert given() == [{"sample.csv": f"n={number}"} for number in (11, 22, 33)]


def test_a_figure_may_be_a_handout(desk):
    script = "import matplotlib.pyplot as plt\nseed = x = 1\nplt.title(f'Sample {seed}')\nplt.savefig('plot.svg')"
    one_question(desk, script, top="vary: {seed: [2]}\nfiles: [plot.svg]")
    assert "Sample 2" in given()[0]["plot.svg"]


@pytest.mark.parametrize(
    "script",
    [
        "seed = 1\npath = 'sample.csv'\nx = len(open(path).read()) / 0\nopen('result.txt', 'w').write(str(x))",
        "seed = 1\nx = open('sample.csv').read(",
    ],
)
def test_a_handout_that_is_only_read_needs_no_working_reference(generated, script):
    generated.write("sample.csv", "for all")
    generated.write("ref.py", script)
    homework = Assignment("bank.yaml")
    homework.render("site")
    assert (generated.read("site/files/sample.csv"), homework.runner.executed) == ("for all", 0)


def test_a_broken_reference_never_hands_out_the_file_of_another_variant(generated):
    generated.write("sample.csv", "n=11")
    generated.append("ref.py", " / 0")
    with pytest.raises(GraderError, match="ZeroDivisionError"):
        given()


def test_a_handout_that_nothing_writes_is_a_fault(generated):
    generated.edit("bank.yaml", "[sample.csv]", "[simple.csv]")
    assert "bank.yaml:3: 'simple.csv' is neither a file" in generated.run("check", "bank.yaml", status=1).stderr


@pytest.mark.parametrize("blocked", [False, True])
def test_handouts_outlast_the_cache(generated, monkeypatch, blocked):
    cache = generated.path / "own-cache"
    monkeypatch.setenv("GRADER_CACHE", str(cache))
    keys = Assignment("bank.yaml").key_set
    keys.handouts({"seed": 2})
    shutil.rmtree(cache)
    if blocked:
        cache.write_text("")
    assert keys.handouts({"seed": 2})["sample.csv"].read_text() == "n=22"


def test_one_students_page_and_notebook_have_their_file(generated):
    generated.run("render", "bank.yaml", "--out", "site", "--student", student_with(3))
    assert generated.read("site/files/sample.csv") == "n=33"
    path = Assignment("bank.yaml").handouts([{"seed": 3}])[0]["sample.csv"]
    assert path.parent.name in Quiz("bank.yaml", student=student_with(3))._repr_html_()
    assert "Each student has their own sample.csv" in Quiz("bank.yaml")._repr_html_()


def test_exports_carry_each_variants_file(generated):
    generated.run("export", "bank.yaml", "--to", "moodle", "--out", "quiz.xml")
    files = [base64.b64decode(each.text) for each in ElementTree.parse("quiz.xml").iter("file")]
    assert files == [b"n=11", b"n=22", b"n=33"]
    generated.run("export", "bank.yaml", "--to", "qti", "--out", "quiz.zip")
    with zipfile.ZipFile("quiz.zip") as package:
        assert package.read("files/seed = 2/sample.csv") == b"n=22"


@pytest.mark.parametrize("address", ["site/index.html", "host.html"])
def test_the_page_that_asks_for_the_id_links_to_that_students_file(generated, page, address):
    generated.run("render", "bank.yaml", "--out", "site")
    generated.write("host.html", '<!doctype html><title>Course</title><body><script src="site/quiz.js"></script>')
    page.goto((generated.path / address).as_uri())
    page.get_by_label("Your student id").fill(student_with(2))
    page.get_by_role("button", name="Continue").click()
    link = page.get_by_role("link", name="sample.csv").evaluate("link => link.href")
    assert Path(url2pathname(urlsplit(link).path)).read_text() == "n=22"

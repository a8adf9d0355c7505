import pytest
from support.references import answers, notebook, one_question

from grader import Assignment


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["%%capture out\nprint(3)\nprint(4)", "print(5)", "x = sum(map(int, out.stdout.split()))"], 7),
        (["import sys", "%%capture --no-display log\nprint(2, file=sys.stderr)", "log()\nx = int(log.stderr)"], 2),
        (["1 + 1", "20", "print('no result')", "300;", "x = _ + __"], 22),
        (["for _ in range(4): pass", "20", "x = _"], 3),
        (["import asyncio\nasync def f(): return 6", "await asyncio.sleep(0)\nx = await f()"], 6),
    ],
)
def test_a_notebook_does_what_it_does_in_jupyter(desk, cells, expected):
    top = "mistakes: [{id: m, replace: 'x = ', with: 'x = 100 + '}]"
    one_question(desk, notebook(*cells), top=top, name="solution.ipynb")
    key = Assignment("bank.yaml").key()
    assert (key.answers["x"], key.causes[0].values["x"]) == (expected, 100 + expected)


def test_a_value_may_be_the_last_cells_result(desk):
    one_question(desk, notebook("n = 4", "n * 2"), value="_", name="solution.ipynb")
    assert answers() == [8]


def test_a_quantity_is_given_in_the_questions_unit(desk):
    desk.write("ref.py", "import pint\nQ = pint.UnitRegistry().Quantity")
    cases = {
        ("Q(10, 'm/s')", "km/h"): 36,
        ("Q(10, 'm/s')", ""): 10,
        ("Q(1, 'km') / Q(500, 'm')", ""): 2,
        ("Q(3, 'N') * Q(2, 'm')", "Nm"): 6,
        ("Q(21, 'degC')", "C"): 21,
    }
    question = '- {{id: q{}, type: number, prompt: P, decimals: 1, value: "{}", unit: "{}"}}\n'
    questions = "".join(question.format(number, *case) for number, case in enumerate(cases))
    desk.write("bank.yaml", f"reference: ref.py\nquestions:\n{questions}")
    assert list(desk.key().values()) == pytest.approx(list(cases.values()))
    desk.edit("bank.yaml", "km/h", "kg")
    assert "cannot convert to 'kg'" in desk.run("key", "bank.yaml", status=1).stderr


@pytest.mark.parametrize(
    ("script", "value", "warns"),
    [
        ("for c in (1, 2): pass", "max([1, 2], key=lambda c: -c)", False),
        ("if 1 > 2:\n    x = 1\nelif 2 > 3:\n    x = 2\nelse:\n    x = 3", "x", False),
        ("try:\n    x = 1\nexcept ValueError:\n    x = 2", "x", False),
        ("x = 0\nif 1 < 2:\n    x = 1", "x", True),
        ("for n in (1, 2):\n    x = n", "x", True),
    ],
)
def test_only_a_name_that_one_run_assigns_twice_is_pointed_out(desk, script, value, warns):
    one_question(desk, script, value)
    assert ("takes the last value" in desk.run("key", "bank.yaml").stderr) == warns

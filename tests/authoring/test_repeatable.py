import pytest
from support.references import one_question


def test_randomness_in_any_variant_fails_whatever_the_tolerance(desk):
    script = "import random\nway = 'exact'\nx = 100 + (random.random() if way == 'sampled' else 0)"
    one_question(desk, script, top="vary: {way: [exact, rounded, sampled]}")
    desk.edit("bank.yaml", "decimals: 3", "rel: 0.05")
    message = desk.run("check", "bank.yaml", status=1).stderr
    assert "With way = sampled: Two runs of the reference gave" in message
    assert "leave_out" not in message


def test_a_reliance_on_the_order_of_a_set_fails_in_any_variant(desk):
    script = "n = 1\nx = int(''.join({str(k) for k in range(10, 30)})[:14]) if n == 4 else 1"
    one_question(desk, script, top="vary: {n: [1, 2, 3, 4]}")
    assert "With n = 4: Two runs" in desk.run("check", "bank.yaml", status=1).stderr


@pytest.mark.parametrize(
    "script",
    [
        "from datetime import date\nx = date.today().year - 1990",
        "import time\nx = time.time() // 10**7",
        "import pandas as pd\nx = (pd.Timestamp('now') - pd.Timestamp('2001-02-03')).days // 100",
    ],
)
def test_an_answer_that_uses_the_date_fails(desk, script):
    one_question(desk, script)
    assert "Question 'x': It depends on the date or the clock" in desk.run("check", "bank.yaml", status=1).stderr


def test_a_reference_may_time_itself(desk):
    one_question(desk, "import time\nstart = time.time()\nx = 1\nprint(time.time() - start, time.strftime('%Y'))")
    assert "No faults." in desk.run("check", "bank.yaml").stdout

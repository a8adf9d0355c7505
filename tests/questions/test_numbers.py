import csv
from decimal import Decimal

import pytest

from grader import Assignment
from grader.errors import Unreadable
from grader.questions.tolerance import Tolerance
from grader.questions.typed import read_number


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("0.25", "0.25"),
        (" +.25 ", "0.25"),
        ("5.", "5"),
        ("0.25.", "0.25"),
        ("0,25", "0.25"),
        ("1234,567", "1234.567"),
        ("1.234,5", "1234.5"),
        ("1,234.5", "1234.5"),
        ("1.234.567", "1234567"),
        ("０．２５", "0.25"),
        ("\ufeff0.25\u200b", "0.25"),
        ("–3", "-3"),
        ("— 3", "-3"),
        ("“0.25”", "0.25"),
        ("$0.25$", "0.25"),
        ("**`0.25`**", "0.25"),
        ("C=1e-03", "0.001"),
        ("F1 score ≈ 0.25", "0.25"),
        ("std = np.float32(0.25).", "0.25"),
        ("array([0.25])", "0.25"),
        ("25 %", "0.25"),
        (r"$25\%$", "0.25"),
        ("1/4", "0.25"),
        ("¼", "0.25"),
        ("2.5×10⁻¹", "0.25"),
        (r"2.5 \times 10^{-1}", "0.25"),
        ("10**-3", "0.001"),
        ("10³", "1000"),
        ("2,5E-1", "0.25"),
    ],
)
def test_a_number_is_read_as_people_type_it(typed, value):
    assert read_number(typed).value == Decimal(value)


@pytest.mark.parametrize(
    "typed",
    [
        *("1,253", "1 253", "1_0", "nan", "inf", "1.2.3", "12,34,5", "1/0", "2²", "1½", "0.2-0.3", "0.2, 0.3"),
        *("=1+1", "x 0.1 or y = 0.2", "0x10", "1e999", "--1", "about 3", ".", "٣", "9" * 300, "(0.5)"),
    ],
)
def test_anything_else_is_unreadable(typed):
    with pytest.raises(Unreadable):
        read_number(typed)


def test_a_semicolon_file_settles_the_lone_comma():
    assert read_number("1,253", decimal_comma=True).value == Decimal("1.253")


def test_units():
    assert read_number("73%", unit="%").value == 73
    assert read_number("9.8 m/s²", unit="m/s²").value == Decimal("9.8")


@pytest.mark.parametrize(
    ("key", "tolerance", "inside", "outside"),
    [
        (0.00685, {"decimals": 3}, ["0.00635", "0.0065", "0.007", "0.00749"], ["0.00634", "0.0075", "0.013"]),
        (-0.00685, {"decimals": 3}, ["-0.00635", "-0.00749"], ["-0.0075", "0.007"]),
        (0.0125, {"decimals": 3}, ["0.012", "0.013"], ["0.0119", "0.0135"]),
        (0.41, {"decimals": 2}, ["0.405", "0.415"], ["0.4049", "0.4151"]),
        (0.0002, {"decimals": 3}, ["-0.0004", "0", "0.0007"], ["-0.0005", "0.0008"]),
        (10.02, {"sig": 3}, ["9.97", "10.0", "10.07"], ["9.96", "10.1"]),
        (9.996, {"sig": 3}, ["9.991", "10.04"], ["9.99", "10.05"]),
        (0.3, {"abs": Decimal("0.01")}, ["0.29", "0.31"], ["0.31000000000000000000000000000000000001"]),
        (-200, {"rel": Decimal("0.01")}, ["-202", "-198"], ["-197.9", "200"]),
        (0, {}, ["0", "-0.0"], ["1e-300"]),
    ],
)
def test_tolerances_are_exact(key, tolerance, inside, outside):
    interval = Tolerance(**tolerance).interval(key)
    assert [each for each in inside + outside if interval.holds(Decimal(each))] == inside


def test_the_shared_typed_numbers(desk, shared):
    with open(shared / "cohorts" / "numbers.tsv", encoding="utf-8") as file:
        rows = {f"q{n}": row for n, row in enumerate(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))}
    lines = [
        f"- {{id: {n}, type: number, prompt: x, answer: {r['answer']}, {r['tolerance']}}}" for n, r in rows.items()
    ]
    bank = desk.write("bank.yaml", "\n".join(["questions:", *lines]))
    marks = Assignment(bank).mark({name: row["typed"] for name, row in rows.items()}).marks
    assert [mark.status for mark in marks.values()] == [row["status"] for row in rows.values()]

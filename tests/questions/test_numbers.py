from decimal import Decimal

import pytest
from support.typed_numbers import statuses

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


def test_no_negative_zero_is_shown():
    assert Tolerance(decimals=2).written(Decimal("-0.001")) == "0.00"
    within = Tolerance(abs=Decimal("0.05"))
    assert within.spelled_out(within.interval(0.0496)) == "0.05 (0 to 0.099)"
    assert within.spelled_out(within.interval(-0.0504)) == "-0.05 (-0.1 to -0.001)"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            "answer: 0.46871, decimals: 3",
            {
                "correct": ["0.469", ".469", "0.468714093", "0,469", "46.9%", "4.69E-1", "np.float64(0.469)"],
                "wrong": ["0.468", "0.47", "46.9", "0.531", "-0.469"],
                "unreadable": ["0.469 ± 0.02", "0.469 or 0.531", "NaN", "4e888888888", "just under half"],
                "blank": ["", " \u200b"],
            },
        ),
        (
            "answer: 0.46871, decimals: 3",
            {"correct": ["**0.469**", "`0.469`", "recall = 0.469", "≈ 0.469", "\u202a0.469\u202c"]},
        ),
        ("answer: 0.00362, decimals: 3", {"correct": ["0.004", "0.0036"], "wrong": ["0.003", "0.005"]}),
        ("answer: 0.019997, decimals: 3", {"correct": ["0.02"]}),
        ("answer: 0.57, decimals: 2", {"correct": ["0.5700000000000001"]}),
        ("answer: -12.5, decimals: 1", {"correct": ["−12.5"], "wrong": ["12.5"]}),
        ("answer: 0.625, decimals: 3", {"correct": ["5/8"], "unreadable": ["5/0"]}),
        ("answer: 8.314, sig: 3", {"correct": ["8.31", "8.306", "0.831*10^1"], "wrong": ["8.32"]}),
        ("answer: 0.7, abs: 0.1", {"correct": ["0.6", "0.8"], "wrong": ["0.8001"]}),
        ("answer: 0, abs: 0.05", {"correct": ["0", "-0.05"], "wrong": ["0.06"]}),
        ("answer: 2e-15, rel: 0.05", {"correct": ["0.000000000000002"], "wrong": ["6e-15", "0"]}),
        ("answer: 4096, abs: 0", {"correct": ["4096.00"], "unreadable": ["4,096"]}),
        ("answer: 3400000, abs: 0", {"correct": ["3,400,000"]}),
    ],
)
def test_typed_numbers_are_marked_through_a_bank(desk, fields, expected):
    wanted = {typed: status for status, texts in expected.items() for typed in texts}
    marked = statuses(desk, [(fields, typed) for typed in wanted])
    assert dict(zip(wanted, marked, strict=True)) == wanted

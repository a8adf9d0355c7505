import csv
import json
import re
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader import Assignment, GraderError, load_bank
from grader.key.build import passes
from grader.questions.number import NumberQuestion
from grader.questions.tolerance import Tolerance

with_files = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
keys = st.floats(-1e12, 1e12, allow_subnormal=False) | st.integers(-2000, 2000).map(lambda n: n / 2000)
shares = st.decimals("0", "10", places=4)
tolerances = st.one_of(
    st.fixed_dictionaries({mode: values})
    for mode, values in (
        ("decimals", st.integers(0, 12)),
        ("sig", st.integers(1, 12)),
        ("abs", shares),
        ("rel", shares),
    )
)
answers = st.tuples(
    st.sampled_from(["12.875", "14.667", "12,875", "", "1", "lots"]),
    st.sampled_from(["4.219", "4.871", "3.300", "4.041", ""]),
    st.sampled_from(["steel", "BRASS", "wood", ""]),
)
classes = st.lists(answers, min_size=2, max_size=8).map(lambda rows: [(f"s{n}", *row) for n, row in enumerate(rows)])
COLUMNS = ("student", "mean", "spread", "stiffest")


def write_table(path, rows, order=range(4)):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([row[index] for index in order] for row in [COLUMNS, *rows])
    return path


@given(keys, tolerances)
def test_the_key_passes_its_own_question(key, tolerance):
    question = NumberQuestion(type="number", id="q", prompt="", value="x", **tolerance)
    solution = question.solve([key])
    assert passes(question, key, solution)
    assert question.credit(question.read(repr(key)), solution) == 1


@given(keys, tolerances, st.integers(1, 3))
def test_a_wider_tolerance_never_turns_right_into_wrong(key, tolerance, more):
    ((mode, size),) = tolerance.items()
    narrow, wide = (size + more, size) if mode in ("decimals", "sig") else (size, size + Decimal(more) / 1000)
    inner, outer = (Tolerance(**{mode: each}).interval(key) for each in (narrow, wide))
    assert all(outer.holds(bound) for bound in (inner.low, inner.key, inner.high) if inner.holds(bound))
    assert outer.low <= inner.low <= inner.high <= outer.high


@with_files
@given(rows=classes, data=st.data())
def test_the_order_of_rows_columns_and_files_changes_nothing(springs, rows, data):
    expected = springs.grade(write_table("all.csv", rows))
    shuffled, order = data.draw(st.permutations(rows)), data.draw(st.permutations(range(4)))
    files = [write_table("x.csv", shuffled[:1], order), write_table("y.csv", shuffled[1:])]
    assert list(springs.grade(*data.draw(st.permutations(files))).items()) == list(expected.items())


@with_files
@given(rows=classes, points=st.decimals("0.001", "5", places=3))
def test_every_output_agrees_on_every_score(springs, rows, points):
    springs.write("weighted.yaml", springs.read("bank.yaml").replace("value: mean,", f"value: mean, points: {points},"))
    results = springs.grade(
        write_table("all.csv", rows), "--gradebook", "canvas", "--gradebook", "moodle", bank="weighted.yaml"
    )
    scores = {student: json.dumps(result["score"]) for student, result in results.items()}
    final = {student: score for student, score in scores.items() if "held" not in results[student]}

    def column(name, who, score, skip=1):
        return {row[who]: row[score] for row in list(csv.reader(springs.read(f"out/{name}").splitlines()))[skip:]}

    assert column("grades.csv", 0, 2) == scores
    assert column("moodle.csv", 1, 2) == column("canvas.csv", 2, 5, skip=2) == final
    assert dict(re.findall(r'>(s\d)</a></th><td class="number">([\d.]+)', springs.read("out/index.html"))) == scores
    for student, score in scores.items():
        assert f'"score"><b>{score}</b>' in springs.read(f"out/reports/{student}.html")


fragments = st.lists(
    st.sampled_from([*COLUMNS, "answers", "submitted", "variant", "1", "é", *",;\t\n\"':{}[]&*- \0"]), max_size=40
).map("".join)


@settings(with_files, max_examples=150)
@given(
    content=st.binary(max_size=60) | fragments.map(str.encode),
    suffix=st.sampled_from(["csv", "yaml", "json", "txt", "xlsx", "zip"]),
)
def test_any_file_is_read_or_listed(springs, content, suffix):
    batch = Assignment("bank.yaml").read(springs.write(f"any.{suffix}", content))
    assert all(sheet.student for sheet in batch.sheets)
    assert all(failure.reason for failure in batch.failures)
    assert batch.sheets or batch.failures or b"mean" in content


@settings(with_files, max_examples=100)
@given(data=st.data())
def test_a_damaged_bank_loads_or_names_a_line(springs, data):
    text = springs.read("bank.yaml")
    start = data.draw(st.integers(0, len(text)))
    damaged = text[:start] + data.draw(fragments)[:3] + text[start + data.draw(st.integers(0, 12)) :]
    try:
        assert load_bank(springs.write("damaged.yaml", damaged.encode())).questions
    except GraderError as error:
        if not error.where.startswith("damaged.yaml"):
            pytest.fail(str(error))

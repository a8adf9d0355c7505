"""What is read from a notebook for each question. The key has no part in it."""

import json
import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.uploads import code, notebook, text

from grader.bank import load_bank
from grader.errors import GraderError
from grader.submissions.finding import Finder
from grader.submissions.notebook import read_notebook, remarks_on

BANK = """
reference: ref.py
questions:
  - {id: q1, type: choice, prompt: "Which soil is commonest?", value: soil, options: [clay, sandy_loam, peat]}
  - {id: q2, type: number, prompt: "What is the accuracy on the validation rows?", value: accuracy, decimals: 2}
  - {id: q3, type: choice, prompt: "Which C is best?", value: best, options: [0.01, 1, 100]}
  - {id: q4, type: choice, prompt: "Standard deviation?", value: std, closest: true, options: [0.001, 0.02, 0.3]}
  - {id: at_1, type: number, prompt: "AUC with C=0.01", value: "aucs[0.01]", decimals: 3, points: 0}
  - {id: dry, type: number, prompt: "Accuracy without water", value: "without['water']", decimals: 3, points: 0}
  - {id: ridge, type: number, prompt: "RMSE of the ridge model", value: ridge, decimals: 3, points: 0}
  - {id: lasso, type: number, prompt: "RMSE of the lasso model", value: lasso, decimals: 3, points: 0}
"""


@pytest.fixture(scope="module")
def finder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bank")
    (folder / "ref.py").write_text("")
    (folder / "bank.yaml").write_text(BANK)
    return Finder(load_bank(folder / "bank.yaml"))


def found(finder, *cells):
    return {
        name: (each.answer, each.certainty.name)
        for name, each in finder(read_notebook("a.ipynb", notebook(*cells))).items()
    }


def result(source, shown):
    return code(source, shown={"text/plain": shown})


@pytest.mark.parametrize(
    "cells",
    [
        [text("## Question 2\n**Answer: 0.74**")],
        [text("<h3>Q2.</h3>"), text("Ans = `0.74`")],
        [text("Q2: 0.74")],
        [text("**Exercise 2**\n\nMy answer:\n\n0.74")],
        [code("# Question 2\n# Answer is 0.74")],
        [code("## Question 2\nMy answer is 0.74")],
        [{"cell_type": "raw", "source": "Question 2\nAnswer: 0.74"}],
        [code("print('Q2 answer:', x)", "Q2 answer: 0.74\n")],
        [code("answer_2 = 0.74")],
        [code("answers = {'q2': 0.74}")],
        [text("# Question 2"), result("accuracy", "0.5"), text("Answer: 0.74"), text("# Question 3\nAnswer: 1")],
    ],
)
def test_a_stated_answer_is_found_in_any_kind_of_cell(finder, cells):
    assert found(finder, text("My homework"), *cells)["q2"] == ("0.74", "STATED")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("- clay\n- [x] sandy_loam\n- peat", ("sandy_loam", "STATED")),
        ("- clay\n- sandy_loam\n- peat ✅", ("peat", "STATED")),
        ("Answer: the commonest soil is `peat`", ("peat", "SHOWN")),
        ("Answer: not clay", ("clay", "UNSURE")),
        ("Answer: clay or peat", ("peat", "UNSURE")),
        ("Answer: clay\n\nAnswer: peat", ("peat", "UNSURE")),
        ("Which soil is commonest? Select the closest answer.\n- clay\n- sandy_loam\n- peat", None),
        ("Choose your answer:\n\n- clay\n- sandy_loam\n- peat", None),
        ("Possible answer:\n\nclay\nsandy_loam\npeat", None),
    ],
)
def test_only_a_plain_statement_of_an_option_is_stated(finder, written, expected):
    assert found(finder, text(f"## Question 1\n{written}")).get("q1") == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (text("Q2: -3.5"), ("-3.5", "STATED")),
        (text("Q2 - 3.5"), ("3.5", "STATED")),
        (text("Q2: .74"), (".74", "STATED")),
        (text("Q2\nAnswer: –3.5"), ("-3.5", "STATED")),
        (text("Q2\nAnswer -3.5"), ("-3.5", "STATED")),
        (text("Q2\nAnswer - 3.5"), ("3.5", "STATED")),
        (text("Q2\nAnswer: it comes to −3.5"), ("-3.5", "SHOWN")),
        (text("Q2\nAnswer: about 0,74"), ("0,74", "SHOWN")),
        (text("Q2\nExample answer: 0.12\n\nAnswer: about 0.74"), ("0.74", "SHOWN")),
        (text("Q2\nAnswer: 0.12\n\nAnswer: about 0.74"), ("0.12", "UNSURE")),
        (text("Q2\nAnswer: 0.74, because 0.9 was on the training rows"), ("0.74", "SHOWN")),
        (code("answer_2 = -0.5"), ("-0.5", "STATED")),
        (code("answer_2 = 0.5\nanswer_2 = round(accuracy, 2)"), None),
        (code("# Q2\nprint(accuracy)", "1,253.5\n"), ("1,253.5", "SHOWN")),
    ],
)
def test_a_number_keeps_its_sign_and_its_digits_and_a_template_is_no_answer(finder, cell, expected):
    assert found(finder, cell).get("q2") == expected


def test_the_parts_of_one_question_do_not_share_an_answer(tmp_path):
    (tmp_path / "bank.yaml").write_text(
        """questions:
  - {id: q1_mass, type: number, prompt: "Mass?", answer: 2.5, decimals: 1, unit: kg}
  - {id: q1_slope, type: number, prompt: "Slope?", answer: 1, decimals: 1}
  - {id: q2, type: multiple, prompt: "Which?", options: [clay, peat, sand], answer: [clay, sand]}"""
    )
    finder = Finder(load_bank(tmp_path / "bank.yaml"))
    assert found(finder, text("# Question 1\nSlope\nAnswer: -3.5")) == {"q1_slope": ("-3.5", "SHOWN")}
    assert {each[1] for each in found(finder, text("# Question 1\nAnswer: -3.5")).values()} == {"UNSURE"}
    assert found(finder, text("# Question 1\nMass\nAnswer: 2.5 g")) == {"q1_mass": ("2.5", "UNSURE")}
    assert found(finder, text("# Q2\n- [x] clay\n- [ ] peat\n- [x] sand")) == {"q2": (("clay", "sand"), "SHOWN")}


def test_a_part_may_have_a_heading_of_its_own(tmp_path):
    question = "{{id: {}, type: number, prompt: How much is it, answer: 1}}"
    (tmp_path / "bank.yaml").write_text(f"questions: [{question.format('q2_1')}, {question.format('q2_2')}]")
    cell = text("### Question 2.1\nAnswer: 5\n### Question 2.2\nAnswer: 6")
    assert found(Finder(load_bank(tmp_path / "bank.yaml")), cell) == {"q2_1": ("5", "STATED"), "q2_2": ("6", "STATED")}


def test_an_answer_that_the_code_goes_on_to_contradict_is_not_taken_for_stated(finder):
    cells = [text("## Question 3\nAnswer: 100"), code("print('Best C:', best)", "Best C: 0.01\n")]
    assert found(finder, *cells)["q3"] == ("100", "SHOWN")
    assert found(finder, cells[0], result("score", "0.46"))["q3"] == ("100", "SHOWN")
    assert found(finder, cells[0], code("print('Best C:', best)", "Best C: 100\n"))["q3"] == ("100", "STATED")


@pytest.mark.parametrize(
    "cells",
    [
        [result("x", "np.float64(0.7412)")],
        [
            result("len(rows)", "293"),
            result("accuracy_score(y_val, guess)", "0.7412"),
            result("model.coef_[0][0]", "0.5"),
        ],
        [code("print('train accuracy', a)\nprint('val accuracy', b)", "train accuracy 0.99\nval accuracy 0.7412\n")],
        [result("(y_train == a).mean()", "0.99"), result("(y_val == b).mean()", "0.7412")],
        [result("round(accuracy, 2)", "0.74"), result("accuracy", "0.7412")],
        [code("print(f'Accuracy (rounded to 4 decimals): {a}')", "Accuracy (rounded to 4 decimals): 0.7412\n")],
        [result("accuracy", "0.7412"), result("Ridge(alpha=0.4).fit(X, y)", "Ridge(alpha=0.4)")],
    ],
)
def test_the_number_that_fits_is_picked_out_from_under_the_heading(finder, cells):
    around = [
        result("accuracy", "0.11"),
        text("## Question 2"),
        *cells,
        text("## Question 3"),
        result("accuracy", "0.22"),
    ]
    assert found(finder, *around)["q2"] == ("0.7412", "SHOWN")


def test_rivals_are_listed_and_none_is_taken(finder):
    read = read_notebook("a.ipynb", notebook(text("# Q2"), result("accuracy", "0.71"), result("accuracy", "0.83")))
    q2 = finder(read)["q2"]
    assert (q2.certainty.name, q2.note) == (
        "UNSURE",
        "The notebook does not say clearly. It shows 0.83 (cell 3) or 0.71 (cell 2).",
    )


@pytest.mark.parametrize(
    "cell",
    [
        code("for C in grid:\n    print(C, auc)", "0.001 0.5\n0.01 0.812\n1 0.9\n"),
        code(
            "for C in grid:\n    print(f'C={C}: AUC {m} +- {s}')", "C=1e-02: AUC 0.812 +- 0.03\nC=1: AUC 0.9 +- 0.04\n"
        ),
        code("for C in grid:\n    print('C is', C)\n    print('AUC', auc)", "C is 0.01\nAUC 0.812\nC is 1\nAUC 0.9\n"),
        code("for C in grid:\n    print(C, np.mean(aucs), '+-', np.std(aucs))", "0.01 0.812 +- 0.03\n1 0.9 +- 0.04\n"),
        code("xgb.train({'C': 0.01}, rows)", "[0]\ttrain-auc:0.6\tval-auc:0.5\n[9]\ttrain-auc:0.99\tval-auc:0.812\n"),
        result("aucs", "{0.01: np.float64(0.812),\n 1: np.float64(0.9)}"),
        result("table", "       C    auc    std\n0   0.01  0.812  0.030\n1   1.00  0.900  0.040"),
    ],
)
def test_one_of_a_series_is_found_by_its_key(finder, cell):
    assert found(finder, cell)["at_1"] == ("0.812", "SHOWN")


def test_a_difference_or_a_count_is_not_taken_for_the_score_that_it_is_labelled_as(finder):
    missing = result("df.isna().sum()", "water    63\nlight     0\ndtype: int64")
    gaps = code(
        "for name in names:\n    print('accuracy without', name, base - score)", "accuracy without water 0.003\n"
    )
    assert "dry" not in found(finder, missing, gaps)


def test_with_no_headings_the_code_tells_two_scores_apart(finder):
    def scored(model, value):
        return result(f"m = {model}().fit(X, y)\nnp.sqrt(mean_squared_error(y_test, m.predict(Z)))", value)

    both = found(finder, scored("Lasso", "0.094"), scored("Ridge", "0.088"))
    assert (both["ridge"], both["lasso"]) == (("0.088", "SHOWN"), ("0.094", "SHOWN"))


def test_a_summary_table_is_read_by_its_rows_and_columns(finder):
    wrapped = "  Metric Decision Tree Ridge Model  \\\n"
    wrapped += "0    MAE         0.111       0.222\n1   RMSE         0.333       0.444\n"
    wrapped += "\n   Lasso Model    SVM\n0        0.555  0.666\n1        0.777  0.888"
    both = found(finder, text("# Question 9"), result("report", wrapped))
    assert (both["ridge"], both["lasso"]) == (("0.444", "SHOWN"), ("0.777", "SHOWN"))


def test_options_are_read_from_outputs(finder):
    cells = [
        *(text("# Q1"), result("df.soil.mode()", "0    sandy_loam\nName: soil, dtype: object")),
        *(text("# Q3"), code("for C in grid:\n    print(C, auc)", "0.01 0.7\n1 0.9\n100 0.8\n")),
        *(text("# Q4"), result("np.std(scores)", "0.0173")),
    ]
    assert [found(finder, *cells)[name] for name in ("q1", "q3", "q4")] == [
        ("sandy_loam", "SHOWN"),
        ("1", "UNSURE"),
        ("0.02", "SHOWN"),
    ]


PIECES = st.sampled_from(
    [
        *(
            "# Q2",
            "Answer: ",
            "0.74",
            "1e999",
            "-",
            "\n",
            "    ",
            "accuracy",
            "print(",
            ")",
            "[",
            "]",
            "{",
            "}",
            ": ",
            ",",
        ),
        *(
            "for x in y:",
            "def f(x):",
            "f(x)",
            "return x",
            " = ",
            "x",
            ".fit(x, y)",
            "%%time",
            "!ls",
            "lambda: ",
            "|",
            "9" * 400,
        ),
    ]
)
TEXTS = st.lists(PIECES, max_size=14).map("".join)
JSON = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["cells", "source", "cell_type", "outputs", "data", "text", "metadata"]), inner
        )
    ),
)


@pytest.fixture(scope="module")
def no_logged_fault():
    """The finder survives a fault of its own by logging it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(logging.getLogger("grader"), "exception", lambda *message: pytest.fail(str(message)))
        yield


@settings(max_examples=300)
@given(st.lists(st.builds(text, TEXTS) | st.builds(code, TEXTS, TEXTS) | JSON, max_size=4))
def test_any_notebook_is_read_or_refused_with_a_message(finder, no_logged_fault, cells):
    try:
        read = read_notebook("a.ipynb", json.dumps({"cells": cells}).encode())
    except GraderError as error:
        assert "format 4" in error.message
    else:
        assert all(each.note for each in finder(read).values())
        assert all(remark.endswith(".") for remark in remarks_on(read))

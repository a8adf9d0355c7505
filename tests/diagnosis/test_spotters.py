"""Each operator recognises itself in code as students write it, and none does in the reference."""

import json
from functools import cache

import pytest
from support.styles import FOLDER, STYLES, write_homework

from grader import Assignment
from grader.diagnosis.library.operator import OPERATORS
from grader.diagnosis.plan import plan_for, traced
from grader.diagnosis.spotting.lookout import MOST_PROPOSALS, Lookout
from grader.diagnosis.spotting.sign import SPOTTERS
from grader.notebooks.cells import read_cells
from grader.runs.edits import apply

SECOND_SPLIT = "df_train, df_val = train_test_split(df_rest, test_size=0.25, random_state=3)"
FIRST_SPLIT = "df_rest, df_test = train_test_split(df, test_size=0.2, random_state=3)"
PICKED = "shuffled.iloc[: -2 * held], shuffled.iloc[-2 * held : -held], shuffled.iloc[-held:]"
NAMES = 'everything = ["soil", "light", "water", "warmth", "seed_mass"]'
#: For the operators whose own edits are not what a student would write: a reference, and how a student changes it.
AS_STUDENTS_WRITE = {
    "features.only_numbers": ("helpers", NAMES, 'everything = ["water", "warmth", "seed_mass"]'),
    "features.only_categories": ("helpers", NAMES, 'everything = ["soil", "light"]'),
    "features.all_columns": ("by_hand", '"seed_mass"]', '"seed_mass", "bloomed"]'),
    "features.scaled": ("helpers", ".fit(known,", ".fit(StandardScaler().fit_transform(known),"),
    "features.other_order": ("pipeline", "SEED).fit(A_train,", "SEED).fit(pd.get_dummies(A_train),"),
    "model.intercept_not_penalised": (
        "by_hand",
        "    gram =",
        "    eye = np.eye(4)\n    eye[0, 0] = 0\n    gram = eye +",
    ),
    "rows.with_validation": ("helpers", "learn[names]", "rest[names]"),
    "rows.part_of_the_data": ("flat_notebook", "\nanswers = [link,", "\nanswers = [df_rest[amounts].corr(),"),
    "rows.transformer_saw_all": ("pipeline", "scaler.fit_transform(A_train)", "scaler.fit(A).transform(A_train)"),
    "rows.header": ("by_hand", '"plants.csv")', '"plants.csv", skiprows=[1])'),
    "rows.mismatched_target": ("flat_notebook", "y_val = df_val.bloomed", "y_val = df_test.bloomed"),
    "fill.text_for_numbers": ("flat_notebook", ".fillna(0)", ".fillna('0')"),
    "features.target_included": ("helpers", NAMES, NAMES.replace("]", ', "bloomed"]')),
    "state.left_over": ("flat_notebook", "\nanswers = [", "\nanswers = [model.score(X_val, df_val.bloomed), "),
    "seed.set_once": ("by_hand", "    np.random.seed(seed)\n", ""),
    "seed.other_generator": ("by_hand", "np.random.shuffle(order)", "np.random.default_rng(seed).shuffle(order)"),
    "seed.set_too_late": (
        "by_hand",
        "np.random.seed(seed)\n    np.random.shuffle(order)",
        "np.random.shuffle(order)\n    np.random.seed(seed)",
    ),
    "split.rest_in_halves": (
        "helpers",
        "learn, check = train_test_split(rest,",
        "learn = rest\ncheck, _ = train_test_split(final,",
    ),
    "split.validation_first": ("flat_notebook", FIRST_SPLIT, FIRST_SPLIT.replace("df_test", "df_valid")),
    "split.other_tool": ("by_hand", f"return {PICKED}", "a, b = train_test_split(table)\n    return a, b, b"),
    "split.one_split": ("flat_notebook", SECOND_SPLIT, "df_train, df_val = df_rest, df_test"),
    "split.not_asked_for": (
        "logarithms",
        "fit(features, growth).score(features, growth)",
        "fit(train_x, train_y).score(test_x, test_y)",
    ),
    "split.sizes_rounded": ("by_hand", "int(0.2 * len(table))", "round(0.2 * len(table))"),
    "split.rows_reordered": (
        "flat_notebook",
        "means, spreads =",
        "df_rest = pd.concat([df_train, df_val])\nmeans, spreads =",
    ),
    "state.not_emptied": (
        "flat_notebook",
        "for C in [0.001, 1, 10]:\n    scores = []",
        "scores = []\nfor C in [0.001, 1, 10]:",
    ),
    "state.index_not_reset": (
        "by_hand",
        "def divide(table, seed):\n    order = np.arange(len(table))",
        "order = np.arange(len(plants))\ndef divide(table, seed):",
    ),
    "state.rows_already_shuffled": ("by_hand", '"plants.csv")', '"plants.csv").sample(frac=1, random_state=7)'),
    "state.not_rebuilt": (
        "by_hand",
        "    learn, check, final = divide(plants, seed)",
        "    learn, _, _ = divide(plants, seed)",
    ),
    "selection.signed": ("flat_notebook", "np.abs(gaps)", "gaps"),
}


@pytest.fixture(scope="module")
def references(tmp_path_factory):
    """By style: the reference's texts, its edits, and what looks for them."""

    def prepared(style):
        builder = Assignment(write_homework(tmp_path_factory.mktemp(style), style)).builder
        mutants = plan_for(builder).mutants
        return builder.texts, mutants, Lookout(traced(builder), mutants)

    return cache(prepared)


def written(style, *edits):
    source = (FOLDER / f"{style}.py").read_text()
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return f"{source}\nprint(answers)\n"


def sighted(references, style, source, name="homework.py"):
    """By the operator's id."""
    seen = references(style)[2](read_cells(name, source))
    return {label.split()[0]: sightings[0] for label, sightings in seen.sightings.items()}


def test_only_operators_have_spotters():
    assert SPOTTERS.keys() <= OPERATORS.keys()


@pytest.mark.parametrize("style", STYLES)
def test_nothing_is_seen_in_the_reference_itself(references, style):
    assert sighted(references, style, written(style)) == {}


@pytest.mark.parametrize("operator", OPERATORS)
def test_each_operator_spots_itself(references, operator):
    if operator in AS_STUDENTS_WRITE:
        style, *edit = AS_STUDENTS_WRITE[operator]
        assert operator in sighted(references, style, written(style, edit))
        return

    def is_seen(texts, label, mutant, lookout):
        script, *values = apply(texts, mutant.splices)
        return (
            label in lookout(read_cells("edited.py", "\n".join([script, *map("print({})".format, values)]))).sightings
        )

    assert any(
        is_seen(texts, label, mutant, lookout)
        for texts, mutants, lookout in map(references, STYLES)
        for label, mutant in mutants.items()
        if mutant.deviation.id == operator
    )


@pytest.mark.parametrize(
    ("preamble", "call"),
    [
        ("", "LogisticRegression(C=C, max_iter=1000)"),
        ("from sklearn.linear_model import LogisticRegression as LR", "LR(C=C, max_iter=1000)"),
        ("import sklearn.linear_model as lm", "lm.LogisticRegression(C=C, max_iter=1000)"),
        ("settings = {'max_iter': 1000}", "LogisticRegression(C=C, **settings)"),
        ("def made(strength):\n    return LogisticRegression(C=strength)", "made(C)"),
    ],
)
def test_a_call_is_seen_however_it_is_reached(references, preamble, call):
    edit = ('LogisticRegression(solver="liblinear", C=C, max_iter=1000)', call)
    sighting = sighted(references, "flat_notebook", f"{preamble}\n{written('flat_notebook', edit)}")[
        "model.default_solver"
    ]
    assert sighting.remark == "has no `solver=`"
    assert "(C=" in sighting.code


def test_a_setting_that_comes_through_a_constant_or_a_mapping_is_not_missing(references):
    edit = ('solver="liblinear", C=C,', "C=C, **settings,")
    source = "SOLVER = 'liblinear'\nsettings = {'solver': SOLVER}\n" + written("flat_notebook", edit)
    assert sighted(references, "flat_notebook", source) == {}


@pytest.mark.parametrize(
    ("edit", "operators"),
    [
        (("KFold(n_splits=3,", "KFold(3,"), set()),
        (
            ("roc_auc_score(y_train, df_train[name])", "roc_auc_score(df_rest.bloomed, df_rest[name])"),
            {"rows.with_validation"},
        ),
        (("means, spreads =", "df_rest = df\nmeans, spreads ="), {"rows.whole_data"}),
    ],
)
def test_a_scan_and_a_fold_are_told_from_a_models_score(references, edit, operators):
    assert sighted(references, "flat_notebook", written("flat_notebook", edit)).keys() == operators


def test_a_list_that_is_doubled_again_and_again_is_still_read(references):
    doubled = 'inputs = ["water", "warmth"]\n' + "inputs = inputs + inputs\n" * 60
    source = written("by_hand", ('inputs = ["water", "warmth", "seed_mass"]\n', doubled))
    assert "features.one_left_out" in sighted(references, "by_hand", source)


def test_code_that_leads_to_nothing_shown_is_no_sign(references):
    source = written("flat_notebook") + "unused = LogisticRegression(C=7).fit(X_train, y_train)"
    assert sighted(references, "flat_notebook", source) == {}


def as_notebook(*cells):
    """Each cell is its code, its execution count and what it wrote to stderr."""
    saved = [
        {
            "cell_type": "code",
            "source": source,
            "execution_count": count,
            "outputs": [{"output_type": "stream", "name": "stderr", "text": warning}],
        }
        for source, count, warning in cells
    ]
    return json.dumps({"cells": saved})


@pytest.mark.parametrize(("counts", "is_seen"), [((1, 2, 3), False), ((1, 3, 2), True), ((3, 4, 2), False)])
def test_execution_counts_show_a_cell_that_ran_out_of_order(references, counts, is_seen):
    start = written("by_hand").partition("usual =")[0]
    cells = [start, "error(learn, check, 0)", "learn, check, final = divide(plants, 5)"]
    notebook = as_notebook(*zip(cells, counts, ["", "", ""], strict=True))
    sighting = sighted(references, "by_hand", notebook, "a.ipynb").get("state.left_over")
    expected = ("cell 2", "learn", "had been changed by cell 3, which ran before this cell did")
    assert (sighting and sighting[:3]) == (expected if is_seen else None)


def test_a_saved_warning_is_a_sign(references):
    notebook = as_notebook((written("flat_notebook"), 1, "ConvergenceWarning: failed to converge"))
    assert (
        "ConvergenceWarning" in sighted(references, "flat_notebook", notebook, "a.ipynb")["model.stopped_early"].remark
    )


def proposed(references, setting):
    source = written("flat_notebook", ("C=0.5,", f"C=0.5, {setting},"))
    mutants = references("flat_notebook")[2](read_cells("a.py", source)).proposed.values()
    return [splice.new for each in mutants for splice in each.splices]


def test_a_students_own_literal_becomes_an_edit(references):
    assert set(proposed(references, "tol=1 / 8")) == {"tol=0.125, "}
    many = ", ".join(f"setting_{number}=1" for number in range(50))
    assert len(set(proposed(references, many))) == MOST_PROPOSALS


@pytest.mark.parametrize(
    "setting",
    [
        "tol=__import__('os').getpid()",
        "penalty='l2); print(1'",
        "penalty='/etc/hosts'",
        "n_jobs=500",
        "tol=10**9**9",
        "**{'a=print(1), b': 2}",
        "random_state=None",
    ],
)
def test_nothing_but_a_plain_literal_is_carried_over(references, setting):
    assert proposed(references, setting) == []

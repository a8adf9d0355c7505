"""Students whose mistakes nobody listed. Each one's numbers come from a script of their own, run plainly."""

import json
import runpy

import pytest
from support.styles import FOLDER, write_homework

from grader import Assignment, Runner
from grader.diagnosis.search import Search


def solved(style, *edits, places=6):
    """The answers of a student who wrote the reference, but for these replacements."""
    source = (FOLDER / f"{style}.py").read_text()
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    with open("student.txt", "w") as file:
        file.write(source)
    return [f"{each:.{places}f}" for each in runpy.run_path("student.txt")["answers"]]


def write_class(desk, **sheets):
    count = len(next(iter(sheets.values())))
    rows = [["student", *(f"a{n}" for n in range(count))], *([name, *answers] for name, answers in sheets.items())]
    desk.write("class.csv", "\n".join(map(",".join, rows)))


def first(result):
    return [(*each["mistakes"], each["confidence"]) for each in result["diagnoses"]][:1]


LOGARITHM = ('["height"].values', '["height"].map(np.log1p).values')
LECTURE_SEED = ("divide(plants, 7)", "divide(plants, 2)")
DEGREES = ("math.radians(angle)", "angle")
HALF = ("0.5 * mass", "mass")


def test_a_class_is_diagnosed_with_no_mistakes_file(desk):
    write_homework(desk.path, "by_hand")
    write_class(
        desk,
        right=solved("by_hand"),
        logarithm=solved("by_hand", LOGARITHM),
        seed=solved("by_hand", LECTURE_SEED),
        both=solved("by_hand", LOGARITHM, LECTURE_SEED),
        in_part=solved("by_hand", LOGARITHM)[:3] + solved("by_hand")[3:],
        unknown=solved("by_hand", ("(true - guessed)", "(true - guessed - 0.37)")),
    )
    results = desk.grade("class.csv")
    assert {name: first(result) for name, result in results.items()} == {
        "right": [],
        "logarithm": [("target.logarithm", "likely")],
        "seed": [("seed.other", "likely")],
        "both": [("target.logarithm", "seed.other", "likely")],
        "in_part": [("target.logarithm", "likely")],
        "unknown": [],
    }
    in_part = results["in_part"]["diagnoses"][0]
    assert in_part["questions"] == ["a1", "a2"]
    assert in_part["gives"]["a1"] == pytest.approx(float(solved("by_hand", LOGARITHM)[1]), abs=1e-6)


@pytest.fixture
def physics(desk):
    write_homework(desk.path, "formulas")
    write_class(desk, right=solved("formulas"), degrees=solved("formulas", DEGREES))
    return desk


def set_in_bank(desk, **settings):
    desk.write("bank.yaml", json.dumps(json.loads(desk.read("bank.yaml")) | settings))


@pytest.mark.parametrize("library", [False, ["arithmetic.degrees"]])
def test_the_library_or_one_of_its_mistakes_can_be_turned_off(physics, library):
    assert first(physics.grade("class.csv")["degrees"]) == [("arithmetic.degrees", "likely")]
    set_in_bank(physics, library=library)
    assert first(physics.grade("class.csv")["degrees"]) == []


def test_an_unknown_id_is_refused_with_a_hint(physics):
    set_in_bank(physics, library=["arithmetic.degres"])
    assert "'arithmetic.degrees'" in physics.run("grade", "bank.yaml", "class.csv", status=1).stderr


def test_an_instructors_mistake_takes_the_place_of_the_built_in_one(physics):
    set_in_bank(physics, mistakes=[{"id": "mine", "replace": DEGREES[0], "with": DEGREES[1]}])
    assert [each["mistakes"] for each in physics.grade("class.csv")["degrees"]["diagnoses"]] == [["mine"]]


def runs_to_grade(*, search=True):
    runner = Runner()
    homework = Assignment("bank.yaml", runner=runner)
    homework.grade(homework.read("class.csv"), search=search)
    return runner.executed


def test_the_budget_is_counted_in_runs_and_is_spent_once(physics):
    set_in_bank(physics, search_runs=20)
    write_class(physics, lost=["1.2345"] * 7)
    runs_to_grade(search=False)
    # One more is the traced run.
    assert 12 < runs_to_grade() <= 21
    assert runs_to_grade() == 0


def test_a_class_with_no_wrong_answer_needs_no_search(physics):
    write_class(physics, right=solved("formulas"))
    runs_to_grade(search=False)
    assert runs_to_grade() == 0


def test_variants_share_the_budget(physics):
    set_in_bank(physics, vary={"angle": {"from": 1, "to": 80}}, search_runs=100)
    homework = Assignment("bank.yaml")
    homework.catalogue(homework.key("a"))
    key = homework.key("b")
    before = homework.runner.executed
    assert homework.catalogue(key).singles
    assert 0 < homework.runner.executed - before <= 10


def test_the_order_of_the_sheets_and_the_cache_change_no_diagnosis(physics, monkeypatch):
    sheets = {
        f"s{n}": solved("formulas", *edits, places=4) for n, edits in enumerate([[DEGREES], [HALF], [DEGREES, HALF]])
    }
    write_class(physics, **sheets)
    expected = physics.grade("class.csv")
    assert physics.grade("class.csv") == expected
    write_class(physics, **dict(reversed(sheets.items())))
    monkeypatch.setenv("GRADER_CACHE", str(physics.path / ".other-cache"))
    assert physics.grade("class.csv") == expected


def test_cached_diagnoses_follow_the_sheets_and_the_bank(physics):
    physics.grade("class.csv")
    write_class(physics, right=solved("formulas"), degrees=solved("formulas", HALF))
    assert first(physics.grade("class.csv")["degrees"]) != [("arithmetic.degrees", "likely")]
    physics.edit("reference.py", "0.5 * mass", "0.25 * mass")
    assert first(physics.grade("class.csv")["right"]) != []


def test_credit_for_a_built_in_mistake_waits_for_the_search(physics):
    physics.write("bank.decisions.yaml", "mistakes: {arithmetic.degrees: 0.5}")
    unsearched = physics.grade("class.csv", "--no-search")
    assert (unsearched["degrees"]["score"], "held" in unsearched["degrees"], "held" in unsearched["right"]) == (
        6,
        True,
        False,
    )
    searched = physics.grade("class.csv")["degrees"]
    assert (searched["score"], "held" in searched) == (6.5, False)


def test_credit_for_one_of_two_causes_covers_only_its_own_questions(physics):
    write_class(physics, both=solved("formulas", DEGREES, ("math.log10", "math.log")))
    physics.write("bank.decisions.yaml", "mistakes: {arithmetic.degrees: 1}")
    result = physics.grade("class.csv")["both"]
    assert (len(result["diagnoses"][0]["mistakes"]), result["score"]) == (2, 6)


@pytest.mark.parametrize(("fault", "words"), [(KeyboardInterrupt, "was stopped"), (ValueError, "were not tried")])
def test_the_marks_are_written_before_the_search_and_outlive_its_end(physics, monkeypatch, fault, words):
    def fail(*_):
        scores.append(json.loads(physics.read("out/results.jsonl").splitlines()[0])["score"])
        raise fault

    scores = []
    monkeypatch.setattr(Search, "for_class", fail)
    assert [physics.grade("class.csv")["degrees"]["score"]] == scores == [6]
    assert words in physics.output


def test_changes_of_score_are_still_listed_after_the_search(physics):
    physics.grade("class.csv")
    physics.edit("reference.py", "0.5 * mass", "mass")
    physics.grade("class.csv")
    assert "The key has changed" in physics.output
    assert "right,7,5" in physics.read("out/changes.csv")


def test_an_edit_that_never_ends_costs_one_time_limit(desk):
    desk.write("halving.py", "size, steps = 100.0, 0\nwhile size > 1.5:\n    size = size / 2\n    steps += 1")
    desk.write(
        "bank.yaml",
        "reference: halving.py\ntime_limit: 1\nquestions: [{id: s, type: number, prompt: P, value: size, decimals: 3}]",
    )
    assert Assignment("bank.yaml").mark({"s": "0.3"}).marks["s"].status == "wrong"
    again = Assignment("bank.yaml")
    again.mark({"s": "0.3"})
    assert again.runner.executed == 0

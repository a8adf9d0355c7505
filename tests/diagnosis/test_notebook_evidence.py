"""A notebook beside a sheet, from the files to the report. The numbers come from running the student's script."""

import runpy

import pytest
from support.styles import FOLDER, write_homework
from support.uploads import code, notebook

LOGARITHM = ('["height"].values', '["height"].pipe(np.log1p).values')
OWN_SEED = ("divide(plants, 7)", "divide(plants, 31337)")


def source_of(*edits):
    source = (FOLDER / "by_hand.py").read_text()
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return f"{source}print(answers)\n"


def hand_in(desk, student, did, shows, places=6, questions=range(6)):
    """The sheet has the numbers that the edits in `did` give, and the script the edits in `shows`."""
    answers = runpy.run_path(str(desk.write("ran.txt", source_of(*did))))["answers"]
    typed = "".join(f"  a{number}: {answers[number]:.{places}f}\n" for number in questions)
    desk.write(f"class/{student}/answers.yaml", f"student: {student}\nanswers:\n{typed}".encode())
    if shows is not None:
        desk.write(f"class/{student}/homework.py", source_of(*shows))
    return answers


def told(result):
    return [(*each["mistakes"], each["confidence"]) for each in result["diagnoses"]][:1]


@pytest.fixture
def plants(desk):
    write_homework(desk.path, "by_hand")
    return desk


def test_the_report_quotes_the_line_that_reproduces_the_numbers(plants):
    answers = hand_in(plants, "ada", [OWN_SEED], [OWN_SEED])
    hand_in(plants, "bo", [("divide(plants, 7)", "divide(plants, 4711)")], None)
    results = plants.grade("class")
    assert told(results["ada"]) == [("seed.other", "likely")]
    assert results["bo"]["diagnoses"] == []
    assert results["ada"]["diagnoses"][0]["gives"]["a1"] == pytest.approx(answers[1])
    page = plants.read("out/reports/ada.html")
    assert "In your line 12, <code>np.random.seed(seed)</code> has another seed than the task." in page
    assert any(f"our solution gives your {each:.6f}." in page for each in answers[:3])
    assert "In your line 12, `np.random.seed(seed)`" in plants.run("grade", "bank.yaml", "class/ada").stdout


def test_a_sighting_that_does_not_reproduce_the_numbers_counts_for_nothing(plants):
    hand_in(plants, "right", [], [LOGARITHM])
    hand_in(plants, "unknown", [("(true - guessed)", "(true - guessed - 0.37)")], [LOGARITHM])
    assert [each["diagnoses"] for each in plants.grade("class").values()] == [[], []]


def test_the_code_settles_what_one_short_number_cannot(desk):
    write_homework(desk.path, "by_hand", decimals=1)
    sample = ("np.std(errors)", "np.std(errors, ddof=1)")
    hand_in(desk, "ada", [sample], [sample], places=1, questions=[4])
    hand_in(desk, "bo", [sample], None, places=1, questions=[4])
    results = desk.grade("class")
    assert told(results["ada"]) == [("metric.ddof", "likely")]
    assert "likely" not in [each["confidence"] for each in results["bo"]["diagnoses"]]


def test_a_sighting_supports_the_instructors_mistake_that_stands_for_it(desk):
    listed = {"id": "sample", "replace": "np.std(errors)", "with": "np.std(errors, ddof=1)"}
    write_homework(desk.path, "by_hand", decimals=1, mistakes=[listed])
    sample = (listed["replace"], listed["with"])
    hand_in(desk, "ada", [sample], [sample], places=1, questions=[4])
    hand_in(desk, "bo", [], None)
    assert told(desk.grade("class")["ada"]) == [("sample", "likely")]
    assert "<code>np.std(errors, ddof=1)</code>" in desk.read("out/reports/ada.html")


def test_of_two_places_the_one_that_showed_the_number_is_quoted(plants):
    sample = ("np.std(errors)", "np.std(errors, ddof=1)")
    answers = hand_in(plants, "ada", [sample], None)
    cells = [
        code(source_of().partition("answers =")[0]),
        code("print(learn.water.std())", "51.25\n"),
        code("print(pd.Series(errors).std())", f"{answers[4]:.6f}\n"),
    ]
    plants.write("class/ada/work.ipynb", notebook(*cells))
    assert "In your cell 3, `pd.Series(errors).std()`" in plants.run("grade", "bank.yaml", "class").stdout


def test_quoted_code_stays_text(plants):
    marked_up = ("divide(plants, 7)", "divide(plants, 31337)"), ("seed(seed)", "seed(seed, note='<b>x</b>')")
    hand_in(plants, "ada", [OWN_SEED], marked_up)
    plants.grade("class")
    assert "&lt;b&gt;x&lt;/b&gt;" in plants.read("out/reports/ada.html")


def test_a_huge_literal_costs_one_runs_limit_and_the_students_code_is_never_run(desk):
    reference = "from sklearn.ensemble import RandomForestRegressor as Forest\n"
    reference += "x = Forest(n_estimators=3, random_state=0).fit([[1], [2], [3]], [1, 5, 2]).predict([[2]])[0]\n"
    desk.write("ref.py", reference)
    desk.write(
        "bank.yaml",
        "reference: ref.py\ntime_limit: 20\nquestions: [{id: x, type: number, prompt: P, value: x, decimals: 3}]",
    )
    desk.write("class/ada/answers.yaml", "student: ada\nanswers: {x: 77.7}")
    theirs = reference.replace("n_estimators=3", "n_estimators=1000000000")
    desk.write("class/ada/work.py", f"open({str(desk.path / 'ran')!r}, 'w')\n{theirs}print(x)")
    result = desk.grade("class")["ada"]
    assert (result["answers"]["x"]["status"], result["diagnoses"]) == ("wrong", [])
    assert not (desk.path / "ran").exists()

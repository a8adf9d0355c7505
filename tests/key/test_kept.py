"""The key that first marks a student stays in force while the instructor's files are unchanged."""

import shutil

import pytest

from grader import Assignment
from grader.runs.execute import stop_workers

BANK = "questions/hw.yaml"


@pytest.fixture
def graded(desk, monkeypatch):
    """A class that was graded while a library gave 0.70. The library lies outside the course, as a real one does."""
    monkeypatch.setenv("GRADER_CACHE", str(desk.path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(desk.path / "site-packages"))
    install(desk, "0.70")
    desk.write("reference/hw.py", "import fitting\nn = 1\nx = fitting.fit() * n\ny = 3 * n")
    desk.write(
        BANK,
        """
        reference: ../reference/hw.py
        mistakes: [{id: four, replace: 3 * n, with: 4 * n}]
        questions:
          - {id: x, type: number, prompt: X, value: x, decimals: 2}
          - {id: y, type: number, prompt: Y, value: y}
        """,
    )
    desk.write("class.csv", "student,x,y\nold,0.70,3\nnew,0.72,3\nfour,0.70,4")
    assert scores(desk) == [1, 1, 2]
    return desk


@pytest.fixture(autouse=True)
def no_workers_left():
    """They would carry this environment into other tests."""
    yield
    stop_workers()


def install(desk, value):
    """Like any upgrade, it leaves nothing of the cache, or of the processes of earlier commands."""
    stop_workers()
    desk.write("site-packages/fitting.py", f"def fit(): return {value}")
    for folder in ("cache", "site-packages/__pycache__"):
        shutil.rmtree(desk.path / folder, ignore_errors=True)


def scores(desk):
    """Those of four, new and old."""
    return [each["score"] for each in desk.grade("class.csv", bank=BANK).values()]


@pytest.mark.parametrize("upgrade", ["0.72", "1 / 0"])
def test_a_new_library_moves_no_grade(graded, upgrade):
    install(graded, upgrade)
    graded.edit(BANK, "prompt: X", "prompt: Reworded")
    assert scores(graded) == [1, 1, 2]
    assert "stays in force" in graded.run("key", BANK).stderr
    assert graded.key(bank=BANK)["x"] == 0.7


def test_update_puts_todays_key_in_force(graded):
    install(graded, "0.72")
    graded.run("key", BANK, "--update")
    assert scores(graded) == [0, 2, 1]
    assert "1 gained and 2 lost" in graded.output
    install(graded, "0.70")
    assert scores(graded) == [0, 2, 1]


def test_a_new_mistake_is_diagnosed_around_the_kept_answers(graded):
    install(graded, "0.72")
    graded.edit(BANK, "with: 4 * n}", "with: 4 * n}, {id: five, replace: 3 * n, with: 5 * n}")
    graded.append("class.csv", "\nfive,0.70,5")
    results = graded.grade("class.csv", bank=BANK)
    assert (results["old"]["score"], results["five"]["diagnoses"][0]["mistakes"]) == (2, ["five"])


def test_changed_files_regrade_everyone_and_going_back_restores_the_key(graded):
    install(graded, "0.72")
    graded.edit("reference/hw.py", "y = 3 * n", "y = 3 * n + 1")
    shutil.rmtree(graded.path / "out")
    assert scores(graded) == [1, 1, 0]
    assert "0 gained and 1 lost: old" in graded.output
    graded.edit("reference/hw.py", "y = 3 * n + 1", "y = 3 * n")
    assert scores(graded) == [1, 1, 2]


@pytest.mark.parametrize(
    ("file", "old", "new"), [("reference/hw.py", "y = 3 * n", "y = 3 * n + 1"), (BANK, "value: y}", "answer: 4}")]
)
def test_after_release_a_changed_key_waits_for_staff(graded, file, old, new):
    graded.write("questions/hw.decisions.yaml", "released: 2020-01-01T00:00:00Z")
    graded.edit(file, old, new)
    assert scores(graded) == [1, 1, 2]
    assert "1 would gain and 2 lose: four, new, old" in graded.output
    graded.run("key", BANK, "--update")
    assert scores(graded) == [2, 0, 1]


def test_after_release_a_broken_reference_takes_no_grade_away(graded):
    graded.write("questions/hw.decisions.yaml", "released: 2020-01-01T00:00:00Z")
    graded.append("reference/hw.py", "\nx = 1 / 0")
    assert scores(graded) == [1, 1, 2]
    assert "ZeroDivisionError" in graded.output


def test_each_variant_is_kept_and_still_gains_its_harmless_values(graded):
    graded.edit(BANK, "with: 4 * n}", "with: 4 * n}, {id: other, replace: 3 * n, with: 6 * n, harmless: true}")
    graded.append(BANK, "vary: {n: [1, 2]}")
    shutil.rmtree(graded.path / "out")
    right = graded.key("--student", "a", bank=BANK)
    assert (
        graded.grade(graded.write("one.csv", f"student,x,y\na,{right['x']},{right['y']}"), bank=BANK)["a"]["score"] == 2
    )
    install(graded, "0.72")
    other_way = graded.write("one.csv", f"student,x,y\na,{right['x']},{2 * right['y']}")
    assert graded.grade(other_way, bank=BANK)["a"]["score"] == 2


def test_the_key_moves_with_the_course_and_outlasts_the_date(desk, monkeypatch):
    desk.write("here/reference/hw.py", "import datetime\nx = datetime.date.today().toordinal()")
    desk.write(f"here/{BANK}", "reference: ../reference/hw.py\nquestions: [{id: x, type: number, prompt: X, value: x}]")
    monkeypatch.setenv("TZ", "Etc/GMT+12")
    stop_workers()
    table = desk.write("class.csv", f"student,x\na,{desk.key(bank=f'here/{BANK}')['x']}")
    assert desk.grade(table, bank=f"here/{BANK}")["a"]["score"] == 1
    (desk.path / "here").rename(desk.path / "there")
    monkeypatch.setenv("TZ", "Etc/GMT-14")
    stop_workers()
    monkeypatch.setenv("GRADER_CACHE", str(desk.path / "an-empty-cache"))
    assert desk.grade(table, bank=f"there/{BANK}")["a"]["score"] == 1
    assert "Today 'x' comes out as" in desk.run("key", f"there/{BANK}").stderr


def test_a_damaged_kept_key_is_not_replaced_in_silence(graded):
    next(graded.path.glob(".grader/keys/*/*/*.json")).write_text("{")
    assert "Restore it" in graded.run("grade", BANK, "class.csv", status=1).stderr


def own_answers(desk, count):
    """A table of students who are right today, on every variant between them."""
    homework = Assignment(BANK)
    answers = {f"s{n}": homework.key(f"s{n}", "answers").answers for n in range(count)}
    assert len({str(each) for each in answers.values()}) == len(homework.bank.variants)
    return ["student,x,y", *(f"{student},{each['x']},{each['y']}" for student, each in answers.items())]


@pytest.mark.parametrize("changes_the_key", [True, False])
def test_after_release_nobody_is_marked_wrong_by_an_unconfirmed_key(graded, changes_the_key):
    graded.append(BANK, "id: varied\nvary: {n: [1, 2, 3]}")
    shutil.rmtree(graded.path / "out")
    rows = own_answers(graded, 9)
    graded.grade(graded.write("class.csv", "\n".join(rows[:2])), bank=BANK)
    graded.write("questions/hw.decisions.yaml", "released: 2020-01-01T00:00:00Z")
    graded.append("reference/hw.py", "\ny += 1" if changes_the_key else "\n# A comment.")
    results = graded.grade(graded.write("class.csv", "\n".join(rows)), bank=BANK).values()
    outcomes = {(each["score"], "held" in each) for each in results}
    assert outcomes == ({(2, False), (1, True)} if changes_the_key else {(2, False)})


def test_a_handout_stays_the_one_that_matches_the_key(graded):
    graded.append("reference/hw.py", "\nopen('given.txt', 'w').write(str(x))")
    graded.append(BANK, "files: [../reference/given.txt]")
    for library in ("0.70", "0.72"):
        install(graded, library)
        graded.run("render", BANK, "--out", "site")
        assert graded.read("site/files/given.txt") == "0.7"
    assert scores(graded) == [1, 1, 2]


def test_a_trial_on_other_data_does_not_become_the_released_key(graded):
    graded.edit("reference/hw.py", "n = 1", "path = 'n.txt'\nn = int(open(path).read())")
    graded.append(BANK, f"data: {{path: {graded.write('reference/n.txt', '1')}}}")
    assert scores(graded) == [1, 1, 2]
    graded.run("grade", BANK, "class.csv", "--data", f"path={graded.write('other.txt', '5')}", "--out", "trial")
    graded.write("questions/hw.decisions.yaml", "released: 2020-01-01T00:00:00Z")
    assert scores(graded) == [1, 1, 2]


def test_a_fix_to_the_instructors_own_module_regrades(graded, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(graded.write("lib/fitting.py", "def fit(): return 0.70").parent))
    stop_workers()
    graded.append("reference/hw.py", "\n# It is ours now.")
    assert scores(graded) == [1, 1, 2]
    graded.write("lib/fitting.py", "def fit(): return 0.720")
    assert scores(graded) == [0, 2, 1]

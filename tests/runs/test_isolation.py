"""A run sees what a run by hand would, and changes nothing outside its own copy."""

import json
import os
import tempfile

import pytest
from support.references import answers, in_a_course, one_question

from grader import Assignment, Runner

pytestmark = pytest.mark.usefixtures("either_way")


def test_every_variant_finds_its_files_though_the_reference_writes_one(desk):
    script = """
        import glob
        site = "north"
        x = sum(int(open(name).read()) for name in glob.glob(f"readings/{site}_*"))
        open("total.txt", "w").write(str(x))
        """
    bank = in_a_course(desk, script, "vary: {site: [north, south, west]}")
    for name, number in {"north_1": 1, "north_2": 2, "south_1": 10, "south_2": 20, "west_1": 100}.items():
        desk.write(f"reference/readings/{name}", str(number))
    assert answers(bank) == [3, 30, 100]
    assert not (desk.path / "reference/total.txt").exists()


@pytest.mark.parametrize("where", ["relative", "absolute", "data"])
@pytest.mark.parametrize(
    "damage", ["open(path, 'w').write('9')", "open(path, 'r+').write('9')", "os.remove(path)", "os.chmod(path, 0)"]
)
def test_a_mistake_that_damages_its_input_harms_nobody(desk, where, damage):
    data = desk.write("count.txt", "4")
    mode = data.stat().st_mode
    mistakes = [
        {"id": "damage", "replace": "pass", "with": damage},
        {"id": "double", "replace": "* 1", "with": "* 2"},
    ]
    top = f"mistakes: {json.dumps(mistakes)}\n" + ("data: {path: count.txt}" if where == "data" else "")
    path = {"relative": "count.txt", "absolute": str(data), "data": "elsewhere"}[where]
    one_question(desk, f"import os\npath = {path!r}\nx = int(open(path).read()) * 1\npass", top=top)
    key = Assignment("bank.yaml", runner=Runner(jobs=1)).key()
    assert (key.answers["x"], next(each for each in key.causes if each.mistakes == ("double",)).values["x"]) == (4, 8)
    assert (data.read_text(), data.stat().st_mode) == ("4", mode)


@pytest.mark.parametrize(
    "path",
    [
        "'scratch.db'",
        "os.path.join(tempfile.gettempdir(), 'scratch.db')",
        repr(f"{tempfile.gettempdir()}/scratch-4.db"),
    ],
)
def test_each_run_starts_with_no_scratch_file_of_another(desk, path):
    script = f"""
        import os, sqlite3, tempfile
        n = 0
        database = sqlite3.connect({path}, isolation_level=None)
        database.execute("create table if not exists numbers(n)")
        database.execute("insert into numbers values (?)", [n])
        x = database.execute("select sum(n) from numbers").fetchone()[0]
        """
    one_question(desk, script, top="vary: {n: {from: 1, to: 5}}")
    assert answers() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_spawned_workers_run_the_edited_script(desk, method):
    script = f"""
        import multiprocessing
        rate = 1
        offsets = "nowhere.txt"
        def cost(hours):
            return abs(rate * hours) + int(open(offsets).read())
        if __name__ == "__main__":
            cost(1)
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                x = sum(pool.map(cost, [1, 2]))
        """
    top = "vary: {rate: [5]}\ndata: {offsets: offsets.txt}\nmistakes: [{id: m, replace: '+ int', with: '- int'}]"
    one_question(desk, script, 'x + 0 * seen("abs(rate * hours)")[0]', top)
    desk.write("offsets.txt", "100")
    key = Assignment("bank.yaml").key()
    assert (key.answers["x"], key.causes[0].values["x"]) == (215, -185)


def test_a_file_that_runs_only_read_is_copied_once(desk):
    desk.write("big.bin", os.urandom(1000))
    one_question(desk, "import os\nn = 0\nx = os.stat('big.bin').st_ctime_ns % 10**12", top="vary: {n: [1, 2, 3, 4]}")
    homework = Assignment("bank.yaml", runner=Runner(jobs=1))
    runs = homework.runner.run([homework.builder.job(variant) for variant in homework.bank.variants])
    assert len({run.values[0] for run in runs}) == 1


def test_a_function_can_read_its_own_source(desk):
    script = """
        import inspect
        # A comment, which the syntax tree does not have.


        def f():
            return 1  # seven

        x = inspect.getsource(f).count("seven")
        """
    one_question(desk, script)
    assert answers() == [1]

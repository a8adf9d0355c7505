"""Paths that no reading of the code could foresee still lead to the right files, and never harm the real ones."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.references import answers, in_a_course, one_question, runs_needed

from grader import Assignment, GraderError, Runner
from grader.files import digest
from grader.runs.execute import stop_workers

pytestmark = pytest.mark.usefixtures("either_way")
IMPORTS = "import glob, os, shutil, sqlite3, sys\nfrom pathlib import Path\n"
#: A folder that the code does not spell out.
DATA = "DATA = Path(os.environ['COURSE']) / 'atad'[::-1]\n"


@pytest.fixture
def course(desk, monkeypatch):
    """The course ~/teaching/stats, as the working folder. Workers keep the environment that they start in."""
    monkeypatch.setenv("HOME", str(desk.path))
    desk.path = desk.path / "teaching/stats"
    (desk.path / "lib").mkdir(parents=True)
    monkeypatch.chdir(desk.path)
    monkeypatch.setenv("COURSE", str(desk.path))
    monkeypatch.setenv("PYTHONPATH", str(desk.path / "lib"))
    stop_workers()
    yield desk
    stop_workers()


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("folder", "start"),
    [
        ("data", "from config import DATA\n"),
        ("data", "DATA = Path.home() / 'teaching' / 'stats' / 'data'\n"),
        ("data", DATA),
        ("../shared", "DATA = Path(os.environ['COURSE']).parent / 'derahs'[::-1]\n"),
    ],
)
def test_no_write_reaches_the_real_data(course, folder, start):
    damage = [
        *("Path(DATA, 'v.txt').write_text('9')", "os.remove(Path(DATA, 'v.txt'))", "shutil.rmtree(DATA)"),
        *("os.rename(Path(DATA, 'v.txt'), Path(DATA, 'w.txt'))", "open(Path(DATA, 'v.txt'), mode='a').write('9')"),
    ]
    mistakes = [{"id": f"m{n}", "replace": "pass", "with": each} for n, each in enumerate(damage)]
    script = f"{IMPORTS}{start}x = 2 * int(Path(DATA, 'v.txt').read_text())\npass"
    bank = in_a_course(course, script, f"mistakes: {json.dumps(mistakes)}")
    course.write("reference/config.py", f"DATA = '{course.path}/data/'")
    course.write(f"{folder}/v.txt", "1")
    key = Assignment(bank).key()
    assert (key.answers["x"], key.failed_mistakes) == (2, ())
    assert contents(course.path / folder) == {"v.txt": "1"}


def test_a_name_filled_into_an_absolute_path_is_written_privately(course):
    shared = course.write("../shared/raw.txt", "1").parent.resolve()
    script = f"out = 'clean'\nx = int(open(f'{shared}/{{\"raw\"}}.txt').read())\nopen(f'{shared}/{{out}}.txt', 'w')"
    Assignment(in_a_course(course, script, "mistakes: [{id: m, replace: clean, with: raw}]")).key()
    assert contents(shared) == {"raw.txt": "1"}


@pytest.mark.parametrize("name", ["'file:HERE/data/s.db', uri=True", "DATA / 's.db'"])
def test_a_database_is_changed_privately(course, name):
    connect = f"db = sqlite3.connect({name.replace('HERE', str(course.path))})\n"
    change = (
        "db.execute('delete from t where v > 1')\ndb.commit()\nx = db.execute('select sum(v) from t').fetchone()[0]"
    )
    bank = in_a_course(course, IMPORTS + DATA + connect + change)
    (course.path / "data").mkdir()
    with closing(sqlite3.connect("data/s.db", isolation_level=None)) as database:
        database.executescript("create table t(v); insert into t values (1), (2)")
        assert answers(bank) == [1]
        assert database.execute("select sum(v) from t").fetchone() == (3,)


@pytest.mark.parametrize("start", [DATA, "DATA = Path('..', 'atad'[::-1])\n"])
def test_a_run_sees_its_own_changes_and_no_other_runs(course, start):
    script = """
n = 0
with open(DATA / 'a', 'a') as file:
    file.write(str(n))
os.remove(DATA / 'b')
os.makedirs(DATA / 'new/deep')
shutil.copy2(DATA / 'a', DATA / 'new/first')
shutil.copy2(DATA / 'new/first', DATA / 'new/deep/c')
os.rename(DATA / 'old', DATA / 'moved')
assert sorted(os.listdir(DATA)) == ['a', 'moved', 'new']
assert not (DATA / 'b').exists() and not (DATA / 'old/d').exists()
x = int((DATA / 'new/deep/c').read_text() + (DATA / 'moved/d').read_text())
"""
    bank = in_a_course(course, IMPORTS + start + script, "vary: {n: [1, 2, 3]}")
    files = {"a": "1", "b": "2", "old/d": "7"}
    for name, text in files.items():
        course.write(f"data/{name}", text)
    assert answers(bank, runner=Runner(jobs=1)) == [117, 127, 137]
    assert contents(course.path / "data") == files


@pytest.mark.parametrize(
    ("file", "script"),
    [
        ("data/v.txt", "x = int((Path.home() / 'teaching' / 'stats' / 'data' / 'v.txt').read_text())"),
        ("data/v.txt", DATA + "x = int(open(os.path.join(DATA, 'v.txt')).read())"),
        ("lib/v.txt", "from courselib import x"),
        ("../sets/v.txt", "x = sum(int(p.read_text()) for p in (Path(__file__).parents[2] / 'sets').glob('*.txt'))"),
        ("../sets/v.txt", "x = sum(int(open(p).read()) for p in glob.glob(os.path.join('..', '..', 'sets', '*.txt')))"),
        ("../sets/v.txt", "ROOT = '../..'\nx = sum(int(open(p).read()) for p in glob.glob(f'{ROOT}/sets/*.txt'))"),
        ("templates/v.txt", "x = sum(int(open(p).read()) for p in glob.glob('../templates/*.txt'))"),
        (
            "data/v",
            "r = Path.cwd()\nwhile not (r / '.git').exists(): r = r.parent\nx = int((r / 'data/v').read_text())",
        ),
    ],
)
def test_a_file_beyond_the_view_is_read_and_followed(course, file, script):
    bank = in_a_course(course, IMPORTS + script)
    course.write("lib/courselib.py", IMPORTS + "x = int((Path(__file__).parent / 'v.txt').read_text())")
    course.write(".git/HEAD", "")
    path = course.write(file, "1").resolve()
    homework = Assignment(bank)
    key = homework.key()
    assert (key.answers["x"], key.inputs[str(path)]) == (1, digest(path))
    assert not homework.key_set.are_stale()
    course.write(file, "20")
    assert homework.key_set.are_stale()
    assert answers(bank) == [20]


def test_a_module_above_the_reference_is_imported_and_followed(course):
    bank = in_a_course(course, "import sys\nsys.path.append('../..')\nfrom toolbox.numbers import x")
    course.write("../toolbox/__init__.py", "")
    for number in (1, 20):
        course.write("../toolbox/numbers.py", f"x = {number}")
        assert answers(bank) == [number]


def test_a_spawned_worker_has_the_overlay_too(course):
    script = """
import multiprocessing
def take(path):
    number = int(path.read_text())
    path.write_text('0')
    return number
if __name__ == '__main__':
    with multiprocessing.get_context('spawn').Pool(1) as pool:
        x = pool.apply(take, [DATA / 'v'])
    x += int((DATA / 'v').read_text())
"""
    bank = in_a_course(course, IMPORTS + DATA + script)
    for number in (1, 20):
        course.write("data/v", str(number))
        assert (answers(bank), course.read("data/v")) == ([number], str(number))


@pytest.mark.parametrize(
    "names",
    [
        "filter(os.path.exists, ['{}.{}'.format(name, 'dat') for name in ('north', 'south')])",
        "[name for name in os.listdir(os.path.dirname(os.path.abspath('ref.py'))) if name[-3:] == 'dat']",
    ],
)
def test_a_file_that_appears_beside_the_bank_is_noticed(desk, names):
    one_question(desk, f"import os, helpers\nx = sum(int(open(name).read()) for name in {names})")
    desk.write("helpers/__init__.py", "")
    desk.write("north.dat", "5")
    assert answers() == [5]
    desk.write("south.dat", "2")
    assert answers() == [7]


def test_outside_inputs_are_the_instructors_and_outlast_ordinary_use(course):
    script = "import numpy, importlib.metadata\nimportlib.metadata.version('numpy')\n"
    script += "import tempfile\ntempfile.mkstemp(dir='..'), tempfile.mkdtemp(dir='..')\n"
    script += "os.listdir('..')\nx = numpy.loadtxt(DATA / 'v.txt')"
    bank = in_a_course(course, IMPORTS + DATA + script)
    data = course.write("data/v.txt", "1")
    before = Assignment(bank).key().outside_inputs
    assert before == {str(path): digest(path) for path in (data, course.path)}
    course.grade(course.write("submissions/hw/class.csv", "student,x\na,1"), bank=bank)
    assert {path: digest(path) for path in before} == before


@pytest.mark.parametrize(
    ("script", "file", "other"),
    [
        ("x = int((Path.home() / 'Downloads' / 'v.txt').read_text())", "../../Downloads/v.txt", "../../Downloads/film"),
        ("name = 'd'\nx = int(open(name + '.csv').read())", "d.csv", "class.csv"),
        ("name = 'd'\nx = int(open(f'{name}.csv').read())", "d.csv", "class.csv"),
        ('x = int(open("Ann\'s data.txt").read())', "Ann's data.txt", "Bo's data.txt"),
    ],
)
def test_a_neighbour_of_the_data_is_no_input(course, script, file, other):
    one_question(course, IMPORTS + script)
    data = course.write(file, "3").resolve()
    course.write(other, "")
    key = Assignment("bank.yaml").key()
    assert (key.answers["x"], {*key.inputs, *key.outside_inputs}) == (3, {str(data), str(course.path / "ref.py")})


def test_a_reference_that_is_a_link_finds_the_files_beside_its_target(course):
    bank = in_a_course(course, "")
    script = "import beside\nx = len(list(Path(__file__).resolve().parent.glob('*.txt'))) + beside.x"
    target = course.write("solutions/hw/sol.py", IMPORTS + script)
    course.write("solutions/hw/a.txt", "")
    course.write("solutions/hw/beside.py", "x = 10")
    (course.path / "reference/ref.py").unlink()
    (course.path / "reference/ref.py").symlink_to(target)
    assert answers(bank) == [11]


def test_a_write_through_a_link_reaches_the_private_target(course):
    bank = in_a_course(course, "with open('link', 'w') as file: file.write('7')\nx = int(open('real').read())")
    course.write("reference/real", "1")
    (course.path / "reference/link").symlink_to("real")
    assert (answers(bank), course.read("reference/real")) == ([7], "1")


def test_a_file_brought_in_is_copied_once(desk):
    desk.write("zz", "large")
    one_question(desk, "import os\nn = 0\nfile = os.stat(chr(122) * 2)\nx = file.st_ino", top="vary: {n: [1, 2, 3]}")
    homework = Assignment("bank.yaml", runner=Runner(jobs=1))
    runs = homework.runner.run([homework.builder.job(variant) for variant in homework.bank.variants])
    assert len({run.values[0] for run in runs}) == 1


def test_a_log_outside_the_course_is_written_and_is_no_input(course):
    bank = in_a_course(course, IMPORTS + "x = 1\nwith open(Path.home() / 'gol'[::-1], 'a') as log: log.write('.')")
    assert (runs_needed(bank), runs_needed(bank), course.read("../../log")) == (2, 0, "..")


def test_a_mistake_that_changes_a_real_file_behind_pythons_back_gives_no_key(course):
    # Like a compiled library, FileIO does not go through `open`.
    write = "io.FileIO(os.environ['COURSE'] + '/reference/v', 'w').write(b'22')"
    mistakes = json.dumps([{"id": "m", "replace": "pass", "with": write}])
    bank = in_a_course(course, "import io, os\nx = int(open('v').read())\npass", f"mistakes: {mistakes}")
    course.write("reference/v", "1")
    with pytest.raises(GraderError, match="reference/v changed while the reference ran"):
        Assignment(bank).key()


def test_another_program_is_not_left_to_read_the_old_version_of_a_file(course):
    script = "import subprocess\n(DATA / 'v').write_text('2')\nx = int(subprocess.check_output(['cat', DATA / 'v']))"
    bank = in_a_course(course, IMPORTS + DATA + script)
    course.write("data/v", "1")
    with pytest.raises(GraderError, match="would read the old file"):
        answers(bank)


def test_reading_the_submissions_is_an_error(course):
    bank = in_a_course(course, IMPORTS + "x = len(os.listdir(os.path.join('..', 'snoissimbus'[::-1])))")
    course.write("submissions/class.csv", "")
    with pytest.raises(GraderError, match="changes as the course is run"):
        answers(bank)


def test_a_run_on_a_machine_that_lacks_a_file_is_made_again_here(desk):
    class WithoutTheFile(ThreadPoolExecutor):
        def submit(self, execute, *arguments):
            data.rename("away")
            future = super().submit(execute, *arguments)
            future.result()
            (desk.path / "away").rename(data)
            return future

    data = desk.write("zz", "")
    one_question(desk, "import os\nn = 0\nx = n + os.path.exists(chr(122) * 2)", top="vary: {n: [10, 20]}")
    with WithoutTheFile() as executor:
        assert answers(runner=Runner(executor)) == [11, 21]

"""A cached run is used only while all that it could have seen is unchanged, and ordinary use changes none of that."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.references import answers, in_a_course, one_question, runs_needed

from grader import Assignment, GraderError, Runner

TOTAL = "x = sum(int(open(name).read()) for name in names)"


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("parts/a.txt", "glob.glob('parts/*.txt')"),
        ("parts/a.txt", "Path('parts').iterdir()"),
        ("parts/deep/a.txt", "Path('.').rglob('a.t' + 'xt')"),
        ("parts/deep/a.txt", "glob.glob('**/a.txt', recursive=True)"),
        ("2027-a", "glob.glob(f'{2000 + 27}-*')"),
        ("zz", "[name for name in os.listdir() if name.startswith('z')]"),
        ("zz", "[name for name in os.listdir(sys.path[0]) if name.startswith('z')]"),
        ("run7.txt", "['run%d.txt' % 7]"),
        ("run7.txt", "filter(os.path.exists, ['run{}.txt'.format(n) for n in range(9)])"),
        ("run7.txt", "[Path(chr(114) + 'un7').with_suffix('.txt')]"),
        ("my data (1).txt", "['my data (1).txt']"),
        ("listed.dat", "open('index.txt').read().split()"),
        ("../beside/a.txt", "['../beside/a.txt']"),
        ("../beside/a.txt", "[os.path.join('..', 'beside', 'a.txt')]"),
        ("../beside/a.txt", "(Path(__file__).parent.parent / 'beside').iterdir()"),
        ("../beside/a.txt", "[f'../beside/{letter}.txt' for letter in 'a']"),
        ("../beside/a.txt", "['HERE/beside/a.txt']"),
        ("../beside/a.txt", "glob.glob('HERE/beside/*.txt')"),
    ],
)
def test_a_file_is_seen_and_followed_however_it_is_reached(desk, file, names):
    script = f"import glob, os, sys\nfrom pathlib import Path\nnames = {names.replace('HERE', str(desk.path))}\n{TOTAL}"
    desk.write("flat/ref.py", script)
    desk.write("flat/index.txt", "listed.dat")
    bank = desk.write("flat/b.yaml", "reference: ref.py\nquestions: [{id: x, type: number, prompt: P, value: x}]")
    for number in (1, 2):
        desk.write(f"flat/{file}", str(number))
        assert answers(bank) == [number]


@pytest.mark.parametrize(
    "read",
    [
        "joblib.Parallel(2)([joblib.delayed(load)(name)])[0]",
        "concurrent.futures.ProcessPoolExecutor(1).submit(load, name).result()",
        "int(subprocess.check_output([sys.executable, '-c', f'print(open({name!r}).read())']))",
    ],
)
def test_what_another_process_reads_is_followed(desk, read):
    script = f"""
        import concurrent.futures, joblib, subprocess, sys
        def load(name): return int(open(name).read())
        name = chr(110) * 2
        if __name__ == "__main__":
            x = {read}
        """
    bank = in_a_course(desk, script)
    for number in (1, 2):
        desk.write("reference/nn", str(number))
        assert answers(bank) == [number]


def test_a_database_is_followed_by_its_uri_and_through_its_log(desk):
    query = "sqlite3.connect('file:shop.db?mode=ro', uri=True).execute('select sum(n) from sales')"
    one_question(desk, f"import sqlite3\nx = {query}.fetchone()[0]")
    with closing(sqlite3.connect("shop.db", isolation_level=None)) as database:
        database.executescript("pragma journal_mode=wal; create table sales(n); insert into sales values (5)")
        assert answers() == [5]
        database.execute("insert into sales values (7)")
        assert answers() == [12]


def test_a_module_from_pythonpath_is_followed(desk, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toolbox")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    one_question(desk, "from toolbox_of_the_lab import x")
    for number in (1, 20):
        (folder / "toolbox_of_the_lab.py").write_text(f"x = {number}")
        assert answers() == [number]


def test_a_link_that_leads_in_a_circle_is_followed_once(desk):
    bank = in_a_course(desk, "x = int(open('data/n').read())")
    desk.write("reference/data/n", "3")
    (desk.path / "reference/data/again").symlink_to(desk.path / "reference/data")
    assert answers(bank) == [3]


def test_a_reference_that_lists_its_folder_and_writes_to_it_stays_cached(desk):
    bank = in_a_course(desk, "import os\nx = len(os.listdir())\nopen('result.txt', 'w').write(str(x))")
    assert runs_needed(bank) == 2
    assert runs_needed(bank) == 0


CLUTTER = [
    *(".git/index", ".grader/grader.db", "env/pyvenv.cfg", "env/lib/a.csv", "node_modules/a/a.csv", ".DS_Store"),
    *("roster.csv", "course.yaml", "submissions/hw/class.csv", "results/.grader-output.json", "results/grades.csv"),
]


def test_running_a_course_reruns_nothing_and_keeps_the_source_digest(desk):
    script = "from pathlib import Path\nx = len(list(Path(__file__).parent.parent.rglob('*.csv')))"
    bank = in_a_course(desk, script)
    desk.write("data/a.csv", "")
    assert answers(bank) == [1]
    before = Assignment(bank).key_set.source_digest()
    for name in (*CLUTTER, "questions/hw2.yaml", "reference/hw.mistakes.yaml"):
        desk.write(name, "new")
    desk.write("course.yaml", "title: Statistics")
    desk.write("questions/hw.decisions.yaml", "drop: []")
    desk.edit("questions/hw.yaml", "prompt: P", "prompt: Other words")
    assert runs_needed(bank) == 0
    assert Assignment(bank).key_set.source_digest() == before


def test_another_homeworks_solution_reruns_nothing(desk):
    bank = in_a_course(desk, "x = 1")
    runs_needed(bank)
    desk.write("reference/next_week.py", "x = 2")
    desk.write("reference/next_week.ipynb", "{}")
    assert runs_needed(bank) == 0


def test_unrelated_files_beside_a_bank_are_neither_seen_nor_followed(springs):
    springs.append("springs.py", "print('*' * 20, f'{mean}', 'class', f'q{load}', 'a.b'.split('.'), sep='/')\n")
    springs.append("springs.py", "def walk():\n    global load\n    print('.', end='')  # A random walk.\n")
    runs_needed()
    for name in (*CLUTTER, "holiday.mp4", "tax/2026.pdf", "quotes.txt"):
        springs.write(name, "new")
    springs.grade(springs.write("class.csv", "student,mean,spread,stiffest\na,1,1,steel\nb,2,2,steel"))
    again = Assignment("bank.yaml")
    assert {os.path.basename(path) for path in again.key().inputs} == {"springs.py", "stretches.txt"}
    assert again.runner.executed == 0


def test_a_file_that_nothing_names_and_a_compiled_library_reads_is_an_error_that_says_what_to_do(desk):
    desk.write("n.txt", "3")
    one_question(desk, "import io\nx = int(io.FileIO(bytes([110, 46, 116, 120, 116])).read())")
    with pytest.raises(GraderError, match="spell its path out"):
        answers()
    desk.append("ref.py", "\n# It reads n.txt.")
    assert answers() == [3]


def test_a_run_is_not_cached_under_files_that_it_did_not_see(desk):
    one_question(desk, "x = int(open('n.txt').read())")
    desk.write("n.txt", "1")
    edit_as_the_runs_start = Runner(progress=lambda done, total: done == 0 and desk.write("n.txt", "22"))
    assert answers(runner=edit_as_the_runs_start) == [22]
    desk.write("n.txt", "1")
    assert answers() == [1]


def test_another_version_of_a_library_reruns(desk, monkeypatch):
    one_question(desk, "x = 1")
    runs_needed()
    libraries = desk.path / "site-packages"
    (libraries / "solver-2.0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(libraries)
    assert runs_needed() == 2
    shutil.rmtree(libraries)
    assert runs_needed() == 0

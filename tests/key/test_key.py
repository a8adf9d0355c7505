import hashlib
import json
import sqlite3
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.references import notebook, one_question, runs_needed

from grader import Assignment


def test_only_what_changed_is_run_again(springs):
    assert runs_needed() == 2 + 3 + 1
    assert runs_needed() == 0
    springs.edit("bank.yaml", "What is the mean stretch?", "Mean?")
    springs.edit("bank.yaml", "Divide by n.", "Use pstdev.")
    springs.edit("bank.yaml", "decimals: 3", "decimals: 2")
    springs.write("notes.txt", "A new file beside the reference")
    assert runs_needed() == 0
    springs.edit("bank.yaml", "mistakes:\n", "mistakes:\n  - {id: median, replace: .mean, with: .median}\n")
    assert runs_needed() == 1


def test_the_key_follows_the_reference_and_its_data(springs):
    assert springs.key()["mean"] == 12.875
    springs.edit("springs.py", "load = 1", "load = 2")
    assert springs.key()["mean"] == 25.75
    springs.write("stretches.txt", "1.5 11 14 19")
    assert springs.key()["mean"] == 22.75
    springs.write("other.txt", "1 3")
    assert springs.key("--data", "stretches=other.txt")["mean"] == 4


@pytest.mark.parametrize(
    ("script", "file", "before", "after"),
    [
        ("from helper import x", "helper.py", "x = 1", "x = 2"),
        ("from lib.deep import x", "lib/deep.py", "x = 1", "x = 2"),
        ("x = int(open('da' + 'ta.txt').read())", "data.txt", "1", "2"),
        ("import subprocess; x = int(subprocess.check_output(['cat', 'unseen.txt']))", "unseen.txt", "1", "2"),
    ],
)
def test_the_key_follows_whatever_the_reference_reads(desk, script, file, before, after):
    one_question(desk, script)
    desk.write(file, before)
    assert desk.key() == {"x": 1}
    desk.write(file, after)
    assert desk.key() == {"x": 2}


def test_a_new_file_in_a_listed_folder_changes_the_key(desk):
    one_question(desk, "import glob; x = len(glob.glob('parts/*'))")
    desk.write("parts/a", "")
    assert desk.key() == {"x": 1}
    desk.write("parts/b", "")
    assert desk.key() == {"x": 2}


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("x = 1\nx = 1 / 0", "ref.py:2: The reference failed, so nothing was marked. ZeroDivisionError"),
        ("x = 1\nx = (", "ref.py:2: The reference failed, so nothing was marked. SyntaxError"),
        ("x = 1\nwhile True: pass", "ref.py:2: The reference failed, so nothing was marked. It was still running"),
        ("import sys\nsys.exit(3)", "ref.py:2: The reference failed"),
        ("import os\nos.abort()", "ref.py:2: The reference failed, so nothing was marked. Its process ended"),
        ("x = 1\nx = input()", "ref.py:2: The reference failed, so nothing was marked. EOFError"),
        ("import random\nx = random.random() * 1e6", "bank.yaml:4: Question 'x': Two runs"),
        ("import numpy.random\nx = numpy.random.rand() * 1e6", "bank.yaml:4: Question 'x': Two runs"),
    ],
)
def test_a_faulty_reference_is_reported_and_grades_nobody(desk, script, words):
    one_question(desk, script, top="time_limit: 2")
    desk.write("class.csv", "student,x\na,1\nb,2")
    assert words in desk.run("grade", "bank.yaml", "class.csv", "--out", "out", status=1).stderr
    assert not (desk.path / "out").exists()


def test_the_reference_runs_as_an_ordinary_script(desk):
    script = """
        import pathlib, pickle, sys
        class Box: size = 3
        DATA = pathlib.Path(__file__).parent / "old.txt"
        if __name__ == "__main__":
            print("noise")
            x = pickle.loads(pickle.dumps(Box())).size * int(DATA.read_text()) * len(sys.argv)
            sys.exit(0)
        """
    one_question(desk, script, top="data: {DATA: new.txt}", name="solution/ref.py")
    desk.write("new.txt", "5")
    assert desk.key() == {"x": 15}


def test_runs_share_no_state_and_leave_the_instructors_output_alone(desk):
    script = """
        import json, time
        json.leak = getattr(json, "leak", 0) + 1
        open("result.txt", "w").write(str(10))
        time.sleep(0.05)
        x = int(open("result.txt").read()) + json.leak
        """
    mistakes = [{"id": f"m{n}", "replace": "str(10)", "with": f"str({n})"} for n in range(4)]
    one_question(desk, script, top=f"mistakes: {json.dumps(mistakes)}")
    desk.write("result.txt", "the instructor's")
    key = Assignment("bank.yaml").key()
    assert [key.answers["x"], *(cause.values["x"] for cause in key.causes)] == [11, 1, 2, 3, 4]
    assert desk.read("result.txt") == "the instructor's"
    assert runs_needed() == 0


def test_a_mistake_that_fails_or_hangs_is_left_out(springs):
    broken = (
        "  - {id: crash, replace: pstdev, with: nothing}\n  - {id: hang, replace: load = 1, with: 'while 1: pass'}\n"
    )
    springs.edit("bank.yaml", "mistakes:\n", f"time_limit: 1\nmistakes:\n{broken}")
    springs.write("class.csv", "student,mean,spread,stiffest\na,12.875,4.219,steel")
    assert springs.grade("class.csv")["a"]["score"] == 3
    assert "'crash' is left out" in springs.output
    assert "'hang' is left out" in springs.output
    assert runs_needed() == 0


def test_edits(desk):
    mistakes = """mistakes:
  - {id: every, replace: "2", with: "3", common: true}
  - {id: second, replace: "2", with: "5", occurrence: 2, common: true}
  - {id: swap, edits: [{replace: a -, with: b -}, {replace: "- 1", with: "- 4"}]}
  - {id: other_way, harmless: true, replace: "x =", with: "x = 100 +"}"""
    one_question(desk, "a, b = 2, 20\nx = a - 1", "x * 2", mistakes.replace("- 1", " 1").replace("- 4", " 4"))
    key = Assignment("bank.yaml").key()
    # The two common ones touch the same text, so they make no pair.
    assert {cause.mistakes: cause.values["x"] for cause in key.causes} == {("every",): 6, ("second",): 2, ("swap",): 32}
    assert key.accepted["x"] == [2, 202]


def test_seen_follows_an_expression_through_edits(desk):
    script = """
        scores = []
        for n in (1, 2, 3):
            scores.append(n)
            print(f"total {sum(scores):.1f}")
        print(sum( scores ) * 0)
        """
    mistakes = """mistakes:
  - {id: inside, replace: "sum(scores)", with: "max(scores)"}
  - {id: with_context, replace: "print(sum( scores )", with: "print(len( scores )"}
  - {id: wrapped, replace: "sum(scores)", with: "10 * sum(scores)"}"""
    one_question(desk, script, 'seen("sum(scores)")[1] + seen("sum(scores)")[3] / 10', mistakes)
    key = Assignment("bank.yaml").key()
    assert [key.answers["x"], *(cause.values["x"] for cause in key.causes)] == [3.6, 2.6, 3.3, 30.6]


def test_a_reused_variable_is_pointed_out_and_seen_reaches_each_value(desk):
    one_question(desk, "auc = 0.995\nprint(auc, auc)\nauc = 1.0", "auc")
    assert "assigns in several places (line 1; line 3)" in desk.run("key", "bank.yaml").stderr
    one_question(desk, "auc = 0.995\nprint(auc, auc)\nauc = 1.0", 'seen("auc")[-2]')
    assert desk.key() == {"x": 0.995}
    assert desk.run("key", "bank.yaml").stderr == ""


def test_a_notebook_as_people_write_it(desk):
    cells = notebook(
        "!wget https://example.com/data.txt \\\n  -O data.txt\n%matplotlib inline\nimport matplotlib.pyplot as plt",
        "%%time\nrest = (17\n  % 5)\nfiles = !ls\nfor _ in []:\n    !echo inside",
        "%time n = int(open('data.txt').read())\ndisplay(n)\nundefined_name",
        "    from __future__ import annotations\n    get_ipython().system('ls')\n    plt.plot([1, 2])",
        "plt.plot([2, 1])\nplt.savefig('second.png')\nplt.show()\nx = n + rest",
    )
    top = "data: {n: {path: mine.txt, replaces: data.txt}}"
    one_question(desk, cells, top=top, name="solution.ipynb")
    desk.write("mine.txt", "40")
    assert "solution.ipynb, cell 4, line 3: " in desk.run("key", "bank.yaml", status=1).stderr
    one_question(desk, cells, top=top + "\nedits: [{replace: undefined_name, with: ''}]", name="solution.ipynb")
    assert desk.key() == {"x": 42}
    assert "skipped cell 2: %matplotlib inline" in desk.run("key", "bank.yaml").stderr
    assert {"1", "second"} <= Assignment("bank.yaml").key().figures.keys()
    assert desk.read("solution.ipynb") == cells


def test_a_cell_magic_that_cannot_run_is_named(desk):
    one_question(desk, notebook("x = 1", "%%bash\nls"), name="solution.ipynb")
    assert "cell 3, line 1: The cell magic %%bash" in desk.run("key", "bank.yaml", status=1).stderr


def test_computed_values_of_every_shape(desk):
    desk.write(
        "ref.py", "import numpy as np, pandas as pd\nby_c = pd.DataFrame({'std': [3, 4], 'mean': [1, 2]}, [1e-3, 1])"
    )
    desk.write(
        "bank.yaml",
        """
        reference: ref.py
        questions:
          - {id: t, type: table, prompt: P, rows: [1, 0.001], columns: [mean, std], value: by_c}
          - {id: m, type: multiple, prompt: P, options: [mean, std, max], value: by_c.columns}
          - {id: c, type: choice, prompt: P, options: [Yes, No], value: np.True_}
          - {id: tie, type: choice, prompt: P, options: [1, 2, 3], value: np.int64(1), accept: "[2]"}
          - {id: n, type: number, prompt: P, abs: 0, value: np.float32(0.1)}
          - {id: w, type: text, prompt: P, value: by_c.mean().idxmax()}
        """,
    )
    answers = {"t": "2 4 1 3", "m": "mean, std", "c": "yes", "tie": "2", "n": "0.1", "w": "STD"}
    assert Assignment("bank.yaml").mark(answers).score == 6


def test_data_is_downloaded_once_and_checked(desk):
    content = str(desk.path).encode()
    desk.write("site/data.txt", content)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=desk.path / "site"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    top = f"data: {{path: {{url: 'http://127.0.0.1:{server.server_port}/data.txt', sha256: %s}}}}"
    script = "path = 'elsewhere'\nx = len(open(path).read())"
    try:
        one_question(desk, script, top=top % ("0" * 64))
        assert "SHA-256 is not the bank's" in desk.run("key", "bank.yaml", status=1).stderr
        one_question(desk, script, top=top % hashlib.sha256(content).hexdigest())
        assert desk.key() == {"x": len(content)}
    finally:
        server.shutdown()
        server.server_close()
    assert runs_needed() == 0


def test_the_key_follows_a_database_and_a_file_that_appears(desk):
    script = """
        import os, sqlite3
        x = sqlite3.connect(f"d{2020 + 7}.db").execute("PRAGMA user_version").fetchone()[0]
        x += 10 * os.path.exists("fix.txt")
        """
    one_question(desk, script)
    for version in (1, 2):
        with closing(sqlite3.connect("d2027.db")) as database:
            database.execute(f"PRAGMA user_version = {version}")
        assert desk.key() == {"x": version}
    desk.write("fix.txt", "")
    assert desk.key() == {"x": 12}


@pytest.mark.parametrize(
    "script",
    [
        "import matplotlib.pyplot as plt\nplt.imshow([[1]])\nbar = plt.colorbar()\nx = 1",
        "x = int(open('n.txt').read())\nopen('n.txt', 'w').write(str(x))",
        "x = int(open('n.txt', 'r+').read())",
    ],
)
def test_what_runs_by_hand_runs_here(desk, script):
    desk.write("n.txt", "1")
    one_question(desk, script)
    assert desk.key() == {"x": 1}


def test_a_reference_that_depends_on_the_order_of_a_set_is_caught(desk):
    one_question(desk, "x = int(''.join({str(n) for n in range(10, 30)})[:14])")
    assert "Two runs" in desk.run("key", "bank.yaml", "--jobs", "1", status=1).stderr


def test_a_mistake_may_edit_a_varied_name_or_bracket_what_is_seen(desk):
    top = """vary: {n: [5]}
mistakes: [{id: own, replace: n = 1, with: n = 42}, {id: inverse, replace: abs(n), with: (1 / n)}]"""
    one_question(desk, "n = 1\nprint(abs(n))", 'seen("abs(n)")[0]', top)
    key = Assignment("bank.yaml").key()
    assert [key.answers["x"], *(cause.values["x"] for cause in key.causes)] == [5, 42, 0.2]


def test_a_tables_labels_find_their_keys_or_the_bank_is_refused(desk):
    desk.write("ref.py", "k = {25: 1, 55: 2}")
    bank = "reference: ref.py\nquestions: [{id: k, type: table, prompt: P, rows: [%s], value: k}]"
    desk.write("bank.yaml", bank % "55 °C, 25 °C")
    assert desk.key() == {"k": [2, 1]}
    desk.write("bank.yaml", bank % "55 °C, cold")
    assert "in order" in desk.run("key", "bank.yaml", status=1).stderr

"""Runs that hang, grow or are killed, and a cache that cannot be used."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from support.references import answers, one_question, runs_needed

from grader import Assignment, GraderError


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def signals(tmp_path_factory, monkeypatch):
    """A folder through which a test and a run can talk, since no view covers what the environment names."""
    folder = tmp_path_factory.mktemp("signals")
    monkeypatch.setenv("SIGNALS", str(folder))
    from grader.runs.execute import stop_workers

    stop_workers()  # Those of earlier tests have another environment.
    yield folder
    stop_workers()


SIGNALS = "import os, pathlib, subprocess, sys, time\nsignals = pathlib.Path(os.getenv('SIGNALS'))\n"
START_A_CHILD = """
child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'], start_new_session=True)
(signals / 'draft').write_text(f'{os.getpid()} {child.pid}')
(signals / 'draft').replace(signals / 'pids')
"""


@pytest.mark.usefixtures("either_way")
def test_a_run_is_stopped_at_its_memory_limit(desk):
    one_question(desk, "import time\nblock = b'x' * 400_000_000\ntime.sleep(0.5)\nx = 1", top="memory_limit: 200")
    with pytest.raises(GraderError, match=r"over 200 MB of memory.*raise 'memory_limit:'"):
        answers()
    desk.edit("bank.yaml", "memory_limit: 200", "memory_limit: 900")
    assert answers() == [1]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("end", ["x = 1", "time.sleep(600)"])
def test_no_process_outlives_its_run(desk, signals, end):
    one_question(desk, SIGNALS + START_A_CHILD + end, top="time_limit: 3")
    with suppress(GraderError):
        answers()
    assert eventually(lambda: all(has_ended(int(pid)) for pid in (signals / "pids").read_text().split()))


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGINT", "SIGKILL"])
def test_nothing_is_left_when_the_grader_is_ended(desk, signals, name):
    one_question(desk, SIGNALS + START_A_CHILD + "time.sleep(600)", top="time_limit: 600")
    (temporary := signals / "temporary").mkdir()
    start = "import signal, grader.cli; signal.signal(1, signal.SIG_DFL); signal.signal(2, signal.default_int_handler)"
    command = [sys.executable, "-c", f"{start}; grader.cli.main()", "key", "bank.yaml"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(temporary)}, start_new_session=True) as grader:
        assert eventually((signals / "pids").exists)
        os.killpg(grader.pid, getattr(signal, name))
    assert eventually(lambda: all(has_ended(int(pid)) for pid in (signals / "pids").read_text().split()))
    assert eventually(lambda: not os.listdir(temporary))


def test_a_mistake_that_never_ends_is_waited_for_once(desk, signals):
    script = SIGNALS + "n = 1\nstep = 1\nx = n + 0\nif not step: (signals / str(os.getpid())).touch(); time.sleep(600)"
    mistakes = [
        {"id": "endless", "replace": "step = 1", "with": "step = 0", "common": True},
        {"id": "other", "replace": "n + 0", "with": "n + 10", "common": True},
    ]
    one_question(desk, script, top=f"time_limit: 2\nvary: {{n: [1, 2, 3]}}\nmistakes: {json.dumps(mistakes)}")
    homework = Assignment("bank.yaml")
    keys = homework.keys(homework.bank.variants[:2]) + homework.keys(homework.bank.variants[2:])
    assert [[cause.values["x"] for cause in key.causes] for key in keys] == [[11], [12], [13]]
    assert all("'endless' is left out" in key.failed_mistakes[0] for key in keys)
    again = Assignment("bank.yaml")
    again.keys(again.bank.variants)
    assert again.runner.executed == 0
    assert len(os.listdir(signals)) == 1


@pytest.mark.parametrize(
    "trouble",
    ["os.kill(os.getpid(), 9)", "os.kill(os.getppid(), 9); time.sleep(600)", "time.sleep(600)", "raise MemoryError"],
)
def test_a_harmless_edit_that_is_cut_short_lowers_no_score(desk, signals, trouble):
    script = SIGNALS + f"x = 1\nif x == 2 and os.listdir(signals): {trouble}"
    top = "time_limit: 2\nmistakes: [{id: other_way, harmless: true, replace: x = 1, with: x = 2}]"
    one_question(desk, script, top=top)
    desk.write("class.csv", "student,x\na,1\nb,2")
    (signals / "busy").touch()
    assert "'other_way' was cut short" in desk.run("grade", "bank.yaml", "class.csv", "--out", "out", status=1).stderr
    assert not (desk.path / "out").exists()
    (signals / "busy").unlink()
    assert desk.grade("class.csv")["b"]["score"] == 1


def test_a_mistake_that_was_killed_is_tried_again(desk, signals):
    script = SIGNALS + "x = 1\nif x == 2 and os.listdir(signals): os.kill(os.getpid(), 9)"
    one_question(desk, script, top="mistakes: [{id: m, replace: x = 1, with: x = 2}]")
    (signals / "busy").touch()
    assert Assignment("bank.yaml").key().causes == ()
    (signals / "busy").unlink()
    assert Assignment("bank.yaml").key().causes[0].values == {"x": 2}


def test_a_bank_that_hangs_holds_up_no_other(desk, signals):
    bank = "reference: %s.py\ntime_limit: 600\nquestions: [{id: x, type: number, prompt: P, value: x}]"
    wait = "(signals / 'started').touch()\nwhile not (signals / 'go').exists(): time.sleep(0.05)\n"
    for number, script in enumerate([wait, "", "", ""]):
        desk.write(f"r{number}.py", f"{SIGNALS}{script}x = {number}")
        desk.write(f"b{number}.yaml", bank % f"r{number}")
    with ThreadPoolExecutor(4) as threads:
        hanging = threads.submit(answers, "b0.yaml")
        try:
            assert eventually((signals / "started").exists)
            assert list(threads.map(answers, ["b1.yaml", "b2.yaml", "b3.yaml"], timeout=120)) == [[1], [2], [3]]
            assert not hanging.done()
        finally:
            (signals / "go").touch()
        assert hanging.result() == [0]


@pytest.mark.parametrize("trouble", ["a file in its place", "a full disk", "damaged entries"])
def test_a_cache_that_cannot_be_used_changes_no_grade_and_refuses_no_work(springs, monkeypatch, trouble):
    cache = springs.path / "own-cache"
    monkeypatch.setenv("GRADER_CACHE", str(cache))
    springs.write("class.csv", "student,mean,spread,stiffest\na,12.875,4.871,steel\nb,1,2,brass")
    expected = springs.grade("class.csv")
    if trouble == "damaged entries":
        for path in filter(os.path.isfile, cache.rglob("*")):
            path.write_bytes(path.read_bytes()[:40])
    else:
        shutil.rmtree(cache)
    if trouble == "a file in its place":
        cache.write_text("")
    if trouble == "a full disk":
        replace = os.replace

        def replace_outside_the_cache(draft, path):
            if str(path).startswith(str(cache)):
                raise OSError(28, "No space left on device")
            replace(draft, path)

        monkeypatch.setattr(os, "replace", replace_outside_the_cache)
    springs.edit("bank.yaml", "Which is stiffest?", "Which one is the stiffest?")
    assert springs.grade("class.csv") == expected
    # A kept key needs no run, and so says nothing about the cache.
    shutil.rmtree(springs.path / ".grader/keys")
    assert springs.grade("class.csv") == expected
    springs.run("render", "bank.yaml", "--out", "site")
    shutil.rmtree(springs.path / ".grader/keys")
    assert runs_needed() == (0 if trouble == "damaged entries" else 6)

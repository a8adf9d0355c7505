import json
import os
import signal
import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest
from support.paths import ROOT

from grader import Assignment, GraderError, Runner, Sheet
from grader.records import Batch

STUDENTS = [f"s{number}" for number in range(3000)]


@pytest.fixture
def varied(springs):
    springs.append("bank.yaml", "vary: {load: [1, 2, 3, 5]}\n")
    springs.edit("bank.yaml", "What is the mean stretch?", "'What is the mean stretch under {{ load }} kg?'")
    return springs


def loads():
    return {
        student: variant["load"]
        for student, variant in zip(STUDENTS, map(Assignment("bank.yaml").variant, STUDENTS), strict=True)
    }


def someone_with(load):
    return next(student for student, theirs in loads().items() if theirs == load)


def test_the_lottery_is_even_and_moves_only_who_it_must(varied):
    before = loads()
    assert all(650 < count < 850 for count in Counter(before.values()).values())
    varied.edit("bank.yaml", "[1, 2, 3, 5]", "[5, 3, 2, 1]")
    varied.edit("bank.yaml", "title: Springs", "title: Other")
    assert loads() == before
    varied.edit("bank.yaml", "[5, 3, 2, 1]", "{from: 1, to: 5}")
    assert {load for student, load in loads().items() if load != before[student]} == {4}
    varied.append("bank.yaml", "leave_out: [{load: 4}]\n")
    assert loads() == before


def test_the_lottery_never_changes(varied):
    assert [loads()[student] for student in STUDENTS[:12]] == [3, 3, 2, 5, 2, 1, 1, 3, 1, 3, 3, 1]


def test_a_student_is_marked_and_diagnosed_in_their_own_variant(varied):
    double, single = someone_with(2), someone_with(1)
    shown = json.loads(varied.run("key", "bank.yaml", "--json", "--student", double).stdout)
    assert (shown["variant"], shown["answers"]["mean"]) == ({"load": 2}, 25.75)
    results = varied.grade(
        varied.write("class.csv", f"student,mean,spread,stiffest\n{double},29.333,6.600,steel\n{single},25.75,,")
    )
    assert results[double]["diagnoses"][0] == {
        "mistakes": ["header"],
        "confidence": "likely",
        "questions": ["mean", "spread"],
        "gives": pytest.approx({"mean": 88 / 3, "spread": 6.5996633}),
    }
    assert results[single]["score"] == 0
    assert "under 2 kg" in varied.read(f"out/reports/{double}.html")


def test_only_the_runs_that_are_needed_are_made(varied):
    homework = Assignment("bank.yaml")
    sheets = [Sheet(someone_with(load), {"mean": str(12.875 * load)}) for load in (1, 2, 3)]
    homework.grade(Batch(sheets, [], []))
    assert homework.runner.executed == 3 + 1
    homework.grade(Batch([*sheets[:2], sheets[2]._replace(answers={"mean": "1"})], [], []), search=False)
    assert 4 + 4 <= homework.runner.executed <= 4 + 5


def test_a_sheet_is_not_trusted_on_its_variant(varied):
    student = someone_with(2)
    sheet = f"student: {student}\nvariant: {{load: %s}}\nanswers: {{mean: 12.875}}"
    result = varied.grade(varied.write("a.yaml", sheet % 1))[student]
    assert (result["score"], result["held"]) == (
        0,
        ["needs review: answered the variant load = 1, but was assigned load = 2"],
    )
    assert "held" not in varied.grade(varied.write("a.yaml", sheet % 2))[student]


def test_a_change_that_would_move_graded_work_is_refused(varied):
    sheet = varied.write("a.yaml", f"student: {someone_with(2)}\nanswers: {{mean: 25.75}}")
    varied.grade(sheet)
    varied.edit("bank.yaml", "[1, 2, 3, 5]", "[1, 2, 3]")
    before = varied.grade(sheet)
    varied.edit("bank.yaml", "[1, 2, 3]", "[1, 3]")
    assert varied.grade(sheet, status=1) == before
    assert "would move 1 student" in varied.output
    assert "Score" not in varied.output


def test_check_finds_unfair_variants_and_they_can_be_left_out(desk):
    desk.write("ref.py", "n = 1\nscores = {'a': 3, 'b': n, 'c': 9 * (n == 5)}\nbest = max(scores, key=scores.get)")
    desk.write(
        "bank.yaml",
        """
        reference: ref.py
        vary: {n: [5, 1, 2, 3, 4]}
        questions:
          - {id: best, type: choice, prompt: P, options: [a, b], value: best}
          - {id: share, type: number, prompt: P, value: n / 8 if n == 2 else n / 7, decimals: 1}
        """,
    )
    message = desk.run("check", "bank.yaml", status=1).stderr
    lines = sorted(line for line in message.splitlines() if line.startswith("  - "))
    assert [line[4:12] for line in lines] == ['{"n": 2}', '{"n": 3}', '{"n": 5}']
    assert all(
        w in line
        for w, line in zip(("rounding edge", "tie between a and b", "none of the options"), lines, strict=True)
    )
    desk.append("bank.yaml", message[message.index("leave_out:") :])
    desk.run("check", "bank.yaml")


def test_moodle_gets_each_variant(varied):
    varied.run("export", "bank.yaml", "--to", "moodle", "--out", "quiz.xml")
    means = [each for each in ElementTree.parse("quiz.xml").iter("question") if each.findtext("name/text") == "mean"]
    assert [float(each.findtext("answer/text")) for each in means] == [12.875, 25.75, 38.625, 64.375]
    assert "under 5 kg" in means[3].findtext("questiontext/text")


def test_an_interrupted_build_resumes(varied):
    def stop(done, total):
        if done == 3:
            raise KeyboardInterrupt

    homework = Assignment("bank.yaml", runner=Runner(progress=stop))
    with pytest.raises(KeyboardInterrupt):
        homework.keys(homework.bank.variants)
    again = Assignment("bank.yaml")
    again.keys(again.bank.variants)
    assert again.runner.executed == 4 * 6 - 3


def test_lead_scoring_variants_match_the_script_run_by_hand(desk):
    reference = ROOT / "reference"
    bank = (ROOT / "questions" / "lead-scoring.yaml").read_text().replace("../reference", str(reference))
    homework = Assignment(desk.write("bank.yaml", bank + "vary: {seed: [2, 3, 4]}\n"))

    def by_hand(seed, old="", new=""):
        source = (reference / "lead_scoring.py").read_text().replace("seed = 1", f"seed = {seed}").replace(old, new)
        source += "\nprint(val_auc, crossing, f1_threshold, cv_mean, cv_std, means[0.001], best_c)"
        environment = os.environ | {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"}
        run = subprocess.run(
            [sys.executable, "-c", source], cwd=reference, env=environment, capture_output=True, text=True
        )
        names = ("val_auc", "crossing", "f1_threshold", "cv_mean", "cv_std", "mean_c_medium", "best_c")
        return dict(zip(names, run.stdout.splitlines()[-1].split(), strict=True))

    for key in homework.keys(homework.bank.variants, "answers"):
        printed = by_hand(key.variant["seed"])
        assert {name: str(key.answers[name]) for name in printed} == printed
    sheet = by_hand(homework.variant("sample")["seed"], 'solver="liblinear", ')
    assert homework.mark(sheet, "sample").diagnoses[0][:2] == (("lbfgs",), "likely")


@pytest.fixture
def cluster():
    from distributed import Client, LocalCluster

    local = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1", silence_logs=50)
    with local, Client(local) as client:
        yield client


def test_a_cluster_gives_the_same_key_without_the_files_and_when_a_worker_dies(varied, cluster, monkeypatch):
    varied.write("helper.py", "import time\ntime.sleep(0.1)")
    varied.edit("springs.py", "import statistics", "import statistics, helper")
    local = Assignment("bank.yaml")
    expected = [(key.accepted, key.causes) for key in local.keys(local.bank.variants)]
    monkeypatch.setenv("GRADER_CACHE", str(varied.path / "second-cache"))
    victim = next(iter(cluster.run(os.getpid).values()))

    def sabotage(done, total):
        if done == 2:
            for name in ("helper.py", "stretches.txt"):
                (varied.path / name).unlink()
        if done == 6:
            os.kill(victim, signal.SIGKILL)

    remote = Assignment("bank.yaml", runner=Runner(cluster.get_executor(pure=False), progress=sabotage))
    assert [(key.accepted, key.causes) for key in remote.keys(remote.bank.variants)] == expected
    assert victim not in cluster.run(os.getpid, on_error="ignore").values()


def test_the_cluster_option(varied, cluster):
    assert varied.key("--cluster", cluster.scheduler.address, "--student", someone_with(3))["mean"] == 38.625
    assert sum(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 1


def test_a_worker_with_other_libraries_is_refused(varied, cluster):
    varied.edit("springs.py", "import statistics", "import statistics, numpy")
    (varied.path / "site-packages" / "numpy-0.1.dist-info").mkdir(parents=True)
    folder = str(varied.path / "site-packages")
    cluster.run(lambda: __import__("sys").path.insert(0, folder))
    with pytest.raises(GraderError, match=r"is refused: it has numpy 0\.1, not"):
        Assignment("bank.yaml", runner=Runner(cluster.get_executor(pure=False))).key()


def test_an_id_in_another_case_may_have_seen_another_variant(varied):
    lottery = Assignment("bank.yaml").variant
    student = next(each for each in STUDENTS if lottery(each) != lottery(each.upper()))
    sheet = varied.write(
        "a.yaml", f"student: {student.upper()}\nanswers: {{mean: {12.875 * lottery(student.upper())['load']}}}"
    )
    results = varied.grade(sheet, "--roster", varied.write("roster.csv", f"student\n{student}"))
    assert "answered the variant" in results[student]["held"][0]


def test_a_later_assignment_may_not_undo_the_variant(varied):
    varied.edit("springs.py", "load = 1", "load = 1\nload = 6")
    assert "later sets 'load = 6'" in varied.run("key", "bank.yaml", status=1).stderr

import csv
import resource
import signal
import subprocess
import sys
import threading
import time
from statistics import correlation

import pytest

from grader import Assignment
from grader.reports.overview import Overview
from grader.reports.reporter import Reporter

HEADER = "student,mean,spread,stiffest\n"
CLASS = HEADER + "a,12.875,4.219,steel\nb,14.667,3.300,steel\nc,12.875,4.871,brass\nd,99,4.219,steel\n"


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_one_sheet_is_answered_in_the_terminal(springs):
    sheet = springs.write("me.yaml", "student: me\nanswers: {mean: 14.667, spread: 4.041, stiffest: steel}")
    printed = springs.run("grade", "bank.yaml", sheet).stdout
    assert "Score: 1 / 3" in printed
    assert "The likely cause: Sample spread" in printed
    assert "Together with: First row skipped" in printed
    assert not (springs.path / "out").exists()


def test_a_possible_cause_is_a_thing_to_check(springs):
    springs.grade(springs.write("class.csv", CLASS + "e,,,brass"))
    page = springs.read("out/reports/e.html")
    assert "Worth checking" in page
    assert "likely" not in page
    assert "No mistake that we know of" in springs.read("out/reports/d.html")


@pytest.mark.parametrize(
    ("level", "shown"),
    [("receipt", []), ("marks", ["Score", "Sample spread", "Divide by n"]), ("full", None)],
)
def test_each_level_discloses_its_share(springs, level, shown):
    springs.edit("bank.yaml", "brass, bronze]", "{text: brass, feedback: Softer.}, bronze]")
    homework = Assignment("bank.yaml")
    results = [homework.mark({"spread": "4.871"}), homework.mark({"mean": "-12.875", "stiffest": "brass"})]
    everything = ["Score", "Sample spread", "Divide by n", "4.219", "opposite sign", "squared deviation", "Softer"]
    reporter = Reporter(homework.bank, level)
    seen = " ".join(reporter.page(each) + reporter.text(each) for each in results)
    assert [word for word in everything if word in seen] == (everything if shown is None else shown)


def test_a_course_can_override_a_template(springs):
    springs.write("templates/report.html", "{{ feedback.student }} has {{ feedback.score }}")
    springs.grade(springs.write("class.csv", CLASS))
    assert springs.read("out/reports/a.html") == "a has 3"
    springs.write("templates/report.html", "\n.\n{{ feedback.scor }}")
    assert (
        "report.html:2: The template" in springs.run("grade", "bank.yaml", "class.csv", "--out", "out", status=1).stderr
    )
    assert springs.read("out/reports/a.html") == "a has 3"


def test_students_text_stays_text(springs):
    students = ["../up", "Sam", "sam", "=1+1", "<script>x</script>", "con", "{{ 7*7 }}", "\x1b[2J", ".", "é" * 300]
    with open("class.csv", "w", newline="") as file:
        csv.writer(file).writerows(
            [HEADER.strip().split(","), *([each, "<img src=x>", "@x", "\x1b]0;"] for each in students)]
        )
    assert set(springs.grade("class.csv")) == set(students)
    reports = [path.name for path in (springs.path / "out" / "reports").iterdir()]
    assert len({name.lower() for name in reports}) == len(students)
    assert sorted(path.name for path in (springs.path / "out").glob("*.html")) == ["index.html"]
    for page in (springs.path / "out").rglob("*.html"):
        assert "<img src=x" not in page.read_text()
        assert "<script>x" not in page.read_text()
    assert "\n'=1+1," in springs.read("out/grades.csv")
    assert "\x1b" not in springs.output


def test_a_rerun_removes_its_own_stale_files_and_no_others(springs):
    springs.grade(springs.write("class.csv", CLASS), "--gradebook", "canvas")
    mine = {"notes.txt": b"1", "reports/mine.html": b"2", "reports/old/b.html": b"3"}
    for name, content in mine.items():
        springs.write(f"out/{name}", content)
    springs.grade(springs.write("class.csv", CLASS.replace("\nb,", "\ne,")))
    files = snapshot(springs.path / "out")
    assert "reports/e.html" in files
    assert not files.keys() & {"reports/b.html", "canvas.csv"}
    springs.grade("class.csv", "--no-reports")
    files = snapshot(springs.path / "out")
    assert {name: files[name] for name in files if name.startswith(("notes", "reports"))} == mine


def test_a_file_that_is_not_ours_is_never_replaced(springs):
    springs.write("out/grades.csv", "a term's work")
    message = springs.run("grade", "bank.yaml", springs.write("class.csv", CLASS), "--out", "out", status=1).stderr
    assert "did not write this file" in message
    assert snapshot(springs.path / "out") == {"grades.csv": b"a term's work"}


def test_a_run_that_cannot_write_leaves_the_last_output_whole(springs):
    springs.grade(springs.write("class.csv", CLASS))
    before = snapshot(springs.path / "out")
    springs.write("class.csv", CLASS.replace("99", "12.875"))

    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    command = [sys.executable, "-m", "grader", "grade", "bank.yaml", "class.csv", "--out", "out"]
    run = subprocess.run(command, preexec_fn=small_disk, capture_output=True, text=True)
    assert (run.returncode, "The last output is as it was" in run.stderr) == (1, True)
    assert snapshot(springs.path / "out") == before


def test_a_killed_run_leaves_the_last_output_whole(springs):
    springs.grade(springs.write("class.csv", CLASS))
    before = snapshot(springs.path / "out")
    springs.write("class.csv", HEADER + "".join(f"s{n},1,2,steel\n" for n in range(20_000)))
    run = subprocess.Popen([sys.executable, "-m", "grader", "grade", "bank.yaml", "class.csv", "--out", "out"])
    while not any((springs.path / "out").glob(".grader-draft-*/new/reports")):
        assert run.poll() is None
    run.kill()
    run.wait()
    assert {name: content for name, content in snapshot(springs.path / "out").items() if "draft" not in name} == before
    springs.grade(springs.write("class.csv", CLASS))
    assert snapshot(springs.path / "out") == before


def test_two_commands_on_one_folder_take_turns(springs):
    springs.write("large.csv", HEADER + "".join(f"s{n},1,2,steel\n" for n in range(3000)))
    first = subprocess.Popen([sys.executable, "-m", "grader", "grade", "bank.yaml", "large.csv", "--out", "out"])
    while not any((springs.path / "out").glob(".grader-draft-*/new/reports")):
        assert first.poll() is None
        time.sleep(0.002)
    first.send_signal(signal.SIGSTOP)
    threading.Timer(1, first.send_signal, [signal.SIGCONT]).start()
    assert list(springs.grade(springs.write("class.csv", CLASS))) == list("abcd")
    assert first.wait() == 0
    assert len(springs.read("out/grades.csv").splitlines()) == 5
    assert len(list((springs.path / "out" / "reports").iterdir())) == 4


def test_a_wrong_key_raises_an_alarm_and_the_regrade_says_who_gained(springs):
    springs.edit("springs.py", "statistics.mean(", "statistics.median(")
    springs.grade(springs.write("class.csv", CLASS + "e,12.8750,1,steel\nf,12.5,1,steel\ng,12.875,1,steel"))
    alarm = "4 of 7 answered 12.875 to"
    assert alarm in springs.output
    assert alarm in springs.read("out/index.html")
    springs.edit("springs.py", "statistics.median(", "statistics.mean(")
    springs.grade("class.csv")
    assert "4 gained and 1 lost" in springs.output
    assert "f,2,1,mean 1 → 0 (the key moved from 12.500 to 12.875)" in springs.read("out/changes.csv")
    assert "key may be wrong" not in springs.read("out/index.html")


def test_the_class_figures(springs):
    homework = Assignment("bank.yaml")
    results = homework.grade(homework.read(springs.write("class.csv", CLASS + "e,99.0002,1,bronze"))).results
    overview = Overview(homework.bank, results)
    assert (overview.mean, overview.median) == (1.4, 1)
    assert overview.distribution == [("0", 1), ("1", 2), ("2", 1), ("3", 1)]
    assert (overview.mistakes[0].mistake.id, overview.mistakes[0].likely) == ("header", 1)
    assert overview.unexplained()[0] == ("mean", "99.000", 2)
    assert overview.questions[1].right == 0.4
    assert overview.questions[1].discrimination == pytest.approx(correlation([1, 0, 0, 1, 0], [2, 1, 1, 1, 0]))


def test_grading_with_a_warm_key_imports_nothing_heavy(springs):
    springs.grade(springs.write("class.csv", CLASS))
    code = "import sys; from grader.cli import main; main(standalone_mode=False); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code, "grade", "bank.yaml", "class.csv"], capture_output=True, text=True
    )
    loaded = set(run.stdout.splitlines()[-1].split())
    assert "jinja2" in loaded
    assert not loaded & {"numpy", "pandas", "sklearn", "pydantic", "markdown_it", "rich", "fastapi", "subprocess"}


def test_the_class_page_finds_any_student_of_a_large_class(springs, page):
    rows = "".join(f"s{n:03},Sample {'Zoë' if n == 444 else n},12.875,4.219,steel\n" for n in range(450))
    springs.grade(springs.write("class.csv", f"student,name,mean,spread,stiffest\n{rows}"))
    page.goto((springs.path / "out" / "index.html").as_uri())
    page.get_by_role("button", name="Show more").click()
    assert page.get_by_role("status").text_content() == "Showing 400 of 450."
    page.get_by_label("Search").fill("zoe")
    page.get_by_role("link", name="s444").click()
    assert page.title() == "Springs: Sample Zoë"

"""Each feature at a usual size and at ten times that: scale.py. It needs Chromium and the dev extra."""

import json
import os
import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from harness import BANK, GRADER, show, simulated_rows, timed, write_class
from playwright.sync_api import sync_playwright

import grader

SCRIPT = "import math\nseed = 1\nfactor = 1.0\nvalues = [math.sin(seed + n) * factor + 2 for n in range(1000)]\n"


def question_fields(n):
    """Numbers, choices and tables take turns."""
    if n % 3 == 0:
        return {"type": "number", "value": f"values[{n}]", "decimals": 3}
    if n % 3 == 1:
        return {"type": "choice", "options": [1, 2, 3], "value": f"round(values[{n}])", "closest": True}
    return {"type": "table", "columns": ["a", "b"], "value": f"values[{n}:{n + 2}]", "sig": 3}


def synthetic_bank(folder, questions=50, mistakes=24, variants=1):
    """A reference that takes no time, so that what is measured is the grader."""
    folder.mkdir(exist_ok=True)
    (folder / "reference.py").write_text(SCRIPT)
    bank = {
        "reference": "reference.py",
        "practice": True,
        "vary": {"seed": {"from": 1, "to": variants}},
        "mistakes": [{"id": f"m{n}", "replace": "1.0", "with": f"{1.01 + n / 100}"} for n in range(mistakes)],
        "questions": [
            {"id": f"q{n}", "prompt": f"What is $v_{{{n}}}$, from `values`?", **question_fields(n)}
            for n in range(questions)
        ],
    }
    (folder / "bank.yaml").write_text(json.dumps(bank, indent=1))
    return folder / "bank.yaml"


def synthetic_class(bank, count):
    """Half of the students are right, and each of the others made one of the bank's mistakes."""
    homework, rng = grader.Assignment(bank), random.Random(0)
    key = homework.key()
    sheets = [key.answers] * len(key.causes) + [cause.values for cause in key.causes]
    rows = ([str(values[name]) for name in homework.bank.by_id] for values in rng.choices(sheets, k=count))
    return write_class(bank.with_name("class.csv"), ["student", *homework.bank.by_id], rows)


def seconds(work):
    """The median time of three calls."""

    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(3))


def term(scratch, students):
    """A course of 30 banks with six questions each, and a table of answers for each bank."""
    folder, rng = scratch / f"term{students}", random.Random(0)
    names = [f"q{number}" for number in range(6)]
    questions = [{"id": name, "type": "number", "prompt": name, "answer": 1} for name in names]
    bank = {"due": "2026-10-01 18:00", "late": {"per_day": 0.1}, "questions": questions}
    (folder / "questions").mkdir(parents=True)
    (folder / "course.yaml").write_text("time_zone: America/New_York\nroster: roster.csv")
    write_class(folder / "roster.csv", ["student"], [[]] * students)
    for number in range(30):
        (folder / "questions" / f"hw{number}.yaml").write_text(json.dumps(bank))
        (folder / "submissions" / f"hw{number}").mkdir(parents=True)
        rows = ([f"2026-10-0{rng.choice('1112')} 12:00", *rng.choices("11112", k=6)] for _ in range(students))
        write_class(folder / "submissions" / f"hw{number}" / "class.csv", ["student", "submitted", *names], rows)
    return folder


def main(scratch, browser):
    os.environ["GRADER_CACHE"] = str(scratch / "cache")
    out, page = scratch / "out", browser.new_page()

    def compare(label, sizes, measure):
        small, large = map(measure, sizes)
        show(f"{label}: {sizes[0]:,} and {sizes[1]:,}", f"{small:.2f}, {large:.2f} s", large / small, at_most=11)

    def command(*arguments, cold=False, **options):
        """The seconds that a `grader` command takes. `cold` empties the cache before each repeat."""

        def before():
            shutil.rmtree(out, ignore_errors=True)
            if cold:
                for name in ("runs", "banks"):
                    shutil.rmtree(scratch / "cache" / name, ignore_errors=True)

        return timed([*GRADER, *arguments], 3, before, **options).seconds

    def open_and_draw():
        page.goto((out / "index.html").as_uri())
        page.evaluate("new Promise(requestAnimationFrame)")

    def bank(**size):
        return synthetic_bank(scratch / "course", **size)

    def graded(students=300, **size):
        return command("grade", bank(**size), synthetic_class(bank(**size), students), "--out", out)

    def rendered(count):
        command("render", bank(questions=count), "--out", out)
        return seconds(open_and_draw)

    homework = grader.Assignment(BANK)

    def lead_class(count):
        return write_class(scratch / "class.csv", ["student", *homework.bank.by_id], simulated_rows(homework, count))

    def through_the_api(count):
        table = lead_class(count)

        def work():
            fresh = grader.Assignment(BANK)
            fresh.grade(fresh.read(table))

        return seconds(work)

    def class_page(count):
        command("grade", BANK, lead_class(count), "--out", out, "--no-reports")
        return seconds(open_and_draw)

    def sheet_files(count):
        folder = scratch / f"sheets{count}"
        folder.mkdir()
        for number, row in enumerate(simulated_rows(homework, count)):
            answers = "".join(f"  {name}: {text}\n" for name, text in zip(homework.bank.by_id, row, strict=True))
            (folder / f"{number}.yaml").write_text(f"student: s{number}\nanswers:\n{answers}")
        return command("grade", BANK, folder, "--out", out, "--no-reports")

    students, questions = (1000, 10_000), (50, 500)
    compare("Students, grade with reports", students, lambda n: command("grade", BANK, lead_class(n), "--out", out))
    compare(
        "Students, gradebook of 30 banks",
        (500, 5000),
        lambda n: command("gradebook", "--out", out, cwd=term(scratch, n)),
    )
    compare("Students, a YAML file each", students, sheet_files)
    compare("Students, Python API", students, through_the_api)
    compare("Students, class page in Chromium", students, class_page)
    compare("Questions, cold key", questions, lambda n: command("key", bank(questions=n), cold=True))
    compare("Questions, grade 300 with reports", questions, lambda n: graded(questions=n))
    compare("Questions, check", questions, lambda n: command("check", bank(questions=n)))
    compare("Questions, render", questions, lambda n: command("render", bank(questions=n), "--out", out))
    compare("Questions, quiz page in Chromium", questions, rendered)
    compare(
        "Questions, Moodle export",
        questions,
        lambda n: command("export", bank(questions=n), "--to", "moodle", "--out", out / "x"),
    )
    compare("Mistakes, cold key", (24, 240), lambda n: command("key", bank(mistakes=n), cold=True))
    compare("Mistakes, grade 300 with reports", (24, 240), lambda n: graded(mistakes=n))
    compare("Mistakes, check", (24, 240), lambda n: command("check", bank(mistakes=n)))
    compare("Variants, cold key", (200, 2000), lambda n: command("key", bank(variants=n), cold=True))
    compare("Variants, grade 300 with reports", (20, 200), lambda n: graded(variants=n))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        main(Path(folder), playwright.chromium.launch(executable_path=shutil.which("chromium")))

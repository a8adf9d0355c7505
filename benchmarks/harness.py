"""What the benchmarks share: timing whole processes, making classes, and printing figures beside targets."""

import compileall
import csv
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
BANK = ROOT / "questions" / "lead-scoring.yaml"
LEADS = ROOT / "reference" / "data" / "leads.csv"
#: Where ML Zoomcamp's own data lies in a folder that is given as --outside.
OUTSIDE_LEADS = Path("data", "course_lead_scoring_2026.csv")
GRADER = [sys.executable, "-m", "grader"]

# An installed package has its bytecode; a checkout may be set never to write any.
compileall.compile_dir(ROOT / "grader", quiet=1)


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def timed(command, repeats=1, before=None, **options):
    """The median time and the peak memory of a process. `before` runs, untimed, ahead of each repeat."""
    times, peak = [], 0
    for _ in range(repeats):
        if before:
            before()
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
        _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - start)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"Failed: {' '.join(map(str, command))}")
        peak = max(peak, usage.ru_maxrss / 1024)
    return Timing(statistics.median(times), peak)


def show(label, figure, ratio=None, at_most=None, at_least=None):
    """Print one row: a figure, the ratio that it makes, and whether that ratio meets its target."""
    verdict = ""
    if at_most is not None:
        verdict = f"target ≤ {at_most}: {'met' if ratio <= at_most else 'MISSED'}"
    elif at_least is not None:
        verdict = f"target ≥ {at_least}: {'met' if ratio >= at_least else 'MISSED'}"
    shown_ratio = "" if ratio is None else f"{ratio:.2f}"
    print(f"{label:58} {figure:>12} {shown_ratio:>8}  {verdict}", flush=True)


def write_class(path, header, rows):
    """A table of these rows of answers, each with a student's id in front."""
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows([f"s{number:06}", *row] for number, row in enumerate(rows))
    return path


def simulated_rows(homework, count, seed=0, unlisted=0.05):
    """Students who are right or made a listed mistake, at their own digits, with or without the working.

    The share `unlisted` got numbers that nobody else has, so nothing about their sheets can be reused. The values come
    from the key, so these rows are fit for timing only: cohort.py makes the classes that accuracy is measured on.
    """
    rng, key = random.Random(seed), homework.key()
    mistaken = [values for cause in key.causes for values in (cause.values, *cause.samples)]
    for _ in range(count):
        values = key.answers if rng.random() < 0.5 else rng.choice(mistaken)
        places = rng.choice([3, 3, 4, 6, 17])
        shows_working = rng.random() < 0.5
        is_unlisted = rng.random() < unlisted
        style = rng.choice(["{}", "{}", "{}", " {}", "np.float64({})"])
        row = []
        for question in homework.bank.questions:
            value = values[question.id]
            if question.type == "number":
                if is_unlisted:
                    value *= rng.uniform(0.9, 1.1)
                value = style.format(round(value, places))
            is_answered = question.points > 0 or (shows_working and rng.random() < 0.95)
            row.append(value if is_answered else "")
        yield row


def bank_copy(folder, extra="", name="lead-scoring.yaml"):
    """The lead-scoring bank, elsewhere, with more settings."""
    path = Path(folder, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(BANK.read_text().replace("../reference", str(ROOT / "reference")) + extra)
    return path

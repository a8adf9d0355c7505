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
    verdict = ""
    if at_most or at_least:
        met = ratio <= at_most if at_most else ratio >= at_least
        verdict = f"target {'≤' if at_most else '≥'} {at_most or at_least}: {'met' if met else 'MISSED'}"
    print(f"{label:58} {figure:>12} {'' if ratio is None else f'{ratio:8.2f}':>8}  {verdict}", flush=True)


def write_class(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header, *([f"s{number:06}", *row] for number, row in enumerate(rows))])
    return path


def simulated_rows(homework, count, seed=0, unlisted=0.05):
    """Students who are right or made a listed mistake, at their own digits, with or without the working.

    The share `unlisted` got numbers that nobody else has, so nothing about their sheets can be reused.
    """
    rng, key, questions = random.Random(seed), homework.key(), homework.bank.questions
    made = [values for cause in key.causes for values in (cause.values, *cause.samples)]
    for _ in range(count):
        values = key.answers if rng.random() < 0.5 else rng.choice(made)
        digits, working, scale = rng.choice([3, 3, 4, 6, 17]), rng.random() < 0.5, rng.random() < unlisted
        style, row = rng.choice(["{}", "{}", "{}", " {}", "np.float64({})"]), []
        for question in questions:
            value = values[question.id]
            if question.type == "number":
                value = style.format(round(value * (rng.uniform(0.9, 1.1) if scale else 1), digits))
            row.append(value if question.points or (working and rng.random() < 0.95) else "")
        yield row


def bank_copy(folder, extra="", name="lead-scoring.yaml"):
    """The lead-scoring bank, elsewhere, with more settings."""
    path = Path(folder, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(BANK.read_text().replace("../reference", str(ROOT / "reference")) + extra)
    return path

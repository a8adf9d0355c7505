"""Whole processes, side by side with the baselines: speed.py BASELINE_FOLDER [key] [grade] [variants]."""

import csv
import os
import shutil
import sys
import tempfile
from pathlib import Path

from harness import BANK, GRADER, bank_copy, show, simulated_rows, timed, write_class

import grader


def main(baseline, parts, scratch):
    data = baseline.parent / "data" / "course_lead_scoring_2026.csv"
    with_data = ["--data", f"leads={data}"]
    cache, out = scratch / "cache", scratch / "out"
    os.environ["GRADER_CACHE"] = str(cache)

    def empty(folder):
        return lambda: shutil.rmtree(folder, ignore_errors=True)

    solve = timed([sys.executable, baseline / "course_style.py", data], 5).seconds
    show("course_style.py", f"{solve:.2f} s")
    if "key" in parts:
        cold = timed([*GRADER, "key", BANK, *with_data], 3, empty(cache)).seconds
        show("Cold key", f"{cold:.2f} s", cold / solve, at_most=8)

    if "grade" in parts:
        homework = grader.Assignment(BANK, data={"leads": data})
        header = ["student", *homework.bank.by_id]

        def against_pandas(label, table, target, *options, repeats=7):
            theirs = timed([sys.executable, baseline / "pandas_grader.py", table, scratch / "pandas.csv"], 7).seconds
            ours = timed([*GRADER, "grade", BANK, table, *with_data, "--out", out, *options], repeats, empty(out))
            show(f"{label} (pandas: {theirs:.2f} s)", f"{ours.seconds:.2f} s", ours.seconds / theirs, at_most=target)
            return ours

        def simulated(count, **options):
            return write_class(scratch / "class.csv", header, simulated_rows(homework, count, **options))

        against_pandas("One sheet, with its report", simulated(1, seed=2), 1)
        with open(baseline.parent / "cohorts" / "simulated.csv", newline="") as file:
            cohort = [row[1:] for row in csv.reader(file)][1:]
        repeated = write_class(scratch / "class.csv", header, (cohort[n % len(cohort)] for n in range(10_000)))
        against_pandas("10,000 sheets: the cohort repeated", repeated, 2, "--no-reports")
        against_pandas("The same, with reports", repeated, 16, repeats=3)
        small = against_pandas("10,000 sheets: a varied class", simulated(10_000), 2, "--no-reports")
        against_pandas("The same, with reports", scratch / "class.csv", 16, repeats=3)
        against_pandas("10,000 sheets: no two alike", simulated(10_000, unlisted=1), None, "--no-reports", repeats=3)
        large = timed(
            [*GRADER, "grade", BANK, simulated(100_000), *with_data, "--out", out, "--no-reports"], 3, empty(out)
        )
        show(
            "100,000 varied sheets, against 10,000", f"{large.seconds:.2f} s", large.seconds / small.seconds, at_most=11
        )
        show("Their peak memory, in GB", f"{large.megabytes:.0f} MB", large.megabytes / 1000, at_most=1)

    if "variants" in parts:
        command = [*GRADER, "key", bank_copy(scratch, "vary: {seed: {from: 1, to: 200}}\n"), *with_data]
        two, one = (timed([*command, "--jobs", jobs], 3, empty(cache)).seconds for jobs in "21")
        show("200 variants, against course_style.py for each", f"{two:.2f} s", 200 * solve / two, at_least=25)
        show("The same on one core, against two", f"{one:.2f} s", one / two, at_least=1.7)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), sys.argv[2:] or ["key", "grade", "variants"], Path(folder))

"""Whole `grader` processes, timed beside the two scripts in baselines/. Each target is a ratio to one of those."""

import argparse
import csv
import os
import shutil
import sys
import tempfile
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path

from cohort import make_cohort, solve_causes, write_cohort
from harness import BANK, GRADER, LEADS, OUTSIDE_LEADS, bank_copy, show, simulated_rows, timed, write_class

import grader

PARTS = ("key", "grade", "variants")
COHORT_SIZE = 250
VARIANTS = 200


class Bench:
    def __init__(self, scratch, outside):
        self.scratch, self.outside = scratch, outside
        self.baselines = outside / "baseline" if outside else Path(__file__).with_name("baselines")
        self.data = outside / OUTSIDE_LEADS if outside else LEADS
        os.environ["GRADER_CACHE"] = str(scratch / "cache")
        self.empty_cache = partial(shutil.rmtree, scratch / "cache", ignore_errors=True)
        self.empty_out = partial(shutil.rmtree, scratch / "out", ignore_errors=True)

    @cached_property
    def one_solution(self):
        """The seconds that it takes to solve the homework once, as students do."""
        seconds = timed([sys.executable, self.baselines / "course_style.py", self.data], repeats=5).seconds
        show("course_style.py", f"{seconds:.2f} s")
        return seconds

    def time_cold_key(self, bank, *options):
        command = [*GRADER, "key", bank, "--data", f"leads={self.data}", *options]
        return timed(command, repeats=3, before=self.empty_cache).seconds

    def time_grading(self, table, reports, repeats, first_time=False):
        """The runs are always cached. With `first_time`, the class's diagnoses are not."""
        command = [*GRADER, "grade", BANK, table, "--data", f"leads={self.data}", "--out", self.scratch / "out"]
        if not reports:
            command.append("--no-reports")

        def start_afresh():
            self.empty_out()
            if first_time:
                shutil.rmtree(self.scratch / "cache" / "classes", ignore_errors=True)

        timed(command, 1, before=self.empty_out)
        return timed(command, repeats, before=start_afresh)

    def against_pandas(self, label, table, *, at_most, reports=False, repeats=7, first_time=False):
        script = [sys.executable, self.baselines / "pandas_grader.py", table, self.scratch / "pandas.csv"]
        theirs = timed(script, repeats=7).seconds
        ours = self.time_grading(table, reports, repeats, first_time).seconds
        show(f"{label} (pandas: {theirs:.2f} s)", f"{ours:.2f} s", ours / theirs, at_most=at_most)
        return ours

    def repeated_cohort(self, count):
        """A table in which the sheets of one labelled cohort recur, under new ids."""
        if self.outside:
            path = self.outside / "cohorts" / "simulated.csv"
        else:
            students = make_cohort([solve_causes(self.data)], COHORT_SIZE, seed=1)
            path = write_cohort(students, self.scratch / "cohort.csv")
        with open(path, newline="") as file:
            header, *rows = csv.reader(file)
        sheets = [answers for _student, *answers in rows]
        return write_class(self.scratch / "repeated.csv", header, islice(cycle(sheets), count))

    def key(self):
        solution, cold = self.one_solution, self.time_cold_key(BANK)
        show("Cold key", f"{cold:.2f} s", cold / solution, at_most=6)

    def grade(self):
        homework = grader.Assignment(BANK, data={"leads": self.data})

        def simulated(count, **options):
            rows = simulated_rows(homework, count, **options)
            return write_class(self.scratch / "class.csv", ["student", *homework.bank.by_id], rows)

        one = simulated(1, seed=2)
        self.against_pandas("One sheet, with its report", one, at_most=1, reports=True)
        self.against_pandas("The same, the first time", one, at_most=1, reports=True, first_time=True)

        repeated = self.repeated_cohort(10_000)
        self.against_pandas("10,000 sheets: the cohort repeated", repeated, at_most=2)
        self.against_pandas("The same, with reports", repeated, at_most=16, reports=True, repeats=3)

        varied = simulated(10_000)
        small = self.against_pandas("10,000 sheets: a varied class", varied, at_most=2)
        self.against_pandas("The same, with reports", varied, at_most=16, reports=True, repeats=3)
        self.against_pandas("The same, the first time", varied, at_most=2, repeats=3, first_time=True)
        all_new = simulated(10_000, unlisted=1)
        self.against_pandas("10,000 sheets: every number new and wrong", all_new, at_most=5, repeats=5)
        self.against_pandas("The same, the first time", all_new, at_most=None, repeats=1, first_time=True)

        large = self.time_grading(simulated(100_000), reports=False, repeats=3)
        show("100,000 varied sheets, against 10,000", f"{large.seconds:.2f} s", large.seconds / small, at_most=11)
        show("Their peak memory, in GB", f"{large.megabytes:.0f} MB", large.megabytes / 1000, at_most=1)

    def variants(self):
        one_by_one = VARIANTS * self.one_solution
        bank = bank_copy(self.scratch, f"vary: {{seed: {{from: 1, to: {VARIANTS}}}}}\n")
        two_cores = self.time_cold_key(bank, "--jobs", "2")
        label = f"{VARIANTS} variants, against course_style.py for each"
        show(label, f"{two_cores:.2f} s", one_by_one / two_cores, at_least=25)
        one_core = self.time_cold_key(bank, "--jobs", "1")
        show("The same on one core, against two", f"{one_core:.2f} s", one_core / two_cores, at_least=1.7)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to time")
    parser.add_argument(
        "--outside",
        type=lambda text: Path(text).resolve(),
        help=f"a folder whose baseline/, cohorts/simulated.csv and {OUTSIDE_LEADS} replace this repository's",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.outside)
        for part in options.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()

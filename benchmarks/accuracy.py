"""Marks and diagnoses of a generated class, against its labels. The exit status is 1 if a target is missed.

The sheets come from the student-style baseline, not from the reference. They are solved under other OpenBLAS kernels
than the key is, which is what another student's CPU amounts to.
"""

import argparse
import multiprocessing
import os
import pickle
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from cohort import make_cohort, solve_causes, write_cohort
from harness import BANK, LEADS, OUTSIDE_LEADS
from scoring import score

import grader


def solve_under(kernel, data):
    """OpenBLAS picks its kernel as it loads, so this takes a new process."""
    with mock.patch.dict(os.environ, OPENBLAS_CORETYPE=kernel), multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(solve_causes, [data])


def solved_on_machines(kernels, data, folder):
    """What each kernel gives for every cause. A kernel whose file is in `folder` is not run again."""
    folder.mkdir(parents=True, exist_ok=True)
    machines = []
    for kernel in kernels:
        kept = folder / f"{data.stem}-{kernel}.pickle"
        if not kept.exists():
            kept.write_bytes(pickle.dumps(solve_under(kernel, data)))
        machines.append(pickle.loads(kept.read_bytes()))
    return machines


def show_measure(measure):
    verdict = "met" if measure.met else "MISSED"
    print(f"{measure.meaning:58} {measure.held:5}/{measure.total:<5} target {measure.target:.0%}: {verdict}")
    causes = Counter(" + ".join(sorted(student.mistakes)) or "no mistake" for student in measure.missed)
    for cause, count in causes.most_common(5):
        print(f"    {count} with {cause}")


def main(options, scratch):
    data = options.outside / OUTSIDE_LEADS if options.outside else LEADS
    machines = solved_on_machines(options.kernels, data, options.keep or scratch)
    students = make_cohort(machines, options.students, options.seed)

    homework = grader.Assignment(BANK, data={"leads": data})
    sheets = homework.read(write_cohort(students, scratch / "class.csv"))
    homework.write(homework.grade(sheets), scratch / "out", reports=False)

    measures = score(students, scratch / "out" / "results.jsonl").values()
    for measure in measures:
        show_measure(measure)
    return 0 if all(measure.met for measure in measures) else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kernels", nargs="+", default=["Sandybridge", "Nehalem"], help="any that this CPU can run")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the baseline's answers for the next time")
    parser.add_argument("--outside", type=Path, help=f"a folder whose {OUTSIDE_LEADS} replaces the bank's data")
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(parser.parse_args(), Path(folder)))

"""What reading a student's notebook costs, beyond the reruns. The exit status is 1 if the target is missed.

python benchmarks/notebooks.py BANK NOTEBOOK...
"""

import gc
import sys
import time
from pathlib import Path
from statistics import mean

from grader import Assignment
from grader.diagnosis.plan import plan_for, traced
from grader.diagnosis.spotting.lookout import Lookout
from grader.submissions.finding import Finder
from grader.submissions.notebook import read_notebook, remarks_on

TARGET_MS = 50


def main(bank, *files):
    gc.disable()  # As `grader grade` does.
    assignment = Assignment(bank)
    finder = Finder(assignment.bank)
    lookout = Lookout(traced(assignment.builder), plan_for(assignment.builder).mutants)
    # The first notebook also pays for the imports, and for what is worked out once for the reference.
    started = time.perf_counter()
    lookout(read_notebook(files[0], Path(files[0]).read_bytes()))
    print(f"Once for the bank: {time.perf_counter() - started:.2f} s")

    notebooks, for_answers, for_signs = [], [], []
    for file in files[1:]:
        started = time.perf_counter()
        notebooks.append(read_notebook(file, Path(file).read_bytes()))
        finder(notebooks[-1])
        remarks_on(notebooks[-1])
        for_answers.append(1000 * (time.perf_counter() - started))
    # Grading reads every notebook before it looks at any code, so nothing of the first pass is still cached.
    for notebook in notebooks:
        started = time.perf_counter()
        lookout(notebook)
        for_signs.append(1000 * (time.perf_counter() - started))

    both = list(map(sum, zip(for_answers, for_signs, strict=True)))
    for what, times in (("File and answers", for_answers), ("Signs in the code", for_signs), ("Both", both)):
        print(f"{what}: mean {mean(times):.0f} ms, longest {max(times):.0f} ms, over {len(times)} notebooks")
    return int(mean(both) > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

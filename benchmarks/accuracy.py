"""Diagnosis on simulated students: accuracy.py SHARED [--kernels SkylakeX Sandybridge].

Sheets come from the student-style baseline, not from our reference, and under other OpenBLAS kernels than the
key's, which is what another student's CPU amounts to. SHARED/cohorts/score.py scores them.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import warnings
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations
from pathlib import Path

import grader

BANK = Path(__file__).parents[1] / "questions" / "lead-scoring.yaml"
#: Switches of the baseline that no listed mistake uses. Several are close cousins of one that is listed.
UNLISTED = {
    "?median_fill": {"fill": "median"},
    "?dropped_rows": {"fill": "drop"},
    "?three_folds": {"n_folds": 3},
    "?four_folds": {"n_folds": 4},
    "?split_seed_0": {"split_seed": 0},
    "?split_seed_11": {"split_seed": 11},
    "?split_seed_123": {"split_seed": 123},
    "?fold_seed_0": {"fold_seed": 0},
    "?fold_seed_2": {"fold_seed": 2},
    "?fold_seed_123": {"fold_seed": 123},
    "?val_size_30": {"val_size": 0.3},
    "?no_location": {"without": ["location"]},
    "?no_income": {"without": ["annual_income"]},
    "?no_intercept": {"model": {"fit_intercept": False}},
    "?loose_tolerance": {"model": {"tol": 1e-2}},
}


def solve_all(shared, data, common):
    """Each cause's answers, by its names joined with '+'. Runs in a process of its own for each kernel."""
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(shared / "baseline"))
    import course_style

    warnings.simplefilter("ignore")
    switches = course_style.MISTAKES | UNLISTED
    causes = [(), *((name,) for name in switches), *combinations(common, 2)]
    return {
        "+".join(names): course_style.solve(data, **{k: v for name in names for k, v in switches[name].items()})
        for names in causes
    }


def students(bank, machines, count, rng):
    """Right sheets, single mistakes, mistakes in half of the homework, pairs, and unlisted mistakes."""
    names = list(bank.by_id)
    first_half = names[: names.index("cv_mean")]
    listed = [name for name in machines[0] if name and "?" not in name]
    singles = [name for name in listed if "+" not in name]
    weighted = singles + [name for name in singles if bank.mistakes[name].common]
    kinds = [[""], weighted, weighted, [name for name in listed if "+" in name], list(UNLISTED)]
    for _ in range(count):
        solved, kind = rng.choice(machines), rng.choices(range(5), [15, 45, 5, 20, 15])[0]
        cause = rng.choice(kinds[kind])
        values = dict(solved[cause])
        if kind == 2:
            spared = first_half if rng.random() < 0.5 else [name for name in names if name not in first_half]
            values |= {name: solved[""][name] for name in spared}
        yield cause.split("+") if cause else [], values, rng.random() < 0.5, rng.choice([3, 3, 4, 17])


def is_right(question, typed, right):
    if question.type == "choice":
        return typed == str(right)
    step, typed, right = Decimal(10) ** -question.decimals, Decimal(typed), Decimal(str(right))
    return abs(typed - right) <= step / 2 or len({each.quantize(step, ROUND_HALF_UP) for each in (typed, right)}) == 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--kernels", nargs="+", default=["SkylakeX", "Sandybridge"])
    parser.add_argument("--students", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder in which the baseline's runs are kept for the next time")
    parser.add_argument("--solve", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    data = options.shared / "data" / "course_lead_scoring_2026.csv"
    homework = grader.Assignment(BANK, data={"leads": data})
    bank = homework.bank
    if options.solve:
        common = [mistake.id for mistake in bank.mistakes.values() if mistake.common]
        options.solve.write_text(json.dumps(solve_all(options.shared, data, common)))
        return 0

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        files = {kernel: folder / f"{kernel}.json" for kernel in options.kernels}
        solvers = [
            subprocess.Popen(
                [sys.executable, __file__, options.shared, "--solve", file],
                env=os.environ | {"OPENBLAS_CORETYPE": kernel, "OPENBLAS_NUM_THREADS": "1"},
            )
            for kernel, file in files.items()
            if not file.exists()
        ]
        if any([solver.wait() for solver in solvers]):  # noqa: C419 (wait for all of them)
            return 1
        machines = [json.loads(file.read_text()) for file in files.values()]
        rows, labels = [], {}
        cohort = students(bank, machines, options.students, random.Random(options.seed))
        for number, (mistakes, values, working, digits) in enumerate(cohort):
            asked = [question for question in bank.questions if working or question.points]
            typed = {q.id: str(round(values[q.id], digits) if q.type == "number" else values[q.id]) for q in asked}
            wrong = [q.id for q in asked if not is_right(q, typed[q.id], machines[0][""][q.id])]
            rows.append({"student": f"s{number}", **typed})
            labels[f"s{number}"] = {"mistakes": mistakes, "working": working, "wrong": wrong}
        with open(folder / "class.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, ["student", *bank.by_id])
            writer.writeheader()
            writer.writerows(rows)
        (folder / "labels.json").write_text(json.dumps(labels))
        homework.write(homework.grade(homework.read(folder / "class.csv")), folder / "out", reports=False)
        score = options.shared / "cohorts" / "score.py"
        return subprocess.call([sys.executable, score, folder / "out" / "results.jsonl", folder / "labels.json"])


if __name__ == "__main__":
    sys.exit(main())

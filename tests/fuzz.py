"""Fuzzes the parsers that this project wrote: fuzz.py [SECONDS EACH] [SEED]. It is not part of CI."""

import os
import random
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

from grader import Assignment, GraderError, load_bank, read_roster
from grader.bank.decisions import load_decisions
from grader.notebooks.python import as_python
from grader.submissions.times import parse_time

ROOT = Path(__file__).parents[1]
SLOW_SECONDS = 1
#: Only the instructor writes these, so it is enough that they do not crash.
TRUSTED = ("cells",)
PIECES = [
    *"0123456789.,;:-+eE/%^*$_`'\"=~≈±[](){}<>&|!#\\ \t\r\n\0\xa0é²½−\u200b\ufeff",
    *("10^", "np.float64(", "1e400", "nan", "null", "```", ": ", "- ", "<<: ", "&a ", "*a", "{{ x }}", "9" * 30),
    *(
        "student",
        "answers",
        "variant",
        "submitted",
        "Response 1",
        "501: ",
        "GMT+99",
        "0001-01-01",
        "9999-12-31T23:59-23:00",
    ),
]


def mutated(text, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        source = rng.randint(0, len(text))
        piece = rng.choice([rng.choice(PIECES), rng.choice(PIECES), "", text[source : source + rng.randint(1, 30)]])
        text = (
            text[:start] + piece * rng.choice([1, 1, 1, 1, 2, 40, 3000]) + text[start + rng.choice([0, 0, 1, 5, 40]) :]
        )
    return text


def targets(folder):
    text = (ROOT / "questions" / "roc-basics.yaml").read_text()
    (folder / "quiz.yaml").write_text(text + "\ndue: 2027-01-01T00:00:00Z\nlate: {per_day: 0.1}\n")
    quiz = Assignment(folder / "quiz.yaml")
    ids = list(quiz.bank.by_id)

    def saved(name, content):
        (folder / name).write_bytes(content.encode())
        return folder / name

    def graded(name):
        def run(content):
            for result in quiz.grade(quiz.read(saved(name, content))).results:
                quiz.marker(result.key)(result.sheet)

        return run

    row = ",".join(["0.5"] * len(ids))
    decisions = f"marks: [{{student: a, question: {ids[0]}, points: 1, reason: r}}]\n"
    decisions += f"accept: [{{question: {ids[1]}, answer: [1, 2, 3, 4]}}]\n"
    return {
        "answers": (
            ["0.732", "AUC = 7.3*10^-1", "[[1 2] [3 4]]", "a, b; c", "B. x"],
            lambda t: quiz.mark(dict.fromkeys(ids, t)),
        ),
        "times": (["2026/03/02 6:05:09 PM GMT+2", "3/2/26 10:01", "46083.75"], lambda t: parse_time(t, True)),
        "tables": (
            [f"student,submitted,variant,{','.join(ids)}\na,3/2/2027 1:00,{{}},{row}\na,2027-01-01,,{row}"],
            graded("a.csv"),
        ),
        "yaml sheets": (
            [f"student: a\nvariant: {{x: [1]}}\nanswers:\n  {ids[1]}: [[1, 2], [3, 4]]\n"],
            graded("a.yaml"),
        ),
        "json sheets": (
            [f'{{"student": "a", "variant": {{"x": 1}}, "answers": {{"{ids[1]}": [[1], 2]}}}}'],
            graded("a.json"),
        ),
        "rosters": (["Student,ID,Section,email\nA,1,x,a@example.edu"], lambda t: read_roster(saved("r.csv", t))),
        "banks": (
            [text, "reference: r.py\nvary: {x: [1, {a: b}], y: {from: 1, to: 3}}\nleave_out: [{y: 1}]\n" + text],
            lambda t: load_bank(saved("b.yaml", t)),
        ),
        "decisions": (
            [decisions + "extensions: {a: 2027-02-01T00:00:00Z}"],
            lambda t: load_decisions(quiz.bank, saved("d.yaml", t)),
        ),
        "cells": (["%%time\n!ls \\\n -l\nx = (1\n % 2)\n%time y = 1"], lambda t: as_python(t.split("\n")[:200], [])),
    }


def main(seconds=30, seed=0):
    rng, failures = random.Random(seed), 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GRADER_CACHE"] = f"{folder}/cache"
        for name, (examples, run) in targets(Path(folder)).items():
            end, count, seen = time.monotonic() + seconds, 0, set()
            while time.monotonic() < end:
                text, start, problem = mutated(rng.choice(examples), rng), time.process_time(), ""
                count += 1
                try:
                    with suppress(GraderError):
                        run(text)
                except Exception as error:
                    place = traceback.extract_tb(error.__traceback__)[-1]
                    problem = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
                problem = problem or "slow" * (time.process_time() - start > SLOW_SECONDS and name not in TRUSTED)
                if problem and problem not in seen:
                    seen.add(problem)
                    with tempfile.NamedTemporaryFile("w", prefix="fuzz-", delete=False, newline="") as kept:
                        kept.write(text)
                    print(f"  {problem}: {kept.name}", flush=True)
            failures += len(seen)
            print(f"{name}: {count:,} inputs, {len(seen)} kinds of failure", flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

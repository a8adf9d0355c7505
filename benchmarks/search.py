"""The search for built-in mistakes on a real class, from an empty cache and again, and how well it does.

A class is a folder with bank.yaml and sheets.csv. If it also has labels.json, pass the scorer for that as --scorer.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import GRADER, LEADS, show, timed


def main(options, scratch):
    os.environ["GRADER_CACHE"] = str(scratch / "cache")
    solution = timed([sys.executable, *options.baseline], repeats=5).seconds
    show("course_style.py", f"{solution:.2f} s")
    scored = []
    for folder in options.classes:
        copy = shutil.copytree(folder, scratch / folder.name)
        command = [*GRADER, "grade", copy / "bank.yaml", copy / "sheets.csv", "--out", copy / "out"]
        cold = timed(command, repeats=1, before=partial(shutil.rmtree, scratch / "cache", ignore_errors=True)).seconds
        show(f"{folder.name}, from an empty cache", f"{cold:.1f} s", cold / solution, at_most=30)
        again = timed(command, repeats=5).seconds
        show("The same again", f"{again:.2f} s", again / solution, at_most=1)
        scored += [copy / "out" / "results.jsonl", copy / "labels.json"]
    if options.scorer:
        subprocess.run([sys.executable, options.scorer, *scored], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", nargs="+", type=Path)
    parser.add_argument("--scorer", type=Path, help="a script that takes each results.jsonl and its labels.json")
    parser.add_argument(
        "--baseline",
        nargs=2,
        metavar=("SCRIPT", "DATA"),
        default=[Path(__file__).with_name("baselines") / "course_style.py", LEADS],
        help="another course_style.py, and its data",
    )
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args(), Path(temporary))

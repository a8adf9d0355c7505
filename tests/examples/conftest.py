import sys

from support.paths import OUTSIDE, ROOT

# The baselines, the cohort generator and its scorer are scripts there, not a package.
sys.path.append(str(ROOT / "benchmarks"))

collect_ignore = [] if (OUTSIDE / "data").is_dir() else ["test_outside_sets.py"]

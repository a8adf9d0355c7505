from pathlib import Path

ROOT = Path(__file__).parents[2]
#: Other people's data and cohorts, which are not part of the repository. Only test_outside_sets.py reads them.
OUTSIDE = ROOT.parent / "shared"

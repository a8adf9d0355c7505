"""Spotters for the operators whose edits look unlike what students write. Importing it fills `SPOTTERS`."""

from grader.diagnosis.spotting.spotters import features, fill, measures, rows, split, state

__all__ = ["features", "fill", "measures", "rows", "split", "state"]

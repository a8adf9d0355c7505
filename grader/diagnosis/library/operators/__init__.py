"""The operators, with a module for each kind. Importing it fills `OPERATORS`."""

from grader.diagnosis.library.operators import (
    arithmetic,
    features,
    fill,
    filters,
    metric,
    model,
    rows,
    seed,
    selection,
    split,
    state,
    statistics,
    target,
)

__all__ = [
    "arithmetic",
    "features",
    "fill",
    "filters",
    "metric",
    "model",
    "rows",
    "seed",
    "selection",
    "split",
    "state",
    "statistics",
    "target",
]

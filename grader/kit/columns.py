"""Other ways to prepare features."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from grader.kit.memory import first, keep, kept

_JITTER = 1e-12


def without(frame: pd.DataFrame, columns: Collection[str]) -> pd.DataFrame:
    return frame.drop(columns=list(columns), errors="ignore")


def _as_categories(frame: pd.DataFrame) -> pd.DataFrame:
    """Each column of text with the levels that it had when first seen, so that all parts are encoded alike."""
    texts = frame.select_dtypes(exclude=["number", "bool"]).columns
    levels = {name: first(f"levels of {name}", sorted(frame[name].dropna().unique(), key=str)) for name in texts}
    return frame.astype({name: pd.CategoricalDtype(each) for name, each in levels.items()})


def without_first_levels(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.get_dummies(_as_categories(frame), drop_first=True, dtype=float)


def as_codes(frame: pd.DataFrame) -> pd.DataFrame:
    frame = _as_categories(frame)
    return frame.assign(**{name: frame[name].cat.codes for name in frame.select_dtypes("category")})


def scaled(features: Any, how: str, *, fit: bool) -> Any:
    """`how` is `standard` or `minmax`, and `numbers` is `standard` for all but the columns of 0 and 1."""
    values = np.asarray(features.toarray() if hasattr(features, "toarray") else features, dtype=float)
    if fit:
        centre, spread = values.mean(axis=0), values.std(axis=0)
        if how == "minmax":
            centre, spread = values.min(axis=0), np.ptp(values, axis=0)
        elif how == "numbers":
            is_flag = np.isin(values, (0, 1)).all(axis=0)
            centre, spread = np.where(is_flag, 0, centre), np.where(is_flag, 1, spread)
        keep("scaler", (centre, np.where(spread, spread, 1)))
    centre, spread = kept("scaler")
    values = (values - centre) / spread
    return pd.DataFrame(values, features.index, features.columns) if hasattr(features, "columns") else values


def jittered(features: Any, seed: int) -> Any:
    """With errors in the last digits, such as another processor or another order of the columns brings."""

    def noise(shape: Any) -> Any:
        return 1 + _JITTER * np.random.default_rng(seed).standard_normal(shape)

    if hasattr(features, "tocsr"):
        features = features.tocsr().astype(float)
        features.data *= noise(features.data.shape)
        return features
    if hasattr(features, "select_dtypes"):
        numeric = features.select_dtypes("number")
        return features.assign(**numeric * noise(numeric.shape))
    return features * noise(np.shape(features))

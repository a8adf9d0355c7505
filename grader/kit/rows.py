"""Other ways to divide rows into training, validation and test parts."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from grader.kit.memory import keep, kept


def take(rows: Any, positions: Any) -> Any:
    return rows.iloc[positions] if hasattr(rows, "iloc") else rows[positions]


def joined(*parts: Any) -> Any:
    """The rows of one or more parts, as a copy."""
    if hasattr(parts[0], "iloc"):
        return pd.concat(parts, ignore_index=len(parts) > 1)
    if hasattr(parts[0], "tocsr"):
        from scipy import sparse

        return sparse.vstack(parts).tocsr()
    return np.concatenate(parts)


def _positions(count: int, scheme: str, val: float, test: float, seed: int, labels: Any = None) -> dict[str, Any]:
    """The rows of each part. `val` and `test` are shares of the whole, and `labels` stratify."""
    from sklearn.model_selection import train_test_split

    def split(rows: Any, share: float) -> list[Any]:
        strata = None if labels is None else np.asarray(labels)[rows]
        return list(train_test_split(rows, test_size=round(share, 10), random_state=seed, stratify=strata))

    everyone, parts = np.arange(count), {}
    if scheme == "shuffled first":
        everyone = np.random.RandomState(seed).permutation(count)
    if scheme == "slices":
        order = np.random.RandomState(seed).permutation(count)
        ends = [count - int(val * count) - int(test * count), count - int(test * count)]
        parts["train"], parts["val"], parts["test"] = np.split(order, ends)
    elif scheme in ("halves", "halves swapped"):
        one, other = ("val", "test") if scheme == "halves" else ("test", "val")
        parts["train"], held_out = split(everyone, val + test)
        parts[one], parts[other] = split(held_out, test / (val + test))
    elif scheme == "validation first":
        rest, parts["val"] = split(everyone, val)
        parts["train"], parts["test"] = split(rest, test / (1 - val))
    elif scheme == "one split":
        parts["train"], parts["val"] = split(everyone, val + test)
        parts["test"] = parts["val"]
    else:
        rest, parts["test"] = split(everyone, test)
        if val:
            parts["train"], parts["val"] = split(rest, val if scheme == "share of the rest" else val / (1 - test))
        else:
            parts["train"] = rest
    return parts


def part(rows: Any, name: str, scheme: str, val: float, test: float, seed: int) -> Any:
    """One part of unshuffled rows, as `train_test_split` would make it."""
    return take(rows, _positions(rows.shape[0], scheme, val, test, seed)[name])


def first_split(scheme: str, val: float, test: float) -> Callable[..., list[Any]]:
    """Stands in for the first of two calls of `train_test_split`. It puts the training rows before the validation's."""

    def split(*arrays: Any, random_state: int, stratify: Any = None, **_: Any) -> list[Any]:
        parts = _positions(arrays[0].shape[0], scheme, val, test, random_state, stratify)
        keep("training rows", len(parts["train"]))
        rest = np.concatenate([parts["train"], parts["val"]])
        return [take(array, positions) for array in arrays for positions in (rest, parts["test"])]

    return split


def second_split(*arrays: Any, **_: Any) -> list[Any]:
    """Stands in for the second call, and cuts where the first has decided."""
    count = kept("training rows")
    return [take(array, stretch).copy() for array in arrays for stretch in (slice(count), slice(count, None))]

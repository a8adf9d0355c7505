"""Work out each thing once. A class types the same few answers over and over."""

from collections.abc import Callable, Hashable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Memo(dict[K, V]):
    """A function's results, looked up at the speed of a dict. It forgets when full, for a server's sake."""

    def __init__(self, compute: Callable[[K], V], size: int = 50_000) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, key: K) -> V:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._compute(key)
        return value

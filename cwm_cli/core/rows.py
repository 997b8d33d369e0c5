"""The arrays that a model is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # of float64, unless its name says otherwise
Index = NDArray[np.intp] | NDArray[np.bool_] | slice
Item = TypeVar("Item")


@dataclass(frozen=True)
class Rows:
    """Inputs `x` (rows, columns), a target `y` (rows,) and, for a binomial target, `trials`."""

    x: Array
    y: Array
    trials: Array | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, index: Index) -> "Rows":
        trials = None if self.trials is None else self.trials[index]
        return Rows(self.x[index], self.y[index], trials)

    def sample(self, count: int) -> "Rows":
        return self.take(sample_index(len(self), count))


def sample_index(total: int, count: int) -> Index:
    """At most `count` of `total` positions: scattered, in order, and always the same ones."""
    if total <= count:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(total, count, replace=False))


def blocks(total: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, total, size)]


def split(items: Sequence[Item], count: int) -> list[Sequence[Item]]:
    """`count` runs of nearly equal length, the longer ones last."""
    return [items[len(items) * i // count : len(items) * (i + 1) // count] for i in range(count)]

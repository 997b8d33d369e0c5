"""The first coordinate of Hénon's map."""

from collections.abc import Iterator

import numpy as np


def series(rng: np.random.Generator) -> Iterator[float]:
    x, y = rng.uniform(-0.1, 0.1, 2).tolist()
    while True:
        x, y = 1 - 1.4 * x * x + y, 0.3 * x
        yield x

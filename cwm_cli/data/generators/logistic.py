"""The logistic map, in chaos at a rate of 3.9."""

from collections.abc import Iterator

import numpy as np


def series(rng: np.random.Generator) -> Iterator[float]:
    x = rng.uniform(0.1, 0.9)
    while True:
        x = 3.9 * x * (1 - x)
        yield x

"""Mackey and Glass's equation with delay 17, every 6 time units, by trapezoidal steps of 0.5."""

from collections import deque
from collections.abc import Iterator

import numpy as np


def series(rng: np.random.Generator) -> Iterator[float]:
    h, length = 0.5, 35
    past = deque(rng.uniform(0.5, 1.3, length).tolist(), maxlen=length)
    while True:
        for _ in range(12):
            inflow = 0.1 * (past[0] / (1 + past[0] ** 10) + past[1] / (1 + past[1] ** 10))
            past.append((past[-1] * (1 - 0.05 * h) + h * inflow) / (1 + 0.05 * h))
        yield past[-1]

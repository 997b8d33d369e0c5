"""The series generators: each yields a chaotic system's values for ever, from a random start."""

from collections import deque
from collections.abc import Iterator

import numpy as np


def logistic(rng: np.random.Generator) -> Iterator[float]:
    x = rng.uniform(0.1, 0.9)
    while True:
        x = 3.9 * x * (1 - x)
        yield x


def henon(rng: np.random.Generator) -> Iterator[float]:
    x, y = rng.uniform(-0.1, 0.1, 2).tolist()
    while True:
        x, y = 1 - 1.4 * x * x + y, 0.3 * x
        yield x


def lorenz(rng: np.random.Generator) -> Iterator[float]:
    """The x coordinate, every 0.1 time units, by Runge–Kutta steps of 0.02."""

    def slope(x: float, y: float, z: float) -> tuple[float, float, float]:
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    x, y, z = rng.normal([0, 0, 25], 5).tolist()
    h = 0.02
    while True:
        for _ in range(5):
            a = slope(x, y, z)
            b = slope(x + h / 2 * a[0], y + h / 2 * a[1], z + h / 2 * a[2])
            c = slope(x + h / 2 * b[0], y + h / 2 * b[1], z + h / 2 * b[2])
            d = slope(x + h * c[0], y + h * c[1], z + h * c[2])
            x += h / 6 * (a[0] + 2 * b[0] + 2 * c[0] + d[0])
            y += h / 6 * (a[1] + 2 * b[1] + 2 * c[1] + d[1])
            z += h / 6 * (a[2] + 2 * b[2] + 2 * c[2] + d[2])
        yield x


def mackey_glass(rng: np.random.Generator) -> Iterator[float]:
    """Delay 17, every 6 time units, by trapezoidal steps of 0.5."""
    h, length = 0.5, 35
    past = deque(rng.uniform(0.5, 1.3, length).tolist(), maxlen=length)
    while True:
        for _ in range(12):
            inflow = 0.1 * (past[0] / (1 + past[0] ** 10) + past[1] / (1 + past[1] ** 10))
            past.append((past[-1] * (1 - 0.05 * h) + h * inflow) / (1 + 0.05 * h))
        yield past[-1]


SYSTEMS = {"logistic": logistic, "henon": henon, "lorenz": lorenz, "mackey-glass": mackey_glass}

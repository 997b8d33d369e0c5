"""The static generators: the target without its noise, at inputs `x` of shape (n, d)."""

from collections.abc import Callable

import numpy as np


def tanh(x: np.ndarray) -> np.ndarray:
    return np.tanh(x[:, 0])


def sine(x: np.ndarray) -> np.ndarray:
    return np.sin(x[:, 0])


def sinc(x: np.ndarray) -> np.ndarray:
    return np.sinc(x[:, 0] / np.pi)


def step(x: np.ndarray) -> np.ndarray:
    return np.where(x[:, 0] < 0, -1.0, 1.0)


def fan(x: np.ndarray) -> np.ndarray:
    """A straight line; its default noise grows with x."""
    return 0.5 * x[:, 0]


def ripple(x: np.ndarray) -> np.ndarray:
    radius = np.hypot(x[:, 0], x[:, 1])
    return np.cos(2 * radius) * np.exp(-radius / 3)


def branches(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Two curves that part as x grows; each row lies on one of them, at random."""
    return rng.choice([-1.0, 1.0], len(x)) * (2 + np.tanh(x[:, 0] / 2))


CURVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    curve.__name__: curve for curve in (tanh, sine, sinc, step, fan, ripple)
}
# These have no single true curve.
RANDOM_CURVES = {"branches": branches}

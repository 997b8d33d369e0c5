"""Two curves that part as x grows; each row lies on one of them, at random."""

import numpy as np


def draw(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.choice([-1.0, 1.0], len(x)) * (2 + np.tanh(x[:, 0] / 2))

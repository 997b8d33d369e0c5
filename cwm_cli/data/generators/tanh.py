"""A smooth step from −1 to 1."""

import numpy as np


def curve(x: np.ndarray) -> np.ndarray:
    return np.tanh(x[:, 0])

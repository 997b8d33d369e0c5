"""A wave."""

import numpy as np


def curve(x: np.ndarray) -> np.ndarray:
    return np.sin(x[:, 0])

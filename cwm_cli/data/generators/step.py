"""A jump from −1 to 1."""

import numpy as np


def curve(x: np.ndarray) -> np.ndarray:
    return np.where(x[:, 0] < 0, -1.0, 1.0)

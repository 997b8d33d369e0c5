"""A straight line; its default noise grows with x."""

import numpy as np


def curve(x: np.ndarray) -> np.ndarray:
    return 0.5 * x[:, 0]

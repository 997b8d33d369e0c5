"""sin(x) / x."""

import numpy as np


def curve(x: np.ndarray) -> np.ndarray:
    return np.sinc(x[:, 0] / np.pi)

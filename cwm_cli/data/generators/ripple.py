"""Rings that fade with the distance from the origin."""

import numpy as np


def curve(x: np.ndarray) -> np.ndarray:
    radius = np.hypot(x[:, 0], x[:, 1])
    return np.cos(2 * radius) * np.exp(-radius / 3)

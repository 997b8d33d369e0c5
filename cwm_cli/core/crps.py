"""The continuous ranked probability score, ∫ (F(t) − [t ≥ y])² dt, of a mixture."""

import numpy as np

from cwm_cli.core.mixture import Mixture
from cwm_cli.core.rows import Array

_TOLERANCE = 2e-4  # of a row's score, in any one interval
_DEEPEST = 40
_COUNT_POINTS = 1_024


def crps(mixture: Mixture, y: Array) -> Array:
    return _summed(mixture, y) if mixture.components.discrete else _integrated(mixture, y)


def _integrated(mixture: Mixture, y: Array) -> Array:
    """Adaptive Simpson's rule, on the intervals of all rows at once."""
    knots = np.sort(np.vstack([mixture.knots(), y]), axis=0)
    at_knots = mixture.cdf(knots)
    row = np.tile(np.arange(len(y)), len(knots) - 1)
    start, width = knots[:-1].ravel(), np.diff(knots, axis=0).ravel()
    beyond = start >= y[row]
    left, right = at_knots[:-1].ravel() - beyond, at_knots[1:].ravel() - beyond
    middle = mixture.cdf((knots[:-1] + knots[1:]) / 2).ravel() - beyond
    total = np.zeros(len(y))
    for depth in range(_DEEPEST):
        quarters = start + width * np.array([[0.25], [0.75]])
        first, third = mixture.take(row).cdf(quarters) - beyond
        coarse = width / 6 * (left**2 + 4 * middle**2 + right**2)
        fine = width / 12 * (left**2 + 4 * first**2 + 2 * middle**2 + 4 * third**2 + right**2)
        estimate = total + np.bincount(row, fine, len(y))
        # Steps in F can make the two rules agree by chance, so lopsidedness counts as error too.
        lopsided = width / 50 * (left**2 - 2 * first**2 + 2 * third**2 - right**2)
        error = np.abs(fine - coarse) + np.abs(lopsided)
        split = (error > _TOLERANCE * estimate[row]) & (depth < _DEEPEST - 1)
        total += np.bincount(row, (fine + (fine - coarse) / 15) * ~split, len(y))
        if not split.any():
            break
        row, beyond, width = (np.tile(values[split], 2) for values in (row, beyond, width / 2))
        start, left, middle, right = (
            np.concatenate([a[split], b[split]])
            for a, b in (
                (start, (quarters[0] + quarters[1]) / 2),
                (left, middle),
                (first, third),
                (middle, right),
            )
        )
    return total


def _summed(mixture: Mixture, y: Array) -> Array:
    """A sum over whole numbers, in strides where there are many."""
    low, high = mixture.quantile(1e-5), mixture.quantile(1 - 1e-5)
    total = np.maximum(low - y, 0) + np.maximum(y - high, 0)
    stride = 1 + 2 * ((high - low) // _COUNT_POINTS)  # odd, so that each has a middle
    for step in range(int(np.fmax.reduce(np.ceil((high - low) / stride), initial=0))):
        start = np.minimum(low + step * stride, high)
        width = np.minimum(stride, high - start)
        cdf = mixture.cdf(start + np.floor(width / 2))
        below = (y - start).clip(0, width)
        total += below * cdf**2 + (width - below) * (1 - cdf) ** 2
    return total

"""Finding rows and inputs that would spoil a fit."""

import numpy as np

from cwm_cli.core.rows import Array, Rows, sample_index

_FEWEST_ROWS = 20
_SAMPLE_ROWS = 20_000
_STRAY_SHARE = 0.02
_TARGET_GAP, _INPUT_GAP = 2.0, 10.0  # in ranges of all the other values


def strays(rows: Rows, columns: list[int]) -> np.ndarray:
    """The few rows cut off from all others by a wide gap in the target or in one of `columns`.

    A row that is far out in both may well be on the trend, and is kept.
    """
    far_target = _isolated(rows.y, _TARGET_GAP)
    far_input = np.zeros(len(rows), bool)
    for column in columns:
        far_input |= _isolated(rows.x[:, column], _INPUT_GAP)
    if (far_target | far_input).any():
        far_input &= ~_isolated(rows.y, 0.5)
        for column in columns:
            far_target &= ~_isolated(rows.x[:, column], 0.5)
    return far_target | far_input


def _isolated(values: Array, gap: float) -> np.ndarray:
    count, most = len(values), min(20, max(1, int(_STRAY_SHARE * len(values))))
    if count < _FEWEST_ROWS:
        return np.zeros(count, bool)
    ranked = _with_sorted_ends(values, most + 1)
    low, high = ranked[most], ranked[-most - 1]
    levels = np.unique(ranked[most : -most : max(1, len(ranked) // 100)])
    if len(levels) < 5:  # a switch or a rare event
        return np.zeros(count, bool)
    for value in ranked[-most:]:
        high = value if value - high <= gap * (high - low) else high
    for value in ranked[most - 1 :: -1]:
        low = value if low - value <= gap * (high - low) else low
    return (values < low) | (values > high)


def _with_sorted_ends(values: Array, count: int) -> Array:
    """A sorted sample of the values that has the `count` lowest and the `count` highest."""
    sample = np.sort(values[sample_index(len(values), _SAMPLE_ROWS)])
    if len(sample) == len(values):
        return sample
    low, high = sample[count], sample[-count - 1]
    below, above = np.sort(values[values < low]), np.sort(values[values > high])
    middle = sample[(sample >= low) & (sample <= high)]
    return np.concatenate(
        [below[:count], np.full(count, low), middle, np.full(count, high), above[-count:]]
    )


def redundant(x: Array) -> list[int]:
    """The columns that are constant, or a linear function of earlier ones."""
    centred = x - x.mean(axis=0)
    centred /= np.maximum(np.abs(centred).max(axis=0), 1e-300)
    centred[:, np.ptp(x, axis=0) == 0] = 0
    left = centred.T @ centred
    sizes, found = left.diagonal().copy(), []
    for column in range(x.shape[1]):
        if left[column, column] <= 1e-12 * sizes[column]:
            found.append(column)
        else:
            left -= np.outer(left[column], left[column]) / left[column, column]
    return found

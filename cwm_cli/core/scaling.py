"""Standardisation, so that a fit depends on neither units nor offsets."""

from dataclasses import dataclass

import numpy as np

from cwm_cli.core.rows import Array, Rows, sample_index

SMALLEST_NOISE_VARIANCE = 1e-12
_GRID_LEVELS = 5
_GRID_SAMPLE = 10_000


@dataclass(frozen=True)
class Scaling:
    """`center` and `scale` hold the input columns and then the target, at index `TARGET`.

    `resolution` is the variance that rounding adds to the standardised target.
    """

    center: Array
    scale: Array
    resolution: float = 0.0

    @classmethod
    def identity(cls, columns: int) -> "Scaling":
        return cls(np.zeros(columns + 1), np.ones(columns + 1))

    @classmethod
    def of(cls, rows: Rows) -> "Scaling":
        center, scale = np.array([_location(column) for column in (*rows.x.T, rows.y)]).T
        return cls(center, scale, float((grid_step(rows) / scale[-1]) ** 2 / 12))


def _location(column: Array) -> tuple[float, float]:
    low, high = column.min(), column.max()
    if low == high:
        return low, 1.0
    unit = column - low
    unit /= high - low  # squares of the raw values could overflow or vanish
    mean = unit.mean()
    unit -= mean
    return low + mean * (high - low), np.sqrt(unit @ unit / len(unit)) * (high - low)


def grid_step(rows: Rows) -> float:
    """The spacing of the grid that the target repeats on, or 0 if there is none."""
    values = rows.y[sample_index(len(rows), _GRID_SAMPLE)]
    levels = np.unique(values)
    if not _GRID_LEVELS <= len(levels) < len(values):
        return 0.0
    gaps = np.diff(levels)
    steps = gaps / gaps.min()
    return float(gaps.min()) if np.allclose(steps, steps.round(), rtol=1e-3, atol=0) else 0.0

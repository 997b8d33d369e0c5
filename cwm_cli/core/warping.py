"""Straightening skewed inputs, so that a few clusters need not span a long thin tail."""

from collections.abc import Sequence

import numpy as np

from cwm_cli.core.rows import Array

Warp = tuple[int, float, float]
_SKEWED = 0.75
_WIDTHS = np.array([3, 1, 1 / 2, 1 / 4, 1 / 8, 1 / 16])  # in standard deviations


def choose_warps(x: Array, columns: Sequence[int]) -> tuple[Warp, ...]:
    """For each skewed column, the warp that leaves it most nearly symmetric."""
    warps = []
    for column in columns:
        values = x[:, column]
        skew = _skewness(values)
        if abs(skew) > _SKEWED and len(np.unique(values)) > 2:
            anchor, widths = values.min() if skew > 0 else values.max(), _WIDTHS * values.std()
            left = [abs(_skewness(np.arcsinh((values - anchor) / width))) for width in widths]
            warps.append((column, float(anchor), float(widths[np.argmin(left)])))
    return tuple(warps)


def warped(x: Array, warps: Sequence[Warp]) -> Array:
    x = x.copy(order="F") if warps else x
    for column, anchor, width in warps:
        x[:, column] = np.arcsinh((x[:, column] - anchor) / width)
    return x


def _skewness(values: Array) -> float:
    return float((((values - values.mean()) / values.std()) ** 3).mean())

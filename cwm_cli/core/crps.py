"""The continuous ranked probability score, ∫ (F(t) − [t ≥ y])² dt, of a mixture."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import erf

from cwm_cli.core.distributions import StudentT
from cwm_cli.core.mixture import CACHED_COMPONENTS, Mixture
from cwm_cli.core.rows import Array

_FAR = 10_000  # standard deviations, past which the score just grows with the distance
_NORMAL_DF, _MOST_NORMALS = 500, 40
_GRID_POINTS = (40, 120, 480)
_MISSING_MASS, _ROUGHNESS = 1e-4, 0.03
# In standard deviations: 24 each way; on a log scale, 16 down and 8 up.
_REACH, _LOG_REACH = np.arcsinh([-12, 12]), np.arcsinh([-8, 4])
_TOLERANCE = 2e-4  # of a row's score, in any one interval
_DEEPEST = 40


def crps(mixture: Mixture, y: Array) -> Array:
    """Each row by the first method that is accurate for it; the others give it NaN."""
    mean, variance = mixture.moments
    reach = np.ceil(_FAR * np.sqrt(variance))
    near = y.clip(np.floor(mean) - reach, np.ceil(mean) + reach)
    scores, rows, beyond, y = np.empty(len(y)), np.arange(len(y)), np.abs(y - near), near
    methods: list[tuple[Callable[[Mixture, Array], Array], int]] = [  # and values for a component
        (_of_normals, 1),
        *((partial(_on_grid, points=points), points) for points in _GRID_POINTS),
        (_integrated, 10),
    ]
    for method, depth in methods:
        for block, piece in mixture.pieces(2 * CACHED_COMPONENTS // depth):
            scores[rows[block]] = method(piece, y[rows[block]])
        left = np.flatnonzero(np.isnan(scores[rows]))
        rows, mixture = rows[left], mixture.take(left)
    return scores + beyond


def _of_normals(mixture: Mixture, y: Array) -> Array:
    """The closed form E|X − y| − ½ E|X − X′|, for a few components that are as good as normal."""
    components, weights = mixture.components, mixture.weights
    if mixture.positive or not isinstance(components, StudentT):
        return np.full(len(y), np.nan)
    suits = (mixture.average(components.df < _NORMAL_DF) < 1e-4) & (mixture.counts <= _MOST_NORMALS)
    if not suits.any():
        return np.full(len(y), np.nan)
    (means, variances), row = components.moments(), mixture.spread(np.arange(len(y)))
    own = _mean_size(means - y[row], variances, weights) - weights * np.sqrt(variances / np.pi)
    score, pairs = mixture.average(own), np.zeros(len(row))
    for apart in range(1, mixture.counts[suits].max()):
        both = weights[:-apart] * weights[apart:] * (row[:-apart] == row[apart:])
        gap, spread = means[:-apart] - means[apart:], variances[:-apart] + variances[apart:]
        pairs[:-apart] += both * _mean_size(gap, spread, both)
    score -= np.add.reduceat(pairs, mixture.starts)
    return np.where(suits, score, np.nan)


def _mean_size(mean: Array, variance: Array, weight: Array) -> Array:
    """E|X| for a normal X; within 10% where its weight is slight."""
    sizes, i = np.sqrt(mean**2 + 2 / np.pi * variance), np.flatnonzero(weight > 1e-4)
    mean, width = mean.take(i), np.sqrt(2 * variance.take(i))
    z = (mean / width).clip(-20, 20)
    sizes[i] = mean * erf(z) + width / np.sqrt(np.pi) * np.exp(-z * z)
    return sizes


def _on_grid(mixture: Mixture, y: Array, points: int) -> Array:
    """The score of point masses on a grid through y. NaN where the grid is too coarse or short."""
    discrete = mixture.components.discrete
    grid, widths = (_whole_grid if discrete else _stretched_grid)(mixture, y, points)
    masses = mixture.density(grid) * widths
    cdf = masses.cumsum(axis=0)
    total, cdf = cdf[-1], cdf[:-1] / cdf[-1]
    gaps = np.diff(grid, axis=0)
    below = (y - grid[:-1]).clip(0, gaps)
    score = (below * cdf**2 + (gaps - below) * (1 - cdf) ** 2).sum(axis=0)
    score += np.maximum(grid[0] - y, 0) + np.maximum(y - grid[-1], 0)
    # Euler and Maclaurin's correction, for the kinks of |t − y| and |t − t′|.
    kinks = (widths - discrete / widths) / 6
    score += (kinks * masses * ((np.abs(grid - y) < widths / 4) - masses / 2)).sum(axis=0)
    rough = (np.abs(np.diff(masses, 2, axis=0)) * (kinks[0] > 0)).max(axis=0) > _ROUGHNESS
    return np.where((np.abs(total - 1) < _MISSING_MASS) & ~rough, score, np.nan)


def _whole_grid(mixture: Mixture, y: Array, points: int) -> tuple[Array, Array]:
    mean, variance = mixture.moments
    reach = (4 + points / 24) * np.sqrt(variance)
    low = np.maximum(mean - reach, 0)
    stride = np.maximum(np.ceil((mean + reach - low) / points), 1)
    first = np.floor(y) + stride * np.floor((low - np.floor(y)) / stride)
    return first + stride * np.arange(points)[:, None], stride[None]


def _stretched_grid(mixture: Mixture, y: Array, points: int) -> tuple[Array, Array]:
    """Points that thin out in the tails, and the width of each; if positive, on a log scale."""
    middle, variance = mixture.moments
    low, high = _REACH
    if mixture.positive:
        low, high = _LOG_REACH
        variance = np.log1p(variance / middle**2)
        middle, y = np.log(middle) - variance / 2, np.log(np.maximum(y, 1e-300))
    unit, step = 2 * np.sqrt(variance), (high - low) / points
    first = low + (np.arcsinh((y - middle) / unit) - low) % step
    growth = np.exp(step * np.arange(points))[:, None]  # for a sinh and a cosh, but quicker
    up, down = unit / 2 * np.exp(first) * growth, unit / 2 * np.exp(-first) * (1 / growth)
    grid, widths = middle + up - down, step * (up + down)
    if mixture.positive:
        widths *= np.exp(grid, out=grid)
    return grid, widths


def _integrated(mixture: Mixture, y: Array) -> Array:
    """Adaptive Simpson's rule, on the intervals of all rows at once; for counts, its sum."""
    discrete, total = mixture.components.discrete, np.zeros(len(y))
    knots = np.sort(np.vstack([mixture.knots(), y]), axis=0)
    if discrete:  # intervals that halve down to four whole numbers
        total, y = y % 1 * (2 * mixture.cdf(y) - 1), np.floor(y)
        steps = 2 ** np.arange(2, 2 + np.log2(np.fmax.reduce(abs(knots - y), None, initial=4)))
        knots = y + np.concatenate([-steps[::-1], [0], steps])[:, None]
    at_knots = mixture.cdf(knots)
    row = np.tile(np.arange(len(y)), len(knots) - 1)
    start, width = knots[:-1].ravel(), np.diff(knots, axis=0).ravel()
    beyond = start >= y[row]
    left, right = at_knots[:-1].ravel() - beyond, at_knots[1:].ravel() - beyond
    middle = mixture.cdf((knots[:-1] + knots[1:]) / 2).ravel() - beyond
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
        if discrete:  # Euler and Maclaurin's terms, which make it exact for four whole numbers
            bend = left**2 - 2 * first**2 + 2 * middle**2 - 2 * third**2 + right**2
            fine += (left**2 - right**2) / 2 + 2 / 3 * bend / width
            split &= width > 4
        else:
            fine += (fine - coarse) / 15
        total += np.bincount(row, fine * ~split, len(y))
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

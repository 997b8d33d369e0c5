"""Searching for a mixture's quantiles, in all rows at once.

A CDF costs ten to a hundred times what a density does, so most rows need it only once.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from cwm_cli.core.rows import Array

if TYPE_CHECKING:
    from cwm_cli.core.mixture import Mixture

_SEARCH_STEPS = 300
# How near a search comes, in normal quantiles; the Newton step that follows squares the error.
_CLOSELY, _ROUGHLY = 1e-5, 0.04
_NEIGHBOURS = 3  # whole numbers tried around a first guess, before bisecting


def find_quantiles(mixture: "Mixture", p: Array) -> Array:
    """For one probability a row."""
    mean, variance = mixture.moments
    sd, kind = np.sqrt(variance), type(mixture.components)
    # Cantelli's inequality brackets the quantile of any distribution.
    reach = np.sqrt(p / (1 - p))
    guess, low, high = mean + sd * ndtri(p), mean - sd / reach, mean + sd * reach
    low = np.maximum(low, 0) if kind.positive else low
    if kind.discrete:
        return _whole_number(mixture, p, guess.round(), np.floor(low) - 1, np.ceil(high))
    rough = _solve(mixture, kind.rough_cdf, _ROUGHLY, p, guess.clip(low, high), low, high)
    y, settled = _polish(mixture, p, rough)
    if len(rest := np.flatnonzero(~settled)):
        start = np.where((low < y) & (y < high), y, rough)
        search = (each[rest] for each in (p, start, low, high))
        y[rest] = _solve(mixture.take(rest), kind.cdf, _CLOSELY, *search)
    return y


def _solve(
    mixture: "Mixture",
    cdf: Callable[..., Array],
    tolerance: float,
    p: Array,
    y: Array,
    low: Array,
    high: Array,
) -> Array:
    """Newton's method on the normal quantile of the CDF, which is nearly linear in y."""
    result, rows, goal = y.copy(), np.arange(len(y)), ndtri(p)
    for step in range(_SEARCH_STEPS):
        z = ndtri(np.minimum(mixture.average(cdf(mixture.components, mixture.spread(y))), 1))
        low, high = np.where(z < goal, y, low), np.where(z < goal, high, y)
        move = (goal - z) * np.exp(-z * z / 2) / (np.sqrt(2 * np.pi) * mixture.density(y))
        newton, miss, width = y + move, np.abs(z - goal), high - low
        trusted = (newton >= low) & (newton <= high)
        small = trusted & (np.abs(move) <= 100 * tolerance * width)
        done = (miss < np.where(small, tolerance, tolerance**2)) | ~(width > 4e-16 * abs(y))
        if step > 4 and step % 4 == 0:  # bisect, so that Newton's method cannot cycle
            trusted &= done
        result[rows] = y = np.where(trusted, newton, np.where(done, y, (low + high) / 2))
        left = np.flatnonzero(~done)
        if not len(left):
            break
        if len(left) < 0.8 * len(rows):
            rows, goal, y, low, high = (each[left] for each in (rows, goal, y, low, high))
            mixture = mixture.take(left)
    return result


def _polish(mixture: "Mixture", p: Array, y: Array) -> tuple[Array, np.ndarray]:
    """Two steps from near the quantiles, and whether the density was smooth enough for them.

    After the first, the CDF follows from the density by Simpson's rule.
    """
    miss, start = p - mixture.cdf(y), mixture.density(y)
    step = miss / start
    middle, end = mixture.density(y + step / 2) / start, mixture.density(y + step) / start
    slope, bend = end - 1, 2 * (1 + end - 2 * middle)
    rest = (1 - (1 + 4 * middle + end) / 6) / end  # as a share of the step
    rest /= 1 + rest * (slope + bend) / (2 * end)
    smooth = (np.abs(slope) < 0.05) & (np.abs(bend) < 1e-3)
    return y + step * (1 + rest), smooth & (np.abs(step) < 0.1 * mixture.narrowest)


def _whole_number(mixture: "Mixture", p: Array, guess: Array, low: Array, high: Array) -> Array:
    """The smallest one whose CDF reaches p: above `low`, and at most `high`."""
    result, rows = high.copy(), np.arange(len(p))
    for step in range(_SEARCH_STEPS):
        probe = guess.clip(low + 1, high) if step < _NEIGHBOURS else np.ceil((low + high) / 2)
        cdf, chance = mixture.cdf(probe), mixture.density(probe)
        # One probe tells the CDF at two numbers.
        reached = (cdf >= p).astype(int) + (cdf - chance >= p)
        low = np.where(reached < 2, probe - reached, low)
        result[rows] = high = np.where(reached > 0, probe + 1 - reached, high)
        guess = probe + np.nan_to_num(np.ceil((p - cdf) / chance))
        left = np.flatnonzero(high - low > np.maximum(1, 1e-15 * high))
        if not len(left):
            break
        rows, p, guess, low, high = (each[left] for each in (rows, p, guess, low, high))
        mixture = mixture.take(left)
    return result

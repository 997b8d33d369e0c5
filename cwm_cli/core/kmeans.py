"""k-means, to start from. Points, seeds and centres are columns."""

import numpy as np

from cwm_cli.core.rows import Array

_STEPS_PER_AXIS, _MOST_STEPS = 5, 30
_TRIALS = 5


def distances(seeds: Array, points: Array) -> Array:
    """Squared, as (seeds, points)."""
    squares = (-2 * seeds.T) @ points
    squares += (seeds * seeds).sum(axis=0)[:, None]
    squares += (points * points).sum(axis=0)
    return squares


def nearest(squares: Array) -> Array:
    """1 for the least in each column, and 0 for the others."""
    shares = np.zeros(squares.shape)
    shares[squares.argmin(axis=0), np.arange(squares.shape[1])] = 1
    return shares


def spread_seeds(points: Array, count: int, rng: np.random.Generator, trials: int = 1) -> Array:
    """k-means++: a seed's odds are its squared distance from the rest. The best trial is kept."""
    pool = points[:, :: max(1, points.shape[1] // (8 * count + 500))].copy()
    norms, doubled = (pool * pool).sum(axis=0), -2 * pool
    seeds, closest = list[int](), np.full(len(norms), 1e30)
    handicaps = 1 + 1e-5 * np.arange(trials)  # or rounding, and so the units, would break ties
    for draws in rng.random((count, trials)):
        odds = closest.cumsum()
        rows = odds.searchsorted(draws * odds[-1])
        options = np.minimum(closest, pool.T[rows] @ doubled + norms + (norms[rows, None] + 1e-9))
        best = (options.sum(axis=1) * handicaps).argmin() if seeds and trials > 1 else 0
        seeds.append(rows[best])
        closest = options[best]
    return pool[:, seeds]


def k_means(points: Array, count: int, rng: np.random.Generator) -> Array:
    """The centres after a few of Lloyd's steps."""
    centers = spread_seeds(points, count, rng, _TRIALS).T
    padded = np.vstack([points, np.ones(points.shape[1])])
    for _ in range(min(_STEPS_PER_AXIS * len(points), _MOST_STEPS)):
        nearness = np.column_stack([centers, -0.5 * np.vecdot(centers, centers)]) @ padded
        sums = np.equal(nearness, np.maximum.reduce(nearness), out=nearness) @ padded.T
        centers = sums[:, :-1] / (sums[:, -1:] + 1e-9)
    return centers.T

"""Which iterations become frames, and how long each stays."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from cwm_cli.model import Fit

HOLD_MS = 2000  # added to the last frame
_PLAY_MS = 8000
_SHORTEST_MS, _LONGEST_MS, _OPENING_MS = 40, 1500, 600
_MOST_FRAMES, _MOST_FIXED_FRAMES, _MOST_MEASURED = 100, 200, 300


def kept_index(fit: Fit, iteration: int) -> int:
    """The fit's latest kept state at an iteration; a finished fit stays at its last."""
    return bisect_right(fit.iterations, iteration) - 1


def schedule(fits: Sequence[Fit], frame_ms: int | str) -> tuple[list[int], list[int]]:
    """Iterations at which to show fits that run in step, and milliseconds for each."""
    iterations = np.unique(np.concatenate([fit.iterations for fit in fits]))
    if isinstance(frame_ms, int):
        iterations = _early_first(iterations, _MOST_FIXED_FRAMES)
        return iterations.tolist(), [frame_ms] * len(iterations)
    iterations = _early_first(iterations, _MOST_MEASURED)
    # The root keeps the first big jumps from taking all the time.
    motion = np.sqrt(sum(_motion(fit, iterations) for fit in fits)) + 1e-9
    travelled = np.append(0, np.cumsum(motion))
    if len(iterations) > _MOST_FRAMES:
        stops = np.searchsorted(travelled, np.linspace(0, travelled[-1], _MOST_FRAMES))
        chosen = np.unique(np.append(stops[:-1], len(iterations) - 1))
        iterations, travelled = iterations[chosen], travelled[chosen]
    return iterations.tolist(), [*_durations(np.diff(travelled)), _OPENING_MS]


def _early_first(iterations: np.ndarray, most: int) -> np.ndarray:
    """At most `most` iterations, both ends among them, closer together at the start."""
    if len(iterations) <= most:
        return iterations
    skipped = np.linspace(0, 1, most) ** 3 * (len(iterations) - most)
    return iterations[np.arange(most) + np.rint(skipped).astype(int)]


def _motion(fit: Fit, iterations: np.ndarray) -> np.ndarray:
    """Between neighbouring iterations: the share of rows changing cluster, plus the gain a row."""
    rows = fit.train.thin(200)
    indices = [kept_index(fit, iteration) for iteration in iterations]
    shares = {index: fit.at(index).responsibilities(rows) for index in set(indices)}
    moved = np.abs(np.diff([shares[index] for index in indices], axis=0)).sum(1).mean(1) / 2
    gained = np.abs(np.diff(fit.objective[np.take(fit.iterations, indices)])) / len(fit.train)
    return np.nan_to_num(moved + np.minimum(gained, 0.3))


def _durations(motion: np.ndarray) -> list[int]:
    """The playing time, shared out by motion as far as each frame's limits allow."""
    if not len(motion):
        return []
    shortest = np.append(_OPENING_MS, np.full(len(motion) - 1, _SHORTEST_MS))
    paces = np.geomspace(0.01, 100, 400)[:, None] * _PLAY_MS / motion.sum()
    options = np.clip(paces * motion, shortest, _LONGEST_MS).round(-1)
    return options[np.abs(options.sum(1) - _PLAY_MS).argmin()].astype(int).tolist()

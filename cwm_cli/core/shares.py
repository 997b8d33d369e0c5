"""From log scores, (clusters, rows), to each cluster's share of each row."""

from functools import lru_cache

import numpy as np

from cwm_cli.core.rows import Array

_FLOOR = -200.0  # tinier shares would become slow subnormal numbers
_REACH = 140.0  # of a row's log total from 0, within which the floor is negligible


@lru_cache(maxsize=8)
def _floors(count: int) -> Array:
    """NumPy is faster with a row of them than with a scalar."""
    return np.full(count, _FLOOR)


def normalise(scores: Array) -> Array:
    """The shares, for scores of any size. The scores are overwritten."""
    scores -= np.maximum.reduce(scores)
    shares, totals = _exponentiate(scores, scores)
    shares *= np.reciprocal(totals)
    return shares


def exponentials(scores: Array) -> tuple[Array, Array, Array]:
    """Values in proportion to the shares, each row's total, and the scores' summed log-sum-exp.

    A fit's standardised scores seldom need shifting, which would take two more sweeps over them.
    """
    values, totals = _exponentiate(scores)
    log_totals = np.log(totals)
    if not (log_totals.dot(log_totals) < _REACH**2 or np.abs(log_totals).max() < _REACH):
        far = np.flatnonzero(~(np.abs(log_totals) < _REACH))
        top = np.maximum.reduce(shifted := scores.take(far, axis=1))
        values[:, far], totals[far] = _exponentiate(shifted - top)
        log_totals[far] = top + np.log(totals[far])
    return values, totals, np.add.reduce(log_totals)


def overlaps(shares: Array) -> Array:
    """How alike each two clusters' shares are: a cosine, 1 for duplicates."""
    products = shares @ shares.T
    lengths = np.sqrt(products.diagonal())
    return products / np.outer(lengths, lengths)


def _exponentiate(scores: Array, out: Array | None = None) -> tuple[Array, Array]:
    values = np.maximum(scores, _floors(scores.shape[1]), out=out)
    np.exp(values, out=values)
    return values, np.add.reduce(values)

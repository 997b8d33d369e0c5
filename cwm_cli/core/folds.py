"""Splitting rows for validation, without letting a test row's twin into the training part."""

from typing import NamedTuple

import numpy as np

from cwm_cli.core.rows import Array

FOLDS = 5


class Fold(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def bundles(x: Array, groups: np.ndarray | None = None) -> np.ndarray:
    """A number from 0 for each row; rows with the same inputs or the same group share one.

    Inputs with too few settings to fill the folds are a design, whose rows must be split.
    """
    replicates = _replicates(x)
    if groups is None:
        return replicates if replicates.max() + 1 >= FOLDS else np.arange(len(x))
    from scipy.sparse import coo_array, csgraph

    groups = np.unique(groups, return_inverse=True)[1]
    links = coo_array((np.ones(len(x)), (groups, len(x) + replicates)), shape=(2 * len(x),) * 2)
    linked = csgraph.connected_components(links, directed=False)[1][groups]
    linked = np.unique(linked, return_inverse=True)[1]
    return linked if linked.max() + 1 >= FOLDS else groups


def _replicates(x: Array) -> np.ndarray:
    """Equal rows share a number. They count up as they first appear, so units do not matter."""
    hashes = np.zeros(len(x), np.uint64)
    for column in x.T:  # far quicker than sorting rows, and a collision would only join two
        hashes ^= (column + 0.0).view(np.uint64)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    if np.diff(np.sort(hashes)).all():
        return np.arange(len(x))
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    return first.argsort().argsort()[inverse]


def positions(bundle: np.ndarray, rng: np.random.Generator) -> Array:
    """Where each row's bundle lies, between 0 and 1, when the bundles are shuffled and lined up."""
    shuffled = rng.permutation(bundle.max() + 1)[bundle]
    if len(bundle) == bundle.max() + 1:  # the same as below, in less memory
        return (shuffled + 0.5) / len(bundle)
    sizes = np.bincount(shuffled)
    return ((sizes.cumsum() - sizes / 2) / len(bundle))[shuffled]


def random_folds(bundle: np.ndarray, rng: np.random.Generator) -> list[Fold]:
    fold = (positions(bundle, rng) * FOLDS).astype(int)
    return [Fold(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]


def time_folds(rows: int, memory: int) -> list[Fold]:
    """Blocks of time. Up to `memory` rows after a block have its targets as inputs, so sit out."""
    index = np.arange(rows)
    return [
        Fold(index[(index < block[0]) | (index > block[-1] + min(memory, len(block) // 2))], block)
        for block in np.array_split(index, min(FOLDS, rows))
    ]

"""A mixture for each row: every prediction, from one model or many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from cwm_cli.core.distributions import Distribution
from cwm_cli.core.quantiles import find_quantiles
from cwm_cli.core.rows import Array, Index, blocks

CACHED_COMPONENTS = 24_000  # so many keep their arrays in the processor's cache
_KNOTS = np.array([-32, -8, -4, -2, -1, 0, 1, 2, 4, 8, 32.0])[:, None]


@dataclass(frozen=True)
class Mixture:
    """The components of all rows end to end, `counts[i]` of them for row i.

    Arguments `y` have one value a row along their last axis.
    """

    counts: np.ndarray
    weights: Array
    components: Distribution

    @classmethod
    def of(cls, weights: Array, components: Distribution, least: float = 1e-10) -> "Mixture":
        """From weights (clusters, rows) and their components, leaving out negligible ones."""
        kept = ~(weights < least)
        by_row = np.flatnonzero(kept.T)
        row = by_row // len(weights)
        cluster = by_row - row * len(weights)
        flat = cluster * weights.shape[1] + row

        def select(array: Array) -> Array:
            if array.shape[-2:] == weights.shape:
                return array.reshape(*array.shape[:-2], -1).take(flat, axis=-1)
            if array.shape == (len(weights), 1):
                return array.take(cluster)
            return np.broadcast_to(array, weights.shape)[cluster, row]

        shares = weights * kept
        shares /= np.add.reduce(shares)
        return cls(np.add.reduce(kept, dtype=np.intp), shares.take(flat), components.map(select))

    @classmethod
    def join(cls, mixtures: Sequence["Mixture"]) -> "Mixture":
        """The rows of each mixture in turn."""
        arrays = zip(*(mixture.components.arrays for mixture in mixtures), strict=True)
        return cls(
            np.concatenate([mixture.counts for mixture in mixtures]),
            np.concatenate([mixture.weights for mixture in mixtures]),
            type(mixtures[0].components)(*(np.concatenate(each, axis=-1) for each in arrays)),
        )

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def positive(self) -> bool:
        return self.components.positive

    @cached_property
    def starts(self) -> np.ndarray:
        return self.counts.cumsum() - self.counts

    def spread(self, y: Array) -> Array:
        """One value a row to one value a component."""
        return np.repeat(y, self.counts, axis=-1)

    def average(self, values: Array) -> Array:
        """One value a component to their weighted mean in each row."""
        return np.add.reduceat(self.weights * values, self.starts, axis=-1)

    def take(self, rows: np.ndarray) -> Self:
        counts = self.counts[rows]
        shift = self.starts[rows] - (counts.cumsum() - counts)
        return self._subset(counts, np.repeat(shift, counts) + np.arange(counts.sum()))

    def pieces(self, size: int) -> Iterator[tuple[slice, Self]]:
        """Runs of rows with about `size` components each."""
        for rows in blocks(len(self), max(1, size * len(self) // max(1, len(self.weights)))):
            counts, start = self.counts[rows], self.starts[rows.start]
            yield rows, self._subset(counts, slice(start, start + counts.sum()))

    def _subset(self, counts: np.ndarray, index: Index) -> Self:
        components = self.components.map(lambda array: array[..., index])
        return replace(self, counts=counts, weights=self.weights[index], components=components)

    def component_moments(self) -> tuple[Array, Array]:
        return self.components.moments()

    @cached_property
    def moments(self) -> tuple[Array, Array]:
        """The forecast and the error variance."""
        means, variances = self.component_moments()
        mean = self.average(means)
        return mean, self.average(variances + (means - self.spread(mean)) ** 2)

    @cached_property
    def narrowest(self) -> Array:
        """The smallest standard deviation among each row's components."""
        return np.sqrt(np.minimum.reduceat(self.component_moments()[1], self.starts))

    def cdf(self, y: Array) -> Array:
        return np.minimum(self.average(self.components.cdf(self.spread(y))), 1)

    def logpdf(self, y: Array) -> Array:
        density = self.density(y)
        if ((density > 1e-240) & (density < 1e240)).all():
            return np.log(density)
        logs = self.components.logpdf(self.spread(y))
        top = np.maximum(np.maximum.reduceat(logs, self.starts, axis=-1), -1e300)
        return top + np.log(self.average(np.exp(logs - self.spread(top))))

    def density(self, y: Array) -> Array:
        """Quicker than `logpdf`, but inexact far out in the tails."""
        logs = self.components.logpdf(self.spread(y))
        return self.average(np.exp(logs.clip(-600, 600, out=logs), out=logs))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """(count, rows) draws."""
        ends = self.weights.cumsum()
        first, last = self.starts, self.starts + self.counts - 1
        before = ends[first] - self.weights[first]
        draws = before + rng.random((count, len(first))) * (ends[last] - before)
        chosen = ends.searchsorted(draws).clip(first, last)
        return self.components.map(lambda array: array[..., chosen]).sample(rng)

    def quantiles(self, levels: Sequence[float]) -> Array:
        """(levels, rows)."""
        if len(self.weights) * len(levels) > CACHED_COMPONENTS:
            found = [
                [find_quantiles(piece, np.full(len(piece), p)) for p in levels]
                for _, piece in self.pieces(CACHED_COMPONENTS)
            ]
            return np.concatenate(found, axis=1)
        repeated = Mixture.join([self] * len(levels))  # one search costs less than several
        return find_quantiles(repeated, np.repeat(levels, len(self))).reshape(len(levels), -1)

    def knots(self) -> Array:
        """Increasing values, (knots, rows), that span nearly all of each row's probability."""
        mean, variance = self.moments
        return mean + np.sqrt(variance) * _KNOTS


@dataclass(frozen=True)
class LogMixture(Mixture):
    """The components describe log y; every result is in the units of y.

    The exponential of a t variable has no mean, so moments treat each component as log-normal.
    Its variance counts only up to `widest`, or one unsure component would swamp the forecast.
    """

    widest: float

    @property
    def positive(self) -> bool:
        return True

    @cached_property
    def _logs(self) -> Mixture:
        return Mixture(self.counts, self.weights, self.components)

    def component_moments(self) -> tuple[Array, Array]:
        mean, variance = self.components.moments()
        variance = np.minimum(variance, min(self.widest, 100))
        mean = finite_exp(mean + variance / 2)
        return mean, mean**2 * np.expm1(variance)

    def cdf(self, y: Array) -> Array:
        return np.where(y <= 0, 0.0, self._logs.cdf(np.log(y)))

    def logpdf(self, y: Array) -> Array:
        return np.where(y <= 0, -np.inf, self._logs.logpdf(np.log(y)) - np.log(y))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return finite_exp(self._logs.sample(count, rng))

    def density(self, y: Array) -> Array:
        return np.where(y <= 0, 0.0, self._logs.density(np.log(y)) / y)

    def quantiles(self, levels: Sequence[float]) -> Array:
        return finite_exp(self._logs.quantiles(levels))

    def knots(self) -> Array:
        return finite_exp(self._logs.knots()[1:-1])


def finite_exp(values: Array) -> Array:
    """Kept finite, and its square too."""
    return np.exp(np.minimum(values, 250))

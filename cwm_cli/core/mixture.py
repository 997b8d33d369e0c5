"""A mixture for each row: every prediction, from one model or many."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from cwm_cli.core.distributions import Distribution
from cwm_cli.core.rows import Array

_SEARCH_STEPS = 300
_CLOSE = 1e-5  # in normal quantiles; the Newton step that follows squares the error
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
        row, cluster = np.nonzero(kept.T)
        flat = cluster * weights.shape[1] + row

        def select(array: Array) -> Array:
            if array.shape[-2:] == weights.shape:
                return array.reshape(*array.shape[:-2], -1).take(flat, axis=-1)
            return np.broadcast_to(array, weights.shape)[cluster, row]

        shares = weights / np.vecdot(weights.T, kept.T)
        return cls(kept.sum(axis=0), shares.take(flat), components.map(select))

    @classmethod
    def join(cls, mixtures: Sequence["Mixture"]) -> "Mixture":
        """The rows of each mixture in turn."""
        arrays = zip(*(mixture.components.arrays for mixture in mixtures), strict=True)
        return cls(
            np.concatenate([mixture.counts for mixture in mixtures]),
            np.concatenate([mixture.weights for mixture in mixtures]),
            type(mixtures[0].components)(*(np.concatenate(each, axis=-1) for each in arrays)),
        )

    @cached_property
    def _starts(self) -> np.ndarray:
        return self.counts.cumsum() - self.counts

    def spread(self, y: Array) -> Array:
        """One value a row to one value a component."""
        return np.repeat(y, self.counts, axis=-1)

    def average(self, values: Array) -> Array:
        """One value a component to their weighted mean in each row."""
        return np.add.reduceat(self.weights * values, self._starts, axis=-1)

    def take(self, rows: np.ndarray) -> "Mixture":
        counts = self.counts[rows]
        shift = self._starts[rows] - (counts.cumsum() - counts)
        index = np.repeat(shift, counts) + np.arange(counts.sum())
        components = self.components.map(lambda array: array.take(index, axis=-1))
        return replace(self, counts=counts, weights=self.weights.take(index), components=components)

    def component_moments(self) -> tuple[Array, Array]:
        return self.components.moments()

    @cached_property
    def moments(self) -> tuple[Array, Array]:
        """The forecast and the error variance."""
        means, variances = self.component_moments()
        mean = self.average(means)
        return mean, self.average(variances + (means - self.spread(mean)) ** 2)

    def cdf(self, y: Array) -> Array:
        return np.minimum(self.average(self.components.cdf(self.spread(y))), 1)

    def logpdf(self, y: Array) -> Array:
        logs = self.components.logpdf(self.spread(y))
        top = np.maximum(np.maximum.reduceat(logs, self._starts, axis=-1), -1e300)
        return top + np.log(self.average(np.exp(logs - self.spread(top))))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """(count, rows) draws."""
        ends = self.weights.cumsum()
        first, last = self._starts, self._starts + self.counts - 1
        before = ends[first] - self.weights[first]
        draws = before + rng.random((count, len(first))) * (ends[last] - before)
        chosen = ends.searchsorted(draws).clip(first, last)
        return self.components.map(lambda array: array[..., chosen]).sample(rng)

    def quantile(self, p: float) -> Array:
        mean, variance = self.moments
        sd = np.sqrt(variance)
        # Cantelli's inequality brackets the quantile of any distribution.
        low, high = mean - sd * np.sqrt((1 - p) / p), mean + sd * np.sqrt(p / (1 - p))
        if self.components.discrete:
            return self._bisect_counts(p, np.floor(low) - 1, np.ceil(high))
        kind = type(self.components)
        y = self._solve(p, kind.rough_cdf, mean + sd * ndtri(p), low, high)
        return self._solve(p, kind.cdf, y, low, high) if self.components.is_rough else y

    def _solve(
        self, p: float, cdf: Callable[..., Array], y: Array, low: Array, high: Array
    ) -> Array:
        """Newton's method on the normal quantile of the CDF, which is nearly linear in y."""
        result, rows, active, goal = y.copy(), np.arange(len(y)), self, ndtri(p)
        for step in range(_SEARCH_STEPS):
            points = active.spread(y)
            z = ndtri(np.minimum(active.average(cdf(active.components, points)), 1))
            density = active.average(np.exp(active.components.logpdf(points)))
            low, high = np.where(z < goal, y, low), np.where(z < goal, high, y)
            newton = y + (goal - z) * np.exp(-z * z / 2) / (np.sqrt(2 * np.pi) * density)
            # Every fourth later step bisects, so that Newton's method cannot cycle.
            trusted = (newton >= low) & (newton <= high)
            close = np.abs(z - goal) < _CLOSE
            small = trusted & (np.abs(newton - y) <= 1e-3 * (high - low))
            done = (close & (small | (np.abs(z - goal) < _CLOSE**2))) | ~(
                high - low > 4e-16 * abs(y)
            )
            if step > 4 and step % 4 == 0:
                trusted &= done
            result[rows] = y = np.where(trusted, newton, np.where(done, y, (low + high) / 2))
            left = np.flatnonzero(~done)
            if not len(left):
                break
            if len(left) < 0.8 * len(rows):
                rows, y, low, high = rows[left], y[left], low[left], high[left]
                active = active.take(left)
        return result

    def _bisect_counts(self, p: float, low: Array, high: Array) -> Array:
        """The smallest whole number whose CDF reaches p."""
        while (high - low > np.maximum(1, 1e-15 * high)).any():
            middle = np.floor((low + high) / 2)
            reached = self.cdf(middle) >= p
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        return high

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

    def quantile(self, p: float) -> Array:
        return finite_exp(self._logs.quantile(p))

    def knots(self) -> Array:
        return finite_exp(self._logs.knots()[1:-1])


def finite_exp(values: Array) -> Array:
    """Kept finite, and its square too."""
    return np.exp(np.minimum(values, 250))

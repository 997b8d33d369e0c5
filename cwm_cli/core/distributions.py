"""What one local model says about the target. Parameters are arrays that broadcast together."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.special import gammaln, ndtr, poch, stdtr

from cwm_cli.core.rows import Array

NORMAL_DF = 1e16  # a t distribution that equals the normal to double precision
_SERIES_DF = 12
_LOG_FACTORIALS = gammaln(np.arange(1, 10_000))


@dataclass(frozen=True)
class Distribution(ABC):
    discrete: ClassVar[bool] = False
    positive: ClassVar[bool] = False  # whether a continuous one lies above 0

    @abstractmethod
    def moments(self) -> tuple[Array, Array]:
        """Mean and variance."""

    @abstractmethod
    def logpdf(self, y: Array) -> Array: ...

    @abstractmethod
    def cdf(self, y: Array) -> Array: ...

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Array: ...

    def normal_score(self, y: Array) -> Array:
        """Roughly the standard normal quantile of the CDF. A closer one saves time, no more."""
        mean, variance = self.moments()
        return (y - mean) / np.sqrt(variance)

    def rough_cdf(self, y: Array) -> Array:
        """A cheap stand-in to start a search: a logistic curve within 2e-4 of the normal one."""
        z = self.normal_score(y).clip(-12, 12)
        return 1 / (1 + np.exp((-1.5976 - 0.070566 * z**2) * z))

    @property
    def arrays(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)]

    def map(self, change: Callable[[Array], Array]) -> Self:
        return type(self)(*map(change, self.arrays))


@dataclass(frozen=True)
class StudentT(Distribution):
    location: Array
    scale: Array
    df: Array
    log_peak: Array  # the standard density's logarithm at 0, which is costly to recompute

    @classmethod
    def of(cls, location: Array, scale: Array, df: Array) -> "StudentT":
        return cls(location, scale, df, t_log_peak(df))

    def moments(self) -> tuple[Array, Array]:
        return self.location, self.scale**2 * (self.df / (self.df - 2))

    @cached_property
    def _factors(self) -> tuple[Array, Array, Array]:
        return (
            1 / (self.scale * np.sqrt(self.df)),
            (self.df + 1) / -2,
            self.log_peak - np.log(self.scale),
        )

    def _decay(self, y: Array) -> Array:
        """log(1 + t² / df)."""
        t = y - self.location
        t *= self._factors[0]
        return np.log1p(np.square(t, out=t), out=t)

    def logpdf(self, y: Array) -> Array:
        logs = self._decay(y)
        logs *= self._factors[1]
        logs += self._factors[2]
        return logs

    def cdf(self, y: Array) -> Array:
        t, df = np.broadcast_arrays((y - self.location) / self.scale, self.df)
        heavy = df < _SERIES_DF
        if heavy.all():
            return stdtr(df, t)
        # Hill's normalising series is several times cheaper, and within 2e-10 from 12 df.
        b = 48 * (self.df - 0.5) ** 2
        w = ((self.df - 0.5) * self._decay(y)).clip(0, 2000)
        tail = (((0.4 * w + 3.3) * w + 24) * w + 85.5) / (0.8 * w * w + 100 + b)
        values = ndtr(np.copysign(((w + 3 - tail) / b + 1) * np.sqrt(w), t))
        values[heavy] = stdtr(df[heavy], t[heavy])
        return values

    def normal_score(self, y: Array) -> Array:
        squared = self._decay(y)
        squared *= self.df - 0.5 + 0.15 / self.df
        return np.copysign(np.sqrt(squared, out=squared), y - self.location, out=squared)

    def sample(self, rng: np.random.Generator) -> Array:
        return self.location + self.scale * rng.standard_t(self.df)

    def moved(self, shift: Array | float, stretch: Array | float = 1.0) -> "StudentT":
        return StudentT(self.location + shift, self.scale * stretch, self.df, self.log_peak)


def t_log_peak(df: Array) -> Array:
    return np.log(poch(df / 2, 0.5) / np.sqrt(np.pi * df))


def log_factorial(count: Array | float) -> Array:
    """Of whole numbers from 0; small ones are looked up."""
    if np.max(count, initial=0) < len(_LOG_FACTORIALS):
        return _LOG_FACTORIALS.take(np.asarray(count, np.intp), mode="clip")
    return gammaln(count + 1)


def log_choose(trials: Array | float, successes: Array) -> Array:
    return log_factorial(trials) - log_factorial(successes) - log_factorial(trials - successes)


def is_count(y: Array) -> np.ndarray:
    return (y >= 0) & (y == np.floor(y))

"""What one local model says about the target. Parameters are arrays that broadcast together."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import ClassVar, Self

import numpy as np
from scipy.special import gammaln, ndtr, poch, stdtr

from cwm_cli.core.rows import Array

NORMAL_DF = 1e16  # a t distribution that equals the normal to double precision
_SERIES_DF = 12


@dataclass(frozen=True)
class Distribution(ABC):
    discrete: ClassVar[bool] = False

    @abstractmethod
    def moments(self) -> tuple[Array, Array]:
        """Mean and variance."""

    @abstractmethod
    def logpdf(self, y: Array) -> Array: ...

    @abstractmethod
    def cdf(self, y: Array) -> Array: ...

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Array: ...

    def rough_cdf(self, y: Array) -> Array:
        """A cheaper stand-in for `cdf`, good enough to start a search."""
        return self.cdf(y)

    @property
    def is_rough(self) -> bool:
        """Whether `rough_cdf` differs from `cdf`."""
        return False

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

    def logpdf(self, y: Array) -> Array:
        decay = np.log1p(((y - self.location) / self.scale) ** 2 / self.df)
        return self.log_peak - np.log(self.scale) - (self.df + 1) / 2 * decay

    def cdf(self, y: Array) -> Array:
        t, df = np.broadcast_arrays((y - self.location) / self.scale, self.df)
        heavy = df < _SERIES_DF
        if heavy.all():
            return stdtr(df, t)
        values = self.rough_cdf(y)
        values[heavy] = stdtr(df[heavy], t[heavy])
        return values

    def rough_cdf(self, y: Array) -> Array:
        """Hill's normalising series: several times cheaper, and within 2e-10 from 12 df."""
        t = np.clip((y - self.location) / self.scale, -1e20, 1e20)
        a = self.df - 0.5
        b = 48 * a * a
        w = np.minimum(a * np.log1p(t * t / self.df), 2000)
        tail = (((0.4 * w + 3.3) * w + 24) * w + 85.5) / (0.8 * w * w + 100 + b)
        return ndtr(np.copysign(((w + 3 - tail) / b + 1) * np.sqrt(w), t))

    @property
    def is_rough(self) -> bool:
        return bool(self.df.min() < _SERIES_DF)

    def sample(self, rng: np.random.Generator) -> Array:
        return self.location + self.scale * rng.standard_t(self.df)

    def moved(self, shift: Array | float, stretch: Array | float = 1.0) -> "StudentT":
        return StudentT(self.location + shift, self.scale * stretch, self.df, self.log_peak)


def t_log_peak(df: Array) -> Array:
    return np.log(poch(df / 2, 0.5) / np.sqrt(np.pi * df))


def log_choose(trials: Array | float, successes: Array) -> Array:
    return gammaln(trials + 1) - gammaln(successes + 1) - gammaln(trials - successes + 1)


def is_count(y: Array) -> np.ndarray:
    return (y >= 0) & (y == np.floor(y))

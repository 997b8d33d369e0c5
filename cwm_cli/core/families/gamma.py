"""Positive targets whose spread is proportional to their mean."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammainc, gammaln, zeta

from cwm_cli.core.distributions import Distribution
from cwm_cli.core.families.generalised import Derivatives
from cwm_cli.core.families.positive import Positive
from cwm_cli.core.monomials import Monomial
from cwm_cli.core.part import Params, View
from cwm_cli.core.rows import Array, Rows


@dataclass(frozen=True)
class GammaAmounts(Distribution):
    mean: Array
    shape: Array

    def moments(self) -> tuple[Array, Array]:
        return self.mean, self.mean**2 / self.shape

    def logpdf(self, y: Array) -> Array:
        density = _log_density(_deviance(y, self.mean), self.shape) - np.log(y)
        return np.where(y > 0, density, -np.inf)

    def cdf(self, y: Array) -> Array:
        return gammainc(self.shape, np.maximum(y, 0) * self.shape / self.mean)

    def sample(self, rng: np.random.Generator) -> Array:
        return rng.gamma(self.shape, self.mean / self.shape)


class Gamma(Positive):
    def constant(self, rows: Rows) -> Array:
        return -np.log(rows.y)

    def score(
        self, params: Params, eta: Array, rows: Rows
    ) -> tuple[Array, Callable[[], Derivatives]]:
        mean, shape = self.link.mean(eta[:, 0]), params["shape"][:, None]
        deviance = _deviance(rows.y, mean)
        return _log_density(deviance, shape), lambda: self.derivatives(
            eta, mean, rows.y, shape / mean**2, deviance
        )

    def best_shape(self, deviance: Array, prior: Array) -> Array:
        """Solve log k − ψ(k) + prior/k = deviance by Newton's method on 1/k."""
        shape = (0.5 + prior) / deviance
        for _ in range(5):
            miss = np.log(shape) - digamma(shape) + prior / shape - deviance
            shape = 1 / (1 / shape - miss / (prior + shape**2 * zeta(2, shape) - shape))
        return shape

    def predict(self, params: Params, view: View) -> GammaAmounts:
        return GammaAmounts(self.mean(params, view), params["shape"][:, None])

    def describe(self, params: Params) -> dict[tuple[str, Monomial], Array]:
        return {("shape", ()): params["shape"]}


def _deviance(y: Array, mean: Array) -> Array:
    ratio = y / mean
    return ratio - 1 - np.log(ratio)


def _log_density(deviance: Array, shape: Array) -> Array:
    return shape * (np.log(shape) - 1) - gammaln(shape) - shape * deviance

"""Positive targets whose spread is proportional to their mean."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import digamma, gammainc, gammaln, zeta

from cwm_cli.core.distributions import Distribution
from cwm_cli.core.families.generalised import Derivatives, Differentiate
from cwm_cli.core.families.positive import Positive
from cwm_cli.core.monomials import Monomial
from cwm_cli.core.part import Params, View
from cwm_cli.core.rows import Array, Rows


@dataclass(frozen=True)
class GammaAmounts(Distribution):
    mean: Array
    shape: Array
    positive = True

    @cached_property
    def _log_peak(self) -> Array:
        return _log_peak(self.shape)

    def moments(self) -> tuple[Array, Array]:
        return self.mean, self.mean**2 / self.shape

    def logpdf(self, y: Array) -> Array:
        ratio = y / self.mean
        density = self._log_peak - self.shape * (ratio - 1 - np.log(ratio)) - np.log(y)
        return np.where(y > 0, density, -np.inf)

    def cdf(self, y: Array) -> Array:
        return gammainc(self.shape, np.maximum(y, 0) * self.shape / self.mean)

    def normal_score(self, y: Array) -> Array:
        """Wilson and Hilferty's: the cube root is nearly normal."""
        root = 3 * np.sqrt(self.shape)
        return root * (np.cbrt(y / self.mean) - 1) + 1 / root

    def sample(self, rng: np.random.Generator) -> Array:
        return rng.gamma(self.shape, self.mean / self.shape)


class Gamma(Positive):
    def constant(self, rows: Rows) -> Array:
        return -np.log(rows.y)

    def log_peak(self, params: Params) -> Array:
        return _log_peak(params["shape"])

    def usual_score(self, params: Params, eta: Array, rows: Rows) -> tuple[Array, Differentiate]:
        log_ratio = np.subtract(np.log(rows.y), eta, out=eta)
        excess = np.expm1(log_ratio)
        deviance = np.subtract(excess, log_ratio, out=eta)
        return -params["shape"][:, None] * deviance, lambda weights: Derivatives(
            np.multiply(excess, weights, out=excess), weights, (deviance,)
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


def _log_peak(shape: Array) -> Array:
    return shape * (np.log(shape) - 1) - gammaln(shape)

"""Counts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import pdtr

from cwm_cli.core.distributions import Distribution, is_count, log_factorial
from cwm_cli.core.families.generalised import Derivatives, Differentiate
from cwm_cli.core.families.linked import Linked
from cwm_cli.core.part import Params, View
from cwm_cli.core.rows import Array, Rows

_LARGEST_RATE = 1e15  # beyond it, whole numbers are no longer exact


@dataclass(frozen=True)
class PoissonCounts(Distribution):
    rate: Array
    discrete = True

    def moments(self) -> tuple[Array, Array]:
        return self.rate, self.rate

    def logpdf(self, y: Array) -> Array:
        logs = y * np.log(self.rate) - self.rate - log_factorial(y)
        logs[~is_count(y)] = -np.inf
        return logs

    def cdf(self, y: Array) -> Array:
        return np.where(y < 0, 0.0, pdtr(np.floor(y), self.rate))

    def sample(self, rng: np.random.Generator) -> Array:
        return rng.poisson(self.rate).astype(float)


class Poisson(Linked):
    discrete = True

    @classmethod
    def accepts(cls, rows: Rows) -> tuple[np.ndarray, str]:
        return is_count(rows.y), "a whole number, 0 or more"

    def constant(self, rows: Rows) -> Array:
        return -log_factorial(rows.y)

    def usual_score(self, params: Params, eta: Array, rows: Rows) -> tuple[Array, Differentiate]:
        rate = np.exp(eta)
        eta *= rows.y
        eta -= rate

        def differentiate(weights: Array) -> Derivatives:
            residual = np.subtract(rows.y, rate, out=eta)
            residual *= weights
            return Derivatives(residual, np.multiply(rate, weights, out=rate))

        return eta, differentiate

    def predict(self, params: Params, view: View) -> PoissonCounts:
        return PoissonCounts(np.minimum(self.mean(params, view), _LARGEST_RATE))

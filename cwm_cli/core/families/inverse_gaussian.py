"""Positive targets whose variance grows with the cube of their mean."""

from dataclasses import dataclass

import numpy as np
from scipy.special import erfcx, ndtr

from cwm_cli.core.distributions import Distribution
from cwm_cli.core.families.generalised import Derivatives, Differentiate
from cwm_cli.core.families.positive import Positive
from cwm_cli.core.monomials import TARGET, Monomial
from cwm_cli.core.part import LOG_2PI, Params, View
from cwm_cli.core.rows import Array, Rows


@dataclass(frozen=True)
class WaldAmounts(Distribution):
    mean: Array
    shape: Array
    positive = True

    def moments(self) -> tuple[Array, Array]:
        return self.mean, self.mean**2 * (self.mean / self.shape)

    def logpdf(self, y: Array) -> Array:
        deviance = (y / self.mean - 1) ** 2 / (2 * y)
        density = np.log(self.shape) / 2 - self.shape * deviance + _constant(y)
        return np.where(y > 0, density, -np.inf)

    def cdf(self, y: Array) -> Array:
        root, ratio = np.sqrt(self.shape / y), y / self.mean
        below = root * (ratio - 1)
        mirrored = np.exp(-(below**2) / 2) * erfcx(root * (ratio + 1) / np.sqrt(2)) / 2
        return np.where(y > 0, ndtr(below) + mirrored, 0.0)

    def normal_score(self, y: Array) -> Array:
        ratio = np.maximum(y / self.mean, 1e-100)
        root = np.sqrt(self.shape / (self.mean * ratio))
        return root * (ratio - 1) + 1 / (root * (ratio + 1))

    def sample(self, rng: np.random.Generator) -> Array:
        return rng.wald(self.mean, self.shape)


class InverseGaussian(Positive):
    """`shape` is kept in multiples of the target's overall mean, so that it has no unit."""

    def constant(self, rows: Rows) -> Array:
        return _constant(rows.y)

    def _shape(self, params: Params) -> Array:
        return params["shape"] * self.scaling.center[TARGET]

    def log_peak(self, params: Params) -> Array:
        return np.log(self._shape(params)) / 2

    def usual_score(self, params: Params, eta: Array, rows: Rows) -> tuple[Array, Differentiate]:
        unit = self.scaling.center[TARGET]
        y, inverse = rows.y / unit, np.exp(np.subtract(np.log(unit), eta, out=eta), out=eta)
        excess = y * inverse
        excess -= 1
        deviance = excess**2
        deviance *= 0.5 / y

        def differentiate(weights: Array) -> Derivatives:
            curvature = np.multiply(inverse, weights, out=inverse)
            return Derivatives(np.multiply(excess, curvature, out=excess), curvature, (deviance,))

        return -params["shape"][:, None] * deviance, differentiate

    def best_shape(self, deviance: Array, prior: Array) -> Array:
        return (0.5 + prior) / deviance

    def predict(self, params: Params, view: View) -> WaldAmounts:
        return WaldAmounts(self.mean(params, view), self._shape(params)[:, None])

    def describe(self, params: Params) -> dict[tuple[str, Monomial], Array]:
        return {("shape", ()): self._shape(params)}


def _constant(y: Array) -> Array:
    return -(LOG_2PI + 3 * np.log(y)) / 2

"""Positive targets whose variance grows with the cube of their mean."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import erfcx, ndtr

from cwm_cli.core.distributions import Distribution
from cwm_cli.core.families.generalised import Derivatives
from cwm_cli.core.families.positive import Positive
from cwm_cli.core.monomials import TARGET, Monomial
from cwm_cli.core.part import LOG_2PI, Params, View
from cwm_cli.core.rows import Array, Rows


@dataclass(frozen=True)
class WaldAmounts(Distribution):
    mean: Array
    shape: Array

    def moments(self) -> tuple[Array, Array]:
        return self.mean, self.mean**3 / self.shape

    def logpdf(self, y: Array) -> Array:
        density = np.log(self.shape) / 2 - self.shape * _deviance(y, self.mean) + _constant(y)
        return np.where(y > 0, density, -np.inf)

    def cdf(self, y: Array) -> Array:
        root, ratio = np.sqrt(self.shape / y), y / self.mean
        below = root * (ratio - 1)
        mirrored = np.exp(-(below**2) / 2) * erfcx(root * (ratio + 1) / np.sqrt(2)) / 2
        return np.where(y > 0, ndtr(below) + mirrored, 0.0)

    def sample(self, rng: np.random.Generator) -> Array:
        return rng.wald(self.mean, self.shape)


class InverseGaussian(Positive):
    """`shape` is kept in multiples of the target's overall mean, so that it has no unit."""

    def constant(self, rows: Rows) -> Array:
        return _constant(rows.y)

    def _shape(self, params: Params) -> Array:
        return params["shape"][:, None] * self.scaling.center[TARGET]

    def score(
        self, params: Params, eta: Array, rows: Rows
    ) -> tuple[Array, Callable[[], Derivatives]]:
        mean, shape = self.link.mean(eta[:, 0]), self._shape(params)
        deviance = _deviance(rows.y, mean)
        return np.log(shape) / 2 - shape * deviance, lambda: self.derivatives(
            eta, mean, rows.y, shape / mean**3, deviance * self.scaling.center[TARGET]
        )

    def best_shape(self, deviance: Array, prior: Array) -> Array:
        return (0.5 + prior) / deviance

    def predict(self, params: Params, view: View) -> WaldAmounts:
        return WaldAmounts(self.mean(params, view), self._shape(params))

    def describe(self, params: Params) -> dict[tuple[str, Monomial], Array]:
        return {("shape", ()): self._shape(params)[:, 0]}


def _deviance(y: Array, mean: Array) -> Array:
    return (y / mean - 1) ** 2 / (2 * y)


def _constant(y: Array) -> Array:
    return -(LOG_2PI + 3 * np.log(y)) / 2

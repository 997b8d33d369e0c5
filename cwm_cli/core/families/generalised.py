"""Local models with no closed-form refit: each iteration takes one step of Fisher scoring."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cwm_cli.core.families.links import LINKS
from cwm_cli.core.linear import damped_solve
from cwm_cli.core.monomials import TARGET
from cwm_cli.core.part import Collect, Family, Params, View
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import Structure

_PRIOR_SD = 2.5  # of a standardised term's coefficient; an intercept's is four times that
_LONGEST_STEP = 4.0  # in the root mean square of η over a cluster's rows


class Derivatives(NamedTuple):
    gradient: Array  # of the log density in η: (clusters, outputs, rows)
    curvature: Array  # its expected negative Hessian: (clusters, outputs, outputs, rows)
    statistics: tuple[Array, ...] = ()  # (clusters, rows) each, for the shape parameters


class Generalised(Family):
    iterative = True
    shape_names: tuple[str, ...] = ()  # parameters besides the coefficients, one number each

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        super().__init__(structure, scaling)
        self.origin, self.unit = self.typical_value()
        precision = np.full((self.outputs, self.size), float(structure.bayes))
        precision[:, 0] /= 16
        self.precision = precision.ravel() / (_PRIOR_SD * self.unit) ** 2
        self.prior_mean = np.zeros((self.outputs, self.size))
        self.prior_mean[:, 0] = self.origin

    def typical_value(self) -> tuple[float, float]:
        """A neutral η, and the size of a large change in it."""
        return 0.0, 1.0

    @abstractmethod
    def score(
        self, params: Params, eta: Array, rows: Rows
    ) -> tuple[Array, Callable[[], Derivatives]]:
        """Log densities less `constant`, given η (clusters, outputs, rows)."""

    def refit_shape(self, params: Params, counts: Array, sums: list[Array], step: float) -> Params:
        return {}

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"coefficients": (self.outputs, self.size)} | dict.fromkeys(self.shape_names, ())

    @property
    def parameter_count(self) -> int:
        return self.clusters * (self.outputs * self.size + len(self.shape_names))

    def initial(self, rows: Rows) -> Params:
        shape = {name: np.ones(self.clusters) for name in self.shape_names}
        return {"coefficients": np.tile(self.prior_mean, (self.clusters, 1, 1)), **shape}

    def form(self, params: Params) -> tuple[Array, float]:
        return super().form(params)[0], -0.5 * (self._offset(params) ** 2 * self.precision).sum()

    def _offset(self, params: Params) -> Array:
        return (params["coefficients"] - self.prior_mean).reshape(self.clusters, 1, -1)

    def eta(self, params: Params, terms: Array) -> Array:
        flat = params["coefficients"].reshape(-1, self.size) @ terms
        return flat.reshape(self.clusters, self.outputs, -1)

    def visit(self, params: Params, view: View) -> tuple[Array, Collect]:
        terms = view.terms
        scores, differentiate = self.score(params, self.eta(params, terms), view.rows)

        def collect(responsibilities: Array) -> list[Array]:
            gradient, curvature, statistics = differentiate()
            return [
                (gradient * responsibilities[:, None]) @ terms.T,
                view.moments(curvature * responsibilities[:, None, None]),
                *(np.vecdot(statistic, responsibilities) for statistic in statistics),
            ]

        return scores, collect

    def information(self, curvature: Array) -> Array:
        side = self.outputs * self.size
        return curvature.swapaxes(2, 3).reshape(-1, side, side) + np.diag(self.precision)

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        gradient, curvature, *statistics = sums
        pull = gradient.reshape(self.clusters, 1, -1) - self.precision * self._offset(params)
        move = damped_solve(self.information(curvature), pull).reshape(gradient.shape)
        counts = moments[:, 0, 0]
        length = np.sqrt(np.abs((move @ moments) * move).sum((1, 2)) / counts) / self.unit
        move *= (step / np.maximum(length / _LONGEST_STEP, 1))[:, None, None]
        shape = self.refit_shape(params, counts, statistics, step)
        return {"coefficients": params["coefficients"] + move, **shape}

    def coefficient_covariance(self, params: Params, view: View, responsibilities: Array) -> Array:
        curvature = self.visit(params, view)[1](responsibilities)[1]
        covariance = np.linalg.pinv(self.information(curvature), hermitian=True)
        if self.shape_names:
            covariance *= self.unbiasing(responsibilities)[:, None, None]
        return covariance

    def gradients(self, params: Params, view: View, responsibilities: Array) -> Array:
        terms = view.terms
        gradient, _, statistics = self.score(params, self.eta(params, terms), view.rows)[1]()
        slopes = (gradient[:, :, None] * terms).reshape(self.clusters, -1, terms.shape[-1])
        shares = responsibilities / responsibilities.sum(axis=1, keepdims=True)
        centred = [s - np.vecdot(s, shares)[:, None] for s in statistics[: len(self.shape_names)]]
        return np.concatenate([slopes, *(statistic[:, None] for statistic in centred)], axis=1)


class Linked(Generalised):
    """A generalised linear model: the mean is a link's inverse of the polynomial."""

    default_link = "log"

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        self.link = LINKS[structure.link or self.default_link]
        super().__init__(structure, scaling)

    def typical_value(self) -> tuple[float, float]:
        value = float(self.link.value(np.array(self.scaling.center[TARGET] or 0.01)))
        return value, value if self.link.has_units else 1.0

    def mean(self, params: Params, view: View) -> Array:
        return self.link.mean(self.eta(params, view.terms)[:, 0])

    def derivatives(
        self, eta: Array, mean: Array, y: Array, precision: Array, *statistics: Array
    ) -> Derivatives:
        """For a target `y` with this mean and variance 1 / `precision`."""
        slope = self.link.slope(eta[:, 0], mean)
        weight = slope * precision
        return Derivatives(
            ((y - mean) * weight)[:, None], (slope * weight)[:, None, None], statistics
        )

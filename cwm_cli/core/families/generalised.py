"""Local models with no closed-form refit: each iteration takes one step of Fisher scoring."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cwm_cli.core.linear import damped_solve
from cwm_cli.core.part import Collect, Family, Params, View
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import Structure

_PRIOR_SD = 2.5  # of a standardised term's coefficient; an intercept's is four times that
_LONGEST_STEP = 4.0  # in the root mean square of η over a cluster's rows


class Derivatives(NamedTuple):
    """Of a row's log density in η, less the cluster's factor `sharpness`."""

    gradient: Array  # (clusters, outputs, rows)
    curvature: Array  # the expected negative Hessian's upper triangle: (clusters, entries, rows)
    statistics: tuple[Array, ...] = ()  # (clusters, rows) each, for the shape parameters


# Given the rows' weights, by which it multiplies the gradient and the curvature. It is called
# at most once, and may overwrite the scores.
Differentiate = Callable[[Array], Derivatives]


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
        upper = np.triu_indices(self.outputs)
        self.entries = np.empty((self.outputs, self.outputs), int)  # places in the curvature
        self.entries[upper] = self.entries.T[upper] = np.arange(len(upper[0]))

    def typical_value(self) -> tuple[float, float]:
        """A neutral η, and the size of a large change in it."""
        return 0.0, 1.0

    @abstractmethod
    def score(self, params: Params, eta: Array, rows: Rows) -> tuple[Array, Differentiate]:
        """Log densities less `constant` and `log_peak`, given η (clusters, outputs, rows).

        It may overwrite η: the fewer arrays a pass makes, the more of them stay in the cache.
        """

    def log_peak(self, params: Params) -> Array | float:
        """The part of each cluster's log density that is the same for all rows."""
        return 0.0

    def sharpness(self, params: Params) -> Array | float:
        return 1.0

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
        form, _ = super().form(params)
        form[:, 0, 0] = self.log_peak(params)
        return form, -0.5 * (self._offset(params) ** 2 * self.precision).sum()

    def _offset(self, params: Params) -> Array:
        return (params["coefficients"] - self.prior_mean).reshape(self.clusters, 1, -1)

    def eta(self, params: Params, terms: Array) -> Array:
        flat = params["coefficients"].reshape(-1, self.size) @ terms
        return flat.reshape(self.clusters, self.outputs, -1)

    def visit(self, params: Params, view: View) -> tuple[Array, Collect]:
        terms = view.terms
        scores, differentiate = self.score(params, self.eta(params, terms), view.rows)

        def collect(responsibilities: Array) -> list[Array]:
            gradient, curvature, statistics = differentiate(responsibilities)
            slopes = gradient.reshape(-1, terms.shape[-1]) @ terms.T
            return [
                slopes.reshape(self.clusters, 1, -1),
                view.moments(curvature),
                *(np.vecdot(statistic, responsibilities) for statistic in statistics),
            ]

        return scores, collect

    def information(self, params: Params, curvature: Array) -> Array:
        side = self.outputs * self.size
        blocks = curvature[:, self.entries].swapaxes(2, 3).reshape(-1, side, side)
        return blocks * np.reshape(self.sharpness(params), (-1, 1, 1)) + np.diag(self.precision)

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        gradient, curvature, *statistics = sums
        pull = gradient * np.reshape(self.sharpness(params), (-1, 1, 1))
        pull -= self.precision * self._offset(params)
        move = damped_solve(self.information(params, curvature), pull)
        move = move.reshape(self.clusters, self.outputs, self.size)
        counts = moments[:, 0, 0]
        length = np.sqrt(np.abs((move @ moments) * move).sum((1, 2)) / counts) / self.unit
        move *= (step / np.maximum(length / _LONGEST_STEP, 1))[:, None, None]
        shape = self.refit_shape(params, counts, statistics, step)
        return {"coefficients": params["coefficients"] + move, **shape}

    def coefficient_covariance(self, params: Params, view: View, responsibilities: Array) -> Array:
        curvature = self.visit(params, view)[1](responsibilities)[1]
        covariance = np.linalg.pinv(self.information(params, curvature), hermitian=True)
        if self.shape_names:
            covariance *= self.unbiasing(responsibilities)[:, None, None]
        return covariance

    def gradients(self, params: Params, view: View, responsibilities: Array) -> Array:
        terms = view.terms
        differentiate = self.score(params, self.eta(params, terms), view.rows)[1]
        gradient, _, statistics = differentiate(np.ones_like(responsibilities))
        slopes = (gradient[:, :, None] * terms).reshape(self.clusters, -1, terms.shape[-1])
        shares = responsibilities / responsibilities.sum(axis=1, keepdims=True)
        centred = [s - np.vecdot(s, shares)[:, None] for s in statistics]
        return np.concatenate([slopes, *(statistic[:, None] for statistic in centred)], axis=1)

"""Polynomials with Gaussian noise, fitted by least squares."""

import numpy as np

from cwm_cli.core.distributions import NORMAL_DF, StudentT
from cwm_cli.core.linear import damped_solve
from cwm_cli.core.monomials import TARGET, Monomial
from cwm_cli.core.part import LOG_2PI, Family, Params, View
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import SMALLEST_NOISE_VARIANCE, Scaling
from cwm_cli.core.structure import Structure


class Gaussian(Family):
    standardised = True

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        super().__init__(structure, scaling)
        self.terms = [*self.polynomial, (TARGET,)]
        self.minus_target = np.full((self.clusters, self.size + 1), -1.0)

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"coefficients": (1, self.size), "variance": ()}

    @property
    def parameter_count(self) -> int:
        return self.clusters * (self.size + 1)

    def initial(self, rows: Rows) -> Params:
        return {"coefficients": np.zeros((self.clusters, 1, self.size))}

    def constant(self, rows: Rows) -> Array | float:
        return super().constant(rows) - LOG_2PI / 2

    def form(self, params: Params) -> tuple[Array, float]:
        variance, residual = params["variance"], self.residual(params["coefficients"][:, 0])
        return -0.5 * self.distance(residual, variance, -np.log(variance)), 0.0

    def residual(self, coefficients: Array) -> Array:
        """f(x) − y as coefficients of the terms."""
        residual = self.minus_target.copy()
        residual[:, :-1] = coefficients
        return residual

    def distance(self, residual: Array, variance: Array, log_trust: Array) -> Array:
        """The form of residual² / variance − `log_trust`."""
        form = residual[:, :, None] * (residual / variance[:, None])[:, None]
        corner = form[:, 0, 0]
        corner -= log_trust
        return form

    def summed_squares(self, residual: Array, moments: Array) -> Array:
        return np.vecdot(np.matvec(moments, residual), residual)

    def least_squares(self, params: Params, moments: Array) -> tuple[Array, Array]:
        """The best coefficients and their mean squared residual."""
        gram, previous = moments[:, :-1, :-1], params["coefficients"]
        coefficients = previous + damped_solve(gram, moments[:, -1:, :-1] - previous @ gram)
        squares = self.summed_squares(self.residual(coefficients[:, 0]), moments)
        return coefficients, squares / moments[:, 0, 0]

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        coefficients, variance = self.least_squares(params, moments)
        variance = np.maximum(variance, SMALLEST_NOISE_VARIANCE)
        return {"coefficients": coefficients, "variance": variance}

    def collapsed(self, params: Params) -> bool:
        return self.partly_exact(params["variance"] <= SMALLEST_NOISE_VARIANCE)

    def predict(self, params: Params, view: View) -> StudentT:
        return self.in_units(params, view, params["variance"][:, None], np.array([[NORMAL_DF]]))

    def coefficient_covariance(self, params: Params, view: View, responsibilities: Array) -> Array:
        information = view.moments(responsibilities)[:, :-1, :-1]
        noise = params["variance"] * self.unbiasing(responsibilities)
        return np.linalg.pinv(information, hermitian=True) * noise[:, None, None]

    def gradients(self, params: Params, view: View, responsibilities: Array) -> Array:
        terms = view.terms
        residual = terms[-1] - params["coefficients"] @ terms[:-1]
        noise = residual**2 - params["variance"][:, None, None]
        return np.concatenate([residual * terms[:-1], noise], axis=1)

    def describe(self, params: Params) -> dict[tuple[str, Monomial], Array]:
        return {("noise_sd", ()): np.sqrt(params["variance"]) * self.scaling.scale[TARGET]}

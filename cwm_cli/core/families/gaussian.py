"""Polynomials with Gaussian noise: least squares, and its variational Bayes counterpart."""

import numpy as np
from scipy.special import digamma, gammaln

from cwm_cli.core.distributions import NORMAL_DF, StudentT
from cwm_cli.core.linear import damped_solve
from cwm_cli.core.monomials import TARGET, Monomial
from cwm_cli.core.part import LOG_2PI, Family, Params, View
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import SMALLEST_NOISE_VARIANCE, Scaling
from cwm_cli.core.structure import Structure

PRIOR_SHAPE = 2.0  # the prior on the noise is worth four rows
LARGEST_PRIOR_PRECISION = 10.0


class Gaussian(Family):
    standardised = True

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        super().__init__(structure, scaling)
        self.terms = [*self.polynomial, (TARGET,)]

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"coefficients": (1, self.size), "variance": ()}

    @property
    def parameter_count(self) -> int:
        return self.clusters * (self.size + 1)

    def initial(self, rows: Rows) -> Params:
        return {"coefficients": np.zeros((self.clusters, 1, self.size))}

    def form(self, params: Params) -> tuple[Array, float]:
        variance = params["variance"]
        form = self.squared_residual(params["coefficients"]) * (-0.5 / variance)[:, None, None]
        form[:, 0, 0] -= 0.5 * (np.log(variance) + LOG_2PI)
        return form, 0.0

    def squared_residual(self, coefficients: Array) -> Array:
        """(f(x) − y)² as a quadratic form in the terms."""
        residual = np.empty((self.clusters, 1, self.size + 1))
        residual[:, :, :-1] = coefficients
        residual[:, :, -1] = -1
        return residual.mT * residual

    def least_squares(self, params: Params, moments: Array) -> tuple[Array, Array]:
        """The best coefficients and their mean squared residual."""
        gram, previous = moments[:, :-1, :-1], params["coefficients"]
        coefficients = previous + damped_solve(gram, moments[:, -1:, :-1] - previous @ gram)
        squares = (self.squared_residual(coefficients) * moments).sum((1, 2))
        return coefficients, squares / moments[:, 0, 0]

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        coefficients, variance = self.least_squares(params, moments)
        variance = np.maximum(variance, SMALLEST_NOISE_VARIANCE)
        return {"coefficients": coefficients, "variance": variance}

    def collapsed(self, params: Params) -> bool:
        exact = params["variance"] <= SMALLEST_NOISE_VARIANCE
        return exact.any() and not exact.all()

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


class BayesGaussian(Gaussian):
    """A normal-inverse-gamma posterior per cluster, under a prior that all clusters share and learn.

    With shape a and rate b, `variance` is b/a, `df` is 2a and `uncertainty` is V = (ΦᵀRΦ + Λ)⁻¹.
    """

    has_posterior = True

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        super().__init__(structure, scaling)
        self.floor = max(SMALLEST_NOISE_VARIANCE, scaling.resolution)
        self.identity = np.eye(self.size)

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return super().shapes | {"df": (), "uncertainty": (self.size, self.size)}

    def initial(self, rows: Rows) -> Params:
        return {
            "prior_mean": np.zeros(self.size),
            "prior_precision": np.full(self.size, 0.01),
            "prior_rate": np.array(PRIOR_SHAPE * 0.05),
        }

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        mean, precision = params["prior_mean"], params["prior_precision"]
        gram = moments[:, :-1, :-1]
        # The sliver of the diagonal keeps rounding from making the matrix indefinite.
        information = gram + self.identity * (precision + 1e-15 * gram)
        uncertainty = np.linalg.inv(information)
        pull = moments[:, :-1, -1:] + (precision * mean)[:, None]
        coefficients = np.linalg.solve(information, pull).mT
        squares = (self.squared_residual(coefficients) * moments).sum((1, 2))
        squares += (coefficients[:, 0] - mean) ** 2 @ precision
        shape = PRIOR_SHAPE + moments[:, 0, 0] / 2
        variance = np.maximum((params["prior_rate"] + squares / 2) / shape, self.floor)
        return {
            "coefficients": coefficients,
            "variance": variance,
            "df": 2 * shape,
            "uncertainty": uncertainty,
            **self._learn_prior(coefficients[:, 0], variance, shape, information, uncertainty),
        }

    def _learn_prior(
        self, coefficients: Array, variance: Array, shape: Array, information: Array, spread: Array
    ) -> dict[str, Array]:
        """The prior closest to the posteriors, and its summed KL `divergence` from them."""
        count, trust = self.clusters, 1 / variance
        total = trust.sum()
        mean = trust @ coefficients / total if count > 1 else np.zeros(self.size)
        scatter = trust @ (coefficients - mean) ** 2 + spread.diagonal(0, 1, 2).sum(0)
        precision = np.minimum(count / scatter, LARGEST_PRIOR_PRECISION)
        rate = PRIOR_SHAPE * count / total
        of_coefficients = (
            precision @ scatter
            - count * (self.size + np.log(precision).sum())
            + np.linalg.slogdet(information)[1].sum()
        )
        of_noise = (
            (shape - PRIOR_SHAPE) * digamma(shape)
            - gammaln(shape)
            - shape
            + PRIOR_SHAPE * np.log(shape * variance / rate)
        ).sum() + count * (gammaln(PRIOR_SHAPE) + PRIOR_SHAPE)
        return {
            "prior_mean": mean,
            "prior_precision": precision,
            "prior_rate": rate,
            "divergence": of_coefficients / 2 + of_noise,
        }

    def expected_form(self, params: Params) -> tuple[Array, float]:
        form, _ = self.form(params)
        shape = params["df"] / 2
        form[:, :-1, :-1] -= 0.5 * params["uncertainty"]
        form[:, 0, 0] += 0.5 * (digamma(shape) - np.log(shape))
        return form, -float(params["divergence"])

    def predict(self, params: Params, view: View) -> StudentT:
        leverage = np.maximum(view.quadratic(params["uncertainty"]), 0)
        variance = params["variance"][:, None] * (1 + leverage)
        return self.in_units(params, view, variance, params["df"][:, None])

    def coefficient_covariance(self, params: Params, view: View, responsibilities: Array) -> Array:
        df = params["df"]
        return params["uncertainty"] * (params["variance"] * df / (df - 2))[:, None, None]

"""Polynomials with Gaussian noise, fitted by variational Bayes."""

import math

import numpy as np
from scipy.special import digamma, gammaln

from cwm_cli.core.distributions import StudentT
from cwm_cli.core.families.gaussian import Gaussian
from cwm_cli.core.part import Params, View
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import SMALLEST_NOISE_VARIANCE, Scaling
from cwm_cli.core.structure import Structure

PRIOR_SHAPE = 2.0  # the prior on the noise is worth four rows
LARGEST_PRIOR_PRECISION = 100.0
_INDEPENDENCE = 0.25  # clusters' worth of belief, per term, that coefficients are uncorrelated
_NOISE_CONSTANT = float(gammaln(PRIOR_SHAPE)) + PRIOR_SHAPE


class BayesGaussian(Gaussian):
    """A normal-inverse-gamma posterior per cluster, under a prior that they share and learn.

    With shape a and rate b, `variance` is b/a, `df` is 2a and `uncertainty` is V = (ΦᵀRΦ + Λ)⁻¹.
    """

    has_posterior = True

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        super().__init__(structure, scaling)
        self.floor = max(SMALLEST_NOISE_VARIANCE, scaling.resolution)
        self.identity = np.eye(self.size)
        # A sliver more on the diagonal keeps rounding from making a Gram matrix indefinite.
        self.safety = 1 + 1e-15 * np.tile(np.eye(self.size + 1), (self.clusters, 1, 1))

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return super().shapes | {"df": (), "uncertainty": (self.size, self.size)}

    def initial(self, rows: Rows) -> Params:
        return {
            "prior_mean": np.zeros(self.size),
            "prior_precision": 0.01 * self.identity,
            "prior_rate": np.array(PRIOR_SHAPE * 0.05),
        }

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        # On small data the time goes into calls, hence `dot` for sums and no array made twice.
        mean, precision = params["prior_mean"], params["prior_precision"]
        information = (moments * self.safety)[:, :-1, :-1] + precision
        uncertainty = np.linalg.inv(information)
        pull = moments[:, -1, :-1] + mean.dot(precision)
        coefficients = np.matvec(uncertainty, pull)
        # A second step undoes the inverse's rounding.
        coefficients += np.matvec(uncertainty, pull - np.matvec(information, coefficients))
        residual, offsets = self.residual(coefficients), coefficients - mean
        squares = self.summed_squares(residual, moments)
        squares += np.vecdot(offsets.dot(precision), offsets)
        df = moments[:, 0, 0] + 2 * PRIOR_SHAPE
        variance = np.maximum((squares + 2 * params["prior_rate"]) / df, self.floor)

        # The prior moves to where it is closest to the posteriors.
        count, ones, trust = self.clusters, self.ones, np.reciprocal(variance)
        total = trust.dot(ones)
        prior_rate = PRIOR_SHAPE * count / total
        if count > 1:
            mean = trust.dot(coefficients) / total
            offsets = coefficients - mean
        if self.structure.correlated:
            scatter = (offsets.T * trust) @ offsets + uncertainty.sum(0)
            precision, misfit = self._full_precision(scatter, precision)
        else:
            scatter = trust.dot(offsets * offsets) + ones.dot(uncertainty.diagonal(0, 1, 2))
            precision, misfit = self._diagonal_precision(scatter)
        of_coefficients = misfit + np.linalg.slogdet(information)[1].dot(ones) - count * self.size
        shape = 0.5 * df
        psi = digamma(shape)
        log_trust = psi - np.log(shape * variance)  # E[log 1/σ²]
        of_noise = shape.dot(psi) - (gammaln(shape) + shape + PRIOR_SHAPE * log_trust).dot(ones)
        of_noise += count * (_NOISE_CONSTANT - PRIOR_SHAPE * math.log(prior_rate))
        return {
            "coefficients": coefficients[:, None],
            "variance": variance,
            "df": df,
            "uncertainty": uncertainty,
            "residual": residual,
            "log_trust": log_trust,
            "prior_mean": mean,
            "prior_precision": precision,
            "prior_rate": prior_rate,
            "divergence": of_coefficients / 2 + of_noise,
        }

    def _diagonal_precision(self, scatter: Array) -> tuple[Array, float]:
        """Λ, and the part of twice the KL divergence that depends on it."""
        diagonal = np.minimum(self.clusters / scatter, LARGEST_PRIOR_PRECISION)
        misfit = diagonal.dot(scatter) - self.clusters * sum(np.log(diagonal).tolist())
        return self.identity * diagonal, misfit

    def _full_precision(self, scatter: Array, previous: Array) -> tuple[Array, float]:
        count, belief = self.clusters, _INDEPENDENCE * self.size
        anchor = np.maximum(1 / previous.diagonal(), 1 / LARGEST_PRIOR_PRECISION)
        covariance = (scatter + belief * self.identity * anchor) / (count + belief)
        log_det = np.linalg.slogdet(covariance)[1]
        misfit = count * self.size + (count + belief) * log_det - belief * np.log(anchor).sum()
        return np.linalg.inv(covariance), misfit

    def expected_form(self, params: Params) -> tuple[Array, float]:
        form = self.distance(params["residual"], params["variance"], params["log_trust"])
        among_terms = form[:, :-1, :-1]
        among_terms += params["uncertainty"]
        form *= -0.5
        return form, -float(params["divergence"])

    def predict(self, params: Params, view: View) -> StudentT:
        leverage = np.maximum(view.quadratic(params["uncertainty"]), 0)
        variance = params["variance"][:, None] * (1 + leverage)
        return self.in_units(params, view, variance, params["df"][:, None])

    def coefficient_covariance(self, params: Params, view: View, responsibilities: Array) -> Array:
        df = params["df"]
        return params["uncertainty"] * (params["variance"] * df / (df - 2))[:, None, None]

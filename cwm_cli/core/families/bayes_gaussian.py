"""Polynomials with Gaussian noise, fitted by variational Bayes."""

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
        self.safety = 1 + 1e-15 * self.identity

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
        mean, precision = params["prior_mean"], params["prior_precision"]
        information = moments[:, :-1, :-1] * self.safety + precision
        uncertainty = np.linalg.inv(information)
        pull = moments[:, -1:, :-1] + mean @ precision
        coefficients = pull @ uncertainty
        coefficients += (pull - coefficients @ information) @ uncertainty  # undo the rounding
        offsets = coefficients[:, 0] - mean
        squares = self.summed_squares(coefficients, moments) + np.vecdot(
            offsets @ precision, offsets
        )
        shape = PRIOR_SHAPE + moments[:, 0, 0] / 2
        variance = np.maximum((params["prior_rate"] + squares / 2) / shape, self.floor)

        # The prior moves to where it is closest to the posteriors.
        count, trust = self.clusters, 1 / variance
        total = trust.sum()
        rate = PRIOR_SHAPE * count / total
        if count > 1:
            mean = trust @ coefficients[:, 0] / total
            offsets = coefficients[:, 0] - mean
        scatter = (offsets.T * trust) @ offsets + uncertainty.sum(0)
        precision, misfit = self._learn_precision(scatter, precision)
        of_coefficients = misfit + np.linalg.slogdet(information)[1].sum() - count * self.size
        of_noise = (shape - PRIOR_SHAPE) * digamma(shape) - gammaln(shape) - shape
        of_noise += PRIOR_SHAPE * np.log(shape * variance / rate)
        return {
            "coefficients": coefficients,
            "variance": variance,
            "df": 2 * shape,
            "uncertainty": uncertainty,
            "prior_mean": mean,
            "prior_precision": precision,
            "prior_rate": rate,
            "divergence": of_coefficients / 2 + of_noise.sum() + count * _NOISE_CONSTANT,
        }

    def _learn_precision(self, scatter: Array, previous: Array) -> tuple[Array, float]:
        """Λ, and the part of twice the KL divergence that depends on it."""
        count = self.clusters
        if not self.structure.correlated:
            diagonal = np.minimum(count / scatter.diagonal(), LARGEST_PRIOR_PRECISION)
            misfit = diagonal @ scatter.diagonal() - count * np.log(diagonal).sum()
            return self.identity * diagonal, misfit
        belief = _INDEPENDENCE * self.size
        anchor = np.maximum(1 / previous.diagonal(), 1 / LARGEST_PRIOR_PRECISION)
        covariance = (scatter + belief * self.identity * anchor) / (count + belief)
        log_det = np.linalg.slogdet(covariance)[1]
        misfit = count * self.size + (count + belief) * log_det - belief * np.log(anchor).sum()
        return np.linalg.inv(covariance), misfit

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

"""Polynomials with heavy-tailed noise, whose degrees of freedom are estimated."""

import numpy as np
from scipy.special import digamma, zeta

from cwm_cli.core.distributions import StudentT, t_log_peak
from cwm_cli.core.families.generalised import Derivatives, Differentiate, Generalised
from cwm_cli.core.linear import damped_solve
from cwm_cli.core.monomials import TARGET, Monomial
from cwm_cli.core.part import Params, View
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import SMALLEST_NOISE_VARIANCE

DF_RANGE = (2.001, 300.0)
_PRIOR_ROWS = 4.0


class Student(Generalised):
    """Under `bayes`, a prior worth four rows pulls each scale toward the other clusters'."""

    standardised = True
    shape_names = ("variance", "df")

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return super().shapes | {"uncertainty": (self.size, self.size)}

    @property
    def prior_rows(self) -> float:
        return _PRIOR_ROWS * self.structure.bayes

    @property
    def floor(self) -> float:
        return max(SMALLEST_NOISE_VARIANCE, self.scaling.resolution * self.structure.bayes)

    def initial(self, rows: Rows) -> Params:
        return {**super().initial(rows), "df": np.full(self.clusters, 8.0)}

    def form(self, params: Params) -> tuple[Array, float]:
        form, log_prior = super().form(params)
        trust = 1 / params["variance"]
        return form, log_prior + self.prior_rows / 2 * np.log(trust / trust.mean()).sum()

    def log_peak(self, params: Params) -> Array:
        return t_log_peak(params["df"]) - np.log(params["variance"]) / 2

    def sharpness(self, params: Params) -> Array:
        return (1 + 1 / params["df"]) / params["variance"]

    def score(self, params: Params, eta: Array, rows: Rows) -> tuple[Array, Differentiate]:
        variance, df = params["variance"][:, None], params["df"][:, None]
        y = (rows.y - self.scaling.center[TARGET]) / self.scaling.scale[TARGET]
        residual = np.subtract(y, eta[:, 0], out=eta[:, 0])
        distance = residual**2
        distance *= 1 / (variance * df)
        distance += 1
        decay = np.log(distance)

        def differentiate(weights: Array) -> Derivatives:
            nearness = np.reciprocal(distance, out=distance)  # small for a row far out in the tail
            curvature = (weights * nearness)[:, None]
            return Derivatives(np.multiply(eta, curvature, out=eta), curvature, (nearness, decay))

        return -(df + 1) / 2 * decay, differentiate

    def refit_shape(self, params: Params, counts: Array, sums: list[Array], step: float) -> Params:
        variance, df = params["variance"], params["df"]
        nearness, decay = sums[0] / counts, sums[1] / counts
        squares = counts * (df + 1) * (1 - nearness) * variance
        squares += self.prior_rows / (1 / variance).mean()
        best = np.maximum(squares / (counts + self.prior_rows), self.floor)
        # Fisher scoring on 1/df, in which the likelihood is close to quadratic.
        slope = digamma((df + 1) / 2) - digamma(df / 2) + 1 - decay - (1 + 1 / df) * nearness
        information = (zeta(2, df / 2) - zeta(2, (df + 1) / 2)) / 4
        information -= (df + 5) / (2 * df * (df + 1) * (df + 3))
        inverse = 1 / df - step * (slope / 2 / (information * df**2)).clip(-0.2, 0.2)
        return {
            "variance": variance * (best / variance) ** step,
            "df": 1 / inverse.clip(1 / DF_RANGE[1], 1 / DF_RANGE[0]),
        }

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        uncertainty = np.zeros_like(moments)
        if self.structure.bayes:
            uncertainty = damped_solve(self.information(params, sums[1]), np.eye(self.size)[None])
        return {**super().refit(params, moments, sums, step), "uncertainty": uncertainty}

    def collapsed(self, params: Params) -> bool:
        return self.partly_exact(params["variance"] <= 2 * SMALLEST_NOISE_VARIANCE)

    def predict(self, params: Params, view: View) -> StudentT:
        doubt = np.maximum(view.quadratic(params["uncertainty"]), 0)
        return self.in_units(
            params, view, params["variance"][:, None] + doubt, params["df"][:, None]
        )

    def coefficient_covariance(self, params: Params, view: View, responsibilities: Array) -> Array:
        # The weights average 1, where the expected information is (df + 1) / (df + 3).
        loss = (params["df"] + 3) / (params["df"] + 1)
        return super().coefficient_covariance(params, view, responsibilities) * loss[:, None, None]

    def describe(self, params: Params) -> dict[tuple[str, Monomial], Array]:
        scale = np.sqrt(params["variance"]) * self.scaling.scale[TARGET]
        return {("noise_scale", ()): scale, ("df", ()): params["df"]}

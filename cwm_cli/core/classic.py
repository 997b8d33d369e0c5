"""The textbook recipe: a fixed start, and 0.1 added to each variance in the data's units."""

import numpy as np

from cwm_cli.core.families.gaussian import Gaussian
from cwm_cli.core.inputs.gaussian import GaussianInputs
from cwm_cli.core.part import Params
from cwm_cli.core.rows import Array, Rows

_ADDED_VARIANCE = 0.1


class ClassicInputs(GaussianInputs):
    def initial(self, rows: Rows) -> Params:
        return {"covariance": np.tile(np.eye(self.size), (self.clusters, 1, 1))}

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        means = moments / moments[:, :1, :1]
        center, previous = means[:, 0, 1:], params["center"]
        about_previous = means.diagonal(0, 1, 2)[:, 1:] - 2 * previous * center + previous**2
        variances = about_previous + _ADDED_VARIANCE
        return {"center": center, "covariance": variances[:, None] * np.eye(self.size)}


class ClassicGaussian(Gaussian):
    def initial(self, rows: Rows) -> Params:
        ones = np.ones((self.clusters, 1, self.size))
        return {"coefficients": ones, "variance": np.ones(self.clusters)}

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        coefficients, variance = self.least_squares(params, moments)
        return {"coefficients": coefficients, "variance": variance + _ADDED_VARIANCE}

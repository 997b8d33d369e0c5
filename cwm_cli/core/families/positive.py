"""What the families for positive targets share: a log density c(shape) − shape·deviance."""

from abc import abstractmethod

import numpy as np

from cwm_cli.core.families.linked import Linked
from cwm_cli.core.part import Params
from cwm_cli.core.rows import Array, Rows

_SMALLEST_DEVIANCE = 1e-9
_PRIOR_ROWS = 2.0


class Positive(Linked):
    """Under `bayes`, a prior worth two rows pulls each shape toward the clusters' mean shape."""

    shape_names = ("shape",)

    @abstractmethod
    def best_shape(self, deviance: Array, prior: Array) -> Array:
        """The shape that maximises c(shape) + prior·log(shape) − shape·deviance."""

    @classmethod
    def accepts(cls, rows: Rows) -> tuple[np.ndarray, str]:
        return rows.y > 0, "above 0"

    @property
    def prior_rows(self) -> float:
        return _PRIOR_ROWS * self.structure.bayes

    def sharpness(self, params: Params) -> Array:
        return params["shape"]

    def form(self, params: Params) -> tuple[Array, float]:
        form, log_prior = super().form(params)
        shape = params["shape"]
        pooled = shape.mean(keepdims=True)
        return form, log_prior + self.prior_rows / 2 * np.log(shape / pooled).sum()

    def refit_shape(self, params: Params, counts: Array, sums: list[Array], step: float) -> Params:
        previous = params["shape"]
        prior = self.prior_rows / 2 / counts
        deviance = np.maximum(sums[0] / counts, _SMALLEST_DEVIANCE) + prior / previous.mean()
        best = self.best_shape(deviance, prior)
        return {"shape": previous * (best / previous) ** step}

    def collapsed(self, params: Params) -> bool:
        return self.partly_exact(params["shape"] > 0.1 / _SMALLEST_DEVIANCE)

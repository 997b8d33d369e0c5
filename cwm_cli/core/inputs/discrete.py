"""Counts and categories as inputs. Each has a log density that is linear in its columns."""

from abc import abstractmethod

import numpy as np

from cwm_cli.core.distributions import log_choose, log_factorial
from cwm_cli.core.monomials import Monomial
from cwm_cli.core.part import Params, Part
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import InputType, Structure

_EDGE = 1e-10  # keeps a mean off the boundary, where its logarithm is infinite


class DiscreteInput(Part):
    """An exponential family, known by its `mean`. The prior is one row at the overall mean."""

    name: str

    def __init__(
        self, structure: Structure, scaling: Scaling, kind: InputType, columns: list[int]
    ) -> None:
        super().__init__(structure, scaling)
        self.columns = columns
        self.trials = kind.trials or 1
        self.terms = [(), *((column,) for column in columns)]
        self.center, self.scale = scaling.center[columns], scaling.scale[columns]
        self.prior_rows = 1.0 if structure.bayes else 0.0

    @abstractmethod
    def natural(self, mean: Array) -> tuple[Array, Array]:
        """The slopes (clusters, columns) and intercepts (clusters,) of the log density."""

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"mean": (len(self.columns),)}

    @property
    def parameter_count(self) -> int:
        return self.clusters * len(self.columns)

    def form(self, params: Params) -> tuple[Array, float]:
        slopes, intercept = self.natural(params["mean"])
        form, _ = super().form(params)
        form[:, 0, 0] = intercept + slopes @ self.center
        form[:, 0, 1:] = slopes * self.scale
        return form, self.prior_rows * form[:, 0, 0].sum()

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        standardised = moments[:, 0, 1:] / (moments[:, 0, :1] + self.prior_rows)
        return {"mean": self.center + self.scale * standardised}

    def describe(self, params: Params) -> dict[tuple[str, Monomial], Array]:
        values = params["mean"].T / self.trials
        return {(self.name, (c,)): value for c, value in zip(self.columns, values, strict=True)}


class PoissonInput(DiscreteInput):
    name = "rate"

    def natural(self, mean: Array) -> tuple[Array, Array]:
        return np.log(np.maximum(mean, _EDGE)), -mean[:, 0]

    def constant(self, rows: Rows) -> Array:
        return -log_factorial(rows.x[:, self.columns[0]])

    def draw(self, params: Params, cluster: np.ndarray, rng: np.random.Generator) -> Array:
        return rng.poisson(np.maximum(params["mean"], 0)[cluster]).astype(float)


class CategoricalInput(DiscreteInput):
    """Indicator columns for every category but the first."""

    name = "probability"

    def natural(self, mean: Array) -> tuple[Array, Array]:
        shares = mean / self.trials
        log_first = np.log(np.maximum(1 - shares.sum(axis=1), _EDGE))
        return np.log(np.maximum(shares, _EDGE)) - log_first[:, None], self.trials * log_first

    def draw(self, params: Params, cluster: np.ndarray, rng: np.random.Generator) -> Array:
        shares = (params["mean"] / self.trials).clip(0, 1) * (1 - _EDGE)
        shares = np.column_stack([shares, 1 - shares.sum(axis=1)])
        return rng.multinomial(self.trials, shares[cluster])[:, :-1].astype(float)


class BinomialInput(CategoricalInput):
    def constant(self, rows: Rows) -> Array:
        return log_choose(self.trials, rows.x[:, self.columns[0]])

"""Gaussian inputs, with full or diagonal covariances that clusters may share."""

from itertools import combinations_with_replacement

import numpy as np

from cwm_cli.core.monomials import Monomial
from cwm_cli.core.part import LOG_2PI, Params, Part
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import Structure

_SMALLEST_VARIANCE = 1e-13


class GaussianInputs(Part):
    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        super().__init__(structure, scaling)
        self.columns = structure.gaussian_columns
        self.terms = [(), *((column,) for column in self.columns)]
        self.size = len(self.columns)
        self.tied = structure.covariance.startswith("tied")
        self.diagonal = structure.covariance.endswith("diagonal")
        self.free = np.eye(self.size) if self.diagonal else np.ones((self.size, self.size))
        self.prior_rows = structure.prior_rows if structure.bayes else 0.0
        each = self.ones[:, None, None]
        self.prior_scatter = each * np.diag(self.prior_rows * self._prior_variances())
        self.minus_inputs = each * -np.eye(self.size, self.size + 1, 1)
        self.sliver = _SMALLEST_VARIANCE / 100 * np.eye(self.size)

    def _prior_variances(self) -> Array:
        """The widths of cells that would tile the data, narrower along the relevant inputs."""
        relevance = np.array(self.structure.relevance or [1.0] * self.structure.width)[self.columns]
        ranked = np.log(np.sort(relevance)[::-1])
        # No cell is wider than the data, so only the k most relevant inputs may be divided.
        side = np.exp(
            ((ranked.cumsum() - np.log(self.clusters)) / np.arange(1, self.size + 1)).max()
        )
        return np.minimum(side / relevance, 1.0) ** 2

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"center": (self.size,), "covariance": (self.size, self.size)}

    @property
    def parameter_count(self) -> int:
        entries = int(np.triu(self.free).sum())
        return self.clusters * self.size + entries * (1 if self.tied else self.clusters)

    def form(self, params: Params) -> tuple[Array, float]:
        covariance = params["covariance"]
        if self.size == 1:
            precision, log_det = np.reciprocal(covariance), np.log(covariance.ravel())
        elif self.diagonal:
            variances = covariance.diagonal(0, 1, 2)
            precision, log_det = self.free / variances[:, None], np.log(variances).sum(1)
        else:
            roots = np.linalg.cholesky(covariance).diagonal(0, 1, 2)
            precision, log_det = np.linalg.inv(covariance), 2 * np.log(roots).sum(1)
        offset = self.minus_inputs.copy()  # center − x, as coefficients of the terms
        offset[:, :, 0] = params["center"]
        form = offset.mT @ (precision @ offset)
        corner = form[:, 0, 0]
        corner += log_det
        misfit = self.prior_rows * log_det.dot(self.ones) + np.vdot(precision, self.prior_scatter)
        return -0.5 * form, -0.5 * misfit / (self.clusters if self.tied else 1)

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        counts, totals = moments[:, :1, :1], moments[:, :1, 1:]
        center = totals / counts
        scatter = moments[:, 1:, 1:] - totals.mT * center
        if self.tied:
            scatter, counts = scatter.sum(0), counts.sum()
        covariance = (scatter + self.prior_scatter) / (counts + self.prior_rows)
        if self.diagonal:
            covariance *= self.free
        if not self.structure.bayes:
            covariance += self.sliver
        return {"center": center[:, 0], "covariance": covariance}

    def constant(self, rows: Rows) -> float:
        return -np.log(self.scaling.scale[self.columns]).sum() - self.size * LOG_2PI / 2

    def collapsed(self, params: Params) -> bool:
        return np.linalg.eigvalsh(params["covariance"]).min() < _SMALLEST_VARIANCE

    def statistics(self, pairs: np.ndarray) -> np.ndarray:
        squares = pairs[1:, 1:][np.triu(self.free) > 0]
        return np.concatenate([pairs[0, 1:], squares])

    def draw(self, params: Params, cluster: np.ndarray, rng: np.random.Generator) -> Array:
        values = rng.standard_normal((len(cluster), self.size))
        for m, root in enumerate(np.linalg.cholesky(params["covariance"])):
            rows = np.flatnonzero(cluster == m)
            values[rows] = params["center"][m] + values.take(rows, axis=0) @ root.T
        return self.scaling.center[self.columns] + self.scaling.scale[self.columns] * values

    def describe(self, params: Params) -> dict[tuple[str, Monomial], Array]:
        offset, scale = self.scaling.center[self.columns], self.scaling.scale[self.columns]
        center = offset + scale * params["center"]
        covariance = params["covariance"] * np.outer(scale, scale)
        return {("center", (column,)): center[:, i] for i, column in enumerate(self.columns)} | {
            ("covariance", (self.columns[i], self.columns[j])): covariance[:, i, j]
            for i, j in combinations_with_replacement(range(self.size), 2)
            if self.free[i, j]
        }

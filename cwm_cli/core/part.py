"""A cluster's density is a product of parts: its weight, its inputs and its local model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cwm_cli.core.distributions import Distribution, StudentT
from cwm_cli.core.monomials import TARGET, Monomial, polynomial_terms
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import Structure

# One part's parameters for all clusters, in standardised units; never changed once made.
Params = Mapping[str, Array]
State = tuple[Params, ...]
Collect = Callable[[Array], list[Array]]
LOG_2PI = float(np.log(2 * np.pi))


class View(NamedTuple):
    """Some rows as one part sees them: `features[pairs[i, j]]` is its term i times its term j."""

    rows: Rows
    features: Array
    pairs: np.ndarray

    @property
    def terms(self) -> Array:
        return self.features[self.pairs[0]]

    def moments(self, weights: Array) -> Array:
        """Weighted sums of the terms' products: (..., rows) to (..., terms, terms)."""
        sums = weights.reshape(-1, weights.shape[-1]) @ self.features.T
        return sums[:, self.pairs].reshape(*weights.shape[:-1], *self.pairs.shape)

    def quadratic(self, form: Array) -> Array:
        """tᵀ·form·t for the leading terms t: (clusters, k, k) to (clusters, rows)."""
        size = form.shape[-1]
        places = slots(len(form), self.pairs[:size, :size], len(self.features))
        return gather([form], places, len(self.features)) @ self.features


def slots(clusters: int, pairs: np.ndarray, width: int) -> np.ndarray:
    """Where each entry of the clusters' quadratic forms goes in a flat (clusters, width)."""
    return (np.arange(clusters)[:, None] * width + pairs.ravel()).ravel()


def gather(forms: Sequence[Array], places: np.ndarray, width: int) -> Array:
    """Add up the entries of quadratic forms by monomial, given their `slots` end to end."""
    entries = np.concatenate(forms, axis=None)
    return np.bincount(places[: len(entries)], entries, len(forms[0]) * width).reshape(-1, width)


class Part(ABC):
    """Scores rows, and refits all clusters from weighted sums.

    A row's log score is tᵀ·`form`·t in the part's `terms` t (the first is always 1), plus a
    `constant` that is the same for every cluster, plus what a family's `visit` adds.
    """

    terms: list[Monomial]
    columns: Sequence[int] = ()  # the inputs whose distribution this part is
    # Whether `refit` is a Newton step, which the loop may need to shorten.
    iterative = False

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        self.structure = structure
        self.scaling = scaling
        self.clusters = structure.clusters
        self.ones = np.ones(self.clusters)  # a dot product with them is quicker than `sum`

    @property
    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The parameters that a saved model keeps, with their shapes for one cluster."""

    @property
    @abstractmethod
    def parameter_count(self) -> int:
        """Free parameters over all clusters."""

    @abstractmethod
    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        """New parameters, from the weighted sums of t·tᵀ and those that `visit` collected."""

    def initial(self, rows: Rows) -> Params:
        """What the first refit starts from."""
        return {}

    def form(self, params: Params) -> tuple[Array, float]:
        """The log density's quadratic form, (clusters, terms, terms), and the log prior."""
        return np.zeros((self.clusters, len(self.terms), len(self.terms))), 0.0

    def expected_form(self, params: Params) -> tuple[Array, float]:
        """The same for the E-step, where a posterior replaces point estimates."""
        return self.form(params)

    def constant(self, rows: Rows) -> Array | float:
        return 0.0

    def collapsed(self, params: Params) -> bool:
        """Whether a cluster has shrunk onto its rows, leaving the likelihood unbounded."""
        return False

    def gradients(self, params: Params, view: View, responsibilities: Array) -> Array:
        """Each row's score in this part's parameters, (clusters, k, rows), up to a linear map.

        For an exponential family these are its statistics less their cluster means.
        """
        statistics = view.features[self.statistics(view.pairs)]
        means = responsibilities @ statistics.T / responsibilities.sum(axis=1, keepdims=True)
        return statistics - means[:, :, None]

    def statistics(self, pairs: np.ndarray) -> np.ndarray:
        return pairs[0, 1:]

    def draw(self, params: Params, cluster: np.ndarray, rng: np.random.Generator) -> Array:
        """Values of an input part's `columns`, one row for each entry of `cluster`."""
        return np.empty((len(cluster), 0))

    def describe(self, params: Params) -> dict[tuple[str, Monomial], Array]:
        """Named values per cluster in the data's units; the monomial lists the columns meant."""
        return {}


class Family(Part):
    """A local model. Its `coefficients` are (clusters, outputs, len(polynomial))."""

    # Whether the polynomial describes the standardised target, and the prediction can be shifted.
    standardised = False
    discrete = False
    outputs = 1
    has_posterior = False  # whether the parameters carry their own uncertainty

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        super().__init__(structure, scaling)
        straight = structure.straight_columns
        curved = [column for column in range(structure.width) if column not in straight]
        self.terms = self.polynomial = polynomial_terms(structure.order, curved, straight)
        self.size = len(self.polynomial)

    @abstractmethod
    def predict(self, params: Params, view: View) -> Distribution:
        """The target's distribution in its own units, with parameters (clusters, rows)."""

    @abstractmethod
    def coefficient_covariance(self, params: Params, view: View, responsibilities: Array) -> Array:
        """The coefficients' covariance if membership were known, (clusters, k, k)."""

    def visit(self, params: Params, view: View) -> tuple[Array, Collect] | None:
        """Scores that are not quadratic, and a function from weights to the sums for `refit`."""
        return None

    @classmethod
    def accepts(cls, rows: Rows) -> tuple[np.ndarray | bool, str]:
        """Which targets this family can have, and that range in words."""
        return True, "a number"

    def constant(self, rows: Rows) -> Array | float:
        return -np.log(self.scaling.scale[TARGET]) if self.standardised else 0.0

    def in_units(self, params: Params, view: View, variance: Array, df: Array) -> StudentT:
        """A standardised polynomial with t-distributed noise, in the target's own units."""
        center, scale = self.scaling.center[TARGET], self.scaling.scale[TARGET]
        location = params["coefficients"][:, 0] @ view.terms[: self.size]
        return StudentT.of(center + scale * location, scale * np.sqrt(variance), df)

    @staticmethod
    def partly_exact(noiseless: np.ndarray) -> bool:
        """Some noiseless clusters have collapsed; if all are, the data itself has no noise."""
        return 0 < int(noiseless.sum()) < len(noiseless)

    def unbiasing(self, responsibilities: Array) -> Array:
        """n / (n − p), by which a maximum-likelihood dispersion is too small."""
        counts = responsibilities.sum(axis=1)
        return counts / np.maximum(counts - self.size, np.minimum(counts, 1))


class Weights(Part):
    """The clusters' shares of the rows."""

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        super().__init__(structure, scaling)
        self.terms = [()]
        self.prior_rows = 1.0 if structure.bayes else 0.0

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"weight": ()}

    @property
    def parameter_count(self) -> int:
        return self.clusters - 1

    def initial(self, rows: Rows) -> Params:
        return {"weight": np.full(self.clusters, 1 / self.clusters)}

    def form(self, params: Params) -> tuple[Array, float]:
        log_weight = np.log(params["weight"])
        return log_weight[:, None, None], self.prior_rows * log_weight.dot(self.ones)

    def refit(self, params: Params, moments: Array, sums: list[Array], step: float) -> Params:
        counts = moments[:, 0, 0] + self.prior_rows
        return {"weight": counts / counts.dot(self.ones)}

    def describe(self, params: Params) -> dict[tuple[str, Monomial], Array]:
        return {("weight", ()): params["weight"]}

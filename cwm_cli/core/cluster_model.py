"""One fitted mixture: what it says about rows, and about itself."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cwm_cli.core.design import Design
from cwm_cli.core.distributions import Distribution
from cwm_cli.core.mixture import Mixture
from cwm_cli.core.part import State
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.shares import normalise


@dataclass(frozen=True)
class ClusterModel:
    design: Design
    state: State

    @property
    def leader(self) -> "ClusterModel":
        return self

    @property
    def component_count(self) -> int:
        return self.design.structure.clusters

    @cached_property
    def _forms(self) -> list[Array]:
        return self.design.forms(self.state)

    @cached_property
    def _gate_polynomial(self) -> Array:
        return self.design.polynomial(self._forms[:-1])

    @cached_property
    def _polynomial(self) -> Array:
        return self.design.polynomial(self._forms)

    def log_densities(self, rows: Rows) -> Array:
        """log w·p(x | cluster), as (clusters, rows)."""
        constant = sum(part.constant(rows) for part in self.design.parts[:-1])
        return self._gate_polynomial @ self.design.features(rows) + constant

    def local(self, rows: Rows, features: Array) -> Distribution:
        """The local models' predictions."""
        return self.design.family.predict(self.state[-1], self.design.local_view(rows, features))

    def predict(self, rows: Rows, temperature: float = 1.0, least: float = 1e-10) -> Mixture:
        """A `temperature` above 1 blends the clusters more; gates below `least` are dropped."""
        return self.mix(rows, self.design.features(rows), temperature, least)

    def mix(self, rows: Rows, features: Array, temperature: float, least: float) -> Mixture:
        gates = normalise(self._gate_polynomial / temperature @ features)
        return Mixture.of(gates, self.local(rows, features), least)

    def responsibilities(self, rows: Rows) -> Array:
        features = self.design.features(rows)
        return normalise(self.design.scores(self.state[-1], self._polynomial, rows, features)[0])

    def draw_inputs(self, count: int, rng: np.random.Generator) -> Array:
        """(count, columns); NaN in the columns that have no distribution."""
        cluster = rng.choice(self.component_count, count, p=self.state[0]["weight"])
        x = np.full((count, self.design.structure.width), np.nan)
        for part, params in zip(self.design.parts, self.state, strict=True):
            x[:, list(part.columns)] = part.draw(params, cluster, rng)
        return x

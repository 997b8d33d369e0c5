"""A structure and a scaling, assembled into the parts and features that score rows."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from cwm_cli.core.classic import ClassicGaussian, ClassicInputs
from cwm_cli.core.families import family_class
from cwm_cli.core.inputs import DISCRETE_INPUTS
from cwm_cli.core.inputs.gaussian import GaussianInputs
from cwm_cli.core.monomials import TARGET, Basis
from cwm_cli.core.part import Collect, Params, Part, State, View, Weights, gather, slots
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import Structure
from cwm_cli.core.warping import warped

_shared_basis = lru_cache(maxsize=16)(Basis)


class Design:
    """`parts` are the weights, then the inputs' distributions, and last the local model."""

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        self.structure = structure
        self.scaling = scaling
        inputs: type[Part] = GaussianInputs
        family = family_class(structure.family, structure.bayes)
        if structure.method == "classic":
            inputs, family = ClassicInputs, ClassicGaussian
        self.family = family(structure, scaling)
        self.parts: list[Part] = [
            Weights(structure, scaling),
            *([inputs(structure, scaling)] if structure.gaussian_columns else []),
            *(
                DISCRETE_INPUTS[kind.kind](structure, scaling, kind, columns)
                for kind, columns in structure.spans
                if kind.kind in DISCRETE_INPUTS
            ),
            self.family,
        ]
        self.basis = _shared_basis(structure.width, tuple(tuple(p.terms) for p in self.parts))
        self.iterative = any(part.iterative for part in self.parts)

    def __reduce__(self) -> tuple:
        return Design, (self.structure, self.scaling)

    @classmethod
    def of(cls, structure: Structure, rows: Rows) -> "Design":
        if structure.method == "classic":
            return cls(structure, Scaling.identity(structure.width))
        return cls(structure, Scaling.of(Rows(warped(rows.x, structure.warps), rows.y)))

    @property
    def parameter_count(self) -> int:
        return sum(part.parameter_count for part in self.parts)

    @property
    def chunk_rows(self) -> int:
        """As many rows as keep their features and scores in the processor's cache."""
        values = len(self.basis) + self.structure.clusters * self.family.outputs**2
        least = min(384, 1 + 16_000_000 // values)  # matrix products are slow on fewer
        return max(least, min(2_900, 640_000 // values), min(8_000, 110_000 // values))

    def pass_seconds(self, rows: int) -> float:
        """Roughly how long one core takes for a pass over so many rows."""
        features, family = len(self.basis), self.family
        cluster = (1 + features / 18) * (1 + 1.5 * family.iterative * family.outputs**1.5)
        return 1e-9 * rows * (3 + features / 3 + self.structure.clusters * cluster)

    def features(self, rows: Rows) -> Array:
        """Every monomial of the standardised rows: (monomials, rows)."""
        center, scale = self.scaling.center, self.scaling.scale
        features = np.empty((len(self.basis), len(rows)))
        target, inputs = features[1], features[2 : 2 + self.structure.width]
        features[0] = 1
        np.subtract(rows.y, center[TARGET], target)
        target *= 1 / scale[TARGET]
        np.subtract(warped(rows.x, self.structure.warps).T, center[:TARGET, None], inputs)
        inputs *= 1 / scale[:TARGET, None]
        return self.basis.complete(features)

    def forms(self, state: State) -> list[Array]:
        return [part.form(params)[0] for part, params in zip(self.parts, state, strict=True)]

    @cached_property
    def _slots(self) -> np.ndarray:
        clusters, width = self.structure.clusters, len(self.basis)
        return np.concatenate([slots(clusters, pairs, width) for pairs in self.basis.pairs])

    def polynomial(self, forms: Sequence[Array]) -> Array:
        """The leading parts' forms added up, as coefficients of the features."""
        return gather(forms, self._slots, len(self.basis))

    def scores(
        self, local: Params, polynomial: Array, rows: Rows, features: Array
    ) -> tuple[Array, Collect | None]:
        """Every cluster's log score for every row, less the parts' constants."""
        scores = polynomial @ features
        visit = self.visit(local, rows, features)
        if visit is None:
            return scores, None
        scores += visit[0]
        return scores, visit[1]

    def visit(self, local: Params, rows: Rows, features: Array) -> tuple[Array, Collect] | None:
        """The local model's own scores and sums, if its score is not quadratic."""
        return self.family.visit(local, self.local_view(rows, features)) if self.iterative else None

    def local_view(self, rows: Rows, features: Array) -> View:
        return View(rows, features, self.basis.pairs[-1])

    def stored(self, state: State, order: np.ndarray | slice = slice(None)) -> State:
        """Only what a saved model keeps, with the clusters in `order`."""
        return tuple(
            {name: params[name][order] for name in part.shapes}
            for part, params in zip(self.parts, state, strict=True)
        )

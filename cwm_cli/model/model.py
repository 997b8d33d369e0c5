"""A fitted model: a schema and a predictor."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import polars as pl

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.distributions import StudentT
from cwm_cli.core.ensemble import Ensemble
from cwm_cli.core.families import family_class
from cwm_cli.core.mixture import LogMixture, Mixture, finite_exp
from cwm_cli.core.monomials import TARGET
from cwm_cli.core.parallel import numerics
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.shares import normalise
from cwm_cli.data import Table, as_table
from cwm_cli.errors import InputError
from cwm_cli.model.forecast import Forecast, Tail, forecast
from cwm_cli.model.observations import Observations
from cwm_cli.model.prediction import Prediction
from cwm_cli.model.schema import Schema
from cwm_cli.model.scoring import Scores, score
from cwm_cli.model.variable import UNSEEN
from cwm_cli.spec.wording import counted, listed

if TYPE_CHECKING:
    from cwm_cli.model.fit import Fit


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """Predicts a distribution of the target. `data` may be an array, a dict or a data frame.

    What concerns single clusters comes, for an ensemble, from its leading member.
    """

    schema: Schema
    predictor: ClusterModel | Ensemble
    tail: Tail | None = None
    details: "Fit | None" = field(default=None)  # how `fit` arrived here; not saved
    jobs: int | None = None  # the most cores that predictions may use; not saved

    def predict(self, data: Any) -> Prediction:
        """The distribution for each row; a series is predicted one step ahead."""
        return Prediction(self, self.schema.observe(self._table(data), with_target=False))

    def score(self, data: Any, y: Any = None, level: float = 0.9) -> Scores:
        """`rows, nll, rmse, crps, level, coverage` against `y`, or the data's target column."""
        table = self._table(data)
        if y is not None:
            table = table.with_column(self.schema.target.name, y)
        return score(self, [self.observe(table)], level)

    def sample(self, count: int, seed: int | list[int] = 0) -> pl.DataFrame:
        """Draws of the inputs and the target together."""
        schema = self.schema
        if schema.series or schema.trials:
            raise InputError("This model needs data to sample for: it does not model its inputs.")
        columns = self.leader.draw_inputs(count, np.random.default_rng([*np.ravel(seed), 0, 1]))
        spans = zip(schema.inputs, self.leader.design.structure.spans, strict=True)
        x = np.column_stack([
            np.full(count, v.low) if v.low == v.high else v.decode(columns[:, span])
            for v, (_, span) in spans
        ])  # fmt: skip
        if lacking := [v.name for i, v in enumerate(schema.inputs) if np.isnan(x[:, i]).any()]:
            raise InputError(f"The model has no distribution for {listed(lacking)}: give it data.")
        cells = [variable.cells(x[:, i]) for i, variable in enumerate(schema.inputs)]
        return pl.DataFrame([*cells, schema.target.cells(self.predict_array(x).sample(1, seed)[0])])

    def forecast(self, steps: int, data: Any = None, seed: int = 0, paths: int = 1000) -> Forecast:
        """Simulate a series onward from the end of `data`, or of the series that was fitted."""
        return forecast(self, steps, None if data is None else self._table(data), seed, paths)

    def __repr__(self) -> str:
        inputs = ", ".join(variable.name for variable in self.schema.inputs)
        return f"Model({self.schema.target.name} from {inputs}: {self.outline})"

    @property
    def outline(self) -> str:
        structure = self.leader.design.structure
        size = f"{counted(self.clusters, 'cluster')} of order {self.order}"
        if isinstance(self.predictor, Ensemble):
            count = sum(len(member.fits) for member in self.predictor.members)
            size = f"an ensemble of {count} mixtures, led by {size}"
        return f"{size}, {structure.family}, {structure.method}"

    @property
    def leader(self) -> ClusterModel:
        return self.predictor.leader

    @property
    def is_ensemble(self) -> bool:
        return isinstance(self.predictor, Ensemble)

    @property
    def family(self) -> str:
        return self.leader.design.structure.family

    @property
    def discrete(self) -> bool:
        return self.leader.design.family.discrete

    @property
    def clusters(self) -> int:
        return self.leader.design.structure.clusters

    @property
    def order(self) -> int:
        return self.leader.design.structure.order

    @property
    def weights(self) -> Array:
        return self.leader.state[0]["weight"]

    def observe(self, table: Table) -> Observations:
        """The table's rows with their targets, which must be possible for this model."""
        observations = self.schema.observe(table)
        check_target(self.schema, self.family, table, observations)
        return observations

    def predict_array(self, x: Array, trials: Array | None = None) -> Prediction:
        """As `predict`, for inputs laid out as in `Observations`."""
        return Prediction(self, Observations(x, np.zeros(len(x)), np.arange(len(x)), trials))

    def mixture(self, observations: Observations) -> Mixture:
        x = observations.x
        mixture = self.predictor.predict(self.schema.encode(x, trials=observations.trials))
        components = mixture.components
        if self.schema.differenced:
            components = cast(StudentT, components).moved(mixture.spread(self.schema.baseline(x)))
        if self.schema.target.log:
            widest = 2 * self.leader.design.scaling.scale[TARGET] ** 2
            return LogMixture(mixture.counts, mixture.weights, components, widest)
        return Mixture(mixture.counts, mixture.weights, components)

    def densities(self, x: Array) -> Array:
        """w·p(x | cluster) in the data's units, (clusters, rows)."""
        logged = [variable.log for variable in self.schema.inputs]
        return np.exp(
            self.leader.log_densities(self.schema.encode(x)) - np.log(x[:, logged]).sum(1)
        )

    def gates(self, x: Array) -> Array:
        return normalise(self.leader.log_densities(self.schema.encode(x)))

    def responsibilities(self, observations: Observations) -> Array:
        with numerics():
            return self.leader.responsibilities(self.schema.rows(observations))

    def local_means(self, x: Array, trials: Array | None = None) -> Array:
        """Each local model's mean, (clusters, rows); for a logged target, its median."""
        with numerics():
            rows = self.schema.encode(x, trials=trials)
            means = self.leader.local(rows, self.leader.design.features(rows)).moments()[0]
        if self.schema.differenced:
            means = means + self.schema.baseline(x)
        return finite_exp(means) if self.schema.target.log else means

    def regions(self) -> tuple[Array, Array]:
        """The clusters' centres and covariances over the engine's columns, in their units."""
        design, state = self.leader.design, self.leader.state
        width = design.structure.width
        centers = np.tile(design.scaling.center[:width], (self.clusters, 1))
        covariances = np.tile(np.diag(design.scaling.scale[:width] ** 2), (self.clusters, 1, 1))
        for part, params in zip(design.parts, state, strict=True):
            for (name, columns), values in part.describe(params).items():
                if name == "center":
                    centers[:, columns[0]] = values
                elif name == "covariance":
                    i, j = columns
                    covariances[:, i, j] = covariances[:, j, i] = values
        return centers, covariances

    def _table(self, data: Any) -> Table:
        return as_table(data, self.schema.needs)


def check_target(schema: Schema, family: str, table: Table, observations: Observations) -> None:
    """Refuse a target that the family cannot produce, naming its row."""
    target, y = schema.target, observations.y
    if target.levels:
        target.require(table, y != UNSEEN, f"one of the classes {listed(target.levels)}")
        return
    valid, wanted = family_class(family).accepts(Rows(observations.x, y, observations.trials))
    if valid is not True:
        target.require(table, valid | ~observations.complete, f"{wanted}, for the {family} family")

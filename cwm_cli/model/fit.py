"""A finished fit, and everything that is said about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.engine import Engine
from cwm_cli.core.parallel import cores, numerics, using_cores
from cwm_cli.core.rows import Array
from cwm_cli.core.search import History
from cwm_cli.core.selection import Candidate
from cwm_cli.errors import InputError
from cwm_cli.model import reading
from cwm_cli.model.dataset import Dataset
from cwm_cli.model.diagnosis import diagnose
from cwm_cli.model.forecast import Forecast
from cwm_cli.model.model import Model
from cwm_cli.model.observations import Observations
from cwm_cli.model.scoring import Scores, score
from cwm_cli.spec import Spec

_FUTURE_PATHS = 400


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """For an ensemble, `history` is that of its leading member, and the likelihoods are None."""

    spec: Spec
    dataset: Dataset
    model: Model
    history: History
    tried: list[Candidate]

    def __repr__(self) -> str:
        return f"Fit({self.model.outline}, on {len(self.train):,} rows)"

    @property
    def train(self) -> Observations:
        return self.dataset.train

    @property
    def holdout(self) -> Observations | None:
        return self.dataset.holdout

    @property
    def truth(self) -> Callable[[Array], Array] | None:
        return self.dataset.truth

    @cached_property
    def iterations(self) -> tuple[int, ...]:
        """The iterations whose parameters were kept."""
        return tuple(self.history.states)

    def at(self, index: int) -> Model:
        """The mixture at `iterations[index]`."""
        state = self.history.states[self.iterations[index]]
        return Model(self.model.schema, ClusterModel(self.history.design, state))

    @property
    def objective(self) -> Array:
        return self.history.objectives

    @property
    def converged(self) -> bool:
        return self.history.converged

    @cached_property
    def log_likelihoods(self) -> Array:
        """At each of `iterations`: joint, over the training rows, in the data's units."""
        return np.array([*self._log_likelihoods(self.iterations[:-1]), self._last_log_likelihood])

    def _log_likelihoods(self, iterations: Sequence[int]) -> Array:
        history = self.history
        if not history.design.structure.bayes:
            return history.objectives[list(iterations)] - self._log_jacobian
        with numerics(), using_cores(self.model.jobs):
            engine = Engine(history.design, self.model.schema.rows(self.train), cores())
            return (
                engine.log_likelihoods([history.states[i] for i in iterations]) - self._log_jacobian
            )

    @cached_property
    def _last_log_likelihood(self) -> float:
        return float(self._log_likelihoods(self.iterations[-1:])[0])

    @cached_property
    def _log_jacobian(self) -> float:
        schema, train = self.model.schema, self.train
        logged = [i for i, variable in enumerate(schema.inputs) if variable.log]
        total = np.log(train.x[:, logged]).sum()
        return float(total + np.log(train.y).sum() if schema.target.log else total)

    @property
    def log_likelihood(self) -> float | None:
        return None if self.model.is_ensemble else self._last_log_likelihood

    @property
    def parameter_count(self) -> int | None:
        return None if self.model.is_ensemble else self.history.design.parameter_count

    @property
    def aic(self) -> float | None:
        return self._criterion(2)

    @property
    def bic(self) -> float | None:
        return self._criterion(float(np.log(len(self.train))))

    def _criterion(self, cost: float) -> float | None:
        if self.log_likelihood is None:
            return None
        return cost * self.history.design.parameter_count - 2 * self.log_likelihood

    @cached_property
    def scores(self) -> Scores | None:
        """On the held-out rows."""
        return score(self.model, [self.holdout], self.spec.output.level) if self.holdout else None

    @property
    def notes(self) -> tuple[str, ...]:
        return self.dataset.notes

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        return (*self.dataset.warnings, *diagnose(self.spec, self.history, self.model, self.train))

    @cached_property
    def clusters(self) -> list[reading.ClusterSummary]:
        return reading.summarise_clusters(self.model, self.train)

    @cached_property
    def relevance(self) -> dict[str, float]:
        return reading.relevance(self.model, self.train)

    @cached_property
    def confusion(self) -> reading.Confusion | None:
        if self.train.labels is None:
            return None
        return reading.Confusion.of(self.train.labels, self.assignments[0], self.model.clusters)

    @cached_property
    def assignments(self) -> tuple[np.ndarray, Array]:
        """Each training row's likeliest cluster, from 1, and its responsibility."""
        return reading.assign(self.model, self.train)

    @property
    def candidates(self) -> list[dict[str, object]]:
        """The structures that validation compared, as the rows of a table."""
        shift = float(np.log(self.train.y).mean()) if self.model.schema.target.log else 0.0
        return [
            {
                "name": reading.candidate_name(each.structure, self.model.is_ensemble),
                "nll": each.nll + shift,
            }
            | (
                {"weight": each.weight}
                if self.model.is_ensemble
                else {"standard_error": each.standard_error, "chosen": each.weight > 0}
            )
            for each in self.tried
        ]

    @property
    def choice(self) -> str:
        return reading.explain_choice(self.tried, self.model.is_ensemble)

    def future(self, steps: int) -> Forecast | None:
        """A series' forecast from the end of its training part, if it needs no other inputs."""
        model = replace(self.model, tail=self.dataset.training_tail)
        try:
            return model.forecast(steps, seed=self.spec.seed, paths=_FUTURE_PATHS)
        except InputError:  # no series, one with other inputs, or one that ends just after a gap
            return None

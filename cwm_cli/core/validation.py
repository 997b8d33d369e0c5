"""Fitting structures fold by fold, to score them on rows that they have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.design import Design
from cwm_cli.core.folds import Fold
from cwm_cli.core.mixture import Mixture
from cwm_cli.core.parallel import numerics
from cwm_cli.core.processes import map_processes
from cwm_cli.core.rows import Array, Rows, blocks, sample_index
from cwm_cli.core.scaling import grid_step
from cwm_cli.core.search import Effort, best_run, silent
from cwm_cli.errors import FitError

Fits = tuple[ClusterModel, ...]
_WORST_LOSS = 12.0  # above the median row's, so that one stray row cannot decide


@dataclass(frozen=True)
class Validator:
    """Results cover each fold's test rows in turn."""

    rows: Rows
    folds: list[Fold]
    effort: Effort
    discrete: bool = False  # whether the target's family has probabilities, not a density

    def scoring_at_most(self, count: int) -> "Validator":
        each = count // len(self.folds)
        folds = [Fold(train, test[sample_index(len(test), each)]) for train, test in self.folds]
        return replace(self, folds=folds)

    @cached_property
    def y(self) -> Array:
        """Rounded targets are spread over their step, or spikes on the grid would score best."""
        y = self.rows.y[np.concatenate([fold.test for fold in self.folds])]
        step = 0.0 if self.discrete else grid_step(self.rows)
        return y + step * (self.effort.rng(5).random(len(y)) - 0.5)

    def seconds(self, design: Design) -> float:
        """Roughly how long `fit` takes: a formula, so that budgets are the same on any machine."""
        family, clusters = design.family, design.structure.clusters
        features = (len(design.basis) + 60) * (1 + 2 * family.iterative * family.outputs**2)
        iteration = 8e-11 * len(self.folds[0].train) * (clusters + 12) * features
        iteration += 2e-8 * clusters * (family.size * family.outputs) ** 2 + 2e-4
        return len(self.folds) * (self.effort.stopping.iterations or 20) * iteration

    def fit(self, designs: Sequence[Design], stream: int = 0) -> list[Fits | None]:
        """For each design, one model per fold; None if any fold has no fit."""
        seeds = iter(
            self.effort.rng(2, stream).integers(2**62, size=len(designs) * len(self.folds))
        )
        tasks = [
            (design, fold.train, replace(self.effort, seed=int(next(seeds)), jobs=1, report=silent))
            for design in designs
            for fold in self.folds
        ]
        seconds = sum(map(self.seconds, designs))
        states = list(
            map_processes(partial(_fit_fold, self.rows), tasks, self.effort.jobs, seconds)
        )
        found = [states[block] for block in blocks(len(states), len(self.folds))]
        return [
            tuple(ClusterModel(design, state) for state in each) if all(each) else None
            for design, each in zip(designs, found, strict=True)
        ]

    def predict(self, fits: Fits, temperature: float = 1.0, least: float = 1e-10) -> Mixture:
        return Mixture.join(
            [
                model.predict(self.rows.take(fold.test[block]), temperature, least)
                for model, fold in zip(fits, self.folds, strict=True)
                for block in blocks(len(fold.test), model.design.chunk_rows)
            ]
        )

    def losses(self, prediction: Mixture) -> Array:
        """Each row's −log p(y | x), capped."""
        losses = -prediction.logpdf(self.y)
        losses[np.isnan(losses)] = np.inf
        return np.minimum(losses, np.median(losses) + _WORST_LOSS)


def _fit_fold(rows: Rows, task: tuple[Design, np.ndarray, Effort]) -> tuple:
    design, train, effort = task
    if len(train) < design.structure.clusters:
        return ()
    with numerics():
        try:
            return design.stored(best_run(design, rows.take(train), effort).state)
        except FitError:
            return ()

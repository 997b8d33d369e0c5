"""Scoring a structure on rows that its fit has not seen."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.design import Design
from cwm_cli.core.folds import Fold
from cwm_cli.core.parallel import map_processes, numerics
from cwm_cli.core.rows import Array, Rows, blocks
from cwm_cli.core.search import Effort, search, silent
from cwm_cli.errors import FitError

_WORTH_PROCESSES = 3e7  # rows × clusters × features; below it, starting workers costs more


@dataclass(frozen=True)
class Trial:
    """One model per fold, and each row's −log p(y | x) under the model that did not see it."""

    design: Design
    models: list[ClusterModel]
    losses: Array


def cross_validate(design: Design, rows: Rows, folds: list[Fold], effort: Effort) -> Trial:
    """Raises FitError if any fold has no fit."""
    work = len(rows) * design.structure.clusters * len(design.basis) * effort.restarts
    jobs = effort.jobs if work > _WORTH_PROCESSES else 1
    tasks = [
        (fold, replace(effort, seed=int(effort.rng(2, k).integers(2**62)), jobs=1, report=silent))
        for k, fold in enumerate(folds)
    ]
    losses = np.empty(len(rows))
    models = []
    results = map_processes(partial(_fit_fold, design, rows), tasks, jobs)
    for fold, (model, loss) in zip(folds, results, strict=True):
        models.append(model)
        losses[fold.test] = loss
    return Trial(design, models, losses)


def _fit_fold(design: Design, rows: Rows, task: tuple[Fold, Effort]) -> tuple[ClusterModel, Array]:
    fold, effort = task
    if len(fold.train) < design.structure.clusters:
        raise FitError(f"a fold has only {len(fold.train)} rows to train on")
    with numerics():
        model = search(design, rows.take(fold.train), effort).model
        tests = [rows.take(fold.test[block]) for block in blocks(len(fold.test), design.chunk_rows)]
        return model, -np.concatenate([model.predict(test).logpdf(test.y) for test in tests])

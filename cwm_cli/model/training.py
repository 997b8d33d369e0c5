"""From a dataset to a fit: a given size, a chosen one, or an ensemble."""

from dataclasses import replace

import numpy as np

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.design import Design
from cwm_cli.core.em import Stopping
from cwm_cli.core.ensemble import Ensemble
from cwm_cli.core.families import family_class
from cwm_cli.core.parallel import core_limit, cores, numerics
from cwm_cli.core.processes import expect_work
from cwm_cli.core.rows import Array, sample_index
from cwm_cli.core.search import Effort, Report, search, silent
from cwm_cli.core.selection import SIZES, Candidate, select
from cwm_cli.core.structure import MOST_TERMS, Structure
from cwm_cli.core.validation import Validator
from cwm_cli.errors import InputError
from cwm_cli.model.dataset import Dataset, prepare
from cwm_cli.model.fit import Fit
from cwm_cli.model.model import Model
from cwm_cli.model.observations import Observations
from cwm_cli.model.source import load_source
from cwm_cli.spec import Spec

MOST_MOMENTS = 20_000_000  # clusters × terms²
_VALIDATION_ROWS = 10_000
_AUTO_ORDER_TERMS = 70
_MOVES = 8
_SEARCH_SECONDS_A_VALUE = 6e-4


def fit_experiment(spec: Spec, dataset: Dataset | None = None, report: Report = silent) -> Fit:
    dataset = dataset or prepare(spec, load_source(spec))
    structure, rows = check_size(spec, dataset), dataset.schema.rows(dataset.train)
    effort = _effort(spec, dataset, report)
    candidates: list[Candidate] = []
    predictor: ClusterModel | Ensemble
    if spec.model.ensemble or spec.model.clusters == "auto":
        expect_work(effort.jobs, _SEARCH_SECONDS_A_VALUE * rows.x.size)
    with numerics():
        design, orders = Design.of(structure, rows), _orders(spec, structure)
        if spec.model.ensemble:
            from cwm_cli.core.stacking import stack  # its optimiser is slow to import

            explorer = _validator(dataset, effort, _VALIDATION_ROWS)
            whole = _validator(dataset, effort, len(rows)) if len(rows) > _VALIDATION_ROWS else None
            predictor, candidates, history = stack(structure, orders, explorer, whole)
        else:
            if "auto" in (spec.model.clusters, spec.model.order):
                sizes = SIZES if spec.model.clusters == "auto" else [structure.clusters]
                validator = _validator(dataset, effort, _VALIDATION_ROWS)
                candidates = select(design, validator, sizes, orders)
                design = Design(max(candidates, key=lambda c: c.weight).structure, design.scaling)
                effort = replace(effort, moves=_MOVES) if spec.model.clusters == "auto" else effort
            history = search(design, rows, effort)
            predictor = history.model
    model = Model(dataset.schema, predictor, dataset.tail, jobs=core_limit.get())
    return Fit(spec, dataset, model, history, candidates)


def held_out_losses(fit: Fit) -> Array:
    """−log p(y | x) of each held-out row or, without any, of cross-validated training rows."""
    dataset, spec = fit.dataset, fit.spec
    if fit.holdout:
        return _losses(fit.model, fit.holdout)
    train = _sample(dataset, _VALIDATION_ROWS)
    fixed = (
        {} if fit.model.is_ensemble else {"clusters": fit.model.clusters, "order": fit.model.order}
    )
    spec = spec.model_copy(update={"model": spec.model.model_copy(update=fixed)})
    dataset = replace(
        dataset,
        structure=dataset.structure if fit.model.is_ensemble else fit.history.design.structure,
    )
    losses = []
    for fold in dataset.folds(train, spec.seed):
        model = fit_experiment(spec, replace(dataset, train=train.take(fold.train))).model
        losses.append(_losses(model, train.take(fold.test)))
    return np.concatenate(losses)


def _losses(model: Model, rows: Observations) -> Array:
    return -model.predict_array(rows.x, rows.trials).logpdf(rows.y)


def _sample(dataset: Dataset, count: int) -> Observations:
    """Of a series, its latest rows."""
    train = dataset.train
    return train.take(
        slice(-count, None) if dataset.schema.series else sample_index(len(train), count)
    )


def _validator(dataset: Dataset, effort: Effort, count: int) -> Validator:
    sample = _sample(dataset, count)
    folds, family = dataset.folds(sample, effort.seed), family_class(dataset.structure.family)
    return Validator(dataset.schema.rows(sample), folds, effort, family.discrete)


def check_size(spec: Spec, dataset: Dataset) -> Structure:
    """The structure to start from, if the rows and the limits allow it."""
    clusters = 1 if spec.model.clusters == "auto" else spec.model.clusters
    order = 1 if spec.model.order == "auto" else spec.model.order
    structure = replace(dataset.structure, clusters=clusters, order=order)
    if clusters > len(dataset.train):
        raise InputError(
            f"{clusters:,} clusters are more than the {len(dataset.train):,} rows to fit them to."
        )
    terms = max(structure.coefficient_count, structure.width + 1)
    if terms > MOST_TERMS or clusters * terms**2 > MOST_MOMENTS:
        raise InputError(
            f"Order {order} on {structure.width} input columns gives each of {clusters} cluster(s) "
            f"{terms:,} terms. The limits are {MOST_TERMS} terms and {MOST_MOMENTS:,} for "
            "clusters × terms². Use a lower order, fewer inputs or fewer clusters."
        )
    return structure


def _orders(spec: Spec, structure: Structure) -> list[int]:
    if spec.model.ensemble and spec.model.order in (1, "auto"):
        return [1, 2, 3]
    wanted = [1, 0, 2, 3] if spec.model.order == "auto" else [structure.order]
    return wanted[:1] + [
        order
        for order in wanted[1:]
        if replace(structure, order=order).coefficient_count <= _AUTO_ORDER_TERMS
    ]


def _effort(spec: Spec, dataset: Dataset, report: Report) -> Effort:
    fit = spec.fit
    # A plain likelihood is compared with other programs' to many digits; a bound only ranks.
    usual = (
        1e-4 if fit.method == "bayes" else float(np.clip(1e-11 * len(dataset.train), 1e-8, 1e-5))
    )
    stopping = Stopping(fit.iterations, fit.tolerance or usual)
    # Moves are tried on a sample, so on large data they cost little beside the final run.
    moves = min(len(dataset.train) // 8_000, _MOVES) * (fit.restarts > 1)
    return Effort(
        fit.restarts, stopping, spec.seed, _centers(spec, dataset), moves, cores(), report
    )


def _centers(spec: Spec, dataset: Dataset) -> Array | None:
    if spec.fit.centers is None:
        return None
    centers, columns = np.array(spec.fit.centers), dataset.structure.gaussian_columns
    if centers.shape[1] != len(columns):
        raise InputError(
            f"fit.centers: each centre has {centers.shape[1]} value(s), but needs one for each of "
            f"the {len(columns)} Gaussian input(s)."
        )
    logged = dataset.schema.logged_columns[columns]
    if (centers[:, logged] <= 0).any():
        raise InputError("fit.centers: a centre must be above 0 in each input of `data.log`.")
    centers[:, logged] = np.log(centers[:, logged])
    return centers

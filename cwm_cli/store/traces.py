"""The CSV files that follow a fit from iteration to iteration."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from cwm_cli.core.inference import unstandardiser
from cwm_cli.core.parallel import numerics
from cwm_cli.core.rows import blocks
from cwm_cli.data import write_tables
from cwm_cli.model import Fit, Observations
from cwm_cli.model.forecast import distinct_name
from cwm_cli.model.reading import parameters

MOST_ITERATIONS = 200
_MOST_CLUSTER_LINES = 500_000  # beyond it, fewer iterations are traced
_BATCH_LINES = 200_000


def traced_rows(fit: Fit) -> Observations:
    limit = fit.spec.output.trace_rows
    return fit.train if limit == "all" else fit.train.thin(limit)


def write_traces(fit: Fit, folder: Path) -> None:
    rows = traced_rows(fit)
    affordable = _MOST_CLUSTER_LINES // (len(rows) * fit.model.clusters)
    count = min(len(fit.iterations), MOST_ITERATIONS, max(2, affordable))
    kept = np.linspace(0, len(fit.iterations) - 1, count).round().astype(int).tolist()
    tables = {
        "forecast": _forecasts(fit, rows, kept),
        "clusters": _clusters(fit, rows, kept),
        "assignments": _assignments(fit),
        "parameters": _parameters(fit),
        "convergence": _convergence(fit),
        "coefficients": _coefficients(fit),
    }
    with numerics():
        for name, frames in tables.items():
            write_tables(_batched(frames), folder / f"{name}.csv")


def join_data(data: pl.DataFrame, ours: pl.DataFrame) -> pl.DataFrame:
    """The data's columns, renamed where they collide with ours, and then ours."""
    taken = [*ours.columns, *data.columns]
    for name in set(data.columns) & set(ours.columns):
        data = data.rename({name: distinct_name(name, taken)})
    return data.hstack(ours)


def _batched(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Small frames joined, as each write has a fixed cost."""
    batch, lines = [], 0
    for frame in frames:
        batch.append(frame)
        if (lines := lines + len(frame)) >= _BATCH_LINES:
            yield pl.concat(batch, rechunk=True)
            batch, lines = [], 0
    if batch:
        yield pl.concat(batch, rechunk=True)


def _forecasts(fit: Fit, rows: Observations, kept: list[int]) -> Iterator[pl.DataFrame]:
    schema = fit.model.schema
    columns = [*zip(schema.inputs, rows.x.T, strict=True), (schema.target, rows.y)]
    data = pl.DataFrame([variable.cells(values) for variable, values in columns])
    for index in kept:
        model = fit.model if index == kept[-1] else fit.at(index)
        results = model.predict_array(rows.x, rows.trials).results(fit.spec.output.level)
        ours = {"iteration": np.full(len(rows), fit.iterations[index]), "row": rows.rows}
        frame = join_data(data, pl.DataFrame(ours | results))
        yield frame[[*ours, *(name for name in frame.columns if name not in ours)]]


def _clusters(fit: Fit, rows: Observations, kept: list[int]) -> Iterator[pl.DataFrame]:
    clusters = fit.model.clusters
    for index in kept:
        model = fit.at(index)
        for block in blocks(len(rows), model.leader.design.chunk_rows):
            part = rows.take(block)
            yield pl.DataFrame(
                {
                    "iteration": np.full(len(part) * clusters, fit.iterations[index]),
                    "row": np.repeat(part.rows, clusters),
                    "cluster": np.tile(np.arange(1, clusters + 1), len(part)),
                    "density": model.densities(part.x).T.ravel(),
                    "gate": model.gates(part.x).T.ravel(),
                    "responsibility": model.responsibilities(part).T.ravel(),
                }
            )


def _assignments(fit: Fit) -> Iterator[pl.DataFrame]:
    cluster, share = fit.assignments
    frame = pl.DataFrame({"row": fit.train.rows, "cluster": cluster, "responsibility": share})
    return frame.iter_slices(_BATCH_LINES)


def _parameters(fit: Fit) -> Iterator[pl.DataFrame]:
    matrix = unstandardiser(fit.history.design)
    for index, iteration in enumerate(fit.iterations):
        names, values = zip(*parameters(fit.at(index), matrix), strict=True)
        yield pl.DataFrame(
            {
                "iteration": np.full(len(names) * fit.model.clusters, iteration),
                "cluster": np.repeat(np.arange(1, fit.model.clusters + 1), len(names)),
                "parameter": names * fit.model.clusters,
                "value": np.array(values).T.ravel(),
            }
        )


def _convergence(fit: Fit) -> Iterator[pl.DataFrame]:
    likelihoods = np.full(len(fit.objective), np.nan)
    likelihoods[list(fit.iterations)] = fit.log_likelihoods
    iterations = np.arange(len(likelihoods))
    yield pl.DataFrame(
        {"iteration": iterations, "objective": fit.objective, "log_likelihood": likelihoods}
    )


def _coefficients(fit: Fit) -> Iterator[pl.DataFrame]:
    lines = [(each.number, *entry) for each in fit.clusters for entry in each.coefficients]
    types = {
        "cluster": pl.Int64,
        "term": pl.String,
        "value": pl.Float64,
        "standard_error": pl.Float64,
    }
    yield pl.DataFrame(lines, types, orient="row")

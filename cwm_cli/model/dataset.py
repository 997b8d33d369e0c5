"""The rows that a spec describes, cleaned and split for a fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cwm_cli.core.folds import Fold, bundles, positions, random_folds, time_folds
from cwm_cli.core.parallel import cores
from cwm_cli.core.processes import expect_work
from cwm_cli.core.rows import Array, Index
from cwm_cli.core.structure import InputType, Structure
from cwm_cli.data import Table
from cwm_cli.errors import InputError
from cwm_cli.model.cleaning import (
    describe_blanks,
    log_advice,
    without_strays,
    without_useless_gates,
)
from cwm_cli.model.forecast import Tail
from cwm_cli.model.lags import choose_lags, with_lagged_inputs
from cwm_cli.model.model import check_target
from cwm_cli.model.observations import Observations
from cwm_cli.model.roles import assign_roles, declared_types
from cwm_cli.model.schema import Schema
from cwm_cli.model.series import time_order, training_length
from cwm_cli.model.source import Source
from cwm_cli.spec import Spec
from cwm_cli.spec.wording import counted, quoted

_LEAST_SECONDS_A_ROW = 2e-7  # of any fit


@dataclass(frozen=True)
class Dataset:
    """`structure` has everything but a size. `notes` say what was done; `warnings` need a look."""

    schema: Schema
    structure: Structure
    train: Observations
    holdout: Observations | None
    rows_left_out: int
    tail: Tail | None = None
    training_tail: Tail | None = None
    truth: Callable[[Array], Array] | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def folds(self, train: Observations, seed: int) -> list[Fold]:
        """Folds of the training rows, or of a sample of them."""
        if self.schema.series:
            return time_folds(len(train), self.schema.series.window[-1])
        folds = random_folds(bundles(train.x, train.groups), np.random.default_rng([seed, 2]))
        if len(folds) < 2:
            raise InputError("Validation needs two groups or more, but `data.group` has one.")
        return folds


def prepare(spec: Spec, source: Source) -> Dataset:
    table = source.table
    expect_work(cores(), _LEAST_SECONDS_A_ROW * len(table))  # helpers start meanwhile
    implied = {key: value for key, value in source.roles if getattr(spec.data, key) is None}
    if spec.data.lags:
        implied.pop("inputs", None)
    spec = spec.model_copy(update={"data": spec.data.model_copy(update=implied)})
    schema, family, unused = assign_roles(spec, table)
    notes = [f"Left out the column {quoted(name)}: {why}." for name, why in unused.items()]
    structure = _structure(spec, schema, family, table)
    tails: list[Tail | None] = [None, None]
    order: Index = slice(None)
    if schema.series:
        order, plain = time_order(table, schema.series.time)[1], schema.observe(table)
        check_target(schema, family, table, plain)
        schema, note = choose_lags(spec, schema, structure, plain.take(order))
        notes += note
    every = _observe(spec, schema, table)
    check_target(schema, family, table, every)
    notes += describe_blanks(schema, table, every)
    every = every.take(order)
    train, holdout = _split(spec, schema, table, every)
    if schema.series:
        trained = np.flatnonzero(every.rows == train.rows[-1])[0] + 1
        ends = len(every), trained
        tails = [Tail.of(schema.series, every.y, every.times, np.arange(end)) for end in ends]
        structure = with_lagged_inputs(structure, schema)
    train, warnings = without_strays(schema.seen(train), structure, table, train)
    schema = schema.seen(train)
    structure, useless = without_useless_gates(schema, structure, train)
    left_out = len(table) - len(train) - (len(holdout) if holdout else 0)
    if holdout is None and source.fresh:
        holdout = _fresh_rows(schema, source.fresh)
    warnings += useless + log_advice(schema, family)
    return Dataset(
        schema,
        structure,
        train,
        holdout,
        left_out,
        tails[0],
        tails[1],
        source.truth,
        tuple(notes),
        tuple(warnings),
    )


def _structure(spec: Spec, schema: Schema, family: str, table: Table) -> Structure:
    declared, types = declared_types(spec, table), []
    for variable in schema.predictors:
        usual = InputType("categorical" if variable.levels else "gaussian")
        kind = declared.get(variable.name, usual)
        types.append(
            replace(kind, width=len(variable.column_names), straight=bool(variable.levels))
        )
        if variable.levels and spec.fit.method == "classic":
            raise InputError(
                f"The classic method needs numbers, but {quoted(variable.name)} is text."
            )
    model, classes = spec.model, len(schema.target.levels)
    return Structure(
        tuple(types), 1, 1, spec.fit.method, model.covariance, family, model.link, classes
    )


def _observe(spec: Spec, schema: Schema, table: Table) -> Observations:
    every = schema.observe(table)
    if spec.data.labels:
        every = replace(every, labels=table.labels(spec.data.labels).fill_null("").to_numpy())
    if spec.data.group:
        groups = table.labels(spec.data.group).rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
        every = replace(every, groups=np.where(groups > 0, groups, -every.rows.astype(int)))
    return every


def _fresh_rows(schema: Schema, table: Table) -> Observations | None:
    try:
        rows = schema.observe(table)
    except InputError:  # the draw strayed outside what a logarithm or a count allows
        return None
    return rows.take(rows.complete)


def _split(
    spec: Spec, schema: Schema, table: Table, every: Observations
) -> tuple[Observations, Observations | None]:
    share = spec.data.holdout
    held = np.zeros(len(every), bool)
    if schema.series:
        held[training_length(len(every), share) :] = True
    usable, held = every.take(every.complete), held[every.complete]
    if share and not schema.series and len(usable):
        rng = np.random.default_rng([spec.seed, 4])
        held = positions(bundles(usable.x, usable.groups), rng) < share
    if (left := len(usable) - held.sum()) < 2:
        raise InputError(
            f"{table.source} leaves {counted(left, 'row')} to fit, of {len(table):,}; "
            "at least 2 are needed. " + " ".join(describe_blanks(schema, table, every))
        )
    if share and not held.any():
        raise InputError(
            f"data.holdout: {share:g} of {counted(len(usable), 'row')} is not one row or group."
        )
    return usable.take(~held), usable.take(held) if share else None

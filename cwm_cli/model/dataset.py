"""The rows that a spec describes, cleaned and split for a fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cwm_cli.core.families import FAMILIES
from cwm_cli.core.folds import Fold, bundles, positions, random_folds, time_folds
from cwm_cli.core.rows import Array
from cwm_cli.core.screening import redundant, strays
from cwm_cli.core.structure import InputType, Structure
from cwm_cli.data import Table, generate, read_table
from cwm_cli.errors import InputError
from cwm_cli.model.forecast import Tail
from cwm_cli.model.lags import choose_lags, with_lagged_inputs
from cwm_cli.model.model import check_target
from cwm_cli.model.observations import Observations
from cwm_cli.model.roles import assign_roles, declared_types
from cwm_cli.model.schema import Schema
from cwm_cli.model.series import time_order
from cwm_cli.spec import Spec
from cwm_cli.spec.wording import listed, quoted

FRESH_ROWS = 2_000
_ROWS_NAMED = 10


@dataclass(frozen=True)
class Source:
    """A table and, if it was generated, a `fresh` draw, the true curve and its columns' roles."""

    table: Table
    fresh: Table | None = None
    truth: Callable[[Array], Array] | None = None
    roles: tuple[tuple[str, object], ...] = ()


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


def load_source(spec: Spec) -> Source:
    data = spec.data
    if data.file:
        named = (data.target, *(data.inputs or ()), data.time, data.group, data.labels, data.trials)
        return Source(read_table(data.file, [n for n in named if n], data.sheet, data.decimal))
    drawn = generate(data, np.random.default_rng([spec.seed, 0]))
    fresh = generate(data, np.random.default_rng([spec.seed, 3]), FRESH_ROWS)
    roles = (("target", drawn.target), ("inputs", drawn.inputs), ("time", drawn.time))
    plain = data.target is data.inputs is None and not data.lags
    return Source(drawn.table, fresh.table, drawn.truth if plain else None, roles)


def prepare(spec: Spec, source: Source) -> Dataset:
    table = source.table
    implied = {key: value for key, value in source.roles if getattr(spec.data, key) is None}
    if spec.data.lags:
        implied.pop("inputs", None)
    spec = spec.model_copy(update={"data": spec.data.model_copy(update=implied)})
    schema, family, unused = assign_roles(spec, table)
    notes = [f"Left out the column {quoted(name)}: {why}." for name, why in unused.items()]
    structure = _structure(spec, schema, family, table)
    tails: list[Tail | None] = [None, None]
    if schema.series:
        check_target(schema, family, table, schema.observe(table))
        schema, note = choose_lags(spec, schema, structure, table)
        notes += note
    every = _observe(spec, schema, table)
    check_target(schema, family, table, every)
    notes += _blanks(schema, table, every)
    train, holdout = _split(spec, schema, table, every)
    if schema.series:
        times, order = time_order(table, schema.series.time)
        trained = order[: np.flatnonzero(every.rows[order] == train.rows[-1])[0] + 1]
        tails = [Tail.of(schema.series, every.y, times, part) for part in (order, trained)]
        structure = with_lagged_inputs(structure, schema)
    train, warnings = _without_strays(schema.seen(train), structure, table, train)
    schema = schema.seen(train)
    structure, useless = _without_useless_gates(schema, structure, train)
    left_out = len(table) - len(train) - (len(holdout) if holdout else 0)
    if holdout is None and source.fresh:
        holdout = _fresh_rows(schema, source.fresh)
    warnings += useless + _log_advice(schema, family)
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


def _blanks(schema: Schema, table: Table, every: Observations) -> list[str]:
    lagged = len(schema.lagged)
    columns = [(schema.target, every.y), *zip(schema.predictors, every.x.T[lagged:], strict=True)]
    if schema.trials and every.trials is not None:
        columns.append((schema.trials, every.trials))
    notes = [
        f"Left out {_rows(count)} with no {quoted(variable.name)}."
        for variable, values in columns
        if (count := np.isnan(values).sum())
    ]
    if lagged and (count := (np.isnan(every.x[:, 0]) & ~np.isnan(every.y)).sum()):
        notes.append(f"Left out {_rows(count)} at the start or after a gap, for lack of a past.")
    return notes


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * int(count != 1)}"


def _split(
    spec: Spec, schema: Schema, table: Table, every: Observations
) -> tuple[Observations, Observations | None]:
    share = spec.data.holdout
    held = np.zeros(len(every), bool)
    if schema.series:
        order = time_order(table, schema.series.time)[1]
        every, held = (
            every.take(order),
            np.arange(len(order)) >= len(order) - round(share * len(order)),
        )
    usable, held = every.take(every.complete), held[every.complete]
    if share and not schema.series and len(usable):
        rng = np.random.default_rng([spec.seed, 4])
        held = positions(bundles(usable.x, usable.groups), rng) < share
    if len(usable) - held.sum() < 2:
        raise InputError(
            f"{table.source} leaves {_rows(len(usable) - held.sum())} to fit, of {len(table):,}; "
            "at least 2 are needed. " + " ".join(_blanks(schema, table, every))
        )
    if share and not held.any():
        raise InputError(
            f"data.holdout: {share:g} of {_rows(len(usable))} is not one row or group."
        )
    return usable.take(~held), usable.take(held) if share else None


def _without_strays(
    schema: Schema, structure: Structure, table: Table, train: Observations
) -> tuple[Observations, list[str]]:
    if not FAMILIES[structure.family].standardised:
        return train, []
    far = strays(schema.rows(train), structure.gaussian_columns)
    if not far.any():
        return train, []
    named = [
        f"row {row} ({table.place(row - table.first_row)})"
        if table.lines is not None
        else f"row {row}"
        for row in train.rows[far][:_ROWS_NAMED].tolist()
    ]
    rows = ", ".join(named) + (", …" if far.sum() > _ROWS_NAMED else "")
    if not structure.bayes:
        return train, [f"Far from all other rows, and likely to distort the fit: {rows}."]
    return train.take(~far), [
        f"Set aside as an outlier, far from all other rows: {rows}. Check the data there."
    ]


def _without_useless_gates(
    schema: Schema, structure: Structure, train: Observations
) -> tuple[Structure, list[str]]:
    """An input that adds nothing has no density, so it only stays in the local models."""
    x = schema.rows(train).x
    found = redundant(x[:: max(1, len(x) // 5_000)]) and redundant(x)
    if len(x) <= x.shape[1] + 1:  # so few rows make any input look redundant
        found = [column for column in found if np.ptp(x[:, column]) == 0]
    types = tuple(
        replace(kind, kind="none")
        if kind.kind == "gaussian" and columns[0] in found and structure.method != "classic"
        else kind
        for kind, columns in structure.spans
    )
    return replace(structure, inputs=types), [
        f"The input {quoted(schema.column_names[column])} adds nothing: it is "
        + ("constant." if np.ptp(x[:, column]) == 0 else "a linear function of other inputs.")
        for column in found
    ]


def _log_advice(schema: Schema, family: str) -> list[str]:
    candidates = [*schema.predictors, *[schema.target] * FAMILIES[family].standardised]
    wide = [
        v.name
        for v in candidates
        if v.kind == "number" and not v.log and v.most is None and 0 < 1000 * v.low <= v.high
    ]
    if not wide:
        return []
    return [
        f"{listed(wide)}: positive, over three decades or more. Try `data.log` for a log scale."
    ]

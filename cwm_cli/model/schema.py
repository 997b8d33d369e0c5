"""Which columns a model uses, and how they become the engine's arrays."""

from dataclasses import dataclass, replace

import numpy as np

from cwm_cli.core.rows import Array, Rows
from cwm_cli.data import Table
from cwm_cli.model.observations import Observations
from cwm_cli.model.series import Series, time_order
from cwm_cli.model.variable import Variable

__all__ = ["Schema", "Series"]


@dataclass(frozen=True)
class Schema:
    """`predictors` are the data's own inputs; a series adds the target's past before them."""

    predictors: tuple[Variable, ...]
    target: Variable
    trials: Variable | None = None
    series: Series | None = None

    @property
    def lagged(self) -> tuple[Variable, ...]:
        return self.series.variables(self.target) if self.series else ()

    @property
    def inputs(self) -> tuple[Variable, ...]:
        """One for each column of `Observations.x`."""
        return self.lagged + self.predictors

    @property
    def differenced(self) -> bool:
        return bool(self.series and self.series.difference)

    @property
    def needs(self) -> list[str]:
        """The data's columns that a prediction reads."""
        history = [self.series.time, self.target] if self.series else []
        read = (*history, *self.predictors, self.trials)  # the time may also be an input
        return list(dict.fromkeys(each.name for each in read if each))

    @property
    def column_names(self) -> list[str]:
        """One for each column that the engine sees."""
        past = self.series.column_names(self.target) if self.series else []
        return past + [name for variable in self.predictors for name in variable.column_names]

    @property
    def logged_columns(self) -> np.ndarray:
        """Which of the engine's columns are logarithms of the data's values."""
        past = [self.target.log and not self.differenced] * len(
            self.series.lags if self.series else ()
        )
        return np.array(past + [v.log for v in self.predictors for _ in v.column_names], bool)

    def observe(self, table: Table, with_target: bool = True) -> Observations:
        """Every row of the table, in order, with NaN for what is missing."""
        count, lagged = len(table), len(self.lagged)
        wanted = with_target or self.series
        y = self.target.read(table) if wanted else np.broadcast_to(np.nan, count)
        x, times = np.empty((count, len(self.inputs)), order="F"), None
        if self.series:
            times, order = time_order(table, self.series.time)
            x[:, :lagged] = self.series.past(y, times, order)
        for column, variable in enumerate(self.predictors, lagged):
            x[:, column] = variable.read(table)
        rows = np.arange(table.first_row, table.first_row + count, dtype=np.uint32)
        return Observations(x, y, rows, self.trials.read(table) if self.trials else None, times)

    def encode(self, x: Array, y: Array | None = None, trials: Array | None = None) -> Rows:
        inputs = self.inputs
        columns = x
        if any(variable.log or variable.levels for variable in inputs):
            columns = np.hstack([v.encode(x[:, i]) for i, v in enumerate(inputs)])
        if y is not None and self.target.log:
            y = np.log(y)
        if self.series and self.differenced:
            lagged = len(self.series.window)
            y = None if y is None else y - columns[:, 0]
            columns = np.hstack([self.series.changes(columns), columns[:, lagged:]])
        return Rows(columns, np.zeros(len(x)) if y is None else y, trials)

    def rows(self, observations: Observations) -> Rows:
        return self.encode(observations.x, observations.y, observations.trials)

    def baseline(self, x: Array) -> Array:
        """For a differenced series, the level that a predicted change is added to."""
        return self.target.encode(x[:, 0])[:, 0]

    def seen(self, train: Observations) -> "Schema":
        """With the ranges of these training rows."""
        lagged = len(self.lagged)
        values = np.append(train.y, train.x[:, :lagged]) if lagged else train.y
        schema = replace(
            self,
            predictors=tuple(v.seen(train.x[:, i]) for i, v in enumerate(self.predictors, lagged)),
            target=self.target.seen(values),
        )
        if not self.series:
            return schema
        rows = schema.rows(train)
        modelled = (
            rows.y if self.target.levels else np.append(rows.y, rows.x[:, : len(self.series.lags)])
        )
        bounds = float(modelled.min()), float(modelled.max())
        return replace(schema, series=replace(self.series, bounds=bounds, rows=len(train)))

    def extrapolating(self, x: Array) -> np.ndarray:
        outside: Array = np.zeros(len(x), bool)
        first = 0
        if self.series and self.differenced:
            first, (low, high) = len(self.lagged), self.series.bounds
            changes = self.encode(x).x[:, : len(self.series.lags)]
            outside |= ((changes < low) | (changes > high)).any(axis=1)
        for column, variable in list(enumerate(self.inputs))[first:]:
            outside |= variable.is_new(x[:, column])
        return outside

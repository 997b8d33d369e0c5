"""A target's own past as inputs."""

from dataclasses import dataclass, field, replace

import numpy as np

from cwm_cli.core.rows import Array
from cwm_cli.data import Table
from cwm_cli.errors import InputError
from cwm_cli.model.clock import Clock
from cwm_cli.model.variable import Variable
from cwm_cli.spec.wording import quoted


@dataclass(frozen=True)
class Series:
    """With `difference`, the model predicts the next change from the changes at `lags`.

    `bounds` is the training range of what the model predicts: levels or changes, after any log.
    """

    lags: tuple[int, ...]
    time: Variable | None = None
    clock: Clock = field(default_factory=Clock)
    difference: bool = False
    bounds: tuple[float, float] = (0.0, 0.0)
    rows: int = 1  # fitted to

    @property
    def window(self) -> list[int]:
        """The lags of the levels that the inputs are made from."""
        if not self.difference:
            return list(self.lags)
        return sorted({1, *self.lags, *(lag + 1 for lag in self.lags)})

    def variables(self, target: Variable) -> tuple[Variable, ...]:
        return tuple(replace(target, name=f"{target.name}[t-{lag}]") for lag in self.window)

    def column_names(self, target: Variable) -> list[str]:
        change = "Δ" if self.difference else ""
        return [f"{change}{name}[t-{lag}]" for lag in self.lags for name in target.column_names]

    def changes(self, levels: Array) -> Array:
        """The changes at `lags`, from the levels at `window`."""
        at = np.searchsorted(self.window, self.lags)
        return levels[:, at] - levels[:, at + 1]

    def past(self, y: Array, times: Array | None, order: np.ndarray) -> Array:
        """Each row's levels at `window`; NaN where they would span a gap or a missing value."""
        ordered, index = y[order], np.arange(len(order))
        linked = np.concatenate([[False], ~np.isnan(ordered[:-1])])[: len(order)]
        if times is not None:
            linked[1:] &= self.clock.follows(times[order])
        unbroken = index - np.maximum.accumulate(np.where(linked, 0, index))
        usable = index[unbroken >= self.window[-1]]
        past = np.full((len(y), len(self.window)), np.nan)
        past[order[usable]] = ordered[usable[:, None] - self.window]
        return past


def time_order(table: Table, time: Variable | None) -> tuple[Array | None, np.ndarray]:
    """The rows' times, and the positions of those that have one, from first to last."""
    if time is None:
        return None, np.arange(len(table))
    times = time.read(table)
    order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    repeats = np.flatnonzero(np.diff(times[order]) == 0)
    if len(repeats):
        first, second = order[repeats[0] : repeats[0] + 2]
        raise InputError(
            f"{table.place(second)}, column {quoted(time.name)}: the time "
            f"{time.cells(times[[first]])[0]} is also at {table.place(first)}. "
            "A series has one row for each time."
        )
    return times, order


def training_length(rows: int, holdout: float) -> int:
    """How many of a series' first rows are fitted; the rest are held out."""
    return rows - round(holdout * rows)

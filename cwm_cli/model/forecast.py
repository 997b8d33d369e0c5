"""Many steps ahead: paths simulated through the one-step model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cwm_cli.core.rows import Array
from cwm_cli.data import Table
from cwm_cli.errors import InputError
from cwm_cli.model.prediction import band
from cwm_cli.model.schema import Schema
from cwm_cli.model.series import Series, time_order
from cwm_cli.spec.wording import listed

if TYPE_CHECKING:
    from cwm_cli.model.model import Model

MOST_VALUES = 20_000_000
_MARGIN = 0.25  # paths stay within this share of the training range beyond it
_PACE = 4.0


@dataclass(frozen=True)
class Tail:
    """The last unbroken values of a series, and their times."""

    values: tuple[float, ...]
    times: tuple[float, ...] = ()

    @classmethod
    def of(cls, series: Series, y: Array, times: Array | None, order: np.ndarray) -> "Tail":
        known = np.flatnonzero(~np.isnan(y[order]))
        recent = order[: known[-1] + 1 if len(known) else 0][-series.window[-1] - 1 :]
        breaks = np.isnan(y[recent[:-1]])
        if times is not None:
            breaks |= ~series.clock.follows(times[recent])
        recent = recent[np.flatnonzero(breaks).max(initial=-1) + 1 :]
        return cls(
            tuple(y[recent].tolist()), () if times is None else tuple(times[recent].tolist())
        )


@dataclass(frozen=True, repr=False, eq=False)
class Forecast:
    """Simulated futures: `paths` is (paths, steps), and every other array has one value a step."""

    schema: Schema
    paths: Array
    times: Array | None
    extrapolating: np.ndarray  # whether most paths have left the inputs' training range

    @property
    def mean(self) -> Array:
        return self.paths.mean(axis=0)

    @property
    def sd(self) -> Array:
        return self.paths.std(axis=0)

    def quantile(self, p: float | tuple[float, ...]) -> Array:
        return np.quantile(self.paths, p, axis=0, method="inverted_cdf")

    def interval(self, level: float = 0.9) -> tuple[Array, Array]:
        lower, upper = self.quantile(band(level))
        return lower, upper

    def table(self, level: float = 0.9) -> pl.DataFrame:
        """The columns that `cwm forecast` writes."""
        lower, upper = self.interval(level)
        ours = {"forecast": self.mean, "error_sd": self.sd, "lower": lower, "upper": upper}
        frame = pl.DataFrame({"step": np.arange(1, len(lower) + 1), **ours})
        frame = frame.with_columns(extrapolating=self.extrapolating)
        time = self.schema.series and self.schema.series.time
        if time and self.times is not None:
            cells = time.cells(self.times, distinct_name(time.name, frame.columns))
            whole = (
                time.kind == "number"
                and not (self.times % 1).any()
                and abs(self.times).max() < 2**53
            )
            frame.insert_column(1, cells.cast(pl.Int64) if whole else cells)
        return frame

    def __repr__(self) -> str:
        return f"Forecast of {self.schema.target.name!r}, {len(self.paths):,} paths\n{self.table()}"


def distinct_name(name: str, taken: list[str]) -> str:
    """A data column's name, prefixed until it collides with none of `taken`."""
    return distinct_name(f"data_{name}", taken) if name in taken else name


def forecast(model: "Model", steps: int, table: Table | None, seed: int, count: int) -> Forecast:
    schema, series = model.schema, model.schema.series
    if series is None:
        raise InputError("This model is not of a series. Fit one with `--lags`, or use `predict`.")
    if not 0 < steps * count <= MOST_VALUES or steps < 1:
        raise InputError(f"Steps × paths must be from 1 to the limit of {MOST_VALUES:,}.")
    tail, known = model.tail or Tail(()), np.empty((0, len(schema.predictors)))
    if table is not None:
        y, (times, order) = schema.target.read(table), time_order(table, series.time)
        if not np.isnan(y).all():
            tail = Tail.of(series, y, times, order)
        later = order[np.flatnonzero(~np.isnan(y[order])).max(initial=-1) + 1 :]
        known = schema.observe(table).x[later, len(series.window) :]
    memory = series.window[-1]
    if len(tail.values) < memory:
        raise InputError(
            f"A forecast starts from {memory} values in a row, but the series ends with only "
            f"{len(tail.values)} after a gap or a missing value."
        )
    if schema.predictors and (len(known) < steps or np.isnan(known[:steps]).any()):
        raise InputError(
            f"The forecast needs {listed([v.name for v in schema.predictors])} for the next "
            f"{steps} steps. Give data that ends with those rows, with the target left empty."
        )
    known = known[:steps] if schema.predictors else np.empty((steps, 0))
    paths, outside = simulate(model, np.tile(tail.values[-memory:], (count, 1)), known, seed)
    times = series.clock.after(np.array(tail.times), steps) if tail.times else None
    return Forecast(schema, paths, times, outside)


def simulate(model: "Model", history: Array, known: Array, seed: int) -> tuple[Array, np.ndarray]:
    """One path from each row of `history`, through the steps of `known`, the other inputs."""
    series = model.schema.series
    assert series is not None
    memory, window = history.shape[1], np.array(series.window)
    values = np.hstack([history, np.empty((len(history), len(known)))])
    outside = np.empty(len(known), bool)
    for step, others in enumerate(known):
        now = memory + step
        x = np.hstack(
            [values[:, now - window], np.broadcast_to(others, (len(values), others.shape[-1]))]
        )
        prediction = model.predict_array(x)
        values[:, now] = prediction.sample(1, [seed, step])[0].clip(
            *_limits(model, x, history, step)
        )
        outside[step] = prediction.extrapolating.mean() > 0.5
    return values[:, memory:], outside


def _limits(model: "Model", x: Array, history: Array, step: int) -> tuple[Array, Array]:
    """A polynomial fed its own output can explode, so each draw is kept near what has been seen."""
    schema, series, target = model.schema, model.schema.series, model.schema.target
    assert series is not None
    scaled = np.log if target.log else np.asarray
    recent, (lowest, highest) = scaled(history), scaled([target.low, target.high])
    # Levels stay near their range. A trend may leave it, at a few times its pace in training.
    reach = (highest - lowest) * (_MARGIN + series.difference * _PACE * (step + 1) / series.rows)
    low = np.minimum(lowest, recent.min(axis=1)) - reach
    high = np.maximum(highest, recent.max(axis=1)) + reach
    if series.difference:
        fall, rise = series.bounds
        margin, last = _MARGIN * (rise - fall), schema.baseline(x)
        low, high = np.maximum(low, last + fall - margin), np.minimum(high, last + rise + margin)
    if target.log:
        return np.exp(low.clip(-250, 250)), np.exp(high.clip(-250, 250))
    return low, np.ceil(high) if model.discrete else high

"""One column as a model knows it. Its values are floats: numbers, seconds, or a level's index."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from cwm_cli.core.distributions import is_count
from cwm_cli.core.rows import Array
from cwm_cli.data import Table
from cwm_cli.errors import InputError
from cwm_cli.spec.wording import quoted

UNSEEN = -1.0
MOST_LEVELS = 200
LARGEST_VALUE = 1e100  # variances must stay finite in the data's units
DAY = 86_400
_MICROSECONDS = (-6.2e16, 2.534e17)  # about the years 5 to 9999


@dataclass(frozen=True)
class Variable:
    """`low` and `high` are the training range; `shares` are the levels' training frequencies."""

    name: str
    kind: Literal["number", "time", "category"] = "number"
    log: bool = False
    levels: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()
    low: float = 0.0
    high: float = 0.0
    most: float | None = None  # for a count, the largest possible value

    @classmethod
    def category(cls, table: Table, name: str) -> "Variable":
        levels = table.labels(name).drop_nulls().unique().to_list()
        if len(levels) > MOST_LEVELS:
            raise InputError(
                f"{table.source}, column {quoted(name)}: {len(levels):,} different values are "
                f"more than the limit of {MOST_LEVELS} categories."
            )
        levels.sort(key=float if table.kind(name) == "number" and _numeric(levels) else None)
        return cls(name, "category", levels=tuple(levels))

    def read(self, table: Table) -> Array:
        """NaN where missing, and `UNSEEN` for a level that is not one of `levels`."""
        if self.kind == "category":
            labels = table.labels(self.name)
            codes = labels.cast(pl.Enum(self.levels), strict=False).to_physical().cast(pl.Float64)
            return np.where(labels.is_null(), np.nan, codes.fill_null(UNSEEN).to_numpy())
        values = (table.times if self.kind == "time" else table.numbers)(self.name)
        extent = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        if extent > LARGEST_VALUE:
            self.require(table, ~(np.abs(values) > LARGEST_VALUE), f"within ±{LARGEST_VALUE:g}")
        if self.log:
            self.require(table, ~(values <= 0), "above 0, as `data.log` takes its logarithm")
        if self.most is not None:
            limit = "0 or more" if self.most >= LARGEST_VALUE else f"from 0 to {self.most:g}"
            valid = np.isnan(values) | (is_count(values) & (values <= self.most))
            self.require(table, valid, f"a whole number {limit}")
        return values

    def require(self, table: Table, valid: np.ndarray, wanted: str) -> None:
        if not valid.all():
            index = int(valid.argmin())
            cell = table.frame[table.find(self.name)][index]
            place = f"{table.place(index)}, column {quoted(self.name)}"
            raise InputError(f"{place}: {quoted(cell)} must be {wanted}.")

    def seen(self, values: Array) -> "Variable":
        """With the range or the frequencies of these training values."""
        shares = tuple(float(np.mean(values == level)) for level in range(len(self.levels)))
        return replace(self, low=float(values.min()), high=float(values.max()), shares=shares)

    def is_new(self, values: Array) -> np.ndarray:
        if self.levels:
            return np.append(self.shares, 0)[values.astype(int)] == 0
        return (values < self.low) | (values > self.high)

    @property
    def column_names(self) -> list[str]:
        """The names of the columns that `encode` gives."""
        if self.levels:
            return [f"{self.name}={level}" for level in self.levels[1:] or self.levels]
        return [f"log({self.name})" if self.log else self.name]

    def encode(self, values: Array) -> Array:
        """(rows, columns). A category becomes indicators, and an unseen one the average of them."""
        if not self.levels:
            return (np.log(values) if self.log else values)[:, None]
        indicators = np.vstack([np.eye(len(self.levels)), self.shares])
        indicators[:-1][np.array(self.shares) == 0] = self.shares
        return indicators[:, -len(self.column_names) :][values.astype(int)]

    def decode(self, columns: Array) -> Array:
        if self.levels:
            return np.minimum(columns @ np.arange(1.0, columns.shape[1] + 1), len(self.levels) - 1)
        return np.exp(columns[:, 0]) if self.log else columns[:, 0]

    def cells(self, values: Array, name: str | None = None) -> pl.Series:
        """The values as a table shows them."""
        numbers = pl.Series(name or self.name, values).fill_nan(None)
        if self.levels:
            return pl.Series(numbers.name, self.levels).gather(
                numbers.cast(pl.UInt32, strict=False)
            )
        if self.kind == "number":
            return numbers if self.most is None else numbers.cast(pl.Int64, strict=False)
        moments = (
            (numbers * 1e6).round().clip(*_MICROSECONDS).cast(pl.Int64).cast(pl.Datetime("us"))
        )
        return moments if (numbers % DAY).abs().max() else moments.dt.date()

    def show(self, value: float, spread: float = 0.0) -> str:
        """A value for people, with enough digits to tell it from one `spread` away."""
        if self.kind == "time":
            unit = DAY if self.high - self.low > 30 * DAY else 1
            return str(self.cells(np.array([round(value / unit) * unit], float))[0])
        if self.levels:
            return self.levels[int(value)]
        return show_number(value, spread or self.high - self.low)


def show_number(value: float, spread: float = 0.0) -> str:
    extra = np.log10(abs(value) / spread) if 0 < spread < abs(value) < np.inf else 0
    return f"{value:.{min(4 + int(extra), 15)}g}"


def _numeric(texts: list[str]) -> bool:
    return not pl.Series(texts, dtype=pl.String).cast(pl.Float64, strict=False).has_nulls()

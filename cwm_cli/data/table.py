"""The one table that every source of data ends in."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from cwm_cli.data.cells import CellError, folded
from cwm_cli.data.columns import Kind, as_labels, as_numbers, as_times, kind_of, with_decimal_points
from cwm_cli.data.series import as_series
from cwm_cli.errors import InputError
from cwm_cli.spec.wording import listed, quoted, suggest

_PATTERN = re.compile(r"\*|\^.*\$", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as they were read. A column gets its type when it is asked for, by any spelling."""

    frame: pl.DataFrame
    source: str
    first_row: int = 1
    decimal: str | None = None  # the file's decimal mark, if known
    lines: pl.Series | None = None  # each row's line in a file, or row in a sheet
    line_word: str = "row"

    def __post_init__(self) -> None:
        # polars takes * and ^x$ for patterns. Padding stops that, and `find` ignores it.
        if padded := {name: name + " " for name in self.columns if _PATTERN.fullmatch(name)}:
            object.__setattr__(self, "frame", self.frame.rename(padded))

    def __len__(self) -> int:
        return self.frame.height

    @property
    def columns(self) -> list[str]:
        return self.frame.columns

    def has(self, name: str) -> bool:
        return bool(self._matches(name))

    def find(self, name: str) -> str:
        """The column called `name`: exactly, or else ignoring case and padding."""
        matches = self._matches(name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"{self.source}: {quoted(name)} could be any of {listed(matches)}.")
        extended = [column for column in self.columns if folded(column).startswith(folded(name))]
        hint = suggest(name, self.columns) or "".join(suggest(c, [c]) for c in extended[:1])
        raise InputError(
            f"{self.source} has no column {quoted(name)}.{hint} "
            f"Its columns are {listed(self.columns)}."
        )

    def kind(self, name: str) -> Kind:
        """What most of the column's cells are; reading it reports the others."""
        return kind_of(self._column(name))

    def numbers(self, name: str) -> NDArray[np.float64]:
        """Finite numbers, NaN where missing. The array may be a read-only view."""
        with self._reading(name) as column:
            return as_numbers(column, self.decimal).to_numpy()

    def times(self, name: str) -> NDArray[np.float64]:
        """Seconds since 1970 UTC, NaN where missing."""
        with self._reading(name) as column:
            return as_times(column).to_numpy()

    def labels(self, name: str) -> pl.Series:
        """Stripped text, null where missing; 1 and 1.0 are one label."""
        return as_labels(self._column(name), self.decimal)

    def place(self, index: int) -> str:
        """Where a row is, for a message. `index` counts from 0 in this table."""
        number = self.first_row + index if self.lines is None else self.lines[int(index)]
        return f"{self.source}, {self.line_word} {number}"

    def slice(self, start: int, length: int) -> "Table":
        """Some consecutive rows, which keep their numbers."""
        lines = None if self.lines is None else self.lines.slice(start, length)
        frame = self.frame.slice(start, length)
        return replace(self, frame=frame, first_row=self.first_row + start, lines=lines)

    def with_column(self, name: str, values: ArrayLike | pl.Series) -> "Table":
        """A table with one column added, or replaced if it has exactly this name."""
        column = as_series(name, values)
        if len(column) != len(self):
            raise InputError(
                f"{quoted(name)} has {len(column):,} values, but {self.source} has "
                f"{len(self):,} rows."
            )
        return replace(self, frame=self.frame.with_columns(column))

    def clean_frame(self) -> pl.DataFrame:
        """The cells to pass through to an output, with decimal commas as points."""
        return pl.DataFrame(
            {
                column.name: with_decimal_points(column, self.decimal)
                if column.dtype == pl.String
                else column
                for column in self.frame
            }
        )

    def _matches(self, name: str) -> list[str]:
        if name in self.columns:
            return [name]
        wanted = folded(name)
        return [column for column in self.columns if folded(column) == wanted]

    def _column(self, name: str) -> pl.Series:
        return self.frame.get_column(self.find(name))

    @contextmanager
    def _reading(self, name: str) -> Iterator[pl.Series]:
        column = self._column(name)
        try:
            yield column
        except CellError as error:
            others = f" ({error.count:,} such cells)" if error.count > 1 else ""
            raise InputError(
                f"{self.place(error.index)}, column {quoted(column.name)}: "
                f"{quoted(column[error.index])} {error}{others}."
            ) from None

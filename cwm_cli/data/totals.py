"""Refusing a totals row, which would otherwise be fitted as one huge observation."""

import re

import numpy as np
import polars as pl

from cwm_cli.data.numbers import readable_numbers
from cwm_cli.data.table import Table
from cwm_cli.errors import InputError
from cwm_cli.spec.wording import quoted

_LAST_ROWS = 4  # totals may have means or notes under them
_FEWEST_ROWS = 3
_RECENT_ROWS = 1000
_TOTAL = re.compile(r"(?i)\W*((grand|sub)[ -]?)?(totals?|totale|sum|summe|somme|gesamt)\W*")
_MEAN = re.compile(r"(?i)\W*(mean|average|avg|mittelwert|moyenne)\W*")


def refuse_totals(table: Table) -> None:
    """Check the end of a file. Sums are checked only if `table` holds all of its rows."""
    recent = table.frame.tail(_RECENT_ROWS)
    numbers = _numbers(recent, table.decimal)
    for back in range(min(_LAST_ROWS, len(recent) - 2), 0, -1):
        index, row = len(table) - back, numbers[-back]
        cells = dict(zip(table.columns, recent.row(-back), strict=True))
        if np.isnan(row).all():
            continue
        for name, cell in cells.items():
            is_mean = _MEAN.fullmatch(cell or "") and _has_mean(numbers[:-back], row)
            is_label = is_mean or _TOTAL.fullmatch(cell or "")
            if is_label and (recent[name] == cell).sum() == 1:  # else it is a category
                raise _refusal(table, index, name, "labels a row of totals")
        if table.first_row > 1 or index < _FEWEST_ROWS:
            continue
        has_blank = any(  # in a column that is seldom blank
            not (cell and cell.strip()) and 10 * recent[name][:-back].null_count() < len(recent)
            for name, cell in cells.items()
        )
        above = numbers[:-back]
        if len(table) > _RECENT_ROWS:
            if not (has_blank or _towers(above, row).any()):
                continue
            above = _numbers(table.frame.head(index), table.decimal)
        if (column := _summed_column(above, row, has_blank)) is not None:
            raise _refusal(table, index, table.columns[column], "is the total of the rows above")


def _numbers(frame: pl.DataFrame, decimal: str | None) -> np.ndarray:
    """(rows, columns), NaN wherever there is no number of a size that can be added up."""
    cells = readable_numbers(pl.concat(frame.get_columns(), rechunk=True), decimal).to_numpy()
    return np.where(np.abs(cells) < 1e200, cells, np.nan).reshape(frame.width, frame.height).T


def _towers(above: np.ndarray, row: np.ndarray) -> np.ndarray:
    """Where the row is larger than even a doubling series would make it."""
    return np.abs(row) > 2.1 * np.abs(np.nan_to_num(above)).max(axis=0)


def _has_mean(above: np.ndarray, row: np.ndarray) -> bool:
    means = np.nansum(above, axis=0) / np.maximum(np.isfinite(above).sum(axis=0), 1)
    return bool(np.isclose(row, means, rtol=0.01, atol=0)[np.isfinite(row)].all())


def _summed_column(above: np.ndarray, row: np.ndarray, has_blank: bool) -> int | None:
    """A column whose cell is the sum of those above, if chance cannot explain the row."""
    sums = np.nansum(above, axis=0)
    exact = np.isclose(row, sums, rtol=1e-9, atol=0)
    rounded = np.isclose(row, sums, rtol=1e-3, atol=0)
    has_many_digits = (np.abs(row) >= 1000) | (np.round(row, 1) != row)
    telling = (rounded & _towers(above, row)) | (exact & has_many_digits)
    telling &= np.count_nonzero(np.nan_to_num(above), axis=0) >= _FEWEST_ROWS
    whole_row = exact[np.isfinite(row)].all() and (len(row) > 1 or _towers(above, row).all())
    if telling.sum() > 1 or (telling.any() and (has_blank or whole_row)):
        return int(telling.argmax())
    return None


def _refusal(table: Table, index: int, name: str, cause: str) -> InputError:
    return InputError(
        f"{table.place(index)}, column {quoted(name)}: {quoted(table.frame[name][index])} {cause}. "
        "Delete the row, which is not an observation."
    )

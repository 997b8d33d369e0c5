"""A column of any type, as a kind, as numbers, as times or as labels."""

from typing import Literal

import polars as pl

from cwm_cli.data.cells import MISSING_LABELS, CellError, blanked, filled, unguarded
from cwm_cli.data.numbers import parse_numbers, readable_numbers
from cwm_cli.data.times import epoch_seconds, is_time, parse_times

Kind = Literal["number", "time", "text", "empty"]

_SAMPLE_CELLS = 2000
_AMOUNT = r"^[$€£<>~(]?\s*[+-]?\d+(?:,\d{3})*(?:[.,]\d+)?(?:[-)]|\s*([^\d\s][^\d]{0,7}))?$"
_MOST_LEVELS = 10  # more different amounts than this are measurements, not categories


def kind_of(column: pl.Series) -> Kind:
    """What most of a column's cells are."""
    if column.dtype.is_float():
        return "number" if column.is_not_nan().any() else "empty"
    if column.null_count() == len(column):
        return "empty"
    if _is_numeric(column):
        return "number"
    if _is_dated(column):
        return "time"
    text = as_text(column).drop_nulls()
    sample = filled(text.gather_every(len(text) // _SAMPLE_CELLS + 1)).drop_nulls()
    if sample.is_empty():
        sample = filled(text).drop_nulls().head(_SAMPLE_CELLS)
    if sample.is_empty():
        return "empty"
    if _mostly(sample.cast(pl.Float64, strict=False).is_not_null()):
        return "number"
    if _mostly(readable_numbers(sample, None).is_not_null()):
        return "number"
    if _mostly(is_time(sample)):
        return "time"
    return "number" if _are_measurements(sample.unique()) else "text"


def as_numbers(column: pl.Series, decimal: str | None) -> pl.Series:
    if isinstance(column.dtype, pl.Duration):
        numbers = column.dt.total_microseconds() / 1e6
    elif _is_numeric(column) or column.dtype == pl.Boolean:
        numbers = column.cast(pl.Float64)
    else:
        numbers = parse_numbers(as_text(column), decimal)
    if (infinite := numbers.is_infinite()).any():
        raise CellError(infinite, "is not a finite number. Correct it, or leave the cell empty")
    return numbers


def as_times(column: pl.Series) -> pl.Series:
    return epoch_seconds(column) if _is_dated(column) else parse_times(as_text(column))


def as_labels(column: pl.Series, decimal: str | None) -> pl.Series:
    """Each cell's label depends on that cell alone, so batches and files agree."""
    cells = as_text(column)
    distinct = cells.drop_nulls().unique()
    text = unguarded(distinct.str.strip_chars()).str.normalize("NFC")
    number = readable_numbers(text, decimal if column.dtype == pl.String else None)
    label, value = pl.col("label"), pl.col("value")
    canonical = (
        pl.when(label.is_in(MISSING_LABELS))
        .then(None)
        .when(label.str.to_lowercase().is_in(["true", "false"]))
        .then(label.str.to_lowercase())
        .when(value.is_null() | ~(value.abs() < 2**53))  # long codes keep all their digits
        .then(label)
        .when(value == value.round())
        .then(value.cast(pl.Int64, strict=False).cast(pl.String))
        .otherwise(value.cast(pl.String))
    )
    labels = pl.DataFrame({"label": text, "value": number}).select(canonical).to_series()
    return cells.replace_strict(distinct, labels, default=None, return_dtype=pl.String)


def with_decimal_points(cells: pl.Series, decimal: str | None) -> pl.Series:
    """A text column of numbers, rewritten where its marks would mislead another reader."""
    marked = cells.str.contains("[.,]" if decimal == "," else ",")
    if not marked.any() or kind_of(cells) != "number":
        return cells
    try:
        numbers = parse_numbers(cells, decimal)
    except CellError:
        if decimal is None:
            return cells
        numbers = readable_numbers(cells, decimal)
    return blanked(numbers.cast(pl.String).str.strip_suffix(".0"), ~marked).fill_null(cells)


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        values = [None if value is None else str(value) for value in column.to_list()]
        return pl.Series(column.name, values, dtype=pl.String)
    return column.cast(pl.String)


def _is_numeric(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or isinstance(column.dtype, pl.Duration)


def _is_dated(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.Date | pl.Datetime)


def _mostly(flags: pl.Series) -> bool:
    return 2 * int(flags.sum()) > len(flags)


def _are_measurements(distinct: pl.Series) -> bool:
    """Whether these are amounts such as `12 kg`, `$3` or `<0.5`, which must not become classes."""
    amounts = distinct.filter(fits := distinct.str.contains(_AMOUNT))
    units = amounts.str.extract(_AMOUNT).drop_nulls()
    return _mostly(fits) and len(amounts) > _MOST_LEVELS and units.n_unique() <= 1

"""Parquet files, whose columns keep their types."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from cwm_cli.data.limits import BATCH_ROWS, check_size
from cwm_cli.data.table import Table
from cwm_cli.errors import InputError

_LARGE_ROWS = 1_000_000


def parquet_tables(path: Path, source: str, decimal: str | None, whole: bool) -> Iterator[Table]:
    try:
        scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        rows, columns = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
        check_size(source, rows if whole else 0, columns)
        if whole or rows <= BATCH_ROWS:
            yield Table(_contiguous(scan, rows), source, decimal=decimal)
            return
        first_row = 1
        for frame in scan.collect_batches(chunk_size=BATCH_ROWS):
            yield Table(frame, source, first_row, decimal)
            first_row += frame.height
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{source} is a damaged Parquet file: {reason}.") from None


def _contiguous(scan: pl.LazyFrame, rows: int) -> pl.DataFrame:
    """Each column in one piece, so that NumPy can view it."""
    if rows < _LARGE_ROWS:
        return scan.collect().rechunk()
    return pl.DataFrame(
        {
            name: _column(scan.select(pl.nth(n)), rows)
            for n, name in enumerate(scan.collect_schema())
        }
    )


def _column(scan: pl.LazyFrame, rows: int) -> pl.Series:
    """A large column. Floats go straight to their place, so that they are never held twice."""
    if scan.collect_schema().dtypes() != [pl.Float64]:
        return scan.collect().to_series()
    values, start = np.empty(rows), 0
    for frame in scan.collect_batches(chunk_size=BATCH_ROWS):
        values[start : start + frame.height] = frame.to_series().to_numpy()
        start += frame.height
    return pl.Series(values[:start])

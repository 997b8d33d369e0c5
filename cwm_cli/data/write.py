"""Writing batches of rows as CSV or Parquet."""

import io
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from cwm_cli.data.cells import FORMULA_GUARD, FORMULA_START, blanked, filled
from cwm_cli.data.columns import as_text
from cwm_cli.errors import InputError, WriteError

_NUMERIC = (pl.Int64, pl.Float64)
_PARQUET_SUFFIXES = (".parquet", ".pq")
_MISLEADING_SUFFIXES = (".xlsx", ".xls", ".ods", ".json", ".gz", ".zip")


def write_tables(frames: Iterable[pl.DataFrame], out: Path | None) -> None:
    """Write CSV to standard output, or the whole of a file or nothing."""
    if out is None:
        _write_standard_output(frames)
        return
    suffix = out.suffix.lower()
    if suffix in _MISLEADING_SUFFIXES:
        raise InputError(f"{out}: tables are written as .csv, .tsv or .parquet, not {suffix}.")
    try:
        if out.exists() and not out.is_file():  # a device or a pipe must not be replaced
            _write_text_file(frames, out, ",")
            return
        destination = out.resolve()
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".cwm-", dir=destination.parent) as folder:
            draft = Path(folder, "draft")
            if suffix in _PARQUET_SUFFIXES:
                _write_parquet(frames, draft)
            else:
                _write_text_file(frames, draft, "\t" if suffix == ".tsv" else ",")
            draft.replace(destination)
    except BrokenPipeError:
        raise
    except (OSError, pl.exceptions.ComputeError) as error:
        raise _failure(str(out), error) from None


def _failure(destination: str, error: Exception) -> WriteError:
    return WriteError(f"Cannot write {destination}: {getattr(error, 'strerror', None) or error}.")


def _write_standard_output(frames: Iterable[pl.DataFrame]) -> None:
    binary = getattr(sys.stdout, "buffer", None)  # a notebook's has none
    try:
        sys.stdout.flush()
        _write_text(frames, binary.write if binary else lambda csv: sys.stdout.write(csv.decode()))
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _failure("standard output", error) from None


def _write_text_file(frames: Iterable[pl.DataFrame], path: Path, separator: str) -> None:
    with path.open("wb") as file:
        _write_text(frames, file.write, separator)


def _write_text(
    frames: Iterable[pl.DataFrame], write: Callable[[bytes], object], separator: str = ","
) -> None:
    for number, frame in enumerate(frames):
        buffer = io.BytesIO()
        if number == 0:
            names = _guarded(pl.Series(frame.columns, dtype=pl.String)).to_frame().transpose()
            names.write_csv(buffer, include_header=False, separator=separator)
        cells = pl.DataFrame({column.name: _csv_column(column) for column in frame})
        cells.write_csv(buffer, include_header=False, separator=separator)
        write(buffer.getvalue())


def _csv_column(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None)
    if isinstance(column.dtype, pl.Datetime):
        zone = "%:z" if column.dtype.time_zone else ""
        return column.dt.to_string(f"%Y-%m-%dT%H:%M:%S%.f{zone}")
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date):
        return column
    return _guarded(as_text(column))


def _guarded(text: pl.Series) -> pl.Series:
    """Text that a spreadsheet would run gets an apostrophe, which our reader takes off."""
    words = text.cast(pl.Float64, strict=False).is_null()
    if int(words.sum()) == text.null_count():
        return text
    is_number = text.str.strip_chars().cast(pl.Float64, strict=False).is_not_null()
    runs = text.str.contains(f"(?s)^{FORMULA_START}") & ~is_number
    return blanked(FORMULA_GUARD + text, ~runs).fill_null(text).alias(text.name)


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Batches wait on disk until it is known which text columns hold only numbers."""
    parts: list[Path] = []
    types: dict[str, type[pl.DataType] | None] = {}
    for number, frame in enumerate(frames):
        for column in frame:
            if column.dtype == pl.String:
                types[column.name] = _narrowest(column, types.get(column.name))
        parts.append(path.with_name(f"part-{number}"))
        frame.fill_nan(None).write_ipc(parts[-1])

    def typed(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.with_columns(
            filled(frame[name]).cast(dtype) for name, dtype in types.items() if dtype in _NUMERIC
        )

    batches = (typed(pl.read_ipc(part.read_bytes())) for part in parts)
    schema = typed(pl.read_ipc(parts[0].read_bytes())).schema if parts else pl.Schema()
    source = register_io_source(lambda *_: (b.cast(schema) for b in batches), schema=schema)
    source.sink_parquet(path)


def _narrowest(cells: pl.Series, so_far: type[pl.DataType] | None) -> type[pl.DataType] | None:
    """The first type that holds these cells and the earlier ones; None while all are missing."""
    text = filled(cells).drop_nulls() if so_far != pl.String else cells.clear()
    if text.is_empty():
        return so_far
    if not text.str.contains(r"^[+-]?(?:0\d|\d{16,}$)").any():  # codes keep their digits
        for dtype in _NUMERIC[so_far == pl.Float64 :]:
            if not text.cast(dtype, strict=False).has_nulls():
                return dtype
    return pl.String

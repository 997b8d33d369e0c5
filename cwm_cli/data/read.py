"""The one reader of data files. A file's content decides its format, not its name."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl

from cwm_cli.data.limits import BATCH_ROWS, MAX_TEXT_BYTES, check_limit, check_size
from cwm_cli.data.parquet import parquet_tables
from cwm_cli.data.streams import Opened, open_bytes
from cwm_cli.data.table import Table
from cwm_cli.data.text import text_tables
from cwm_cli.data.totals import refuse_totals
from cwm_cli.errors import InputError

_PARQUET, _ZIP = b"PAR1\x15", b"PK\x03\x04"
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected workbook",
    b"%PDF-": "a PDF document",
    b"BZh9": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
}


def read_table(
    path: Path, names: Sequence[str] = (), sheet: str | None = None, decimal: str | None = None
) -> Table:
    """A whole file; `-` is standard input. Expected column `names` help to find the header."""
    parts: list[Table] = []
    size = 0
    for table in _tables(Path(path), names, sheet, decimal, whole=True):
        parts.append(table)
        check_size(table.source, table.first_row + len(table) - 1, table.frame.width)
        if table.lines is not None:
            size += int(table.frame.estimated_size())
            check_limit(table.source, size, MAX_TEXT_BYTES, "bytes of text; use Parquet")
    if len(parts) > 1:
        frame = pl.concat([part.frame for part in parts])
        lines = pl.concat([part.lines for part in parts if part.lines is not None])
        table = replace(table, frame=frame, lines=lines, first_row=1)
    if not len(table):
        raise InputError(f"{table.source} has no rows of data.")
    return _checked(table)


def stream_tables(
    path: Path, names: Sequence[str] = (), sheet: str | None = None, decimal: str | None = None
) -> Iterator[Table]:
    """The same rows as `read_table`, in batches. A file with only a header gives one, empty."""
    tables = _tables(Path(path), names, sheet, decimal, whole=False)
    table = next(tables)
    for following in tables:
        yield from _batches(table)
        table = following
    yield from _batches(_checked(table))


def _batches(table: Table) -> Iterator[Table]:
    count = max(1, round(len(table) / BATCH_ROWS))
    size = max(1, -(-len(table) // count))
    return (table.slice(start, size) for start in range(0, max(1, len(table)), size))


def _checked(table: Table) -> Table:
    if table.lines is not None:  # text or a sheet, which a person may have added up
        refuse_totals(table)
    return table


def _tables(
    path: Path, names: Sequence[str], sheet: str | None, decimal: str | None, whole: bool
) -> Iterator[Table]:
    with open_bytes(path) as opened:
        source = opened.source
        for signature, what in _FOREIGN.items():
            if opened.head.startswith(signature):
                raise InputError(f"{source} is {what}. Save the table as CSV or .xlsx.")
        if opened.head.startswith(_ZIP):
            from cwm_cli.data.workbook import workbook_tables

            with _as_file(opened) as file:
                yield from workbook_tables(file, source, names, sheet and str(sheet), decimal)
        elif sheet:
            raise InputError(f"{source} is not a workbook, so it has no sheets to choose from.")
        elif opened.head.startswith(_PARQUET):
            with _as_file(opened) as file:
                yield from parquet_tables(file, source, decimal, whole)
        else:
            if whole and opened.file:
                size = opened.file.stat().st_size
                check_limit(source, size, MAX_TEXT_BYTES, "bytes of text; use Parquet")
            yield from text_tables(opened, names, decimal)


@contextmanager
def _as_file(opened: Opened) -> Iterator[Path]:
    """Workbooks and Parquet are read from their ends, so a stream goes to disk first."""
    if opened.file:
        yield opened.file
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        with path.open("wb") as file:
            shutil.copyfileobj(opened.stream, file)
        yield path

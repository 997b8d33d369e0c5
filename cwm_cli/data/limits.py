"""The largest tables that are read. Streams have no limit on their length."""

from cwm_cli.errors import InputError

BATCH_ROWS = 100_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 500_000_000
MAX_TEXT_BYTES = 2_000_000_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_WORKBOOK_BYTES = 500_000_000
MAX_WORKBOOK_CELLS = 20_000_000
MAX_EXPANSION = 250  # of gzip, once the text is past EXPANSION_GRACE_BYTES
EXPANSION_GRACE_BYTES = 20_000_000


def check_limit(source: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{source} has more than the limit of {limit:,} {what}.")


def check_size(source: str, rows: int, columns: int) -> None:
    check_limit(source, rows, MAX_ROWS, "rows")
    check_limit(source, columns, MAX_COLUMNS, "columns")
    check_limit(source, rows * columns, MAX_CELLS, "cells")

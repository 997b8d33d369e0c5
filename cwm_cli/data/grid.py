"""From the raw rows under a header to tables: names on, blank rows out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import polars as pl

from cwm_cli.data.header import Header, column_names
from cwm_cli.data.limits import MAX_ROWS, check_limit
from cwm_cli.data.numbers import decimal_marks
from cwm_cli.data.table import Table
from cwm_cli.errors import InputError
from cwm_cli.spec.wording import quoted

# Text columns "0", "1", ... by position, which may outnumber the header's, and LINE.
Grid = pl.DataFrame
LINE = "line"
_SAMPLE_CELLS = 20_000


def tables_from_grids(
    grids: Iterable[Grid], header: Header, blank: Table, wanted: Sequence[str], marks: set[str]
) -> Iterator[Table]:
    """Tables like `blank`, the first of them even if empty. `marks` are the credible decimals."""
    names = column_names(header, blank.source, wanted)
    positions = list(map(str, names))
    table = replace(blank, frame=pl.DataFrame(schema=dict.fromkeys(names.values(), pl.String)))
    for grid in _without_blank_rows(grids, len(names) == 1, blank.source):
        frame = pl.DataFrame({name: grid[str(position)] for position, name in names.items()})
        table = replace(
            table,
            frame=frame,
            first_row=table.first_row + len(table),
            lines=grid[LINE],
            decimal=table.decimal or _decimal_mark(grid.select(positions), marks),
        )
        _refuse_strays(table, grid.drop(*positions, LINE))
        yield table
    if table.lines is None:
        yield table


def _without_blank_rows(grids: Iterable[Grid], keep_gaps: bool, source: str) -> Iterator[Grid]:
    """In a lone column, a blank row is a missing value unless only blank rows follow."""
    held: list[Grid] = []
    for grid in grids:
        blank = _blank_rows(grid.drop(LINE))
        if not keep_gaps:
            ready = [grid.filter(~blank) if blank.any() else grid]
        elif blank.all():
            held.append(grid)
            check_limit(source, sum(map(len, held)), MAX_ROWS // 10, "blank lines in a row")
            continue
        else:
            end = (~blank).arg_true()[-1] + 1
            ready, held = [*held, grid[:end]], [grid[end:]]
        yield from (part for part in ready if part.height)


def _blank_rows(cells: pl.DataFrame) -> pl.Series:
    blank = pl.repeat(True, cells.height, eager=True)
    for column in cells:
        blank &= _is_blank(column)
        if not blank.any():
            break
    return blank


def _is_blank(column: pl.Series) -> pl.Series:
    return (column.str.strip_chars() == "").fill_null(True)


def _refuse_strays(table: Table, outside: pl.DataFrame) -> None:
    for column in outside:
        if column.null_count() < len(column) and not (blank := _is_blank(column)).all():
            index = (~blank).arg_true()[0]
            raise InputError(
                f"{table.place(index)}: the row has more cells than the header has names; "
                f"{quoted(column[index])} is under none. Name every column, and quote any cell "
                "that holds the separator."
            )


def _decimal_mark(frame: pl.DataFrame, credible: set[str]) -> str | None:
    sample = frame.gather_every(frame.height * frame.width // _SAMPLE_CELLS + 1)
    marks = decimal_marks(pl.concat(sample.get_columns(), rechunk=True))
    return marks.pop() if len(marks) == 1 and marks <= credible else None

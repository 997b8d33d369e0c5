"""Finding the header among a table's first rows, under any titles and above any units."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cwm_cli.data.cells import MISSING_VALUES, clean_name, folded
from cwm_cli.data.limits import MAX_COLUMNS, check_limit
from cwm_cli.errors import InputError
from cwm_cli.spec.wording import quoted

SAMPLE_ROWS = 400

_VALUE = re.compile(r"[-+−(]?[.,]?\d[-+\d.,:/\s'’eETZ)]*")  # a number or a date
_UNIT = re.compile(r"\(.*\)|\[.*\]|[-=]{3,}")
_MISSING = frozenset(MISSING_VALUES)

Row = list[str]


class Header(NamedTuple):
    cells: Row  # one for each cell of the rows below; "" where unnamed
    body: int  # the index of the first row below it
    matches: int  # how many of the expected names it has
    fits: bool  # whether most rows below have its number of cells
    value_columns: frozenset[int]  # those of numbers or dates
    used_columns: frozenset[int]  # those with a name or any content


def find_header(rows: Sequence[Row], names: Sequence[str]) -> Header | None:
    """The header of `rows`, whose cells are stripped; None if all are blank."""
    indices = [index for index, row in enumerate(rows) if any(row)]
    if not indices:
        return None
    tail = [rows[index] for index in indices[-min(30, len(indices) // 3 + 1) :]]
    values = _value_columns(tail[-1:] if len(indices) < 4 else tail)
    width = sorted(map(_width, tail))[len(tail) // 2]
    wanted = set(map(folded, names))

    def matches(index: int) -> int:
        return len(wanted.intersection(map(folded, rows[index]))) if wanted else 0

    def merit(index: int) -> tuple[int, ...]:
        row = rows[index]
        named = {cell for cell in row[:width] if cell.lower() not in _MISSING}
        words = sum(not _VALUE.fullmatch(cell) for cell in named)
        # A corner cell is often blank; a title is often followed by a blank row.
        coverage = len(named) + (width > 2 and not row[0])
        blank_rows_above = index - indices.index(index)
        return matches(index), coverage, words, len(named), blank_rows_above, -index

    start = _first_data_row(rows, indices, values)
    above = [index for index in indices if index < start]
    if start < len(rows) and (matches(start) or _is_numbered(rows[start])):
        above.append(start)  # names can be numbers too
    if not values:
        above = [max(above, key=lambda i: (matches(i), _width(rows[i]) >= width, -i))]
    index = max(above, key=merit, default=None)
    if index is None or (not matches(index) and _is_title(rows[index], width)):
        cells, body = [f"column_{n + 1}" for n in range(_width(rows[start]))], start
        found = 0
    else:
        cells, body, found = rows[index], index + 1, matches(index)
        if body < min(start, len(rows) - 1) and not matches(body) and _is_units(rows[body], values):
            body += 1
    below = [row for row in rows[body:] if any(row)]
    fitting = sum(_width(row) <= len(cells) and len(row) >= _width(cells) for row in below)
    used = {n for row in (cells, *below) for n, cell in enumerate(row[: len(cells)]) if cell}
    return Header(cells, body, found, 2 * fitting >= len(below), values, frozenset(used))


def column_names(header: Header, source: str, wanted: Sequence[str]) -> dict[int, str]:
    """A distinct name for each used column, by position."""
    check_limit(source, len(header.used_columns), MAX_COLUMNS, "columns")
    given = {n: clean_name(header.cells[n]) for n in sorted(header.used_columns)}
    taken, seen = set(given.values()), set()
    for position, name in given.items():
        if name in seen and folded(name) in map(folded, wanted):
            raise InputError(f"{source} has several columns called {quoted(name)}. Rename one.")
        if not name or name in seen:
            name = f"{name or 'unnamed'}_{position + 1}"
            while name in taken:
                name += "_"
            given[position] = name
        seen.add(name)
    return given


def _width(row: Row) -> int:
    return next((n for n in range(len(row), 0, -1) if row[n - 1]), 0)


def _value_columns(rows: Sequence[Row]) -> frozenset[int]:
    votes: dict[int, int] = {}
    for row in rows:
        for position, cell in enumerate(row):
            if cell.lower() not in _MISSING:
                votes[position] = votes.get(position, 0) + (1 if _VALUE.fullmatch(cell) else -1)
    return frozenset(position for position, vote in votes.items() if vote > 0)


def _first_data_row(rows: Sequence[Row], indices: list[int], values: frozenset[int]) -> int:
    """The first of two rows running that have values where values are due."""

    def is_data(index: int) -> bool:
        row = rows[index]
        cells = [row[n] for n in values if n < len(row) and row[n].lower() not in _MISSING]
        return 2 * len(cells) >= len(values) > 0 and all(map(_VALUE.fullmatch, cells))

    for position, index in enumerate(indices):
        if is_data(index):
            is_headerless = position == 0  # even if the next row is spoilt
            if is_headerless or all(map(is_data, indices[position + 1 : position + 2])):
                return index
    return len(rows) if not values else indices[-1]


def _is_numbered(row: Row) -> bool:
    """The header that pandas gives an unnamed frame: `,0,1`."""
    return len(row) > 1 and row == ["", *map(str, range(len(row) - 1))]


def _is_title(row: Row, width: int) -> bool:
    return width > 2 and len(row) == 1


def _is_units(row: Row, values: frozenset[int]) -> bool:
    """A row such as `(mg), (°C)`, or `mg, °C` with nothing under the names of text columns."""
    cells = {n: cell for n, cell in enumerate(row) if cell.lower() not in _MISSING}
    if len(row) > 1 and set(row) - {""} == {"-"}:  # no column has a unit
        return True
    if not cells or any(map(_VALUE.fullmatch, cells.values())):
        return False
    if all(map(_UNIT.fullmatch, cells.values())):
        return True
    are_words = not any(re.search(r"^[\d<>#+-]|\s\d", cell) for cell in cells.values())
    return cells.keys() <= values and len(set(cells.values())) > 1 and are_words

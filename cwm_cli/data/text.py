"""Separated text, read a block at a time."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO

import polars as pl

from cwm_cli.data.grid import LINE, Grid, tables_from_grids
from cwm_cli.data.layout import WHITESPACE, Layout, find_layout, single_spaced, split_lines
from cwm_cli.data.limits import MAX_LINE_CHARACTERS
from cwm_cli.data.streams import Opened, decoded
from cwm_cli.data.table import Table
from cwm_cli.errors import InputError

BLOCK_CHARACTERS = 1 << 22
_BLOCK_CELLS = 5_000_000  # bounds the padding of short lines under a wide header


def text_tables(opened: Opened, names: Sequence[str], decimal: str | None) -> Iterator[Table]:
    text = _Text(decoded(opened), opened.source)
    block = text.block().lstrip("\ufeff")
    layout = find_layout(block, opened.source, names)
    body = "".join(block.split("\n", layout.lines_above)[layout.lines_above :])
    text.line += layout.lines_above
    # Between commas, a quoted `1,2` is as likely a list as a number.
    marks = {"."} if layout.separator == "," else {".", ","}
    blank = Table(pl.DataFrame(), opened.source, decimal=decimal, line_word="line")
    return tables_from_grids(_grids(text, body, layout), layout.header, blank, names, marks)


class _Text:
    """A stream of whole lines; `line` is the number of the first one not yet parsed."""

    def __init__(self, stream: IO[str], source: str) -> None:
        self.stream, self.source, self.line = stream, source, 1

    def block(self, size: int | None = None) -> str:
        """About `size` characters, ending with a newline; "" at the end."""
        try:
            start = self.stream.read(BLOCK_CHARACTERS if size is None else size)
            block = start + self.stream.readline(MAX_LINE_CHARACTERS + 1)
        except UnicodeError:
            raise self.error(
                "the encoding changes somewhere after this line. Save the file as UTF-8"
            ) from None
        if "\0" in block:
            raise self.error(
                "this is not text. Save the table as UTF-8 CSV, .xlsx or Parquet",
                block.count("\n", 0, block.index("\0")),
            )
        if len(block) - block.rfind("\n", 0, -1) > MAX_LINE_CHARACTERS:
            raise self.error(
                f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters",
                block.count("\n", 0, -1),
            )
        return block if block.endswith("\n") or not block else block + "\n"

    def error(self, problem: str, lines_on: int = 0) -> InputError:
        return InputError(f"{self.source}, line {self.line + lines_on}: {problem}.")


def _grids(text: _Text, block: str, layout: Layout) -> Iterator[Grid]:
    while block := block or text.block():
        if layout.separator == WHITESPACE:
            block = "\n".join(map(single_spaced, block.split("\n")))
        grid = _parse_regular(block, layout, text)
        if grid is None:
            grid = _parse_irregular(block, layout, text)
        if layout.separator == WHITESPACE:
            _refuse_short_rows(grid, layout, text.source)
        yield grid
        block = ""


def _parse_regular(block: str, layout: Layout, text: _Text) -> Grid | None:
    """The fast way, for a block with one record on each line; None for any other."""
    separator, width = layout.separator, len(layout.header.cells) + 1
    oddities = {"#": ("\n#",), "`": ("```",), '"': () if separator == WHITESPACE else (' "',)}
    if block.startswith("#") or any(
        sign in block and any(odd in block for odd in odds) for sign, odds in oddities.items()
    ):
        return None
    if width > 50 and block.count("\n") * width > _BLOCK_CELLS + len(block):
        return None
    heading = separator.join(map(str, range(width))) + "\n"
    try:
        grid = pl.read_csv((heading + block).encode(), separator=separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None
    if '"' in block and grid.height != block.count("\n"):
        return None
    start, text.line = text.line, text.line + grid.height
    return grid.with_columns(pl.int_range(start, text.line).alias(LINE))


def _parse_irregular(block: str, layout: Layout, text: _Text) -> Grid:
    """The careful way: comments, stray quotes, ragged rows, and cells of several lines."""
    lines, comment = block.split("\n")[:-1], layout.comment
    width = len(layout.header.cells)
    fed = ("\n" if comment.match(line) else line + "\n" for line in lines)
    # The last record may run on past the block.
    reader = split_lines(chain(fed, iter(lambda: text.block(0), "")), layout.separator)
    rows = []
    while (start := reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            raise text.error('a cell opens with " and does not end with one', start) from None
        if not comment.match(lines[start]) and (cells or width == 1):
            surplus = next((cell for cell in cells[width:] if cell.strip()), None)
            rows.append(
                [*cells[:width], *[None] * (width - len(cells)), surplus, text.line + start]
            )
        if len(rows) * width > _BLOCK_CELLS + len(block):
            raise text.error(f"most rows have far fewer cells than the header's {width:,}")
    text.line += reader.line_num
    schema = {**dict.fromkeys(map(str, range(width + 1)), pl.String), LINE: pl.Int64}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _refuse_short_rows(grid: Grid, layout: Layout, source: str) -> None:
    """Between spaces, nothing shows which cell is the missing one."""
    width = len(layout.header.cells)
    short = grid[LINE].filter(grid["0"].is_not_null() & grid[str(width - 1)].is_null())
    if len(short):
        raise InputError(
            f"{source}, line {short[0]}: the row has fewer cells than the header's {width}. "
            "Write NA for a missing value, and quote names that hold spaces."
        )

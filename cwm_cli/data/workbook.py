"""Excel workbooks. Cells become the text that a CSV file would hold, and are read alike."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from cwm_cli.data.cells import folded
from cwm_cli.data.grid import LINE, tables_from_grids
from cwm_cli.data.header import SAMPLE_ROWS, Header, find_header
from cwm_cli.data.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS, check_limit
from cwm_cli.data.table import Table
from cwm_cli.errors import InputError
from cwm_cli.spec.wording import listed, quoted, suggest

_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    RuntimeError,
    ValueError,
    pl.exceptions.PanicException,
)


def workbook_tables(
    path: Path, source: str, names: Sequence[str], sheet: str | None, decimal: str | None
) -> Iterator[Table]:
    try:
        _check_size(path, source)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            page, header = _choose(book, source, names, sheet)
            if len(book.sheet_names) > 1:
                source += f", sheet {quoted(page.name)}"
            rows = _rows(page)[header.body :]
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{source} is a damaged workbook: {error}.") from None
    grid = pl.DataFrame(
        rows, dict.fromkeys(map(str, range(page.width)), pl.String), orient="row"
    ).with_row_index(LINE, offset=page.start[0] + header.body + 1)
    blank = Table(pl.DataFrame(), source, decimal=decimal)
    return tables_from_grids([grid], header, blank, names, marks={".", ","})


def _choose(book: Any, source: str, names: Sequence[str], sheet: str | None) -> tuple[Any, Header]:
    """The named sheet, or else the first visible one that is most like the expected table."""
    titles = [_title(book.sheet_names, source, sheet)] if sheet else _visible_titles(book)
    found = []
    for title in titles:
        page = book.get_sheet_by_name(title, load_merged_cells=False)
        sample = [[(cell or "").strip() for cell in row] for row in _rows(page, SAMPLE_ROWS)]
        if header := find_header(sample, names):
            found.append((page, header))
    if not found:
        raise InputError(f"{source} has no table in {listed(titles)}.")
    return max(found, key=lambda pair: (pair[1].matches, bool(pair[1].value_columns)))


def _visible_titles(book: Any) -> list[str]:
    return [
        about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible
    ]


def _title(titles: list[str], source: str, sheet: str) -> str:
    by_position = {str(number): title for number, title in enumerate(titles, 1)}
    choices = by_position | {folded(title): title for title in titles}
    if folded(sheet) not in choices:
        raise InputError(
            f"{source} has no sheet {quoted(sheet)}.{suggest(sheet, titles)} "
            f"Its sheets are {listed(titles)}."
        )
    return choices[folded(sheet)]


def _rows(page: Any, count: int | None = None) -> list[list[str | None]]:
    return [list(map(_text, row)) for row in page.to_python(nrows=count, preserve_errors=True)]


def _text(cell: object) -> str | None:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A stored 1.234 must never be taken for a thousand and more.
        return text + "0" if text[-4:-3] == "." and 1 <= abs(cell) < 1000 else text
    return cell.value if isinstance(cell, CellError) else str(cell) or None


def _check_size(path: Path, source: str) -> None:
    """Refuse zip bombs, and sheets whose far-flung cells would fill memory with blanks."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        if not any(part.filename.lower().endswith("workbook.xml") for part in parts):
            raise InputError(f"{source} is not an .xlsx workbook. Unzip it, or save it as .xlsx.")
        size = sum(part.file_size for part in parts)
        check_limit(source, size, MAX_WORKBOOK_BYTES, "bytes of unpacked workbook")
        for part in parts:
            if "worksheets/" in part.filename:
                check_limit(source, _area(archive.read(part)), MAX_WORKBOOK_CELLS, "cells a sheet")


def _area(xml: bytes) -> int:
    """The size of the rectangle from A1 to the farthest cells with content."""
    letters, last_row = set(), 0
    for cell in re.finditer(rb"""\sr=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""", xml):
        letters.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    last = max(letters, key=lambda name: (len(name), name), default=b"").upper()
    return last_row * sum((letter - 64) * 26**power for power, letter in enumerate(last[::-1]))

"""Finding a text file's separator: the one under which its header and rows agree."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cwm_cli.data.header import SAMPLE_ROWS, Header, Row, find_header
from cwm_cli.data.limits import MAX_COLUMNS, check_limit
from cwm_cli.errors import InputError

WHITESPACE = " "
_SEPARATORS = ("\t", ";", ",", "|", WHITESPACE)
_SAMPLE_CHARACTERS = 200_000


class Layout(NamedTuple):
    separator: str
    header: Header
    lines_above: int  # the number of lines before the first row of data

    @property
    def comment(self) -> re.Pattern[str]:
        """Lines to skip. Where the first column is text, `# 5,1.2` is a row."""
        is_clear = 0 in self.header.value_columns or self.separator == WHITESPACE
        rest = ".*" if is_clear else f"[^{self.separator}\n]*"
        return re.compile(f"(?:#|# {rest}|```.*)$")


def find_layout(text: str, source: str, names: Sequence[str]) -> Layout:
    """The layout of a file that begins with `text`."""
    end = text.find("\n", _SAMPLE_CHARACTERS)
    lines = (text if end < 0 else text[:end]).split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    lines = ["" if re.match(r'```|"?sep=.\W*$', line) else line for line in lines]
    if not any(name.startswith("#") for name in names):
        lines = _without_comments(lines)
    sample = "\n".join(lines).replace("\t", "\t ")
    present = [separator for separator in _SEPARATORS if separator in sample]
    absent = [separator for separator in _SEPARATORS[:-1] if separator not in present]
    # A separator that is absent reads each line as one cell.
    tried = sorted(present + absent[:1], key=lambda separator: separator == WHITESPACE)
    layouts = [_try(separator, lines, source, names) for separator in tried]
    if not any(layouts) or not re.search(r"[^\s,;|]", sample):
        raise InputError(f"{source} has no table: it is empty, or is not text.")
    return max(filter(None, layouts), key=_merit)


def split_lines(lines: Iterable[str], separator: str, strict: bool = True) -> Any:
    """A reader of records, which also counts the lines that it has taken."""
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def single_spaced(line: str) -> str:
    return " ".join(line.split())


def _without_comments(lines: list[str]) -> list[str]:
    """Comments as blank lines, but for one just above the numbers: NumPy's header is such."""
    kept = ["" if re.match("#( |$)", line) else line for line in lines]
    first = next((index for index, line in enumerate(kept) if line.strip()), 0)
    if first and re.search(r"(^|[\s,;|])[-+]?[\d.]*\d(e[-+]?\d+)?($|[\s,;|])", kept[first]):
        kept[first - 1] = lines[first - 1].removeprefix("#").lstrip(" ")
    return kept


def _try(separator: str, lines: list[str], source: str, names: Sequence[str]) -> Layout | None:
    if separator == WHITESPACE:
        lines = [single_spaced(re.sub(r"^#(?=[A-Za-z]+\s)", "", line)) for line in lines]
    reader = split_lines((line + "\n" for line in lines), separator, strict=False)
    rows: list[Row] = []
    starts = [0]
    try:
        for row in reader:
            rows.append([cell.strip() for cell in row])
            starts.append(reader.line_num)
    except csv.Error:
        return None
    if separator != WHITESPACE:
        filled = max((sum(map(bool, row)) for row in rows), default=0)
        check_limit(source, filled, MAX_COLUMNS, "columns")
    header = find_header(rows, names)
    if header is None:
        return None
    if not header.fits and separator != "," and _has_row_names(rows[header.body :], header):
        rows[header.body - 1].insert(0, "")
        header = find_header(rows, names) or header
    return Layout(separator, header, starts[header.body])


def _has_row_names(body: list[Row], header: Header) -> bool:
    """R writes each row's number in front of it, with no name in the header."""
    rows = [row for row in body if row]
    return all(
        len(row) == len(header.cells) + 1 and row[0] == str(number)
        for number, row in enumerate(rows, 1)
    )


def _merit(layout: Layout) -> tuple[int, ...]:
    header = layout.header
    is_named = not header.cells[0].startswith("column_")
    is_convincing = header.fits and (header.matches > 0 or len(header.cells) > 1)
    return is_convincing, header.matches, header.fits, is_named, bool(header.value_columns)

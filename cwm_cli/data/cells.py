"""What text cells share: padding, missing values, and the guard against spreadsheet formulas."""

import re
import unicodedata

import polars as pl

MISSING_LABELS = ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null"]
# Where a number or a date is due, these are missing too, in any case.
MISSING_VALUES = sorted(
    {mark.lower() for mark in MISSING_LABELS}
    | {"none", "missing", "n.a.", "-nan", "-", "--", "–", "—", ".", "?"}
)
FORMULA_START = r"\s*[=+\-@]."
FORMULA_GUARD = "'"
_GUARDED = f"^{FORMULA_GUARD}({FORMULA_START})"


class CellError(Exception):
    """A cell that cannot be read: its index, and the rest of a sentence that begins with it."""

    def __init__(self, flags: pl.Series, cause: str) -> None:
        super().__init__(cause)
        self.index = int(flags.arg_true()[0])
        self.count = int(flags.sum())


def filled(cells: pl.Series) -> pl.Series:
    """Stripped cells, null where a number or date is missing."""
    text = cells.str.strip_chars()
    return blanked(text, text.str.to_lowercase().is_in(MISSING_VALUES))


def blanked(cells: pl.Series, where: pl.Series) -> pl.Series:
    return pl.select(pl.when(~where).then(cells).alias(cells.name)).to_series()


def unguarded(cells: pl.Series) -> pl.Series:
    return cells.str.replace(_GUARDED, "${1}")


def clean_name(name: str) -> str:
    """A header cell as a column's name."""
    return re.sub(_GUARDED, r"\1", " ".join(name.strip("\ufeff\u200b").split()))


def folded(name: str) -> str:
    """A name without the differences of case, padding and Unicode form."""
    return unicodedata.normalize("NFKC", clean_name(name)).casefold()

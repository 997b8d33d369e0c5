"""Text as numbers, with either decimal mark and any usual grouping of thousands."""

import polars as pl

from cwm_cli.data.cells import CellError, blanked, filled

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_AMBIGUOUS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_SPACED = r"^[+-]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?$"
_WITH_POINT = rf"^[+-]?(?:\d*\.\d+{_EXPONENT}|[1-9]\d{{0,2}}(?:,\d{{2,3}})*,\d{{3}}(?:\.\d*)?)$"
_WITH_COMMA = rf"^[+-]?(?:\d*,\d+{_EXPONENT}|[1-9]\d{{0,2}}(?:\.\d{{3}})+(?:,\d*)?)$"


def parse_numbers(cells: pl.Series, decimal: str | None) -> pl.Series:
    """Floats, null where missing. `decimal` is the file's mark, if that is known."""
    numbers = cells.cast(pl.Float64, strict=False)
    if decimal != "," and numbers.null_count() == cells.null_count():
        return numbers
    text = filled(cells)
    numbers = text.cast(pl.Float64, strict=False)
    if decimal != "," and numbers.null_count() == text.null_count():
        return numbers
    text = _plain_digits(text)
    ambiguous = text.str.contains(_AMBIGUOUS)
    if ambiguous.any():
        marks = _marks(text) | ({decimal} if decimal else set())
        if len(marks) > 1 or (not marks and text.filter(ambiguous).str.contains(",").any()):
            raise CellError(
                ambiguous if marks else ambiguous & text.str.contains(","),
                "could have a decimal mark or a thousands separator. "
                + (
                    "Use one decimal mark in the file"
                    if marks
                    else 'Set data.decimal to "," or "."'
                )
                + ", or save the numbers without thousands separators",
            )
        decimal = marks.pop() if marks else "."
    numbers = _floats(text, decimal)
    if (bad := numbers.is_null() & text.is_not_null()).any():
        raise CellError(bad, "is not a number. Correct it, or leave the cell empty")
    return numbers


def readable_numbers(cells: pl.Series, decimal: str | None) -> pl.Series:
    """Floats, null wherever a cell is not a number. This never fails."""
    return _floats(_plain_digits(cells.str.strip_chars()), decimal)


def decimal_marks(cells: pl.Series) -> set[str]:
    """The decimal marks that some cell shows beyond doubt."""
    return _marks(_plain_digits(cells.str.strip_chars()))


def _marks(text: pl.Series) -> set[str]:
    clear = blanked(text, text.str.contains(_AMBIGUOUS))
    patterns = {".": _WITH_POINT, ",": _WITH_COMMA}
    return {mark for mark, pattern in patterns.items() if clear.str.contains(pattern).any()}


def _plain_digits(text: pl.Series) -> pl.Series:
    """Without typographic digits and minus signs, or spaces between thousands."""
    if not text.str.contains(r"[^!-&(-~]").any():
        return text
    cell = pl.first()
    # Only full-width forms and spaces are normalised: 10² must not become 102.
    plain = (
        pl.when(cell.str.contains(r"[\uff01-\uff5e]"))
        .then(cell.str.normalize("NFKC"))
        .otherwise(cell)
        .str.replace_all(r"[−–]", "-")
        .str.replace_all(r"\s", " ")
    )
    joined = pl.when(cell.str.contains(_SPACED)).then(cell.str.replace_all("[ '’]", ""))
    return text.to_frame().select(plain).select(joined.otherwise(cell)).to_series()


def _floats(text: pl.Series, decimal: str | None) -> pl.Series:
    cell = pl.first()
    as_comma = cell.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    as_point = cell.str.replace_all(",", "", literal=True)
    readings = [(_WITH_POINT, as_point), (_WITH_COMMA, as_comma)]
    (first, preferred), (second, other) = readings[::-1] if decimal == "," else readings
    plain = (
        pl.when(cell.str.contains(first))
        .then(preferred)
        .when(cell.str.contains(second))
        .then(other)
        .otherwise(cell)
    )
    return text.to_frame().select(plain.cast(pl.Float64, strict=False)).to_series()

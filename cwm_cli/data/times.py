"""Text as dates and times. The order of day and month is never guessed."""

import polars as pl

from cwm_cli.data.cells import CellError, blanked, filled

_CLOCK = (
    r"(?i)^(?<date>.+?)(?:(?:T|,?\s+)(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)"
    r"(?::(?<second>[0-5]\d(?:[.,]\d+)?))?\s*(?<half>[AP]M)?"
    r"\s*(?:Z|UTC|GMT)?(?:(?<sign>[+-])(?<zone_hour>[01]\d):?(?<zone_minute>[0-5]\d)?)?)?$"
)
_ISO = r"^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:[0-5]\d(?:\.\d+)?)?$"
_ISO_FORMATS = ("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f")
_SHORT_YEAR = r"[0-37-9]\d"  # from 40 to 69, the century is anyone's guess

# A date's shape and its format, once "-" and "/" and ", " have become spaces.
_SETTLED = {
    r"\d{4} \d\d? \d\d?": "%Y %m %d",
    r"\d{4}\.\d\d?\.\d\d?": "%Y.%m.%d",
    r"\d\d?\.\d\d?\.\d{4}": "%d.%m.%Y",
    rf"\d\d\.\d\d\.{_SHORT_YEAR}": "%d.%m.%y",
    r"\d\d? [A-Za-z]{3,9} \d{4}": "%d %B %Y",
    rf"\d\d? [A-Za-z]{{3,9}} {_SHORT_YEAR}": "%d %B %y",
    r"[A-Za-z]{3,9} \d\d? \d{4}": "%B %d %Y",
}
_MONTHS = {
    r"[12]\d{3} \d\d": "%Y %m",
    r"\d\d? [12]\d{3}": "%m %Y",
    r"[A-Za-z]{3,9} \d{4}": "%B %Y",
    r"\d{4} [A-Za-z]{3,9}": "%Y %B",
}
_DAY_FIRST = {r"\d\d? \d\d? \d{4}": "%d %m %Y", rf"\d\d? \d\d? {_SHORT_YEAR}": "%d %m %y"}
_MONTH_FIRST = {shape: form.replace("%d %m", "%m %d") for shape, form in _DAY_FIRST.items()}


def parse_times(cells: pl.Series) -> pl.Series:
    """Seconds since 1970 UTC, null where missing."""
    text = filled(cells)
    if text.str.contains(_ISO).all():
        for form in _ISO_FORMATS:
            times = text.str.to_datetime(form, time_unit="us", strict=False)
            if times.null_count() == text.null_count():
                return epoch_seconds(times)
    day_first, month_first = _readings(text)
    times = min(day_first, month_first, key=pl.Series.null_count)
    if (bad := times.is_null() & text.is_not_null()).any():
        raise CellError(bad, "is not a date like the others. Write it like 2020-04-23")
    if day_first.null_count() == month_first.null_count() and (day_first != month_first).any():
        raise CellError(
            day_first != month_first,
            "could have the day or the month first, and no other date settles which. "
            "Write the dates like 2020-04-23",
        )
    return times


def is_time(cells: pl.Series) -> pl.Series:
    """Which cells are dates in some reading, or would be with a four-digit year."""
    day_first, month_first = _readings(cells)
    short_year = cells.str.contains(r"^\d\d?(?:/\d\d?/|-[A-Za-z]{3}-)\d\d$")
    return day_first.is_not_null() | month_first.is_not_null() | short_year


def epoch_seconds(times: pl.Series) -> pl.Series:
    return times.dt.epoch("us") / 1e6


def _readings(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The times if days come first, and if months do."""
    parts = text.str.extract_groups(_CLOCK).struct.unnest()
    date = parts["date"].str.replace_all(r"[-/]|,?\s+", " ")
    clock = parts.select(_clock_seconds()).to_series()
    settled = _dates(date, _SETTLED).fill_null(_dates(date, _MONTHS, add_day=True))
    return (
        settled.fill_null(_dates(date, _DAY_FIRST)) + clock,
        settled.fill_null(_dates(date, _MONTH_FIRST)) + clock,
    )


def _dates(date: pl.Series, formats: dict[str, str], add_day: bool = False) -> pl.Series:
    seconds = pl.Series(dtype=pl.Float64).extend_constant(None, len(date))
    for shape, form in formats.items():
        if (fits := date.str.contains(f"^{shape}$")).any():
            text = blanked(date, ~fits)
            text, form = (text + " 1", form + " %d") if add_day else (text, form)
            seconds = seconds.fill_null(epoch_seconds(text.str.to_date(form, strict=False)))
    return seconds


def _clock_seconds() -> pl.Expr:
    def part(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    half = pl.col("half").str.to_uppercase()
    hour = pl.when(half.is_null()).then(part("hour")).otherwise(part("hour") % 12)
    hour += pl.when(half == "PM").then(12).otherwise(0)
    zone = part("zone_hour") * 3600 + part("zone_minute") * 60
    offset = pl.when(pl.col("sign") == "-").then(-zone).otherwise(zone)
    return hour * 3600 + part("minute") * 60 + part("second") - offset

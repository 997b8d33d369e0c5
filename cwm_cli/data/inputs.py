"""Choosing the inputs when the user names none."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from cwm_cli.data.table import Table
from cwm_cli.errors import InputError

MAX_CATEGORIES = 50

_IDENTIFIER = re.compile(
    r"(.* )?(id|uuid|guid|identifier|barcode)|id .*|serial( no| number)?|"
    r"(sample|subject|patient|participant|specimen|record|case|row|run|serial|obs)"
    r" ?(id|no|nr|num|number|code|#)"
)
# These name a counter only if the values count: `n` or `sample` may be a measurement.
_COUNTER = re.compile(
    r"|#|unnamed ?\d*|level 0|index level 0|row ?(name|label)?s?|index|idx|ind|i|n|no|"
    r"nr|num|number|obs|observation|record|case|line|entry|item|seq|counter|sample|subject|"
    r"patient|participant|specimen|run"
)


def default_inputs(table: Table, reserved: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The columns worth using, and why each other one is not. `reserved` have other roles."""
    taken = {table.find(name) for name in reserved}
    reasons = {name: _flaw(table, name) for name in table.columns if name not in taken}
    inputs = [name for name, reason in reasons.items() if reason is None]
    return inputs, {name: reason for name, reason in reasons.items() if reason}


def _flaw(table: Table, name: str) -> str | None:
    kind, words = table.kind(name), _words(name)
    if kind == "empty":
        return "empty"
    if _IDENTIFIER.fullmatch(words):
        return "an identifier"
    values = _values(table, name, kind == "number")
    if 2 * len(values) < len(table):
        return f"mostly blank (filled in {len(values):,} of {len(table):,} rows)"
    if len(table) > 1 and (values == values[0]).all():
        return "constant"
    if kind == "number" and _COUNTER.fullmatch(words) and _counts_rows(values, words):
        return "a row counter"
    if kind == "text":
        distinct = values.n_unique()
        if distinct == len(values):
            return "an identifier or free text (no value repeats)"
        if distinct > min(MAX_CATEGORIES, max(2, len(values) // 2)):
            return f"text with too many different values ({distinct:,}) to be categories"
    return None


def _words(name: str) -> str:
    """`SampleID` and `sample_id` as `sample id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _values(table: Table, name: str, is_number: bool) -> pl.Series:
    """The filled cells. A bad number is reported later, and only if its column is used."""
    if is_number:
        try:
            numbers = pl.Series(table.numbers(name))
            return numbers.drop_nans() if numbers.is_nan().any() else numbers
        except InputError:
            pass
    return table.labels(name).drop_nulls()


def _counts_rows(values: pl.Series, words: str) -> bool:
    """Whole numbers that never repeat, and either have no name or have few gaps."""
    if not values.dtype.is_float():
        return False
    numbers = values.to_numpy()
    if (numbers != np.round(numbers)).any() or values.n_unique() < len(numbers):
        return False
    if words in ("n", "i"):  # often a size or a current, so only an exact count will do
        return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())
    has_few_gaps = numbers.max() / 2 - numbers.min() / 2 < len(numbers)
    return bool(has_few_gaps or words.startswith(("unnamed", "row", "index")))

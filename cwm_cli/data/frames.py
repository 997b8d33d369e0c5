"""Python's arrays and data frames as a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from cwm_cli.data.limits import check_size
from cwm_cli.data.series import as_array, as_series
from cwm_cli.data.table import Table
from cwm_cli.errors import InputError
from cwm_cli.spec.wording import listed, quoted

_SOURCE = "the data"


def as_table(data: Any, names: Sequence[str] | None = None) -> Table:
    """A table from an array, a list, a dict of columns, or a pandas or polars frame or series.

    `names` are for data whose columns have none; by default they are x, or x1, x2, ...
    """
    if isinstance(data, Table):
        return data
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        return Table(data, _SOURCE)
    own_names, values = _split(data)
    if not values:
        raise InputError("The data has no columns.")
    check_size(_SOURCE, 0, len(values))
    names = own_names or names or _default_names(len(values))
    if len(names) != len(values):
        raise InputError(
            f"The data has {len(values)} column(s), but {len(names)} are expected: {listed(names)}."
        )
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(f"The data has several columns called {quoted(repeated)}.")
    columns = {name: as_series(name, cells) for name, cells in zip(names, values, strict=True)}
    if len(lengths := set(map(len, columns.values()))) > 1:
        raise InputError(f"The columns have different lengths: {listed(sorted(lengths))}.")
    return Table(pl.DataFrame(columns), _SOURCE)


def _split(data: Any) -> tuple[list[str], list[Any]]:
    """The columns' own names, if they have any, and their values."""
    if isinstance(data, Mapping):
        return list(map(str, data)), list(data.values())
    if hasattr(data, "columns") and hasattr(data, "iloc"):
        is_unnamed = list(data.columns) == list(range(data.shape[1]))
        values = [column for _, column in data.items()]
        return [] if is_unnamed else list(map(str, data.columns)), values
    if isinstance(data, pl.Series) or hasattr(data, "isna"):
        name = getattr(data, "name", None)
        return [name] if name and isinstance(name, str) else [], [data]
    array = as_array(data)
    if array.ndim not in (1, 2):
        found = f"the shape {array.shape}" if array.ndim else f"a {type(data).__name__}"
        raise InputError(f"The data must be a data frame, or a 1-D or 2-D array, not {found}.")
    return [], [array] if array.ndim == 1 else list(array.T)


def _default_names(count: int) -> list[str]:
    return ["x"] if count == 1 else [f"x{number}" for number in range(1, count + 1)]

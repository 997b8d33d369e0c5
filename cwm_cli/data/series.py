"""One column from a list, an array, or a pandas or polars series."""

import datetime as dt
from typing import Any

import numpy as np
import polars as pl

from cwm_cli.errors import InputError
from cwm_cli.spec.wording import quoted


def as_series(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values.alias(name)
    array = as_array(_from_pandas(values) if hasattr(values, "isna") else values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{quoted(name)} must have one value a row, not the shape {array.shape}.")
    match array.dtype.kind:
        case "f":
            return pl.Series(name, array.astype(np.float64, copy=False))
        case "i" | "u" | "b":
            return pl.Series(name, array.astype(array.dtype.newbyteorder("="), copy=False))
        case "M":
            return pl.Series(name, array.astype("datetime64[us]"))
        case "m":
            return pl.Series(name, array.astype("timedelta64[us]"))
        case "c":
            raise InputError(f"Complex data not supported: {quoted(name)} must be real.")
    return _from_objects(name, array.astype(str) if array.dtype.kind == "S" else array)


def as_array(values: Any) -> np.ndarray:
    """An array in which mixed cells keep their own types, and masked cells are missing."""
    if hasattr(values, "toarray"):
        raise InputError("Sparse data is not supported; convert it with .toarray().")
    if np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), values.data.astype(object))
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("The rows of the data must all have the same length.") from None
    return np.asarray(values, dtype=object) if array.dtype.kind == "U" else array


def _from_pandas(values: Any) -> np.ndarray:
    if getattr(values.dtype, "tz", None):
        return values.to_numpy(dtype="datetime64[us]")
    if isinstance(values.dtype, np.dtype) and values.dtype.kind != "O":
        return values.to_numpy()
    return np.where(values.isna(), np.array(None), np.asarray(values.astype(object)))


def _from_objects(name: str, array: np.ndarray) -> pl.Series:
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in array.tolist()]
    cells = [None if isinstance(cell, float) and cell != cell else cell for cell in cells]
    types = {type(cell) for cell in cells if cell is not None}
    if types in ({int, float}, {float}):
        return pl.Series(name, cells, dtype=pl.Float64, strict=False)
    if types in ({bool}, {dt.date}) or (
        types == {int} and all(cell is None or abs(cell) < 2**63 for cell in cells)
    ):
        return pl.Series(name, cells)
    # Anything else is read as it would be from a file.
    return pl.Series(name, [None if cell is None else _text(cell) for cell in cells], pl.String)


def _text(cell: object) -> str:
    return str(cell).encode(errors="replace").decode()

"""Fitting data that is already in memory."""

import warnings
from dataclasses import replace
from typing import Any

from cwm_cli.core.parallel import using_cores
from cwm_cli.data import Table, as_table
from cwm_cli.errors import CwmWarning, InputError
from cwm_cli.model import Model, Source, fit_experiment, prepare
from cwm_cli.model.forecast import distinct_name
from cwm_cli.spec import DataSpec, FitSpec, ModelSpec, load_spec, suggest

_COLUMN_KEYS = ("group", "labels", "trials", "time")
_DATA_KEYS = ("target", "inputs", "log", "holdout", "lags", "difference", *_COLUMN_KEYS)
_KEYS = {
    "seed": "seed",
    **{key: f"data.{key}" for key in DataSpec.model_fields if key in _DATA_KEYS},
    **{key: f"model.{key}" for key in ModelSpec.model_fields},
    **{key: f"fit.{key}" for key in FitSpec.model_fields},
}


def fit(X: Any, y: Any = None, *, jobs: int | None = None, **keys: Any) -> Model:
    """Fit a model of `y` given `X`, each an array or a pandas or polars object.

    `keys` are the spec's `seed`, its `model` and `fit` keys, and the `data` keys about columns:
    `clusters=3, order=1, family="poisson", log=["dose"], lags=9`. Without `y`, the target is the
    column `target` of `X`. `group`, `labels`, `trials` and `time` may be names or arrays.
    Warnings are issued as `CwmWarning`, and `model.details` describes the fit.
    """
    if unknown := sorted(keys.keys() - _KEYS.keys()):
        raise InputError(f"`fit` has no option `{unknown[0]}`.{suggest(unknown[0], list(_KEYS))}")
    table = _table(X, y, keys)
    values = {_KEYS[key]: value for key, value in keys.items()}
    spec = load_spec(values={"data.file": "-", "name": "model", **values})
    with using_cores(jobs):
        details = fit_experiment(spec, prepare(spec, Source(table)))
    for warning in details.warnings:
        warnings.warn(warning, CwmWarning, stacklevel=2)
    return replace(details.model, details=details)


def _table(X: Any, y: Any, keys: dict[str, Any]) -> Table:
    """One table of everything given; `keys` gains the names of the columns added to it."""
    if isinstance(y, str):
        keys["target"], y = y, None
    lone_series = y is None and keys.get("lags") and len(getattr(X, "shape", ())) < 2
    table = as_table(X, ["y"] if lone_series else None)
    named = {table.find(keys[key]) for key in _COLUMN_KEYS if isinstance(keys.get(key), str)}
    if y is not None:
        keys.setdefault("inputs", [name for name in table.columns if name not in named])
    for key, values in (("target", y), *((key, keys.get(key)) for key in _COLUMN_KEYS)):
        if values is not None and not isinstance(values, str):
            column = as_table(values, ["y" if key == "target" else key])
            if len(column.columns) != 1:
                raise InputError(f"The {key} must be one column, not {len(column.columns)}.")
            keys[key] = distinct_name(column.columns[0], table.columns)
            table = table.with_column(keys[key], column.frame.to_series())
    return table

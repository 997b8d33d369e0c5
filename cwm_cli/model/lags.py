"""Choosing a series' lags, and whether to model its levels or its changes."""

from dataclasses import replace

from cwm_cli.core.structure import Structure
from cwm_cli.data import Table
from cwm_cli.model.schema import Schema
from cwm_cli.spec import Spec


def choose_lags(
    spec: Spec, schema: Schema, structure: Structure, table: Table
) -> tuple[Schema, list[str]]:
    lags = spec.data.lags
    lags = (
        tuple(range(1, (4 if lags == "auto" else lags) + 1))
        if not isinstance(lags, tuple)
        else lags
    )
    return replace(
        schema, series=replace(schema.series, lags=lags, difference=spec.data.difference is True)
    ), []

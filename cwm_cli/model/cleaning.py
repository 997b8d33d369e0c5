"""What is wrong with the rows and columns, what is done about it, and how that is said."""

from dataclasses import replace

import numpy as np

from cwm_cli.core.families import family_class
from cwm_cli.core.screening import redundant, strays
from cwm_cli.core.structure import Structure
from cwm_cli.data import Table
from cwm_cli.model.observations import Observations
from cwm_cli.model.schema import Schema
from cwm_cli.spec.wording import counted, listed, quoted

_ROWS_NAMED = 10


def describe_blanks(schema: Schema, table: Table, every: Observations) -> list[str]:
    lagged = len(schema.lagged)
    columns = [(schema.target, every.y), *zip(schema.predictors, every.x.T[lagged:], strict=True)]
    if schema.trials and every.trials is not None:
        columns.append((schema.trials, every.trials))
    notes = [
        f"Left out {counted(count, 'row')} with no {quoted(variable.name)}."
        for variable, values in columns
        if (count := np.isnan(values).sum())
    ]
    if lagged and (count := (np.isnan(every.x[:, 0]) & ~np.isnan(every.y)).sum()):
        notes.append(
            f"Left out {counted(count, 'row')} at the start or after a gap, for lack of a past."
        )
    return notes


def without_strays(
    schema: Schema, structure: Structure, table: Table, train: Observations
) -> tuple[Observations, list[str]]:
    if not family_class(structure.family).standardised:
        return train, []
    far = strays(schema.rows(train), structure.gaussian_columns)
    if not far.any():
        return train, []
    named = [
        f"row {row} ({table.place(row - table.first_row)})"
        if table.lines is not None
        else f"row {row}"
        for row in train.rows[far][:_ROWS_NAMED].tolist()
    ]
    rows = ", ".join(named) + (", …" if far.sum() > _ROWS_NAMED else "")
    if not structure.bayes:
        return train, [f"Far from all other rows, and likely to distort the fit: {rows}."]
    return train.take(~far), [
        f"Set aside as an outlier, far from all other rows: {rows}. Check the data there."
    ]


def without_useless_gates(
    schema: Schema, structure: Structure, train: Observations
) -> tuple[Structure, list[str]]:
    """An input that adds nothing has no density, so it only stays in the local models."""
    x = schema.rows(train).x
    found = redundant(x[:: max(1, len(x) // 5_000)]) and redundant(x)
    if len(x) <= x.shape[1] + 1:  # so few rows make any input look redundant
        found = [column for column in found if np.ptp(x[:, column]) == 0]
    types = tuple(
        replace(kind, kind="none")
        if kind.kind == "gaussian" and columns[0] in found and structure.method != "classic"
        else kind
        for kind, columns in structure.spans
    )
    return replace(structure, inputs=types), [
        f"The input {quoted(schema.column_names[column])} adds nothing: it is "
        + ("constant." if np.ptp(x[:, column]) == 0 else "a linear function of other inputs.")
        for column in found
    ]


def log_advice(schema: Schema, family: str) -> list[str]:
    candidates = [*schema.predictors, *[schema.target] * family_class(family).standardised]
    wide = [
        v.name
        for v in candidates
        if v.kind == "number" and not v.log and v.most is None and 0 < 1000 * v.low <= v.high
    ]
    if not wide:
        return []
    return [
        f"{listed(wide)}: positive, over three decades or more. Try `data.log` for a log scale."
    ]

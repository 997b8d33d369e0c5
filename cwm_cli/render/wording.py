"""Fits and numbers in words."""

import math
from numbers import Integral, Real

from cwm_cli.model import Fit
from cwm_cli.spec.wording import counted

_ORDERS = ("constant", "linear", "quadratic", "cubic")


def number(value: object) -> str:
    """A table's cell: four digits of a number, and nothing for what is missing."""
    if isinstance(value, bool):
        return "yes" if value else ""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, str):
        return value
    if not isinstance(value, Real):
        return str(value)
    is_whole = isinstance(value, Integral) or 1e4 <= abs(float(value)) < 1e12
    return format(value, ",.0f" if is_whole else ".4g").replace("-", "−")


def describe(fit: Fit) -> str:
    """Two short lines: the model, and what it was fitted to."""
    model = fit.at(0)
    order = _ORDERS[model.order] if model.order < len(_ORDERS) else f"order-{model.order}"
    family = "" if model.family == "gaussian" else f" {model.family}"
    clusters = counted(model.clusters, f"{order}{family} cluster")
    if fit.model.is_ensemble:
        clusters = f"An ensemble, led by {clusters}"
    data = f"{counted(len(fit.train), 'row')}, {counted(len(model.schema.inputs), 'input')}"
    return f"{clusters}, method {fit.spec.fit.method}\n{data}"


def setting(values: dict[str, str]) -> str:
    """The values that a sweep gave to its keys."""
    return ", ".join(
        counted(int(value), "cluster")
        if key == "clusters" and value.isdecimal()
        else f"{key} {value}"
        for key, value in values.items()
    )

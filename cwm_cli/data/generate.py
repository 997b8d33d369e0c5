"""Drawing a table from a generator or a formula."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from cwm_cli.data.formula import Formula
from cwm_cli.data.generators import generator
from cwm_cli.data.limits import check_size
from cwm_cli.data.table import Table
from cwm_cli.errors import InputError
from cwm_cli.spec import DataSpec
from cwm_cli.spec.formula import formula_inputs
from cwm_cli.spec.names import FORMULA_RECIPE, RECIPES
from cwm_cli.spec.wording import quoted

BURN_IN = 300


class Generated(NamedTuple):
    table: Table
    inputs: tuple[str, ...]
    target: str
    time: str | None
    truth: Callable[[np.ndarray], np.ndarray] | None  # (n, d) to (n,), if there is one true curve


def generate(data: DataSpec, rng: np.random.Generator, samples: int | None = None) -> Generated:
    """Draw the spec's data, or `samples` rows like it."""
    name = "formula" if data.formula else data.generator or "tanh"
    recipe = RECIPES.get(name, FORMULA_RECIPE)
    inputs = formula_inputs(data.formula) if data.formula else recipe.inputs
    count, source = samples or data.samples or recipe.samples, f"the {name} data"
    check_size(source, count, len(inputs) + 1)

    truth = (
        Formula(data.formula, inputs) if data.formula else getattr(generator(name), "curve", None)
    )
    interval = data.range or recipe.range
    x = rng.uniform(*interval, (len(inputs), count)).T if interval else np.empty((count, 0))
    columns: dict[str, np.ndarray] = dict(zip(inputs, x.T, strict=True))
    noise = recipe.noise if data.noise is None else data.noise
    spread = Formula(str(noise), inputs)(x)
    _require(spread >= 0, f"data.noise: {quoted(noise)} is negative or undefined", columns)
    with np.errstate(all="ignore"):
        if recipe.lags:
            columns["t"] = np.arange(1, count + 1)
            y = np.fromiter(islice(generator(name).series(rng), BURN_IN, None), float, count)
        else:
            y = truth(x) if truth else generator(name).draw(x, rng)
        what = f"data.formula: {quoted(data.formula)}" if data.formula else f"data.range: {name}"
        _require(~np.isnan(y), f"{what} is undefined", columns)
        _require(np.isfinite(y), f"{what} overflows or is infinite", columns)
        y += spread * rng.standard_normal(count)
    _require(np.isfinite(y), f"data.noise: {quoted(noise)} overflows or is infinite", columns)
    table = Table(pl.DataFrame(columns | {"y": y}), source)
    return Generated(table, inputs, "y", "t" if recipe.lags else None, truth)


def _require(holds: np.ndarray, problem: str, columns: dict[str, np.ndarray]) -> None:
    if not holds.all():
        point = ", ".join(f"{name} = {x[holds.argmin()]:.4g}" for name, x in columns.items())
        where = f" at {point}" if point else ""
        advice = " Change it, or narrow data.range." if holds.any() else ""
        raise InputError(f"{problem}{where}.{advice}")

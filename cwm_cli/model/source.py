"""The table that a spec names: read from its file, or generated."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cwm_cli.core.rows import Array
from cwm_cli.data import Table, generate, read_table
from cwm_cli.spec import Spec

FRESH_ROWS = 2_000


@dataclass(frozen=True)
class Source:
    """A table and, if it was generated, a `fresh` draw, the true curve and its columns' roles."""

    table: Table
    fresh: Table | None = None
    truth: Callable[[Array], Array] | None = None
    roles: tuple[tuple[str, object], ...] = ()


def load_source(spec: Spec) -> Source:
    data = spec.data
    if data.file:
        named = (data.target, *(data.inputs or ()), data.time, data.group, data.labels, data.trials)
        return Source(read_table(data.file, [n for n in named if n], data.sheet, data.decimal))
    drawn = generate(data, np.random.default_rng([spec.seed, 0]))
    fresh = generate(data, np.random.default_rng([spec.seed, 3]), FRESH_ROWS)
    roles = (("target", drawn.target), ("inputs", drawn.inputs), ("time", drawn.time))
    plain = data.target is data.inputs is None and not data.lags
    return Source(drawn.table, fresh.table, drawn.truth if plain else None, roles)

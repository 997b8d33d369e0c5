"""How much each input matters, from the slopes of a pilot fit."""

from dataclasses import replace

import numpy as np

from cwm_cli.core.design import Design
from cwm_cli.core.em import Stopping
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.search import Effort, best_run

LEAST_RELEVANCE = 0.02
_PILOTS = 3
_PILOT_ROWS = 3_000


def pilot_relevance(design: Design, rows: Rows, effort: Effort) -> Array:
    """Each column's root mean square slope over the clusters, as a share of the largest."""
    rows = rows.sample(_PILOT_ROWS)
    clusters = min(int(np.clip(len(rows) // 100, 3, 16)), len(rows))
    structure = replace(design.structure, clusters=clusters, order=1, method="bayes")
    pilot, squares = Design(structure, design.scaling), np.full(structure.width, 1e-300)
    for seed in effort.rng(3).integers(2**62, size=_PILOTS):
        state = best_run(pilot, rows, Effort(1, Stopping(10), int(seed))).state
        squares += state[0]["weight"] @ (state[-1]["coefficients"][:, :, 1:] ** 2).sum(axis=1)
    return np.maximum(np.sqrt(squares / squares.max()), LEAST_RELEVANCE)

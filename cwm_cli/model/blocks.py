"""Rows to predict, worked through in blocks so that memory does not grow with rows × clusters."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from cwm_cli.core.mixture import Mixture
from cwm_cli.core.parallel import cores, numerics, using_cores
from cwm_cli.core.processes import WORTH_HIRING, map_processes
from cwm_cli.core.rows import Array, blocks, split
from cwm_cli.model.observations import Observations

if TYPE_CHECKING:
    from cwm_cli.model.model import Model

_BLOCK_COMPONENTS, _FEWEST_ROWS = 65_536, 500
_TASK_SECONDS = 0.5  # the model is sent with every task
_DENSITY_SECONDS, _MIXING_DENSITIES = 3e-9, 10  # for one component

# From a block's mixture, its columns of y and its first row's position, to (depth, block's rows).
Compute = Callable[[Mixture, Array, int], Array]


class Blocks:
    """`known` are the rows whose inputs are all `present`; `slices` divide them."""

    def __init__(self, model: "Model", observations: Observations) -> None:
        self.model = model
        self.present = observations.has_inputs
        self.known = observations.take(self.present)
        size = max(_FEWEST_ROWS, _BLOCK_COMPONENTS // model.predictor.component_count)
        self.slices = blocks(len(self.known), min(size, 8 * model.leader.design.chunk_rows))

    def gather(self, compute: Compute, depth: int, work: float, y: Array | None = None) -> Array:
        """`compute`'s results for all rows. `work` is its cost, in densities for each row."""
        y = np.empty((0, len(self.present))) if y is None else y
        y = y if self.present.all() else y[:, self.present]
        with numerics():
            if len(self.slices) == 1:
                known = compute(self._only, y, 0)
            else:
                with using_cores(self.model.jobs):
                    known = self._shared(compute, depth, work, y)
        if self.present.all():
            return known
        full = np.full((depth, len(self.present)), np.nan)
        full[:, self.present] = known
        return full

    @cached_property
    def _only(self) -> Mixture:
        return self.model.mixture(self.known)

    def _shared(self, compute: Compute, depth: int, work: float, y: Array) -> Array:
        """Helpers are sent `compute` with its closure."""
        known, jobs = np.empty((depth, len(self.known))), cores()
        components = len(self.known) * self.model.predictor.component_count
        seconds = _DENSITY_SECONDS * components * (_MIXING_DENSITIES + work)
        rounds = 1 + int(seconds / jobs / _TASK_SECONDS)
        tasks = [
            [(self.known.take(block), y[:, block], block.start) for block in run]
            for run in split(self.slices, min(jobs * rounds, len(self.slices)))
        ]
        each = partial(_computed, replace(self.model, details=None), compute)
        with ThreadPoolExecutor(jobs) as threads:  # they gain less than helpers, but start at once
            if seconds > WORTH_HIRING or jobs == 1:
                found = map_processes(each, tasks, jobs, seconds)
            else:
                found = threads.map(each, tasks)
            for block, values in zip(self.slices, chain.from_iterable(found), strict=True):
                known[:, block] = values
        return known


def _computed(
    model: "Model", compute: Compute, task: list[tuple[Observations, Array, int]]
) -> list[Array]:
    with numerics():
        return [compute(model.mixture(rows), y, start) for rows, y, start in task]

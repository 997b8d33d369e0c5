"""Rows in cache-sized chunks, and sums over them that are the same for any number of jobs."""

import operator
import os
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial, reduce
from itertools import chain
from pathlib import Path

import numpy as np

from cwm_cli.core.design import Design
from cwm_cli.core.parallel import numerics
from cwm_cli.core.processes import hands, map_processes
from cwm_cli.core.rows import Array, Rows, blocks, split

Sums = Sequence[Array]
Visit = Callable[[Rows, Array], Sums]  # of a chunk's rows and their features

_CACHED_VALUES = 4_000_000  # features are kept between passes up to this many
_MOST_BATCHES = 48
_ROUND_TRIP_SECONDS = 0.002
_MOST_SUMMED_VALUES = 10_000_000


class Chunks:
    """Chunks add up in order within fixed batches, and then the batches add up in order."""

    def __init__(self, design: Design, rows: Rows, jobs: int = 1, cache: bool = True) -> None:
        self.design, self.rows, self.jobs = design, rows, jobs
        whole = len(rows) < 1.5 * design.chunk_rows
        self.blocks = blocks(len(rows), len(rows) if whole else design.chunk_rows)
        moments = design.structure.clusters * len(design.basis)
        count = min(len(self.blocks), _MOST_BATCHES, 2 + _MOST_SUMMED_VALUES // moments)
        self.batches = split(range(len(self.blocks)), count)
        self.seconds = design.pass_seconds(len(rows))
        self.cached: list[tuple[Rows, Array]] = []
        if cache and len(rows) * len(design.basis) <= _CACHED_VALUES:
            self.cached = list(self)

    def __getitem__(self, index: int) -> tuple[Rows, Array]:
        if self.cached:
            return self.cached[index]
        rows = self.rows.take(self.blocks[index])
        return rows, self.design.features(rows)

    def __iter__(self) -> Iterator[tuple[Rows, Array]]:
        return map(self.__getitem__, range(len(self.blocks)))

    def total(self, visit: Visit) -> Sums:
        """`visit` may be sent to other processes, with all that it holds."""
        if len(self.blocks) == 1:
            return visit(*self[0])
        jobs = hands(self.jobs, self.seconds)
        if jobs == 1 or not self._copy:
            return add(self._batch_sum(visit, batch) for batch in self.batches)
        # The last share is this process's, which can start while the others are being sent.
        lead = int(len(self.batches) * _ROUND_TRIP_SECONDS / self.seconds + 0.3)
        even = len(self.batches) - lead
        shares = split(self.batches[:even], min(jobs, even))
        shares[-1] = [*shares[-1], *self.batches[even:]]
        sums = map_processes(partial(self._share_sums, visit), shares, jobs, self.seconds)
        return add(chain.from_iterable(sums))

    def _batch_sum(self, visit: Visit, batch: Sequence[int]) -> Sums:
        return add(visit(*self[index]) for index in batch)

    def _share_sums(self, visit: Visit, batches: Sequence[Sequence[int]]) -> list[Sums]:
        with numerics():
            return [self._batch_sum(visit, batch) for batch in batches]

    @cached_property
    def _copy(self) -> str | None:
        """A private temporary file of the columns, for helpers to map; None without room."""
        rows = self.rows
        try:
            handle, path = tempfile.mkstemp(prefix="cwm-")
            if sys.platform == "linux":  # without a name, it cannot outlive even a killed process
                Path(path).unlink()
                path = f"/proc/{os.getpid()}/fd/{handle}"
            else:
                weakref.finalize(self, os.unlink, path)
            weakref.finalize(self, os.close, handle)
            with os.fdopen(handle, "wb", closefd=False) as file:
                for column in (*rows.x.T, rows.y, *([] if rows.trials is None else [rows.trials])):
                    file.write(np.ascontiguousarray(column, float).data)
        except OSError:
            return None
        return path

    def __reduce__(self) -> tuple:
        return _mapped, (self.design, self._copy, len(self.rows))


def _mapped(design: Design, path: str, count: int) -> Chunks:
    columns = np.asarray(np.memmap(path, float, "r")).reshape(-1, count)
    width = design.structure.width
    return Chunks(design, Rows(columns[:width].T, *columns[width:]), cache=False)


def add(sums: Iterable[Sums]) -> Sums:
    return reduce(lambda a, b: list(map(operator.add, a, b)), sums)

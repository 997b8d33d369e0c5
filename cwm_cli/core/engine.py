"""The pass over the data: responsibilities and weighted sums, one cache-sized chunk at a time."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from cwm_cli.core.design import Design, normalise
from cwm_cli.core.parallel import map_threads
from cwm_cli.core.part import State
from cwm_cli.core.rows import Array, Rows, blocks

_CACHED_VALUES = 8_000_000  # features are kept between passes up to this many
_CHUNKS_PER_TASK = 4


class Sums(NamedTuple):
    objective: float
    moments: Array  # (clusters, monomials)
    local: list[Array]  # whatever else the local model collects


class Engine:
    """Chunks are fixed and summed in order, so the result is the same for any number of jobs."""

    def __init__(self, design: Design, rows: Rows, jobs: int = 1) -> None:
        self.design = design
        self.rows = rows
        self.jobs = jobs
        self.chunks = [rows.take(block) for block in blocks(len(rows), design.chunk_rows)]
        self.tasks = [
            range(len(self.chunks))[s] for s in blocks(len(self.chunks), _CHUNKS_PER_TASK)
        ]
        small = len(rows) * len(design.basis) <= _CACHED_VALUES
        self.cached = [design.features(chunk) for chunk in self.chunks] if small else None
        constants = [part.constant(rows) for part in design.parts]
        self.constant = len(rows) * sum(float(np.mean(each)) for each in constants)

    def features(self, chunk: int) -> Array:
        return self.cached[chunk] if self.cached else self.design.features(self.chunks[chunk])

    def expect(self, state: State) -> Sums:
        """The E-step: the objective at `state`, and the sums that the next refit needs."""
        design = self.design
        forms, log_priors = zip(
            *[part.expected_form(p) for part, p in zip(design.parts, state, strict=True)],
            strict=True,
        )
        polynomial = design.polynomial(forms)

        def visit(chunk: int) -> Sums:
            features = self.features(chunk)
            scores, collect = design.scores(state, polynomial, self.chunks[chunk], features)
            shares, log_totals = normalise(scores)
            return Sums(log_totals.sum(), shares @ features.T, collect(shares) if collect else [])

        total = _add(map_threads(lambda task: _add(map(visit, task)), self.tasks, self.jobs))
        return Sums(total.objective + self.constant + sum(log_priors), total.moments, total.local)

    def log_likelihoods(self, states: Sequence[State]) -> Array:
        """The plain joint log-likelihood at each state, in one pass."""
        design = self.design
        polynomials = [
            design.polynomial(part.form(p)[0] for part, p in zip(design.parts, state, strict=True))
            for state in states
        ]

        def visit(chunk: int) -> Array:
            rows, features = self.chunks[chunk], self.features(chunk)
            scored = zip(states, polynomials, strict=True)
            return np.array(
                [normalise(design.scores(*s, rows, features)[0])[1].sum() for s in scored]
            )

        totals = map_threads(lambda task: sum(map(visit, task)), self.tasks, self.jobs)
        return np.array(list(totals)).sum(axis=0) + self.constant

    def collect(self, state: State, responsibilities: Array) -> Sums:
        """The sums for given responsibilities, which have no objective."""
        design = self.design

        def visit(chunk: int, block: slice) -> Sums:
            features, shares = self.features(chunk), responsibilities[:, block]
            seen = design.family.visit(state[-1], design.local_view(self.chunks[chunk], features))
            return Sums(np.nan, shares @ features.T, seen[1](shares) if seen else [])

        return _add(visit(*each) for each in enumerate(blocks(len(self.rows), design.chunk_rows)))

    def refit(self, state: State, sums: Sums, step: float = 1.0) -> State:
        """The M-step. `step` shortens the moves that are not exact maxima."""
        parts = zip(self.design.parts, state, self.design.basis.pairs, strict=True)
        return tuple(
            [
                part.refit(params, sums.moments.take(pairs, axis=1), sums.local, step)
                for part, params, pairs in parts
            ]
        )


def _add(sums: Iterable[Sums]) -> Sums:
    return reduce(
        lambda a, b: Sums(
            a.objective + b.objective, a.moments + b.moments, list(map(np.add, a.local, b.local))
        ),
        sums,
    )

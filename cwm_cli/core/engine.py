"""The two steps of EM: a pass over the data for weighted sums, and a refit from them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from cwm_cli.core.chunks import Chunks, Sums, add
from cwm_cli.core.design import Design
from cwm_cli.core.part import Params, State
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.shares import exponentials


class Expectation(NamedTuple):
    objective: float
    moments: Array  # (clusters, monomials)
    local: list[Array]  # whatever else the local model collects


class Engine:
    def __init__(self, design: Design, rows: Rows, jobs: int = 1) -> None:
        self.design = design
        self.rows = rows
        self.chunks = Chunks(design, rows, jobs)
        constants = [part.constant(rows) for part in design.parts]
        self.constant = len(rows) * sum(float(np.mean(each)) for each in constants)

    def expect(self, state: State) -> Expectation:
        """The E-step: the objective at `state`, and the sums that the next refit needs."""
        design, forms, objective = self.design, [], self.constant
        for index, part in enumerate(design.parts):
            form, log_prior = part.expected_form(state[index])
            forms.append(form)
            objective += log_prior
        weigh = partial(_weigh, design, state[-1], design.polynomial(forms))
        log_total, moments, *local = self.chunks.total(weigh)
        return Expectation(objective + float(log_total), moments, local)

    def log_likelihoods(self, states: Sequence[State]) -> Array:
        """The plain joint log-likelihood at each state, in one pass."""
        design = self.design
        models = [(state[-1], design.polynomial(design.forms(state))) for state in states]
        return self.chunks.total(partial(_log_totals, design, models))[0] + self.constant

    def collect(self, state: State, responsibilities: Array) -> Expectation:
        """The sums for given responsibilities, which have no objective."""

        def visit(block: slice, chunk: tuple[Rows, Array]) -> Sums:
            shares, seen = responsibilities[:, block], self.design.visit(state[-1], *chunk)
            return [shares @ chunk[1].T, *(seen[1](shares) if seen else [])]

        moments, *local = add(map(visit, self.chunks.blocks, self.chunks))
        return Expectation(np.nan, moments, local)

    def refit(self, state: State, sums: Expectation, step: float = 1.0) -> State:
        """The M-step. `step` shortens the moves that are not exact maxima."""
        moments, local = np.ascontiguousarray(sums.moments), sums.local
        parts = zip(self.design.parts, state, self.design.basis.pairs, strict=True)
        return tuple(
            [part.refit(p, moments.take(pairs, 1), local, step) for part, p, pairs in parts]
        )


def _weigh(design: Design, local: Params, polynomial: Array, rows: Rows, features: Array) -> Sums:
    scores, collect = design.scores(local, polynomial, rows, features)
    shares, totals, log_total = exponentials(scores)
    shares *= np.reciprocal(totals)
    return [log_total, features.dot(shares.T).T, *(collect(shares) if collect else [])]


def _log_totals(
    design: Design, models: list[tuple[Params, Array]], rows: Rows, features: Array
) -> Sums:
    scores = (design.scores(*model, rows, features)[0] for model in models)
    return [np.array([exponentials(each)[2] for each in scores])]

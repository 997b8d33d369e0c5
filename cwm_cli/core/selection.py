"""Choosing one readable model: the smallest that predicts about as well as the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cwm_cli.core.design import Design
from cwm_cli.core.em import Stopping
from cwm_cli.core.folds import Fold
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.search import Effort
from cwm_cli.core.structure import Structure
from cwm_cli.core.validation import cross_validate
from cwm_cli.errors import FitError

SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_PATIENCE = 3
_WORST_LOSS = 12.0  # above the median row's, so that one stray row cannot decide


@dataclass(frozen=True)
class Candidate:
    """`standard_error` is that of the gap in `nll` to the best candidate; `weight` is its say."""

    structure: Structure
    nll: float
    standard_error: float
    weight: float


def select(
    design: Design,
    rows: Rows,
    folds: list[Fold],
    effort: Effort,
    sizes: Sequence[int],
    orders: Sequence[int],
) -> list[Candidate]:
    """Every structure tried; the winner has weight 1."""
    quick = replace(effort, restarts=2, moves=0, stopping=Stopping(tolerance=1e-3, limit=40))
    tried = [
        each
        for order in orders
        for each in _climb(
            design, replace(design.structure, order=order), sizes, rows, folds, quick
        )
    ]
    if not tried:
        raise FitError("No size could be fitted on every fold. Set `model.clusters` to a number.")
    best = min((losses for _, losses in tried), key=np.mean)
    errors = [float((losses - best).std() / np.sqrt(len(best))) for _, losses in tried]
    close = [
        each
        for (each, losses), error in zip(tried, errors, strict=True)
        if losses.mean() <= best.mean() + error
    ]
    winner = min(close, key=lambda each: each.parameter_count)
    return [
        Candidate(each.structure, float(losses.mean()), error, float(each is winner))
        for (each, losses), error in zip(tried, errors, strict=True)
    ]


def _climb(
    base: Design,
    structure: Structure,
    sizes: Sequence[int],
    rows: Rows,
    folds: list[Fold],
    effort: Effort,
) -> Iterator[tuple[Design, Array]]:
    """Larger and larger sizes, until several in a row bring no gain."""
    best, misses = np.inf, 0
    for size in sizes:
        if misses == _PATIENCE or (size != sizes[0] and 4 * size > len(rows)):
            return
        effort.report("Choosing a size", size, None)
        design = Design(replace(structure, clusters=size), base.scaling)
        misses += 1
        try:
            losses = cross_validate(design, rows, folds, effort).losses
        except FitError:
            continue
        losses = np.fmin(losses, np.nanmedian(losses) + _WORST_LOSS)
        if losses.mean() < best:
            best, misses = losses.mean(), 0
        yield design, losses

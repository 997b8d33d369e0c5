"""Choosing one readable model: the smallest that predicts about as well as the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cwm_cli.core.design import Design
from cwm_cli.core.em import Stopping
from cwm_cli.core.relevance import pilot_relevance
from cwm_cli.core.rows import Array
from cwm_cli.core.structure import Structure
from cwm_cli.core.validation import Validator
from cwm_cli.errors import FitError

SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_PATIENCE = 3
_THOROUGH_ROWS = 400  # up to here, how hard a fit tries changes which size is best
_CLOSE_ENOUGH = 0.02  # in NLL: the most that is given up for a smaller model
_CLOSE_ENOUGH_FOR_ONE = 0.1
_FEWEST_ROWS = 4  # a cluster


@dataclass(frozen=True)
class Candidate:
    """`standard_error` is that of the gap in `nll` to the best candidate; `weight` is its say."""

    structure: Structure
    nll: float
    standard_error: float
    weight: float


def select(
    base: Design, validator: Validator, sizes: Sequence[int], orders: Sequence[int]
) -> list[Candidate]:
    """Every structure tried; the winner has weight 1."""
    effort = replace(validator.effort, moves=0)
    if len(validator.rows) > _THOROUGH_ROWS:
        effort = replace(effort, restarts=2, stopping=Stopping(tolerance=1e-3, limit=40))
    validator = replace(validator, effort=effort)
    scalings: list[tuple[float, ...]] = [()]
    if base.structure.width > 1 and base.structure.method != "classic" and len(sizes) > 1:
        scalings.append(tuple(pilot_relevance(base, validator.rows, effort).tolist()))
    shapes = [replace(base.structure, order=o, relevance=r) for o in orders for r in scalings]
    tried = list(_climb(base, shapes, sizes, validator))
    if not tried:
        raise FitError("No candidate fits on every fold. Give numbers instead of `auto`.")
    best = min((losses for _, losses in tried), key=np.mean)
    errors = [float((losses - best).std() / np.sqrt(len(best))) for _, losses in tried]
    close = [
        design
        for (design, losses), error in zip(tried, errors, strict=True)
        if losses.mean() - best.mean() <= _allowance(design, error)
    ]
    winner = min(close, key=lambda design: design.parameter_count)
    return [
        Candidate(design.structure, float(losses.mean()), error, float(design is winner))
        for (design, losses), error in zip(tried, errors, strict=True)
    ]


def _allowance(design: Design, error: float) -> float:
    """Any clusters at all must prove themselves; between sizes, a near tie goes to the smaller."""
    if design.structure.clusters == 1:
        return min(1.5 * error, _CLOSE_ENOUGH_FOR_ONE)
    return min(error, _CLOSE_ENOUGH)


def _climb(
    base: Design, shapes: list[Structure], sizes: Sequence[int], validator: Validator
) -> Iterator[tuple[Design, Array]]:
    """Each shape at larger and larger sizes, until several in a row bring it no gain."""
    best, misses = dict.fromkeys(shapes, np.inf), dict.fromkeys(shapes, 0)
    for size in sizes:
        if size != sizes[0] and _FEWEST_ROWS * size > len(validator.rows):
            return
        validator.effort.report("Trying clusters:", size, None)
        live = [s for s in shapes if misses[s] < _PATIENCE and not (s.relevance and size == 1)]
        designs = [Design(replace(shape, clusters=size), base.scaling) for shape in live]
        for shape, design, fits in zip(live, designs, validator.fit(designs, size), strict=True):
            losses = validator.losses(validator.predict(fits)) if fits else np.array([np.inf])
            misses[shape] = 0 if losses.mean() < best[shape] else misses[shape] + 1
            best[shape] = min(best[shape], losses.mean())
            if np.isfinite(losses).all():
                yield design, losses

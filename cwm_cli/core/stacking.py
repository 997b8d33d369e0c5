"""Building an ensemble: breed candidates, weight them, and calibrate, all out of fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cwm_cli.core.breeding import Breeder
from cwm_cli.core.calibration import calibrate
from cwm_cli.core.design import Design
from cwm_cli.core.em import Stopping
from cwm_cli.core.ensemble import LEAST_GATE, Ensemble, Member, Pool
from cwm_cli.core.mixture import Mixture
from cwm_cli.core.relevance import pilot_relevance
from cwm_cli.core.rows import Array
from cwm_cli.core.search import History, search
from cwm_cli.core.selection import Candidate
from cwm_cli.core.structure import Structure
from cwm_cli.core.validation import Fits, Validator
from cwm_cli.core.warping import choose_warps
from cwm_cli.errors import FitError

_ITERATIONS = 12
_TEMPERATURES = (1.0, 2.0, 4.0)
_SCORED_ROWS, _RACED_ROWS = 4_000, 2_000
_GENERATION = 2
_MOST_CANDIDATES = 48
_MOST_MEMBERS = 14
_LEAST_WEIGHT = 0.015
_BASE_SECONDS, _SECONDS_PER_VALUE = 0.9, 6e-5


@dataclass(frozen=True)
class Trial:
    """A structure's fits, and their predictions for the rows that each did not see."""

    structure: Structure
    fits: Fits
    temperature: float
    prediction: Mixture
    losses: Array


def stack(
    base: Structure, orders: Sequence[int], explorer: Validator, whole: Validator | None = None
) -> tuple[Ensemble, list[Candidate], History]:
    """Explore with `explorer`'s rows; if they are a sample, refit the members on `whole`'s."""
    iterations = explorer.effort.stopping.iterations or _ITERATIONS
    effort = replace(explorer.effort, restarts=1, moves=0, stopping=Stopping(iterations))
    validator = replace(explorer, effort=effort).scoring_at_most(_SCORED_ROWS)
    trials = _explore(base, orders, validator)
    weights = _weights(trials)
    if whole:
        validator = replace(whole, effort=effort).scoring_at_most(_SCORED_ROWS)
        kept = [trial.structure for trial, weight in zip(trials, weights, strict=True) if weight]
        trials = _try(kept, validator, 0)
        weights = _weights(trials)
    ranked = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    members = [Member(trials[i].fits, float(weights[i]), trials[i].temperature) for i in ranked]
    pool = Pool([trials[i].prediction for i in ranked])
    calibration = calibrate(pool, weights[ranked], validator, members[0].fits[0].design)

    # The leading structure is also fitted to all rows, in the inputs' own scales, to be shown.
    shown = Design.of(replace(trials[ranked[0]].structure, warps=()), validator.rows)
    restarts = 2 if len(validator.rows) <= _RACED_ROWS else 1
    history = search(shown, validator.rows, replace(effort, restarts=restarts))
    first, share = members[0], members[0].weight / (len(members[0].fits) + 1)
    members[:1] = [
        Member((history.model,), share, first.temperature),
        replace(first, weight=first.weight - share),
    ]
    candidates = [
        Candidate(trial.structure, float(trial.losses.mean()), 0.0, float(weight))
        for trial, weight in zip(trials, weights, strict=True)
    ]
    candidates.sort(key=lambda candidate: (-candidate.weight, candidate.nll))
    return Ensemble(tuple(members), calibration), candidates, history


def _explore(base: Structure, orders: Sequence[int], validator: Validator) -> list[Trial]:
    """Vary the candidates that have a say, until the work allowed for data of this size is done."""
    rows, effort = validator.rows, validator.effort
    warps = choose_warps(rows.x, base.gaussian_columns)
    relevance = pilot_relevance(Design.of(replace(base, warps=warps), rows), rows, effort)
    breeder = Breeder(base, orders, len(rows), relevance, warps)
    budget, spent = _BASE_SECONDS + _SECONDS_PER_VALUE * rows.x.size, 0.0
    generation, trials, rng = breeder.founders(), list[Trial](), effort.rng(4)
    for count in range(len(generation), _MOST_CANDIDATES + 1, _GENERATION):
        effort.report("Stacking", round(100 * max(spent / budget, count / _MOST_CANDIDATES)), 100)
        trials += _try(generation, validator, count)
        spent += sum(validator.seconds(Design.of(each, rows.sample(2))) for each in generation)
        if spent > budget or not trials:
            break
        losses = np.array([trial.losses.mean() for trial in trials])
        odds = _weights(trials) + (losses == losses.min()) / 2
        parents = rng.choice(len(trials), _GENERATION, p=odds / odds.sum())
        generation = [breeder.vary(trials[parent].structure, rng) for parent in parents]
    return trials


def _try(structures: list[Structure], validator: Validator, stream: int) -> list[Trial]:
    designs = [Design.of(structure, validator.rows) for structure in structures]
    trials = []
    for structure, fits in zip(structures, validator.fit(designs, stream), strict=True):
        best = None
        for temperature in _TEMPERATURES if fits else ():
            assert fits
            prediction = validator.predict(fits, temperature, LEAST_GATE)
            losses = validator.losses(prediction)
            if not losses.mean() < (best.losses.mean() if best else np.inf):
                break
            best = Trial(structure, fits, temperature, prediction, losses)
        trials += [best] if best else []
    return trials


def _weights(trials: list[Trial]) -> Array:
    """The mixing weights with the highest out-of-fold density, by EM; the smallest become 0."""
    if not trials:
        raise FitError("No member of an ensemble could be fitted on every fold.")
    losses = np.array([trial.losses for trial in trials])
    densities = np.exp(losses.min(axis=0) - losses) + 1e-300
    weights = np.full(len(trials), 1 / len(trials))
    for _ in range(np.clip(losses.shape[1] // 15, 6, 60)):  # with few rows, stay nearer to even
        weights *= densities @ (1 / (weights @ densities)) / losses.shape[1]
    weights[np.argsort(-weights)[_MOST_MEMBERS:]] = 0
    weights[weights < _LEAST_WEIGHT] = 0
    return weights / weights.sum()

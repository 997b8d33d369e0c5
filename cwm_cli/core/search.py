"""Fitting one structure: race several starts, and finish the winner."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.design import Design
from cwm_cli.core.em import Run, Stopping
from cwm_cli.core.engine import Engine
from cwm_cli.core.moves import split_and_merge
from cwm_cli.core.parallel import numerics
from cwm_cli.core.part import State
from cwm_cli.core.processes import expect_work, map_processes
from cwm_cli.core.rows import Array, Rows, blocks
from cwm_cli.core.shares import overlaps
from cwm_cli.core.starts import at_centers, loosened, start
from cwm_cli.errors import FitError

DUPLICATE_OVERLAP = 0.995
_RACE_ROWS, _ROWS_PER_PARAMETER = (1_000, 20_000), 30
_CHECKED_ROWS = 2_000
_HEAT = 8
_USUAL_PASSES, _REFIT_SECONDS = 30, 1e-4

Report = Callable[[str, int, int | None], None]  # a stage, steps done, and steps in all if known


def silent(stage: str, done: int, total: int | None) -> None:
    """The report that shows nothing."""


@dataclass(frozen=True)
class Effort:
    restarts: int = 8
    stopping: Stopping = field(default_factory=Stopping)
    seed: int = 0
    centers: Array | None = None
    moves: int = 0  # split-and-merge attempts on the winner
    jobs: int = 1
    report: Report = silent

    def rng(self, *task: int) -> np.random.Generator:
        """A stream of its own for each task, whatever the order they run in."""
        return np.random.default_rng([self.seed, 1, *task])


@dataclass(frozen=True)
class History:
    """The winner's last uninterrupted run. `states` has the iterations that were kept."""

    design: Design
    states: dict[int, State]
    objectives: Array
    converged: bool

    @property
    def model(self) -> ClusterModel:
        return ClusterModel(self.design, self.states[len(self.objectives) - 1])


def search(design: Design, rows: Rows, effort: Effort) -> History:
    return _history(best_run(design, rows, effort), keep_order=effort.centers is not None)


def best_run(design: Design, rows: Rows, effort: Effort) -> Run:
    """On large data the starts race on a sample, and the winner then runs anew on all rows."""
    structure, stopping = design.structure, effort.stopping
    expect_work(effort.jobs, _USUAL_PASSES * design.pass_seconds(len(rows)))
    # A lone start of given length has nothing to race for, so it is only made on the sample.
    lone = effort.restarts == 1 and stopping.iterations is not None
    sample = rows if structure.method == "classic" else _race_sample(design, rows)
    subsampled = len(sample) < len(rows)
    trial = replace(effort, stopping=replace(stopping, iterations=None)) if subsampled else effort
    for run in _race(Engine(design, sample, effort.jobs), trial):
        if not lone and _finish(run, effort).failed:
            continue
        if effort.moves and not lone and trial.stopping.iterations is None:
            run = split_and_merge(run, effort.moves, effort.rng(0))
        if subsampled:
            state = run.state if lone else loosened(run.engine, run.state)
            run = Run(Engine(design, rows, effort.jobs), state, stopping)
        if not _finish(run, effort).failed:
            return run
    raise FitError(
        f"No start gave a usable fit of {structure.clusters} clusters: each time a cluster "
        "collapsed onto a few rows or the numbers overflowed. Try fewer clusters or a lower order"
        + ("." if structure.bayes else ", or `fit.method: bayes`.")
    )


def _race_sample(design: Design, rows: Rows) -> Rows:
    """All rows, unless under half of them are enough to tell good starts from bad."""
    enough = _ROWS_PER_PARAMETER * design.structure.clusters * (design.family.size + 2)
    count = max(enough, int(np.clip(len(rows) // 8, *_RACE_ROWS)))
    return rows.sample(count) if 2 * count < len(rows) else rows


def _race(engine: Engine, effort: Effort) -> list[Run]:
    """Runs from all starts, best first. Many starts race in heats, which cores can share."""
    design, rows = engine.design, engine.rows
    if effort.centers is not None:
        return [Run(engine, at_centers(engine, effort.centers), effort.stopping)]
    starts = range(effort.restarts if design.structure.clusters > 1 else 1)
    if len(starts) <= _HEAT:
        return _heat(engine, effort, starts)
    heats = [starts[block] for block in blocks(len(starts), _HEAT)]
    seconds = len(starts) * _USUAL_PASSES * (design.pass_seconds(len(rows)) + _REFIT_SECONDS)
    race = partial(_heat_winner, design, rows, replace(effort, report=silent))
    runs = []
    for done, found in enumerate(map_processes(race, heats, effort.jobs, seconds)):
        effort.report("Racing starts", done + 1, len(heats))
        runs += [Run(engine, state, effort.stopping, *trace) for state, *trace in found]
    return sorted(runs, key=lambda run: -run.objective)


def _heat(engine: Engine, effort: Effort, starts: range) -> list[Run]:
    """The trailing half stops at each checkpoint."""
    runs = []
    for index in starts:
        with suppress(np.linalg.LinAlgError):
            runs.append(Run(engine, start(engine, index, effort.rng(1, index)), effort.stopping))
    racing, checkpoint = len(runs), 4 if len(engine.rows) < _RACE_ROWS[0] else 3
    if not engine.design.structure.bayes:  # the plain likelihood has narrow optima, slow to show
        checkpoint = 40
    while racing > 1:
        runs[:racing] = sorted(runs[:racing], key=lambda run: -run.advance(checkpoint).objective)
        racing, checkpoint = racing // 2, checkpoint * 2
    return runs


def _heat_winner(design: Design, rows: Rows, effort: Effort, starts: range) -> list[tuple]:
    """Its state and trace, unless every start failed."""
    with numerics():
        for run in _heat(Engine(design, rows), effort, starts):
            if not run.advance().failed:
                return [(run.state, run.objectives, run.states)]
    return []


def _finish(run: Run, effort: Effort) -> Run:
    stride = 1 if len(run.engine.rows) > 50_000 else 50
    while not run.finished:
        effort.report("Iterating", len(run.objectives), run.stopping.iterations)
        run.advance(len(run.objectives) + stride - 1)
    return run


def _history(run: Run, keep_order: bool) -> History:
    design, sample = run.engine.design, run.engine.rows.sample(_CHECKED_ROWS)
    clusters = design.structure.clusters
    shares = ClusterModel(design, run.state).responsibilities(sample)
    position: Array
    if keep_order:
        position = np.arange(clusters)
    elif design.structure.gaussian_columns[:1] == [0]:
        position = run.state[1]["center"][:, 0]
    else:
        position = shares @ sample.x[:, 0] / shares.sum(axis=1)
    order = np.argsort(position, kind="stable")
    states = run.states | {len(run.objectives) - 1: run.state}
    stalled = clusters > 1 and overlaps(shares).min() > DUPLICATE_OVERLAP
    return History(
        design,
        {iteration: design.stored(state, order) for iteration, state in states.items()},
        np.array(run.objectives),
        run.settled and not stalled,
    )

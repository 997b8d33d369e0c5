"""The EM loop, and one run of it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from cwm_cli.core.engine import Engine
from cwm_cli.core.part import State

_STEPS = (1.0, 0.5, 0.25, 1 / 16, 1 / 256, 0.0)
_ROUNDING = 1e-12
_KEPT_VALUES = 4_000_000
_KEPT_STATES = 2_000


def iterate(engine: Engine, state: State) -> Iterator[tuple[State, float]]:
    """Yield the start and every later state, each with its own objective."""
    sums = engine.expect(state)
    while True:
        yield state, sums.objective
        floor = sums.objective - _ROUNDING * abs(sums.objective)
        for step in _STEPS:
            proposal = engine.refit(state, sums, step)
            outcome = engine.expect(proposal)
            if not engine.design.iterative or outcome.objective >= floor:
                break
        state, sums = proposal, outcome


@dataclass(frozen=True)
class Stopping:
    """Run exactly `iterations`, or until an iteration gains less than `tolerance` a row."""

    iterations: int | None = None
    tolerance: float = 1e-5
    limit: int = 2_000


@dataclass
class Run:
    """EM from one start, which can be paused. It keeps all objectives and a share of the states."""

    engine: Engine
    state: State
    stopping: Stopping
    objectives: list[float] = field(default_factory=list)
    states: dict[int, State] = field(default_factory=dict)
    failed: bool = False

    def __post_init__(self) -> None:
        self._steps = iterate(self.engine, self.state)
        self._stride = 1
        values = sum(value.size for params in self.state for value in params.values())
        self._capacity = int(np.clip(_KEPT_VALUES // values, 20, _KEPT_STATES))

    @property
    def objective(self) -> float:
        return -np.inf if self.failed else self.objectives[-1]

    @property
    def settled(self) -> bool:
        if len(self.objectives) < 2:
            return False
        gain = self.objectives[-1] - self.objectives[-2]
        if self.engine.design.structure.method == "classic":  # its objective may fall
            gain = abs(gain)
        return bool(gain < self.stopping.tolerance * len(self.engine.rows))

    @property
    def finished(self) -> bool:
        if self.stopping.iterations is not None:
            return self.failed or len(self.objectives) > self.stopping.iterations
        return self.failed or self.settled or len(self.objectives) > self.stopping.limit

    def advance(self, until: float = np.inf) -> "Run":
        """Go on to iteration `until`, or to the end."""
        try:
            while not self.finished and len(self.objectives) <= until:
                self._record(*next(self._steps))
            self.failed = self.failed or self._collapsed()
        except np.linalg.LinAlgError:
            self.failed = True
        return self

    def _record(self, state: State, objective: float) -> None:
        if len(self.objectives) % self._stride == 0:
            self.states[len(self.objectives)] = state
        if len(self.states) > self._capacity:
            self._stride *= 2
            self.states = {i: kept for i, kept in self.states.items() if i % self._stride == 0}
        self.state = state
        self.objectives.append(objective)
        self.failed = not math.isfinite(objective)

    def _collapsed(self) -> bool:
        design = self.engine.design
        if design.structure.method != "ml":
            return False
        counts = self.state[0]["weight"] * len(self.engine.rows)
        starved = self.finished and len(counts) > 1 and counts.min() < design.family.size + 2
        parts = zip(design.parts, self.state, strict=True)
        return bool(starved or any(part.collapsed(params) for part, params in parts))

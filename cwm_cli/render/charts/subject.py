"""A fit as the charts see it: its axes, where its rows go, and rows to predict at."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from cwm_cli.model import Fit, Model, Observations, Prediction
from cwm_cli.render.axis import Axis
from cwm_cli.render.marks import Mark, Probes
from cwm_cli.render.scene import Key, Panel

_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Chart:
    panel: Panel
    marks: Callable[[Model], list[Mark]]
    legend: list[Key] = field(default_factory=list)
    finale: list[Mark] = field(default_factory=list)  # joins the last frame


class Subject:
    def __init__(self, fit: Fit) -> None:
        self.fit, self.train, self.schema = fit, fit.train, fit.model.schema
        self.level = fit.spec.output.level
        self.band_name = f"{100 * self.level:g}% band"
        self.classes: tuple[str, ...] = self.schema.target.levels
        # Successes are shown as shares, and predicted for a typical number of trials.
        trials = self.train.trials
        self.trials = None if trials is None else float(np.ceil(np.median(trials)))

    @cached_property
    def input_axes(self) -> list[Axis]:
        return [
            Axis.of(variable, [variable.low, variable.high], pad=0.03)
            for variable in self.schema.inputs
        ]

    @cached_property
    def target_axis(self) -> Axis:
        target = self.schema.target
        if len(self.classes) == 2:
            axis = Axis(f"Probability that {target.name} is {self.classes[1]}", -0.1, 1.1)
        elif self.trials:
            axis = Axis(f"{target.name}, as a share of the trials", -0.05, 1.05)
        else:
            axis = Axis.of(target, self._target_reach(), pad=0.04)
            if self.fit.model.discrete and axis.kind == "number":
                axis = replace(axis, kind="count")
        return replace(axis, label=self.fit.spec.output.y_label or axis.label)

    def _target_reach(self) -> np.ndarray:
        """The target's range, and as much of the final band as lies near it."""
        extremes = np.array([self.train.y.min(), self.train.y.max()])
        if self.classes:
            return extremes
        near = Axis.of(self.schema.target, extremes, pad=0.2)
        x = self.train.x[[self.train.y.argmin(), self.train.y.argmax()]]
        x = np.vstack([x, self.train.thin(200).x])
        edges = self.fit.model.predict_array(x).interval(self.level)
        return np.append(extremes, np.clip(edges, near.low, near.high))

    @cached_property
    def influential(self) -> list[int]:
        """The inputs' indices, the most influential first."""
        names = [variable.name for variable in self.schema.inputs]
        return sorted(range(len(names)), key=lambda index: -self.fit.relevance.get(names[index], 0))

    @cached_property
    def typical(self) -> np.ndarray:
        """Each input's middle value, or its commonest category."""
        rows = self.train.thin(10_000).x
        middles = np.quantile(rows, 0.5, axis=0, method="nearest")
        for index, variable in enumerate(self.schema.inputs):
            if variable.kind == "category":
                middles[index] = np.bincount(rows[:, index].astype(int)).argmax()
        return middles

    def input_of(self, rows: Observations, index: int) -> np.ndarray:
        """Where rows go along an input's axis."""
        if self.input_axes[index].kind == "category":
            return rows.x[:, index] + 0.3 * jitter(rows.rows * (index + 2))
        return rows.x[:, index]

    def target_of(self, rows: Observations) -> np.ndarray:
        """Where rows go along the target's axis."""
        if self.classes:
            return rows.y + (0.05 if len(self.classes) == 2 else 0.2) * jitter(rows.rows)
        return rows.y if rows.trials is None else rows.y / np.maximum(rows.trials, 1)

    def varying(self, values: dict[int, np.ndarray]) -> np.ndarray:
        """Typical rows of inputs, except for the given values by input index."""
        rows = np.tile(self.typical, (len(next(iter(values.values()))), 1))
        for index, column in values.items():
            rows[:, index] = self.input_axes[index].snap(column)
        return rows

    def trials_for(self, inputs: np.ndarray) -> np.ndarray | None:
        return np.full(len(inputs), self.trials) if self.trials else None

    def predict(self, model: Model, inputs: np.ndarray) -> Prediction:
        return model.predict_array(inputs, self.trials_for(inputs))

    def shown(self, values: np.ndarray) -> np.ndarray:
        """Values that `predict` gave, on the target's axis."""
        return values / self.trials if self.trials else values

    def forecast(self, prediction: Prediction) -> np.ndarray:
        """A prediction's single best value on the target's axis."""
        if len(self.classes) == 2:
            return prediction.probabilities[:, 1]
        if self.classes:
            return prediction.probabilities.argmax(1).astype(float)
        return self.shown(prediction.mean)

    def relative_density(self, prediction: Prediction, heights: np.ndarray) -> np.ndarray:
        """Each row's density at heights (k, 1) or (k, n) on the target's axis, over its peak."""
        y = heights * (self.trials or 1)
        log_density = prediction.logpdf(np.rint(y) if self.fit.model.discrete else y)
        if self.target_axis.kind == "log":
            log_density = log_density + np.log(y)
        log_density = np.fmax(log_density, -1e30)
        return np.exp(log_density - log_density.max(0))

    def probes(self, values: dict[int, np.ndarray]) -> Probes:
        """Probes for a panel whose axes are one input and the target, or two inputs."""
        inputs = self.varying(values)
        axes = {index: self.input_axes[index] for index in values}
        captions = tuple(
            ", ".join(f"{axis.label} = {axis.describe(row[index])}" for index, axis in axes.items())
            for row in inputs
        )
        x, *others = values.values()
        return Probes(x, others[0] if others else None, inputs, captions)


def jitter(numbers: np.ndarray) -> np.ndarray:
    """An even scatter from −1 to 1 that is always the same for a row."""
    return 2 * (numbers * _GOLDEN % 1) - 1

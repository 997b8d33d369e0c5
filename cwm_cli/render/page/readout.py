"""What the page shows for the place that the reader points at."""

import math

import numpy as np

from cwm_cli.model import Model
from cwm_cli.render.axis import Axis
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.marks import Probes
from cwm_cli.render.scene import Panel

_POINTS = 40


class Readout:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        axis = Axis.of(subject.schema.target, []) if subject.classes else subject.target_axis
        name = "Probability" if subject.fit.model.discrete else "Density"
        self.panel = Panel(axis, Axis(name, 0, 1, "bare"))
        offset = max(abs(axis.low), abs(axis.high)) / (axis.high - axis.low)
        self.settings = {
            "band": subject.band_name,
            "classes": subject.classes,
            "digits": 4 + max(0, round(math.log10(offset))),
        }

    def answer(self, model: Model, probes: Probes) -> dict[str, np.ndarray]:
        """For each probe: `numbers` to print, a curve of `heights`, and the `span` of both."""
        subject, axis = self._subject, self.panel.x
        prediction = subject.predict(model, probes.inputs)
        if subject.classes:
            return {"numbers": prediction.probabilities.astype("<f4")}
        lower, upper = map(subject.shown, prediction.interval(subject.level))
        low, high = axis.place(lower), axis.place(upper)
        step = 1 / (subject.trials or 1) / (axis.high - axis.low) if model.discrete else 0
        margin = np.maximum(0.35 / subject.level**4 * (high - low), step)
        span = np.clip([low - margin, high + margin], 0, 1)
        heights = axis.value_at(np.linspace(span[0], span[1], _POINTS))
        return {
            "numbers": np.column_stack([subject.forecast(prediction), lower, upper]).astype("<f8"),
            "span": np.column_stack([*span, low, high]).astype("<f4"),
            "heights": (255 * subject.relative_density(prediction, heights).T).astype(np.uint8),
        }

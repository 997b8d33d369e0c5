"""Scatter plots that suit any number of inputs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from cwm_cli.render.axis import Axis
from cwm_cli.render.charts import keys
from cwm_cli.render.charts.points import (
    MOST_DOTS,
    Cloud,
    clustered_points,
    dot_radius,
    enclosing_ellipses,
    owners_of,
)
from cwm_cli.render.charts.subject import Chart, Subject
from cwm_cli.render.marks import Dots, Lines, Mark, Probes, bars
from cwm_cli.render.scene import Panel
from cwm_cli.render.theme import BAND, MUTED

if TYPE_CHECKING:
    from cwm_cli.model import Model, Observations

_MOST_BANDS = 250
_MOST_PROJECTED = 200_000


def observed_chart(subject: Subject) -> Chart:
    """Each row's target against its forecast, with the band around that forecast."""
    rows, up = subject.train.thin(2 * MOST_DOTS), subject.target_axis
    across = replace(up, label="Forecast")
    if len(subject.classes) == 2:
        across, up = up, Axis.of(subject.schema.target, [])
    elif subject.classes:
        across = Axis("Probability given to the observed class", -0.04, 1.04)
    panel = Panel(across, up, "Observed against forecast")
    if not subject.classes:
        ends = np.array([up.low, up.high])
        panel.backdrop = [Lines(ends, ends, MUTED, 1.2, dashed=True)]
    y = subject.target_of(rows)
    if len(subject.classes) == 2:
        y = rows.y + 5 * (y - rows.y)  # this axis has room for a wider jitter
    banded, probed = (
        np.unique(np.linspace(0, len(y) - 1, count, dtype=int)) for count in (_MOST_BANDS, 60)
    )
    captions = tuple(
        f"Row {row}, observed {up.describe(y[i])}"
        for i, row in zip(probed, rows.rows[probed], strict=True)
    )
    probes = Probes(y, y[probed], rows.x[probed], captions, subject.trials_for(probed))

    def marks(model: Model) -> list[Mark]:
        prediction = subject.predict(model, rows.x)
        x, owners = subject.forecast(prediction), owners_of(model, rows)
        if len(subject.classes) > 2:
            x = prediction.probabilities[np.arange(len(rows)), rows.y.astype(int)]
        points: Mark = Dots(x, y, None, owners, 0.85 * dot_radius(len(rows)))
        if len(rows) > MOST_DOTS:
            cloud = Cloud(panel, x, y)
            points = cloud.image(owners[cloud.delegates])
        drawn = [points, replace(probes, x=x[probed])]
        if subject.classes:
            return drawn
        lower, upper = subject.predict(model, rows.x[banded]).interval(subject.level)
        return [
            bars(x[banded], subject.shown(lower), subject.shown(upper), BAND, 3),
            *drawn,
            *panel.backdrop,
        ]

    return Chart(panel, marks, [] if subject.classes else [keys.area_key(subject.band_name)])


def clusters_chart(
    panel: Panel, rows: Observations, place: Callable[[Observations], tuple[np.ndarray, np.ndarray]]
) -> Chart:
    """Rows wherever `place` puts them, with an ellipse around each cluster's."""
    points = clustered_points(panel, rows, *place(rows))
    sample = rows.thin(MOST_DOTS)
    outlines = enclosing_ellipses(panel, sample, *place(sample))
    return Chart(panel, lambda model: [points(model), outlines(model)])


def projection_chart(subject: Subject) -> Chart:
    """The clusters on the inputs' two principal components, each input weighted by relevance."""
    rows = subject.train.thin(_MOST_PROJECTED)

    def positions(part: Observations) -> np.ndarray:
        axes = enumerate(subject.input_axes)
        return np.column_stack([axis.place(subject.input_of(part, index)) for index, axis in axes])

    everything = positions(rows)
    middle, spread = everything.mean(0), everything.std(0)
    relevance = [subject.fit.relevance.get(variable.name, 0) for variable in subject.schema.inputs]
    weights = np.sqrt(np.add(relevance, 0.01)) / np.where(spread > 1e-9, spread, np.inf)
    scaled = (everything - middle) * weights
    directions = np.linalg.eigh(scaled.T @ scaled).eigenvectors[:, :-3:-1]
    directions = directions * np.sign(directions[np.abs(directions).argmax(0), [0, 1]])

    def place(part: Observations) -> tuple[np.ndarray, np.ndarray]:
        x, y = ((positions(part) - middle) * weights @ directions).T
        return x, y

    x, y = (scaled @ directions).T
    across = Axis.spanning("First principal component", x, pad=0.08)
    up = Axis.spanning("Second component", y, pad=0.08)
    return clusters_chart(Panel(across, up, "Clusters among the inputs"), rows, place)

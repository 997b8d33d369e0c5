"""Scatter plots that suit any number of inputs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cwm_cli.model import Model, Observations
from cwm_cli.render.axis import Axis
from cwm_cli.render.charts import keys
from cwm_cli.render.charts.points import MOST_DOTS, clustered_points, enclosing_ellipses
from cwm_cli.render.charts.subject import Chart, Subject, jitter
from cwm_cli.render.marks import Lines, Mark, Probes, bars
from cwm_cli.render.scene import Panel
from cwm_cli.render.theme import BAND, MUTED

_MOST_BANDS, _MOST_PROBES = 250, 60
_MOST_PROJECTED = 200_000


def observed_chart(subject: Subject) -> Chart:
    """Each row's target against its forecast, with the band around that forecast."""
    rows, classes = subject.train.thin(2 * MOST_DOTS), subject.classes
    across, up = _observed_axes(subject)
    panel = Panel(across, up, "Observed against forecast")
    y = rows.y + 0.25 * jitter(rows.rows) if classes else subject.target_of(rows)
    banded, probed = _spread(len(rows), _MOST_BANDS), _spread(len(rows), _MOST_PROBES)
    captions = tuple(f"Row {rows.rows[i]}, observed {up.describe(y[i])}" for i in probed)
    ends = np.array([up.low, up.high])
    diagonal = Lines(ends, ends, MUTED, 1.2, dashed=True)

    def marks(model: Model) -> list[Mark]:
        prediction = subject.predict(model, rows.x)
        x = np.exp(prediction.logpdf(rows.y)) if len(classes) > 2 else subject.forecast(prediction)
        drawn = [
            clustered_points(panel, rows, x, y)(model),
            Probes(x[probed], y[probed], rows.x[probed], captions),
        ]
        if classes:
            return drawn
        edges = subject.predict(model, rows.x[banded]).interval(subject.level)
        lower, upper = map(subject.shown, edges)
        return [bars(x[banded], lower, upper, BAND, 3), *drawn, diagonal]

    return Chart(panel, marks, [] if classes else [keys.area_key(subject.band_name)])


def _observed_axes(subject: Subject) -> tuple[Axis, Axis]:
    axis = subject.target_axis
    if len(subject.classes) > 2:
        return Axis("Probability given to the observed class", -0.04, 1.04), axis
    if subject.classes:
        return axis, Axis.of(subject.schema.target, [])
    return replace(axis, label="Forecast"), axis


def _spread(length: int, most: int) -> np.ndarray:
    return np.linspace(0, length - 1, min(length, most), dtype=int)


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

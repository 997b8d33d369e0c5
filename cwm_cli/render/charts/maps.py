"""The forecast and its error over the plane of two inputs."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cwm_cli.model import Model
from cwm_cli.render.axis import Axis
from cwm_cli.render.charts.points import clustered_points, dot_radius, ellipses, enclosing_ellipses
from cwm_cli.render.charts.subject import Chart, Subject
from cwm_cli.render.marks import Dots, Image, Lines, Mark, shading
from cwm_cli.render.scene import ColorScale, Panel
from cwm_cli.render.theme import INK, PAPER, blend, ramp

_CELLS, _CLASS_CELLS = 48, 130
_PROBES = 10
_MOST_SPECKS = 1000


def map_charts(subject: Subject) -> list[Chart]:
    """The map of the forecast, and the map of its error."""
    train, output = subject.train, subject.fit.spec.output
    across, up = subject.input_axes
    across = replace(across, label=output.x_label or across.label)
    cells = _CLASS_CELLS if len(subject.classes) > 2 else _CELLS
    inputs = subject.varying(_lattice(across, up, cells))
    probes = subject.probes(_lattice(across, up, _PROBES))

    @lru_cache(maxsize=1)
    def surfaces(model: Model) -> np.ndarray:
        return _surfaces(subject, model, inputs).reshape(2, cells, cells)

    forecast_scale, error_scale = _scales(subject)
    error_title = "Chance of another class" if subject.classes else "Error (standard deviation)"
    forecast = Panel(across, up, f"Forecast: {subject.target_axis.label}", scale=forecast_scale)
    error = Panel(across, up, error_title, scale=error_scale, show_y=False)
    x, y = subject.input_of(train, 0), subject.input_of(train, 1)
    points = clustered_points(error, train, x, y)
    # The forecast's colours would fight with the clusters', so what lies on it is plain.
    stride = len(train) // _MOST_SPECKS + 1
    specks = Dots(x[::stride], y[::stride], INK, radius=0.5 * dot_radius(len(train)), alpha=0.5)
    outlines = lru_cache(maxsize=1)(_outliner(subject, forecast))

    def shaded(values: np.ndarray, scale: ColorScale) -> Image:
        return shading(scale.axis.place(values), across, up, scale.palette)

    def forecast_marks(model: Model) -> list[Mark]:
        values = surfaces(model)[0]
        image = shaded(values, forecast_scale)
        if len(subject.classes) > 2:  # smoothing would put other classes between two
            image = Image(values.astype(np.uint8), across, up, forecast_scale.palette, False)
        return [image, specks, replace(outlines(model), color=PAPER, width=1.5), probes]

    def error_marks(model: Model) -> list[Mark]:
        return [shaded(surfaces(model)[1], error_scale), points(model), outlines(model), probes]

    return [Chart(forecast, forecast_marks), Chart(error, error_marks)]


def _lattice(across: Axis, up: Axis, count: int) -> dict[int, np.ndarray]:
    return {0: np.tile(across.cells(count), count), 1: np.repeat(up.cells(count), count)}


def _surfaces(subject: Subject, model: Model, inputs: np.ndarray) -> np.ndarray:
    prediction = subject.predict(model, inputs)
    error = 1 - prediction.probabilities.max(1) if subject.classes else subject.shown(prediction.sd)
    return np.stack([subject.forecast(prediction), error])


def _scales(subject: Subject) -> tuple[ColorScale, ColorScale]:
    """Colours for the target's range, and for the final model's errors at the data."""
    rows, axis, steps = subject.train.thin(2000), subject.target_axis, 16
    _, errors = _surfaces(subject, subject.fit.model, rows.x)
    if len(subject.classes) > 2:
        steps = len(subject.classes)
    elif subject.classes:
        axis = Axis("", 0, 1)
    else:
        axis = Axis.spanning("", np.quantile(subject.target_of(rows), [0.005, 0.995]), axis.kind, 0)
    colors = tuple(blend(color, PAPER, 0.15) for color in ramp("viridis", 0.1, 0.96, steps))
    error_axis = Axis.spanning("", [0.9 * errors.min(), 1.3 * np.quantile(errors, 0.98)], pad=0)
    return ColorScale(axis, colors), ColorScale(error_axis, ramp("Greys", 0, 0.6, 12))


def _outliner(subject: Subject, panel: Panel) -> Callable[[Model], Lines]:
    """Each cluster's Gaussian region, or where it has none, the spread of its rows."""
    is_plain = not (subject.schema.series or subject.fit.spec.model.input_types)
    if not is_plain or "category" in (panel.x.kind, panel.y.kind):
        rows = subject.train.thin(2000)
        return enclosing_ellipses(panel, rows, subject.input_of(rows, 0), subject.input_of(rows, 1))

    def outlines(model: Model) -> Lines:
        x, y = (
            np.exp(values) if axis.kind == "log" else values
            for axis, values in zip((panel.x, panel.y), ellipses(*model.regions()), strict=True)
        )
        return Lines(x, y, width=2.2)

    return outlines

"""The forecast and its error over the plane of two inputs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from cwm_cli.render.axis import Axis
from cwm_cli.render.charts.points import MOST_DOTS, clustered_points, ellipses, enclosing_ellipses
from cwm_cli.render.charts.subject import Chart, Subject
from cwm_cli.render.marks import Image, Lines, Mark, shading
from cwm_cli.render.scene import ColorScale, Panel
from cwm_cli.render.theme import PAPER, blend, ramp

if TYPE_CHECKING:
    from cwm_cli.model import Model

_CELLS = 44
_PROBES = 10


def map_charts(subject: Subject) -> list[Chart]:
    """The map of the forecast, and the map of its error."""
    train, output = subject.train, subject.fit.spec.output
    across, up = subject.input_axes
    across = replace(across, label=output.x_label or across.label)
    inputs = subject.varying(_lattice(across, up, _CELLS))
    probes = subject.probes(_lattice(across, up, _PROBES))

    @lru_cache(maxsize=1)
    def surfaces(model: Model) -> np.ndarray:
        return _surfaces(subject, model, inputs).reshape(2, _CELLS, _CELLS)

    forecast_scale, error_scale = _scales(subject)
    error_title = "Chance of another class" if subject.classes else "Error (standard deviation)"
    forecast = Panel(across, up, f"Forecast: {subject.target_axis.label}", scale=forecast_scale)
    error = Panel(across, up, error_title, scale=error_scale, show_y=False)
    points = clustered_points(
        forecast, train, subject.input_of(train, 0), subject.input_of(train, 1)
    )
    outlines = lru_cache(maxsize=1)(_outliner(subject, forecast))

    def marks(model: Model, which: int, scale: ColorScale) -> list[Mark]:
        shares = scale.axis.place(surfaces(model)[which])
        image = shading(shares, across, up, scale.palette)
        if len(subject.classes) > 2 and not which:  # no contours of other classes between two
            image = Image(surfaces(model)[0].astype(np.uint8), across, up, scale.palette, False)
        # A density image would hide the forecast, so many rows go over the error alone.
        data = [points(model)] if which or len(train) <= MOST_DOTS else []
        halos = replace(outlines(model), color=PAPER, width=4.4, alpha=0.8)
        return [image, *data, halos, outlines(model), probes]

    return [
        Chart(forecast, lambda model: marks(model, 0, forecast_scale)),
        Chart(error, lambda model: marks(model, 1, error_scale)),
    ]


def _lattice(across: Axis, up: Axis, count: int) -> dict[int, np.ndarray]:
    return {0: np.tile(across.cells(count), count), 1: np.repeat(up.cells(count), count)}


def _surfaces(subject: Subject, model: Model, inputs: np.ndarray) -> np.ndarray:
    prediction = subject.predict(model, inputs)
    error = 1 - prediction.probabilities.max(1) if subject.classes else subject.shown(prediction.sd)
    return np.stack([subject.forecast(prediction), error])


def _scales(subject: Subject) -> tuple[ColorScale, ColorScale]:
    """Pale colours, so that the clusters' stand out, over the final model's range at the data."""
    rows, axis, steps = subject.train.thin(2000), subject.target_axis, 16
    _, errors = _surfaces(subject, subject.fit.model, rows.x)
    if len(subject.classes) > 2:
        steps = len(subject.classes)
    elif subject.classes:
        axis = Axis("", 0, 1)
    else:
        axis = Axis.spanning("", np.quantile(subject.target_of(rows), [0.005, 0.995]), axis.kind, 0)
    colors = tuple(blend(color, PAPER, 0.35) for color in ramp("cividis", 0, 1, steps))
    error_axis = Axis.spanning("", [0, 1.5 * np.quantile(errors, 0.95)], pad=0)
    return ColorScale(axis, colors), ColorScale(error_axis, ramp("bone_r", 0, 0.55))


def _outliner(subject: Subject, panel: Panel) -> Callable[[Model], Lines]:
    """Each cluster's Gaussian region, or where it has none, the spread of its rows."""
    if "category" in (panel.x.kind, panel.y.kind) or subject.fit.spec.model.input_types:
        rows = subject.train.thin(2000)
        return enclosing_ellipses(panel, rows, subject.input_of(rows, 0), subject.input_of(rows, 1))

    def outlines(model: Model) -> Lines:
        x, y = (
            np.exp(values) if axis.kind == "log" else values
            for axis, values in zip((panel.x, panel.y), ellipses(*model.regions()), strict=True)
        )
        return Lines(x, y, width=2.2)

    return outlines

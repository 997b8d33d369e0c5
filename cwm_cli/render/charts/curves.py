"""The prediction along one input, and the clusters' densities under it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cwm_cli.model import Model
from cwm_cli.render.axis import Axis
from cwm_cli.render.charts import keys
from cwm_cli.render.charts.points import MOST_DOTS, clustered_points, grey_points
from cwm_cli.render.charts.subject import Chart, Subject
from cwm_cli.render.marks import Areas, Lines, Mark, band, bars, shading
from cwm_cli.render.scene import Key, Panel
from cwm_cli.render.theme import BAND, FAINT, INK, MUTED, PAPER, blend

_POINTS = 160
_REGION = np.exp(-2)  # a bell's height two standard deviations from its centre
_SHADES = ("#ffffff00", *(blend(PAPER, "#7d8ba1", step / 11) for step in range(1, 12)))


@dataclass(frozen=True)
class Layers:
    """A way to show the prediction: marks to go under the data, and marks to go over it."""

    marks: Callable[[Model], tuple[list[Mark], list[Mark]]]
    legend: list[Key]


Look = Callable[[Subject, int], Layers]  # for the input at an index


def band_look(subject: Subject, index: int, points: int = _POINTS) -> Layers:
    """The forecast and its band; for classes, their probabilities."""
    x = subject.input_axes[index].grid(points)
    inputs = subject.varying({index: x})
    edge_color = FAINT if len(subject.train) <= MOST_DOTS else MUTED  # to show over an image

    def numbers(model: Model) -> tuple[list[Mark], list[Mark]]:
        prediction = subject.predict(model, inputs)
        edges = subject.shown(np.array(prediction.interval(subject.level)))
        curve = Lines(x, subject.forecast(prediction), INK, 2.6)
        return [band(x, edges[0], edges[1], BAND)], [Lines(x, edges, edge_color, 1), curve]

    def two_classes(model: Model) -> tuple[list[Mark], list[Mark]]:
        return [], [Lines(x, subject.forecast(subject.predict(model, inputs)), INK, 3)]

    def classes(model: Model) -> tuple[list[Mark], list[Mark]]:
        halves = 0.46 * subject.predict(model, inputs).probabilities.T
        return [band(x, row - half, row + half, _SHADES[4]) for row, half in enumerate(halves)], []

    if len(subject.classes) > 2:
        return Layers(classes, [keys.area_key("probability, by thickness", _SHADES[4])])
    if subject.classes:
        return Layers(two_classes, [keys.line_key("probability")])
    return Layers(numbers, [keys.line_key("forecast"), keys.area_key(subject.band_name)])


def density_look(subject: Subject, index: int) -> Layers:
    """The conditional density, which shows each branch where a mean would run between them."""
    across, up = subject.input_axes[index], subject.target_axis
    inputs = subject.varying({index: across.cells(80)})

    def marks(model: Model) -> tuple[list[Mark], list[Mark]]:
        profile = subject.relative_density(subject.predict(model, inputs), up.cells(110)[:, None])
        return [shading(profile**0.7, across, up, _SHADES)], []

    return Layers(marks, [keys.shading_key("predicted density", _SHADES)])


def error_bar_look(subject: Subject, index: int) -> Layers:
    """The textbook's picture: the forecast and one standard deviation at each row."""
    rows = subject.train.thin(200)
    x = subject.input_of(rows, index)
    grid = subject.input_axes[index].grid(_POINTS)
    inputs = np.concatenate([rows.x, subject.varying({index: grid})])

    def marks(model: Model) -> tuple[list[Mark], list[Mark]]:
        prediction = subject.predict(model, inputs)
        mean, sd = subject.forecast(prediction), subject.shown(prediction.sd)
        lower, upper = (mean - sd)[: len(x)], (mean + sd)[: len(x)]
        return [bars(x, lower, upper, MUTED, 1)], [Lines(grid, mean[len(x) :], INK, 2)]

    sample = bars(np.array([0.2, 0.5, 0.8]), np.zeros(3), np.ones(3), MUTED, 1)
    return Layers(marks, [keys.line_key("forecast", width=2), Key("± 1 sd", [sample])])


def fit_chart(subject: Subject, look: Look) -> Chart:
    """The only input against the target, with the data and each local model over its region."""
    across, train, truth = subject.input_axes[0], subject.train, subject.fit.truth
    panel = Panel(across, subject.target_axis, show_x=False)
    x = across.grid(_POINTS)
    inputs = subject.varying({0: x})
    layers = look(subject, 0)
    points = clustered_points(panel, train, subject.input_of(train, 0), subject.target_of(train))
    steady: list[Mark] = [subject.probes({0: across.cells(41)})]
    legend = list(layers.legend)
    if truth:
        steady.append(Lines(x, truth(inputs), INK, 1.5, dashed=True))
        legend.append(keys.line_key("true curve", width=1.5, dashed=True))

    def local_models(model: Model) -> list[Mark]:
        if len(subject.classes) > 2:
            return []
        densities = _densities(model, across, inputs)
        means = subject.shown(model.local_means(inputs, subject.trials_for(inputs)))
        is_near = densities > _REGION * densities.max(1, keepdims=True)
        return [Lines(x, np.where(is_near, means, np.nan), width=_width(model, 4.2))]

    def marks(model: Model) -> list[Mark]:
        under, over = layers.marks(model)
        return [*under, points(model), *steady, *local_models(model), *over]

    return Chart(panel, marks, legend)


def densities_chart(subject: Subject) -> Chart:
    """Each cluster's weighted density along the only input."""
    across, fit = subject.input_axes[0], subject.fit
    x = across.grid(_POINTS)
    inputs = subject.varying({0: x})
    last = len(fit.iterations) - 1
    peaks = [_densities(fit.at(last * part // 8), across, inputs).max() for part in range(9)]
    top = 1.08 * min(max(peaks), 1.6 * peaks[-1]) or 1.0
    up = Axis("Density", 0, top, "bare" if across.kind == "time" else "number")
    outline_x = np.concatenate([x[:1], x, x[-1:]])

    def marks(model: Model) -> list[Mark]:
        densities = _densities(model, across, inputs)
        outlines = np.zeros((len(densities), len(outline_x)))
        outlines[:, 1:-1] = densities
        tops = np.where(densities > 0.003 * top, densities, np.nan)
        return [Areas(outline_x, outlines, alpha=0.18), Lines(x, tops, width=_width(model, 2.2))]

    return Chart(Panel(replace(across, label=fit.spec.output.x_label or across.label), up), marks)


def slice_chart(subject: Subject, index: int, leads: bool) -> Chart:
    """The prediction along one of several inputs, with the others at typical values."""
    across, train = subject.input_axes[index], subject.train
    panel = Panel(across, subject.target_axis, "Other inputs fixed" if leads else "", show_y=leads)
    panel.backdrop = [grey_points(panel, subject.input_of(train, index), subject.target_of(train))]
    layers = band_look(subject, index, points=60)
    probes = subject.probes({index: across.cells(15)})

    def marks(model: Model) -> list[Mark]:
        under, over = layers.marks(model)
        # The data is part of the backdrop, so the band has to let it show through.
        veils = [replace(area, color=MUTED, alpha=0.2) for area in under if isinstance(area, Areas)]
        return [*veils, *over, probes]

    return Chart(panel, marks, layers.legend)


def _densities(model: Model, axis: Axis, inputs: np.ndarray) -> np.ndarray:
    """Densities along an axis; on a log axis, per decade, so that areas still show weights."""
    densities = np.nan_to_num(model.densities(inputs))
    return densities * inputs[:, 0] * np.log(10) if axis.kind == "log" else densities


def _width(model: Model, widest: float) -> float:
    return widest if model.clusters <= 12 else 0.65 * widest

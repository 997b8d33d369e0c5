"""A series in time: its one-step forecast, and at the end a fan of future paths."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from cwm_cli.render.axis import Axis
from cwm_cli.render.charts import keys
from cwm_cli.render.charts.points import dot_radius, owners_of
from cwm_cli.render.charts.subject import Chart, Subject
from cwm_cli.render.marks import Dots, Lines, Mark, Probes, band
from cwm_cli.render.scene import Panel
from cwm_cli.render.theme import ACCENT, BAND, INK, MUTED, PAPER, blend

if TYPE_CHECKING:
    from cwm_cli.model import Model, Observations

_MOST_STEPS = 120  # of the past; more would blur together
_PATHS = 30
_FAN = blend(PAPER, ACCENT, 0.2)


def timeline_chart(subject: Subject) -> Chart:
    fit, series = subject.fit, subject.schema.series
    assert series
    rows = subject.train.take(np.arange(len(subject.train))[-_MOST_STEPS:])
    times, y = _times(rows), subject.target_of(rows)
    steps = max(len(rows) // 4, 2)
    future = None if subject.classes else fit.future(steps)
    ahead = times[-1:]
    if future:
        ahead = times[-1] + np.arange(1, steps + 1) if rows.times is None else future.times
    span = [times[0], ahead[-1]]
    across = (
        Axis.of(series.time, span, 0.01)
        if series.time
        else Axis.spanning("Row", span, "count", 0.01)
    )
    across = replace(across, label=fit.spec.output.x_label or across.label)
    up = subject.target_axis
    legend = [keys.line_key("one-step forecast", width=2)]
    fan: list[Mark] = []
    if future:
        lower, upper = future.interval(subject.level)
        fan = _fan(ahead, (times[-1], y[-1]), future.paths, future.mean, lower, upper, subject)
        legend.append(keys.area_key("future paths", _FAN))
        if not subject.trials:
            reach = [
                *subject.train.y[[subject.train.y.argmin(), subject.train.y.argmax()]],
                *lower,
                *upper,
            ]
            up = Axis.spanning(up.label, reach, up.kind)
        if fit.holdout:
            later = fit.holdout.take(np.flatnonzero(_times(fit.holdout) <= ahead[-1]))
            fan.append(Dots(_times(later), subject.target_of(later), MUTED, radius=3.4))
            legend.append(keys.dot_key("held out", MUTED))
    captions = tuple(f"{across.label} = {across.describe(time)}" for time in times)
    probes = Probes(times, None, rows.x, captions, subject.trials_for(rows.x))

    def marks(model: Model) -> list[Mark]:
        prediction = subject.predict(model, rows.x)
        dots = Dots(times, y, None, owners_of(model, rows), 0.85 * dot_radius(len(rows)))
        drawn: list[Mark] = [Lines(times, subject.forecast(prediction), INK, 1.6), dots, probes]
        if subject.classes:
            return drawn
        lower, upper = map(subject.shown, prediction.interval(subject.level))
        return [band(times, lower, upper, BAND), *drawn]

    if not subject.classes:
        legend.insert(1, keys.area_key(subject.band_name))
    return Chart(Panel(across, up), marks, legend, lambda: fan)


def _times(rows: Observations) -> np.ndarray:
    return np.asarray(rows.rows if rows.times is None else rows.times, dtype=float)


def _fan(
    ahead: np.ndarray,
    origin: tuple[float, float],
    paths: np.ndarray,
    mean: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    subject: Subject,
) -> list[Mark]:
    x = np.append(origin[0], ahead)

    def joined(values: np.ndarray) -> np.ndarray:
        return np.insert(subject.shown(values).astype(float), 0, origin[1], axis=-1)

    return [
        band(x, joined(lower), joined(upper), _FAN),
        Lines(x, joined(paths[:_PATHS]), ACCENT, 0.8, alpha=0.3),
        Lines(x, joined(mean), ACCENT, 2.6),
    ]

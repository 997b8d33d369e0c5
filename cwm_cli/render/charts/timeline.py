"""A series in time: its one-step forecast, and at the end a fan of future paths."""

import numpy as np

from cwm_cli.model import Forecast, Model, Observations
from cwm_cli.render.axis import Axis
from cwm_cli.render.charts import keys
from cwm_cli.render.charts.points import dot_radius, owners_of
from cwm_cli.render.charts.subject import Chart, Subject
from cwm_cli.render.marks import Dots, Lines, Mark, Probes, band
from cwm_cli.render.scene import Key, Panel
from cwm_cli.render.theme import ACCENT, BAND, INK, MUTED, PAPER, blend

_MOST_STEPS, _MOST_TURNS = 120, 40  # of the past; more would blur together
_PATHS = 20
_FAN = blend(PAPER, ACCENT, 0.18)


def timeline_chart(subject: Subject) -> Chart:
    rows = _recent(subject.train)
    times, y = _times(rows), subject.target_of(rows)
    future = None if subject.classes else subject.fit.future(max(len(rows) // 4, 2))
    legend = [keys.line_key("one-step forecast", width=2)]
    legend += [] if subject.classes else [keys.area_key(subject.band_name)]
    up, ahead, fan = subject.target_axis, times[-1:], list[Mark]()
    if future:
        ahead = (
            times[-1] + 1 + np.arange(len(future.mean)) if future.times is None else future.times
        )
        fan, fan_legend = _fan(subject, future, np.append(times[-1], ahead), y[-1])
        legend += fan_legend
        reach = np.append(future.interval(subject.level), [up.low, up.high])
        up = Axis.spanning(up.label, reach, up.kind, pad=0.01)
    across = _time_axis(subject, times[0], ahead[-1])
    captions = tuple(f"{across.label} = {across.describe(time)}" for time in times)
    probes = Probes(times, None, rows.x, captions)

    def marks(model: Model) -> list[Mark]:
        prediction = subject.predict(model, rows.x)
        dots = Dots(times, y, None, owners_of(model, rows), 0.85 * dot_radius(len(rows)))
        drawn: list[Mark] = [Lines(times, subject.forecast(prediction), INK, 1.6), dots, probes]
        if subject.classes:
            return drawn
        lower, upper = map(subject.shown, prediction.interval(subject.level))
        return [band(times, lower, upper, BAND), *drawn]

    return Chart(Panel(across, up), marks, legend, fan)


def _recent(train: Observations) -> Observations:
    """The end of the series, in order of time: as much as can be told apart."""
    rows = train.take(np.argsort(_times(train), kind="stable")[-_MOST_STEPS:])
    turns = np.flatnonzero(np.diff(np.diff(rows.y) > 0))
    return rows.take(slice(turns[-_MOST_TURNS], None)) if len(turns) > _MOST_TURNS else rows


def _times(rows: Observations) -> np.ndarray:
    return np.asarray(rows.rows if rows.times is None else rows.times, dtype=float)


def _time_axis(subject: Subject, start: float, end: float) -> Axis:
    time = subject.schema.series and subject.schema.series.time
    name, kind = (time.name, time.kind) if time else ("Row", "count")
    return Axis.spanning(subject.fit.spec.output.x_label or name, [start, end], kind, pad=0.01)


def _fan(
    subject: Subject, future: Forecast, times: np.ndarray, origin: float
) -> tuple[list[Mark], list[Key]]:
    """Paths from the last training value, and the held-out values that really followed it."""

    def joined(values: np.ndarray) -> np.ndarray:
        return np.insert(values.astype(float), 0, origin, axis=-1)

    lower, upper = future.interval(subject.level)
    marks: list[Mark] = [
        band(times, joined(lower), joined(upper), _FAN),
        Lines(times, joined(future.paths[:_PATHS]), ACCENT, 0.8, alpha=0.25),
        Lines(times, joined(future.mean), ACCENT, 2.6),
    ]
    legend = [keys.area_key("future paths", _FAN)]
    holdout = subject.fit.holdout
    if holdout and _times(holdout).min() > times[0]:  # not a fresh draw, which has its own past
        later = holdout.take(np.flatnonzero(_times(holdout) <= times[-1]))
        marks.append(Dots(_times(later), later.y, MUTED, radius=3.8))
        legend.append(keys.dot_key("held out", MUTED))
    return marks, legend

"""Plays the histories of one or more fits, in step, through their charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from cwm_cli.model import Fit, Model
from cwm_cli.render.charts.keys import cluster_keys
from cwm_cli.render.charts.objective import ObjectiveCurve
from cwm_cli.render.charts.subject import Chart
from cwm_cli.render.marks import has_cluster_colors
from cwm_cli.render.scene import Drawing, Film, Frame, Row, Scene
from cwm_cli.render.timing import HOLD_MS, kept_index, schedule


@dataclass(frozen=True)
class Track:
    """A fit, and the charts that show it."""

    fit: Fit
    charts: list[Chart]


def play(
    tracks: Sequence[Track], rows: list[Row], title: str, subtitle: str, frame_ms: int | str
) -> Film:
    """The film of the tracks' histories. Ensembles get a frame of their own at the end."""
    fits = [track.fit for track in tracks]
    iterations, durations = schedule(fits, frame_ms)
    captions = [f"Iteration {iteration} of {iterations[-1]}" for iteration in iterations]
    if any(fit.model.is_ensemble for fit in fits):
        iterations, durations = [*iterations, iterations[-1]], [*durations, durations[-1]]
        captions.append("The whole ensemble")
    durations[-1] += HOLD_MS
    objective = ObjectiveCurve(fits[0], iterations) if len(fits) == 1 else None

    @cache
    def state(number: int, index: int | None) -> tuple[Model, Drawing]:
        """A track at one of its kept states, or without an index, at its saved model."""
        fit, charts = tracks[number].fit, tracks[number].charts
        if index is None:
            return fit.model, {c.panel: [*c.marks(fit.model), *c.finale] for c in charts}
        model = fit.at(index)
        return model, {chart.panel: chart.marks(model) for chart in charts}

    def frame(step: int) -> Frame:
        drawing: Drawing = {objective.panel: objective.marks(step)} if objective else {}
        is_last = step == len(iterations) - 1
        for number, fit in enumerate(fits):
            model, marks = state(number, None if is_last else kept_index(fit, iterations[step]))
            drawing |= marks
        return Frame(drawing, captions[step], model if len(fits) == 1 else None)

    clusters = max(fit.at(0).clusters for fit in fits)
    marks = (mark for drawn in state(0, 0)[1].values() for mark in drawn)
    shows_clusters = any(map(has_cluster_colors, marks))
    keys = {key.label: key for track in tracks for chart in track.charts for key in chart.legend}
    legend = [*keys.values(), *(cluster_keys(clusters) if shows_clusters else [])]
    scene = Scene(title, subtitle, rows, legend, objective.panel if objective else None, clusters)
    return Film(scene, durations, frame)

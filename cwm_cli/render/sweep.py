"""A sweep's pictures and report."""

import math
from pathlib import Path

import numpy as np

from cwm_cli.model import Sweep, SweepRun
from cwm_cli.render.axis import Axis
from cwm_cli.render.charts.scores import lines_of, score_rows
from cwm_cli.render.charts.subject import Chart, Subject
from cwm_cli.render.page.sweep_report import write_sweep_report
from cwm_cli.render.playback import Track, play
from cwm_cli.render.scene import Film, Row, Scene
from cwm_cli.render.views import choose_view
from cwm_cli.render.views.view import View
from cwm_cli.render.wording import setting
from cwm_cli.render.writers import animating, write_stills, writing
from cwm_cli.spec.wording import counted

_MOST_COLUMNS, _MOST_LINES = 6, 4


def draw_sweep(sweep: Sweep, folder: Path) -> None:
    """Write the plot of the scores, and each of the spec's `output.formats`, into a folder."""
    formats, size, stem = sweep.spec.output.formats, sweep.spec.output.size, folder / "sweep"
    if not formats:
        return
    scores = Film.still(Scene(*_heading(sweep), *score_rows(sweep)))
    fits = sweep_film(sweep) if {"gif", "mp4", "html"}.intersection(formats) else None
    with writing(folder), animating(fits or scores, size, stem, formats if fits else ()):
        write_stills(scores, size, stem, formats)
        if "html" in formats:
            write_sweep_report(folder / "report.html", sweep, fits, scores)


def sweep_film(sweep: Sweep) -> Film | None:
    """The fits side by side and in step, if any run succeeded."""
    grid = _grid(sweep)
    subjects = {id(run): Subject(run.fit) for line in grid for run in line if run.fit}
    if not subjects:
        return None
    lead = next((run for line in grid for run in line if run.best and run.fit), None)
    view = choose_view(subjects[id(lead)] if lead else next(iter(subjects.values())))
    cells = [[_cell(run, subjects[id(run)], view) for run in line] for line in grid]
    depth = min(len(cell) for line in cells for cell in line)
    rows = [
        Row([cell[level][1].panel for cell in line], line[0][level][0], max(map(len, grid)))
        for line in cells
        for level in range(depth)
    ]
    tracks = [
        Track(subjects[id(run)].fit, [chart for _, chart in cell[:depth]])
        for runs, line in zip(grid, cells, strict=True)
        for run, cell in zip(runs, line, strict=True)
    ]
    _share_axes(rows, depth)
    for row in rows:
        for panel in row.panels:
            panel.weight = max(0.55, row.columns**-0.35)
    title, subtitle = _heading(sweep)
    subtitle += f"; {len(tracks)} shown" if len(tracks) < len(sweep.runs) else ""
    subtitle += "\n★ marks the best held-out score on the same data" if lead else ""
    return play(tracks, rows, title, subtitle, sweep.spec.output.frame_ms)


def _heading(sweep: Sweep) -> tuple[str, str]:
    subtitle = f"{counted(len(sweep.runs), 'run')}, varying {' and '.join(sweep.keys)}"
    return sweep.spec.output.title or sweep.spec.name, subtitle


def _grid(sweep: Sweep) -> list[list[SweepRun]]:
    """Sizes across and the other keys down; where that does not fit, a near square."""
    lines = [[run for run in runs if run.fit] for runs in lines_of(sweep).values()]
    lines = [line for line in lines if line]
    if not lines or (1 < len(lines) <= _MOST_LINES and max(map(len, lines)) <= _MOST_COLUMNS):
        return lines
    runs = [run for line in lines for run in line]
    spread = np.linspace(0, len(runs) - 1, min(len(runs), _MOST_COLUMNS * _MOST_LINES), dtype=int)
    for index in (index for index, run in enumerate(runs) if run.best):
        spread[np.abs(spread - index).argmin()] = index
    runs = [runs[index] for index in spread]
    columns = max(math.ceil(math.sqrt(len(runs))), math.ceil(len(runs) / _MOST_LINES))
    return [runs[start : start + columns] for start in range(0, len(runs), columns)]


def _cell(run: SweepRun, subject: Subject, view: View) -> list[tuple[float, Chart]]:
    """A run's column of charts, with their heights."""
    view = view if view.can_show(subject.schema) else choose_view(subject)
    cell = [(height, charts[0]) for height, charts in view.arrange(subject)[: view.sweep_rows]]
    cell[0][1].panel.title = setting(run.values) + (" ★" if run.best else "")
    return cell


def _share_axes(rows: list[Row], depth: int) -> None:
    """Give like panels the same axes, and tick those only at the left and the bottom."""
    for level in range(depth):
        panels = [panel for row in rows[level::depth] for panel in row.panels]
        across, up = _common([p.x for p in panels]), _common([p.y for p in panels])
        for row in rows[level::depth]:
            is_bottom = row is rows[level::depth][-1]
            for column, panel in enumerate(row.panels):
                panel.x, panel.y = across or panel.x, up or panel.y
                panel.show_x = level == depth - 1 and (is_bottom or not across)
                panel.show_y = column == 0 or not up


def _common(axes: list[Axis]) -> Axis | None:
    """One axis that covers them all, if they show the same quantity."""
    if len({(axis.label, axis.kind, axis.levels) for axis in axes}) > 1:
        return None
    low, high = min(axis.low for axis in axes), max(axis.high for axis in axes)
    return Axis(axes[0].label, low, high, axes[0].kind, axes[0].levels)

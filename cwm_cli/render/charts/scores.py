"""A sweep's held-out score and BIC against the size of the model."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from cwm_cli.model import Sweep, SweepRun
from cwm_cli.render.axis import Axis
from cwm_cli.render.charts import keys
from cwm_cli.render.marks import Dots, Lines, Mark, bars
from cwm_cli.render.scene import Key, Panel, Row
from cwm_cli.render.theme import INK, PAPER, cluster_color
from cwm_cli.render.wording import setting

_MOST_NAMED = 12


def size_key(sweep: Sweep) -> str:
    """The key that runs from left to right: the size, unless only others vary."""
    varying = [key for key in sweep.keys if len({run.values[key] for run in sweep.runs}) > 1]
    choices = varying or sweep.keys
    return "clusters" if "clusters" in choices else choices[0]


def lines_of(sweep: Sweep) -> dict[str, list[SweepRun]]:
    """The runs, grouped and named by their other varied keys."""
    groups, key = defaultdict(list), size_key(sweep)
    for run in sweep.runs:
        groups[setting({k: value for k, value in run.values.items() if k != key})].append(run)
    return groups


def score_rows(sweep: Sweep) -> tuple[list[Row], list[Key]]:
    """The two panels, one above the other, and their legend."""
    key, groups = size_key(sweep), lines_of(sweep)
    across, places = _size_axis(key, [run.values[key] for run in sweep.runs])
    nll_marks: list[Mark] = []
    bic_marks: list[Mark] = []
    legend = []
    for index, (name, runs) in enumerate(groups.items()):
        color, runs = cluster_color(index), sorted(runs, key=lambda run: places[run.values[key]])
        x = np.array([places[run.values[key]] for run in runs])
        nll, error, bic = np.array([_scores(run) for run in runs], dtype=float).T
        is_best = np.array([run.best for run in runs])
        nll_marks += [bars(x, nll - error, nll + error, color, 2), Lines(x, nll, color, 2.4)]
        nll_marks += [Dots(x[is_best], nll[is_best], INK, radius=10), Dots(x, nll, color, radius=6)]
        bic_marks += [Lines(x, bic, color, 2.4), Dots(x, bic, color, radius=6)]
        if name and len(groups) <= _MOST_NAMED:
            legend.append(keys.line_key(name, color))
    nll_panel = _panel(across, "Held-out NLL", "Held-out score (lower is better)", nll_marks)
    bic_panel = _panel(across, "BIC", "BIC (lower is better)", bic_marks)
    middle = np.array([0.5])
    sample = bars(middle, middle - 0.5, middle + 0.5, INK, 2)
    ring: list[Mark] = [
        Dots(middle, middle, INK, radius=7.5),
        Dots(middle, middle, PAPER, radius=4),
    ]
    legend += [Key("± 1 standard error", [sample], 10), Key("best", ring, 16)]
    return [Row([replace(nll_panel, show_x=False)], 1.3), Row([bic_panel])], legend


def _scores(run: SweepRun) -> tuple[float | None, ...]:
    return run.holdout_nll, run.holdout_se, run.fit.bic if run.fit else None


def _size_axis(key: str, values: list[str]) -> tuple[Axis, dict[str, float]]:
    """Whole numbers go on a number line; anything else is evenly spaced."""
    levels = tuple(dict.fromkeys(values))
    if len(levels) > 1 and all(level.isdecimal() for level in levels):
        places = {level: float(level) for level in levels}
        return Axis.spanning(key, list(places.values()), "count"), places
    axis = Axis(key, -0.5, len(levels) - 0.5, "category", levels)
    return axis, {level: float(index) for index, level in enumerate(levels)}


def _panel(across: Axis, label: str, title: str, marks: list[Mark]) -> Panel:
    values = np.concatenate([mark.y for mark in marks if isinstance(mark, Lines)])
    return Panel(across, Axis.spanning(label, values, pad=0.08), title, marks)

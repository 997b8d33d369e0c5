"""Still plots by which to judge a finished fit."""

from dataclasses import replace

import numpy as np

from cwm_cli.model import Fit, Observations, Prediction
from cwm_cli.render.axis import Axis
from cwm_cli.render.charts.points import dot_radius, owners_of
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.marks import Dots, Lines, Mark
from cwm_cli.render.scene import Panel
from cwm_cli.render.theme import ACCENT, MUTED

_DIAGONAL = Lines(np.array([0, 1]), np.array([0, 1]), MUTED, 1.2, dashed=True)


def convergence_panel(fit: Fit) -> Panel:
    x = np.unique(np.geomspace(1, len(fit.objective), 500).round().astype(int)) - 1
    y = fit.objective[x]
    across, up = Axis.spanning("Iteration", x, "count"), Axis.spanning("Objective", y)
    return Panel(across, up, "Convergence", [Lines(x, y, ACCENT, 2.4)])


def calibration_panel(subject: Subject, rows: Observations, prediction: Prediction) -> Panel:
    """What the model promised against what happened; an honest model follows the diagonal."""
    if subject.classes:
        labels = "Probability of the likeliest class", "Share correct"
        sureness = prediction.probabilities.max(1)
        is_right = prediction.probabilities.argmax(1) == rows.y
        groups = np.array_split(np.argsort(sureness), np.clip(len(rows) // 20, 1, 10))
        x, y = np.array([(sureness[group].mean(), is_right[group].mean()) for group in groups]).T
    else:
        labels = "Level of the band", "Share of rows inside"
        ranks = prediction.cdf(rows.y)
        if subject.fit.model.discrete:  # a count spans a range of ranks; draw one from it
            chance = np.exp(prediction.logpdf(rows.y))
            ranks = ranks - np.random.default_rng(0).random(len(rows)) * chance
        x = np.linspace(0, 1, 21)
        y = (np.abs(2 * ranks - 1) <= x[:, None]).mean(1)
    marks: list[Mark] = [_DIAGONAL, Lines(x, y, ACCENT, 2.4), Dots(x, y, ACCENT, radius=3.2)]
    return Panel(Axis(labels[0], -0.03, 1.03), Axis(labels[1], -0.03, 1.03), "Calibration", marks)


def residual_panel(subject: Subject, rows: Observations, prediction: Prediction) -> Panel:
    if subject.classes:
        probabilities = prediction.probabilities
        x, y = rows.rows, 1 - probabilities[np.arange(len(rows)), rows.y.astype(int)]
        across, label = Axis.spanning("Row", x, "count"), "1 − p(observed class)"
    else:
        x, y = prediction.mean, rows.y - prediction.mean
        across = replace(Axis.of(subject.schema.target, x), label="Forecast")
        label = "Observed − forecast"
    zero = Lines(np.array([across.low, across.high]), np.zeros(2), MUTED, 1.2, dashed=True)
    dots = Dots(x, y, None, owners_of(subject.fit.model, rows), 0.75 * dot_radius(len(rows)))
    return Panel(across, Axis.spanning(label, np.append(y, 0)), "Residuals", [dots, zero])

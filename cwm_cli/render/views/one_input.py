"""One input: the fit above, and the clusters' densities below, in three looks."""

from functools import partial

import numpy as np

from cwm_cli.model import Schema
from cwm_cli.render.charts import curves
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.views.view import Arrangement, View


def has_branches(subject: Subject) -> bool:
    """Whether the forecast runs through empty space for a good share of the rows."""
    model, axis = subject.fit.model, subject.target_axis
    if subject.classes:
        return False
    prediction = subject.predict(model, subject.train.thin(100).x)
    heights = axis.cells(200)[:, None]
    density = subject.relative_density(prediction, heights)
    is_above = heights > subject.forecast(prediction)
    at_forecast = density[is_above.argmax(0), np.arange(density.shape[1])]
    lesser_peak = np.minimum((density * is_above).max(0), (density * ~is_above).max(0))
    return bool(np.mean((lesser_peak > 0.1) & (at_forecast < 0.4 * lesser_peak)) > 0.15)


def _arrange(look: curves.Look, subject: Subject) -> Arrangement:
    return [(2, [curves.fit_chart(subject, look)]), (1, [curves.densities_chart(subject)])]


def _has_one_input(schema: Schema) -> bool:
    return len(schema.inputs) == 1


def _is_numeric_curve(schema: Schema) -> bool:
    return _has_one_input(schema) and schema.target.kind != "category"


_NUMERIC = "exactly one input, and a target that is a number"

BAND = View(partial(_arrange, curves.band_look), _has_one_input, "exactly one input", 2)
DENSITY = View(partial(_arrange, curves.density_look), _is_numeric_curve, _NUMERIC, 2)
TEXTBOOK = View(partial(_arrange, curves.error_bar_look), _is_numeric_curve, _NUMERIC, 2)

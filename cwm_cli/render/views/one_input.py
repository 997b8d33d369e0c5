"""What the views of one input share: the fit above, and the clusters' densities below."""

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


def one_input_view(look: curves.Look, classes: bool = False) -> View:
    """`classes` says whether the look can show them."""

    def arrange(subject: Subject) -> Arrangement:
        return [(2, [curves.fit_chart(subject, look)]), (1, [curves.densities_chart(subject)])]

    def can_show(schema: Schema) -> bool:
        return len(schema.inputs) == 1 and (classes or schema.target.kind != "category")

    needs = "exactly one input" + ("" if classes else ", and a target that is a number")
    return View(arrange, can_show, needs, sweep_rows=2)

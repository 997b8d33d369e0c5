"""Two inputs: maps of the forecast and its error, and a cut along each input."""

from cwm_cli.render.charts.curves import slice_chart
from cwm_cli.render.charts.maps import map_charts
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.views.view import Arrangement, View


def _arrange(subject: Subject) -> Arrangement:
    slices = [slice_chart(subject, index, leads=index == 0) for index in (0, 1)]
    return [(2.3, map_charts(subject)), (1, slices)]


VIEW = View(_arrange, lambda schema: len(schema.inputs) == 2, "exactly two inputs")

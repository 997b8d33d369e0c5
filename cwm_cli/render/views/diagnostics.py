"""Any inputs: observed against forecast, the clusters, and cuts along what matters most."""

from cwm_cli.render.charts.curves import slice_chart
from cwm_cli.render.charts.scatters import observed_chart, projection_chart
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.views.view import Arrangement, View


def _arrange(subject: Subject) -> Arrangement:
    leading = subject.influential[:3]
    projection = [projection_chart(subject)] if len(leading) > 1 else []
    slices = [slice_chart(subject, index, leads=index == leading[0]) for index in leading]
    return [(1.6, [observed_chart(subject), *projection]), (1, slices)]


VIEW = View(_arrange, lambda schema: bool(schema.inputs), "an input")

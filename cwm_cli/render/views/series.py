"""A series: its course in time, and the clusters moving over its delay plot."""

from dataclasses import replace

from cwm_cli.render.charts.scatters import clusters_chart, observed_chart
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.charts.timeline import timeline_chart
from cwm_cli.render.scene import Panel
from cwm_cli.render.views.view import Arrangement, View


def _arrange(subject: Subject) -> Arrangement:
    now = replace(subject.target_axis, label=f"{subject.schema.target.name}[t]")
    panel = Panel(subject.input_axes[0], now, "Delay plot")
    delay = clusters_chart(
        panel, subject.train, lambda rows: (subject.input_of(rows, 0), subject.target_of(rows))
    )
    return [(1, [timeline_chart(subject)]), (1.15, [delay, observed_chart(subject)])]


VIEW = View(_arrange, lambda schema: schema.series is not None, "a series: set data.lags")

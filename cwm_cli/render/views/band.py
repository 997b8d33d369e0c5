"""One input: the forecast and its band."""

from cwm_cli.render.charts.curves import band_look
from cwm_cli.render.views.one_input import one_input_view

VIEW = one_input_view(band_look, classes=True)

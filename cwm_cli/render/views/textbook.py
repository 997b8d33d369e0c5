"""One input: the textbook's error bars."""

from cwm_cli.render.charts.curves import error_bar_look
from cwm_cli.render.views.one_input import one_input_view

VIEW = one_input_view(error_bar_look)

"""One input: the predicted density, shaded."""

from cwm_cli.render.charts.curves import density_look
from cwm_cli.render.views.one_input import one_input_view

VIEW = one_input_view(density_look)

"""Pictures, animations and reports of fits."""

from cwm_cli.render.run import draw_run
from cwm_cli.render.sweep import draw_sweep
from cwm_cli.render.views import check_view

__all__ = ["check_view", "draw_run", "draw_sweep"]

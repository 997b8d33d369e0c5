"""The small curve of the objective, beside the title."""

import numpy as np

from cwm_cli.model import Fit
from cwm_cli.render.axis import Axis
from cwm_cli.render.marks import Dots, Lines, Mark
from cwm_cli.render.scene import Panel
from cwm_cli.render.theme import BAND, INK


class ObjectiveCurve:
    def __init__(self, fit: Fit, iterations: list[int]) -> None:
        self._x = np.array(iterations)
        # A rough start can score so badly that the rest would look flat, so it is drawn nearer.
        y = np.nan_to_num(fit.objective[self._x], nan=-np.inf)
        later = y[1:] if len(y) > 1 else y
        self._y = np.maximum(y, later.min() - (0.5 * np.ptp(later) or 1))
        across = Axis.spanning("Iteration", self._x, "bare", pad=0.03)
        up = Axis.spanning("objective", self._y, "bare", pad=0.12)
        self.panel = Panel(across, up, backdrop=[Lines(self._x, self._y, BAND, 2)])

    def marks(self, step: int) -> list[Mark]:
        """The curve as far as `iterations[step]`."""
        x, y = self._x[: step + 1], self._y[: step + 1]
        return [Lines(x, y, INK, 2), Dots(x[-1:], y[-1:], INK, radius=4.5)]

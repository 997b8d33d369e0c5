"""Turns frames into pixels. What holds still is painted once."""

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg

from cwm_cli.render.layout import Layout
from cwm_cli.render.painter import Painter
from cwm_cli.render.scene import Frame


class Canvas:
    def __init__(self, layout: Layout) -> None:
        renderer = RendererAgg(*layout.size, dpi=72)
        self._pixels = np.asarray(renderer.buffer_rgba())
        self._pixels[:] = 255
        self._painter = Painter(renderer, layout)
        self._painter.paint_backdrop()
        self._backdrop = self._pixels.copy()

    def draw(self, frame: Frame) -> np.ndarray:
        """A new array of the frame's pixels, (height, width, 4)."""
        np.copyto(self._pixels, self._backdrop)
        self._painter.paint_frame(frame)
        return self._pixels.copy()

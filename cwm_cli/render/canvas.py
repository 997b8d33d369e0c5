"""Turns frames into pixels. What holds still is painted once."""

from dataclasses import replace

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg

from cwm_cli.render.layout import Layout
from cwm_cli.render.painter import Painter
from cwm_cli.render.scene import Drawing, Frame


class Canvas:
    def __init__(self, layout: Layout) -> None:
        renderer = RendererAgg(*layout.size, dpi=72)
        self._pixels = np.asarray(renderer.buffer_rgba())
        self._pixels[:] = 255
        self._painter = Painter(renderer, layout)
        self._painter.paint_backdrop()
        self._backdrop = self._pixels.copy()
        self._shown: Drawing = {}
        self._picture = self._backdrop

    def draw(self, frame: Frame) -> np.ndarray:
        """A new array of the frame's pixels, (height, width, 4), which must not be changed."""
        np.copyto(self._pixels, self._backdrop)
        changed: Drawing = {}
        for panel, marks in frame.drawing.items():
            if marks is self._shown.get(panel):  # as in a sweep, once a fit has converged
                area = self._painter.pixels_of(panel)
                self._pixels[area] = self._picture[area]
            else:
                changed[panel] = marks
        self._painter.paint_frame(replace(frame, drawing=changed))
        self._shown, self._picture = frame.drawing, self._pixels.copy()
        return self._picture

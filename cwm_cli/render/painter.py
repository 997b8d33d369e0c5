"""Paints marks straight onto a matplotlib renderer, without the cost of figures and artists."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import PIL.Image
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from cwm_cli.render.layout import Layout
from cwm_cli.render.lettering import Text
from cwm_cli.render.marks import Areas, Dots, Image, Lines, Mark
from cwm_cli.render.scene import Frame, Panel
from cwm_cli.render.theme import PAPER, cluster_color


class Painter:
    """Draws a laid-out scene on a renderer of 72 dots an inch, so that a point is a pixel."""

    def __init__(self, renderer: RendererBase, layout: Layout) -> None:
        self._renderer, self._layout, self._zoom = renderer, layout, layout.zoom
        self._to_device = Affine2D().scale(layout.zoom, -layout.zoom).translate(0, layout.size[1])
        self._areas: dict[Panel, tuple[Bbox, Affine2D]] = {}
        for panel, box in layout.boxes.items():
            corners = self._to_device.transform([(box.left, box.bottom), (box.right, box.top)])
            area = Bbox(np.round(corners))
            self._areas[panel] = area, Affine2D().scale(*area.size).translate(*area.p0)

    def paint_backdrop(self) -> None:
        for panel, marks in self._layout.backdrops.items():
            self._paint(panel, marks)
        for text in self._layout.texts:
            self._write(text)

    def paint_frame(self, frame: Frame) -> None:
        for panel, marks in frame.drawing.items():
            self._paint(panel, marks)
        if frame.caption:
            self._write(self._layout.caption(frame.caption))

    def pixels_of(self, panel: Panel) -> tuple[slice, slice]:
        """The rows and columns that a panel's marks can touch."""
        left, bottom, right, top = map(int, self._areas[panel][0].extents)
        height = self._layout.size[1]
        return slice(height - top, height - bottom), slice(left, right)

    def _write(self, text: Text) -> None:
        pen = self._pen()
        pen.set_snap(False)
        self._renderer.draw_path(pen, text.outline(), self._to_device, to_rgba(text.color))

    def _pen(self, width: float = 0, clip: Bbox | None = None) -> GraphicsContextBase:
        pen = self._renderer.new_gc()
        pen.set_linewidth(width * self._zoom)
        pen.set_clip_rectangle(clip)
        return pen

    def _paint(self, panel: Panel, marks: Iterable[Mark]) -> None:
        for mark in marks:
            match mark:
                case Lines():
                    self._stroke(panel, mark)
                case Areas():
                    self._fill(panel, mark)
                case Dots():
                    self._stamp(panel, mark)
                case Image():
                    self._shade(panel, mark)

    def _stroke(self, panel: Panel, lines: Lines) -> None:
        area, transform = self._areas[panel]
        pen = self._pen(lines.width * panel.weight, area)
        if lines.dashed:
            pen.set_dashes(0, [length * panel.weight * self._zoom for length in (7, 5)])
        for index, points in enumerate(_runs(panel, lines)):
            color = to_rgba(lines.color or cluster_color(index), lines.alpha)
            pen.set_foreground(color, isRGBA=True)
            self._renderer.draw_path(pen, Path(points), transform)

    def _fill(self, panel: Panel, areas: Areas) -> None:
        area, transform = self._areas[panel]
        pen = self._pen(clip=area)
        for index, points in enumerate(_runs(panel, areas)):
            color = to_rgba(areas.color or cluster_color(index), areas.alpha)
            self._renderer.draw_path(pen, Path(points), transform, color)

    def _stamp(self, panel: Panel, dots: Dots) -> None:
        area, transform = self._areas[panel]
        (points,) = _runs(panel, dots)
        pen = self._pen(0.8 * panel.weight if dots.radius >= 3 else 0, area)
        pen.set_foreground(to_rgba(PAPER), isRGBA=True)
        pen.set_snap(False)
        size = Affine2D().scale(dots.radius * panel.weight * self._zoom)
        owners = np.zeros(len(points), int) if dots.owners is None else dots.owners
        for owner in np.flatnonzero(np.bincount(owners)):
            color = to_rgba(dots.color or cluster_color(int(owner)), dots.alpha)
            centers = Path(points[owners == owner])
            self._renderer.draw_markers(pen, Path.unit_circle(), size, centers, transform, color)

    def _shade(self, panel: Panel, image: Image) -> None:
        area, transform = self._areas[panel]
        across = panel.x.place([image.x.low, image.x.high])
        up = panel.y.place([image.y.low, image.y.high])
        start, end = np.round(transform.transform(np.column_stack([across, up])))
        width, height = np.maximum((end - start) * self._renderer.get_image_magnification(), 1)
        method = PIL.Image.Resampling.BILINEAR if image.smooth else PIL.Image.Resampling.NEAREST
        cells = PIL.Image.fromarray(image.cells).resize((int(width), int(height)), method)
        cells.putpalette(color_table(image.palette, image.smooth).tobytes(), "RGBA")
        pixels = np.array(cells.convert("RGBA"))
        self._renderer.draw_image(self._pen(clip=area), start[0], start[1], pixels)


def _runs(panel: Panel, mark: Lines | Areas | Dots) -> np.ndarray:
    """A mark's points on the unit square, (runs, k, 2)."""
    x, y = panel.x.place(mark.x), panel.y.place(mark.y)
    points = np.empty((*np.broadcast_shapes(x.shape, y.shape, (1, 1)), 2))
    points[..., 0], points[..., 1] = x, y
    return points


@lru_cache(maxsize=32)
def color_table(palette: tuple[str, ...], smooth: bool) -> np.ndarray:
    """The red, green, blue and alpha bytes for each of an image's 256 cell values."""
    values = np.arange(256)
    entries = values * len(palette) // 256 if smooth else values % len(palette)
    return np.round(to_rgba_array(palette) * 255).astype(np.uint8)[entries]

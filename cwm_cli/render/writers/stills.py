"""One frame as a picture file."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from PIL import Image

from cwm_cli.render.layout import Layout
from cwm_cli.render.painter import Painter
from cwm_cli.render.scene import Frame

_UNDATED: dict[str, dict[str, None]] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def write_png(path: Path, pixels: np.ndarray) -> None:
    Image.fromarray(pixels).convert("RGB").save(path, compress_level=3)


def write_vector(path: Path, layout: Layout, frame: Frame) -> None:
    """Write an SVG or a PDF, by the path's suffix."""
    from matplotlib.figure import Figure  # slow to import, and only these formats need it

    class Picture(Artist):
        def draw(self, renderer: RendererBase) -> None:
            painter = Painter(renderer, layout)
            painter.paint_backdrop()
            painter.paint_frame(frame)

    figure = Figure(figsize=(layout.size[0] / 72, layout.size[1] / 72))
    figure.add_artist(Picture())
    with rc_context({"svg.hashsalt": "cwm", "svg.image_inline": True, "savefig.bbox": "standard"}):
        figure.savefig(path, dpi=144, facecolor="white", metadata=_UNDATED[path.suffix])

"""Films as data for the page: JSON that points into one compressed block of arrays."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from cwm_cli.model import Model
from cwm_cli.render import theme
from cwm_cli.render.axis import Axis
from cwm_cli.render.marks import Areas, Dots, Image, Lines, Mark, Probes
from cwm_cli.render.page.readout import Readout
from cwm_cli.render.painter import color_table
from cwm_cli.render.scene import UNIT, Film, Frame, Panel

Json = dict[str, Any]

_STEPS = 4000  # along an axis
_GAP = -32768


class Payload:
    def __init__(self, readout: Readout | None = None) -> None:
        self._readout = readout
        self._films: list[Json] = []
        self._block = bytearray()
        self._offsets: dict[bytes, int] = {}
        self._lists: dict[tuple[str, ...], int] = {}

    def add(self, film: Film) -> int:
        """Take in a film, and give the number by which the page knows it."""
        scene, panels = film.scene, film.scene.panels
        legend = [
            {**vars(key), "sample": self._marks(Panel(UNIT, UNIT), key.sample)}
            for key in scene.legend
        ]
        self._films.append(
            {
                "legend": legend,
                "panels": [self._panel(panel) for panel in panels],
                "rows": [
                    [row.height, row.columns, [*map(panels.index, row.panels)]]
                    for row in scene.rows
                ],
                "inset": panels.index(scene.inset) if scene.inset else None,
                "durations": film.durations,
                "frames": [self._frame(frame, panels) for frame in film],
            }
        )
        return len(self._films) - 1

    def as_json(self) -> str:
        content = {
            "films": self._films,
            "readout": self._readout and self._readout.settings | self._panel(self._readout.panel),
            "lists": list(self._lists),
            "colors": theme.CLUSTER_COLORS,
            "steps": _STEPS,
            "gap": _GAP,
            "block": base64.b64encode(zlib.compress(self._block, 1)).decode(),
        }
        return json.dumps(content, separators=(",", ":"), allow_nan=False)

    def _panel(self, panel: Panel) -> Json:
        scale = panel.scale
        return {
            "x": _axis(panel.x, panel.show_x),
            "y": _axis(panel.y, panel.show_y),
            "title": panel.title,
            "backdrop": self._marks(panel, panel.backdrop),
            "scale": scale and _axis(scale.axis, True) | {"palette": scale.palette},
        }

    def _frame(self, frame: Frame, panels: list[Panel]) -> Json:
        marks = [self._marks(panel, frame.drawing.get(panel, []), frame.model) for panel in panels]
        return {"caption": frame.caption, "marks": marks}

    def _marks(self, panel: Panel, marks: list[Mark], model: Model | None = None) -> list[Json]:
        return [fields for mark in marks if (fields := self._mark(panel, mark, model))]

    def _mark(self, panel: Panel, mark: Mark, model: Model | None) -> Json | None:
        if isinstance(mark, Image):
            fields = self._image(panel, mark)
        elif isinstance(mark, Probes):
            if not (model and self._readout):
                return None
            answers = self._readout.answer(model, mark)
            fields = {name: self._array(values) for name, values in answers.items()}
            fields |= self._places(panel, mark) | {"captions": self._list(mark.captions)}
        else:
            fields = vars(mark) | self._places(panel, mark)
            if isinstance(mark, Dots) and mark.owners is not None:
                fields["owners"] = self._array(mark.owners.astype("<i2"))
        return {"type": type(mark).__name__, **fields}

    def _image(self, panel: Panel, image: Image) -> Json:
        return {
            "cells": self._array(image.cells),
            "table": self._array(color_table(image.palette, image.smooth)),
            "owners": self._array(np.array(image.owners, "<i2")) if image.owners else None,
            "smooth": image.smooth,
            "x": panel.x.place([image.x.low, image.x.high]).tolist(),
            "y": panel.y.place([image.y.low, image.y.high]).tolist(),
        }

    def _places(self, panel: Panel, mark: Lines | Areas | Dots | Probes) -> Json:
        def pack(axis: Axis, values: np.ndarray) -> list[Any]:
            return self._array(np.fmax(np.rint(axis.place(values) * _STEPS), _GAP).astype("<i2"))

        return {"x": pack(panel.x, mark.x), "y": None if mark.y is None else pack(panel.y, mark.y)}

    def _array(self, values: np.ndarray) -> list[Any]:
        """Type, offset, rows and columns of an array in the block. Equal arrays are kept once."""
        content = values.tobytes()
        if content not in self._offsets:
            self._offsets[content] = len(self._block)
            self._block += content + bytes(-len(content) % 8)
        return [values.dtype.name, self._offsets[content], *np.atleast_2d(values).shape]

    def _list(self, texts: tuple[str, ...]) -> int:
        return self._lists.setdefault(texts, len(self._lists))


def _axis(axis: Axis, shown: bool) -> Json:
    choices = [
        [[round(float(axis.place(value)), 4), label] for value, label in ticks]
        for ticks in axis.tick_choices
    ]
    return {"label": axis.label, "shown": shown, "choices": choices}

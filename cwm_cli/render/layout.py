"""Finds a place for every part of a scene, measuring each label so that none collide."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from cwm_cli.render.axis import Axis, Ticks
from cwm_cli.render.lettering import Box, Text, shorten, text_width
from cwm_cli.render.marks import Lines, Mark, shading
from cwm_cli.render.scene import UNIT, ColorScale, Panel, Row, Scene
from cwm_cli.render.theme import FAINT, GRID, INK, LABEL_SIZE, MUTED, TICK_SIZE, TITLE_SIZE

_MARGIN = 24
_GAP = 18
_LINE = 26  # the height of a label's line
_TICK_LINE = 22
_SCALE_HEIGHT = 38
_INSET_WIDTH = 250


class Layout:
    """A scene arranged for a picture of `size` pixels.

    Lengths are in units of `zoom` pixels, so a small picture is a reduced copy of a roomy one.
    """

    def __init__(self, scene: Scene, size: tuple[int, int]) -> None:
        self.size = size
        least_width = max(820, 150 + 170 * max(row.columns for row in scene.rows))
        least_height = max(700, 220 + 125 * len(scene.rows))
        natural = (size[0] * size[1]) ** 0.5 / 900
        self.zoom = min(natural, size[0] / least_width, size[1] / least_height)
        self.width, self.height = size[0] / self.zoom, size[1] / self.zoom
        self.boxes: dict[Panel, Box] = {}
        self.backdrops: dict[Panel, list[Mark]] = {}
        self.texts: list[Text] = []
        self._add_rows(scene.rows, self._add_legend(scene, self._add_header(scene)))

    def caption(self, content: str) -> Text:
        content = shorten(content, _INSET_WIDTH, LABEL_SIZE + 1, bold=True)
        return Text(content, self.width - _MARGIN, 28, LABEL_SIZE + 1, align=1, bold=True)

    def _write(self, text: Text, room: float) -> None:
        """Add a label. To fit its room it first shrinks a little, then loses letters."""
        if text.content.strip():
            fitting = text.size * room / (text_width(text.content, text.size, text.bold) + 1)
            size = min(text.size, max(fitting, 0.8 * text.size))
            content = shorten(text.content, room, size, text.bold)
            self.texts.append(replace(text, content=content, size=size))

    def _add_sample(self, box: Box, marks: list[Mark]) -> None:
        panel = Panel(UNIT, UNIT)
        self.boxes[panel], self.backdrops[panel] = box, marks

    def _add_header(self, scene: Scene) -> float:
        right = self.width - _MARGIN
        room = right - _MARGIN - _INSET_WIDTH - _GAP
        self._write(Text(scene.title, _MARGIN, 34, TITLE_SIZE, bold=True), room)
        for number, line in enumerate(scene.subtitle.split("\n")):
            self._write(Text(line, _MARGIN, 64 + 20 * number, TICK_SIZE, MUTED), room)
        if scene.inset:
            box = self.boxes[scene.inset] = Box(right - 200, 42, right, 94)
            self.backdrops[scene.inset] = [_spines(scene.inset), *scene.inset.backdrop]
            self._write(Text(scene.inset.y.label, box.right - 8, 82, TICK_SIZE - 1, MUTED, 1), 180)
        return 104

    def _add_legend(self, scene: Scene, top: float) -> float:
        x, y = float(_MARGIN), top + _LINE / 2
        for key in scene.legend:
            label = shorten(key.label, 300, TICK_SIZE)
            width = key.width + 4 + text_width(label, TICK_SIZE)
            if x + width > self.width - _MARGIN:
                x, y = _MARGIN, y + _TICK_LINE
            self._add_sample(Box(x, y - 8, x + key.width, y + 8), key.sample)
            self._write(Text(label, x + key.width + 4, y, TICK_SIZE), 300)
            x += width + (_GAP if key.cluster is None else 6)
        return y + _LINE / 2 + 8 if scene.legend else top

    def _add_rows(self, rows: list[Row], top: float) -> None:
        above, below = [_room_above(row) for row in rows], [_room_below(row) for row in rows]
        spare = self.height - top - sum(above) - sum(below)
        heights = [spare * row.height / sum(row.height for row in rows) for row in rows]
        y_ticks = {
            panel: _fitting(panel.y, height, upright=True)
            for row, height in zip(rows, heights, strict=True)
            for panel in row.panels
        }
        gutters = {panel: _room_left(panel, ticks) for panel, ticks in y_ticks.items()}
        for row, height, over, under in zip(rows, heights, above, below, strict=True):
            top += over
            for panel, (left, right) in zip(
                row.panels, self._columns(row, rows, gutters), strict=True
            ):
                self._add_panel(panel, Box(left, top, right, top + height), y_ticks[panel])
                if panel.show_y:
                    x = left - gutters[panel] + LABEL_SIZE / 2
                    x = _MARGIN + 2 if panel is row.panels[0] else x
                    label = Text(panel.y.label, x, top + height / 2, LABEL_SIZE, INK, 0.5)
                    self._write(replace(label, upright=True), height + 8)
            top += height + under

    def _columns(
        self, row: Row, rows: list[Row], gutters: dict[Panel, float]
    ) -> list[tuple[float, float]]:
        """Left and right edges of a row's panels. Rows of equal length line up."""
        alike = [other for other in rows if other.columns == row.columns]
        lefts = [
            max(
                gutters[panel]
                for other in (alike if column else rows)
                for panel in other.panels[column : column + 1]
            )
            for column in range(row.columns)
        ]
        x = _MARGIN - 6.0
        width = (self.width - _MARGIN - x - sum(lefts) - _GAP * (len(lefts) - 1)) / len(lefts)
        edges = []
        for gutter in lefts:
            edges.append((x + gutter, x + gutter + width))
            x += gutter + width + _GAP
        return edges[: len(row.panels)]

    def _add_panel(self, panel: Panel, box: Box, y_ticks: Ticks) -> None:
        x_ticks = _fitting(panel.x, box.width)
        self.boxes[panel] = box
        self.backdrops[panel] = [_grid(panel, x_ticks, y_ticks), _spines(panel), *panel.backdrop]
        title_y = box.top - _LINE / 2 - (_SCALE_HEIGHT if panel.scale else 0)
        self._write(Text(panel.title, box.left, title_y, TICK_SIZE + 1, bold=True), box.width)
        if panel.scale:
            self._add_scale(panel.scale, Box(box.left, box.top - 18, box.right, box.top - 8))
        if panel.show_x:
            self._add_x_ticks(panel.x, x_ticks, box, box.bottom + 14)
            x, y = box.left + box.width / 2, box.bottom + _TICK_LINE + _LINE / 2
            self._write(Text(panel.x.label, x, y, LABEL_SIZE, align=0.5), box.width)
        for value, label in y_ticks if panel.show_y else ():
            y = box.bottom - float(panel.y.place(value)) * box.height
            y = min(max(y, box.top + 4), box.bottom - 2)
            self.texts.append(Text(label, box.left - 7, y, TICK_SIZE, MUTED, align=1))

    def _add_scale(self, scale: ColorScale, box: Box) -> None:
        self._add_sample(box, [shading(UNIT.cells(64)[None], UNIT, UNIT, scale.palette)])
        self._add_x_ticks(scale.axis, _fitting(scale.axis, box.width), box, box.top - 11)

    def _add_x_ticks(self, axis: Axis, ticks: Ticks, box: Box, y: float) -> None:
        for (_, label), (start, _) in zip(ticks, _spans(axis, ticks, box.width), strict=True):
            self.texts.append(Text(label, box.left + start, y, TICK_SIZE, MUTED))


def _room_above(row: Row) -> float:
    return max(
        _LINE * bool(panel.title) + _SCALE_HEIGHT * bool(panel.scale) for panel in row.panels
    )


def _room_below(row: Row) -> float:
    return 14 + (_TICK_LINE + _LINE) * any(panel.show_x for panel in row.panels)


def _room_left(panel: Panel, ticks: Ticks) -> float:
    widest = max((text_width(label, TICK_SIZE) for _, label in ticks), default=0)
    return _LINE + widest + 7 if panel.show_y else 0


def _spans(axis: Axis, ticks: Ticks, length: float) -> list[tuple[float, float]]:
    """Where tick labels start and end along a horizontal axis, nudged in at its ends."""
    spans = []
    for value, label in ticks:
        width = text_width(label, TICK_SIZE)
        start = min(max(float(axis.place(value)) * length - width / 2, -5), length + 5 - width)
        spans.append((start, start + width))
    return spans


def _fitting(axis: Axis, length: float, upright: bool = False) -> Ticks:
    """The fullest ticks whose labels keep their distance."""
    is_category = axis.kind == "category"  # a missing name costs more than a missing number

    def fits(ticks: Ticks) -> bool:
        if upright:
            places = axis.place([value for value, _ in ticks]) * length
            return bool(np.all(np.diff(places) >= (20 if is_category else 36)))
        spans = _spans(axis, ticks, length)
        return all(end - start <= length + 10 for start, end in spans) and all(
            start - end >= (8 if is_category else 26) for (_, end), (start, _) in pairwise(spans)
        )

    return next(filter(fits, axis.tick_choices))


def _grid(panel: Panel, x_ticks: Ticks, y_ticks: Ticks) -> Lines:
    x, y = panel.x, panel.y
    strokes = [((value, value), (y.low, y.high)) for value, _ in x_ticks]
    strokes += [((x.low, x.high), (value, value)) for value, _ in y_ticks]
    points = np.reshape(strokes, (-1, 2, 2))
    return Lines(points[:, 0], points[:, 1], GRID, width=1)


def _spines(panel: Panel) -> Lines:
    x, y = panel.x, panel.y
    return Lines(np.array([x.low, x.low, x.high]), np.array([y.high, y.low, y.low]), FAINT, 2)

"""The data, coloured by cluster: dots for a few rows, and a density image for many."""

from collections.abc import Callable

import numpy as np

from cwm_cli.model import Model, Observations
from cwm_cli.render.marks import Dots, Image, Lines, Mark
from cwm_cli.render.scene import Panel
from cwm_cli.render.theme import CLUSTER_COLORS, FAINT

MOST_DOTS = 3000
_COLUMNS, _ROWS = 120, 80
_OPACITIES = ("40", "68", "90", "b8", "e0")
_CHUNK = 1 << 18
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 41))


class Cloud:
    """Rows counted in cells. One row stands for each cell, so colouring costs no more for more."""

    def __init__(self, panel: Panel, x: np.ndarray, y: np.ndarray) -> None:
        self._axes = panel.x, panel.y
        counts = np.zeros(_COLUMNS * _ROWS, int)
        delegates = np.zeros_like(counts)
        for start in range(0, len(x), _CHUNK):
            part = slice(start, start + _CHUNK)
            column = _cell(panel.x.place(x[part]), _COLUMNS)
            cells = _cell(panel.y.place(y[part]), _ROWS) * _COLUMNS + column
            counts += np.bincount(cells, minlength=len(counts))
            delegates[cells] = np.arange(start, start + len(cells))
        self._occupied = np.flatnonzero(counts)
        self.delegates = delegates[self._occupied]
        fullness = np.sqrt(counts[self._occupied] / np.quantile(counts[self._occupied], 0.98))
        self._opacities = _cell(fullness, len(_OPACITIES))

    def image(self, owners: np.ndarray | None = None) -> Image:
        """Each cell in the colour of its delegate's cluster, or all in grey."""
        colors = (FAINT,) if owners is None else CLUSTER_COLORS[: owners.max() + 1]
        hues = 0 if owners is None else owners % len(colors)
        cells = np.zeros(_COLUMNS * _ROWS, np.uint8)
        cells[self._occupied] = 1 + hues * len(_OPACITIES) + self._opacities
        palette = ("#ffffff00", *(color + opacity for color in colors for opacity in _OPACITIES))
        clusters = (
            () if owners is None else (0, *np.repeat(range(len(colors)), len(_OPACITIES)).tolist())
        )
        return Image(cells.reshape(_ROWS, _COLUMNS), *self._axes, palette, False, clusters)


def owners_of(model: Model, rows: Observations) -> np.ndarray:
    """The index of each row's likeliest cluster."""
    return model.responsibilities(rows).argmax(0)


def dot_radius(count: int) -> float:
    return float(np.clip(4.6 * (150 / max(count, 1)) ** 0.28, 1.9, 4.6))


def clustered_points(
    panel: Panel, rows: Observations, x: np.ndarray, y: np.ndarray
) -> Callable[[Model], Mark]:
    """Rows that stay at (x, y) and change colour."""
    if len(rows) <= MOST_DOTS:
        return lambda model: Dots(x, y, None, owners_of(model, rows), dot_radius(len(rows)))
    cloud = Cloud(panel, x, y)
    delegates = rows.take(cloud.delegates)
    return lambda model: cloud.image(owners_of(model, delegates))


def grey_points(panel: Panel, x: np.ndarray, y: np.ndarray) -> Mark:
    if len(x) <= MOST_DOTS:
        return Dots(x, y, FAINT, radius=0.6 * dot_radius(len(x)), alpha=0.6)
    return Cloud(panel, x, y).image()


def ellipses(centers: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """Outlines two standard deviations from centres (M, 2), as x and y of shape (M, k)."""
    spread = np.sqrt(np.maximum(np.diagonal(covariances, axis1=1, axis2=2), 1e-300))
    correlation = np.clip(covariances[:, 0, 1] / spread[:, 0] / spread[:, 1], -1, 1)
    unit = np.stack(
        [
            np.tile(_CIRCLE, (len(centers), 1)),
            np.outer(np.exp(1j * np.arccos(correlation)), _CIRCLE),
        ]
    )
    return centers.T[..., None] + 2 * spread.T[..., None] * unit.real


def enclosing_ellipses(
    panel: Panel, rows: Observations, x: np.ndarray, y: np.ndarray
) -> Callable[[Model], Lines]:
    """Ellipses around each cluster's share of the rows at (x, y)."""
    points = np.column_stack([panel.x.place(x), panel.y.place(y)])
    products = (points[:, :, None] * points[:, None, :]).reshape(-1, 4)

    def outlines(model: Model) -> Lines:
        shares = model.responsibilities(rows)
        totals = shares.sum(1, keepdims=True)
        shares = shares / np.where(totals > 0.5, totals, np.nan)  # an empty cluster has none
        centers = shares @ points
        covariances = (shares @ products).reshape(-1, 2, 2) - centers[:, :, None] * centers[:, None]
        across, up = ellipses(centers, covariances + 1e-5 * np.eye(2))
        return Lines(panel.x.value_at(across), panel.y.value_at(up), width=2.2)

    return outlines


def _cell(positions: np.ndarray, count: int) -> np.ndarray:
    return np.clip(np.nan_to_num(positions) * count, 0, count - 1).astype(int)

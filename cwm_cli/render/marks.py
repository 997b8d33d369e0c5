"""The few shapes that views are made of, in the data's units.

`Lines` and `Areas` take one run of points (k,) or several (runs, k). Without a colour, run m
belongs to cluster m and takes that cluster's colour.
"""

from dataclasses import dataclass

import numpy as np

from cwm_cli.render.axis import Axis


@dataclass(frozen=True)
class Lines:
    """Curves; a NaN leaves a gap."""

    x: np.ndarray
    y: np.ndarray
    color: str | None = None
    width: float = 2.0
    alpha: float = 1.0
    dashed: bool = False


@dataclass(frozen=True)
class Areas:
    """Filled polygons."""

    x: np.ndarray
    y: np.ndarray
    color: str | None = None
    alpha: float = 1.0


@dataclass(frozen=True)
class Dots:
    """Points, in one colour or in those of their `owners`, which are cluster indices."""

    x: np.ndarray
    y: np.ndarray
    color: str | None = None
    owners: np.ndarray | None = None
    radius: float = 4.0
    alpha: float = 1.0


@dataclass(frozen=True)
class Image:
    """Cells that cover two axes, the lowest row first.

    A smooth image holds shares from 0 to 255 of the way along its palette, and is drawn as filled
    contours. Any other holds indices into it, and `owners` may name each colour's cluster.
    """

    cells: np.ndarray
    x: Axis
    y: Axis
    palette: tuple[str, ...]  # "#rrggbb" or "#rrggbbaa"
    smooth: bool = True
    owners: tuple[int, ...] = ()


@dataclass(frozen=True)
class Probes:
    """Places where pointing at the page shows the prediction for a row of `inputs`.

    Without `y` each stands for a whole vertical line, and the panel's y axis is the target.
    """

    x: np.ndarray
    y: np.ndarray | None
    inputs: np.ndarray
    captions: tuple[str, ...]


Mark = Lines | Areas | Dots | Image | Probes


def has_cluster_colors(mark: Mark) -> bool:
    if isinstance(mark, Image):
        return bool(mark.owners)
    return not isinstance(mark, Probes) and mark.color is None


def band(
    x: np.ndarray, lower: np.ndarray, upper: np.ndarray, color: str, alpha: float = 1
) -> Areas:
    """The area between two curves."""
    return Areas(np.concatenate([x, x[::-1]]), np.concatenate([upper, lower[::-1]]), color, alpha)


def bars(x: np.ndarray, lower: np.ndarray, upper: np.ndarray, color: str, width: float) -> Lines:
    """A vertical stroke at each x."""
    gaps = np.full(len(x), np.nan)
    return Lines(np.repeat(x, 3), np.column_stack([lower, upper, gaps]).ravel(), color, width)


def shading(shares: np.ndarray, x: Axis, y: Axis, palette: tuple[str, ...]) -> Image:
    """Filled contours of values from 0 to 1."""
    return Image((np.clip(np.nan_to_num(shares), 0, 1) * 255).astype(np.uint8), x, y, palette)

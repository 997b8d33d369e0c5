"""Legend entries."""

import numpy as np

from cwm_cli.render.marks import Dots, Lines, band, shading
from cwm_cli.render.scene import UNIT, Key
from cwm_cli.render.theme import BAND, INK, cluster_color

_ACROSS, _MIDDLE = np.array([0.0, 1.0]), np.array([0.5, 0.5])
_MOST_NUMBERED = 12


def line_key(label: str, color: str = INK, width: float = 3, dashed: bool = False) -> Key:
    return Key(label, [Lines(_ACROSS, _MIDDLE, color, width, dashed=dashed)])


def area_key(label: str, color: str = BAND) -> Key:
    return Key(label, [band(_ACROSS, np.zeros(2), np.ones(2), color)])


def dot_key(label: str, color: str, cluster: int | None = None) -> Key:
    return Key(label, [Dots(_MIDDLE[:1], _MIDDLE[:1], color, radius=5.5)], 13, cluster)


def shading_key(label: str, palette: tuple[str, ...]) -> Key:
    return Key(label, [shading(UNIT.cells(16)[None], UNIT, UNIT, palette)], 40)


def cluster_keys(count: int) -> list[Key]:
    """A numbered dot for each cluster, or one strip of colours for many."""
    if count <= _MOST_NUMBERED:
        labels = [f"cluster {count}"] if count == 1 else [str(m + 1) for m in range(count)]
        heading = [Key("clusters", [], 0)] if count > 1 else []
        return heading + [dot_key(label, cluster_color(m), m) for m, label in enumerate(labels)]
    x = UNIT.cells(count)[:, None].repeat(2, axis=1)
    return [Key(f"clusters 1 to {count}", [Lines(x, _ACROSS, width=160 / count)], 160)]

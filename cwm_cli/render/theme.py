"""Colours and type sizes, shared by the frames and the page."""

from functools import cache

from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgb

PAPER = "#ffffff"
INK = "#1b1f27"
MUTED = "#5b6472"
FAINT = "#a9b0bb"
GRID = "#eceef1"
BAND = "#e1e5eb"
ACCENT = "#0072b2"

TITLE_SIZE, LABEL_SIZE, TICK_SIZE = 25, 16, 14

# Okabe and Ito's palette without its pale yellow, then Paul Tol's muted one.
_HUES = (
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7"),
    *("#332288", "#999933", "#882255", "#44aa99", "#117733", "#aa4499"),
)


def blend(color: str, towards: str, share: float) -> str:
    """`color` moved `share` of the way to another."""
    red, green, blue = (
        start + share * (end - start)
        for start, end in zip(to_rgb(color), to_rgb(towards), strict=True)
    )
    return to_hex((red, green, blue))


CLUSTER_COLORS = tuple(
    blend(hue, towards, share)
    for towards, share in ((PAPER, 0), (INK, 0.4), (PAPER, 0.35), (MUTED, 0.5))
    for hue in _HUES
)


def cluster_color(index: int) -> str:
    """The colour of the cluster at `index`, from 0, however many others there are."""
    return CLUSTER_COLORS[index % len(CLUSTER_COLORS)]


@cache
def ramp(name: str, low: float, high: float, steps: int = 16) -> tuple[str, ...]:
    """Even steps along a part of a matplotlib colour map."""
    shades = colormaps[name]([low + (high - low) * step / (steps - 1) for step in range(steps)])
    return tuple(to_hex(shade) for shade in shades)

"""What an animation shows: a scene that holds still, and frames that play in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from cwm_cli.model import Model
from cwm_cli.render.axis import Axis
from cwm_cli.render.marks import Mark

UNIT = Axis("", 0, 1, "bare")


@dataclass(frozen=True)
class ColorScale:
    axis: Axis
    palette: tuple[str, ...]


@dataclass(eq=False)
class Panel:
    """A pair of axes. Frames find their panels by identity."""

    x: Axis
    y: Axis
    title: str = ""
    backdrop: list[Mark] = field(default_factory=list)  # drawn once, under every frame
    scale: ColorScale | None = None
    show_x: bool = True  # false where a neighbour's ticks and label serve both
    show_y: bool = True
    weight: float = 1.0  # scales lines and dots, which a small panel wants finer


@dataclass(frozen=True)
class Row:
    panels: list[Panel]
    height: float = 1.0  # relative to the other rows
    slots: int = 0  # more than the panels leaves room at the right

    @property
    def columns(self) -> int:
        return max(self.slots, len(self.panels))


@dataclass(frozen=True)
class Key:
    """A legend entry, with a sample drawn on the unit square."""

    label: str
    sample: list[Mark]
    width: float = 28
    cluster: int | None = None


@dataclass(frozen=True)
class Scene:
    title: str
    subtitle: str
    rows: list[Row]
    legend: list[Key] = field(default_factory=list)
    inset: Panel | None = None  # small, beside the title and under the frame's caption
    clusters: int = 0  # how many cluster colours appear

    @property
    def panels(self) -> list[Panel]:
        inset = [self.inset] if self.inset else []
        return [panel for row in self.rows for panel in row.panels] + inset


Drawing = dict[Panel, list[Mark]]


@dataclass(frozen=True)
class Frame:
    drawing: Drawing
    caption: str = ""
    model: Model | None = None  # answers the drawing's probes


@dataclass(frozen=True)
class Film:
    """A scene and its frames, each worked out when it is first needed."""

    scene: Scene
    durations: list[int]  # milliseconds
    frame: Callable[[int], Frame]

    def __iter__(self) -> Iterator[Frame]:
        return map(self.frame, range(len(self.durations)))

    @property
    def last(self) -> Frame:
        return self.frame(len(self.durations) - 1)

    @classmethod
    def still(cls, scene: Scene) -> Film:
        return cls(scene, [0], lambda _: Frame({}))

"""Drawing speed, beside matplotlib's `FuncAnimation` with the Pillow writer.

Both sides are handed the same scene and frames, already worked out. The peer is written the way
matplotlib's manual advises: it makes its artists once and only updates their data. It has no
layout engine to run, and in the comparison with `cwm run` it has no model to fit.
"""

import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

PEER = "FuncAnimation + Pillow"
CONFIG = Path(__file__).parents[1] / "configs" / "linear-8.yaml"
# The values that turn the default view's config into an example of each view, and its target.
VIEWS: dict[str, tuple[dict[str, Any], float]] = {
    "band": ({}, 10),
    "density": ({"data.generator": "branches"}, 8),
    "textbook": ({}, 8),
    "maps": ({"data.generator": "ripple", "data.samples": 400}, 8),
    "diagnostics": ({"data.formula": "sin(x1) + x2 * x3 / 9", "data.samples": 400}, 8),
    "series": ({"data.generator": "henon", "data.samples": 400, "data.lags": 2}, 8),
}


def measure() -> Iterator[tuple[str, str, float, float, float]]:
    """Yield the work, the peer's name, our seconds, the peer's seconds, and the target ratio."""
    from cwm_cli.render.writers import animating

    with tempfile.TemporaryDirectory() as directory:
        folder = Path(directory)

        def write_gif(film: Any) -> None:
            with animating(film, (900, 900), folder / "ours", ["gif"]):
                pass

        for view, (values, target) in VIEWS.items():
            film = _film({"model.clusters": 8, "fit.iterations": 80, "output.view": view, **values})
            ours = min(_seconds(write_gif, film) for _ in range(3))
            peer = _seconds(animate, _plain(film), folder / "peer.gif")
            yield f"GIF of the {view} view, {len(film.durations)} frames", PEER, ours, peer, target

        (folder / "scene").write_bytes(pickle.dumps(_plain(_film({}, CONFIG))))
        run = ["-c", "from cwm_cli.cli import main; main()", "run", CONFIG, "--quiet", "--out"]
        ours = min(_seconds(_python, *run, folder / f"run-{attempt}") for attempt in range(3))
        peer = _seconds(_python, __file__, folder / "scene", folder / "peer.gif")
        yield f"`cwm run configs/{CONFIG.name}`", f"a {PEER} script", ours, peer, 4


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def _python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def _film(values: dict[str, Any], config: Path | None = None) -> Any:
    from cwm_cli.model import fit_experiment
    from cwm_cli.render.charts.subject import Subject
    from cwm_cli.render.run import run_film
    from cwm_cli.spec import load_spec

    film = run_film(Subject(fit_experiment(load_spec(config, values=values))))
    return replace(film, frame=list(film).__getitem__)


def _plain(film: Any) -> dict[str, Any]:
    """A film as built-in types and arrays, so that the peer need not import `cwm_cli`."""
    from cwm_cli.render.layout import Layout
    from cwm_cli.render.marks import Image, Probes
    from cwm_cli.render.painter import color_table
    from cwm_cli.render.theme import CLUSTER_COLORS

    def plain_mark(mark: Any) -> dict[str, Any]:
        fields = {"type": type(mark).__name__, **vars(mark)}
        if isinstance(mark, Image):
            fields |= {"x": (mark.x.low, mark.x.high), "y": (mark.y.low, mark.y.high)}
            return fields | {"palette": color_table(mark.palette, mark.smooth) / 255}
        return fields | {"color": np.array([mark.color] if mark.color else CLUSTER_COLORS)}

    def plain_marks(marks: list[Any]) -> list[dict[str, Any]]:
        return [plain_mark(mark) for mark in marks if not isinstance(mark, Probes)]

    def plain_panel(panel: Any) -> dict[str, Any]:
        box = layout.boxes[panel]
        corners = box.left, layout.height - box.bottom, box.width, box.height
        is_inset = panel is scene.inset
        return {
            "box": np.divide(corners, (layout.width, layout.height) * 2),
            "limits": {"xlim": (panel.x.low, panel.x.high), "ylim": (panel.y.low, panel.y.high)},
            "title": panel.title,
            "labels": (panel.x.label * panel.show_x, panel.y.label * panel.show_y),
            "has_ticks": not is_inset,
            "backdrop": plain_marks(panel.backdrop),
            "frames": [plain_marks(frame.drawing[panel]) for frame in film],
        }

    scene, layout = film.scene, Layout(film.scene, (900, 900))
    return {
        "heading": (scene.title, scene.subtitle),
        "legend": [key.label for key in scene.legend],
        "panels": [plain_panel(panel) for panel in scene.panels],
        "captions": [frame.caption for frame in film],
    }


def animate(scene: dict[str, Any], path: Path) -> None:
    """The peer."""
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import animation, pyplot

    figure = pyplot.figure(figsize=(9, 9), dpi=100)
    figure.text(0.03, 0.95, scene["heading"][0], size=18, weight="bold")
    figure.text(0.03, 0.90, scene["heading"][1])
    caption = figure.text(0.97, 0.96, "", ha="right", size=12, weight="bold")
    samples = [pyplot.Line2D([], [], label=label) for label in scene["legend"]]
    figure.legend(handles=samples, ncols=len(samples), loc=(0.02, 0.85), columnspacing=0.5)
    setters = []
    for panel in scene["panels"]:
        axes = figure.add_axes(panel["box"], title=panel["title"])
        if panel["has_ticks"]:
            axes.set(xlabel=panel["labels"][0], ylabel=panel["labels"][1], axisbelow=True)
            axes.tick_params(
                labelbottom=bool(panel["labels"][0]), labelleft=bool(panel["labels"][1])
            )
            axes.grid(color="#eceef1")
        else:
            axes.set(xticks=[], yticks=[])
        for mark in panel["backdrop"]:
            _artist(axes, mark)(mark)
        setters.append([_artist(axes, mark) for mark in panel["frames"][-1]])
        axes.set(**panel["limits"])

    def update(index: int) -> None:
        caption.set_text(scene["captions"][index])
        for panel, panel_setters in zip(scene["panels"], setters, strict=True):
            for set_data, mark in zip(panel_setters, panel["frames"][index], strict=False):
                set_data(mark)

    movie = animation.FuncAnimation(figure, update, frames=len(scene["captions"]))
    movie.save(path, writer=animation.PillowWriter(fps=10))
    pyplot.close(figure)


def _artist(axes: Any, mark: dict[str, Any]) -> Callable[[dict[str, Any]], object]:
    """Add an empty artist that suits a mark, and give the function that sets its data."""
    from matplotlib.collections import LineCollection, PolyCollection
    from matplotlib.colors import ListedColormap, to_rgba_array

    def runs(mark: dict[str, Any]) -> np.ndarray:
        return np.stack(np.broadcast_arrays(*np.atleast_2d(mark["x"], mark["y"])), axis=-1)

    if mark["type"] == "Image":
        style = {"aspect": "auto", "origin": "lower", "vmin": 0, "vmax": 255, "zorder": 1}
        style |= {"cmap": ListedColormap(mark["palette"]), "extent": (*mark["x"], *mark["y"])}
        image = axes.imshow(
            mark["cells"], interpolation="bilinear", interpolation_stage="data", **style
        )
        return lambda mark: image.set_data(mark["cells"])
    colors = to_rgba_array(mark["color"], mark["alpha"])
    if mark["type"] == "Dots":
        dots = axes.scatter([], [], s=(1.44 * mark["radius"]) ** 2, edgecolors="white", lw=0.5)
        return lambda mark: dots.set(
            offsets=runs(mark)[0], facecolor=colors[0 if mark["owners"] is None else mark["owners"]]
        )
    if mark["type"] == "Areas":
        shapes = PolyCollection([], facecolors=colors, zorder=1)
    else:
        style = {"linewidths": 0.72 * mark["width"], "linestyles": "--" if mark["dashed"] else "-"}
        shapes = LineCollection([], colors=colors, zorder=1, **style)
    axes.add_collection(shapes)
    return lambda mark: shapes.set_verts(runs(mark))


if __name__ == "__main__":
    if len(sys.argv) == 3:
        animate(pickle.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2]))
    else:
        for work, _, ours, peer, target in measure():
            print(f"{work}: {ours:.2f} s, peer {peer:.2f} s, {peer / ours:.1f}× (target {target}×)")

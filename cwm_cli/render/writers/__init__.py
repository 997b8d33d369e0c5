"""Writes a film's files. Each frame is drawn once and handed to every encoder."""

from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from queue import Queue

import numpy as np

from cwm_cli.errors import WriteError
from cwm_cli.render import theme
from cwm_cli.render.canvas import Canvas
from cwm_cli.render.layout import Layout
from cwm_cli.render.scene import Film
from cwm_cli.render.writers.gif import Palette, write_gif
from cwm_cli.render.writers.mp4 import write_mp4
from cwm_cli.render.writers.stills import write_png, write_vector

Picture = tuple[np.ndarray, int]  # pixels and milliseconds
Encoder = Callable[[Iterable[Picture]], None]

_BACKLOG_BYTES = 100_000_000  # of pictures that may wait for an encoder


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Report the system's refusals in plain words."""
    try:
        yield
    except OSError as error:
        name = Path(error.filename).name if error.filename else f"the pictures in {folder}"
        raise WriteError(f"Could not write {name}: {error.strerror or error}.") from error


def write_stills(film: Film, size: tuple[int, int], stem: Path, formats: Collection[str]) -> None:
    """Write the last frame as whichever of png, svg and pdf are in `formats`."""
    for suffix in sorted({"png", "svg", "pdf"}.intersection(formats)):
        layout, path = Layout(film.scene, size), stem.with_suffix(f".{suffix}")
        if suffix == "png":
            write_png(path, Canvas(layout).draw(film.last))
        else:
            write_vector(path, layout, film.last)


@contextmanager
def animating(
    film: Film, size: tuple[int, int], stem: Path, formats: Collection[str]
) -> Iterator[None]:
    """Write whichever of gif and mp4 are in `formats`. Encoding ends while the block runs."""
    with ExitStack() as encoders:
        if "gif" in formats or "mp4" in formats:
            canvas, feeds = Canvas(Layout(film.scene, size)), []
            backlog = max(2, _BACKLOG_BYTES // (4 * size[0] * size[1]))
            if "mp4" in formats:
                encode = partial(write_mp4, stem.with_suffix(".mp4"), size=size)
                feeds.append(encoders.enter_context(_on_thread(encode, backlog)))
            if "gif" in formats:
                encode = partial(
                    write_gif, stem.with_suffix(".gif"), palette=_palette(film, canvas)
                )
                feeds.append(encoders.enter_context(_on_thread(encode, backlog)))
            for frame, duration in zip(film, film.durations, strict=True):
                pixels = canvas.draw(frame)
                for feed in feeds:
                    feed((pixels, duration))
        yield


@contextmanager
def _on_thread(encode: Encoder, backlog: int) -> Iterator[Callable[[Picture], None]]:
    """Run an encoder on its own thread, and give the function that feeds it."""
    queue: Queue[Picture | None] = Queue(backlog)
    pictures = iter(queue.get, None)

    def consume() -> None:
        try:
            encode(pictures)
        finally:
            for _ in pictures:  # after a failure, a full queue would block the feeder for ever
                pass

    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(consume)
        try:
            yield queue.put
        finally:
            queue.put(None)
    outcome.result()


def _palette(film: Film, canvas: Canvas) -> Palette:
    exact = [theme.PAPER, theme.INK, theme.MUTED, *theme.CLUSTER_COLORS[: film.scene.clusters]]
    steps = {0, len(film.durations) // 8, len(film.durations) - 1}
    return Palette(exact, [canvas.draw(film.frame(step)) for step in sorted(steps)])

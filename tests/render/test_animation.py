from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence

from cwm_cli.errors import WriteError
from cwm_cli.model import fit_experiment
from cwm_cli.render import draw_run, writers
from cwm_cli.render.canvas import Canvas
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.layout import Layout
from cwm_cli.render.run import run_film
from cwm_cli.render.theme import cluster_color
from cwm_cli.render.timing import HOLD_MS
from cwm_cli.render.writers.gif import Palette, write_gif
from cwm_cli.spec import load_spec

EVERY_FORMAT = ("gif", "mp4", "png", "svg", "pdf", "html")


def read_gif(path):
    with Image.open(path) as gif:
        frames = [
            (np.asarray(frame.convert("RGB")), frame.info["duration"])
            for frame in ImageSequence.Iterator(gif)
        ]
    return zip(*frames, strict=True)


def with_output(fit, **keys):
    output = fit.spec.output.model_copy(update=keys)
    return replace(fit, spec=fit.spec.model_copy(update={"output": output}))


def difference(picture, other):
    return np.abs(picture[..., :3].astype(int) - other[..., :3]).max(axis=2)


def test_a_rerun_writes_the_same_bytes_in_every_format(fitted, tmp_path):
    fit = fitted(output__formats=EVERY_FORMAT, output__view="density")
    written = []
    for folder in (tmp_path / "first", tmp_path / "second"):
        folder.mkdir()
        draw_run(fit, folder, "seed: 0")
        written.append({path.name: path.read_bytes() for path in folder.iterdir()})
    names = {"animation.gif", "animation.mp4", "fit.png", "fit.svg", "fit.pdf", "report.html"}
    assert written[0].keys() == names
    assert written[0] == written[1]


def test_mp4_of_odd_size_needs_no_ffmpeg(fitted, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    keys = {"output__size": (641, 479), "output__frame_ms": 500}
    draw_run(fitted(output__formats=("mp4", "png"), **keys), tmp_path, "")
    with av.open(tmp_path / "animation.mp4") as movie:
        codec = movie.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == (
            "h264",
            "yuv420p",
            642,
            480,
        )
        assert movie.duration / 1000 == 5 * 500 + HOLD_MS
        frames = list(movie.decode(video=0))
    assert [frame.time for frame in frames] == [0, 0.5, 1, 1.5, 2]
    still = np.asarray(Image.open(tmp_path / "fit.png"))
    assert difference(frames[-1].to_ndarray(format="rgb24")[:479, :641], still).mean() < 5


@pytest.mark.parametrize("clusters", [12, 40])
def test_gif_colours_are_steady_and_match_the_drawing(fitted, tmp_path, clusters):
    fit = fitted(model__clusters=clusters, data__samples=400, output__formats=("gif",))
    draw_run(fit, tmp_path, "")
    film = run_film(Subject(fit))
    canvas = Canvas(Layout(film.scene, (900, 900)))
    colors = {ImageColor.getrgb(cluster_color(index)) for index in range(clusters)}
    assert len(colors) == clusters
    pictures, _ = read_gif(tmp_path / "animation.gif")
    for picture, frame in zip(pictures, film, strict=True):
        drawn = canvas.draw(frame)
        errors, words = difference(picture, drawn), drawn.view("<u4")[..., 0]
        assert errors.mean() < 1
        for color in colors:
            assert errors[words == int.from_bytes([*color, 255], "little")].max() == 0


@pytest.mark.parametrize("frame_ms", [500, 33])
def test_fixed_delays_add_up_also_when_the_fit_stands_still(fitted, tmp_path, frame_ms):
    keys = {"output__frame_ms": frame_ms, "output__formats": ("gif",), "output__size": (300, 300)}
    draw_run(fitted(model__clusters=1, fit__iterations=19, **keys), tmp_path, "")
    _, delays = read_gif(tmp_path / "animation.gif")
    assert len(delays) == 20
    assert sum(delays) == 20 * frame_ms + HOLD_MS
    assert delays[-1] > HOLD_MS
    assert Image.open(tmp_path / "animation.gif").info["loop"] == 0


def test_gif_keeps_identical_frames_and_settles_slight_changes(tmp_path):
    pictures = [np.full((8, 8, 4), (grey,) * 3 + (255,), np.uint8) for grey in (200, 220, 220, 220)]
    palette = Palette(["#c8c8c8", "#dcdcdc"], pictures)
    write_gif(tmp_path / "a.gif", [(picture, 40) for picture in pictures], palette)
    shown, delays = read_gif(tmp_path / "a.gif")
    assert [picture.max() for picture in shown] == [200, 200, 220, 220]
    assert delays == (40,) * 4


def test_auto_timing_gives_about_ten_seconds_to_what_moves(fitted):
    durations = run_film(Subject(fitted(fit__iterations=80))).durations
    assert len(durations) == 81
    assert 9_000 < sum(durations) < 12_000
    assert min(durations[:3]) > 5 * max(durations[-10:-1])
    assert durations[-1] == max(durations)


@pytest.mark.parametrize(("frame_ms", "most_seconds"), [("auto", 12), (100, 22)])
def test_ten_thousand_iterations_are_watchable(fitted, frame_ms, most_seconds):
    fit = fitted(fit__iterations=10_000, data__samples=30, model__clusters=2, fit__method="classic")
    film = run_film(Subject(with_output(fit, frame_ms=frame_ms)))
    assert sum(film.durations) <= 1000 * most_seconds
    assert film.frame(0).caption == "Iteration 0 of 10000"
    assert film.last.caption == "Iteration 10000 of 10000"
    assert film.last.model is fit.model


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_midway_is_raised_and_blocks_nothing(fitted, tmp_path, monkeypatch, failure):
    def fail(path, pictures, **options):
        next(iter(pictures))
        raise failure

    monkeypatch.setattr(writers, "write_gif", fail)
    monkeypatch.setattr(writers, "_BACKLOG_BYTES", 0)
    with pytest.raises(WriteError if isinstance(failure, OSError) else KeyboardInterrupt):
        draw_run(fitted(fit__iterations=12, output__size=(200, 200)), tmp_path, "")


@pytest.mark.parametrize("suffix", EVERY_FORMAT)
def test_an_unwritable_file_is_named(fitted, tmp_path, suffix):
    fit = fitted(output__formats=(suffix,), output__size=(200, 200), fit__iterations=1)
    with pytest.raises(WriteError, match=rf"\.{suffix}"):
        draw_run(fit, tmp_path / "missing", "")


def test_linear_8_stays_small(tmp_path):
    config = Path(__file__).parents[2] / "configs" / "linear-8.yaml"
    draw_run(fit_experiment(load_spec(config, ["output.formats=[gif, html]"])), tmp_path, "")
    assert Image.open(tmp_path / "animation.gif").n_frames == 81
    assert (tmp_path / "animation.gif").stat().st_size < 1_000_000
    assert (tmp_path / "report.html").stat().st_size < 3_000_000


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("title", ["温度 😀", "\u200b", "a\tb\nc", "stray \udcff", r"$\frac{$"])
def test_any_title_can_be_written(fitted, tmp_path, title):
    fit = fitted(output__formats=("png", "svg", "pdf", "html"), output__size=(200, 200))
    draw_run(with_output(fit, title=title), tmp_path, "")
    assert ElementTree.parse(tmp_path / "fit.svg").getroot().get("width") == "200pt"

from datetime import date

import numpy as np
import pytest
from PIL import Image as Picture

from cwm_cli.errors import InputError
from cwm_cli.render import check_view, draw_run, draw_sweep
from cwm_cli.render.canvas import Canvas
from cwm_cli.render.charts.points import ellipses
from cwm_cli.render.charts.scores import size_key
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.layout import Layout
from cwm_cli.render.marks import Areas, Dots, Image, Lines
from cwm_cli.render.run import run_film
from cwm_cli.render.sweep import sweep_film
from cwm_cli.render.theme import INK, PAPER, cluster_color
from cwm_cli.render.views import VIEWS, choose_view
from cwm_cli.spec import load_spec


def marks_of(frame, panel, kind):
    return [mark for mark in frame.drawing[panel] if isinstance(mark, kind)]


@pytest.mark.parametrize(
    ("keys", "view"),
    [
        ({"data__generator": "tanh"}, "band"),
        ({"data__generator": "step"}, "band"),
        ({"data__generator": "fan"}, "band"),
        ({"data__generator": "branches", "fit__iterations": 30, "fit__restarts": 4}, "density"),
        ({"data__generator": "ripple"}, "maps"),
        ({"data__formula": "x1 + x2 * x3"}, "diagnostics"),
        ({"data__generator": "henon"}, "series"),
    ],
)
def test_auto_suits_the_data(fitted, keys, view):
    assert choose_view(Subject(fitted(**keys))) is VIEWS[view]


def test_an_unsuitable_view_is_refused_with_the_alternatives(fitted):
    wanted = load_spec(values={"output.view": "maps"})
    with pytest.raises(InputError, match=r"`maps` needs exactly two inputs.*band, density"):
        check_view(wanted, fitted().model.schema)


def test_the_last_frame_shows_the_saved_model(fitted):
    fit = fitted(output__level=0.8)
    film = run_film(Subject(fit))
    panel = film.scene.panels[0]
    curve = marks_of(film.last, panel, Lines)[-1]
    prediction = fit.model.predict_array(curve.x[:, None])
    lower, upper = prediction.interval(0.8)
    np.testing.assert_allclose(curve.y, prediction.mean)
    np.testing.assert_allclose(marks_of(film.last, panel, Areas)[0].y, [*upper, *lower[::-1]])
    assert not np.allclose(marks_of(film.frame(0), panel, Lines)[-1].y, curve.y)


def test_a_row_is_painted_at_its_place_in_its_clusters_colour(fitted):
    fit = fitted()
    film = run_film(Subject(fit))
    layout, panel = Layout(film.scene, (900, 900)), film.scene.panels[0]
    pixels, box, row = Canvas(layout).draw(film.last), layout.boxes[panel], fit.train.y.argmax()
    x = box.left + panel.x.place(fit.train.x[row, 0]) * box.width
    y = box.bottom - panel.y.place(fit.train.y[row]) * box.height
    assert "#" + pixels[int(y), int(x), :3].tobytes().hex() == cluster_color(
        fit.assignments[0][row] - 1
    )


def test_the_forecast_map_is_the_right_way_up(fitted):
    film = run_film(Subject(fitted(data__formula="x1 + 3 * x2", model__clusters=1)))
    layout = Layout(film.scene, (900, 900))
    box = layout.boxes[film.scene.panels[0]]
    pixels = Canvas(layout).draw(film.last)[
        int(box.top) : int(box.bottom), int(box.left) : int(box.right)
    ]
    (top_left, top_right), (bottom_left, bottom_right) = (
        [np.median(quarter[..., 1]) for quarter in np.array_split(half, 2, axis=1)]
        for half in np.array_split(pixels, 2)
    )
    assert bottom_left < bottom_right < top_left < top_right


def test_ellipses_lie_two_standard_deviations_out():
    center, covariance = np.array([3.0, -1.0]), np.array([[4.0, -1.5], [-1.5, 1.0]])
    offsets = ellipses(center[None], covariance[None])[:, 0].T - center
    np.testing.assert_allclose((offsets @ np.linalg.inv(covariance) * offsets).sum(1), 4)


@pytest.mark.parametrize("formula", ["sin(x)", "sin(x1) + x2", "x1 * x2 + x3"])
def test_a_frame_of_many_rows_asks_the_model_about_few(fitted, monkeypatch, formula):
    fit = fitted(data__formula=formula, data__samples=60_000, fit__iterations=2)
    film, asked = run_film(Subject(fit)), []
    original = type(fit.model).responsibilities
    monkeypatch.setattr(
        type(fit.model),
        "responsibilities",
        lambda model, rows: asked.append(len(rows)) or original(model, rows),
    )
    marks = [mark for marks in film.frame(1).drawing.values() for mark in marks]
    assert 0 < max(asked) < 10_000
    assert any(isinstance(mark, Image) and mark.owners for mark in marks)
    assert all(len(mark.x) <= 1000 for mark in marks if isinstance(mark, Dots))


def test_an_ensemble_plays_its_leader_and_ends_on_itself(fitted, tmp_path):
    fit = fitted(
        model__ensemble=True, model__clusters=None, fit__iterations=None, fit__restarts=None
    )
    *steps, last = run_film(Subject(fit))
    assert (last.caption, last.model) == ("The whole ensemble", fit.model)
    assert not any(frame.model.is_ensemble for frame in steps)
    draw_run(fit, tmp_path, "")
    assert "Members of the ensemble" in (tmp_path / "report.html").read_text("utf-8")


def test_a_series_has_dates_and_closes_with_a_fan(fitted_table):
    months = [date(2000 + month // 12, month % 12 + 1, 1) for month in range(90)]
    values = np.sin(np.arange(90) / 2) + np.random.default_rng(0).normal(size=90) / 9
    fit = fitted_table({"month": months, "y": values}, data__lags=3, data__holdout=0.2)
    film = run_film(Subject(fit))
    panel, end = film.scene.panels[0], fit.train.times.max()
    assert "2004" in [label for _, label in panel.x.tick_choices[0]]
    assert max(mark.x.max() for mark in marks_of(film.frame(3), panel, Lines)) == end
    assert max(mark.x.max() for mark in marks_of(film.last, panel, Lines)) > end
    assert marks_of(film.last, panel, Dots)[-1].x.min() > end


def test_logged_columns_get_log_axes_and_labels_can_be_set(fitted_table):
    x = np.geomspace(0.01, 1000, 60)
    y = x**2 * np.random.default_rng(0).lognormal(size=60)
    labels = {"output__title": "Growth", "output__x_label": "Dose", "output__y_label": "Size"}
    scene = run_film(Subject(fitted_table({"x": x, "y": y}, data__log=["x", "y"], **labels))).scene
    upper, lower = scene.panels[:2]
    np.testing.assert_allclose(np.diff(upper.x.place([0.1, 1, 10]), 2), 0, atol=1e-12)
    np.testing.assert_allclose(np.diff(upper.y.place([0.1, 1, 10]), 2), 0, atol=1e-12)
    assert (scene.title, lower.x.label, upper.y.label) == ("Growth", "Dose", "Size")


TARGETS = {
    "constant": (lambda rng, x: np.full(len(x), 7.0), {}),
    "student": (lambda rng, x: x + rng.standard_t(3, len(x)), {"model__family": "student"}),
    "counts": (lambda rng, x: rng.poisson(np.exp(x)), {"model__family": "poisson"}),
    "gamma": (lambda rng, x: rng.gamma(3, np.exp(x)), {"model__family": "gamma"}),
    "logged": (lambda rng, x: rng.lognormal(3 * x), {"data__log": ["y"]}),
    "successes": (lambda rng, x: rng.binomial(9, 0.4, len(x)), {"data__trials": "n"}),
    "two classes": (lambda rng, x: np.where(x > rng.normal(size=len(x)), "yes", "no").tolist(), {}),
    "classes": (lambda rng, x: rng.choice(["a", "b", "c"], len(x)).tolist(), {}),
}


@pytest.mark.parametrize(
    "inputs", [["u"], ["kind"], ["u", "kind"], ["u", "v", "kind"]], ids="+".join
)
@pytest.mark.parametrize("target", TARGETS)
def test_every_kind_of_data_is_drawn(fitted_table, tmp_path, target, inputs):
    rng, (draw, keys) = np.random.default_rng(0), TARGETS[target]
    u, v = rng.normal(size=(2, 80))
    kinds = rng.choice(["red", "green", "blue"], 80).tolist()
    columns = {"u": u, "v": v, "kind": kinds, "n": rng.integers(9, 20, 80), "y": draw(rng, u)}
    output = {"output__formats": ["png", "html"], "output__size": [400, 400]}
    fit = fitted_table(columns, data__inputs=inputs, fit__iterations=1, **keys, **output)
    draw_run(fit, tmp_path, "")
    film = run_film(Subject(fit))
    for panel, marks in film.last.drawing.items():
        for dots in (mark for mark in marks if isinstance(mark, Dots)):
            assert np.all(np.abs(panel.y.place(dots.y) - 0.5) <= 0.5)
        for lines in (m for m in marks if isinstance(m, Lines) and m.color in (INK, PAPER)):
            assert np.isfinite(lines.y).any()


def test_a_sweep_puts_sizes_across_and_orders_down_in_step(swept):
    film = sweep_film(swept((1, 2, 3, 8), (0, 1)))
    fits = [row.panels for row in film.scene.rows[::2]]
    assert [panel.title for panel in fits[0][:2]] == ["1 cluster, order 0", "2 clusters, order 0 ★"]
    assert fits[1][3].title == "8 clusters, order 1"
    assert len({(panel.x, panel.y) for line in fits for panel in line}) == 1
    assert [frame.caption for frame in film] == [f"Iteration {i} of 9" for i in range(10)]
    finished, running = fits[0][0], fits[0][3]
    assert film.frame(4).drawing[finished] is film.frame(5).drawing[finished]
    assert film.frame(4).drawing[running] is not film.frame(5).drawing[running]


@pytest.mark.parametrize(
    ("sizes", "suffixes"),
    [((1, 2, 99), {".gif", ".mp4", ".png", ".html"}), ((98, 99), {".png", ".html"})],
)
def test_a_sweep_draws_whatever_succeeded(swept, tmp_path, sizes, suffixes):
    draw_sweep(swept(sizes, output__size=(500, 400)), tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == suffixes
    assert Picture.open(tmp_path / "sweep.png").size == (500, 400)


def test_scores_are_plotted_against_a_key_that_varies(swept):
    assert size_key(swept((1, 2), (0, 1))) == "clusters"
    assert size_key(swept((2,), (0, 1))) == "order"


def test_panels_that_hold_still_look_as_if_painted_again(swept):
    film = sweep_film(swept((1, 2, 3, 8)))
    layout = Layout(film.scene, (641, 479))
    canvas, frames = Canvas(layout), list(film)
    assert any(marks is frames[-2].drawing[panel] for panel, marks in frames[-3].drawing.items())
    for frame in frames:
        assert np.array_equal(canvas.draw(frame), Canvas(layout).draw(frame))

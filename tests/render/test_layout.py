from datetime import UTC, datetime
from itertools import combinations

import numpy as np
import pytest

from cwm_cli.render.axis import Axis
from cwm_cli.render.charts.scores import score_rows
from cwm_cli.render.charts.subject import Subject
from cwm_cli.render.layout import Layout
from cwm_cli.render.lettering import Box, Text
from cwm_cli.render.run import run_film
from cwm_cli.render.scene import Scene
from cwm_cli.render.sweep import sweep_film

SIZES = [(900, 900), (641, 479), (200, 200), (1920, 400), (300, 1200)]
LONG = "Concentration of dissolved organic carbon in the upper water column, in mg per litre " * 2


def ink(text):
    """The box of the shapes that are really drawn."""
    outline = text.outline()
    points = outline.vertices[outline.codes != outline.CLOSEPOLY]
    return Box(*points.min(axis=0), *points.max(axis=0))


def overlap(a, b):
    return a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom


def assert_tidy(scene, caption="Iteration 100000 of 100000"):
    for size in SIZES:
        layout = Layout(scene, size)
        labels = [(text.content, ink(text)) for text in [*layout.texts, layout.caption(caption)]]
        for name, box in labels:
            assert 0 < box.left < box.right < layout.width, (size, name)
            assert 0 < box.top < box.bottom < layout.height, (size, name)
        panels = [
            (panel.title, box) for panel, box in layout.boxes.items() if panel is not scene.inset
        ]
        for (name, box), (other_name, other) in combinations(labels + panels, 2):
            assert not overlap(box, other), (size, name, other_name)
        for panel in scene.panels:
            assert min(layout.boxes[panel].width, layout.boxes[panel].height) > 30, size


@pytest.mark.parametrize("clusters", [1, 8, 12, 40])
@pytest.mark.parametrize("inputs", [1, 2, 4])
def test_long_names_and_huge_values_neither_clip_nor_collide(fitted_table, inputs, clusters):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(inputs, 250))
    columns = {f"{LONG}{i}": 1.7e9 + 10.0 ** (3 * i) * values for i, values in enumerate(x)}
    columns[f"{LONG}y"] = -1e9 + np.sin(x).sum(axis=0) + rng.normal(size=250) / 5
    fit = fitted_table(columns, model__clusters=clusters, output__title=LONG, fit__iterations=1)
    assert_tidy(run_film(Subject(fit)).scene)


@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_many_long_categories_neither_clip_nor_collide(fitted_table, inputs):
    rng = np.random.default_rng(0)
    names = [f"{letter} WWW {LONG}" for letter in "ABCDEFGHIJKLMNO"]
    columns = {f"x{i}": rng.choice(names, 300).tolist() for i in range(inputs)}
    fit = fitted_table(columns | {"y": rng.choice(names[:9], 300).tolist()}, model__order=0)
    assert_tidy(run_film(Subject(fit)).scene)


def test_a_series_is_tidy(fitted):
    assert_tidy(run_film(Subject(fitted(data__generator="henon", model__clusters=12))).scene)


@pytest.mark.parametrize(
    ("sizes", "orders"), [((1,), (1,)), ((1, 2, 3, 8), (0, 1)), (range(1, 14), (0, 1))]
)
def test_sweeps_are_tidy(swept, sizes, orders):
    sweep = swept(sizes, orders)
    assert_tidy(sweep_film(sweep).scene)
    assert_tidy(Scene("Scores", "", *score_rows(sweep)))


def test_dollar_signs_are_letters_and_not_mathematics():
    def strokes(content):
        return len(Text(content, 0, 0, 10).outline().vertices)

    assert strokes(r"$a_b\frac$") == sum(map(strokes, r"$a_b\frac$"))


def seconds(*date):
    return datetime(*date, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("axis", "label"),
    [
        (Axis("", seconds(1949, 3, 1), seconds(1961, 1, 1), "time"), "1956"),
        (Axis("", seconds(2023, 2, 20), seconds(2023, 9, 9), "time"), "2023-05"),
        (Axis("", seconds(2023, 2, 20, 3), seconds(2023, 2, 20, 9), "time"), "2023-02-20 06:00"),
        (Axis("", 0.02, 3000, "log"), "0.1"),
        (Axis("", 1.7e9 - 2, 1.7e9 + 3), "1,700,000,001.0"),
        (Axis("", -4e-9, 4e-9), "−2e−9"),
        (Axis("", -0.3, 2.2, "count"), "1"),
    ],
)
def test_ticks_read_well_and_differ(axis, label):
    labels = [text for _, text in axis.tick_choices[0]]
    assert label in labels
    assert len(set(labels)) == len(labels)


@pytest.mark.parametrize("kind", ["number", "log", "time"])
@pytest.mark.parametrize("values", [[5.0], [1e-90, 3e-90], [1e9, 1e9 + 1e-3], [1, 1e100], [np.nan]])
def test_any_range_makes_an_axis(kind, values):
    axis = Axis.spanning("", values, kind)
    assert axis.low < axis.high
    assert axis.describe(axis.high)
    for ticks in axis.tick_choices:
        assert len({label for _, label in ticks}) == len(ticks)

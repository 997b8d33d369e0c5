"""The reports, in a real browser."""

import numpy as np
import pytest

from cwm_cli.render import draw_run, draw_sweep

HOSTILE = "</script><script>window.hacked=1</script>"


@pytest.fixture
def visit(browser, tmp_path):
    """Open the report of a fit or a sweep. Any console error or request fails the test."""
    context, problems = browser.new_context(), []

    def open_page(result, width=1200, spec_text="seed: 0"):
        if hasattr(result, "runs"):
            draw_sweep(result, tmp_path)
        else:
            draw_run(result, tmp_path, spec_text)
        address, page = (tmp_path / "report.html").as_uri(), context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.set_default_timeout(20_000)
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url == address or problems.append(request.url))
        page.goto(address)
        page.wait_for_selector("body.ready")
        return page

    yield open_page
    context.close()
    assert problems == []


def picture(page):
    return page.locator(".player .plot canvas").first.evaluate("canvas => canvas.toDataURL()")


def test_the_controls_work_by_mouse_and_keyboard(visit, fitted):
    page = visit(fitted(output__formats=("html",), output__frame_ms=20))
    caption, final = page.locator(".caption"), picture(page)
    assert caption.inner_text() == "Iteration 4 of 4"
    for key, iteration in [("ArrowLeft", 3), ("Home", 0), ("ArrowLeft", 0), ("ArrowRight", 1)]:
        page.keyboard.press(key)
        assert caption.inner_text() == f"Iteration {iteration} of 4"
    assert picture(page) != final
    page.click(".forward")
    assert caption.inner_text() == "Iteration 2 of 4"
    page.click(".back")
    assert caption.inner_text() == "Iteration 1 of 4"
    page.get_by_label("Frame", exact=True).fill("3")
    assert caption.inner_text() == "Iteration 3 of 4"
    page.click(".play")
    page.get_by_text("Iteration 4 of 4").wait_for()
    assert page.inner_text(".play") == "Play"
    assert picture(page) == final


def test_space_plays_from_the_start_and_pauses(visit, fitted):
    page = visit(fitted(output__formats=("html",), output__frame_ms=60_000))
    page.keyboard.press("Space")
    assert (page.inner_text(".play"), page.inner_text(".caption")) == ("Pause", "Iteration 0 of 4")
    page.keyboard.press("Space")
    assert page.inner_text(".play") == "Play"


def test_pointing_shows_the_models_own_prediction(visit, fitted):
    fit = fitted(output__formats=("html",))
    page = visit(fit)
    page.hover(".player .plot canvas", position={"x": 700, "y": 100})
    x = float(page.inner_text(".place").removeprefix("x = "))
    forecast, band = page.locator(".readout dd").all_inner_texts()
    shown = [float(text.replace("−", "-")) for text in (forecast, *band.split(" to "))]
    prediction = fit.model.predict_array(np.array([[x]]))
    assert x > 2
    np.testing.assert_allclose(
        shown, np.ravel([prediction.mean, *prediction.interval(0.9)]), atol=0.01
    )


def test_selecting_a_cluster_highlights_it(visit, fitted):
    page = visit(fitted(output__formats=("html",)))
    plain = picture(page)
    page.locator('table [data-cluster="1"]').first.click()
    assert page.get_attribute('.legend [data-cluster="1"]', "aria-pressed") == "true"
    assert picture(page) != plain
    page.keyboard.press("Escape")
    assert picture(page) == plain


@pytest.mark.parametrize(
    "keys",
    [
        {"output__view": "density", "model__clusters": 40},
        {"data__generator": "ripple", "data__samples": 4000},
        {"data__formula": "x1 + x2 * x3", "model__clusters": "auto"},
        {"data__generator": "henon"},
    ],
    ids=["density", "maps", "diagnostics", "series"],
)
def test_every_view_is_usable_400_pixels_wide(visit, fitted, keys):
    page = visit(fitted(output__formats=("html",), **keys), width=400)
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    for control in page.locator(".controls > *, .stage .plot").all():
        box = control.bounding_box()
        assert 0 <= box["x"] <= 400 - box["width"]
    assert min(plot.bounding_box()["width"] for plot in page.locator(".stage .plot").all()) > 300
    page.click(".player .plot canvas")
    assert " to " in page.inner_text(".readout dl")


def test_hostile_names_stay_text(visit, fitted_table):
    rng = np.random.default_rng(0)
    columns = {
        HOSTILE: rng.normal(size=60),
        "$a_b$ <!--": rng.choice(["=1+1", "${body}"], 60).tolist(),
        "group": rng.choice(["<i>one</i>", "two"], 60).tolist(),
        "<img src=x>": rng.choice(["<b>a</b>", "b", '"c'], 60).tolist(),
    }
    fit = fitted_table(columns, data__labels="group", output__title=HOSTILE)
    page = visit(fit, spec_text=f"name: {HOSTILE}")
    page.hover(".player .plot canvas")
    assert page.evaluate("window.hacked") is None
    assert page.locator("main :is(script, img, b)").count() == 0
    assert page.title() == page.inner_text("h1") == HOSTILE
    assert page.inner_text(".place").startswith(f"{HOSTILE} = ")
    assert "<b>a</b>" in page.inner_text(".readout dl")
    for text in ("$a_b$ <!--", "<i>one</i>", "adjusted Rand index", f"name: {HOSTILE}"):
        assert text in page.inner_text("main")
    assert "These were not held out" in page.inner_text("main")


def test_a_sweeps_table_sorts_and_links_to_its_runs(visit, swept):
    page = visit(swept((2, 10, 99, 1), output__formats=("html",)), width=400)

    def column(number):
        return page.locator(f".sortable td:nth-child({number})").all_inner_texts()

    page.click("th:has-text('clusters')")
    assert column(1) == ["1", "2", "10", "99"]
    page.click("th:has-text('parameters')")
    page.click("th:has-text('parameters')")
    assert column(1) == ["10", "2", "1", "99"]
    assert column(3)[-1] == "too <b>many</b> clusters"
    assert page.get_attribute("tr.best a", "href") == "./clusters-10_order-1/report.html"
    assert page.evaluate("document.documentElement.scrollWidth") <= 400

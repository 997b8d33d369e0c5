"""Inputs that break the textbook recipe, under default settings."""

import numpy as np
import pytest

import cwm_cli as cwm

pytestmark = pytest.mark.filterwarnings("ignore::cwm_cli.CwmWarning")
GRID = np.linspace(-5, 5, 101)


def tanh_data(seed=0, count=100):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-5, 5, count)
    return x, np.tanh(x) + 0.25 * rng.normal(size=count)


def said(model):
    return " ".join(model.details.warnings)


@pytest.mark.parametrize("keys", [{"clusters": 3}, {"clusters": 3, "method": "ml"}, {}])
@pytest.mark.parametrize(
    ("x_unit", "x_shift", "y_unit", "y_shift"), [(1e6, 0, 1e-6, 0), (1, 1.7e9, 1, 1e8)]
)
def test_units_and_offsets_do_not_matter(keys, x_unit, x_shift, y_unit, y_shift):
    x, y = tanh_data()
    plain = cwm.fit(x, y, **keys).predict(GRID)
    moved = cwm.fit(x * x_unit + x_shift, y * y_unit + y_shift, **keys).predict(
        GRID * x_unit + x_shift
    )
    np.testing.assert_allclose((moved.mean - y_shift) / y_unit, plain.mean, atol=1e-4)
    np.testing.assert_allclose(moved.sd / y_unit, plain.sd, atol=1e-4)


@pytest.mark.parametrize("clusters", [1, 3, "auto"])
def test_a_precise_instrument_gets_a_small_error(clusters):
    rng = np.random.default_rng(0)
    x = rng.random(200)
    model = cwm.fit(x, 100 * x**2 + 0.1 * rng.normal(size=200), clusters=clusters, order=2)
    assert np.median(model.predict(x).sd) == pytest.approx(0.1, rel=0.2)


@pytest.mark.parametrize("keys", [{"clusters": 3}, {}, {"ensemble": True}])
@pytest.mark.parametrize("slope", [0, np.pi])
def test_noise_free_and_constant_targets(keys, slope):
    x, _ = tanh_data()
    prediction = cwm.fit(x, slope * x + 7, **keys).predict(x)
    np.testing.assert_allclose(prediction.mean, slope * x + 7, atol=1e-3)
    assert 0 < prediction.sd.max() < 1e-2


@pytest.mark.parametrize("method", ["bayes", "ml"])
def test_useless_inputs_are_named(method):
    x, y = tanh_data()
    model = cwm.fit({"a": x, "flat": np.ones(100), "twice": 2 * x}, y, clusters=3, method=method)
    assert "`flat` adds nothing: it is constant" in said(model)
    assert "`twice` adds nothing" in said(model)
    mean = model.predict({"a": GRID, "flat": np.ones(101), "twice": 2 * GRID}).mean
    assert np.sqrt(np.mean((mean - np.tanh(GRID)) ** 2)) < 0.15


@pytest.mark.parametrize("clusters", [4, "auto"])
def test_an_input_with_three_values(clusters):
    rng = np.random.default_rng(0)
    x = rng.integers(3, size=120).astype(float)
    model = cwm.fit(x, (x - 1) ** 2 + 0.1 * rng.normal(size=120), clusters=clusters)
    np.testing.assert_allclose(model.predict([0.0, 1, 2]).mean, [1, 0, 1], atol=0.1)


@pytest.mark.parametrize("seed", range(20))
def test_one_wild_target_is_named_and_harmless(seed):
    x, y = tanh_data(seed)
    y[41] = 50
    model = cwm.fit(x, y, clusters=4, seed=seed)
    prediction = model.predict(GRID)
    assert "row 42" in said(model)
    assert np.sqrt(np.mean((prediction.quantile(0.5) - np.tanh(GRID)) ** 2)) < 0.2
    assert prediction.sd.min() > 0.05


def test_a_far_row_on_the_trend_and_a_long_tail_are_kept():
    x, y = tanh_data()
    assert len(cwm.fit([*x, 90], [*(x + y), 91], clusters=2).details.train) == 101
    assert len(cwm.fit(x, np.exp(x), clusters=2).details.train) == 100


def test_two_branches():
    rng = np.random.default_rng(0)
    y = rng.choice([-3, 3], 400) + 0.5 * rng.normal(size=400)
    prediction = cwm.fit(rng.uniform(-5, 5, 400), y, clusters=2).predict([-2.0, 0, 2])
    np.testing.assert_allclose(prediction.sd, 3.04, atol=0.15)
    assert (prediction.logpdf(0) < prediction.logpdf([[-3], [3]]) - 8).all()


def test_no_spikes_on_whole_numbers():
    x, y = tanh_data(count=600)
    model = cwm.fit(x, np.round(2 * y), clusters=30)
    assert model.predict(GRID).logpdf(np.arange(-4.0, 5)[:, None]).max() < np.log(1.4)


def test_spare_clusters_are_named():
    model = cwm.fit(np.tile([0.0, 1, 2], 10), np.tile([0.0, 3, 1], 10), clusters=6)
    assert "Empty clusters" in said(model) or "Duplicate clusters" in said(model)


def test_sizes_past_the_rows_or_the_limits_are_refused():
    with pytest.raises(cwm.InputError, match="9 clusters are more than the 5 rows"):
        cwm.fit(*tanh_data(count=5), clusters=9)
    with pytest.raises(cwm.InputError, match="limits are 400 terms"):
        cwm.fit(np.random.default_rng(0).random((50, 12)), np.arange(50), clusters=2, order=6)


@pytest.mark.parametrize(
    "keys", [{"clusters": 3}, {"clusters": 3, "family": "student"}, {"ensemble": True}]
)
def test_far_predictions_are_finite_flagged_and_wider(keys):
    prediction = cwm.fit(*tanh_data(), **keys).predict([4.0, 100, 1e7])
    lower, upper = prediction.interval(0.9)
    assert np.isfinite([prediction.mean, lower, upper]).all()
    assert prediction.extrapolating.tolist() == [False, True, True]
    assert (np.diff(upper - lower) > 0).all()


def test_a_wide_positive_column_suggests_a_log_scale():
    x, y = tanh_data(count=300)
    assert "`data.log`" in said(cwm.fit(10**x, y, clusters=3))
    logged = cwm.fit({"dose": 10**x}, np.exp(y), clusters=3, log=["dose", "y"])
    plain = cwm.fit(x * np.log(10), y, clusters=3)
    np.testing.assert_allclose(
        logged.predict({"dose": 10**GRID}).quantile(0.9),
        np.exp(plain.predict(GRID * np.log(10)).quantile(0.9)),
    )
    jacobian = (x * np.log(10)).sum() + y.sum()
    assert logged.details.log_likelihood == pytest.approx(plain.details.log_likelihood - jacobian)


@pytest.mark.parametrize(("clusters", "least", "most"), [(3, 0.88, 0.92), (8, 0.86, 0.92)])
def test_the_band_holds_its_share_of_new_points(clusters, least, most):
    held = []
    for seed in range(40):
        x, y = tanh_data(1000 + seed, 500)
        lower, upper = cwm.fit(*tanh_data(seed), clusters=clusters).predict(x).interval(0.9)
        held.append((lower <= y) & (y <= upper))
    assert least <= np.mean(held) <= most


def test_a_large_fit_still_shows_its_clusters_settling():
    fit = cwm.fit(*tanh_data(count=20_000), clusters=3).details
    assert fit.converged
    assert np.diff(fit.objective).min() > 0
    assert fit.objective[-1] - fit.objective[0] > 0.02 * 20_000


@pytest.mark.parametrize("rounded", [False, True])
def test_strays_are_found_among_many_rows(rounded):
    x, y = tanh_data(count=50_000)
    y = y.round(1).clip(-1, 1) if rounded else y
    y[[7, 30_000, 49_999]] = 60, -45, 61
    assert "row 8, row 30001, row 50000." in said(cwm.fit(x, y, clusters=2, jobs=1))


@pytest.mark.parametrize("family", ["gamma", "inverse-gaussian"])
@pytest.mark.parametrize("unit", [1e-50, 1e50])
def test_a_positive_target_may_have_any_unit(family, unit):
    x, y = tanh_data()
    plain, scaled = (
        cwm.fit(x, np.exp(y) * each, clusters=2, family=family).predict(GRID) for each in (1, unit)
    )
    np.testing.assert_allclose(scaled.quantile(0.9) / unit, plain.quantile(0.9), rtol=1e-5)

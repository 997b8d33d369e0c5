"""Quantiles, CDF, density, CRPS and samples agree with one another and with SciPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from cwm_cli.core.crps import crps
from cwm_cli.core.distributions import NORMAL_DF, StudentT
from cwm_cli.core.ensemble import Calibration, Pool
from cwm_cli.core.families.binomial import Successes
from cwm_cli.core.families.gamma import GammaAmounts
from cwm_cli.core.families.inverse_gaussian import WaldAmounts
from cwm_cli.core.families.poisson import PoissonCounts
from cwm_cli.core.mixture import LogMixture, Mixture
from cwm_cli.core.parallel import numerics

KINDS = {
    "t": (
        lambda a, b: StudentT.of(a, 3 / b, 2.5 + b),
        lambda a, b: stats.t(2.5 + b, a, 3 / b),
    ),
    "normal": (
        lambda a, b: StudentT.of(a, 1 / b, np.full(a.shape, NORMAL_DF)),
        lambda a, b: stats.norm(a, 1 / b),
    ),
    "nearly normal": (
        lambda a, b: StudentT.of(a, 3 / b, 499 + b),
        lambda a, b: stats.t(499 + b, a, 3 / b),
    ),
    "gamma": (GammaAmounts, lambda a, b: stats.gamma(b, scale=a / b)),
    "wald": (lambda a, b: WaldAmounts(a, a * b), lambda a, b: stats.invgauss(1 / b, scale=a * b)),
    "poisson": (lambda a, b: PoissonCounts(a * b), lambda a, b: stats.poisson(a * b)),
    "binomial": (
        lambda a, b: Successes(a / 21, np.round(b)),
        lambda a, b: stats.binom(np.round(b), a / 21),
    ),
}
COMPONENTS = st.lists(
    st.tuples(st.floats(0.01, 1), st.floats(0.5, 20), st.floats(1.5, 40)), min_size=1, max_size=4
)
quickly = settings(max_examples=15, deadline=None, derandomize=True)
every_kind = pytest.mark.parametrize("kind", KINDS)


def build(kind, components):
    """A mixture for one row, and the same with SciPy's distributions."""
    weights, a, b = np.array(components).T[:, :, None]
    weights = weights / weights.sum()
    ours, theirs = (make(a, b) for make in KINDS[kind])
    density = theirs.pmf if ours.discrete else theirs.pdf
    return (
        Mixture.of(weights, ours),
        lambda y: (weights * theirs.cdf(y)).sum(axis=0),
        lambda y: (weights * density(y)).sum(axis=0),
    )


@every_kind
@quickly
@given(COMPONENTS, st.floats(1e-4, 1 - 1e-4))
def test_quantiles_invert_the_cdf_and_densities_match(kind, components, p):
    mixture, cdf, density = build(kind, components)
    with numerics():
        y = mixture.quantiles([p])[0]
        assert mixture.cdf(y) == pytest.approx(cdf(y), abs=1e-9)
        assert np.exp(mixture.logpdf(y)) == pytest.approx(density(y), rel=1e-8)
    if mixture.components.discrete:
        assert cdf(y - 1) - 1e-12 < p <= cdf(y) + 1e-12
    else:
        assert cdf(y) == pytest.approx(p, abs=1e-8)


@every_kind
@quickly
@given(COMPONENTS, st.integers(0, 25))
def test_crps_and_moments_match_integration(kind, components, y):
    mixture, cdf, density = build(kind, components)
    edges = y + np.sinh(np.linspace(-9, 9, 40_001))
    if mixture.components.discrete:
        edges = np.arange(-0.5, 2000)
    grid, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    with numerics():
        expected = (cdf(grid) - (grid >= y)) ** 2 @ widths
        assert crps(mixture, np.array([float(y)]))[0] == pytest.approx(expected, rel=1e-3, abs=1e-6)
        mean = (grid * density(grid)) @ widths
        variance = ((grid - mean) ** 2 * density(grid)) @ widths
    assert np.ravel(mixture.moments) == pytest.approx([mean, variance], rel=1e-3)


@every_kind
@quickly
@given(COMPONENTS)
def test_samples_follow_the_cdf(kind, components):
    mixture, cdf, _ = build(kind, components)
    draws = mixture.sample(5_000, np.random.default_rng(0))[:, 0]
    points = np.quantile(draws, np.linspace(0.02, 0.98, 25))
    assert np.abs((draws[:, None] <= points).mean(axis=0) - cdf(points)).max() < 0.03


def test_a_log_scale_mixture_is_log_normal():
    normal = StudentT.of(np.array([[1.0]]), np.array([[0.5]]), np.array([[NORMAL_DF]]))
    logs = Mixture.of(np.ones((1, 1)), normal)
    mixture = LogMixture(logs.counts, logs.weights, logs.components, widest=1.0)
    truth, y = stats.lognorm(0.5, scale=np.e), np.array([2.0])
    grid = np.arange(0.0005, 60, 0.001)
    assert np.ravel(mixture.moments) == pytest.approx([truth.mean(), truth.var()])
    assert mixture.quantiles([0.9])[0] == pytest.approx(truth.ppf(0.9))
    assert mixture.logpdf(y) == pytest.approx(truth.logpdf(y))
    assert crps(mixture, y) == pytest.approx(
        ((truth.cdf(grid) - (grid > 2)) ** 2).sum() / 1000, 1e-3
    )


def test_a_pool_is_the_weighted_mixture_and_shrinks_about_its_mean():
    (a, cdf_a, _), (b, cdf_b, _) = build("t", [(1, 2, 9), (3, 5, 9)]), build("t", [(1, 9, 20)])
    pool, weights, y = Pool([a, b]), np.array([0.7, 0.3]), np.array([4.5])
    plain, shrunk = (
        pool.mix(weights, Calibration()),
        pool.mix(weights, Calibration(0, 0.5, 0.5, 0.5)),
    )
    assert plain.cdf(y) == pytest.approx(0.7 * cdf_a(y) + 0.3 * cdf_b(y))
    assert shrunk.moments[0] == pytest.approx(plain.moments[0])
    assert shrunk.moments[1] == pytest.approx(plain.moments[1] / 4)


def test_a_member_gone_astray_loses_its_say():
    members = [build("t", [(1, center, 10)])[0] for center in (1.0, 1.1, 0.9, 5000)]
    mean, variance = Pool(members).mix(np.full(4, 0.25), Calibration(trust=0.5)).moments
    assert mean == pytest.approx(1, abs=0.01)
    assert variance < 0.2


def test_one_unsure_component_does_not_swamp_a_log_scale_forecast():
    unsure = StudentT.of(np.zeros((2, 1)), np.array([[0.1], [6]]), np.array([[5.0]]))
    logs = Mixture.of(np.array([[0.97], [0.03]]), unsure)
    assert LogMixture(logs.counts, logs.weights, logs.components, 1.0).moments[0] < 1.1


def many_rows(kind, count=400, spread=1.0):
    """Four components a row, with scales that differ by up to a factor e^(4·spread)."""
    rng = np.random.default_rng(0)
    weights = rng.dirichlet(np.full(4, 0.4), count).T
    a, b = rng.uniform(0.5, 20, (4, count)), 1.5 * np.exp(rng.uniform(0, 4 * spread, (4, count)))
    ours, theirs = (make(a, b) for make in KINDS[kind])
    return Mixture.of(weights, ours), lambda y: (weights * theirs.cdf(y)).sum(axis=0)


@every_kind
@pytest.mark.parametrize("spread", [0.2, 1, 3])
def test_quantiles_of_many_rows_invert_the_cdf(kind, spread):
    mixture, cdf = many_rows(kind, 2_500, spread)
    levels = [1e-4, 0.05, 0.5, 0.95]
    with numerics():
        found = mixture.quantiles(levels)
    for p, y in zip(levels, found, strict=True):
        if mixture.components.discrete:
            assert (cdf(y - 1) < p + 1e-9).all()
            assert (cdf(y) > p - 1e-9).all()
        else:
            assert cdf(y) == pytest.approx(p, abs=1e-6)


@every_kind
@pytest.mark.parametrize("spread", [0.2, 1, 3])
def test_crps_by_the_quick_methods_is_that_from_the_cdf(kind, spread, monkeypatch):
    mixture, _ = many_rows(kind, 150, spread)
    y = mixture.sample(1, np.random.default_rng(1))[0]
    y[:3] = -5, 0, 1e4
    with numerics():
        quick = crps(mixture, y)
        monkeypatch.setattr("cwm_cli.core.crps._GRID_POINTS", ())
        monkeypatch.setattr("cwm_cli.core.crps._MOST_NORMALS", 0)
        assert quick == pytest.approx(crps(mixture, y), rel=3e-3, abs=1e-5)


@pytest.mark.parametrize("kind", ["poisson", "binomial"])
def test_crps_of_counts_on_very_different_scales_is_the_plain_sum(kind, monkeypatch):
    mixture, _ = many_rows(kind, 20, 1.7)
    y = mixture.sample(1, np.random.default_rng(1))[0]
    y[0] += 0.5
    counts = np.arange(30_000.0)[:, None]
    with numerics():
        chances = np.exp(mixture.logpdf(np.broadcast_to(counts, (len(counts), len(y)))))
        cdf, below = chances.cumsum(axis=0), (y - counts).clip(0, 1)
        expected = (below * cdf**2 + (1 - below) * (1 - cdf) ** 2).sum(axis=0)
        assert crps(mixture, y) == pytest.approx(expected, rel=3e-3, abs=1e-5)
        monkeypatch.setattr("cwm_cli.core.crps._GRID_POINTS", ())
        assert crps(mixture, y) == pytest.approx(expected, rel=3e-3, abs=1e-5)

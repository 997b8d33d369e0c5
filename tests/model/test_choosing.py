import numpy as np
import pytest

import cwm_cli as cwm

pytestmark = pytest.mark.filterwarnings("ignore::cwm_cli.CwmWarning")


def awkward(count, seed):
    """One input matters, one is skewed, one discrete, and four are irrelevant."""
    rng = np.random.default_rng(seed)
    x = np.column_stack(
        [rng.uniform(-3, 3, (count, 5)), rng.lognormal(0, 1, count), rng.integers(3, size=count)]
    )
    truth = np.sin(1.5 * x[:, 0]) + 0.3 * np.log(x[:, 5]) + 0.5 * x[:, 6]
    return x, truth + 0.2 * rng.normal(size=count)


def test_a_straight_line_gets_one_cluster():
    sizes = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-5, 5, 100)
        sizes.append(cwm.fit(x, 2 * x + rng.normal(size=100), jobs=1).clusters)
    assert sizes.count(1) >= 9


def test_a_parabola_gets_order_two():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 500)
    model = cwm.fit(x, x**2 + 0.1 * rng.normal(size=500), order="auto", jobs=1)
    assert (model.clusters, model.order) == (1, 2)
    assert [row["name"] for row in model.details.candidates if row["chosen"]] == [
        "1 cluster, order 2"
    ]


def test_awkward_inputs_and_outliers_wreck_neither_auto_nor_an_ensemble():
    (x, y), new = awkward(600, 0), awkward(2000, 1)
    y[[10, 20]], x[30, 1] = (80, -60), 5000
    single, ensemble = (cwm.fit(x, y, ensemble=flag, jobs=1) for flag in (False, True))
    alone, together = single.score(*new), ensemble.score(*new)
    assert together["nll"] < alone["nll"] < 0.35  # the noise alone gives −0.19; a line, 1.1
    assert together["nll"] < 0.05
    assert 0.86 < together["coverage"] < 0.94
    relevance = ensemble.details.relevance
    assert max(relevance, key=relevance.get) == "x1"
    assert max(relevance[f"x{i}"] for i in (2, 3, 4, 5)) < 0.03


def test_an_ensemble_keeps_two_branches_apart():
    rng = np.random.default_rng(0)
    y = rng.choice([-3, 3], 300) + 0.5 * rng.normal(size=300)
    prediction = cwm.fit(rng.random(300), y, ensemble=True, jobs=1).predict([0.5])
    assert (prediction.logpdf([[-3], [3]]) > prediction.logpdf(0) + 4).all()


@pytest.mark.parametrize("count", [2, 3, 6])
@pytest.mark.parametrize("ensemble", [False, True])
def test_a_handful_of_rows_is_enough(count, ensemble):
    x = np.arange(count, dtype=float)
    prediction = cwm.fit(x, x + np.sin(x), ensemble=ensemble, jobs=1).predict([0.5])
    assert np.isfinite(prediction.interval(0.9)).all()

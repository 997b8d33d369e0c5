import pickle

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import cwm_cli as cwm
from cwm_cli.spec import FAMILIES

pytestmark = pytest.mark.filterwarnings("ignore::cwm_cli.CwmWarning", "ignore:The .* link function")
links = sm.families.links
PEERS = {
    ("gaussian", "identity"): sm.families.Gaussian(),
    ("poisson", "log"): sm.families.Poisson(),
    ("poisson", "sqrt"): sm.families.Poisson(links.Sqrt()),
    ("poisson", "identity"): sm.families.Poisson(links.Identity()),
    ("binomial", "logit"): sm.families.Binomial(),
    ("binomial", "probit"): sm.families.Binomial(links.Probit()),
    ("binomial", "cloglog"): sm.families.Binomial(links.CLogLog()),
    ("gamma", "log"): sm.families.Gamma(links.Log()),
    ("gamma", "inverse"): sm.families.Gamma(links.InversePower()),
    ("inverse-gaussian", "log"): sm.families.InverseGaussian(links.Log()),
}


def draw(family, eta, rng):
    """A target for each η, and the keys that it needs."""
    mean = np.exp(eta)
    y = {
        "gaussian": lambda: rng.normal(eta, 0.3),
        "student": lambda: eta + 0.3 * rng.standard_t(4, len(eta)),
        "poisson": lambda: rng.poisson(mean),
        "binomial": lambda: rng.binomial(9, mean / (1 + mean)),
        "gamma": lambda: rng.gamma(20, mean / 20),
        "inverse-gaussian": lambda: rng.wald(mean, 60),
        "multinomial": lambda: (np.outer(eta, [0, 1, -1]) + rng.gumbel(size=(len(eta), 3))).argmax(
            1
        ),
    }[family]()
    trials = {"trials": np.full(len(eta), 9)} if family == "binomial" else {}
    return y, {"family": family, **trials}


def estimates(model, cluster=0):
    return np.array([entry[1:] for entry in model.details.clusters[cluster].coefficients]).T


def one_cluster(family, **more):
    rng = np.random.default_rng(0)
    x = rng.uniform([10, -1], [12, 1], (600, 2))
    y, keys = draw(family, -3.5 + x @ [0.4, -0.3], rng)
    model = cwm.fit(x, y, clusters=1, method="ml", tolerance=1e-13, **keys, **more)
    return model, sm.add_constant(x), y


@pytest.mark.parametrize(("family", "link"), PEERS)
def test_one_cluster_is_a_generalised_linear_model(family, link):
    model, x, y = one_cluster(family, link=link)
    glm = sm.GLM(np.column_stack([y, 9 - y]) if family == "binomial" else y, x, PEERS[family, link])
    theirs = glm.fit(tol=1e-12)
    values, errors = estimates(model)
    np.testing.assert_allclose(values, theirs.params, rtol=1e-4)
    # For positive targets the dispersion is the likeliest here, and Pearson's estimate there.
    np.testing.assert_allclose(
        errors, theirs.bse, rtol=0.03 if "shape" in model.details.clusters[0].shape else 1e-4
    )


def test_one_cluster_of_classes_is_a_multinomial_logit():
    model, x, y = one_cluster("multinomial")
    theirs = sm.MNLogit(y, x).fit(disp=False)
    np.testing.assert_allclose(
        estimates(model), [theirs.params.T.ravel(), theirs.bse.T.ravel()], rtol=1e-4
    )


def test_one_student_cluster_is_a_t_regression():
    from statsmodels.miscmodels.tmodel import TLinearModel

    model, x, y = one_cluster("student")
    theirs = TLinearModel(y, x).fit(method="bfgs", disp=False)
    values, errors = estimates(model)
    np.testing.assert_allclose(values, theirs.params[:3], rtol=1e-3)
    np.testing.assert_allclose(errors, theirs.bse[:3], rtol=0.1)
    assert model.details.clusters[0].shape["df"] == pytest.approx(theirs.params[3], rel=0.01)


def two_clusters(family, count, gap=4.0, seed=0):
    rng = np.random.default_rng(seed)
    side = rng.integers(2, size=count)
    x = rng.normal(gap * (side - 0.5))
    return x, side, *draw(family, np.where(side, 2 - 0.7 * x, 1.5 + 0.5 * x), rng)


@pytest.mark.parametrize("method", ["bayes", "ml"])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_recovers_its_own_clusters(family, method):
    x, side, y, keys = two_clusters(family, 1500)
    model = cwm.fit(x, y, clusters=2, method=method, labels=side, **keys)
    fit = model.details
    assert fit.confusion.adjusted_rand > 0.85
    assert fit.confusion.adjusted_rand == pytest.approx(
        adjusted_rand_score(side, fit.assignments[0])
    )
    for cluster, truth in enumerate(([1.5, 0.5], [2, -0.7])):
        values, errors = estimates(model, cluster)[:, :2]
        assert (np.abs(values - truth) < 4 * errors).all()
        assert errors.max() < 0.5


@pytest.mark.parametrize("keys", [{}, {"ensemble": True}], ids=["auto", "ensemble"])
@pytest.mark.parametrize("family", FAMILIES[1:])
def test_each_family_works_with_auto_and_ensembles(family, keys):
    x, _, y, more = two_clusters(family, 450)
    new_x, _, new_y, new = two_clusters(family, 2000, seed=1)
    data = {"x": new_x, "trials": new.get("trials", new_x)}
    chosen, single = (cwm.fit(x, y, jobs=1, **more, **each) for each in (keys, {"clusters": 1}))
    assert chosen.score(data, new_y)["nll"] < single.score(data, new_y)["nll"] - 0.01


def test_standard_errors_allow_for_uncertain_membership():
    """They match the spread over repeated data, where those for known membership are too small."""
    slopes, errors, naive = [], [], []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        side = rng.integers(2, size=800)
        x = rng.normal(2.0 * side - 1)
        y = rng.normal(np.where(side, 1 - x, 0.5 * x), 0.8)
        model = cwm.fit(x, y, method="ml", centers=[-1, 1])
        values, spreads = estimates(model)
        slopes.append(values[1])
        errors.append(spreads[1])
        naive.append(0.8 / np.sqrt(400))
    assert np.mean(errors) == pytest.approx(np.std(slopes), rel=0.25)
    assert np.mean(errors) > 1.25 * np.mean(naive)


@pytest.mark.parametrize("method", ["bayes", "ml"])
def test_separated_classes_and_all_zero_counts_are_finite(method):
    x = np.concatenate([np.linspace(-6, -4, 50), np.linspace(4, 6, 50)])
    for clusters in (1, 2):
        classes = cwm.fit(x, np.where(x > 0, "yes", "no"), clusters=clusters, method=method)
        assert classes.predict([-5.0, 5]).table()["forecast"].to_list() == ["no", "yes"]
        assert np.isfinite(classes.details.log_likelihood)
    y = np.where(x > 0, np.random.default_rng(0).poisson(5, 100), 0)
    counts = cwm.fit(x, y, clusters=2, family="poisson", method=method)
    assert np.isfinite(estimates(counts)[0]).all()
    assert counts.predict([-5.0]).interval(0.9) == (0, 0)


@pytest.mark.parametrize(
    ("family", "bad"),
    [("poisson", -1), ("poisson", 1.5), ("gamma", 0), ("inverse-gaussian", -2), ("binomial", 3)],
)
def test_an_impossible_target_names_its_row(family, bad):
    y = np.ones(30) if family != "binomial" else np.arange(30.0) % 2
    y[6] = bad
    with pytest.raises(cwm.InputError, match=f"row 7, column `y`.* the {family} family"):
        cwm.fit(np.arange(30.0), y, family=family, clusters=1)


def test_discrete_inputs_have_their_own_densities_and_samples():
    rng = np.random.default_rng(0)
    data = {"kind": rng.choice([*"abc"], 400, p=[0.5, 0.3, 0.2]), "visits": rng.poisson(3, 400)}
    data["score"] = rng.binomial(15, 0.3, 400)
    types = {"visits": "poisson", "score": "binomial(15)"}
    model = cwm.fit(data, rng.normal(size=400), clusters=1, method="ml", input_types=types)
    expected = (
        np.mean(data["kind"] == "b")
        * stats.poisson.pmf(2, data["visits"].mean())
        * stats.binom.pmf(4, 15, data["score"].mean() / 15)
    )
    assert model.densities(np.array([[1.0, 2, 4]]))[0, 0] == pytest.approx(expected)
    draws = model.sample(20_000)
    assert (draws["kind"] == "c").mean() == pytest.approx(np.mean(data["kind"] == "c"), abs=0.01)
    assert draws["score"].mean() == pytest.approx(data["score"].mean(), abs=0.05)
    prediction = model.predict({"kind": ["a", "new"], "visits": [2, 2], "score": [4, 4]})
    assert prediction.extrapolating.tolist() == [False, True]
    assert np.isfinite(prediction.mean).all()
    with pytest.raises(cwm.InputError, match=r"row 1, column `score`.* from 0 to 15"):
        model.predict({"kind": ["a"], "visits": [2], "score": [16]})


def test_without_input_densities_it_is_a_mixture_of_regressions():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 3, 400)
    y = np.where(rng.random(400) < 0.3, x, -x) + 0.1 * rng.normal(size=400)
    model = cwm.fit(x, y, clusters=2, method="ml", input_types={"x": "none"})
    assert model.details.parameter_count == 7
    assert np.ptp(model.gates(x[:, None]), axis=1).max() < 1e-12
    assert sorted(estimates(model, m)[0, 1] for m in (0, 1)) == pytest.approx([-1, 1], abs=0.05)


def test_a_model_with_a_link_survives_pickling():
    x, _, y, keys = two_clusters("poisson", 100)
    model = cwm.fit(x, y, clusters=2, **keys)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.predict(x).mean, model.predict(x).mean)


@pytest.mark.parametrize("family", FAMILIES)
def test_infinite_and_enormous_targets_get_their_limits(family):
    x, _, y, keys = two_clusters(family, 200)
    model = cwm.fit(x, y, clusters=2, **keys)
    prediction = model.predict({"x": [0.0] * 4, "trials": [9] * 4})
    far = np.array([-np.inf, np.inf, 1e30, np.nan])
    np.testing.assert_allclose(prediction.cdf(far), [0, 1, 1, np.nan])
    np.testing.assert_allclose(prediction.crps(far), [np.inf, np.inf, 1e30, np.nan])
    assert (prediction.logpdf(far)[:2] == -np.inf).all()
    assert prediction.quantile([]).shape == (0, 4)
    assert family in ("gaussian", "student") or (prediction.quantile(1e-9) >= 0).all()

"""The engine beside independent truth: the textbook's values, scikit-learn, and plain loops."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from scipy.special import digamma, logsumexp
from sklearn.mixture import GaussianMixture

import cwm_cli as cwm
from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.design import Design
from cwm_cli.core.engine import Engine
from cwm_cli.core.rows import Rows
from cwm_cli.core.starts import from_responsibilities
from cwm_cli.core.structure import InputType, Structure

CLASSIC = Path(__file__).parent / "classic"
REFERENCE = json.loads((CLASSIC / "reference.json").read_text())


@pytest.mark.filterwarnings("ignore::cwm_cli.CwmWarning")
@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda c: f"{c['order']}-{c['clusters']}")
def test_classic_matches_the_textbook(case):
    x, y = np.loadtxt(CLASSIC / "tanh100.csv", delimiter=",", skiprows=1).T
    keys = {key: case[key] for key in ("order", "centers", "iterations")}
    fit = cwm.fit(x, y, method="classic", **keys).details
    at = x[np.array(REFERENCE["rows"]) - 1]
    for state in case["states"]:
        model = fit.at(state["iteration"])
        prediction = model.predict(at)
        np.testing.assert_allclose(prediction.mean, state["forecast"], rtol=0, atol=1e-8)
        np.testing.assert_allclose(prediction.variance, state["variance"], rtol=0, atol=1e-8)
        np.testing.assert_allclose(
            model.densities(at[:, None]), state["density"], atol=1e-8, rtol=0
        )


@pytest.mark.parametrize("inputs", [1, 3])
def test_ml_with_lines_is_a_gaussian_mixture(inputs):
    rng = np.random.default_rng(inputs)
    shapes = rng.normal(size=(3, inputs + 1, inputs + 1))
    joint = np.vstack([rng.normal(size=(200, inputs + 1)) @ shapes[m] + 3 * m for m in range(3)])
    theirs = GaussianMixture(3, n_init=5, tol=1e-10, reg_covar=0, max_iter=2000, random_state=0)
    theirs.fit(joint)
    ours = cwm.fit(joint[:, :-1], joint[:, -1], clusters=3, method="ml")
    order = np.argsort(theirs.means_[:, 0])
    assert ours.details.log_likelihood == pytest.approx(theirs.score(joint) * 600, abs=1e-3)
    assert ours.details.bic == pytest.approx(theirs.bic(joint), abs=1e-2)
    np.testing.assert_allclose(ours.weights, theirs.weights_[order], atol=1e-3)
    np.testing.assert_allclose(ours.regions()[0], theirs.means_[order, :-1], atol=1e-2)


def plain_step(x, y, shares, order):
    """One maximum-likelihood update and its log scores, cluster by cluster about its own centre."""
    scores = []
    for r in shares:
        center = np.average(x, weights=r)
        sd = np.sqrt(np.average((x - center) ** 2, weights=r))
        terms = np.vander((x - center) / sd, order + 1)
        line = terms @ np.linalg.lstsq(terms * r[:, None] ** 0.5, y * r**0.5)[0]
        noise = np.sqrt(np.average((y - line) ** 2, weights=r))
        scores.append(
            np.log(r.mean()) + stats.norm.logpdf(x, center, sd) + stats.norm.logpdf(y, line, noise)
        )
    return np.array(scores)


@pytest.mark.parametrize(("order", "width"), [(1, 1e-4), (6, 1.0), (0, 1e-4)])
def test_expanded_moments_match_plain_loops(order, width):
    """Also where a cluster is 10⁻⁵ of the range wide, and at order 6."""
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.normal(-4, 1, 4000), rng.normal(4, width, 4000)])
    y = np.sin(x) + 0.1 * rng.normal(size=len(x))
    rows = Rows(x[:, None], y)
    engine = Engine(Design.of(Structure((InputType(),), 2, order, "ml"), rows), rows)
    shares = np.array([x < 0, x >= 0], float)
    state = from_responsibilities(engine, shares.copy())
    for _ in range(12):
        state = engine.refit(state, engine.expect(state))
        scores = plain_step(x, y, shares, order)
        shares = np.exp(scores - logsumexp(scores, axis=0))
    assert engine.expect(state).objective == pytest.approx(
        logsumexp(scores, axis=0).sum(), abs=0.05
    )
    np.testing.assert_allclose(
        ClusterModel(engine.design, state).responsibilities(rows), shares, atol=1e-4
    )


def test_the_bayes_objective_is_the_variational_bound():
    rng = np.random.default_rng(1)
    x = rng.uniform(-3, 3, 80)
    y = np.abs(x) + 0.2 * rng.normal(size=80)
    x, y = stats.zscore(x), stats.zscore(y)
    rows = Rows(x[:, None], y)
    engine = Engine(Design.of(Structure((InputType(),), 2), rows), rows)
    weights, inputs, local = state = from_responsibilities(engine, np.array([x < 0, x >= 0], float))
    terms, precision = np.column_stack([np.ones(80), x]), local["prior_precision"]
    scores, penalty = [], 0.0
    for m in range(2):
        mean, spread = local["coefficients"][m, 0], local["uncertainty"][m]
        shape, variance = local["df"][m] / 2, inputs["covariance"][m, 0, 0]
        rate = shape * local["variance"][m]
        misfit = shape / rate * (y - terms @ mean) ** 2 + np.sum(terms @ spread * terms, axis=1)
        scores.append(
            np.log(weights["weight"][m])
            + stats.norm.logpdf(x, inputs["center"][m, 0], variance**0.5)
            - (np.log(2 * np.pi * rate) - digamma(shape) + misfit) / 2
        )
        posterior = stats.invgamma(shape, scale=rate)
        prior = stats.invgamma(2, scale=local["prior_rate"])
        offset = mean - local["prior_mean"]
        of_noise = -posterior.entropy() - posterior.expect(prior.logpdf, lb=1e-4, ub=5)
        ratio = precision @ spread
        of_line = (
            np.trace(ratio)
            - 2
            - np.log(np.linalg.det(ratio))
            + shape / rate * offset @ precision @ offset
        )
        penalty += of_noise + of_line / 2 - np.log(weights["weight"][m])
        penalty += 1.5 * (np.log(variance) + 0.25 / variance)
    bound = logsumexp(scores, axis=0).sum() - penalty
    assert engine.expect(state).objective == pytest.approx(bound, abs=1e-5)

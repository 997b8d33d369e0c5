from itertools import islice, product

import numpy as np
import pytest

from cwm_cli.core import search as searching
from cwm_cli.core.design import Design
from cwm_cli.core.em import Run, Stopping, iterate
from cwm_cli.core.engine import Engine
from cwm_cli.core.families import family_class
from cwm_cli.core.folds import bundles, random_folds, time_folds
from cwm_cli.core.monomials import TARGET, Basis, polynomial_terms
from cwm_cli.core.moves import split_and_merge
from cwm_cli.core.parallel import numerics
from cwm_cli.core.rows import Rows
from cwm_cli.core.search import Effort, search
from cwm_cli.core.starts import at_centers, from_responsibilities, start
from cwm_cli.core.structure import InputType, Structure
from cwm_cli.errors import FitError
from cwm_cli.spec import COVARIANCES, FAMILY_LINKS

EVERY_INPUT = (
    InputType(),
    InputType(),
    InputType("categorical", 2, straight=True),
    InputType("poisson"),
    InputType("binomial", trials=6),
    InputType("none"),
)


@pytest.fixture(autouse=True)
def _engine_settings():
    with numerics():
        yield


def mixed_rows(family, count=300):
    rng = np.random.default_rng(0)
    side = rng.integers(2, size=count)
    x = np.column_stack(
        [
            rng.normal(size=(count, 2)) + 2 * side[:, None],
            np.eye(3)[rng.integers(3, size=count), 1:],
            rng.poisson(2 + 2 * side),
            rng.binomial(6, 0.3 + 0.3 * side),
            rng.normal(size=count),
        ]
    )
    mean = np.exp(1 + 0.3 * np.tanh(x[:, 0]) - 0.5 * side)
    y = {
        "poisson": rng.poisson(3 * mean),
        "binomial": rng.binomial(5, mean / (2 + mean)),
        "multinomial": rng.binomial(2, mean / (2 + mean)),
    }.get(family, rng.gamma(8, mean / 8))
    return Rows(x, y.astype(float), np.full(count, 5.0) if family == "binomial" else None)


def tanh_engine(clusters, method="bayes", count=100):
    rng = np.random.default_rng(0)
    x = rng.uniform(-5, 5, (count, 1))
    rows = Rows(x, np.tanh(x[:, 0]) + 0.25 * rng.normal(size=count))
    return Engine(Design.of(Structure((InputType(),), clusters, method=method), rows), rows)


def assert_rises(structure, rows):
    engine = Engine(Design.of(structure, rows), rows)
    first = start(engine, 1, np.random.default_rng(0))
    objectives = np.array([objective for _, objective in islice(iterate(engine, first), 20)])
    assert np.diff(objectives).min() > -1e-7
    assert objectives[-1] > objectives[0] + 1


@pytest.mark.parametrize("method", ["bayes", "ml"])
@pytest.mark.parametrize("family", FAMILY_LINKS)
def test_the_objective_never_falls(family, method):
    rows = mixed_rows(family)
    assert getattr(family_class(family), "usual_link", None) in (None, FAMILY_LINKS[family][0])
    for covariance, order in product(COVARIANCES, (0, 1, 2)):
        assert_rises(Structure(EVERY_INPUT, 2, order, method, covariance, family, classes=3), rows)
    for link in FAMILY_LINKS[family][1:]:
        assert_rises(Structure(EVERY_INPUT, 2, 1, method, family=family, link=link), rows)


def test_the_objective_never_falls_with_an_ensemble_members_priors():
    relevance = (1, 0.5, 0.1, 0.1, 0.3, 1, 0.02)
    structure = Structure(EVERY_INPUT, 5, 2, relevance=relevance, prior_rows=0.3, correlated=True)
    assert_rises(structure, mixed_rows("gaussian"))


@pytest.mark.parametrize(("order", "straight"), [(0, []), (1, [2]), (3, [1]), (4, [])])
def test_features_are_the_products_of_the_terms(order, straight):
    terms = [*polynomial_terms(order, sorted({0, 1, 2} - set(straight)), straight), (TARGET,)]
    basis, values = Basis(3, [terms]), np.random.default_rng(0).normal(size=(4, 5))
    features = np.ones((len(basis), 5))
    features[1:5] = np.roll(values, 1, axis=0)
    plain = np.array([values[list(term)].prod(axis=0) for term in terms])
    np.testing.assert_allclose(basis.complete(features)[basis.pairs[0]], plain[:, None] * plain)


def test_restarts_begin_in_different_places():
    engine, effort = tanh_engine(3), Effort()
    starts = [start(engine, index, effort.rng(1, index)) for index in range(8)]
    assert len({state[1]["center"].tobytes() for state in starts}) == 8


@pytest.mark.parametrize("restarts", [8, 20])
def test_failed_restarts_leave_the_others_to_go_on(monkeypatch, restarts):
    def only(survivor):
        def flaky(engine, index, rng):
            if index != survivor:
                raise np.linalg.LinAlgError
            return start(engine, index, rng)

        return flaky

    engine = tanh_engine(3)
    monkeypatch.setattr(searching, "start", only(5))
    assert search(engine.design, engine.rows, Effort(restarts)).converged
    monkeypatch.setattr(searching, "start", only(None))
    with pytest.raises(FitError, match="No start gave a usable fit of 3 clusters"):
        search(engine.design, engine.rows, Effort(restarts))


def test_a_collapsed_ml_start_fails():
    engine = tanh_engine(2, "ml")
    pair = np.isin(np.arange(100), np.argsort(engine.rows.x[:, 0])[:2])
    shares = np.array([pair * 1e9, ~pair], float)
    assert Run(engine, from_responsibilities(engine, shares), Stopping()).advance().failed


def test_a_cut_short_or_stalled_run_has_not_converged():
    engine = tanh_engine(3, "ml")
    short = search(engine.design, engine.rows, Effort(stopping=Stopping(limit=2)))
    assert len(short.objectives) == 3
    assert not short.converged
    engine = tanh_engine(3, "classic")
    assert not search(engine.design, engine.rows, Effort(centers=np.zeros((3, 1)))).converged


def test_a_long_run_keeps_a_bounded_share_of_its_states():
    engine = tanh_engine(2)
    history = search(engine.design, engine.rows, Effort(1, Stopping(5_000)))
    assert len(history.objectives) == 5_001
    assert len(history.states) <= 2_001
    assert {0, 5_000} <= history.states.keys()


def test_split_and_merge_escapes_a_poor_optimum():
    rng = np.random.default_rng(0)
    x = rng.normal(np.repeat([-20.0, 10, 20], 100), 0.5)
    rows = Rows(x[:, None], rng.normal(size=300))
    engine = Engine(Design.of(Structure((InputType(),), 3, 0), rows), rows)
    stuck = Run(
        engine, at_centers(engine, np.array([[-20.2], [-19.8], [15]])), Stopping()
    ).advance()
    assert split_and_merge(stuck, 5, rng).objective > stuck.objective + 100


def test_replicates_and_groups_stay_in_one_fold():
    x = np.repeat(np.arange(60.0), 2)[:, None]
    groups = (np.arange(120) + 1) // 4 + np.arange(120) // 12 * 100
    folds = random_folds(bundles(x, groups), np.random.default_rng(0))
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(120))
    assert len(folds) == 5
    for train, test in folds:
        assert not set(x[train, 0]) & set(x[test, 0])
        assert not set(groups[train]) & set(groups[test])


def test_bundles_are_the_same_in_any_units():
    x = np.random.default_rng(0).integers(-9, 9, (3_000, 3)).astype(float)
    found = bundles(x)
    assert found.max() + 1 == len(np.unique(x, axis=0)) == len(np.unique(np.c_[x, found], axis=0))
    assert (bundles(1e9 - 0.37 * x) == found).all()


def test_time_folds_drop_the_rows_whose_inputs_are_test_targets():
    for train, test in time_folds(100, 7):
        assert (np.diff(test) == 1).all()
        assert not set(train) & set(range(test[0], test[-1] + 8))

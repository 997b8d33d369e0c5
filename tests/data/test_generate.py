import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cwm_cli.data import fingerprint, generate
from cwm_cli.errors import InputError
from cwm_cli.spec import GENERATORS, SERIES_GENERATORS, load_spec

CURVES = [name for name in GENERATORS if name not in (*SERIES_GENERATORS, "branches")]


def draw(seed=0, **keys):
    return generate(load_spec(values={"data": keys}).data, np.random.default_rng(seed))


@pytest.mark.parametrize("name", GENERATORS)
def test_the_seed_decides_the_draw(name):
    first, again, other = (draw(seed, generator=name, noise=0, samples=50) for seed in (0, 0, 1))
    assert fingerprint(first.table) == fingerprint(again.table) != fingerprint(other.table)
    assert first.table.columns == [*(first.inputs or [first.time]), first.target]


@pytest.mark.parametrize("keys", [*({"generator": name} for name in CURVES), {"formula": "x1*x3"}])
def test_the_truth_is_the_data_without_noise(keys):
    data = pickle.loads(pickle.dumps(draw(noise=0, **keys)))
    x = np.column_stack([data.table.numbers(name) for name in data.inputs])
    assert_allclose(data.truth(x), data.table.numbers("y"))


def test_tanh():
    table = generate(load_spec().data, np.random.default_rng(0), samples=20_000).table
    x, y = table.numbers("x"), table.numbers("y")
    assert_allclose([x.min(), x.max(), np.std(y - np.tanh(x))], [-5, 5, 0.25], atol=0.01)


def test_the_fan_widens_and_the_branches_leave_a_gap():
    x, y = draw(generator="fan").table.frame.to_numpy().T
    assert np.std((y - x / 2)[x > 8]) > 3 * np.std((y - x / 2)[x < 2])
    branches = draw(generator="branches", noise=0)
    y = branches.table.numbers("y")
    assert branches.truth is None
    assert np.abs(y).min() > 1
    assert 0.4 < np.mean(y > 0) < 0.6


def test_henon_follows_its_map():
    y = draw(generator="henon", noise=0).table.numbers("y")
    assert_allclose(y[2:], 1 - 1.4 * y[1:-1] ** 2 + 0.3 * y[:-2], atol=1e-12)


@pytest.mark.parametrize(("name", "sd"), [("lorenz", 7.9), ("mackey-glass", 0.225)])
def test_flows_fill_their_attractors(name, sd):
    assert draw(generator=name).table.numbers("y").std() == pytest.approx(sd, rel=0.05)


def test_formulas():
    truth = draw(formula="where(x > 0, sqrt(x), -x**2) + max(x, 1) % 3 - (x < 0) + cos(pi)").truth
    assert truth(np.array([[-2.0], [4.0]])).tolist() == [-5, 2]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"formula": "9**9**9"}, "overflows"),
        ({"formula": "9" * 400}, "overflows"),
        ({"formula": "log(x)"}, r"`log\(x\)` is undefined at x = -.*narrow data\.range"),
        ({"noise": "x"}, "data.noise: `x` is negative or undefined at x = -"),
        ({"formula": "x50", "samples": 5e7}, "limit of 500,000,000 cells"),
    ],
)
def test_impossible_data(keys, message):
    with pytest.raises(InputError, match=message):
        draw(**keys)

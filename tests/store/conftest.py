import warnings
from functools import cache

import numpy as np
import polars as pl
import pytest

import cwm_cli as cwm

KINDS = {
    "gaussian": {"target": "y", "inputs": ["x", "site", "day"]},
    "ml": {"target": "y", "order": 2, "method": "ml", "covariance": "tied-full"},
    "classic": {"target": "y", "method": "classic", "restarts": 1},
    "log": {"target": "size", "log": ["size", "x"]},
    "discrete inputs": {
        "target": "y",
        "inputs": ["x", "count", "hits"],
        "input_types": {"x": "none", "count": "poisson", "hits": "binomial(9)"},
    },
    "student": {"target": "y", "family": "student"},
    "poisson": {"target": "count", "family": "poisson"},
    "binomial": {"target": "hits", "trials": "tries"},
    "two classes": {"target": "sign"},
    "multinomial": {"target": "site"},
    "gamma": {"target": "size", "family": "gamma"},
    "inverse-gaussian": {"target": "size", "family": "inverse-gaussian"},
    "series": {"target": "y", "inputs": [], "lags": [1, 3], "time": "day"},
    "changes": {"target": "size", "inputs": [], "lags": 1, "difference": True, "log": "size"},
    "ensemble": {"target": "y", "ensemble": True, "clusters": "auto"},
}


@pytest.fixture(scope="session")
def rows():
    rng, count = np.random.default_rng(0), 40
    x = rng.uniform(1, 5, count)
    y = abs(x - 3) + rng.normal(0, 0.3, count)
    return pl.DataFrame(
        {
            "x": x,
            "y": y,
            "site": rng.choice(["a", "b", "c"], count),
            "day": np.datetime64("2024-01-01") + np.arange(count),
            "size": np.exp(y),
            "count": rng.poisson(x),
            "hits": rng.binomial(9, x / 6),
            "tries": np.full(count, 9),
            "sign": np.where(y > 1, "up", "down"),
        }
    )


@pytest.fixture(scope="session")
def model_of(rows):
    @cache
    def fit(kind):
        with warnings.catch_warnings(action="ignore", category=cwm.CwmWarning):
            keys = {"inputs": ["x"], "clusters": 2, "restarts": 1} | KINDS[kind]
            return cwm.fit(rows, jobs=1, **keys)

    return fit


@pytest.fixture(params=KINDS)
def model(request, model_of):
    """A fitted model of each kind."""
    return model_of(request.param)

"""Links between a polynomial's value η and the target's mean."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logit, ndtr, ndtri

from cwm_cli.core.rows import Array


class Link(NamedTuple):
    value: Callable[[Array], Array]  # η from the mean
    mean: Callable[[Array], Array]
    slope: Callable[[Array, Array], Array | float]  # d mean / dη, from η and the mean
    has_units: bool = False  # whether η grows or shrinks with the target's unit


def _exp(eta: Array) -> Array:
    return np.exp(np.clip(eta, -700, 700))


def _positive(eta: Array) -> Array:
    return np.maximum(eta, 1e-30)


LINKS = {
    "identity": Link(lambda mean: mean, _positive, lambda eta, mean: 1.0, True),
    "log": Link(np.log, _exp, lambda eta, mean: mean),
    "sqrt": Link(
        np.sqrt, lambda eta: _positive(eta) ** 2, lambda eta, mean: 2 * _positive(eta), True
    ),
    "inverse": Link(
        np.reciprocal, lambda eta: 1 / _positive(eta), lambda eta, mean: -(mean**2), True
    ),
    "logit": Link(logit, lambda eta: 1 / (1 + _exp(-eta)), lambda eta, mean: mean * (1 - mean)),
    "probit": Link(ndtri, ndtr, lambda eta, mean: _exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)),
    "cloglog": Link(
        lambda mean: np.log(-np.log1p(-mean)),
        lambda eta: -np.expm1(-_exp(eta)),
        lambda eta, mean: _exp(eta - _exp(eta)),
    ),
}

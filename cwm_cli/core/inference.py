"""The local models' coefficients in the data's units, with standard errors."""

from itertools import product
from math import prod

import numpy as np

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.design import Design
from cwm_cli.core.monomials import TARGET
from cwm_cli.core.part import View
from cwm_cli.core.rows import Array, Rows

_MOST_PARAMETERS = 1_500
_MOST_VALUES = 5_000_000


def unstandardiser(design: Design) -> Array:
    """The matrix that takes a polynomial's coefficients from standardised to raw columns."""
    family, center, scale = design.family, design.scaling.center, design.scaling.scale
    position = {term: i for i, term in enumerate(family.polynomial)}
    matrix = np.zeros((family.size, family.size))
    for j, term in enumerate(family.polynomial):
        # Expand the product of (x − center) / scale over the term's columns.
        for kept in product((True, False), repeat=len(term)):
            factors = list(zip(term, kept, strict=True))
            value = prod((1 if keep else -center[c]) / scale[c] for c, keep in factors)
            matrix[position[tuple(c for c, keep in factors if keep)], j] += value
    return matrix * (scale[TARGET] if family.standardised else 1)


def coefficients(model: ClusterModel, matrix: Array | None = None) -> Array:
    """(clusters, outputs, terms). `matrix` saves recomputing the `unstandardiser`."""
    design = model.design
    raw = model.state[-1]["coefficients"] @ (unstandardiser(design) if matrix is None else matrix).T
    if design.family.standardised:
        raw[:, :, 0] += design.scaling.center[TARGET]
    return raw


def standard_errors(model: ClusterModel, rows: Rows) -> Array | None:
    """Errors for known membership, widened by the information that uncertain membership loses.

    None for a model too large to invert its information matrix.
    """
    design = model.design
    if design.parameter_count > _MOST_PARAMETERS:
        return None
    sample = rows.sample(max(2_000, _MOST_VALUES // max(design.parameter_count, len(design.basis))))
    features = design.features(sample)
    views = [View(sample, features, pairs) for pairs in design.basis.pairs]
    shares = model.responsibilities(sample)
    shape = model.state[-1]["coefficients"].shape
    to_raw = np.kron(np.eye(shape[1]), unstandardiser(design))
    known = design.family.coefficient_covariance(model.state[-1], views[-1], shares)
    if not design.family.has_posterior:
        known = known * len(sample) / len(rows)
    variances = np.vecdot(to_raw @ known, to_raw) * _inflation(model, views, shares, to_raw)
    return np.sqrt(np.maximum(variances, 0)).reshape(shape)


def _inflation(model: ClusterModel, views: list[View], shares: Array, to_raw: Array) -> Array:
    """Each coefficient's variance with hidden membership over that with known membership.

    Both informations are sums of outer products of the rows' scores in every parameter.
    """
    parts = list(zip(model.design.parts, model.state, views, strict=True))
    scores = [part.gradients(params, view, shares) for part, params, view in reversed(parts)]
    gradients = np.concatenate([*scores, np.ones_like(shares)[:, None]], axis=1)
    values, vectors = np.linalg.eigh((gradients * shares[:, None]) @ gradients.mT)
    whiten = vectors * np.where(values > 1e-13 * values[:, -1:], np.abs(values) ** -0.5, 0)[:, None]
    observed = (whiten.mT @ gradients * shares[:, None]).reshape(-1, shares.shape[1])
    kept, directions = np.linalg.eigh(observed @ observed.T)  # shares of the information
    wanted = to_raw @ whiten[:, : len(to_raw)]
    along = wanted @ directions.reshape(len(shares), -1, len(kept))
    hidden = along**2 @ (1 / np.maximum(kept, 1 / shares.shape[1]))
    return np.fmax(hidden / (wanted**2).sum(axis=2), 1)
